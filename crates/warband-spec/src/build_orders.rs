//! Build-order files: products, income and queries for the build-order planner alone.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Problems, Step};
use warband_goap::build_order::{BuildIncomeDef, BuildProductDef, BuildRequest, BuildRules, BuildRulesDef, BuildStart};

use crate::{Diagnostics, Document, limits};

/// The contents of a build-order file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BuildOrdersDef {
    /// The resources that are spent for good, such as gold.
    #[serde(default)]
    pub resources: Vec<String>,
    /// The resources that a product holds for as long as it exists, such as population.
    #[serde(default)]
    pub supply: Vec<String>,
    /// The units, buildings and technologies.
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
        document.keys().any(|key| ["products", "resources", "income"].contains(&key))
    }

    /// Reads and checks a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::read(Document::load(path)?)
    }

    /// Reads and checks a document. The start and the queries are checked once the products and income are right.
    pub fn read(mut document: Document) -> Result<Self, Diagnostics> {
        let reading = document.read();
        let mut errors = reading.diagnostics;
        let Some(BuildOrdersDef { resources, supply, products, income, start, queries }) = reading.value else {
            return Err(errors);
        };
        let problems = match BuildRules::new(&BuildRulesDef { resources, supply, products, income }) {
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

impl BuildQueryDef {
    fn request(&self, shared: &BuildStart) -> BuildRequest {
        let start = self.start.as_ref().unwrap_or(shared).clone();
        BuildRequest { start, goal: self.goal.clone(), order: self.order.clone() }
    }
}
