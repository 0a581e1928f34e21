//! The commonest run of a body: one call is under way, and nothing has come between the root and it.

use warband_core::{Entity, Schedule};

use super::calls::Errand;
use crate::{Outbox, Stage, Status, Tracker};

/// Goes on with such a call without entering the body. Gives whether that is all there was to do; if the call has
/// ended, its verdict is left for a full run to take in. The agent must have written nothing in this turn.
#[inline(always)]
pub(crate) fn carry_on(tracker: &mut Tracker, agent: Entity, stage: &Stage<'_>, outbox: &mut Outbox) -> bool {
    let now = stage.reader.now;
    if tracker.doom.is_some() || tracker.deadline <= now || tracker.has_lost_its_target(stage.census) {
        return false;
    }
    let [leaf] = &mut *tracker.leaves else { return false };
    let (choice, action) = (&tracker.choice, stage.census.rules().action(tracker.choice.template));
    let body = &action.body;
    let at = outbox.desk.landing(choice.template, &body.shortcut, stage.columns, agent.index());
    let landing = &body.shortcut.landings[at];
    if landing.call != Some(leaf.call) || leaf.verdict != Status::Running || !body.watches.is_empty() {
        return false;
    }
    if leaf.due <= now {
        let (call, channel) = (&body.calls[leaf.call as usize], tracker.channel);
        let errand = Errand { agent, channel, choice, call, leaf, is_pending: false };
        let intents = &mut outbox.intents[usize::from(call.handler.address.source)];
        let answer =
            errand.run(&mut tracker.blackboard, (stage.reader, stage.handlers), (intents, &mut outbox.signals));
        (leaf.verdict, leaf.due) = (answer.verdict, answer.due(now, action));
        if answer.progressed {
            tracker.deadline = now.saturating_add(action.timeout);
        }
        if answer.verdict != Status::Running {
            return false;
        }
    }
    tracker.due = leaf.due.min(if landing.rechecks { now.saturating_add(action.recheck) } else { Schedule::NEVER });
    true
}
