//! One agent's motion, from tick to tick.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Random, Schedule, Slot, Tick, TickRate, Vec2, math};
use warband_space::{
    Aim, Avoidance, Body, Flee, Limits, MaintainDistance, Navigator, Observe, Requests, Seek, Separation, Steer, Trip,
    Wander, Way, turn_towards,
};
use warband_world::{Channel, Entities, Renumbering, Request, Status, Ticket, WorldMap};

use super::def::Profile;
use super::handlers::Intent;
use warband_world::{CROWDS, ProximityIndex};

/// How often a second a mover looks at those around it. In between it keeps leaning the same way.
const GLANCES: u32 = 4;
/// The share of its wish that a mover keeps against any push.
const LEAST_ADVANCE: f32 = 0.3;
/// A mover is getting on if it has lately covered as much ground as it could in this many seconds.
const HEADWAY: f32 = 0.25;
const LATELY: f32 = 2.0;
const WANDERING: u64 = Name::new("wander").key();

/// What a motion is about: a point, or an entity that is followed from tick to tick while it is in the engine.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Mark {
    pub(super) entity: Entity,
    pub(super) point: Vec2,
}

impl Mark {
    pub(super) fn at(point: Vec2) -> Option<Self> {
        (point.x.is_finite() && point.y.is_finite()).then_some(Self { entity: Entity::NONE, point })
    }

    #[inline]
    fn locate(&self, stride: &Stride<'_>) -> Vec2 {
        self.entity
            .some()
            .and_then(|entity| stride.entities.slot(entity))
            .map_or(self.point, |slot| stride.index.position(slot))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Style {
    Seek(Seek),
    /// To within this distance of a path's point, where the handler gives the next.
    Visit(f32),
    Flee(Flee),
    Wander(Wander),
    Keep(MaintainDistance),
}

impl Style {
    /// What it wants, for the styles that can come to an end.
    #[inline]
    pub(super) fn ending(&self, here: Vec2, there: Vec2) -> Option<Steer> {
        match self {
            Self::Seek(seek) => Some(seek.steer(here, there)),
            Self::Flee(flee) => Some(flee.steer(here, there)),
            _ => here.is_missing().then_some(Steer::Aborted),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Gait {
    pub(super) mark: Mark,
    pub(super) style: Style,
    pub(super) speed: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Gaze {
    /// With the tick in which the sweep began.
    Observe(Observe, Tick),
    /// With the target's velocity when the handler last ran.
    Aim(Aim, Mark, Vec2),
}

/// A ticket without its agent, which a mover knows anyway. That keeps a mover within two cache lines.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stub {
    serial: u32,
    channel: Channel,
}

impl From<Ticket> for Stub {
    fn from(Ticket { serial, channel, .. }: Ticket) -> Self {
        Self { serial, channel }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Mover {
    pub(super) gait: Option<(Stub, Gait)>,
    pub(super) gaze: Option<Box<(Stub, Gaze)>>,
    pub(super) trip: Trip,
    pub(super) velocity: Vec2,
    heading: Vec2,
    pub(super) facing: Vec2,
    /// What those around it added to its wish when it last looked.
    lean: Vec2,
    /// Where and when it last made headway.
    milestone: (Vec2, Tick),
}

impl Default for Mover {
    fn default() -> Self {
        let Body { velocity, heading, .. } = Body::at(Vec2::ZERO);
        Self {
            gait: None,
            gaze: None,
            trip: Trip::default(),
            velocity,
            heading,
            facing: heading,
            lean: Vec2::ZERO,
            milestone: (Vec2::ZERO, 0),
        }
    }
}

/// What movers read in a tick.
pub(super) struct Stride<'a> {
    pub(super) entities: &'a Entities,
    pub(super) map: &'a WorldMap,
    pub(super) index: &'a ProximityIndex,
    pub(super) navigator: &'a Navigator,
    pub(super) profiles: &'a [Profile],
    pub(super) now: Tick,
    pub(super) rate: TickRate,
    /// The length of a tick.
    pub(super) seconds: f32,
    pub(super) seed: Random,
}

/// What a run of movers produced.
#[derive(Default)]
pub(super) struct Strides {
    pub(super) requests: Vec<Request>,
    pub(super) routes: Requests,
    pub(super) resting: Vec<Slot>,
}

impl Mover {
    pub(super) fn is_busy(&self) -> bool {
        self.gait.is_some() || self.gaze.is_some() || self.velocity != Vec2::ZERO
    }

    pub(super) fn is_getting_on(&self, now: Tick, rate: TickRate) -> bool {
        now.saturating_sub(self.milestone.1) <= rate.ticks(LATELY)
    }

    pub(super) fn destination(&self) -> Option<Vec2> {
        self.gait
            .filter(|(_, gait)| matches!(gait.style, Style::Seek(_) | Style::Visit(_)))
            .map(|(_, gait)| gait.mark.point)
    }

    pub(super) fn obey(&mut self, ticket: Stub, intent: Intent, now: Tick) {
        match intent {
            Intent::Move(gait) => {
                if self.gait.replace((ticket, gait)).is_none_or(|(old, _)| old != ticket) {
                    self.milestone.1 = now;
                }
            }
            Intent::Look(gaze) => **self.gaze.get_or_insert_with(|| Box::new((ticket, gaze))) = (ticket, gaze),
            Intent::Stop => {
                self.gait.take_if(|gait| gait.0.serial == ticket.serial);
                self.gaze.take_if(|gaze| gaze.0.serial == ticket.serial);
            }
        }
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        for ticket in self.gait.iter_mut().map(|gait| &mut gait.0).chain(self.gaze.iter_mut().map(|gaze| &mut gaze.0)) {
            ticket.channel = renumbering.channel(ticket.channel).unwrap_or(ticket.channel);
        }
    }

    #[inline]
    pub(super) fn advance(&mut self, slot: Slot, stride: &Stride<'_>, out: &mut Strides) -> crate::Steer {
        let (agent, here) = (stride.entities.entity(slot), stride.index.position(slot));
        let (profile, seconds) = (&stride.profiles[stride.entities.kind_id(slot).index()], stride.seconds);
        let speed = self.gait.as_ref().map_or(0.0, |(_, gait)| gait.speed);
        let wish = self.wish(slot, here, profile, stride, out);
        let wish = self.among_others(slot, here, wish, profile, stride);

        let mut body = Body { position: Vec2::ZERO, velocity: self.velocity, heading: self.heading };
        body.advance(
            wish,
            &Limits { speed, acceleration: profile.acceleration, turn_rate: profile.turn_rate },
            None,
            seconds,
        );
        (self.velocity, self.heading) = (body.velocity, body.heading);
        let wanted = self.gaze.as_ref().map_or(self.heading, |gaze| self.look(&gaze.1, here, stride));
        if wanted != Vec2::ZERO && !wanted.is_missing() {
            self.facing =
                profile.head_turn_rate.map_or(wanted, |rate| turn_towards(self.facing, wanted, rate * seconds));
        }
        if here.distance_squared(self.milestone.0) > speed * speed * (HEADWAY * HEADWAY) {
            self.milestone = (here, stride.now);
        }
        if !self.is_busy() {
            out.resting.push(slot);
        }
        crate::Steer { agent, velocity: self.velocity, facing: self.facing }
    }

    /// The way that its gait wants, as a share of its speed. A gait that has come to its end is dropped and reported.
    #[inline]
    fn wish(&mut self, slot: Slot, here: Vec2, profile: &Profile, stride: &Stride<'_>, out: &mut Strides) -> Vec2 {
        let Some(&(Stub { serial, channel }, ref gait)) = self.gait.as_ref() else { return Vec2::ZERO };
        let ticket = Ticket { agent: stride.entities.entity(slot), serial, channel };
        let there = gait.mark.locate(stride);
        let class = stride.map.class(stride.entities.kind_id(slot));
        let (steer, is_routed) = match gait.style {
            // Most movers are on a long way, and the route gives the direction.
            Style::Seek(seek) if stride.map.grid().is_some() && seek.is_far(here, there) => {
                (Steer::Move(Vec2::new(1.0, 0.0)), true)
            }
            Style::Seek(seek) => (seek.steer(here, there), true),
            Style::Visit(reach) => {
                (Seek { stop_distance: reach, slow_down_distance: 0.0, abort_distance: None }.steer(here, there), true)
            }
            Style::Flee(flee) => (flee.steer(here, there), false),
            Style::Keep(keep) => (keep.steer(here, there), here.distance(there) > keep.max),
            Style::Wander(wander) => {
                let key = stride.seed.with(ticket.agent.0).with(WANDERING).with(ticket.serial.into());
                (wander.steer(here, there, key, stride.rate.seconds(stride.now)), false)
            }
        };
        let steer = match (steer, stride.map.grid()) {
            (Steer::Move(wish), None) if is_routed => Steer::Move(no_further(wish, there - here, gait, stride)),
            (Steer::Move(_), Some(grid)) if is_routed => {
                match self.trip.way(stride.navigator, grid, class, here, there, &mut out.routes) {
                    Way::Go { direction, .. } if direction == Vec2::ZERO => Steer::Done,
                    Way::Go { direction, waypoint } => {
                        Steer::Move(no_further(steer.along(direction), waypoint - here, gait, stride))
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
        match (steer, gait.style) {
            (Steer::Move(_), _) | (Steer::Done, Style::Keep(_)) => {}
            (Steer::Done, Style::Visit(_)) => out.requests.push(Request::RunTrackers(ticket.agent)),
            (ended, _) => {
                out.requests
                    .push(Request::Finish(ticket, if ended == Steer::Done { Status::Done } else { Status::Failed }));
                self.gait = None;
            }
        }
        steer.wish()
    }

    #[inline]
    fn among_others(&mut self, slot: Slot, here: Vec2, wish: Vec2, profile: &Profile, stride: &Stride<'_>) -> Vec2 {
        if profile.separation == 0.0 || self.gait.is_none() {
            self.lean = Vec2::ZERO;
            return wish;
        }
        if stride.now.wrapping_add(Schedule::phase(slot)).is_multiple_of(stride.rate.0.div_ceil(GLANCES)) {
            let separation = Separation { radius: profile.separation, ..Separation::default() };
            let lean =
                separation.steer_among(stride.entities.entity(slot), here, wish, &stride.index.neighbours, CROWDS)
                    - wish;
            self.lean = if lean.is_missing() { Vec2::ZERO } else { lean };
        }
        // The lean was for the wish of some ticks ago. It must not now hold the mover back for good.
        let (bent, squared) = (wish + self.lean, wish.dot(wish));
        let lacking = LEAST_ADVANCE * squared - bent.dot(wish);
        if lacking > 0.0 && squared > 0.0 { bent + wish * (lacking / squared) } else { bent }
    }

    fn look(&self, gaze: &Gaze, here: Vec2, stride: &Stride<'_>) -> Vec2 {
        match gaze {
            Gaze::Observe(observe, since) => {
                observe.look(self.heading, stride.rate.seconds(stride.now.saturating_sub(*since)))
            }
            Gaze::Aim(aim, mark, velocity) => aim.look(here, mark.locate(stride), *velocity),
        }
    }
}

/// A wish, shortened so that one tick does not carry the mover past a point this far away.
#[inline]
fn no_further(wish: Vec2, to_point: Vec2, gait: &Gait, stride: &Stride<'_>) -> Vec2 {
    let step = gait.speed * stride.seconds;
    if to_point.dot(to_point) >= step * step { wish } else { wish.limited(math::min(to_point.length() / step, 1.0)) }
}
