//! Skips the runs of a behaviour that would change nothing.
//!
//! A tree or machine is run in every tick to ask its conditions again, and mostly finds that all is as it was. Such a
//! run is remembered by the answers that it got. While those hold and no time is up, the next would go the same way.

use std::num::NonZeroU16;

use warband_core::{Entity, Schedule, Tick};
use warband_expr::{Context, Scope};

use super::BehaviorRun;
use crate::behavior::node::{NodeId, Op};
use crate::{Behavior, Environment, Tracker};

/// A bit for each of the first conditions of a behaviour, by its `memo`.
pub(crate) type ConditionSet = u32;

/// A run that started and stopped nothing, and left its tracker's words as they were.
///
/// It is a cache: without it the behaviour is run in full, to the same effect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct SteadyRun {
    /// The first tick in which the same answers may lead elsewhere. It is 0 if there was no such run.
    pub(super) until: Tick,
    pub(super) asked: ConditionSet,
    /// Those of them that held.
    answers: ConditionSet,
    /// The node that the forks led to.
    entry: u16,
    /// The child of the `find` that it asked, which listed what it has kept, or nothing if it is not running.
    find: Option<NonZeroU16>,
    /// Whether it wanted its conditions asked again.
    pub(super) rechecks: bool,
    /// Whether a `wait` in it renewed the timeout.
    pub(super) waits: bool,
}

/// The answers to some conditions, which were asked for many agents at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Answers {
    pub(super) known: ConditionSet,
    pub(super) held: ConditionSet,
}

impl SteadyRun {
    /// A run that has yet to depend on anything.
    pub(super) const FRESH: Self =
        Self { until: Schedule::NEVER, asked: 0, answers: 0, entry: 0, find: None, rechecks: false, waits: false };

    #[inline]
    pub(super) fn rechecking(self, rechecks: bool) -> Self {
        Self { rechecks, ..self }
    }

    /// Whether a run that enters at this node would go the same way now.
    #[inline]
    pub(super) fn holds(
        &self,
        (agent, tracker, behavior): (Entity, &Tracker, &Behavior),
        entry: NodeId,
        Answers { known, held }: Answers,
        env: &Environment<'_>,
    ) -> bool {
        let is_same = |memo: usize| {
            let holds = env.reader.holds(behavior.conditions[memo].expr, &Scope::new(agent, tracker.choice.context));
            holds == (self.answers >> memo & 1 == 1)
        };
        env.reader.now < self.until
            && entry == usize::from(self.entry)
            && (held ^ self.answers) & self.asked & known == 0
            && members(self.asked & !known).all(is_same)
            && self
                .find
                .is_none_or(|child| finds_the_same(usize::from(child.get()) - 1, (agent, tracker, behavior), env))
    }
}

#[inline(never)]
fn finds_the_same(
    at: NodeId,
    (agent, tracker, behavior): (Entity, &Tracker, &Behavior),
    env: &Environment<'_>,
) -> bool {
    let Op::Find(find) = &behavior.nodes[at].op else { return false };
    let kept = behavior.is_running(at, &tracker.words).then(|| find.kept(&tracker.words));
    let scope = Scope { locals: &tracker.blackboard, ..Scope::new(agent, tracker.choice.context) };
    find.choose(kept, env.reader, &scope) == kept
}

/// The `memo` of each condition of a set.
#[inline]
pub(super) fn members(mut set: ConditionSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let memo = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(memo)
    })
}

impl BehaviorRun<'_, '_> {
    /// Notes that the run has done something, or has read something that a [`SteadyRun`] does not hold.
    #[inline(always)]
    pub(super) fn mark_unsteady(&self) {
        self.steady_until.set(0);
    }

    #[inline(always)]
    pub(super) fn note_entry(&mut self, at: NodeId) {
        match u16::try_from(at) {
            Ok(entry) => self.steady.entry = entry,
            Err(_) => self.mark_unsteady(),
        }
    }

    /// Notes the answer to a condition that depends on neither the blackboard nor a context that was found.
    #[inline(always)]
    pub(super) fn note_condition(&mut self, memo: u32, holds: bool) {
        match ConditionSet::checked_shl(1, memo) {
            Some(bit) => {
                self.steady.asked |= bit;
                self.steady.answers |= bit * ConditionSet::from(holds);
            }
            None => self.mark_unsteady(),
        }
    }

    /// Notes that a `find` is asked. It can be asked again only if it comes before any handler, which might change the
    /// blackboard, and has the action's own context.
    #[inline(always)]
    pub(super) fn note_find(&mut self, at: NodeId, outer: &Context) {
        let is_plain = self.steady.find.is_none() && !self.has_passed_call && std::ptr::eq(outer, &self.choice.context);
        self.steady.find = u16::try_from(at + 1).ok().and_then(NonZeroU16::new);
        if !is_plain || self.steady.find.is_none() {
            self.mark_unsteady();
        }
    }

    /// Keeps the words as they are before the run, if it may turn out to be steady.
    #[inline(always)]
    pub(super) fn begin_steady(&mut self) {
        if self.behavior.nodes.len() > 1 && self.is_running(0) && !self.is_overdue {
            self.steady_until.set(Schedule::NEVER);
            self.words[..].clone_into(&mut self.turn.outbox.scratch.words_before);
        }
    }

    /// Leaves the run in the scratch buffers, if it was steady. The behaviour must be running still.
    #[inline(always)]
    pub(super) fn end_steady(&mut self) {
        let scratch = &mut self.turn.outbox.scratch;
        let until = self.steady_until.get();
        if until > self.now && scratch.words_before == self.words {
            scratch.steady = SteadyRun { until, ..self.steady };
        }
    }
}
