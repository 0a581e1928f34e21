//! Act: stops what was displaced, starts what was chosen, and runs the trackers that are due.

use smallvec::SmallVec;
use warband_behavior::{ActionChange, Agent, Digest, Environment, Outbox, Tracker};
use warband_core::{BySlotChunk, Name, Schedule, Slot, Tick, parallel};
use warband_expr::Column;
use warband_world::{Channel, ReferenceSummary};

use crate::report::TickOutput;
use crate::state::{EngineState, GameAccess};
use crate::tick::TickBuffers;

/// The fewest agents that are worth a thread.
const LEAST_SHARE: usize = 128;
/// How many agents ahead trackers are prefetched.
const AHEAD: usize = 4;
/// For how many agents at a time the conditions of their behaviours are evaluated.
const BATCH: usize = 512;

/// One thread's buffers for acting.
#[derive(Default)]
pub(crate) struct ActBuffer {
    outbox: Box<Outbox>,
    /// When each that acted is next due.
    next: Vec<(Slot, Tick)>,
    /// When each that has a `wait` running may find its action over.
    ends: Vec<(Slot, Tick)>,
    changed: Vec<ChangedAgent>,
    /// Those whose action has ended with none to follow it.
    idle: Vec<Slot>,
    /// Those that hold ids which the index lacks.
    references: Vec<(Slot, ReferenceSummary)>,
}

/// An agent that may have started or stopped an action.
struct ChangedAgent {
    slot: Slot,
    digest: Digest,
    /// The name of what now runs on its main channel.
    action: Name,
}

impl EngineState {
    /// With `only_deciders`, those who act are those who have just decided.
    pub(crate) fn act(
        &mut self,
        game: GameAccess<'_>,
        only_deciders: bool,
        buffers: &mut TickBuffers,
        output: &mut TickOutput,
    ) {
        let _timer = game.time("act");
        let TickBuffers { due, changes, act_buffers, .. } = buffers;
        changes.iter().for_each(|change| self.trackers.acts.set(change.slot, self.trackers.now));
        if !only_deciders {
            self.trackers.acts.due(self.trackers.now, due);
        }
        let shares = parallel::shares(due.len(), LEAST_SHARE);
        act_buffers.resize_with(shares.max(act_buffers.len()), ActBuffer::default);
        output.outboxes.resize_with(shares.max(output.outboxes.len()), Box::default);
        let act_buffers = &mut act_buffers[..shares];
        // The report's outboxes are lent to the actors, and keep their capacity from tick to tick.
        act_buffers
            .iter_mut()
            .zip(&mut output.outboxes)
            .for_each(|(buffer, lent)| std::mem::swap(&mut buffer.outbox, lent));

        let mut agents = std::mem::take(&mut self.trackers.agents);
        self.read(game, |all, reader| {
            let behaviors = &self.compiled.behaviors;
            let columns = behaviors.columns().map(|address| match game.source.column(address.index) {
                Some(Column::Numbers(numbers)) => numbers,
                _ => &[],
            });
            let columns = &columns.collect::<SmallVec<[_; 64]>>();
            all.with_handlers(Some(game.handlers), |handlers| {
                let failure_texts = &self.trackers.failure_texts;
                let env = &Environment { reader, behaviors, states: &all.states, handlers, columns, failure_texts };
                parallel::each(agents.split(due, shares).zip(&mut *act_buffers), |((due, agents), buffer)| {
                    let first = changes.partition_point(|change| Some(&change.slot) < due.first());
                    buffer.act(env, self, agents, due, &changes[first..]);
                });
            });
        });
        self.trackers.agents = agents;

        for buffer in &mut *act_buffers {
            buffer.next.drain(..).for_each(|(slot, due)| self.trackers.acts.set(slot, due));
            buffer.ends.drain(..).for_each(|(slot, end)| self.trackers.ends.set(slot, end));
            for ChangedAgent { slot, digest, action } in buffer.changed.drain(..) {
                self.trackers.digests[slot] = digest;
                self.entities.set_action(slot, action);
            }
            buffer.references.drain(..).for_each(|(slot, summary)| self.references.set(slot, summary));
            buffer.idle.drain(..).for_each(|slot| self.wake(slot));
        }
        act_buffers
            .iter_mut()
            .zip(&mut output.outboxes)
            .for_each(|(buffer, lent)| std::mem::swap(&mut buffer.outbox, lent));
        self.follow_up(&mut output.outboxes[..shares]);
        self.deliver();
    }
}

impl ActBuffer {
    fn act(
        &mut self,
        env: &Environment<'_>,
        state: &EngineState,
        agents: &mut BySlotChunk<'_, Agent>,
        due: &[Slot],
        mut changes: &[ActionChange],
    ) {
        let mut next = std::mem::take(&mut self.next);
        let asks_ahead = env.behaviors.has_agent_conditions();
        for due in due.chunks(if asks_ahead { BATCH } else { usize::MAX }) {
            if asks_ahead {
                let all = due.iter().map(|&slot| (env.reader.entities.entity(slot), agents.get(slot)));
                self.outbox.ask_ahead(env, all);
            }
            next.extend(due.iter().enumerate().map(|(index, &slot)| {
                due.get(index + AHEAD).inspect(|&&later| agents.prefetch(later));
                let agent = agents.at(slot);
                let me = env.reader.entities.entity(slot);
                self.outbox.turn_to(index);
                let is_changed = changes.first().is_some_and(|change| change.slot == slot);
                let due = if is_changed { None } else { agent.continue_call(me, env, &mut self.outbox) };
                (slot, due.unwrap_or_else(|| self.act_fully(env, state, slot, agent, &mut changes)))
            }));
        }
        self.outbox.forget_answers();
        self.next = next;
    }

    /// Has one agent act, taking its own changes off the list. Gives when it is next due.
    #[inline(never)]
    fn act_fully(
        &mut self,
        env: &Environment<'_>,
        state: &EngineState,
        slot: Slot,
        agent: &mut Agent,
        changes: &mut &[ActionChange],
    ) -> Tick {
        let own;
        (own, *changes) = changes.split_at(changes.iter().take_while(|change| change.slot == slot).count());
        let events = self.outbox.events.len();
        if agent.act(env.reader.entities.entity(slot), own, env, &mut self.outbox) {
            self.idle.push(slot);
        }
        if self.outbox.events.len() > events {
            let name = |tracker: &Tracker| env.reader.entities.rules().action(tracker.template()).name;
            let action = agent.running(Channel::MAIN).map_or(Name::NONE, name);
            self.changed.push(ChangedAgent { slot, digest: Digest::of(agent, env.reader.now), action });
        }
        if env.behaviors.has_waits() {
            let end = agent.may_end_at(env.behaviors);
            self.ends.extend((end != Schedule::NEVER).then_some((slot, end)));
        }
        // Every despawn has been announced by now, so this only sums up the ids that the agent holds.
        let mut scan = state.systems.despawns.scan(env.reader.entities.entity(slot), env.reader.entities);
        agent.drop_references(env.behaviors, &mut scan, env.reader.now);
        let indexed = state.references.get(slot);
        self.references.extend(Some(indexed.union(scan.finish())).filter(|&all| all != indexed).map(|all| (slot, all)));
        agent.due()
    }
}
