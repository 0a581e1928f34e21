//! Stock motions: handlers that set an agent moving or looking, which then goes on every tick in the background.

mod def;
mod handlers;
mod movement;
mod mover;
mod pace;
mod progress;
mod route;
mod tiles;
mod upgrade;

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use warband_core::{BySlot, Config, Entity, Name, Schedule, Scratch, Slot, Type, Value, Vec2, lengthen, parallel};
use warband_expr::{Context, Key, Scope, Signature, Vocabulary, Word};
use warband_space::{Navigator, Requests, Traffic, Way};
use warband_world::{
    Commit, Entities, ProximityIndex, ReferenceScan, Renumbering, System, SystemId, SystemInputs, WorldMap,
    WorldReader, decode, encode,
};

pub use self::def::MotionDef;
use self::def::MotionProfile;
pub use self::handlers::MotionIntent;
use self::handlers::MoverIntent;
pub(crate) use self::handlers::{PATH_START, PATH_VISITED};
use self::movement::Movement;
use self::mover::{LookBehavior, Mover, MoverContext, MoverOutput, MoverTicket, NO_ROUTE, OFF_MAP};
use self::tiles::TileBuffers;
use crate::Steer;

const VELOCITY: u32 = 0;
const FACING: u32 = 1;
const TOP_SPEED: u32 = 2;
const BODY_WIDTH: u32 = 3;

/// The fewest movers that are worth a thread.
const LEAST_SHARE: usize = 256;

/// How far ahead in the list of due movers their state is prefetched.
const PREFETCH_DISTANCE: usize = 6;
/// A tick gets one `route_work` budget for this many movers, so that routes take no longer in a larger army.
const MOVERS_PER_BUDGET: usize = 16_384;

/// The system that steers agents along routes, round each other and round walls.
#[derive(Clone, Default)]
pub struct Motion {
    /// By kind.
    profiles: Arc<Vec<MotionProfile>>,
    paths: Arc<def::NamedPaths>,
    /// The input `velocity`, which may be the game's.
    velocity: Option<warband_expr::Address>,
    /// The game's attribute `entering`: a second cell that an entity holds.
    entering: Option<warband_expr::Address>,
    /// Whether any kind steps from cell to cell.
    has_tile_kinds: bool,
    state: MotionState,
    /// Movers that have anything to do are always due, and the others never.
    busy: Schedule,
    busy_count: usize,

    /// Whether movers are sure to advance before the tick ends, so that their intents can be deferred until then.
    is_about_to_advance: bool,
    /// The deferred intents, in order of slot. Each is applied on the thread that advances its mover.
    deferred: Scratch<Vec<(Slot, MoverTicket, MoverIntent)>>,
}

/// The buffers of [`Motion::advance`].
#[derive(Default)]
pub struct MotionBuffers {
    due: Vec<Slot>,
    outputs: Vec<MoverOutput>,
    tiles: TileBuffers,
}

#[derive(Clone, Default, Serialize)]
struct MotionState {
    movers: BySlot<Mover>,
    navigator: Navigator,
    traffic: Traffic,
}

impl Motion {
    /// Adds the motions' handlers, and the inputs `velocity`, `facing`, `top_speed` and `body_width`.
    pub fn declare<'a>(paths: impl IntoIterator<Item = &'a str>, vocabulary: &mut Vocabulary) {
        for (name, index, gives) in [
            ("velocity", VELOCITY, Type::Position),
            ("facing", FACING, Type::Position),
            ("top_speed", TOP_SPEED, Type::Number),
            ("body_width", BODY_WIDTH, Type::Number),
        ] {
            vocabulary.stock(Word::Input, name, Signature::attribute(SystemId::Motion.source(), index, gives), |_| {});
        }
        vocabulary.list("path", paths);
        vocabulary.list("notice", [NO_ROUTE, OFF_MAP]);
        handlers::declare(vocabulary);
    }

    /// Forgets every route, as when the map is replaced.
    pub fn forget_routes(&mut self) {
        self.state.navigator = Navigator::default();
        self.state.traffic = Traffic::default();
        self.state.movers.iter_mut().for_each(|(_, mover)| mover.forget_route());
    }

    /// The points by which an agent at `from` is heading for its destination, as far as its route is known.
    pub fn route(&self, slot: Slot, from: Vec2, entities: &Entities, map: &WorldMap) -> Vec<Vec2> {
        const MAX_POINTS: usize = 256;
        let mover = &self.state.movers[slot];
        let Some(to) = mover.destination() else { return Vec::new() };
        let Some(grid) = map.grid() else { return vec![to] };
        let transform = map.transform();
        if self.profiles[entities.kind_id(slot).index()].steps.is_some() {
            return self
                .state
                .traffic
                .route(entities.entity(slot))
                .map(|cell| transform.to_world(cell.centre()))
                .collect();
        }
        let mut from = transform.to_grid(from);
        let to = mover.route_end(transform.to_grid(to));
        let class = map.class(entities.kind_id(slot));
        let requests = &mut Requests::default();
        let next = || match self.state.navigator.way(grid, class, from, to, requests) {
            Way::Go { waypoint, .. } if waypoint != from => Some(waypoint).inspect(|&waypoint| from = waypoint),
            _ => None,
        };
        std::iter::from_fn(next).take(MAX_POINTS).map(|point| transform.to_world(point)).collect()
    }

    fn mover(&self, agent: Entity, entities: &Entities) -> Option<&Mover> {
        Some(&self.state.movers[entities.slot(agent)?])
    }

    fn set_busy(&mut self, slot: Slot, is_busy: bool) {
        self.busy_count = self.busy_count + usize::from(is_busy) - usize::from(self.busy.get(slot) == 0);
        self.busy.set(slot, if is_busy { 0 } else { Schedule::NEVER });
    }

    /// Steers every mover for one tick, and replaces `steering` with what each wants. Movers read only positions and
    /// the map, so this runs on many threads although it changes them.
    pub fn advance(
        &mut self,
        index: &ProximityIndex,
        map: &WorldMap,
        buffers: &mut MotionBuffers,
        steering: &mut Vec<Steer>,
        commit: &mut Commit<'_>,
    ) {
        let MotionState { movers, navigator, traffic } = &mut self.state;
        let MotionBuffers { due, outputs, tiles } = buffers;
        self.is_about_to_advance = false;
        let Config { rate, route_work, .. } = commit.rules().config;
        let context = MoverContext {
            entities: commit.entities,
            map,
            index,
            navigator,
            profiles: &self.profiles,
            now: commit.now,
            rate,
            seconds: rate.seconds(1),
            seed: commit.seed,
        };
        if self.has_tile_kinds {
            outputs.resize_with(outputs.len().max(1), MoverOutput::default);
            tiles.advance((movers, traffic), route_work, &context, &mut outputs[0]);
            // One that gives way has no call of its own to have made it busy.
            for slot in tiles.stepping.drain(..) {
                self.busy_count += usize::from(self.busy.get(slot) != 0);
                self.busy.set(slot, 0);
            }
        }
        self.busy.due(0, due);
        let shares = parallel::shares(due.len(), LEAST_SHARE);
        steering.truncate(due.len());

        outputs.resize_with(shares.max(outputs.len()), MoverOutput::default);
        lengthen(steering, due.len(), Steer { agent: Entity::NONE, velocity: Vec2::ZERO, facing: Vec2::ZERO });
        let mut rest = steering.as_mut_slice();
        let deferred = self.deferred.as_slice();
        let jobs = movers.split(due, shares).zip(&mut *outputs).map(|((slots, movers), output)| {
            (slots, movers, output, rest.split_off_mut(..slots.len()).expect("each mover has a place"))
        });
        parallel::each(jobs, |(slots, movers, output, steering)| {
            let mut deferred = &deferred[deferred.partition_point(|(slot, ..)| Some(slot) < slots.first())..];
            for (index, (&slot, steer)) in slots.iter().zip(&mut **steering).enumerate() {
                slots.get(index + PREFETCH_DISTANCE).inspect(|&&later| movers.prefetch(later));
                let mover = movers.at(slot);
                while let Some((&(_, ticket, intent), later)) = deferred.split_first().filter(|(it, _)| it.0 == slot) {
                    mover.apply(ticket, intent, context.now);
                    deferred = later;
                }
                *steer = mover.advance(slot, &context, output);
            }
        });
        self.deferred.clear();
        if let Some(grid) = map.grid() {
            navigator.set_budget(route_work.saturating_mul((self.busy_count / MOVERS_PER_BUDGET).max(1) as u32));
            navigator.update(grid, outputs.iter_mut().map(|output| &mut output.routes));
        }

        for output in &mut *outputs {
            commit.buffer.requests.append(&mut output.requests);
            for (agent, target, why) in output.failures.drain(..) {
                commit.notify(agent, why, Name::NONE, Context::from(target.entity).with(Key::Place, target.point));
            }
            output.idle.drain(..).for_each(|slot| self.set_busy(slot, false));
        }
    }

    /// Restores what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, commit: &Commit<'_>) -> Result<(), String> {
        let (movers, navigator, traffic): (_, Navigator, _) = decode(saved)?;
        // The engine sets the budget before each update, and never changes the other limits.
        if navigator.config()
            != (warband_space::NavigatorConfig { budget: navigator.config().budget, ..Default::default() })
        {
            return Err("its limits on finding routes are not the engine's".to_owned());
        }
        let mut movers = BySlot::<Mover>::restore(movers, commit.entities.roster())?;
        for (slot, mover) in movers.iter_mut() {
            mover.renumber(renumbering);
            self.set_busy(slot, mover.is_busy());
        }
        // New specs may have no kind that steps, and then nothing would ever free the reserved cells.
        let traffic = if self.has_tile_kinds { traffic } else { Traffic::default() };
        self.state = MotionState { movers, navigator, traffic };
        Ok(())
    }

    /// Whether anybody is moving or looking, or has a cell reserved.
    pub fn is_active(&self) -> bool {
        self.busy_count > 0 || !self.state.traffic.is_idle()
    }

    /// Has a mover stop following despawned entities. Gives whether it followed any, so that its calls must run again.
    pub fn drop_references(&mut self, slot: Slot, scan: &mut ReferenceScan<'_>) -> bool {
        let Some(mover) = self.state.movers.get_mut(slot) else { return false };
        let was_following = mover.movement.as_mut().is_some_and(|(_, it)| scan.clear(&mut it.target.entity));
        let was_aiming = match mover.look.as_deref_mut() {
            Some((_, LookBehavior::Aim(_, target, _))) => scan.clear(&mut target.entity),
            _ => false,
        };
        was_following || was_aiming
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot, entity: Entity) {
        self.state.traffic.remove(entity);
        if self.busy.get(slot) == 0 {
            self.deferred.retain(|deferred| deferred.0 != slot);
        }
        self.state.movers.take(slot);
        self.set_busy(slot, false);
    }

    /// Says whether [`advance`](Self::advance) is sure to follow in this tick. If it is, intents wait for it, and each
    /// is applied on the thread that advances its mover.
    pub fn defer_intents(&mut self, is_about_to_advance: bool) {
        // Steps from cell to cell are settled for all movers at once, before any advances.
        self.is_about_to_advance = is_about_to_advance && !self.has_tile_kinds;
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.deferred.shed();
    }

    /// Applies a handler's intent to its mover, now or when the mover next advances.
    pub fn apply(&mut self, MotionIntent(ticket, intent): MotionIntent, commit: &mut Commit<'_>) {
        let Some(slot) = commit.entities.slot(ticket.agent) else { return };
        if let MoverIntent::Move(Movement { target, .. }) | MoverIntent::Look(LookBehavior::Aim(_, target, _)) = intent
        {
            commit.refer(slot, [target.entity]);
        }
        if self.is_about_to_advance && (self.busy.get(slot) == 0 || !matches!(intent, MoverIntent::Stop)) {
            self.set_busy(slot, true);
            let place = self.deferred.iter().rposition(|deferred| deferred.0 <= slot).map_or(0, |last| last + 1);
            self.deferred.insert(place, (slot, ticket.into(), intent));
            return;
        }
        let mover = &mut self.state.movers[slot];
        mover.apply(ticket.into(), intent, commit.now);
        let is_busy = mover.is_busy();
        self.set_busy(slot, is_busy);
    }
}

impl SystemInputs for Motion {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let Some(slot) = reader.entities.slot(of) else { return Value::Missing };
        let profile = || &self.profiles[reader.entities.kind_id(slot).index()];
        match index {
            VELOCITY => self.state.movers[slot].velocity.into(),
            FACING => self.state.movers[slot].facing.into(),
            TOP_SPEED => reader.value(profile().speed, &Scope::of(of)),
            _ => profile().body_width(of, reader).into(),
        }
    }
}

impl System for Motion {
    fn id(&self) -> SystemId {
        SystemId::Motion
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }

    fn layout(&self) -> u32 {
        2
    }

    fn upgrade(&self, _: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        upgrade::from_layout_1(saved)
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&self.state.movers[slot])
    }

    fn inspect(&self, slot: Slot, _: Entity, _: &WorldReader<'_>) -> serde_json::Value {
        let mover = Some(&self.state.movers[slot]).filter(|mover| mover.is_busy());
        mover
            .map(
                |mover| json!({"destination": mover.destination(), "velocity": mover.velocity, "facing": mover.facing}),
            )
            .into()
    }
}
