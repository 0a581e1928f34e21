//! Stops the actions that are over before a tick's decisions, so that their agents choose again in that same tick.

use warband_behavior::{Digest, Environment};
use warband_core::{Entity, Name, Schedule, Slot};
use warband_world::{Channel, Event};

use crate::state::{EngineState, GameAccess};

impl EngineState {
    /// Stops the actions that have been finished, rejected or cancelled from outside, or whose last `wait` is up: those
    /// of everyone, or of `only` some. An action that has still to run a handler is left to Act.
    pub(crate) fn stop_ended(&mut self, game: GameAccess<'_>, only: Option<&[Entity]>, due: &mut Vec<Slot>) {
        loop {
            let now = self.trackers.now;
            match only {
                None => self.trackers.ends.due(now, due),
                Some(chosen) => {
                    let slots = chosen.iter().filter_map(|&agent| self.entities.slot(agent));
                    due.clear();
                    due.extend(slots.filter(|&slot| self.trackers.ends.get(slot) <= now));
                }
            }
            // The end of a nested action can end the one that it runs in.
            if due.is_empty() || !self.stop_ended_of(game, due) {
                return;
            }
        }
    }

    /// Gives whether any action that it stopped was nested in another.
    fn stop_ended_of(&mut self, game: GameAccess<'_>, due: &mut Vec<Slot>) -> bool {
        let _timer = game.time("end actions");
        let now = self.trackers.now;
        due.iter().for_each(|&slot| _ = self.trackers.steady_runs.take(slot));
        let mut outbox = self.outbox.take().unwrap_or_default();
        let mut agents = std::mem::take(&mut self.trackers.agents);
        let mut ends = std::mem::take(&mut self.trackers.ends);
        self.read(game, |all, reader| {
            let behaviors = &self.compiled.behaviors;
            all.with_handlers(None, |handlers| {
                let failure_texts = &self.trackers.failure_texts;
                let env =
                    &Environment { reader, behaviors, states: &all.states, handlers, columns: &[], failure_texts };
                due.retain(|&slot| {
                    let has_stopped = agents[slot].stop_ended(reader.entities.entity(slot), env, &mut outbox);
                    let next = agents[slot].may_end_at(behaviors);
                    ends.set(slot, if next > now { next } else { Schedule::NEVER });
                    has_stopped
                });
            });
        });
        self.trackers.agents = agents;
        self.trackers.ends = ends;

        for &slot in &*due {
            let agent = &self.trackers.agents[slot];
            self.trackers.acts.set(slot, agent.due());
            self.trackers.digests[slot] = Digest::of(agent, now);
            if agent.running(Channel::MAIN).is_none() {
                self.entities.set_action(slot, Name::NONE);
            }
            self.wake(slot);
        }
        let was_nested = outbox.events.iter().any(|event| matches!(event, Event::Stopped(it) if it.channel.depth > 0));
        self.pass_on(&mut outbox);
        *self.outbox = Some(outbox);
        self.deliver();
        was_nested
    }
}
