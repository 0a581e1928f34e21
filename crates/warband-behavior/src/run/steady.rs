//! Skips the runs of a behaviour that would change nothing.
//!
//! A tree or machine is run in every tick to ask its conditions again, and mostly finds that all is as it was. Such a
//! run is remembered by the answers that it got. While those hold and no time is up, the next would go the same way.

use warband_core::{Entity, Schedule, Tick};
use warband_expr::{Context, Scope};
use warband_utility::TemplateId;
use warband_world::Action;

use super::BehaviorRun;
use crate::behavior::node::{Find, NodeId, Op};
use crate::{Agent, Behavior, Environment, Tracker};

/// A bit for each of the first conditions of a behaviour, by its `memo`, and [`FINDS_THE_SAME`].
pub(crate) type ConditionSet = u32;
/// The condition that a run's `find` lists what it has kept, or nothing if it is not running.
pub(super) const FINDS_THE_SAME: ConditionSet = 1 << 31;

/// An agent's last run, if that started and stopped nothing, and left the words of its only tracker as they were.
///
/// It is a cache: without it the behaviour is run in full, to the same effect. It is kept apart from the [`Agent`], so
/// that an agent whose answers hold is not read at all. Whoever changes an agent outside its turn must drop it.
#[derive(Clone, Copy, Debug)]
pub struct SteadyRun {
    /// The action whose conditions the agent's next turn begins with, steady or not.
    pub(super) action: TemplateId,
    /// The first tick in which the same answers may lead elsewhere. It is 0 if there was no such run.
    pub(super) until: Tick,
    /// Before this tick, a turn that gets the same answers leaves the agent just as it is.
    pub(super) idle_until: Tick,
    pub(super) asked: ConditionSet,
    /// Those of them that held.
    answers: ConditionSet,
    /// The node that the forks led to.
    entry: u32,
    /// The `find` that it asked, if any.
    pub(super) find: u16,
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

impl Default for SteadyRun {
    #[inline]
    fn default() -> Self {
        Self { until: 0, ..Self::FRESH }
    }
}

impl SteadyRun {
    pub(super) const NO_ACTION: TemplateId = TemplateId(u32::MAX);
    /// A run that has yet to depend on anything.
    pub(super) const FRESH: Self = Self {
        action: Self::NO_ACTION,
        until: Schedule::NEVER,
        idle_until: 0,
        asked: 0,
        answers: 0,
        entry: 0,
        find: 0,
        rechecks: false,
        waits: false,
    };

    /// A run whose forks lead straight to the call that is under way.
    #[inline]
    pub(super) fn at_call(entry: NodeId, rechecks: bool) -> Self {
        Self { entry: entry as u32, rechecks, ..Self::FRESH }
    }

    /// Notes what the agent's next turn will be about, as its turn ends.
    #[inline]
    pub(crate) fn look_ahead(&mut self, agent: &Agent, env: &Environment<'_>) {
        (self.action, self.idle_until) = (Self::NO_ACTION, 0);
        let [tracker, others @ ..] = agent.trackers() else { return };
        if !(tracker.is_live() && env.behaviors.get(tracker.template()).has_questions()) {
            return;
        }
        if others.is_empty() {
            self.look_ahead_alone(tracker, env.reader.entities.rules().action(tracker.template()));
        } else if others.iter().all(|other| tracker.due <= other.due) {
            self.action = tracker.template();
        }
    }

    /// The same for an agent with one tracker, which is live and has conditions to ask.
    #[inline(always)]
    pub(super) fn look_ahead_alone(&mut self, tracker: &Tracker, action: &Action) {
        let may_idle = self.rechecks && action.recheck == 1 && !self.waits;
        self.action = tracker.template();
        self.idle_until = if may_idle { tracker.calls_due().min(self.until).min(tracker.deadline) } else { 0 };
    }

    /// Whether a run that enters at this node is sure to go the same way, as far as the answers are known.
    #[inline(always)]
    pub(super) fn agrees(&self, entry: NodeId, Answers { known, held }: Answers) -> bool {
        (entry == self.entry as NodeId) & ((held ^ self.answers) & self.asked & known == 0)
    }

    /// Whether a run that enters at this node would go the same way now.
    #[inline]
    pub(super) fn holds(
        &self,
        (agent, tracker, behavior): (Entity, &Tracker, &Behavior),
        entry: NodeId,
        answers: Answers,
        env: &Environment<'_>,
    ) -> bool {
        let is_same = |memo: usize| {
            let scope = Scope { locals: &tracker.blackboard, ..Scope::new(agent, tracker.choice.context) };
            if 1 << memo != FINDS_THE_SAME {
                return env.reader.holds(behavior.conditions[memo].expr, &scope) == (self.answers >> memo & 1 == 1);
            }
            behavior
                .find_at(self.find, tracker)
                .is_some_and(|(find, kept)| find.choose(kept, env.reader, &scope) == kept)
        };
        env.reader.now < self.until && self.agrees(entry, answers) && members(self.asked & !answers.known).all(is_same)
    }
}

impl Behavior {
    /// The `find` at a node, and the context that a tracker has kept for it if it is running.
    #[inline]
    pub(super) fn find_at(&self, at: u16, tracker: &Tracker) -> Option<(&Find, Option<Context>)> {
        let Op::Find(find) = &self.nodes[usize::from(at)].op else { return None };
        Some((find, self.is_running(at.into(), &tracker.words).then(|| find.kept(&tracker.words))))
    }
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
        self.steady.entry = at as u32;
    }

    /// Notes the answer to a condition that depends on neither the blackboard nor a context that was found.
    #[inline(always)]
    pub(super) fn note_condition(&mut self, memo: u32, holds: bool) {
        match ConditionSet::checked_shl(1, memo).filter(|&bit| bit != FINDS_THE_SAME) {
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
        let is_first = self.steady.asked & FINDS_THE_SAME == 0 && !self.has_passed_call;
        match u16::try_from(at) {
            Ok(at) if is_first && std::ptr::eq(outer, &self.choice.context) => self.steady.find = at,
            _ => self.mark_unsteady(),
        }
        self.steady.asked |= FINDS_THE_SAME;
        self.steady.answers |= FINDS_THE_SAME;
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
