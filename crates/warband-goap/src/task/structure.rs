//! A task's preconditions and effects as plain lists, for analysis. They are built only for a search that turns out to
//! be hard.

use super::postpone::Fused;
use super::{SearchTask, VariableBound};
use crate::domain::{CompiledDomain, FactChange};
use crate::lists::FlatLists;

/// The operators' conditions and effects on variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct TaskStructure {
    /// By operator: its preconditions.
    pub needs: FlatLists<VariableBound>,
    /// By operator: its effects.
    pub changes: FlatLists<(u32, FactChange)>,
    /// By variable: the operators that change it.
    pub changers: FlatLists<u32>,
}

impl TaskStructure {
    pub(super) fn build(&mut self, model: &CompiledDomain, task: &SearchTask) {
        self.needs.clear();
        self.changes.clear();
        for operator in 0..task.operators.len() as u32 {
            self.needs.push(task.translator().needs(&model.preconditions[task.action(operator).0]));
            self.changes.push(task.changes(model, operator));
        }
        self.find_changers(task);
    }

    /// Replaces the lists with those of the fused operators.
    pub(super) fn fuse(&mut self, task: &SearchTask, fused: &[Fused]) {
        let (needs, changes) = (std::mem::take(&mut self.needs), std::mem::take(&mut self.changes));
        for &Fused { enabler, main } in fused {
            let (first_needs, first) = enabler.map_or((&[][..], None), |at| (&needs[at], Some(changes[at][0])));
            let is_new = |need: &&VariableBound| {
                !first_needs.contains(need) && first.is_none_or(|(set, _)| set != need.variable)
            };
            self.needs.push(first_needs.iter().chain(needs[main].iter().filter(is_new)).copied());
            let lasts = |&(set, _): &(u32, FactChange)| changes[main].iter().all(|&(variable, _)| variable != set);
            self.changes.push(changes[main].iter().copied().chain(first.filter(lasts)));
        }
        self.find_changers(task);
    }

    fn find_changers(&mut self, task: &SearchTask) {
        let operators = 0..self.changes.len() as u32;
        let pairs = operators.flat_map(|at| self.changes[at].iter().map(move |&(variable, _)| (variable, at)));
        self.changers.group(task.variables.len(), pairs);
    }

    /// The number of conditions and effects: a measure of what one pass over the task costs.
    pub(crate) fn size(&self) -> u64 {
        (self.needs.items().len() + self.changes.items().len()) as u64
    }

    /// A variable's least and greatest value before an operator that changes it, each with the value after.
    pub(crate) fn extremes(&self, task: &SearchTask, operator: u32, variable: u32) -> [(i64, i64); 2] {
        let max = task.variables[variable as usize].max;
        let need = self.needs[operator].iter().find(|need| need.variable == variable);
        let change = self.changes[operator].iter().find(|&&(changed, _)| changed == variable);
        need.map_or([0, max], |need| [need.min, need.max]).map(|before| match change {
            Some(&(_, FactChange::Set(value))) => (before, value),
            Some(&(_, FactChange::Add(amount))) => (before, (before + amount).clamp(0, max)),
            None => (before, before),
        })
    }
}
