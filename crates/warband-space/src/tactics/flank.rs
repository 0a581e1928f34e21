//! Places from which to hit a target in the side or the back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::Vec2;

use crate::steering::{EAST, direction_or, rotated};
use crate::{Class, Grid};

/// Looks for firing positions off a target's front.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flank {
    /// The distance from the target, in cells, above 0. Where walls forbid it, down to half will do. Default 8.
    pub distance: f32,
    /// The least angle from the target's front, in degrees, 0 to 180. Default 75.
    pub angle: f32,
}

impl Default for Flank {
    fn default() -> Self {
        Self { distance: 8.0, angle: 75.0 }
    }
}

impl Flank {
    /// Replaces `out` with up to eight spots that see `target` and can be reached from `from`, nearest first.
    ///
    /// `front` is the way that the target faces. If it is zero or missing, the target faces `from`.
    pub fn spots(&self, grid: &Grid, class: Class, from: Vec2, target: Vec2, front: Vec2, out: &mut Vec<Vec2>) {
        const PER_SIDE: u8 = 4;
        let front = direction_or(front, direction_or(from - target, EAST));
        let usable = |&spot: &Vec2| grid.surface(class).connected(from, spot) && grid.in_sight(spot, target);
        out.clear();
        for step in 0..PER_SIDE {
            let turn = Vec2::from_angle(
                (self.angle + (180.0 - self.angle) * f32::from(step) / f32::from(PER_SIDE)).to_radians(),
            );
            for turn in [turn, Vec2::new(turn.x, -turn.y)] {
                let candidates = [1.0, 0.75, 0.5].map(|share| target + rotated(front, turn) * (self.distance * share));
                out.extend(candidates.into_iter().find(usable));
            }
        }
        out.sort_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)));
    }
}
