//! Act: stops what was displaced, starts what was chosen, and runs the trackers that are due.

use smallvec::SmallVec;
use warband_behavior::{ActionChange, Agent, Digest, Environment, Outbox, SteadyRun, Tracker};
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
    /// The places in a batch of those that have anything to do.
    to_act: Vec<u32>,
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
        for change in &*changes {
            self.trackers.acts.set(change.slot, self.trackers.now);
            self.trackers.steady_runs.take(change.slot);
        }
        if !only_deciders {
            self.trackers.acts.due(self.trackers.now, due);
        }
        let shares = parallel::shares(due.len(), LEAST_SHARE);
        if act_buffers.len().min(output.outboxes.len()) < shares {
            act_buffers.resize_with(shares.max(act_buffers.len()), ActBuffer::default);
            output.outboxes.resize_with(shares.max(output.outboxes.len()), Box::default);
        }
        let act_buffers = &mut act_buffers[..shares];
        // The report's outboxes are lent to the actors, and keep their capacity from tick to tick.
        act_buffers
            .iter_mut()
            .zip(&mut output.outboxes)
            .for_each(|(buffer, lent)| std::mem::swap(&mut buffer.outbox, lent));

        let mut agents = std::mem::take(&mut self.trackers.agents);
        let mut steady_runs = std::mem::take(&mut self.trackers.steady_runs);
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
                let runs = agents.split(due, shares).zip(steady_runs.split(due, shares));
                parallel::each(runs.zip(&mut *act_buffers), |(((due, agents), (_, steady_runs)), buffer)| {
                    let first = changes.partition_point(|change| Some(&change.slot) < due.first());
                    buffer.act(env, self, (agents, steady_runs), due, &changes[first..]);
                });
            });
        });
        self.trackers.agents = agents;
        self.trackers.steady_runs = steady_runs;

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
        (agents, steady_runs): (&mut BySlotChunk<'_, Agent>, &mut BySlotChunk<'_, SteadyRun>),
        due: &[Slot],
        mut changes: &[ActionChange],
    ) {
        let mut next = std::mem::take(&mut self.next);
        let mut to_act = std::mem::take(&mut self.to_act);
        let has_trees = env.behaviors.has_trees();
        for due in due.chunks(BATCH) {
            if has_trees {
                self.outbox.ask_ahead(env, due, (agents, steady_runs), &mut to_act);
            } else {
                to_act.clear();
                to_act.extend(0..due.len() as u32);
            }
            // The processor looks ahead by itself where most agents act, one after another.
            let is_scattered = due[due.len() - 1].index() - due[0].index() >= 2 * to_act.len();
            next.extend(to_act.iter().enumerate().map(|(index, &place)| {
                if is_scattered && let Some(&later) = to_act.get(index + AHEAD) {
                    agents.prefetch(due[later as usize]);
                }
                let slot = due[place as usize];
                let agent = agents.at(slot);
                let mut unkept = SteadyRun::default();
                let steady = if has_trees { steady_runs.at(slot) } else { &mut unkept };
                let me = env.reader.entities.entity(slot);
                self.outbox.turn_to(place as usize);
                let is_changed = changes.first().is_some_and(|change| change.slot == slot);
                let due = if is_changed { None } else { agent.continue_call(me, steady, env, &mut self.outbox) };
                (slot, due.unwrap_or_else(|| self.act_fully(env, state, slot, (agent, steady), &mut changes)))
            }));
        }
        self.to_act = to_act;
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
        (agent, steady): (&mut Agent, &mut SteadyRun),
        changes: &mut &[ActionChange],
    ) -> Tick {
        let own;
        (own, *changes) = changes.split_at(changes.iter().take_while(|change| change.slot == slot).count());
        let events = self.outbox.events.len();
        let me = env.reader.entities.entity(slot);
        if agent.act(me, own, steady, env, &mut self.outbox) {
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
        let mut scan = state.systems.despawns.scan(me, env.reader.entities);
        if agent.drop_references(env.behaviors, &mut scan, env.reader.now) {
            *steady = SteadyRun::default();
        }
        let held = scan.finish();
        if !held.is_empty() {
            let indexed = state.references.get(slot);
            let all = indexed.union(held);
            if all != indexed {
                self.references.push((slot, all));
            }
        }
        agent.due()
    }
}
