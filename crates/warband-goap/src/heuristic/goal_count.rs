//! The goal-count heuristic, which is nearly free: each goal condition that does not hold takes at least one more step.

use super::Heuristic;
use crate::domain::{CompiledDomain, FactChange};
use crate::lists::refill;
use crate::task::SearchTask;

/// To stay admissible, an operator's cost is split evenly among the goal conditions that it may achieve.
#[derive(Clone, Debug, Default)]
pub(crate) struct GoalCount {
    /// By goal condition: the least share of any operator that may achieve it.
    shares: Vec<f64>,
    /// By variable: the index of its goal condition, or `u32::MAX`.
    condition_of: Vec<u32>,
}

impl GoalCount {
    pub(crate) fn prepare(&mut self, model: &CompiledDomain, task: &SearchTask) {
        refill(&mut self.shares, task.goal.len(), f64::INFINITY);
        refill(&mut self.condition_of, task.variables.len(), u32::MAX);
        (0..).zip(&task.goal).for_each(|(place, need)| self.condition_of[need.variable as usize] = place);
        // Operators are in order of distance from the goal, so the goal's achievers come first.
        for operator in 0..task.goal_achievers() {
            let met = task.changes(model, operator).filter_map(|(variable, change)| {
                let place = self.condition_of[variable as usize] as usize;
                let need = task.goal.get(place)?;
                (!matches!(change, FactChange::Set(value) if !need.admits(value))).then_some(place)
            });
            let share = task.costs.each[operator as usize] / met.clone().count().max(1) as f64;
            met.for_each(|place| self.shares[place] = self.shares[place].min(share));
        }
    }
}

impl Heuristic for GoalCount {
    #[inline]
    fn estimate_successor(&mut self, task: &SearchTask, _: u32, state: &[u64], work: &mut u64) -> f64 {
        *work += task.goal.len() as u64 / 4;
        task.goal.iter().zip(&self.shares).fold(0.0, |sum, (need, &share)| {
            sum + if need.admits(task.variables[need.variable as usize].get(state)) { 0.0 } else { share }
        })
    }
}
