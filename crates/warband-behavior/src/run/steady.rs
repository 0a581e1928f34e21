//! The commonest run of a body: one call is under way, and nothing has come between the root and it.

use crate::{Environment, Outbox, Tracker};
use warband_core::{Entity, Schedule};
use warband_world::Status;

use super::calls::Errand;

/// Goes on with such a call without entering the body. Gives whether that is all there was to do; if the call has
/// ended, its verdict is left for a full run to take in. The agent must have written nothing in this turn.
#[inline(always)]
pub(crate) fn carry_on(tracker: &mut Tracker, agent: Entity, env: &Environment<'_>, outbox: &mut Outbox) -> bool {
    let now = env.reader.now;
    if tracker.doom.is_some() || tracker.deadline <= now || tracker.has_lost_its_target(env.reader.entities) {
        return false;
    }
    let [leaf] = &mut *tracker.leaves else { return false };
    let (choice, action) = (&tracker.choice, env.reader.entities.rules().action(tracker.choice.template));
    let body = env.behaviors.body(choice.template);
    let at = outbox.desk.landing(choice.template, &body.shortcut, env.columns, agent.index());
    let landing = &body.shortcut.landings[at];
    if landing.call != Some(leaf.call) || leaf.verdict != Status::Running || !body.watches.is_empty() {
        return false;
    }
    if leaf.due <= now {
        let (call, channel) = (&body.calls[leaf.call as usize], tracker.channel);
        let errand = Errand { agent, channel, choice, call, leaf, is_pending: false };
        let intents = &mut outbox.intents[usize::from(call.handler.address.source)];
        let answer = errand.run(&mut tracker.blackboard, (env.reader, env.handlers), (intents, &mut outbox.signals));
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
