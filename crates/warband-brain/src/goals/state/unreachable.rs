//! Tasks that have no plan, and when to look at them again.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::{Backoff, Entity, Random, Tick};
use warband_expr::Context;
use warband_utility::TemplateId;
use warband_world::ReferenceScan;

use super::task::Task;
use crate::goals::definitions::{GoalDefs, GoalId};

/// The back-off after a proof that there is no plan, which is cheap to repeat.
const AFTER_PROOF: Backoff = Backoff::doubling(2);
/// The back-off after a search that reached its limit.
const AFTER_GIVING_UP: Backoff = Backoff::doubling(6);
/// A task that no fetcher has brought up for this many of its goal's `retry` is forgotten.
const FORGET_AFTER: Tick = 64;
/// Once this many tasks of one goal have no plan, its new places are tried beside the task that holds the channel
/// instead of competing for it, since a fetcher of places may never give the same one twice.
const MAX_PLACES: usize = 8;

/// An agent's tasks for which the last search found no plan, in order of key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct UnreachableGoals(ThinVec<UnreachableTask>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct UnreachableTask {
    pub key: u64,
    pub goal: GoalId,
    pub hashes: RequestHashes,
    /// Whether the search ran out of budget, so that no change is worth an early look.
    pub gave_up: bool,
    pub since: Tick,
    /// When to look at what is on offer again.
    pub until: Tick,
    looks: u8,
    /// The task's target and item. They are saved apart from the rest, since layout 1 lacks them.
    #[serde(skip, default = "about_nothing")]
    about: [Entity; 2],
}

fn about_nothing() -> [Entity; 2] {
    [Entity::NONE; 2]
}

/// Hashes of a request, which show whether it is worth making again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct RequestHashes {
    pub facts: u64,
    pub offers: u64,
}

impl RequestHashes {
    /// The hash of the values of the facts that matter, each within its range.
    #[inline]
    pub(crate) fn of_facts(defs: &GoalDefs, values: impl Iterator<Item = i64>) -> u64 {
        values.map(|value| value as u64).fold(Random::new(defs.fingerprint), Random::with).bits()
    }

    /// The hash of the steps that can be taken.
    #[inline]
    pub(crate) fn of_offers(steps: impl Iterator<Item = TemplateId>, awaits_retry: bool) -> u64 {
        steps.fold(Random::new(0), |hash, step| hash.with(step.0.into())).with(awaits_retry.into()).bits()
    }
}

impl UnreachableGoals {
    #[inline]
    pub(crate) fn get(&self, key: u64) -> Option<&UnreachableTask> {
        self.place(key).ok().map(|place| &self.0[place])
    }

    /// Records that a task has no plan, and backs off further if it had none before. Gives whether the record is new.
    pub(crate) fn put(
        &mut self,
        defs: &GoalDefs,
        task: &Task,
        hashes: RequestHashes,
        gave_up: bool,
        now: Tick,
    ) -> bool {
        let earlier = self.get(task.key).map(|unreachable| unreachable.looks.saturating_add(1));
        let backoff = if gave_up { AFTER_GIVING_UP } else { AFTER_PROOF };
        let looks = earlier.unwrap_or(0).min(backoff.max_repeats);
        let until = now.saturating_add(backoff.wait(defs.goal(task.goal).retry, looks));
        let about = [task.context.target, task.context.item];
        let unreachable =
            UnreachableTask { key: task.key, goal: task.goal, hashes, gave_up, since: now, until, looks, about };
        match self.place(task.key) {
            Ok(place) => self.0[place] = unreachable,
            Err(place) => {
                self.0.reserve_exact(1);
                self.0.insert(place, unreachable);
                self.0.retain(|old| now.saturating_sub(old.until) / FORGET_AFTER <= defs.goal(old.goal).retry);
            }
        }
        earlier.is_none()
    }

    pub(crate) fn remove(&mut self, key: u64) {
        if let Ok(place) = self.place(key) {
            self.0.remove(place);
            self.0.shrink_to_fit();
        }
    }

    pub(crate) fn of(&self, goal: GoalId) -> impl Iterator<Item = &UnreachableTask> {
        self.0.iter().filter(move |unreachable| unreachable.goal == goal)
    }

    /// The target and item of each task.
    pub(crate) fn subjects(&self) -> impl Iterator<Item = [Entity; 2]> {
        self.0.iter().map(|unreachable| unreachable.about)
    }

    pub(crate) fn subjects_mut(&mut self) -> impl Iterator<Item = &mut [Entity; 2]> {
        self.0.iter_mut().map(|unreachable| &mut unreachable.about)
    }

    /// Forgets the tasks that are about despawned entities, so that the next holder of an id is planned for afresh.
    pub(crate) fn drop_references(&mut self, scan: &mut ReferenceScan<'_>) {
        self.0.retain(|unreachable| !unreachable.about.iter().any(|&id| scan.is_gone(id)));
    }

    #[inline]
    pub(crate) fn has_many_places_like(&self, task: &Task) -> bool {
        self.0.len() >= MAX_PLACES
            && task.context.target == Entity::NONE
            && !task.is_imposed
            && task.context != Context::EMPTY
            && self.of(task.goal).nth(MAX_PLACES - 1).is_some()
    }

    /// Has no task wait longer than its goal's `retry` now says.
    pub(crate) fn retime(&mut self, defs: &GoalDefs) {
        for task in &mut self.0 {
            let backoff = if task.gave_up { AFTER_GIVING_UP } else { AFTER_PROOF };
            task.until =
                task.until.min(task.since.saturating_add(backoff.wait(defs.goal(task.goal).retry, task.looks)));
        }
    }

    pub(crate) fn renumber(&mut self, goal: impl Fn(GoalId) -> Option<GoalId>) {
        self.0.retain_mut(|unreachable| goal(unreachable.goal).map(|goal| unreachable.goal = goal).is_some());
    }

    #[inline]
    fn place(&self, key: u64) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |unreachable| unreachable.key)
    }
}
