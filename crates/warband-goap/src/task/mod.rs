//! The search task: one request, reduced to its relevant facts and actions and packed into fewer bits.

mod costs;
mod operators;
mod postpone;
mod regression;
mod structure;

pub(crate) use costs::Costs;
pub(crate) use operators::Operators;
pub(crate) use regression::{DomainBitSets, Regression, RegressionHeuristic, RegressionSpace, Suitability};
pub(crate) use structure::TaskStructure;

use crate::domain::{CompiledDomain, FactChange, FactKind};
use crate::lists::refill;
use crate::reach::Reachability;
use crate::relevance::Relevance;
use crate::state::{BitField, Packer};
use crate::{ActionId, Domain, FactBound, FactId, Request};

/// States of packed words, and operators that lead from one to another.
pub(crate) trait StateSpace {
    /// Makes `state` the one that the search starts from.
    fn write_start(&self, state: &mut Vec<u64>);

    fn costs(&self) -> &Costs;

    /// Writes the operators that apply at the front of `found`. Returns their number, and the work done.
    fn applicable(&self, state: &[u64], found: &mut [u32]) -> (usize, u64);

    /// Writes the state that follows `state` into `next`.
    fn apply(&self, operator: u32, state: &[u64], next: &mut [u64]);

    fn is_goal(&self, state: &[u64]) -> bool;
}

/// A fact that matters and can change. Its values run from 0 to `max`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub field: BitField,
    pub max: i64,
    pub is_counter: bool,
    pub clamp: bool,
    /// The fact's value when the variable's is 0.
    offset: i64,
}

/// A variable within `min..=max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct VariableBound {
    pub variable: u32,
    pub min: i64,
    pub max: i64,
}

impl VariableBound {
    #[inline]
    pub(crate) fn admits(&self, value: i64) -> bool {
        (self.min <= value) & (value <= self.max)
    }
}

impl Variable {
    /// The most values of a counter that a table covers.
    const WINDOW: i64 = 64;

    /// Whether it is a counter with more values than a table covers.
    pub(crate) fn is_large(&self) -> bool {
        self.is_counter && self.max >= 2 * Self::WINDOW
    }

    /// The first of the values that a table covers, and their number. For a large counter they lie around the start.
    pub(crate) fn window(&self, start: &[u64]) -> (u64, u64) {
        if !self.is_large() {
            return (0, self.max as u64 + 1);
        }
        ((self.get(start) - Self::WINDOW / 2).clamp(0, self.max + 1 - Self::WINDOW) as u64, Self::WINDOW as u64)
    }

    #[inline]
    pub(crate) fn get(&self, state: &[u64]) -> i64 {
        self.field.get(state) as i64
    }
}

/// What the search and its estimates work on. Operators are the actions that are relevant and in reach.
#[derive(Clone, Debug, Default)]
pub(crate) struct SearchTask {
    pub variables: Vec<Variable>,
    pub start: Vec<u64>,
    pub goal: Vec<VariableBound>,
    pub operators: Operators,
    pub costs: Costs,
    /// A single operator, which is applicable exactly where the goal holds.
    goal_test: Operators,
    /// By operator: the original operators that it stands for, if any were fused.
    fused: Option<Vec<postpone::Fused>>,
    /// By fact: its variable, or `NO_VARIABLE`.
    variable_of: Vec<u32>,
    relevance: Relevance,
    reach: Reachability,
}

const NO_VARIABLE: u32 = u32::MAX;

impl SearchTask {
    /// Builds the task for this request. Returns false if the goal is unreachable even in the relaxation. Adds to
    /// `work` either way.
    pub(crate) fn prepare(&mut self, domain: &Domain, request: &Request, work: &mut u64) -> bool {
        let model = &*domain.0;
        self.relevance.find(model, &request.goal, |action| request.is_on(action));
        *work += 10 + 4 * self.relevance.actions.len() as u64 + model.costs.len() as u64 / 256;
        self.reach.find(model, request, &self.relevance.actions);
        if !request.goal.0.iter().all(|bound| self.reach.admits(model, request, bound)) {
            return false;
        }
        if !self.reach.blocked.is_empty() {
            self.relevance.find(model, &request.goal, |action| self.reach.can_take[action as usize]);
        }
        self.fused = None;
        self.pack(model, request);
        self.compile(model, request);
        self.costs.set(self.relevance.actions.iter().map(|&action| request.cost(domain, ActionId(action))));
        *work += 3 * self.operators.len() as u64;
        true
    }

    /// Fills `structure`, then fuses and indexes the operators for a longer search. Returns whether any were fused,
    /// which renumbers them.
    pub(crate) fn analyse(&mut self, model: &CompiledDomain, structure: &mut TaskStructure) -> bool {
        structure.build(model, self);
        self.fused = postpone::fuse(self, structure);
        if let Some(fused) = &self.fused {
            structure.fuse(self, fused);
            let cost = |operator: u32| self.costs.each[operator as usize];
            let costs: Vec<f64> = fused.iter().map(|pair| pair.enabler.map_or(0.0, cost) + cost(pair.main)).collect();
            self.costs.replace(costs);
            self.operators.clear();
            for at in 0..fused.len() as u32 {
                self.operators.push(
                    &self.variables,
                    structure.needs[at].iter().copied(),
                    structure.changes[at].iter().copied(),
                );
            }
        }
        self.operators.index(&self.variables, &structure.needs);
        self.fused.is_some()
    }

    /// The actions that an operator stands for, last first.
    pub(crate) fn actions_backwards(&self, operator: u32) -> impl Iterator<Item = ActionId> {
        let pair = self.fused.as_ref().map(|fused| fused[operator as usize]);
        let (main, enabler) = pair.map_or((operator, None), |pair| (pair.main, pair.enabler));
        [main].into_iter().chain(enabler).map(|operator| self.action(operator))
    }

    /// The action of an operator as it was before any fusing.
    fn action(&self, operator: u32) -> ActionId {
        ActionId(self.relevance.actions[operator as usize])
    }

    /// How many of the first operators achieve a goal condition. No later one does.
    pub(crate) fn goal_achievers(&self) -> u32 {
        self.relevance.goal_achievers as u32
    }

    /// Makes a variable of each fact that an operator or the goal asks about, and an operator changes.
    fn pack(&mut self, model: &CompiledDomain, request: &Request) {
        refill(&mut self.variable_of, model.facts.len(), NO_VARIABLE);
        self.variables.clear();
        self.start.clear();
        self.start.push(0);
        let mut packer = Packer::default();
        for &(id, _) in self.relevance.actions.iter().flat_map(|&action| &model.effects[action]) {
            if self.variable_of[id.0 as usize] == NO_VARIABLE && self.relevance.has_fact[id.0 as usize] {
                self.variable_of[id.0 as usize] = self.variables.len() as u32;
                let fact = model.fact(id);
                let max = fact.max - fact.min;
                let field = packer.field((fact.max - fact.min) as u64);
                let is_counter = matches!(fact.kind, FactKind::Counter { .. });
                let clamp = fact.kind == FactKind::Counter { clamp: true };
                self.variables.push(Variable { field, max, is_counter, clamp, offset: fact.min });
                self.start.resize(packer.words(), 0);
                field.set(&mut self.start, fact.field.get(&request.start.0));
            }
        }
    }

    fn compile(&mut self, model: &CompiledDomain, request: &Request) {
        let translator = Translator { variables: &self.variables, variable_of: &self.variable_of };
        self.operators.clear();
        for &action in &self.relevance.actions {
            let needs = translator.needs(&model.preconditions[action]);
            let changes = translator.changes(&model.effects[action]);
            self.operators.push(&self.variables, needs, changes);
        }
        self.goal.clear();
        self.goal.extend(translator.needs(&request.goal.0));
        self.goal_test.clear();
        self.goal_test.push(&self.variables, self.goal.iter().copied(), std::iter::empty());
    }

    fn translator(&self) -> Translator<'_> {
        Translator { variables: &self.variables, variable_of: &self.variable_of }
    }

    /// What an operator changes.
    pub(crate) fn changes<'a>(
        &'a self,
        model: &'a CompiledDomain,
        operator: u32,
    ) -> impl Iterator<Item = (u32, FactChange)> + Clone {
        self.translator().changes(&model.effects[self.action(operator).0])
    }
}

impl StateSpace for SearchTask {
    fn write_start(&self, state: &mut Vec<u64>) {
        state.clone_from(&self.start);
    }

    #[inline]
    fn costs(&self) -> &Costs {
        &self.costs
    }

    #[inline]
    fn applicable(&self, state: &[u64], found: &mut [u32]) -> (usize, u64) {
        self.operators.applicable(state, found)
    }

    #[inline]
    fn apply(&self, operator: u32, state: &[u64], next: &mut [u64]) {
        self.operators.apply(operator, state, next);
    }

    #[inline]
    fn is_goal(&self, state: &[u64]) -> bool {
        self.goal_test.applies(0, state)
    }
}

/// Restates the domain's conditions and effects in variables. A condition on any other fact always holds.
#[derive(Clone, Copy)]
struct Translator<'a> {
    variables: &'a [Variable],
    variable_of: &'a [u32],
}

impl<'a> Translator<'a> {
    #[inline]
    fn variable(self, fact: FactId) -> Option<(u32, i64)> {
        let variable = self.variable_of[fact.0 as usize];
        self.variables.get(variable as usize).map(|found| (variable, found.offset))
    }

    #[inline]
    fn needs(self, bounds: &'a [FactBound]) -> impl Iterator<Item = VariableBound> {
        bounds.iter().filter_map(move |bound| {
            let (variable, offset) = self.variable(bound.fact)?;
            Some(VariableBound { variable, min: bound.min - offset, max: bound.max - offset })
        })
    }

    #[inline]
    fn changes(self, effects: &'a [(FactId, FactChange)]) -> impl Iterator<Item = (u32, FactChange)> + Clone {
        effects.iter().filter_map(move |&(fact, change)| {
            let (variable, offset) = self.variable(fact)?;
            Some((variable, if let FactChange::Set(value) = change { FactChange::Set(value - offset) } else { change }))
        })
    }
}
