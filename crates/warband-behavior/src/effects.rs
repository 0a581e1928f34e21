//! What a run of a handler does to its ActionTracker, so that a recording can do the same without the handler.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use warband_core::{Name, Tick, Value};
use warband_world::Status;

use crate::ActionTracker;

/// All that a run did besides reporting progress. Its layout is part of the format of recordings.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HandlerEffects {
    /// In how many ticks it asked to be run next, or 0 for never.
    wait: Option<Tick>,
    written: SmallVec<[(Name, Value); 2]>,
    stored_id: bool,
    reason: Option<String>,
}

impl ActionTracker<'_> {
    /// Runs a handler. Gives its answer, whether it reported progress, and its other effects if it had any.
    #[doc(hidden)]
    #[inline]
    pub fn watch(&mut self, run: impl FnOnce(&mut Self) -> Status) -> (Status, bool, Option<HandlerEffects>) {
        let before = SmallVec::<[_; 8]>::from_slice(&self.blackboard.0);
        let status = run(self);
        if self.wanted.is_none() && !self.stored_id && status != Status::Failed && self.blackboard.0.is_empty() {
            return (status, self.progressed, None);
        }
        let is_same = |at: usize, value: Value| {
            before.get(at).is_some_and(|&(_, old): &(Name, Value)| old == value && old.key() == value.key())
        };
        let written = self.blackboard.0.iter().enumerate().filter(|&(at, &(_, value))| !is_same(at, value));
        let effects = HandlerEffects {
            wait: self.wanted.map(|due| if due == warband_core::Schedule::NEVER { 0 } else { due - self.now() }),
            written: written.map(|(_, &entry)| entry).collect(),
            stored_id: self.stored_id,
            reason: (self.has_reason && status == Status::Failed).then(|| self.failure_texts.last_written().to_owned()),
        };
        (status, self.progressed, Some(effects).filter(|effects| *effects != HandlerEffects::default()))
    }

    /// Does what a run that was [watched](Self::watch) did.
    #[doc(hidden)]
    pub fn repeat(&mut self, effects: &HandlerEffects) {
        match effects.wait {
            Some(0) => self.sleep(),
            Some(ticks) => self.run_in_ticks(ticks),
            None => {}
        }
        effects.written.iter().for_each(|&(name, value)| self.blackboard.set(name, value));
        self.stored_id |= effects.stored_id;
        effects.reason.iter().for_each(|why| _ = self.fail(why));
    }
}
