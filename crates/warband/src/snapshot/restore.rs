//! Fitting saved state to the specs in force.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use warband_behavior::{Digest, Outbox};
use warband_core::{BySlot, Entity, Name, Schedule, Slot};
use warband_expr::Context;
use warband_hierarchy::Production;
use warband_world::{
    Channel, Commit, Entities, Event, ReferenceIndex, Renumbering, SavedNames, System, SystemId, decode,
};

use super::format::{Sections, damaged};
use super::upgrade::TRACKERS_LAYOUT;
use super::{ENTITIES, TRACKERS};
use crate::state::{EngineState, ThinkRate, Trackers};
use crate::systems::Systems;

impl EngineState {
    /// `self` is fresh from the specs.
    pub(super) fn restore(&mut self, mut sections: Sections<'_>, catalogue: &SavedNames) -> Result<(), String> {
        let rules = self.entities.rules().clone();
        let mut renumbering = Renumbering::new(catalogue, &rules);
        let kindless;
        let upgrade = |layout, saved: &[u8]| self.entities.upgrade(layout, saved);
        let restore = |saved: &[u8]| Entities::restore(rules, saved, &renumbering);
        (self.entities, kindless) = sections.versioned(ENTITIES, self.entities.layout(), upgrade, restore)?;
        let restore = |saved: &[u8]| Trackers::restore(saved, &self.entities);
        self.trackers = sections.versioned(TRACKERS, TRACKERS_LAYOUT, super::upgrade::trackers, restore)?;
        self.keep_old_names(catalogue);

        self.references = ReferenceIndex::unknown(self.entities.roster().entities().len());
        let has_unchecked_targets = !sections.has(SystemId::Despawns.name());

        let (all, commit) = &mut self.begin_commit();
        kindless.into_iter().for_each(|(entity, kind)| commit.notify(entity, "kind_dropped", kind, Context::EMPTY));
        all.restore(&mut sections, &mut renumbering, commit)?;
        sections.finish()?;
        self.refit_agents(&renumbering).map_err(|reason| damaged(TRACKERS, &reason))?;
        self.deliver();
        if has_unchecked_targets {
            self.scan((0..self.entities.roster().entities().len() as u32).map(Slot));
        }
        Ok(())
    }

    /// Keeps the names that have just gone, for the next report. They displace earlier ones that it does not need.
    fn keep_old_names(&mut self, catalogue: &SavedNames) {
        let named = catalogue.names().map(|name| (Entity::named(name), name));
        let gone = named.filter(|&(id, _)| self.entities.rules().program.text(id).is_none());
        let mut names: BTreeMap<_, _> = gone.map(|(id, name)| (id, name.clone())).collect();
        if names.is_empty() {
            return;
        }
        let Trackers { stops, events, old_names, .. } = &mut self.trackers;
        let subject = |event: &Event| match event {
            Event::Started(started) => started.action,
            Event::Stopped(stopped) => stopped.action,
            Event::Notice(notice) => notice.subject,
        };
        let needed: BTreeSet<_> =
            stops.iter().map(|stop| stop.handler.id()).chain(events.iter().map(subject)).collect();
        names.extend(old_names.iter().filter(|(id, _)| needed.contains(id)).map(|(&id, name)| (id, name.clone())));
        *old_names = Arc::new(names);
    }

    /// Stops the actions that the rules in force no longer have, and has their agents think.
    fn refit_agents(&mut self, renumbering: &Renumbering) -> Result<(), String> {
        let mut outbox = Box::<Outbox>::default();
        let mut stopped = Vec::new();
        let behaviors = &self.compiled.behaviors;
        self.systems.with_handlers(None, |handlers| {
            for (slot, entity) in self.entities.roster().iter() {
                let (Some(agent), events) = (self.trackers.agents.get_mut(slot), outbox.events.len()) else { continue };
                agent.renumber(entity, self.entities.kind(slot), renumbering, behaviors, handlers, &mut outbox)?;
                self.trackers.digests[slot] = Digest::of(agent, self.trackers.now);
                agent.retime(self.entities.rules(), renumbering, behaviors, self.trackers.now);
                self.trackers.acts.hasten(slot, agent.due());
                self.trackers.ends.set(slot, agent.may_end_at(behaviors));
                stopped.extend((outbox.events.len() > events).then_some(slot));
            }
            Ok::<_, String>(())
        })?;
        for slot in stopped {
            if self.trackers.agents[slot].running(Channel::MAIN).is_none() {
                self.entities.set_action(slot, Name::NONE);
            }
            self.trackers.acts.set(slot, self.trackers.now);
            self.wake(slot);
        }
        (0..self.entities.roster().entities().len() as u32).map(Slot).for_each(|slot| self.refit_thinking(slot));
        self.pass_on(&mut outbox);
        Ok(())
    }

    /// A kind may have gained or lost its brain, or think more often than it did.
    fn refit_thinking(&mut self, slot: Slot) {
        if self.entities.kind(slot).think.is_none() {
            self.trackers.thinks.set(slot, Schedule::NEVER);
        } else if self.trackers.thinks.get(slot) > self.next_think(slot) {
            self.wake(slot);
        }
    }
}

impl Systems {
    /// Restores each system in turn, after those that it depends on.
    fn restore(
        &mut self,
        sections: &mut Sections<'_>,
        renumbering: &mut Renumbering,
        commit: &mut Commit<'_>,
    ) -> Result<(), String> {
        for index in 0..self.all().len() {
            let system = self.all()[index];
            let id = system.id();
            let saved = sections.take(id.name(), system.layout(), |layout, saved| system.upgrade(layout, saved))?;
            match saved.filter(|_| id != SystemId::Proximity) {
                Some(saved) => {
                    self.restore_one(id, &saved, renumbering, commit).map_err(|why| damaged(id.name(), &why))?
                }
                // It saves nothing, or the snapshot is older than the system. It learns of everyone as if they were
                // new.
                None => {
                    commit.entities.roster().iter().for_each(|(slot, it)| self.spawned(slot, it, |of| of == id, commit))
                }
            }
        }
        Ok(())
    }

    fn restore_one(
        &mut self,
        id: SystemId,
        saved: &[u8],
        renumbering: &mut Renumbering,
        commit: &mut Commit<'_>,
    ) -> Result<(), String> {
        match id {
            SystemId::Game | SystemId::Entities | SystemId::Proximity | SystemId::Adverts => Ok(()),
            SystemId::BehaviorStates => self.states.restore(saved, renumbering, commit.entities),
            SystemId::Variables => self.variables.restore(saved, commit),
            SystemId::Kit => self.kit.restore(saved, renumbering, commit),
            SystemId::WorldMap => self.map.restore(saved),
            SystemId::Motion => self.motion.restore(saved, renumbering, commit),
            SystemId::InfluenceMaps => self.influence.restore(saved, &self.map),
            SystemId::Claims => self.claims.restore(saved, renumbering, commit),
            SystemId::Attention => self.attention.restore(saved, commit),
            SystemId::Needs => self.needs.restore(saved, commit),
            SystemId::Relations => self.relations.restore(saved),
            SystemId::Memory => self.memory.restore(saved, commit),
            SystemId::Perception => self.perception.restore(saved, commit),
            SystemId::Inbox => self.inbox.restore(saved, commit.entities),
            SystemId::Goals => self.goals.restore(saved, renumbering, &mut self.claims, commit),
            SystemId::Membership => self.membership.restore(saved, commit),
            SystemId::Orders => self.with_orders(commit, |orders, commit| orders.restore(saved, renumbering, commit)),
            SystemId::Squads => self.with_squads(commit, |squads, commit| squads.restore(saved, renumbering, commit)),
            SystemId::Despawns => self.despawns.restore(saved),
            SystemId::Diplomacy => self.diplomacy.restore(saved, commit),
            SystemId::Production => {
                self.with_orders(commit, |orders, commit| Production::restore(saved, renumbering, orders, commit))
            }
        }
    }
}

impl Trackers {
    fn restore(saved: &[u8], entities: &Entities) -> Result<Self, String> {
        let ((rest, agents, paces), roster): ((Self, _, _), _) = (decode(saved)?, entities.roster());
        let agents = BySlot::restore(agents, roster)?;
        let paces = BySlot::restore(paces, roster)?;
        let all = Self { agents, paces, ..rest };
        let slots = roster.entities().len();
        let mut free = (0..slots as u32).map(Slot).filter(|&slot| entities.entity(slot) == Entity::NONE);
        if all.thinks.slots().max(all.acts.slots()) > slots || free.any(|slot| all.acts.get(slot) != Schedule::NEVER) {
            return Err("it does not match the census".to_owned());
        }
        let is_sound =
            |pace: &ThinkRate| [pace.mood, pace.detail].iter().all(|factor| factor.is_finite() && *factor >= 0.0);
        if all.now == Schedule::NEVER || !all.paces.filled().all(|(_, pace)| is_sound(pace)) {
            return Err("its clock or a pace is out of range".to_owned());
        }
        Ok(all)
    }
}
