//! Fitting saved state to the specs in force.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use warband_behavior::{
    Catalogue, Census, Channel, Departures, Digest, Event, Outbox, Part, Post, Renumbering, decode,
};
use warband_core::{BySlot, Entity, Schedule, Slot};
use warband_expr::Context;

use super::format::{Sections, damaged};
use super::{CENSUS, TRACKERS};
use crate::state::{Pace, State, Trackers, handlers};

impl State {
    /// `self` is fresh from the specs.
    pub(super) fn restore(&mut self, mut sections: Sections<'_>, catalogue: &Catalogue) -> Result<(), String> {
        let rules = self.census.rules().clone();
        let renumbering = Renumbering::new(catalogue, &rules);
        let kindless;
        (self.census, kindless) = sections.own(CENSUS, |saved| Census::restore(rules, saved, &renumbering))?;
        self.trackers = sections.own(TRACKERS, |saved| Trackers::restore(saved, &self.census))?;
        self.keep_old_names(catalogue);

        let mut post = self.post();
        kindless.into_iter().for_each(|(entity, kind)| post.notify(entity, "kind_dropped", kind, Context::EMPTY));
        for index in 0..post.earlier.len() {
            post.at(index, |part, post| restore_part(part, &mut sections, &renumbering, post))?;
        }
        sections.finish()?;
        self.refit_agents(&renumbering).map_err(|reason| damaged(TRACKERS, &reason))?;
        self.deliver();
        Ok(())
    }

    /// Keeps the names that have just gone, for the next report. They displace earlier ones that it does not need.
    fn keep_old_names(&mut self, catalogue: &Catalogue) {
        let named = catalogue.names().map(|name| (Entity::named(name), name));
        let gone = named.filter(|&(id, _)| self.census.rules().program.text(id).is_none());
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
        let needed: BTreeSet<_> = stops.iter().map(|stop| stop.handler).chain(events.iter().map(subject)).collect();
        names.extend(old_names.iter().filter(|(id, _)| needed.contains(id)).map(|(&id, name)| (id, name.clone())));
        *old_names = Arc::new(names);
    }

    /// Stops the actions that the rules in force no longer have, and has their agents think.
    fn refit_agents(&mut self, renumbering: &Renumbering) -> Result<(), String> {
        let (rules, mut outbox) = (self.census.rules().clone(), Box::<Outbox>::default());
        let (mut stopped, handlers) = (Vec::new(), handlers(&self.parts));
        for (slot, entity) in self.census.roster().iter() {
            let (Some(agent), events) = (self.trackers.agents.get_mut(slot), outbox.events.len()) else { continue };
            agent.renumber(entity, self.census.kind(slot), renumbering, &rules, &handlers, &mut outbox)?;
            self.trackers.digests[slot] = Digest::of(agent, self.trackers.now);
            stopped.extend((outbox.events.len() > events).then_some(slot));
        }
        for slot in stopped {
            if self.trackers.agents[slot].running(Channel::MAIN).is_none() {
                self.census.set_action(slot, Entity::NONE);
            }
            self.trackers.acts.set(slot, self.trackers.now);
            self.wake(slot);
        }
        (0..self.census.roster().entities().len() as u32).map(Slot).for_each(|slot| self.refit_thinking(slot));
        self.pass_on(&mut outbox);
        Ok(())
    }

    /// A kind may have gained or lost its brain, or think more often than it did.
    fn refit_thinking(&mut self, slot: Slot) {
        if self.census.kind(slot).think.is_none() {
            self.trackers.thinks.set(slot, Schedule::NEVER);
        } else if self.trackers.thinks.get(slot) > self.next_think(slot) {
            self.wake(slot);
        }
    }
}

fn restore_part(
    part: &mut dyn Part,
    sections: &mut Sections<'_>,
    renumbering: &Renumbering,
    post: &mut Post<'_>,
) -> Result<(), String> {
    match sections.take(part.name(), part.layout(), |layout, saved| part.upgrade(layout, saved))? {
        Some(saved) => part.restore(&saved, renumbering, post).map_err(|reason| damaged(part.name(), &reason)),
        // The snapshot is older than the part.
        None => {
            post.census.roster().iter().for_each(|(slot, entity)| part.spawned(slot, entity, post));
            Ok(())
        }
    }
}

impl Trackers {
    fn restore(saved: &[u8], census: &Census) -> Result<Self, String> {
        let ((rest, agents, paces), roster): ((Self, _, _), _) = (decode(saved)?, census.roster());
        let (agents, paces) = (BySlot::restore(agents, roster)?, BySlot::restore(paces, roster)?);
        let all = Self { agents, paces, departures: Departures::before(rest.now), ..rest };
        let slots = roster.entities().len();
        let mut free = (0..slots as u32).map(Slot).filter(|&slot| census.entity(slot) == Entity::NONE);
        if all.thinks.slots().max(all.acts.slots()) > slots || free.any(|slot| all.acts.get(slot) != Schedule::NEVER) {
            return Err("it does not match the census".to_owned());
        }
        let is_sound = |pace: &Pace| [pace.mood, pace.detail].iter().all(|factor| factor.is_finite() && *factor >= 0.0);
        if all.now == Schedule::NEVER || !all.paces.filled().all(|(_, pace)| is_sound(pace)) {
            return Err("its clock or a pace is out of range".to_owned());
        }
        Ok(all)
    }
}
