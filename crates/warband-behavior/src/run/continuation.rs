//! The commonest run of a behaviour: one call is under way, and nothing has come between the root and it.

use warband_core::{Entity, Schedule};
use warband_world::Status;

use super::calls::HandlerRun;
use crate::failures::{Failures, LeafFailure};
use crate::{Environment, Outbox, Tracker};

/// Goes on with such a call without entering the behaviour. Gives whether that is all there was to do; if the call has
/// ended, its verdict is left for a full run to take in. The agent must have written nothing in this turn.
#[inline(always)]
pub(crate) fn continue_call(
    tracker: &mut Tracker,
    agent: Entity,
    failures: &mut Failures,
    env: &Environment<'_>,
    outbox: &mut Outbox,
) -> bool {
    let now = env.reader.now;
    if tracker.stop_reason.is_some() || tracker.deadline <= now || tracker.has_lost_its_target() {
        return false;
    }
    let [leaf] = &mut *tracker.leaves else { return false };
    let choice = &tracker.choice;
    let action = env.reader.entities.rules().action(tracker.choice.template);
    let behavior = env.behaviors.get(choice.template);
    let at = outbox.scratch.entry_point(choice.template, &behavior.shortcut, env.columns, env.reader.row(agent));
    let entry_point = &behavior.shortcut.entry_points[at];
    if entry_point.call != Some(leaf.call) || leaf.status != Status::Running || !behavior.watches.is_empty() {
        return false;
    }
    if leaf.due <= now {
        let call = &behavior.calls[leaf.call as usize];
        let channel = tracker.channel;
        let run = HandlerRun { agent, channel, choice, call, leaf, is_pending: false };
        let intents = &mut outbox.intents[usize::from(call.handler.address.source)];
        let answer = run.run(
            &mut tracker.blackboard,
            (env.reader, env.handlers),
            (intents, &mut outbox.signals, &mut outbox.updates),
            &mut outbox.failure_texts,
        );
        (leaf.status, leaf.due) = (answer.status, answer.due(now, action));
        if answer.progressed {
            tracker.deadline = now.saturating_add(action.timeout);
        }
        // Only after a full run are the ids that an agent holds indexed.
        if answer.status != Status::Running || answer.stored_id {
            if answer.status == Status::Failed {
                let why = answer.why(&mut outbox.failure_texts, env.failure_texts);
                failures.note(choice.template, LeafFailure::of_call(leaf.call, why), now);
            }
            return false;
        }
    }
    tracker.due = leaf.due.min(if entry_point.rechecks { now.saturating_add(action.recheck) } else { Schedule::NEVER });
    true
}
