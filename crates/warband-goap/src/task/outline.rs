//! A task spelt out for analysis, which only a search that turns out hard pays for.

use super::postpone::Fused;
use super::{Need, Task};
use crate::domain::{Change, Model};
use crate::lists::Lists;

/// The operators' conditions and effects on variables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// By operator.
    pub needs: Lists<Need>,
    /// By operator.
    pub changes: Lists<(u32, Change)>,
    /// By variable: the operators that change it.
    pub changers: Lists<u32>,
}

impl Outline {
    pub(super) fn draw(&mut self, model: &Model, task: &Task) {
        self.needs.clear();
        self.changes.clear();
        for operator in 0..task.operators.len() as u32 {
            self.needs.push(task.terms().needs(&model.preconditions[task.action(operator).0]));
            self.changes.push(task.changes(model, operator));
        }
        self.find_changers(task);
    }

    /// Becomes the outline of the fused operators.
    pub(super) fn fuse(&mut self, task: &Task, fused: &[Fused]) {
        let (needs, changes) = (std::mem::take(&mut self.needs), std::mem::take(&mut self.changes));
        for &Fused { enabler, main } in fused {
            let (first_needs, first) = enabler.map_or((&[][..], None), |at| (&needs[at], Some(changes[at][0])));
            let is_new =
                |need: &&Need| !first_needs.contains(need) && first.is_none_or(|(set, _)| set != need.variable);
            self.needs.push(first_needs.iter().chain(needs[main].iter().filter(is_new)).copied());
            let lasts = |&(set, _): &(u32, Change)| changes[main].iter().all(|&(variable, _)| variable != set);
            self.changes.push(changes[main].iter().copied().chain(first.filter(lasts)));
        }
        self.find_changers(task);
    }

    fn find_changers(&mut self, task: &Task) {
        let operators = 0..self.changes.len() as u32;
        let pairs = operators.flat_map(|at| self.changes[at].iter().map(move |&(variable, _)| (variable, at)));
        self.changers.group(task.variables.len(), pairs);
    }

    /// The number of conditions and effects: a measure of what one pass over the task costs.
    pub(crate) fn size(&self) -> u64 {
        (self.needs.items().len() + self.changes.items().len()) as u64
    }

    /// A variable's least and greatest value before an operator that changes it, each with the value after.
    pub(crate) fn extremes(&self, task: &Task, operator: u32, variable: u32) -> [(i64, i64); 2] {
        let max = task.variables[variable as usize].max;
        let need = self.needs[operator].iter().find(|need| need.variable == variable);
        let change = self.changes[operator].iter().find(|&&(changed, _)| changed == variable);
        need.map_or([0, max], |need| [need.min, need.max]).map(|before| match change {
            Some(&(_, Change::Set(value))) => (before, value),
            Some(&(_, Change::Add(amount))) => (before, (before + amount).clamp(0, max)),
            None => (before, before),
        })
    }
}
