//! Build-order files: products, income and queries for the build-order planner alone.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Problem, Problems, Step, TickRate};
use warband_goap::build_order::{BuildIncomeDef, BuildProductDef, BuildRequest, BuildRules, BuildRulesDef, BuildStart};

use crate::{Diagnostics, Document, limits};

/// The contents of a build-order file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BuildOrdersDef {
    /// The spec files and folders whose products and resources it has too, relative to this file.
    #[serde(default)]
    pub specs: Vec<PathBuf>,
    /// How many units of time a second of those specs has, from 1. 1 by default.
    pub rate: Option<NonZeroU32>,
    /// The resources that are spent for good, such as gold.
    #[serde(default)]
    pub resources: Vec<String>,
    /// The resources that a product holds for as long as it exists, such as population.
    #[serde(default)]
    pub supply: Vec<String>,
    /// The units, buildings and technologies.
    #[serde(default)]
    pub products: BTreeMap<String, BuildProductDef>,
    /// The sources of resources. A free worker takes the first that has a place for it.
    #[serde(default)]
    pub income: Vec<BuildIncomeDef>,
    /// The start of each query that has none of its own.
    #[serde(default)]
    pub start: BuildStart,
    /// The orders to find.
    pub queries: Vec<BuildQueryDef>,
}

/// One build order to find.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BuildQueryDef {
    /// What there is at time 0, in place of the file's `start`.
    pub start: Option<BuildStart>,
    /// The least that must be there at the end, of products, resources and free supply.
    pub goal: BTreeMap<String, u32>,
    /// An order to repair and improve.
    #[serde(default)]
    pub order: Vec<String>,
}

/// A build-order file that has been read and checked.
#[derive(Clone, Debug)]
pub struct BuildOrderFile {
    /// Its products and income.
    pub rules: BuildRules,
    start: BuildStart,
    queries: Vec<BuildQueryDef>,
}

impl BuildOrderFile {
    /// Whether a document with `queries` asks for build orders, and not for plans over facts.
    pub fn describes(document: &Document) -> bool {
        document.keys().any(|key| ["products", "resources", "income", "specs"].contains(&key))
    }

    /// Reads and checks a file that has all its products itself.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::read(Document::load(path)?, |_, _| Ok(Err(Problem::new("only `warband plan` reads `specs`"))))
    }

    /// Reads and checks a document. The start and the queries are checked once the products and income are right.
    /// If it has `specs`, `rules_of` gives the faults of those files, or else their rules or why they have none.
    pub fn read(
        mut document: Document,
        rules_of: impl FnOnce(&[PathBuf], TickRate) -> Result<Result<BuildRulesDef, Problem>, Diagnostics>,
    ) -> Result<Self, Diagnostics> {
        let reading = document.read();
        let mut errors = reading.diagnostics;
        let Some(BuildOrdersDef { specs, rate, resources, supply, products, income, start, queries }) = reading.value
        else {
            return Err(errors);
        };
        let mut rules = BuildRulesDef { resources, supply, products, income };
        let mut problems = Problems::default();
        if !specs.is_empty() {
            let shared = problems.take("specs", rules_of(&specs, TickRate(rate.map_or(1, u32::from)))?);
            add_rules(&mut rules, shared.unwrap_or_default(), &mut problems);
        }
        let problems = match BuildRules::new(&rules) {
            _ if !problems.is_empty() => problems.into_vec(),
            Ok(rules) => {
                let file = Self { rules, start, queries };
                let problems = file.check_queries();
                if problems.is_empty() && !errors.has_errors() {
                    return Ok(file);
                }
                problems.into_vec()
            }
            Err(error) => error.0,
        };
        errors.extend(document.locate(problems));
        Err(errors)
    }

    /// A request for each query.
    pub fn requests(&self) -> impl ExactSizeIterator<Item = BuildRequest> {
        self.queries.iter().map(|query| query.request(&self.start))
    }

    fn check_queries(&self) -> Problems {
        let mut problems = Problems::default();
        if let Err(error) = self.rules.check(&BuildRequest { start: self.start.clone(), ..BuildRequest::default() }) {
            error.report(&mut problems);
        }
        // The faults of the shared start are reported once.
        let shared = if problems.is_empty() { &self.start } else { &BuildStart::default() };
        let errors = self.queries.iter().map(|query| self.rules.check(&query.request(shared)).err()).enumerate();
        for (place, error) in errors.filter_map(|(place, error)| Some((place, error?))).take(limits::DIAGNOSTICS + 1) {
            problems.rooted(vec!["queries".into(), Step::Index(place)], |problems| error.report(problems));
        }
        problems
    }
}

/// Adds the products and resources of specs to a file's own.
fn add_rules(rules: &mut BuildRulesDef, shared: BuildRulesDef, problems: &mut Problems) {
    rules.resources.extend(shared.resources);
    rules.supply.extend(shared.supply);
    for (name, product) in shared.products {
        if rules.products.insert(name.clone(), product).is_some() {
            let problem = Problem::new(format!("`{name}` is a product of the specs already"));
            problems.at("products", |problems| problems.report_at(&name, problem));
        }
    }
}

impl BuildQueryDef {
    fn request(&self, shared: &BuildStart) -> BuildRequest {
        let start = self.start.as_ref().unwrap_or(shared).clone();
        BuildRequest { start, goal: self.goal.clone(), order: self.order.clone() }
    }
}
