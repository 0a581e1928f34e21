//! What a call of a motion asks of a mover's body.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Footprint, Name, Random, Vec2};
use warband_space::{Flee, MaintainDistance, Seek, Steer, Wander};
use warband_world::{Entities, ProximityIndex, Ticket};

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
    pub(super) fn locate(&self, entities: &Entities, index: &ProximityIndex) -> Footprint {
        let slot = self.entity.some().and_then(|entity| entities.slot(entity));
        slot.map_or(self.point.into(), |slot| index.footprint(slot))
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
    /// A visit that has got as near to its point as the map allows.
    pub(super) const VISITED: Self = Self::Visit(f32::INFINITY);

    /// What it wants, and if that takes a route, how near to the target the route must lead. Distances are from edge
    /// to edge. `dice` gives the key and the time for wandering.
    #[inline]
    pub(super) fn steer(
        &self,
        body: Footprint,
        target: Footprint,
        dice: impl FnOnce() -> (Random, f32),
    ) -> (Steer, Option<f32>) {
        let offset = body.offset_to(target);
        // Things that overlap are no distance apart, but their middles still say which way is away.
        let towards = || if offset == Vec2::ZERO { (target.centre - body.centre) * f32::EPSILON } else { offset };
        match *self {
            Self::Seek(seek) => (seek.steer(Vec2::ZERO, offset), Some(seek.stop_distance)),
            Self::Visit(reach) => {
                let seek = Seek { stop_distance: reach, slow_down_distance: 0.0, abort_distance: None };
                (seek.steer(Vec2::ZERO, offset), Some(reach))
            }
            Self::Flee(flee) => (flee.steer(Vec2::ZERO, towards()), None),
            Self::MaintainDistance(keep) => {
                (keep.steer(Vec2::ZERO, towards()), Some(keep.max).filter(|&max| offset.length() > max))
            }
            Self::Wander(wander) => {
                let (key, seconds) = dice();
                (wander.steer(body.centre, target.centre, key, seconds), None)
            }
        }
    }

    /// The steering of a behaviour that can end, from which a handler learns whether it has.
    #[inline]
    pub(super) fn outcome(&self, body: Footprint, target: Footprint) -> Option<Steer> {
        match self {
            Self::Seek(seek) => Some(seek.steer(Vec2::ZERO, body.offset_to(target))),
            Self::Flee(flee) => Some(flee.steer(Vec2::ZERO, body.offset_to(target))),
            _ => body.centre.is_missing().then_some(Steer::Aborted),
        }
    }

    pub(super) fn has_destination(&self) -> bool {
        matches!(self, Self::Seek(_) | Self::Visit(_))
    }
}

/// What moves a mover's body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Movement {
    pub(super) target: MotionTarget,
    pub(super) behavior: SteeringBehavior,
    pub(super) speed: f32,
}

/// The key of the random directions of one call of `wander`.
pub(super) fn wander_key(seed: Random, ticket: Ticket) -> Random {
    seed.with(ticket.agent.0).with(WANDER_KEY).with(ticket.serial.into())
}
