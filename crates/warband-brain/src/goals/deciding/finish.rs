//! Lets a step whose effects show early run to its end, so that it does not leave its work half done.

use warband_behavior::Remainder;
use warband_utility::TemplateId;
use warband_world::Request;

use super::decider::GoalDecider;
use crate::goals::definitions::StepEffect;

/// Which of the running step's effects the world shows.
#[derive(Clone, Copy, Default)]
pub(crate) struct ShownEffects {
    pub any: bool,
    /// Whether it gains anything, and all that it gains has shown.
    pub all_gains: bool,
}

impl GoalDecider<'_> {
    /// The plan's facts must have just been read.
    pub(crate) fn shown_effects(&self, index: usize, step: TemplateId) -> ShownEffects {
        let defs = self.view.defs;
        let sensed = || defs.step(step).effects.iter().filter(|&&(id, _)| defs.fact(id).is_sensed);
        let shows = |&(id, effect)| {
            let now = self.buffer.values[id];
            defs.fact(id).shows(effect, self.agenda.pursuits[index].before(id).unwrap_or(now), now)
        };
        let mut gains = sensed().filter(|(_, effect)| !matches!(effect, StepEffect::Add(..0))).peekable();
        ShownEffects { any: sensed().any(shows), all_gains: gains.peek().is_some() && gains.all(shows) }
    }

    /// Whether the running step goes on although its effects have shown. `next` is the step that the plan is at by now.
    pub(crate) fn lets_step_finish(&mut self, index: usize, step: TemplateId, next: Option<TemplateId>) -> bool {
        let view = self.view;
        let now = view.reader.now;
        let pursuit = &self.agenda.pursuits[index];
        let task = pursuit.task;
        let finishing_since = pursuit.finishing_since;
        let since = finishing_since.unwrap_or(now);
        let channel = view.channel_for(&task, step);
        let action = view.entities.rules().action(step);
        let grace = view.defs.goal(task.goal).grace;
        // A call that was running long before the effect showed may be one that runs until it is stopped.
        let lag = grace.saturating_add((self.running.think_period)(view.slot));
        let goes_on = match self.running.remainder(view.slot, channel) {
            Remainder::Nothing => false,
            Remainder::Steps => true,
            Remainder::OnlyCall => next != Some(step) && now < since.saturating_add(grace),
            Remainder::LastCall { started: Some(started) } if started.saturating_add(lag) < since => {
                now < since.saturating_add(grace)
            }
            Remainder::LastCall { .. } if now < since.saturating_add(action.timeout) => true,
            Remainder::LastCall { .. } => {
                self.buffer.outbox.notify(view.agent, "step_cut_short", action.name, task.context);
                false
            }
        };
        if goes_on != finishing_since.is_some() {
            self.agenda.to_mut().pursuits[index].finishing_since = goes_on.then_some(now);
            self.buffer.outbox.requests.extend(goes_on.then_some(Request::EndAfterRound(view.agent, channel)));
        }
        goes_on
    }
}
