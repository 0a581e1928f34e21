//! Tasks that have no plan, and when to look at them again.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::{Backoff, Tick};

use super::agenda::Task;
use super::book::{Book, GoalId};

/// After a proof that there is no plan, which is cheap to repeat.
const AFTER_PROOF: Backoff = Backoff::doubling(2);
/// After a search that reached its limit.
const AFTER_GIVING_UP: Backoff = Backoff::doubling(6);
/// A task that no fetcher has brought up for this many of its goal's `retry` is forgotten.
const MEMORY: Tick = 64;
/// How many tasks of one goal are told apart by place, since a fetcher of places may never give the same one twice.
const MOST_PLACES: usize = 8;

/// In order of key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Shelf(ThinVec<Shelved>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Shelved {
    pub key: u64,
    pub goal: GoalId,
    pub prints: Prints,
    /// Whether the search ran out of budget, so that no change is worth an early look.
    pub gave_up: bool,
    pub since: Tick,
    /// When to look at what is on offer again.
    pub until: Tick,
    looks: u8,
}

/// Hashes of a request, which show whether it is worth making again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Prints {
    pub facts: u64,
    pub offers: u64,
}

impl Shelf {
    #[inline]
    pub(super) fn get(&self, key: u64) -> Option<&Shelved> {
        self.place(key).ok().map(|place| &self.0[place])
    }

    /// Sets a task aside, or for longer. Gives whether that is news.
    pub(super) fn put(&mut self, book: &Book, task: &Task, prints: Prints, gave_up: bool, now: Tick) -> bool {
        let earlier = self.get(task.key).map(|shelved| shelved.looks.saturating_add(1));
        let backoff = if gave_up { AFTER_GIVING_UP } else { AFTER_PROOF };
        let looks = earlier.unwrap_or(0).min(backoff.max_repeats);
        let until = now.saturating_add(backoff.wait(book.goal(task.goal).retry, looks));
        let shelved = Shelved { key: task.key, goal: task.goal, prints, gave_up, since: now, until, looks };
        match self.place(task.key) {
            Ok(place) => self.0[place] = shelved,
            Err(place) => {
                self.0.reserve_exact(1);
                self.0.insert(place, shelved);
                self.0.retain(|old| now.saturating_sub(old.until) / MEMORY <= book.goal(old.goal).retry);
            }
        }
        earlier.is_none()
    }

    pub(super) fn remove(&mut self, key: u64) {
        if let Ok(place) = self.place(key) {
            self.0.remove(place);
            self.0.shrink_to_fit();
        }
    }

    pub(super) fn of(&self, goal: GoalId) -> impl Iterator<Item = &Shelved> {
        self.0.iter().filter(move |shelved| shelved.goal == goal)
    }

    #[inline]
    pub(super) fn is_full_of(&self, goal: GoalId) -> bool {
        self.0.len() >= MOST_PLACES && self.of(goal).nth(MOST_PLACES - 1).is_some()
    }

    pub(super) fn renumber(&mut self, goal: impl Fn(GoalId) -> Option<GoalId>) {
        self.0.retain_mut(|shelved| goal(shelved.goal).map(|goal| shelved.goal = goal).is_some());
    }

    #[inline]
    fn place(&self, key: u64) -> Result<usize, usize> {
        self.0.binary_search_by_key(&key, |shelved| shelved.key)
    }
}
