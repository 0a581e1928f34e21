//! One agent's motion, from tick to tick.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Random, Schedule, Slot, Tick, TickRate, Vec2, math};
use warband_space::{
    Aim, Avoidance, Body, Flee, Limits, MaintainDistance, Navigator, Observe, Requests, Seek, Separation, Steer, Trip,
    Wander, Way, turn_towards,
};
use warband_world::{CROWDS, Channel, Entities, ProximityIndex, Renumbering, Request, Status, Ticket, WorldMap};

use super::def::MotionProfile;
use super::handlers::MoverIntent;

/// How many times a second a mover computes its separation from its neighbours. In between it reuses the last one.
const SEPARATION_CHECKS: u32 = 4;
/// The share of its desired velocity that a mover keeps, however hard its neighbours push.
const LEAST_ADVANCE: f32 = 0.3;
/// A mover makes progress each time that it covers the distance that takes this many seconds at its top speed.
const PROGRESS_SECONDS: f32 = 0.25;
/// A mover has stalled once it has made no progress for this many seconds.
const STALL_SECONDS: f32 = 2.0;
const WANDER_KEY: u64 = Name::new("wander").key();

/// The target of a motion: a point, or an entity that is followed from tick to tick while it is in the engine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct MotionTarget {
    pub(super) entity: Entity,
    pub(super) point: Vec2,
}

impl MotionTarget {
    pub(super) fn at(point: Vec2) -> Option<Self> {
        (point.x.is_finite() && point.y.is_finite()).then_some(Self { entity: Entity::NONE, point })
    }

    #[inline]
    fn locate(&self, context: &MoverContext<'_>) -> Vec2 {
        self.entity
            .some()
            .and_then(|entity| context.entities.slot(entity))
            .map_or(self.point, |slot| context.index.position(slot))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum SteeringBehavior {
    Seek(Seek),
    /// Goes to within this distance of a path's point. The handler then gives the next point.
    Visit(f32),
    Flee(Flee),
    Wander(Wander),
    MaintainDistance(MaintainDistance),
}

impl SteeringBehavior {
    /// The steering of a behaviour that can end, from which a handler learns whether it has.
    #[inline]
    pub(super) fn outcome(&self, here: Vec2, there: Vec2) -> Option<Steer> {
        match self {
            Self::Seek(seek) => Some(seek.steer(here, there)),
            Self::Flee(flee) => Some(flee.steer(here, there)),
            _ => here.is_missing().then_some(Steer::Aborted),
        }
    }
}

/// What moves a mover's body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Movement {
    pub(super) target: MotionTarget,
    pub(super) behavior: SteeringBehavior,
    pub(super) speed: f32,
}

/// What turns a mover's head.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum LookBehavior {
    /// Holds the tick in which the sweep began.
    Observe(Observe, Tick),
    /// Holds the velocity that the target had when the handler last ran.
    Aim(Aim, MotionTarget, Vec2),
}

/// A ticket without its agent, which a mover knows anyway. That keeps a mover within two cache lines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct MoverTicket {
    serial: u32,
    channel: Channel,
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
    heading: Vec2,
    pub(super) facing: Vec2,
    /// What separation added to its desired velocity when it was last computed.
    separation: Vec2,
    /// Where and when it last made progress.
    last_progress: (Vec2, Tick),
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
            last_progress: (Vec2::ZERO, 0),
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

/// What a run of movers produced.
#[derive(Default)]
pub(super) struct MoverOutput {
    pub(super) requests: Vec<Request>,
    pub(super) routes: Requests,
    pub(super) idle: Vec<Slot>,
}

impl Mover {
    pub(super) fn is_busy(&self) -> bool {
        self.movement.is_some() || self.look.is_some() || self.velocity != Vec2::ZERO
    }

    pub(super) fn is_making_progress(&self, now: Tick, rate: TickRate) -> bool {
        now.saturating_sub(self.last_progress.1) <= rate.ticks(STALL_SECONDS)
    }

    pub(super) fn destination(&self) -> Option<Vec2> {
        self.movement
            .filter(|(_, movement)| matches!(movement.behavior, SteeringBehavior::Seek(_) | SteeringBehavior::Visit(_)))
            .map(|(_, movement)| movement.target.point)
    }

    pub(super) fn apply(&mut self, ticket: MoverTicket, intent: MoverIntent, now: Tick) {
        match intent {
            MoverIntent::Move(movement) => {
                if self.movement.replace((ticket, movement)).is_none_or(|(old, _)| old != ticket) {
                    self.last_progress.1 = now;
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
        let agent = context.entities.entity(slot);
        let here = context.index.position(slot);
        let profile = &context.profiles[context.entities.kind_id(slot).index()];
        let seconds = context.seconds;
        let speed = self.movement.as_ref().map_or(0.0, |(_, movement)| movement.speed);
        let wish = self.wish(slot, here, profile, context, out);
        let wish = self.separate(slot, here, wish, profile, context);

        let mut body = Body { position: Vec2::ZERO, velocity: self.velocity, heading: self.heading };
        body.advance(
            wish,
            &Limits { speed, acceleration: profile.acceleration, turn_rate: profile.turn_rate },
            None,
            seconds,
        );
        (self.velocity, self.heading) = (body.velocity, body.heading);
        let wanted = self.look.as_ref().map_or(self.heading, |look| self.look_direction(&look.1, here, context));
        if wanted != Vec2::ZERO && !wanted.is_missing() {
            self.facing =
                profile.head_turn_rate.map_or(wanted, |rate| turn_towards(self.facing, wanted, rate * seconds));
        }
        if here.distance_squared(self.last_progress.0) > speed * speed * (PROGRESS_SECONDS * PROGRESS_SECONDS) {
            self.last_progress = (here, context.now);
        }
        if !self.is_busy() {
            out.idle.push(slot);
        }
        crate::Steer { agent, velocity: self.velocity, facing: self.facing }
    }

    /// The desired velocity, as a share of its top speed. A movement that has ended is dropped and reported.
    #[inline]
    fn wish(
        &mut self,
        slot: Slot,
        here: Vec2,
        profile: &MotionProfile,
        context: &MoverContext<'_>,
        out: &mut MoverOutput,
    ) -> Vec2 {
        let Some(&(MoverTicket { serial, channel }, ref movement)) = self.movement.as_ref() else { return Vec2::ZERO };
        let ticket = Ticket { agent: context.entities.entity(slot), serial, channel };
        let there = movement.target.locate(context);
        let class = context.map.class(context.entities.kind_id(slot));
        let (steer, is_routed) = match movement.behavior {
            // Most movers are far from their targets, and take their direction from the route.
            SteeringBehavior::Seek(seek) if context.map.grid().is_some() && seek.is_far(here, there) => {
                (Steer::Move(Vec2::new(1.0, 0.0)), true)
            }
            SteeringBehavior::Seek(seek) => (seek.steer(here, there), true),
            SteeringBehavior::Visit(reach) => {
                (Seek { stop_distance: reach, slow_down_distance: 0.0, abort_distance: None }.steer(here, there), true)
            }
            SteeringBehavior::Flee(flee) => (flee.steer(here, there), false),
            SteeringBehavior::MaintainDistance(keep) => (keep.steer(here, there), here.distance(there) > keep.max),
            SteeringBehavior::Wander(wander) => {
                let key = context.seed.with(ticket.agent.0).with(WANDER_KEY).with(ticket.serial.into());
                (wander.steer(here, there, key, context.rate.seconds(context.now)), false)
            }
        };
        let steer = match (steer, context.map.grid()) {
            (Steer::Move(wish), None) if is_routed => {
                Steer::Move(without_overshoot(wish, there - here, movement, context))
            }
            (Steer::Move(_), Some(grid)) if is_routed => {
                match self.trip.way(context.navigator, grid, class, here, there, &mut out.routes) {
                    Way::Go { direction, .. } if direction == Vec2::ZERO => Steer::Done,
                    Way::Go { direction, waypoint } => {
                        Steer::Move(without_overshoot(steer.along(direction), waypoint - here, movement, context))
                    }
                    Way::Pending => Steer::Move(Vec2::ZERO),
                    Way::Unreachable => Steer::Aborted,
                }
            }
            (Steer::Move(wish), Some(grid)) if profile.avoidance > 0.0 => Steer::Move(
                Avoidance { look_ahead: profile.avoidance }.steer(grid.surface(class), here, self.heading, wish),
            ),
            _ => steer,
        };
        match (steer, movement.behavior) {
            (Steer::Move(_), _) | (Steer::Done, SteeringBehavior::MaintainDistance(_)) => {}
            (Steer::Done, SteeringBehavior::Visit(_)) => out.requests.push(Request::RunTrackers(ticket.agent)),
            (ended, _) => {
                out.requests
                    .push(Request::Finish(ticket, if ended == Steer::Done { Status::Done } else { Status::Failed }));
                self.movement = None;
            }
        }
        steer.wish()
    }

    #[inline]
    fn separate(
        &mut self,
        slot: Slot,
        here: Vec2,
        wish: Vec2,
        profile: &MotionProfile,
        context: &MoverContext<'_>,
    ) -> Vec2 {
        if profile.separation == 0.0 || self.movement.is_none() {
            self.separation = Vec2::ZERO;
            return wish;
        }
        if context.now.wrapping_add(Schedule::phase(slot)).is_multiple_of(context.rate.0.div_ceil(SEPARATION_CHECKS)) {
            let separation = Separation { radius: profile.separation, ..Separation::default() };
            let push =
                separation.steer_among(context.entities.entity(slot), here, wish, &context.index.neighbours, CROWDS)
                    - wish;
            self.separation = if push.is_missing() { Vec2::ZERO } else { push };
        }
        // The separation was computed for an earlier desired velocity, so it is limited again for this one.
        let bent = wish + self.separation;
        let squared = wish.dot(wish);
        let lacking = LEAST_ADVANCE * squared - bent.dot(wish);
        if lacking > 0.0 && squared > 0.0 { bent + wish * (lacking / squared) } else { bent }
    }

    fn look_direction(&self, look: &LookBehavior, here: Vec2, context: &MoverContext<'_>) -> Vec2 {
        match look {
            LookBehavior::Observe(observe, since) => {
                observe.look(self.heading, context.rate.seconds(context.now.saturating_sub(*since)))
            }
            LookBehavior::Aim(aim, target, velocity) => aim.look(here, target.locate(context), *velocity),
        }
    }
}

/// A wish, shortened so that one tick does not carry the mover past a point this far away.
#[inline]
fn without_overshoot(wish: Vec2, to_point: Vec2, movement: &Movement, context: &MoverContext<'_>) -> Vec2 {
    let step = movement.speed * context.seconds;
    if to_point.dot(to_point) >= step * step { wish } else { wish.limited(math::min(to_point.length() / step, 1.0)) }
}
