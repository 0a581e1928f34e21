//! The commonest run of a behaviour: it goes on with what is under way, since nothing has come between the root and that.

use warband_core::{Entity, Schedule};
use warband_world::Status;

use super::calls::HandlerRun;
use super::steady::SteadyRun;
use crate::failures::{Failures, LeafFailure};
use crate::{Environment, Outbox, Tracker};

/// Goes on without entering the behaviour, if the forks lead to its one call or the last run was `steady`. Gives whether
/// that is all there was to do; if a call has ended, its verdict is left for a full run to take in. The agent must have
/// written nothing in this turn, and `steady` is worth keeping only if this is its one tracker.
#[inline(always)]
pub(crate) fn continue_call(
    tracker: &mut Tracker,
    steady: &mut SteadyRun,
    agent: Entity,
    failures: &mut Failures,
    env: &Environment<'_>,
    outbox: &mut Outbox,
) -> bool {
    let now = env.reader.now;
    if tracker.stop_reason.is_some() || tracker.deadline <= now || tracker.has_lost_its_target() {
        return false;
    }
    let template = tracker.choice.template;
    let action = env.reader.entities.rules().action(template);
    let behavior = env.behaviors.get(template);
    let (call, may_go_on) = match &*tracker.leaves {
        [leaf] if leaf.status == Status::Running => (Some(leaf.call), true),
        all => (None, now < steady.until && all.iter().all(|leaf| leaf.status == Status::Running && now < leaf.due)),
    };
    if !may_go_on {
        return false;
    }
    let at = outbox.scratch.entry_point(template, &behavior.shortcut, env, agent);
    let entry_point = &behavior.shortcut.entry_points[at];
    if call.is_some() && entry_point.call == call && behavior.watches.is_empty() {
        *steady = SteadyRun::at_call(at, entry_point.rechecks);
    } else if !steady.holds((agent, tracker, behavior), at, outbox.scratch.answers(), env) {
        return false;
    }
    let SteadyRun { until, rechecks, waits, .. } = *steady;
    let mut has_progressed = waits;
    if let [leaf] = &mut *tracker.leaves
        && leaf.due <= now
    {
        let call = &behavior.calls[leaf.call as usize];
        let channel = tracker.channel;
        let run = HandlerRun { agent, channel, choice: &tracker.choice, call, leaf, is_pending: false };
        let intents = &mut outbox.intents[usize::from(call.handler.address.source)];
        let answer = run.run(
            &mut tracker.blackboard,
            (env.reader, env.handlers),
            (intents, &mut outbox.signals, &mut outbox.updates),
            &mut outbox.failure_texts,
        );
        (leaf.status, leaf.due) = (answer.status, answer.due(now, action));
        has_progressed |= answer.progressed;
        // Only after a full run are the ids that an agent holds indexed.
        if answer.status != Status::Running || answer.stored_id {
            if answer.progressed {
                tracker.deadline = now.saturating_add(action.timeout);
            }
            if answer.status == Status::Failed {
                let why = answer.why(&mut outbox.failure_texts, env.failure_texts);
                failures.note(template, LeafFailure::of_call(leaf.call, why), now);
            }
            return false;
        }
    }
    if has_progressed {
        tracker.deadline = now.saturating_add(action.timeout);
    }
    let recheck = if rechecks { now.saturating_add(action.recheck) } else { Schedule::NEVER };
    tracker.run_again_at(tracker.calls_due().min(until).min(recheck), now);
    if behavior.has_questions() {
        steady.look_ahead_alone(tracker, action);
    }
    true
}
