//! Thinking on demand, for turn-based games.

use warband_behavior::{Numbered, Phase};
use warband_brain::Goals;
use warband_core::{Entity, Slot};
use warband_expr::World;

use crate::state::{Game, State};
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
        chosen.retain(|&slot| self.state.census.kind(slot).think.is_some());
        chosen.iter().for_each(|&slot| self.state.nudge(slot, None));
        let chosen: Vec<_> = chosen.into_iter().map(|slot| self.state.census.entity(slot)).collect();
        Ok(self.tick_for(world, Some(&chosen), None))
    }
}

impl State {
    /// Deliberates for the chosen alone, until none of them asks for another plan. Leaves their slots in `due`.
    pub(crate) fn deliberate_fully(&mut self, game: Game<'_>, chosen: &[Entity], due: &mut Vec<Slot>) {
        due.clear();
        // A squad may have been disbanded earlier in this tick.
        due.extend(chosen.iter().filter_map(|&agent| self.census.slot(agent)));
        due.sort_unstable();
        let requests = |state: &Self| state.part::<Goals>().stats().requests;
        self.change(|goals: &mut Goals, _| goals.set_unhurried(true));
        self.take_turns(Phase::Deliberate(due), game);
        let goals =
            self.parts.iter().position(|part| part.number() == Goals::SOURCE).expect("an engine has every part");
        for _ in 0..MAX_ROUNDS {
            let before = requests(self);
            self.take_turn(goals, Phase::Deliberate(due), game);
            if requests(self) == before {
                break;
            }
        }
        self.change(|goals: &mut Goals, _| goals.set_unhurried(false));
        self.schedule_thinking(due);
    }
}
