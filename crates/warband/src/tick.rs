//! The order of a tick.

use warband_behavior::{Change, Phase};
use warband_core::{Entity, Schedule, Slot};

use crate::act::Actor;
use crate::bursts::Bursts;
use crate::decide::Deciders;
use crate::report::Output;
use crate::settle::Settler;
use crate::state::{Game, State};

/// The buffers that every tick reuses.
#[derive(Default)]
pub(crate) struct Buffers {
    pub(crate) due: Vec<Slot>,
    pub(crate) deciders: Deciders,
    pub(crate) changes: Vec<Change>,
    pub(crate) settler: Settler,
    pub(crate) actors: Vec<Actor>,
    pub(crate) bursts: Bursts,
}

impl State {
    pub(crate) fn tick(&mut self, game: Game<'_>, only: Option<&[Entity]>, buffers: &mut Buffers, output: &mut Output) {
        if output.steering.capacity() > 0 {
            self.mail.stale_steering = std::mem::take(&mut output.steering);
        }
        self.observe_and_orient(game);
        match only {
            Some(chosen) => self.deliberate_fully(game, chosen, &mut buffers.due),
            None => self.deliberate(game, &mut buffers.due),
        }
        output.decisions = buffers.due.len();
        self.choose(game, buffers, &mut |_, _| {});

        std::mem::swap(&mut output.stops, &mut self.trackers.stops);
        std::mem::swap(&mut output.early_events, &mut self.trackers.events);
        game.phase("act", None, || self.act(game, only.is_some(), buffers, output));
        self.take_turns(Phase::Conclude, game);
        self.parts.iter_mut().for_each(|part| part.tick_ended());
        std::mem::swap(&mut output.late_events, &mut self.trackers.events);
        std::mem::swap(&mut output.steering, &mut self.mail.steering);
        if only.is_some() {
            let is_chosen =
                |agent| self.census.slot(agent).is_some_and(|slot| buffers.due.binary_search(&slot).is_ok());
            output.steering.retain(|steer| is_chosen(steer.agent));
        }

        output.tick = self.trackers.now;
        self.trackers.now = self.trackers.now.saturating_add(1).min(Schedule::NEVER - 1);
    }

    pub(crate) fn observe_and_orient(&mut self, game: Game<'_>) {
        self.take_turns(Phase::Observe, game);
        self.take_turns(Phase::Orient, game);
    }

    /// Finds the agents that are to think, and has the parts prepare their offers.
    pub(crate) fn deliberate(&mut self, game: Game<'_>, due: &mut Vec<Slot>) {
        self.trackers.thinks.due(self.trackers.now, due);
        self.schedule_thinking(due);
        self.take_turns(Phase::Deliberate(due), game);
    }

    /// Decide and Settle. `watch` sees each choice that has lost a claim, just before it is made again.
    pub(crate) fn choose(&mut self, game: Game<'_>, buffers: &mut Buffers, watch: &mut dyn FnMut(&Self, &Change)) {
        buffers.changes.clear();
        game.phase("decide", None, || {
            self.decide(game, &buffers.due, &[], &mut buffers.deciders, &mut buffers.changes)
        });
        game.phase("settle", None, || self.settle(game, buffers, watch));
    }

    pub(crate) fn take_turns(&mut self, phase: Phase<'_>, game: Game<'_>) {
        (0..self.parts.len()).for_each(|index| self.take_turn(index, phase, game));
    }

    pub(crate) fn take_turn(&mut self, index: usize, phase: Phase<'_>, game: Game<'_>) {
        if self.parts[index].is_active() {
            game.phase(name_of(phase), Some(self.parts[index].name()), || {
                self.read(game, |stage| self.parts[index].study(phase, stage.reader));
                self.post().at(index, |part, post| part.commit(phase, post));
                self.deliver();
            });
        }
    }
}

fn name_of(phase: Phase<'_>) -> &'static str {
    match phase {
        Phase::Observe => "observe",
        Phase::Orient => "orient",
        Phase::Deliberate(_) => "deliberate",
        Phase::Conclude => "conclude",
    }
}
