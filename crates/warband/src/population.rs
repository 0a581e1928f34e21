//! Entities coming and going, and what systems and the game ask of them between phases.

use warband_behavior::{Agent, Digest};
use warband_core::{Entity, Name, Problem, Schedule, Slot, Tick};
use warband_world::{Commit, KindId, Reason, ReferenceSummary, Request, Rules, Status, SystemId, Ticket};

use crate::Error;
use crate::state::{EngineState, ThinkRate, Trackers};
use crate::systems::Systems;

/// The most entities that one engine holds.
pub(crate) const MAX_POPULATION: usize = 1 << 24;

/// No column is this long, so an id whose low 32 bits are this or more is not meant as a row and a generation.
const MAX_ROWS: usize = 1 << 26;

/// Up to this many brains that are spawned between two ticks all think in the second.
const MAX_FIRST_THOUGHTS: usize = 1024;

impl EngineState {
    /// After a mass spawn, has each brain first look and think in its usual turn, and within a second.
    pub(crate) fn spread_first_thoughts(&mut self, newcomers: &mut Vec<Slot>) {
        let Trackers { now, thinks, paces, .. } = &mut self.trackers;
        self.entities.find_newcomers(*now, newcomers);
        newcomers.retain(|&slot| thinks.get(slot) <= *now);
        if newcomers.len() <= MAX_FIRST_THOUGHTS {
            return;
        }
        for &slot in &*newcomers {
            let period = paces[slot].period(self.entities.kind(slot).think).min(self.config.rate.0);
            let turn = Schedule::staggered(slot, *now, period);
            if turn - *now < period {
                thinks.set(slot, turn);
                self.systems.perception.put_off_first_look(slot, turn);
            }
        }
    }

    /// Refuses an id that is reserved or, if ids index the game's columns, that could not read a row of its own.
    pub(crate) fn check_new_id(&self, entity: Entity, indexes_rows: bool) -> Result<(), Error> {
        if !entity.is_games() {
            return Err(Error::invalid(
                "-1, and the ids from 0xFFFE << 48 to below 0xFFFF8 << 44, are kept for the engine",
            ));
        }
        let fault = match indexes_rows {
            true if entity.0 > u32::MAX.into() && entity.index() >= MAX_ROWS => "is not a row of the game's columns",
            true if self.entities.roster().is_displaced(entity) => {
                "has the low 32 bits, and so the row, of another entity"
            }
            _ => return Ok(()),
        };
        let help = "list each row's id: with `row_ids` in Rust, or the id column `row_id` in C and C#";
        Err(Problem::new(format!("id {entity} {fault}")).help(help).into())
    }

    pub(crate) fn slot(&self, entity: Entity) -> Result<Slot, Error> {
        self.entities.slot(entity).ok_or(Error::NotSpawned(entity))
    }

    /// Does what the systems have asked for, and what that leads them to ask for.
    pub(crate) fn deliver(&mut self) {
        let mut next = 0;
        while let Some(&request) = self.pending.requests.get(next) {
            next += 1;
            // A system's request about an entity that has gone since is void.
            let _ = self.grant(request);
        }
        self.pending.requests.clear();
        self.pending.references.drain(..).for_each(|(slot, id)| self.references.add(slot, ReferenceSummary::of(id)));
        self.trackers.events.append(&mut self.pending.events);
    }

    /// Does one thing. [`deliver`](Self::deliver) must follow.
    pub(crate) fn grant(&mut self, request: Request) -> Result<(), Error> {
        match request {
            Request::Wake(agent) => self.wake(self.slot(agent)?),
            Request::RunTrackers(agent) => self.nudge(self.slot(agent)?, None),
            Request::Pace(agent, mood) => self.set_pace(self.slot(agent)?, |pace| pace.mood = mood),
            Request::Finish(ticket, status) => self.finish(ticket, status)?,
            Request::Fail(ticket, why) => {
                let why = self.name_reason(why);
                self.fail(ticket, None, why)?
            }
            Request::FailAs(ticket, inner) => {
                self.fail(ticket, Some(Name::from_id(inner.leaf)), Name::from_id(inner.why))?
            }
            Request::FailForReceiver { ticket, receiver, order, why } => {
                let why = self.name_reason(&self.why_order_failed(receiver, order, why));
                self.fail(ticket, None, why)?
            }
            Request::EndAfterRound(agent, channel) => {
                self.change_agent(self.slot(agent)?, |agent, _| agent.end_after_round(channel))
            }
            Request::Spawn(entity, kind) => self.spawn(entity, kind)?,
            Request::Despawn(entity) => self.despawn(self.slot(entity)?, entity),
        }
        Ok(())
    }

    pub(crate) fn wake(&mut self, slot: Slot) {
        if self.entities.kind(slot).think.is_some() {
            self.trackers.thinks.hasten(slot, self.trackers.now);
        }
    }

    pub(crate) fn nudge(&mut self, slot: Slot, stop_reason: Option<Reason>) {
        self.change_agent(slot, |agent, now| agent.run_now(stop_reason, now));
    }

    pub(crate) fn set_pace(&mut self, slot: Slot, change: impl FnOnce(&mut ThinkRate)) {
        change(&mut self.trackers.paces[slot]);
        self.trackers.thinks.hasten(slot, self.next_think(slot));
    }

    /// The first tick after this one in which an agent thinks of its own accord.
    pub(crate) fn next_think(&self, slot: Slot) -> Tick {
        Schedule::staggered(slot, self.trackers.now, self.trackers.paces[slot].period(self.entities.kind(slot).think))
    }

    /// Sets when agents that think in this tick will do so next.
    pub(crate) fn schedule_thinking(&mut self, agents: &[Slot]) {
        let entities = &self.entities;
        let Trackers { thinks, paces, now, .. } = &mut self.trackers;
        for (kind, run) in entities.runs_of_a_kind(agents) {
            let think = entities.rules().kind(kind).think;
            let now = *now;
            if paces.is_unused() {
                let period = ThinkRate::default().period(think);
                thinks.set_each(&agents[run], |slot| Schedule::staggered(slot, now, period));
            } else {
                thinks.set_each(&agents[run], |slot| Schedule::staggered(slot, now, paces[slot].period(think)));
            }
        }
    }

    pub(crate) fn reject(&mut self, ticket: Ticket, why: Name) -> Result<(), Error> {
        let slot = self.slot(ticket.agent)?;
        let compiled = self.compiled.clone();
        self.trackers.digests.take(slot);
        self.change_agent(slot, |agent, now| agent.reject(ticket, why, &compiled.rules, &compiled.behaviors, now))
            .then_some(())
            .ok_or(Error::StaleTicket(ticket))
    }

    fn finish(&mut self, ticket: Ticket, status: Status) -> Result<(), Error> {
        self.change_call(ticket, |agent, rules, now| agent.finish(ticket, status, rules, now))
    }

    /// `leaf` is what failed inside the call, if anything.
    pub(crate) fn fail(&mut self, ticket: Ticket, leaf: Option<Name>, why: Name) -> Result<(), Error> {
        self.change_call(ticket, |agent, rules, now| agent.fail(ticket, leaf, why, rules, now))
    }

    /// `change` gives whether the ticket was open.
    fn change_call(
        &mut self,
        ticket: Ticket,
        change: impl FnOnce(&mut Agent, &Rules, Tick) -> bool,
    ) -> Result<(), Error> {
        let slot = self.entities.slot(ticket.agent).ok_or(Error::StaleTicket(ticket))?;
        let was_open = change(&mut self.trackers.agents[slot], self.entities.rules(), self.trackers.now);
        self.reschedule(slot);
        was_open.then_some(()).ok_or(Error::StaleTicket(ticket))
    }

    fn change_agent<T>(&mut self, slot: Slot, change: impl FnOnce(&mut Agent, Tick) -> T) -> T {
        let agent = &mut self.trackers.agents[slot];
        let result = change(agent, self.trackers.now);
        self.reschedule(slot);
        result
    }

    /// Has the schedules follow a change to an agent's trackers.
    pub(crate) fn reschedule(&mut self, slot: Slot) {
        self.trackers.steady_runs.take(slot);
        let agent = &self.trackers.agents[slot];
        self.trackers.acts.set(slot, agent.due());
        self.trackers.ends.set(slot, agent.may_end_at(&self.compiled.behaviors));
    }

    fn spawn(&mut self, entity: Entity, kind: KindId) -> Result<(), Error> {
        if self.entities.roster().len() >= MAX_POPULATION {
            return Err(Error::invalid(format!("an engine holds at most {MAX_POPULATION} entities")));
        }
        let slot = self.entities.insert(entity, kind, self.trackers.now).ok_or(Error::AlreadySpawned(entity))?;
        if self.entities.kind(slot).think.is_some() {
            self.trackers.agents[slot] = Agent::new(self.trackers.first_serial);
            self.trackers.digests[slot] = Digest::of(&self.trackers.agents[slot], self.trackers.now);
        }
        self.wake(slot);
        self.systems.despawns.spawned(entity, self.systems.queue_lengths(), self.trackers.now);
        let (all, commit) = &mut self.begin_commit();
        all.spawned(slot, entity, |_| true, commit);
        Ok(())
    }

    fn despawn(&mut self, slot: Slot, entity: Entity) {
        self.record_despawn(entity);
        let mut agent = self.trackers.agents.take(slot);
        let mut outbox = self.outbox.take().unwrap_or_default();
        self.systems
            .with_handlers(None, |handlers| agent.stop_all(entity, self.entities.rules(), handlers, &mut outbox));
        self.pass_on(&mut outbox);
        *self.outbox = Some(outbox);
        let (all, commit) = &mut self.begin_commit();
        all.despawned(slot, entity, commit);
        self.entities.remove(entity);
        self.references.set(slot, ReferenceSummary::default());
        let trackers = &mut self.trackers;
        // Serials wrap around, so "later" is judged by the shorter way round.
        if (agent.serial().wrapping_sub(trackers.first_serial) as i32) > 0 {
            trackers.first_serial = agent.serial();
        }
        trackers.paces.take(slot);
        trackers.digests.take(slot);
        trackers.steady_runs.take(slot);
        trackers.thinks.set(slot, Schedule::NEVER);
        trackers.acts.set(slot, Schedule::NEVER);
        trackers.ends.set(slot, Schedule::NEVER);
    }
}

impl Systems {
    /// Tells those of the systems that `want` to know that an entity has joined.
    pub(crate) fn spawned(
        &mut self,
        slot: Slot,
        entity: Entity,
        wants: impl Fn(SystemId) -> bool,
        commit: &mut Commit<'_>,
    ) {
        if wants(SystemId::Variables) {
            self.variables.spawned(slot, entity, commit);
        }
        if wants(SystemId::Proximity) {
            self.proximity.spawned(slot, entity, commit.entities);
        }
        if wants(SystemId::Attention) {
            self.attention.spawned(slot, commit);
        }
        if wants(SystemId::Needs) {
            self.needs.spawned(slot, commit);
        }
        if wants(SystemId::Perception) {
            self.perception.spawned(slot, &self.kit, commit);
        }
        if wants(SystemId::Membership) {
            self.membership.spawned(slot, entity, commit);
        }
        if wants(SystemId::Squads) {
            self.with_squads(commit, |squads, commit| squads.spawned(slot, entity, commit));
        }
        if wants(SystemId::Diplomacy) {
            self.diplomacy.spawned(slot, entity, commit);
        }
        if wants(SystemId::Production) {
            self.production.spawned(slot, commit);
        }
    }

    /// Tells the systems that an entity, whose actions have been stopped, is about to leave. Each is told before those
    /// that it depends on.
    fn despawned(&mut self, slot: Slot, entity: Entity, commit: &mut Commit<'_>) {
        self.production.despawned(slot, entity, &self.membership, commit.entities);
        self.diplomacy.despawned(entity);
        self.with_squads(commit, |squads, commit| squads.despawned(slot, entity, commit));
        self.orders.despawned(slot);
        self.membership.despawned(slot, entity);
        self.goals.despawned(slot);
        self.inbox.despawned(slot, entity);
        self.perception.despawned(slot);
        self.memory.despawned(slot);
        self.relations.despawned(entity);
        self.needs.despawned(slot);
        self.attention.despawned(slot);
        self.claims.despawned(slot, entity, commit);
        self.influence.despawned(entity);
        self.motion.despawned(slot, entity);
        self.proximity.despawned(slot, entity, commit.entities);
        self.kit.despawned(slot);
        self.variables.despawned(slot);
        self.states.despawned(slot, entity);
    }
}
