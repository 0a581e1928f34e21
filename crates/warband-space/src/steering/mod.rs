//! Steering. A motion gives a *wish*: a direction whose length, 0 to 1, is the share of top speed.
//! Separation and avoidance bend the wish, and a body follows it within its limits.

mod body;
mod crowd;
mod head;
mod motions;

pub use body::{Body, Limits};
pub use crowd::{Avoidance, Separation};
pub use head::{Aim, Observe, turn_towards, watch};
pub use motions::{Flee, FollowPath, MaintainDistance, PathEnd, Seek, Steer, Wander};

use warband_core::{Random, Vec2};

/// `vector` turned by the angle that the unit vector `turn` makes with the x axis.
#[inline]
pub(crate) fn rotated(vector: Vec2, turn: Vec2) -> Vec2 {
    vector * turn.x + vector.perpendicular() * turn.y
}

/// The direction of `vector`, or `fallback` if it has none.
#[inline]
pub(crate) fn direction_or(vector: Vec2, fallback: Vec2) -> Vec2 {
    let length = vector.length();
    if length > 0.0 && length.is_finite() { vector / length } else { fallback }
}

/// The direction of a body that has been given none.
pub(crate) const EAST: Vec2 = Vec2::new(1.0, 0.0);

fn random_direction(key: Random) -> Vec2 {
    Vec2::from_angle(key.between(0.0, std::f32::consts::TAU))
}
