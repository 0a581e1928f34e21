//! Steering behaviours. A motion returns a *wish*: the desired velocity as a fraction of top speed, whose length is at
//! most 1. Separation and avoidance adjust the wish, and a body follows it within its limits.

mod body;
mod crowd;
mod head;
mod motions;

pub use body::{Body, Limits};
pub use crowd::{Avoidance, Separation};
pub use head::{Aim, Observe, turn_towards, watch};
pub use motions::{Flee, FollowPath, MaintainDistance, PathEnd, Seek, Steer, Wander};

use std::f32::consts::FRAC_PI_8;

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

/// A unit vector whose angle is uniform to within a degree. It avoids computing a sine, because every wandering agent
/// calls it every tick.
#[inline]
fn random_direction(key: Random) -> Vec2 {
    const QUARTERS: [Vec2; 4] = [EAST, Vec2::new(0.0, 1.0), Vec2::new(-1.0, 0.0), Vec2::new(0.0, -1.0)];
    let half_angle = key.between(-FRAC_PI_8, FRAC_PI_8);
    let tangent = half_angle + half_angle * half_angle * half_angle * 0.355;
    let turn = Vec2::new(1.0 - tangent * tangent, 2.0 * tangent) / (1.0 + tangent * tangent);
    rotated(QUARTERS[key.bits() as usize % 4], turn)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_directions_have_length_1_and_fill_the_circle_evenly() {
        let mut counts = [0; 36];
        for direction in (0..360_000).map(Random::new).map(random_direction) {
            assert!((direction.length() - 1.0).abs() < 1e-6);
            counts[((direction.angle().to_degrees() + 360.0) / 10.0) as usize % 36] += 1;
        }
        assert!(counts.iter().all(|count| (9_600..10_400).contains(count)), "{counts:?}");
    }
}
