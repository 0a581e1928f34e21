//! A tick, from top to bottom.
//!
//! A system's turn has up to two halves. It [reads](State::read) the world, on many threads, and writes only to its
//! buffer. It then [commits](State::commit) alone, in order of slot. So no result depends on how work was shared among
//! threads. A system with no work, or that no spec uses, is skipped.

use warband_behavior::{ActionChange, KitChange, MotionBuffers, Outbox, Steer};
use warband_brain::{
    Broadcasts, DiplomacyReview, GoalBuffers, MoodChanges, NeedRates, PerceptionReader, Percepts, RunningSteps,
};
use warband_core::{Entity, Schedule, Slot};
use warband_hierarchy::{HierarchyReader, OrderChecks, Production, ProductionBuffers, SquadCentres, SquadChanges};
use warband_world::{Event, InfluenceStamp, SystemId, VariableWrite};

use crate::act::ActBuffer;
use crate::bursts::Bursts;
use crate::decide::Deciders;
use crate::report::TickOutput;
use crate::settle::SettleBuffers;
use crate::state::{EngineState, GameAccess};
use crate::systems::Systems;

/// The buffers that every tick reuses. None of them holds anything from one tick to the next.
#[derive(Default)]
pub(crate) struct TickBuffers {
    referrers: Vec<Slot>,
    defaults: Vec<VariableWrite>,
    observations: Percepts,
    squad_changes: SquadChanges,
    economies: ProductionBuffers,
    accords: DiplomacyReview,
    stamps: Vec<InfluenceStamp>,
    need_rates: NeedRates,
    centres: SquadCentres,
    order_checks: OrderChecks,
    moods: MoodChanges,
    broadcasts: Broadcasts,
    goals: GoalBuffers,
    motion: MotionBuffers,
    /// The agents that think in this tick, and from Act on those that act.
    pub(crate) due: Vec<Slot>,
    pub(crate) deciders: Deciders,
    pub(crate) changes: Vec<ActionChange>,
    pub(crate) settling: SettleBuffers,
    pub(crate) act_buffers: Vec<ActBuffer>,
    pub(crate) bursts: Bursts,
}

impl EngineState {
    /// Runs one tick, for everyone or for `only` some.
    pub(crate) fn tick(
        &mut self,
        game: GameAccess<'_>,
        only: Option<&[Entity]>,
        buffers: &mut TickBuffers,
        output: &mut TickOutput,
    ) {
        self.trackers.prune_failure_texts();
        self.catch_up(game, only, buffers);
        match only {
            Some(chosen) => self.deliberate_fully(game, chosen, buffers),
            None => self.deliberate_when_due(game, buffers),
        }
        output.decisions = buffers.due.len();
        self.choose(game, buffers, &mut |_, _| {});
        std::mem::swap(&mut output.stops, &mut self.trackers.stops);
        std::mem::swap(&mut output.early_events, &mut self.trackers.events);
        self.act(game, only.is_some(), buffers, output);
        self.conclude(game, buffers, &mut output.steering);
        std::mem::swap(&mut output.late_events, &mut self.trackers.events);
        if only.is_some() {
            let is_chosen =
                |agent| self.entities.slot(agent).is_some_and(|slot| buffers.due.binary_search(&slot).is_ok());
            output.steering.retain(|steer| is_chosen(steer.agent));
        }
        output.tick = self.trackers.now;
        self.trackers.now = self.trackers.now.saturating_add(1).min(Schedule::NEVER - 1);
    }

    /// All that comes before agents deliberate. Whoever is woken by its end thinks in this tick.
    pub(crate) fn catch_up(&mut self, game: GameAccess<'_>, only: Option<&[Entity]>, buffers: &mut TickBuffers) {
        self.begin_turn(only.unwrap_or_default());
        if only.is_none() {
            self.spread_first_thoughts(&mut buffers.due);
        }
        self.observe(game, buffers);
        self.stop_ended(game, only, &mut buffers.due);
        self.orient(game, buffers);
        if self.systems.orders.is_active() {
            // An order that has just ended may be what its issuer was waiting for.
            self.stop_ended(game, only, &mut buffers.due);
        }
    }

    /// Runs the senses, and delivers the last tick's messages, orders and requests for recruits.
    fn observe(&mut self, game: GameAccess<'_>, buffers: &mut TickBuffers) {
        self.hear_despawns(game, "observe: despawns", buffers);
        self.compute_defaults(game, "observe: variables", buffers);
        if let Some(_timer) = game.time_if(self.systems.kit.is_active(), "observe: kit") {
            self.commit(|all, commit| all.kit.begin_tick(commit));
        }
        if let Some(_timer) = game.time_if(self.systems.proximity.is_active(), "observe: nearby") {
            self.read(game, |all, reader| all.proximity.read_ahead(reader));
        }
        if let Some(_timer) = game.time_if(self.systems.relations.is_active(), "observe: relations") {
            self.commit(|all, commit| all.relations.expire(commit));
        }
        if let Some(_timer) = game.time_if(self.systems.perception.is_active(), "observe: senses") {
            let found = &mut buffers.observations;
            self.read(game, |Systems { perception, relations, memory, .. }, world| {
                perception.observe(&PerceptionReader { world, relations, memory }, found);
            });
            self.commit(|all, commit| all.perception.publish(found, &mut all.memory, &mut all.attention, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.inbox.is_active(), "observe: inbox") {
            self.commit(|all, commit| all.inbox.deliver(&mut all.attention, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.goals.is_active(), "observe: goals") {
            self.commit(|all, commit| all.goals.call_queued(commit));
        }
        if let Some(_timer) = game.time_if(self.systems.production.is_active(), "observe: production") {
            let economies = &mut buffers.economies;
            self.read(game, |all, reader| all.production.review_all(&all.production_reader(reader), economies));
            self.commit_orders(|orders, commit| Production::apply_reviews(economies, orders, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.orders.is_active(), "observe: orders") {
            self.commit_orders(|orders, commit| orders.deliver(commit));
        }
        if let Some(_timer) = game.time_if(self.systems.squads.is_active(), "observe: staff") {
            let changes = &mut buffers.squad_changes;
            self.read(game, |Systems { squads, membership, .. }, world| {
                squads.recruit_all(&HierarchyReader { world, membership }, changes);
            });
            self.commit(|all, commit| all.squads.share_knowledge(changes, &mut all.memory, commit));
            self.commit_squads(|squads, commit| squads.reorganise(changes, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.diplomacy.is_active(), "observe: diplomacy") {
            self.read(game, |all, reader| all.diplomacy_view().review(&all.relations, reader, &mut buffers.accords));
            self.commit(|all, commit| all.diplomacy.apply_review(&mut buffers.accords, &mut all.relations, commit));
        }
    }

    /// Updates what agents know, need and are ordered to do.
    fn orient(&mut self, game: GameAccess<'_>, buffers: &mut TickBuffers) {
        self.compute_defaults(game, "orient: variables", buffers);
        if let Some(_timer) = game.time_if(self.systems.influence.is_active(), "orient: influence") {
            self.read(game, |all, reader| all.influence.read_sources(reader, &mut buffers.stamps));
            self.systems.influence.update(&mut buffers.stamps, &self.systems.map);
        }
        if let Some(_timer) = game.time_if(self.systems.needs.is_active(), "orient: needs") {
            self.read(game, |all, reader| all.needs.read_rates(reader, &mut buffers.need_rates));
            self.commit(|all, commit| all.needs.update(&buffers.need_rates, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.memory.is_active(), "orient: memory") {
            self.commit(|all, commit| all.memory.expire(commit));
        }
        if let Some(_timer) = game.time_if(self.systems.membership.has_made_any(), "orient: membership") {
            self.read(game, |all, reader| all.membership.find_centres(reader, &mut buffers.centres));
            self.commit(|all, commit| all.membership.set_centres(&mut buffers.centres, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.orders.is_active(), "orient: orders") {
            self.read(game, |all, reader| all.orders.check_all(reader, &mut buffers.order_checks));
            self.commit_orders(|orders, commit| orders.apply_checks(&mut buffers.order_checks, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.squads.is_active(), "orient: staff") {
            let changes = &mut buffers.squad_changes;
            self.read(game, |Systems { squads, membership, .. }, world| {
                squads.review_all(&HierarchyReader { world, membership }, changes);
            });
            self.commit_squads(|squads, commit| squads.reorganise(changes, commit));
        }
        self.hear_despawns(game, "orient: despawns", buffers);
    }

    /// Finds the agents that are to think, and deliberates for them.
    pub(crate) fn deliberate_when_due(&mut self, game: GameAccess<'_>, buffers: &mut TickBuffers) {
        self.trackers.thinks.due(self.trackers.now, &mut buffers.due);
        self.schedule_thinking(&buffers.due);
        self.deliberate(game, buffers);
    }

    /// Prepares what will be offered to the agents that are about to decide.
    pub(crate) fn deliberate(&mut self, game: GameAccess<'_>, buffers: &mut TickBuffers) {
        self.compute_defaults(game, "deliberate: variables", buffers);
        self.systems.motion.defer_intents(self.systems.motion.is_active());
        if let Some(_timer) = game.time_if(self.systems.attention.is_active(), "deliberate: attention") {
            self.read(game, |all, reader| all.attention.read_stress(&buffers.due, reader, &mut buffers.moods));
            self.commit(|all, commit| all.attention.set_moods(&mut buffers.moods, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.inbox.is_active(), "deliberate: inbox") {
            self.systems.inbox.mark_read(&buffers.due);
        }
        self.plan(game, buffers);
    }

    /// Has those agents choose their goals, and spends the tick's budget on their plans.
    pub(crate) fn plan(&mut self, game: GameAccess<'_>, TickBuffers { due, goals, .. }: &mut TickBuffers) {
        if let Some(_timer) = game.time_if(self.systems.goals.is_active(), "deliberate: goals") {
            let think_period = |slot| self.trackers.paces[slot].period(self.entities.kind(slot).think);
            let running = RunningSteps {
                agents: &self.trackers.agents,
                behaviors: &self.compiled.behaviors,
                think_period: &think_period,
            };
            self.read(game, |all, reader| all.goals.choose(due, &all.step_sources(), &running, reader, goals));
            self.commit(|all, commit| all.goals.plan(due, goals, &mut all.claims, commit));
        }
    }

    /// Decide and Settle. `watch` sees each choice that has lost a claim, just before it is made again.
    pub(crate) fn choose(
        &mut self,
        game: GameAccess<'_>,
        buffers: &mut TickBuffers,
        watch: &mut dyn FnMut(&Self, &ActionChange),
    ) {
        buffers.changes.clear();
        let timer = game.time("decide");
        self.decide(game, &buffers.due, &[], &mut buffers.deciders, &mut buffers.changes);
        drop(timer);
        let _timer = game.time("settle");
        self.settle(game, buffers, watch);
    }

    /// After Act, and whenever actions are stopped outside it: each system does all that its handlers intended, and
    /// then hears of all that started and stopped. How agents were shared among the outboxes therefore makes no
    /// difference. [`deliver`](Self::deliver) must follow.
    pub(crate) fn follow_up(&mut self, outboxes: &mut [Box<Outbox>]) {
        outboxes.iter_mut().for_each(|outbox| self.trackers.failure_texts.take_in(&mut outbox.failure_texts));
        let (all, commit) = &mut self.begin_commit();
        let out = &mut Outboxes(outboxes);
        out.intents(SystemId::BehaviorStates, |intent| all.states.apply(intent, commit));
        out.events_if(all.states.is_active(), |events| all.states.hear(events, commit));
        out.intents(SystemId::Variables, |write| all.variables.write(write, commit));
        out.intents(SystemId::Kit, |change: KitChange| change.apply(&mut all.kit, commit));
        out.intents(SystemId::Motion, |intent| all.motion.apply(intent, commit));
        out.events_if(all.claims.is_active(), |events| all.claims.hear(events, commit.entities));
        out.intents(SystemId::Needs, |intent| all.needs.apply(intent, commit));
        out.events_if(all.needs.is_active(), |events| all.needs.hear(events, commit));
        out.intents(SystemId::Relations, |regard| all.relations.apply(&regard, commit));
        out.intents(SystemId::Memory, |forget| all.memory.apply(forget, commit));
        out.intents(SystemId::Perception, |stimulus| all.perception.tell(stimulus));
        out.intents(SystemId::Inbox, |intent| all.inbox.apply(intent));
        out.intents(SystemId::Goals, |intent| all.goals.apply(intent, commit));
        out.events_if(all.goals.is_active(), |events| all.goals.hear(events, commit));
        all.with_orders(commit, |orders, commit| {
            out.intents(SystemId::Orders, |intent| orders.apply(intent, commit));
            out.intents(SystemId::Production, |intent| Production::apply(intent, orders, commit));
            out.events_if(orders.is_active(), |events| orders.hear(events, commit));
        });
        all.with_squads(commit, |squads, commit| {
            out.intents(SystemId::Squads, |intent| squads.apply_intent(intent, commit));
        });
        out.intents(SystemId::Diplomacy, |sway| all.diplomacy.apply(sway));
    }

    /// Steers the movers, and follows up on what the tick has done.
    fn conclude(&mut self, game: GameAccess<'_>, buffers: &mut TickBuffers, steering: &mut Vec<Steer>) {
        if let Some(_timer) = game.time_if(self.systems.states.is_active(), "conclude: bodies") {
            self.commit(|all, commit| all.states.end_tick(commit));
        }
        if let Some(_timer) = game.time_if(self.systems.motion.is_active(), "conclude: motion") {
            self.read(game, |all, reader| {
                all.proximity.ensure_index(reader);
                all.motion.read_tile_units(reader, &mut buffers.motion);
            });
            self.commit(|Systems { motion, proximity, map, .. }, commit| {
                let index = proximity.tick_index();
                motion.advance(index, map, &mut buffers.motion, steering, commit);
            });
        } else {
            steering.clear();
        }
        if let Some(_timer) = game.time_if(self.systems.attention.is_active(), "conclude: attention") {
            self.commit(|all, commit| all.attention.end_tick(commit));
        }
        if let Some(_timer) = game.time_if(self.systems.inbox.has_broadcasts(), "conclude: broadcasts") {
            self.read(game, |all, reader| all.inbox.spread_broadcasts(&all.relations, reader, &mut buffers.broadcasts));
            self.commit(|all, commit| all.inbox.send_broadcasts(&mut buffers.broadcasts, commit));
        }
        if let Some(_timer) = game.time_if(self.systems.inbox.is_active(), "conclude: inbox") {
            self.systems.inbox.clear_read(self.trackers.now);
        }
        if let Some(_timer) = game.time_if(self.systems.orders.is_active(), "conclude: orders") {
            self.commit_orders(|orders, commit| orders.hear_verdicts(commit));
        }
        self.systems.motion.defer_intents(false);
        let (all, commit) = &mut self.begin_commit();
        all.proximity.end_tick(commit);
        self.deliver();
    }

    /// Removes the references to what the game has despawned since the last tick, or to squads that have just dissolved.
    fn hear_despawns(&mut self, game: GameAccess<'_>, phase: &'static str, buffers: &mut TickBuffers) {
        if let Some(_timer) = game.time_if(self.systems.despawns.is_active(), phase) {
            self.announce_despawns(&mut buffers.referrers);
        }
    }

    /// Gives new entities the variables that are computed. What is spawned during Act waits for the next tick, in which
    /// the game's world has it too.
    fn compute_defaults(
        &mut self,
        game: GameAccess<'_>,
        phase: &'static str,
        TickBuffers { defaults, .. }: &mut TickBuffers,
    ) {
        if let Some(_timer) = game.time_if(self.systems.variables.is_active(), phase) {
            self.read(game, |all, reader| all.variables.compute_defaults(reader, defaults));
            self.commit(|all, commit| all.variables.set_defaults(defaults, commit));
        }
    }
}

/// What each thread's agents produced, in order of slot.
struct Outboxes<'a>(&'a mut [Box<Outbox>]);

impl Outboxes<'_> {
    fn intents<T: Send + Sync + 'static>(&mut self, of: SystemId, mut apply: impl FnMut(T)) {
        self.0.iter_mut().for_each(|outbox| outbox.intents[of as usize].drain().for_each(&mut apply));
    }

    fn events_if(&self, is_active: bool, hear: impl FnMut(&[Event])) {
        if is_active {
            self.0.iter().map(|outbox| &outbox.events[..]).for_each(hear);
        }
    }
}
