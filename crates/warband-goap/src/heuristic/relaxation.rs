//! The delete relaxation of a task, in which nothing is ever undone, as a graph of propositions and operators.

use crate::domain::FactChange;
use crate::lists::FlatLists;
use crate::task::{SearchTask, TaskStructure, VariableBound};

/// A proposition is a condition that an operator or the goal has. One more operator, the last, turns the goal's
/// conditions into [`Relaxation::GOAL`].
#[derive(Clone, Debug, Default)]
pub(super) struct Relaxation {
    /// By operator: its preconditions, of which there is at least one.
    pub needs: FlatLists<u32>,
    /// By operator: the propositions that it achieves.
    pub gives: FlatLists<u32>,
    /// By proposition: the operators that need it.
    pub consumers: FlatLists<u32>,
    /// By proposition: the operators that achieve it.
    pub achievers: FlatLists<u32>,
    /// By variable: the proposition of its value 0, if it is no counter.
    first: Vec<u32>,
    /// The distinct conditions on counters, sorted. Their propositions are numbered from `first_limit`.
    limits: Vec<VariableBound>,
    first_limit: u32,
}

impl Relaxation {
    /// Holds in every state.
    const ALWAYS: u32 = 0;
    pub(super) const GOAL: u32 = 1;
    /// The most conditions on one counter that get a proposition; the rest are assumed to hold. Any change may achieve
    /// any of them, so without a limit the graph would grow quadratically.
    const MAX_LIMITS: usize = 32;

    pub(super) fn prepare(&mut self, task: &SearchTask, structure: &TaskStructure) {
        self.number(task, structure);
        let (mut needs, mut gives) = (std::mem::take(&mut self.needs), std::mem::take(&mut self.gives));
        let operators = 0..task.operators.len() as u32;
        needs.clear();
        for list in operators.clone().map(|operator| &structure.needs[operator]).chain([&task.goal[..]]) {
            needs.push(
                list.iter().map(|need| self.proposition(task, need)).chain(list.is_empty().then_some(Self::ALWAYS)),
            );
        }
        self.consumers.invert(self.len(), &needs);
        gives.clear();
        for operator in operators {
            let all =
                structure.changes[operator].iter().flat_map(|&change| self.given(task, structure, operator, change));
            gives.push(all.filter(|&given| !self.consumers[given].is_empty() && !needs[operator].contains(&given)));
        }
        gives.push([Self::GOAL]);
        self.achievers.invert(self.len(), &gives);
        (self.needs, self.gives) = (needs, gives);
    }

    /// The number of propositions.
    pub(super) fn len(&self) -> usize {
        self.first_limit as usize + self.limits.len()
    }

    /// The propositions that hold in a state.
    pub(super) fn holding(&self, task: &SearchTask, state: &[u64]) -> impl Iterator<Item = u32> {
        let values = task.variables.iter().zip(&self.first).filter(|(variable, _)| !variable.is_counter);
        let values = values.map(|(variable, first)| first + variable.get(state) as u32);
        let holds =
            |(_, limit): &(u32, &VariableBound)| limit.admits(task.variables[limit.variable as usize].get(state));
        let limits = (self.first_limit..).zip(&self.limits).filter(holds).map(|(proposition, _)| proposition);
        values.chain(limits).chain([Self::ALWAYS])
    }

    fn number(&mut self, task: &SearchTask, structure: &TaskStructure) {
        self.first.clear();
        self.first_limit = Self::GOAL + 1;
        for variable in &task.variables {
            self.first.push(self.first_limit);
            self.first_limit += if variable.is_counter { 0 } else { variable.max as u32 + 1 };
        }
        let is_limit = |need: &&VariableBound| task.variables[need.variable as usize].is_counter;
        let mut all: Vec<VariableBound> = structure.needs.items().iter().filter(is_limit).copied().collect();
        all.sort();
        all.dedup();
        let counters = all.chunk_by(|a, b| a.variable == b.variable);
        let kept = counters.flat_map(|limits| limits.iter().step_by(limits.len().div_ceil(Self::MAX_LIMITS)));
        self.limits.clear();
        self.limits.extend(kept.chain(task.goal.iter().filter(is_limit)));
        self.limits.sort();
        self.limits.dedup();
    }

    fn proposition(&self, task: &SearchTask, need: &VariableBound) -> u32 {
        if task.variables[need.variable as usize].is_counter {
            self.limits.binary_search(need).map_or(Self::ALWAYS, |place| self.first_limit + place as u32)
        } else {
            self.first[need.variable as usize] + need.min as u32
        }
    }

    /// The propositions that a change can turn from false to true.
    fn given(
        &self,
        task: &SearchTask,
        structure: &TaskStructure,
        operator: u32,
        (variable, change): (u32, FactChange),
    ) -> impl Iterator<Item = u32> {
        let (value, limits, ends) = match change {
            FactChange::Set(value) if !task.variables[variable as usize].is_counter => {
                (Some(self.first[variable as usize] + value as u32), 0..0, [(0, 0); 2])
            }
            _ => {
                let after = |variable| self.limits.partition_point(|limit| limit.variable < variable);
                (None, after(variable)..after(variable + 1), structure.extremes(task, operator, variable))
            }
        };
        let [(least, lowest_after), (greatest, highest_after)] = ends;
        let enters = move |&place: &usize| {
            let VariableBound { min, max, .. } = self.limits[place];
            let from_below = least < min && lowest_after > least;
            let from_above = greatest > max && highest_after < greatest;
            lowest_after <= max && highest_after >= min && (from_below || from_above)
        };
        limits.filter(enters).map(|place| self.first_limit + place as u32).chain(value)
    }
}
