//! Tries every order by iterative deepening with branch and bound, which proves small problems solved.

use super::relaxation::EarliestTimes;
use super::rules::{MAX_STEPS, ProductIndex};
use super::search::Incumbent;
use super::state::BuildState;
use super::task::BuildTask;

#[derive(Clone, Debug, Default)]
pub(super) struct ExhaustiveSearch {
    /// The state after each prefix of `order`. Those beyond it are spare.
    states: Vec<BuildState>,
    order: Vec<ProductIndex>,
    /// The product to try next after `order`.
    next: ProductIndex,
    /// The length of the longest orders of this round.
    depth: usize,
    /// Whether this round has left out a longer order that might be better.
    was_cut_short: bool,
    times: EarliestTimes,
    scratch: BuildState,
    pub(super) is_done: bool,
}

impl ExhaustiveSearch {
    /// Tries one more order, and gives the work that it took.
    pub(super) fn step(&mut self, task: &BuildTask, best: &mut Incumbent) -> u64 {
        if self.states.is_empty() {
            self.states = vec![task.start.clone(); 2];
            self.depth = 1;
            return self.offer(task, best);
        }
        let rules = task.rules();
        let product = self.next;
        let Some(recipe) = rules.recipes.get(product) else {
            self.go_back();
            return 1;
        };
        self.next += 1;
        let (earlier, later) = self.states.split_at_mut(self.order.len() + 1);
        let (parent, state) = (&earlier[self.order.len()], &mut later[0]);
        let latest = best.latest_better(self.order.len() + 1);
        if parent.now + recipe.duration() > latest {
            return 1;
        }
        let mut work = state.copy_from(parent) + 5;
        if !state.take_step(rules, product) || state.last_finish > latest {
            return work;
        }
        work += self.times.update(rules, state);
        if self.times.ready_at(rules, &task.goal) > latest {
            return work;
        }
        self.order.push(product);
        work += self.offer(task, best);
        if self.order.len() < self.depth {
            self.next = 0;
        } else {
            self.was_cut_short = true;
            self.order.pop();
        }
        work
    }

    /// Makes the present order the best, if it is better.
    fn offer(&mut self, task: &BuildTask, best: &mut Incumbent) -> u64 {
        let work = self.scratch.copy_from(&self.states[self.order.len()]);
        if let Some(finish) = self.scratch.finish_goal(task.rules(), &task.goal) {
            best.offer(finish, &self.order);
        }
        work + 5
    }

    fn go_back(&mut self) {
        if let Some(last) = self.order.pop() {
            self.next = last + 1;
        } else if std::mem::take(&mut self.was_cut_short) && self.depth < MAX_STEPS {
            self.states.push(BuildState::default());
            self.depth += 1;
            self.next = 0;
        } else {
            self.is_done = true;
        }
    }
}
