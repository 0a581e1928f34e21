//! The latest failure in each of an agent's actions.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::{Name, Tick};
use warband_utility::TemplateId;
use warband_world::{Failure, Outcome, Renumbering};

/// What failed in an action's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailedLeaf {
    /// The behaviour's call of this index.
    Call(u32),
    /// Another node, or a leaf of an action that ran inside this one.
    Named(Name),
    /// It is not known which.
    Unknown,
}

/// A leaf and its reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeafFailure {
    /// What failed.
    pub leaf: FailedLeaf,
    /// Why.
    pub why: Name,
}

impl LeafFailure {
    /// A failure of the call at this index.
    pub fn of_call(call: u32, why: Name) -> Self {
        Self { leaf: FailedLeaf::Call(call), why }
    }
}

impl From<Failure> for LeafFailure {
    fn from(failure: Failure) -> Self {
        Self { leaf: FailedLeaf::Named(Name::from_id(failure.leaf)), why: Name::from_id(failure.why) }
    }
}

/// The latest failure in one action, which is kept until the action is next done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureRecord {
    /// The action.
    pub template: TemplateId,
    /// Where and why.
    pub failure: LeafFailure,
    /// When.
    pub tick: Tick,
    /// How many failures in a row have had this leaf and reason.
    pub count: u32,
    /// Whether the action has stopped since.
    pub has_stopped: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Failures(pub(crate) ThinVec<FailureRecord>);

impl Failures {
    #[cold]
    pub(crate) fn note(&mut self, template: TemplateId, failure: LeafFailure, now: Tick) {
        let record = FailureRecord { template, failure, tick: now, count: 1, has_stopped: false };
        match self.0.iter_mut().find(|old| old.template == template) {
            Some(old) if old.failure == failure => {
                *old = FailureRecord { count: old.count.saturating_add(1), ..record }
            }
            Some(old) => *old = record,
            None => {
                self.0.reserve_exact(1);
                self.0.push(record);
            }
        }
    }

    /// The latest failure since a running action started.
    pub(crate) fn current(&self, template: TemplateId) -> Option<&FailureRecord> {
        self.0.iter().find(|record| record.template == template && !record.has_stopped)
    }

    /// An action has stopped.
    #[inline]
    pub(crate) fn close(&mut self, template: TemplateId, outcome: Outcome) {
        match self.0.iter().position(|record| record.template == template) {
            Some(at) if outcome == Outcome::Done => _ = self.0.remove(at),
            Some(at) => self.0[at].has_stopped = true,
            None => {}
        }
    }

    /// Drops the records of actions whose calls are no longer the same.
    pub(crate) fn renumber(&mut self, renumbering: &Renumbering) {
        self.0.retain_mut(|record| {
            let same = renumbering.action(record.template).filter(|old| old.carries_on);
            same.and_then(|old| old.template).map(|template| record.template = template).is_some()
        });
    }
}
