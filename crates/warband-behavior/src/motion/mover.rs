//! One agent's motion, from tick to tick.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Footprint, Random, Schedule, Slot, Tick, TickRate, Vec2, math};
use warband_space::{
    Aim, Avoidance, Body, Cell, Grid, Limits, Navigator, Observe, Requests, Separation, Steer, Trip, turn_towards,
};
use warband_world::{CROWDS, Channel, Entities, ProximityIndex, Renumbering, Request, Ticket, WorldMap};

use super::def::MotionProfile;
use super::handlers::MoverIntent;
use super::movement::{MotionTarget, Movement, SteeringBehavior, wander_key};
use super::pace::{ArrivalPace, WaypointRole};
use super::progress::{CHECK_SECONDS, MoverProgress};
use super::route::{Journey, PlannedApproach, RouteLeg, way_out};

/// How many times a second a mover computes its separation from its neighbours. In between it reuses the last one.
const SEPARATION_CHECKS: u32 = 4;
/// The share of its desired velocity that a mover keeps, however hard its neighbours push.
const LEAST_ADVANCE: f32 = 0.3;

/// After this many seconds without progress a mover ignores its neighbours, who may be pressing it against a corner.
const PATIENCE_SECONDS: u32 = 2;

/// The notices that say why a move has failed.
pub(super) const NO_ROUTE: &str = "no_route";
pub(super) const OFF_MAP: &str = "off_map";
/// Why a move fails whose target has got too far away.
pub(super) const ABORTED: &str = "its target is beyond `abort_distance`";

/// What turns a mover's head.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum LookBehavior {
    /// Holds the tick in which the sweep began.
    Observe(Observe, Tick),
    /// Holds the velocity that the target had when the handler last ran.
    Aim(Aim, MotionTarget, Vec2),
}

/// A ticket without its agent, which a mover knows anyway. That keeps a mover small.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct MoverTicket {
    pub(super) serial: u32,
    channel: Channel,
}

impl MoverTicket {
    fn of(self, agent: Entity) -> Ticket {
        Ticket { agent, serial: self.serial, channel: self.channel }
    }
}

impl From<Ticket> for MoverTicket {
    fn from(Ticket { serial, channel, .. }: Ticket) -> Self {
        Self { serial, channel }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Mover {
    pub(super) movement: Option<(MoverTicket, Movement)>,
    pub(super) look: Option<Box<(MoverTicket, LookBehavior)>>,
    pub(super) trip: Trip,
    pub(super) velocity: Vec2,
    pub(super) heading: Vec2,
    pub(super) facing: Vec2,
    /// What separation added to its desired velocity when it was last computed.
    separation: Vec2,
    pub(super) progress: MoverProgress,
    pub(super) approach: Option<Box<PlannedApproach>>,
}

impl Default for Mover {
    fn default() -> Self {
        let Body { velocity, heading, .. } = Body::at(Vec2::ZERO);
        Self {
            movement: None,
            look: None,
            trip: Trip::default(),
            velocity,
            heading,
            facing: heading,
            separation: Vec2::ZERO,
            progress: MoverProgress::default(),
            approach: None,
        }
    }
}

/// What movers read in a tick.
pub(super) struct MoverContext<'a> {
    pub(super) entities: &'a Entities,
    pub(super) map: &'a WorldMap,
    pub(super) index: &'a ProximityIndex,
    pub(super) navigator: &'a Navigator,
    pub(super) profiles: &'a [MotionProfile],
    pub(super) now: Tick,
    pub(super) rate: TickRate,
    /// The length of a tick.
    pub(super) seconds: f32,
    pub(super) seed: Random,
}

impl MoverContext<'_> {
    /// The thing, other than the mover, that stands on a point. Both are in the grid's coordinates.
    pub(super) fn building_at(&self, point: Vec2, mover: Entity) -> Option<Footprint> {
        self.index.standing_on(point, mover, self.map.transform(), self.entities)
    }
}

/// What a run of movers produced.
#[derive(Default)]
pub(super) struct MoverOutput {
    pub(super) requests: Vec<Request>,
    /// Who has failed to get where, and the notice that says why.
    pub(super) failures: Vec<(Entity, MotionTarget, &'static str)>,
    pub(super) routes: Requests,
    pub(super) idle: Vec<Slot>,
}

/// What a movement wants in one tick, before separation and the body's limits.
enum MoverWish {
    /// This share of the top speed.
    Free(Vec2),
    /// The same, on the way to a waypoint at this offset.
    Routed(Vec2, Vec2, WaypointRole),
    /// To leave a wall at this offset. Nothing may deflect it, or it could come out on the wrong side.
    Leave(Vec2),
}

impl MoverWish {
    const STOP: Self = Self::Free(Vec2::ZERO);
}

impl Mover {
    pub(super) fn is_busy(&self) -> bool {
        self.movement.is_some() || self.look.is_some() || self.velocity != Vec2::ZERO
    }

    pub(super) fn destination(&self) -> Option<Vec2> {
        let (_, movement) = self.movement.as_ref()?;
        movement.behavior.has_destination().then_some(movement.target.point)
    }

    pub(super) fn apply(&mut self, ticket: MoverTicket, intent: MoverIntent, now: Tick) {
        match intent {
            MoverIntent::Move(new) => {
                let old = self.movement.replace((ticket, new)).filter(|&(old, _)| old == ticket).map(|(_, old)| old);
                if old.is_none() {
                    self.progress.made_at = now;
                }
                if old.is_none_or(|old| old.target.point.distance(new.target.point) > new.speed * CHECK_SECONDS) {
                    self.progress.restart();
                }
                if self.approach.is_some() && old.is_none_or(|old| old.behavior != new.behavior) {
                    self.forget_route();
                }
            }
            MoverIntent::Look(look) => **self.look.get_or_insert_with(|| Box::new((ticket, look))) = (ticket, look),
            MoverIntent::Stop => {
                self.movement.take_if(|movement| movement.0.serial == ticket.serial);
                self.look.take_if(|look| look.0.serial == ticket.serial);
            }
        }
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        for ticket in
            self.movement.iter_mut().map(|movement| &mut movement.0).chain(self.look.iter_mut().map(|look| &mut look.0))
        {
            ticket.channel = renumbering.channel(ticket.channel).unwrap_or(ticket.channel);
        }
    }

    #[inline]
    pub(super) fn advance(&mut self, slot: Slot, context: &MoverContext<'_>, out: &mut MoverOutput) -> crate::Steer {
        let profile = &context.profiles[context.entities.kind_id(slot).index()];
        // One that steps from cell to cell has been given its velocity already.
        if profile.steps.is_none() {
            self.steer(slot, profile, context, out);
        }
        let wanted = self.look.as_ref().map_or(self.heading, |look| self.look_direction(&look.1, slot, context));
        if wanted != Vec2::ZERO && !wanted.is_missing() {
            let turned = |rate| turn_towards(self.facing, wanted, rate * context.seconds);
            self.facing = profile.head_turn_rate.map_or(wanted, turned);
        }
        if !self.is_busy() {
            out.idle.push(slot);
        }
        crate::Steer { agent: context.entities.entity(slot), velocity: self.velocity, facing: self.facing }
    }

    /// Sets its velocity and heading.
    #[inline]
    fn steer(&mut self, slot: Slot, profile: &MotionProfile, context: &MoverContext<'_>, out: &mut MoverOutput) {
        let seconds = context.seconds;
        let speed = self.movement.as_ref().map_or(0.0, |(_, movement)| movement.speed);
        let mut limits = Limits { speed, acceleration: profile.acceleration, turn_rate: profile.turn_rate };
        let wish = match self.wish(slot, profile, context, out) {
            MoverWish::Free(wish) => self.separate(slot, wish, profile, context),
            MoverWish::Routed(wish, offset, role) => {
                let pace = ArrivalPace { offset, role, velocity: self.velocity, heading: self.heading, speed, seconds };
                pace.limit(self.separate(slot, wish, profile, context), profile)
            }
            MoverWish::Leave(offset) => {
                limits = Limits { speed, acceleration: None, turn_rate: None };
                offset / (speed * seconds)
            }
        };
        let mut body = Body { position: Vec2::ZERO, velocity: self.velocity, heading: self.heading };
        body.advance(wish, &limits, None, seconds);
        (self.velocity, self.heading) = (body.velocity, body.heading);
    }

    /// What its movement wants. A movement that has ended is dropped and reported.
    #[inline]
    fn wish(
        &mut self,
        slot: Slot,
        profile: &MotionProfile,
        context: &MoverContext<'_>,
        out: &mut MoverOutput,
    ) -> MoverWish {
        let Some((_, movement)) = self.movement else { return MoverWish::STOP };
        let agent = context.entities.entity(slot);
        let body = context.index.footprint(slot);
        let target = movement.target.locate(context.entities, context.index);
        if self.progress.is_due(body.centre, movement.speed * CHECK_SECONDS) {
            self.check_progress(slot, &movement, target.centre, context);
        }
        let (steer, range) = match movement.behavior {
            // Most movers are far from their targets, and take their direction from the route.
            SteeringBehavior::Seek(seek)
                if context.map.grid().is_some() && seek.is_far(Vec2::ZERO, body.offset_to(target)) =>
            {
                (Steer::Move(Vec2::new(1.0, 0.0)), Some(seek.stop_distance))
            }
            _ => self.steer_freely(agent, body, target, context),
        };
        let Steer::Move(wish) = steer else {
            self.end(agent, steer, out);
            return MoverWish::STOP;
        };
        let (grid, range) = match (context.map.grid(), range.map(|range| math::max(range, 0.0))) {
            (Some(grid), Some(range)) => (grid, range),
            (Some(grid), None) if profile.avoidance > 0.0 => {
                return self.avoid_walls(slot, wish, grid, profile, context);
            }
            (_, None) => return MoverWish::Free(wish),
            (None, Some(range)) => {
                let offset = body.offset_to(target);
                if is_lost_in_rounding(offset, body.centre) {
                    self.arrive(agent, out);
                    return MoverWish::STOP;
                }
                return MoverWish::Routed(wish, offset, WaypointRole::End(range));
            }
        };
        let transform = context.map.transform();
        let journey = Journey {
            agent,
            grid,
            class: context.map.class(context.entities.kind_id(slot)),
            body: transform.footprint_to_grid(body),
            target: transform.footprint_to_grid(target),
            range: range / transform.cell_size(),
        };
        let offset_to = |point| (point - journey.body.centre) * transform.cell_size();
        match self.next_leg(&journey, context, &mut out.routes) {
            RouteLeg::Go(direction, waypoint) if !is_lost_in_rounding(body.offset_to(target), body.centre) => {
                let is_end = waypoint == self.route_end(journey.target.centre);
                let role = if is_end { WaypointRole::End(range) } else { WaypointRole::Corner(transform.cell_size()) };
                return MoverWish::Routed(steer.along(direction), offset_to(waypoint), role);
            }
            RouteLeg::Leave(exit) => return MoverWish::Leave(offset_to(exit)),
            RouteLeg::Wait => {}
            RouteLeg::Go(..) | RouteLeg::Arrive => self.arrive(agent, out),
            RouteLeg::Fail => self.give_up(agent, Some(grid), journey.target.centre, out),
        }
        MoverWish::STOP
    }

    /// What its movement would want if there were no walls, and the range of the route that it needs.
    #[inline]
    pub(super) fn steer_freely(
        &self,
        agent: Entity,
        body: Footprint,
        target: Footprint,
        context: &MoverContext<'_>,
    ) -> (Steer, Option<f32>) {
        let Some((ticket, movement)) = &self.movement else { return (Steer::Done, None) };
        movement
            .behavior
            .steer(body, target, || (wander_key(context.seed, ticket.of(agent)), context.rate.seconds(context.now)))
    }

    fn avoid_walls(
        &self,
        slot: Slot,
        wish: Vec2,
        grid: &Grid,
        profile: &MotionProfile,
        context: &MoverContext<'_>,
    ) -> MoverWish {
        let transform = context.map.transform();
        let surface = grid.surface(context.map.class(context.entities.kind_id(slot)));
        let here = transform.to_grid(context.index.position(slot));
        let is_roomy = |exit| surface.region(exit) == surface.largest_region();
        if !surface.is_open(Cell::at(here))
            && let Some(exit) = way_out(surface, context.entities.entity(slot), here, context, is_roomy)
        {
            return MoverWish::Leave((exit - here) * transform.cell_size());
        }
        MoverWish::Free(Avoidance { look_ahead: profile.avoidance }.steer(surface, here, self.heading, wish))
    }

    #[inline(never)]
    fn check_progress(&mut self, slot: Slot, movement: &Movement, target: Vec2, context: &MoverContext<'_>) {
        let here = context.index.position(slot);
        let stride = movement.speed * CHECK_SECONDS;
        if !movement.behavior.has_destination() {
            return self.progress.check_moved(here, context.now);
        }
        if self.progress.check_nearer(here, target, stride, context.now) {
            return;
        }
        let transform = context.map.transform();
        let grid = context.map.grid();
        let class = context.map.class(context.entities.kind_id(slot));
        let to = self.route_end(transform.to_grid(target));
        let stage = || context.navigator.stage(grid?, class, transform.to_grid(here), to);
        self.progress.check_detour(stride / transform.cell_size(), grid.map_or(0, Grid::revision), context.now, stage);
    }

    /// Reports that its movement is done or has failed. Those that go on after they are done are kept.
    pub(super) fn end(&mut self, agent: Entity, ended: Steer, out: &mut MoverOutput) {
        let Some((ticket, movement)) = &self.movement else { return };
        let result = match (ended, movement.behavior) {
            (Steer::Done, SteeringBehavior::MaintainDistance(_)) => return,
            (Steer::Done, SteeringBehavior::Visit(_)) => return out.requests.push(Request::RunTrackers(agent)),
            (Steer::Done, _) => Ok(()),
            _ => Err(ABORTED),
        };
        out.requests.push(Request::end(ticket.of(agent), result));
        self.movement = None;
    }

    /// Ends its movement as near to the target as it can get, which may not be as near as was asked.
    pub(super) fn arrive(&mut self, agent: Entity, out: &mut MoverOutput) {
        if let Some((_, Movement { behavior: behavior @ SteeringBehavior::Visit(_), .. })) = &mut self.movement {
            *behavior = SteeringBehavior::VISITED;
        }
        self.end(agent, Steer::Done, out);
    }

    /// Fails its movement, and says why. `target` is in the grid's coordinates.
    pub(super) fn give_up(&mut self, agent: Entity, grid: Option<&Grid>, target: Vec2, out: &mut MoverOutput) {
        let why = if grid.is_some_and(|grid| grid.area().contains(Cell::at(target))) { NO_ROUTE } else { OFF_MAP };
        let Some((ticket, movement)) = self.movement.take() else { return };
        out.failures.push((agent, movement.target, why));
        let reason = if why == NO_ROUTE { "no route" } else { "its destination is off the map" };
        out.requests.push(Request::Fail(ticket.of(agent), reason));
    }

    #[inline]
    fn separate(&mut self, slot: Slot, wish: Vec2, profile: &MotionProfile, context: &MoverContext<'_>) -> Vec2 {
        if profile.separation == 0.0 || self.movement.is_none() {
            self.separation = Vec2::ZERO;
            return wish;
        }
        if context.now.wrapping_add(Schedule::phase(slot)).is_multiple_of(context.rate.0.div_ceil(SEPARATION_CHECKS)) {
            let separation = Separation { radius: profile.separation, ..Separation::default() };
            let agent = context.entities.entity(slot);
            let here = context.index.position(slot);
            let push =
                context.index.crowd().map_or(wish, |it| separation.steer_among(agent, here, wish, it, CROWDS)) - wish;
            let is_held_up = context.now.saturating_sub(self.progress.made_at) > PATIENCE_SECONDS * context.rate.0
                && self.destination().is_some();
            self.separation = if push.is_missing() || is_held_up { Vec2::ZERO } else { push };
        }
        // The separation was computed for an earlier desired velocity, so it is limited again for this one.
        let bent = wish + self.separation;
        let squared = wish.dot(wish);
        let lacking = LEAST_ADVANCE * squared - bent.dot(wish);
        if lacking > 0.0 && squared > 0.0 { bent + wish * (lacking / squared) } else { bent }
    }

    fn look_direction(&self, look: &LookBehavior, slot: Slot, context: &MoverContext<'_>) -> Vec2 {
        match look {
            LookBehavior::Observe(observe, since) => {
                observe.look(self.heading, context.rate.seconds(context.now.saturating_sub(*since)))
            }
            LookBehavior::Aim(aim, target, velocity) => {
                aim.look(context.index.position(slot), target.locate(context.entities, context.index).centre, *velocity)
            }
        }
    }
}

/// Whether a step is too short to be taken reliably from a position that is held as `f32`.
#[inline]
fn is_lost_in_rounding(step: Vec2, from: Vec2) -> bool {
    const ULPS: f32 = 16.0 * f32::EPSILON;
    step.dot(step) <= from.dot(from) * (ULPS * ULPS)
}
