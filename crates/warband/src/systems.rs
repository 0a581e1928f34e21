//! The engine's systems, and what each is handed of the others.

use warband_behavior::{AnyHandlers, BehaviorStates, Motion};
use warband_brain::{
    Attention, Diplomacy, DiplomacyView, GoalHandlers, Goals, Inbox, Memory, MemoryInputs, Needs, Perception,
    PerceptionInputs, Relations, StepSources,
};
use warband_expr::Source;
use warband_hierarchy::{
    Membership, OrderCommit, OrderHandlers, Orders, Production, ProductionHandlers, ProductionReader, SquadCommit,
    SquadHandlers, Squads,
};
use warband_objects::{Adverts, Claims};
use warband_world::{
    Commit, Despawns, Entities, InfluenceMaps, Kit, Proximity, ProximityIndex, SOURCES, System, SystemId, Variables,
    WorldMap, WorldReader, WorldSystems,
};

/// Every feature beyond scoring and trackers, in the order of their sections in a snapshot.
#[derive(Clone)]
pub(crate) struct Systems {
    pub(crate) states: BehaviorStates,
    pub(crate) variables: Variables,
    pub(crate) kit: Kit,
    pub(crate) proximity: Proximity,
    pub(crate) map: WorldMap,
    pub(crate) motion: Motion,
    pub(crate) influence: InfluenceMaps,
    pub(crate) claims: Claims,
    pub(crate) adverts: Adverts,
    pub(crate) attention: Attention,
    pub(crate) needs: Needs,
    pub(crate) relations: Relations,
    pub(crate) memory: Memory,
    pub(crate) perception: Perception,
    pub(crate) inbox: Inbox,
    pub(crate) goals: Goals,
    pub(crate) membership: Membership,
    pub(crate) orders: Orders,
    pub(crate) squads: Squads,
    pub(crate) diplomacy: Diplomacy,
    pub(crate) despawns: Despawns,
    pub(crate) production: Production,
}

/// Fills the places, in the tables of sources and handlers, of the systems that have no inputs or no handlers.
struct NoSystem;

impl Source for NoSystem {}
impl AnyHandlers for NoSystem {}

impl Systems {
    /// Each system, to save or inspect.
    pub(crate) fn all(&self) -> [&dyn System; 22] {
        [
            &self.states,
            &self.variables,
            &self.kit,
            &self.proximity,
            &self.map,
            &self.motion,
            &self.influence,
            &self.claims,
            &self.adverts,
            &self.attention,
            &self.needs,
            &self.relations,
            &self.memory,
            &self.perception,
            &self.inbox,
            &self.goals,
            &self.membership,
            &self.orders,
            &self.squads,
            &self.diplomacy,
            &self.despawns,
            &self.production,
        ]
    }

    /// The systems that every other may read.
    pub(crate) fn world<'a>(&'a self, entities: &'a Entities, index: &'a ProximityIndex) -> WorldSystems<'a> {
        WorldSystems { entities, kit: &self.kit, proximity: &self.proximity, index, map: &self.map }
    }

    /// Lends what serves each system's inputs and fetchers to expressions, by number.
    pub(crate) fn with_sources<T>(
        &self,
        world: &WorldSystems<'_>,
        game: &dyn Source,
        read: impl FnOnce(&[&dyn Source; SOURCES]) -> T,
    ) -> T {
        let Self { memory, relations, perception, .. } = self;
        read(&by_number::<dyn Source>(
            &NoSystem,
            &[
                (SystemId::Game, game),
                (SystemId::Entities, &world.serve(world.entities)),
                (SystemId::BehaviorStates, &world.serve(&self.states)),
                (SystemId::Variables, &world.serve(&self.variables)),
                (SystemId::Kit, &world.serve(&self.kit)),
                (SystemId::Proximity, &world.serve(&self.proximity)),
                (SystemId::WorldMap, &world.serve(&self.map)),
                (SystemId::Motion, &world.serve(&self.motion)),
                (SystemId::InfluenceMaps, &world.serve(&self.influence)),
                (SystemId::Claims, &world.serve(&self.claims)),
                (SystemId::Attention, &world.serve(&self.attention)),
                (SystemId::Needs, &world.serve(&self.needs)),
                (SystemId::Relations, &world.serve(relations)),
                (SystemId::Memory, &world.serve(&MemoryInputs { memory, relations })),
                (SystemId::Perception, &world.serve(&PerceptionInputs { perception, memory, relations })),
                (SystemId::Inbox, &world.serve(&self.inbox)),
                (SystemId::Goals, &world.serve(&self.goals)),
                (SystemId::Membership, &world.serve(&self.membership)),
                (SystemId::Orders, &world.serve(&self.orders)),
                (SystemId::Diplomacy, &world.serve(&self.diplomacy_view())),
                (SystemId::Production, &world.serve(&self.production)),
            ],
        ))
    }

    /// Lends what runs each system's handlers, by number. Only stopping a call needs none of the game's.
    pub(crate) fn with_handlers<T>(
        &self,
        game: Option<&dyn AnyHandlers>,
        run: impl FnOnce(&[&dyn AnyHandlers]) -> T,
    ) -> T {
        let Self { relations, goals, membership, orders, squads, production, claims, .. } = self;
        run(&by_number::<dyn AnyHandlers>(
            &NoSystem,
            &[
                (SystemId::Game, game.unwrap_or(&NoSystem)),
                (SystemId::BehaviorStates, &self.states),
                (SystemId::Kit, &self.kit),
                (SystemId::Motion, &self.motion),
                (SystemId::Needs, &self.needs),
                (SystemId::Relations, relations),
                (SystemId::Memory, &self.memory),
                (SystemId::Perception, &self.perception),
                (SystemId::Inbox, &self.inbox),
                (SystemId::Goals, &GoalHandlers { goals, sources: self.step_sources() }),
                (SystemId::Orders, &OrderHandlers { orders, membership }),
                (SystemId::Squads, &SquadHandlers { squads, membership }),
                (SystemId::Diplomacy, &self.diplomacy_view()),
                (SystemId::Production, &ProductionHandlers { production, claims }),
            ],
        ))
    }

    #[inline]
    pub(crate) fn step_sources(&self) -> StepSources<'_> {
        StepSources { adverts: &self.adverts, claims: &self.claims, others: self }
    }

    pub(crate) fn diplomacy_view(&self) -> DiplomacyView<'_> {
        DiplomacyView { diplomacy: &self.diplomacy, owners: &self.membership }
    }

    pub(crate) fn production_reader<'a>(&'a self, world: &'a WorldReader<'a>) -> ProductionReader<'a> {
        ProductionReader { world, membership: &self.membership, orders: &self.orders, claims: &self.claims }
    }

    /// Changes the orders, and what they reach.
    pub(crate) fn with_orders<T>(
        &mut self,
        commit: &mut Commit<'_>,
        change: impl FnOnce(&mut Orders, &mut OrderCommit<'_>) -> T,
    ) -> T {
        self.with_squads(commit, |_, commit| commit.with_orders(change))
    }

    /// Changes the squads, and what they reach.
    pub(crate) fn with_squads<T>(
        &mut self,
        commit: &mut Commit<'_>,
        change: impl FnOnce(&mut Squads, &mut SquadCommit<'_>) -> T,
    ) -> T {
        let Self { squads, membership, orders, claims, goals, production, .. } = self;
        change(squads, &mut SquadCommit { engine: commit.reborrow(), membership, orders, claims, goals, production })
    }

    /// Frees what a burst of work has made their buffers take.
    pub(crate) fn shed(&mut self) {
        self.proximity.shed();
        self.motion.shed();
        self.memory.shed();
        self.perception.shed();
        self.goals.shed();
        self.membership.shed();
        self.squads.shed();
    }
}

#[inline(always)]
fn by_number<'a, T: ?Sized>(absent: &'a T, entries: &[(SystemId, &'a T)]) -> [&'a T; SOURCES] {
    let mut table = [absent; SOURCES];
    entries.iter().for_each(|&(id, entry)| table[id as usize] = entry);
    table
}
