//! Act: stops what was displaced, starts what was chosen, and runs the trackers that are due.

use std::ops::Range;

use smallvec::SmallVec;
use warband_behavior::{Agent, Change, Channel, Outbox, Stage};
use warband_core::{Entity, Slot, Tick, parallel};
use warband_expr::Column;

use crate::report::Output;
use crate::state::{Game, State};
use crate::tick::Buffers;

/// The fewest agents that are worth a thread.
const LEAST_SHARE: usize = 128;

/// One thread's buffers for acting.
#[derive(Default)]
pub(crate) struct Actor {
    outbox: Box<Outbox>,
    acted: Vec<Acted>,
    /// Those whose action has ended with none to follow it.
    idle: Vec<Slot>,
}

struct Acted {
    slot: Slot,
    due: Tick,
    /// The name of what now runs on its main channel.
    action: Entity,
}

impl State {
    /// With `only_deciders`, those who act are those who have just decided.
    pub(crate) fn act(&mut self, game: Game<'_>, only_deciders: bool, buffers: &mut Buffers, output: &mut Output) {
        let Buffers { due, changes, actors, .. } = buffers;
        changes.iter().for_each(|change| self.trackers.acts.set(change.slot, self.trackers.now));
        if !only_deciders {
            self.trackers.acts.due(self.trackers.now, due);
        }
        let shares = parallel::shares(due.len(), LEAST_SHARE);
        actors.resize_with(shares.max(actors.len()), Actor::default);
        output.outboxes.resize_with(shares.max(output.outboxes.len()), Box::default);
        let actors = &mut actors[..shares];
        // The report's outboxes are lent to the actors, and keep their capacity from tick to tick.
        actors.iter_mut().zip(&mut output.outboxes).for_each(|(actor, lent)| std::mem::swap(&mut actor.outbox, lent));

        let mut agents = std::mem::take(&mut self.trackers.agents);
        self.read(game, |stage| {
            let columns = stage.census.rules().columns.iter().map(|&address| match game.source.column(address.index) {
                Some(Column::Numbers(numbers)) => numbers,
                _ => &[],
            });
            let stage = &Stage { columns: &columns.collect::<SmallVec<[_; 64]>>(), ..*stage };
            parallel::zip(&mut agents, actors, &|slots, agents, actor| {
                let (due, changes) = (among(due, &slots, |&slot| slot), among(changes, &slots, |change| change.slot));
                actor.act(stage, slots.start, agents, due, changes);
            });
        });
        self.trackers.agents = agents;

        for actor in &mut *actors {
            for &Acted { slot, due, action } in &actor.acted {
                self.trackers.acts.set(slot, due);
                self.census.set_action(slot, action);
            }
            actor.acted.clear();
            actor.idle.drain(..).for_each(|slot| self.wake(slot));
        }
        actors.iter_mut().zip(&mut output.outboxes).for_each(|(actor, lent)| std::mem::swap(&mut actor.outbox, lent));
        self.follow_up(&mut output.outboxes[..shares]);
        self.deliver();
    }
}

impl Actor {
    fn act(&mut self, stage: &Stage<'_>, first: usize, agents: &mut [Agent], due: &[Slot], mut changes: &[Change]) {
        let actions = stage.census.rules().actions.as_slice();
        self.outbox.begin();
        for &slot in due {
            let own;
            (own, changes) = changes.split_at(changes.iter().take_while(|change| change.slot == slot).count());
            let agent = &mut agents[slot.index() - first];
            if agent.act(stage.census.entity(slot), own, stage, &mut self.outbox) {
                self.idle.push(slot);
            }
            let action =
                agent.running(Channel::MAIN).map_or(Entity::NONE, |tracker| actions[tracker.template().index()].name);
            self.acted.push(Acted { slot, due: agent.due(), action });
        }
    }
}

/// The items whose slot is in a range, of a list that is in order of slot.
fn among<'a, T>(list: &'a [T], slots: &Range<usize>, slot: impl Fn(&T) -> Slot) -> &'a [T] {
    let first_from = |bound: usize| list.partition_point(|item| slot(item).index() < bound);
    &list[first_from(slots.start)..first_from(slots.end)]
}
