//! Planning files: facts, actions and queries for the planner alone.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::Problems;
use warband_goap::{ActionDef, ByName, Condition, Domain, DomainDef, FactDef, FactValue, Request};

use crate::{Diagnostics, Document, limits};

/// The contents of a planning file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanningDef {
    /// The facts of the world.
    pub facts: ByName<FactDef>,
    /// What can be done.
    pub actions: Vec<ActionDef>,
    /// The plans to find.
    pub queries: Vec<QueryDef>,
}

/// One plan to find.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QueryDef {
    /// The facts that do not start at their defaults.
    #[serde(default)]
    pub start: ByName<FactValue>,
    /// What must hold at the end.
    pub goal: ByName<Condition>,
}

/// A planning file that has been read. [`prepare`](Self::prepare) and [`requests`](Self::requests) check it.
#[derive(Clone, Debug)]
pub struct PlanningFile {
    /// Its facts and actions.
    pub definition: DomainDef,
    /// Its queries.
    pub queries: Vec<QueryDef>,
    document: Document,
}

impl PlanningFile {
    /// Reads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::read(Document::load(path)?)
    }

    /// Reads a document. If any of it has the wrong shape, the error also has all else that is wrong.
    pub fn read(mut document: Document) -> Result<Self, Diagnostics> {
        let reading = document.read();
        let Some(PlanningDef { facts, actions, queries }) = reading.value else { return Err(reading.diagnostics) };
        let file = Self { definition: DomainDef { facts, actions }, queries, document };
        if reading.diagnostics.has_errors() { Err(file.all_errors()) } else { Ok(file) }
    }

    /// Prepares the facts and actions. The error has all that is wrong with the file.
    pub fn prepare(&self) -> Result<Domain, Diagnostics> {
        Domain::new(&self.definition).map_err(|_| self.all_errors())
    }

    /// A request for each query, for the domain that [`prepare`](Self::prepare) gave.
    pub fn requests(&self, domain: &Domain) -> Result<Vec<Request>, Diagnostics> {
        let mut problems = Problems::default();
        let mut requests = Vec::new();
        for (place, query) in self.queries.iter().enumerate() {
            requests.extend(problems.at("queries", |all| all.at(place, |problems| query.request(domain, problems))));
            if place + 1 - requests.len() > limits::DIAGNOSTICS {
                break;
            }
        }
        if problems.is_empty() { Ok(requests) } else { Err(self.document.locate(problems.into_vec())) }
    }

    fn all_errors(&self) -> Diagnostics {
        let mut errors = self.document.diagnostics().clone();
        errors.extend(self.document.locate(Domain::new(&self.definition).err().into_iter().flat_map(|error| error.0)));
        let facts_alone = Domain::new(&DomainDef { facts: self.definition.facts.clone(), actions: Vec::new() });
        if let Ok(Err(in_queries)) = facts_alone.map(|domain| self.requests(&domain)) {
            errors.extend(in_queries);
        }
        errors
    }
}

impl QueryDef {
    fn request(&self, domain: &Domain, problems: &mut Problems) -> Option<Request> {
        let start = domain.state(self.start.0.iter().cloned());
        let start = start.map_err(|error| problems.at("start", |problems| error.report(problems)));
        let goal = domain.goal(self.goal.0.iter().cloned());
        let goal = goal.map_err(|error| problems.at("goal", |problems| error.report(problems)));
        Some(Request::new(start.ok()?, goal.ok()?))
    }
}
