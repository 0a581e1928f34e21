//! Thinking on demand, for turn-based games.

use warband_core::Entity;
use warband_expr::World;

use crate::state::{EngineState, GameAccess};
use crate::tick::TickBuffers;
use crate::{Engine, Error, Report};

/// How many times over an agent may find that a goal has no plan and turn to the next, in one call.
const MAX_ROUNDS: usize = 1024;

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Runs one tick in which only `agents` decide and act, whether or not they were due.
    ///
    /// Their searches for plans run to the end, whatever the tick's budget, and the handlers that they have running
    /// are called. Nobody else decides, plans or is given a command; what was due for them waits for their turn or the
    /// next [`tick`](Self::tick). The clock, senses and the delivery of orders go on for everyone.
    pub fn think(&mut self, world: &W::View<'_>, agents: &[Entity]) -> Result<Report<C>, Error> {
        let mut chosen = agents.iter().map(|&agent| self.state.slot(agent)).collect::<Result<Vec<_>, _>>()?;
        chosen.sort_unstable();
        chosen.dedup();
        chosen.retain(|&slot| self.state.entities.kind(slot).think.is_some());
        let chosen: Vec<_> = chosen.into_iter().map(|slot| self.state.entities.entity(slot)).collect();
        Ok(self.tick_for(world, Some(&chosen), None))
    }
}

impl EngineState {
    /// Has the handlers of the chosen run in this tick. It is part of the tick, so that a keyframe comes before it.
    pub(crate) fn begin_turn(&mut self, chosen: &[Entity]) {
        for &agent in chosen {
            self.entities.slot(agent).into_iter().for_each(|slot| self.nudge(slot, None));
        }
    }

    /// Deliberates for the chosen alone, until none of them asks for another plan. Leaves their slots in `due`.
    pub(crate) fn deliberate_fully(&mut self, game: GameAccess<'_>, chosen: &[Entity], buffers: &mut TickBuffers) {
        let due = &mut buffers.due;
        due.clear();
        // A squad may have been disbanded earlier in this tick.
        due.extend(chosen.iter().filter_map(|&agent| self.entities.slot(agent)));
        due.sort_unstable();
        let requests = |state: &Self| state.systems.goals.stats().requests;
        self.systems.goals.set_unhurried(true);
        self.deliberate(game, buffers);
        for _ in 0..MAX_ROUNDS {
            let before = requests(self);
            self.plan(game, buffers);
            if requests(self) == before {
                break;
            }
        }
        self.systems.goals.set_unhurried(false);
        self.schedule_thinking(&buffers.due);
    }
}
