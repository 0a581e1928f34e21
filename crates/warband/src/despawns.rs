//! Announces despawns to everything that refers to the despawned.

use warband_core::{Entity, Slot};
use warband_hierarchy::Production;
use warband_world::{Commit, Despawns, QueueLengths, Request};

use crate::state::EngineState;
use crate::systems::Systems;

impl EngineState {
    /// Removes every reference to what has been despawned since this was last done. It reads eight bytes of each agent,
    /// and scans those that may hold one.
    pub(crate) fn announce_despawns(&mut self, referrers: &mut Vec<Slot>) {
        let mut despawns = std::mem::take(&mut self.systems.despawns);
        referrers.extend(despawns.referrers(&self.references));
        referrers.drain(..).for_each(|slot| self.drop_references(slot, &despawns));
        let (all, commit) = &mut self.begin_commit();
        all.inbox.drop_queued_references(&despawns, commit.entities);
        all.perception.drop_queued_references(&despawns, commit.entities);
        all.orders.drop_receivers(&despawns);
        if despawns.has_reused_ghost() {
            all.memory.rename_ghosts(&despawns, commit);
        }
        despawns.mark_announced();
        self.systems.despawns = despawns;
        self.deliver();
    }

    /// Does the same for one agent alone. It must come before the game gives the agent an id between ticks, which may
    /// belong to a new entity by then.
    pub(crate) fn announce_despawns_to(&mut self, slot: Slot) {
        if self.systems.despawns.is_active() {
            self.scan([slot]);
            self.systems.despawns.mark_told(self.entities.entity(slot));
        }
    }

    /// Scans these agents, and leaves the despawns unannounced for the others.
    pub(crate) fn scan(&mut self, slots: impl IntoIterator<Item = Slot>) {
        let despawns = std::mem::take(&mut self.systems.despawns);
        slots.into_iter().for_each(|slot| self.drop_references(slot, &despawns));
        self.systems.despawns = despawns;
        self.deliver();
    }

    /// Records that an entity is being despawned, while it still has its owner.
    pub(crate) fn record_despawn(&mut self, entity: Entity) {
        let queues = self.systems.queue_lengths();
        let Systems { despawns, memory, membership, orders, .. } = &mut self.systems;
        let ghost_until = memory.ghost_lifetime().map(|ticks| self.trackers.now.saturating_add(ticks));
        despawns.record(entity, queues, ghost_until);
        if orders.is_active() {
            despawns.record_commanders(membership.superiors(entity, &self.entities));
        }
    }

    /// Has every system that keeps ids for an agent drop those of the despawned.
    fn drop_references(&mut self, slot: Slot, despawns: &Despawns) {
        let Some(agent) = self.entities.entity(slot).some() else { return };
        let commit = &mut Commit {
            seed: self.seed(),
            entities: &self.entities,
            now: self.trackers.now,
            buffer: &mut self.pending,
        };
        let all = &mut self.systems;
        let mut scan = despawns.scan(agent, commit.entities);
        if let Some(trackers) = self.trackers.agents.get_mut(slot) {
            let behaviors = &self.compiled.behaviors;
            let end = trackers.may_end_at(behaviors);
            self.trackers.steady_runs.take(slot);
            if trackers.drop_references(behaviors, &mut scan, commit.now) {
                self.trackers.digests.take(slot);
                commit.wake(agent);
            }
            if trackers.may_end_at(behaviors) < end {
                self.trackers.ends.hasten(slot, commit.now);
            }
            self.trackers.acts.hasten(slot, trackers.due());
        }
        if all.motion.drop_references(slot, &mut scan) {
            commit.request(Request::RunTrackers(agent));
        }
        all.variables.drop_references(slot, &mut scan);
        all.perception.drop_references(slot, &mut scan);
        all.inbox.drop_references(slot, &mut scan);
        all.goals.drop_references(agent, &mut scan, commit);
        all.with_orders(commit, |orders, commit| {
            orders.drop_references(slot, &mut scan, commit);
            Production::drop_references(slot, &mut scan, commit);
        });
        all.with_squads(commit, |squads, commit| squads.drop_references(slot, &mut scan, commit));
        self.references.set(slot, scan.finish());
    }
}

impl Systems {
    pub(crate) fn queue_lengths(&self) -> QueueLengths {
        QueueLengths { messages: self.inbox.queued(), stimuli: self.perception.queued() }
    }
}
