//! Where to look. Each motion gives a direction, which [`turn_towards`] then follows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Vec2, math};

use super::{direction_or, rotated};

/// The unit vector `facing`, turned towards `wanted` by at most `degrees`. It stays put if `wanted` is zero or missing.
#[inline]
pub fn turn_towards(facing: Vec2, wanted: Vec2, degrees: f32) -> Vec2 {
    let wanted = direction_or(wanted, facing);
    if degrees >= 180.0 || wanted == facing {
        return wanted;
    }
    let turn = Vec2::from_angle(math::max(degrees, 0.0).to_radians());
    let sine = facing.perpendicular().dot(wanted);
    // The cosine of a small angle rounds to 1, so small turns are also checked by their sine.
    if facing.dot(wanted) >= turn.x && (turn.x < 0.5 || sine.abs() <= turn.y) {
        return wanted;
    }
    rotated(facing, Vec2::new(turn.x, if sine < 0.0 { -turn.y } else { turn.y })).normalized()
}

/// The direction in which to look at a target, or zero if it is missing or on the same spot.
pub fn watch(position: Vec2, target: Vec2) -> Vec2 {
    direction_or(target - position, Vec2::ZERO)
}

/// Sweeps the head from side to side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Observe {
    /// The whole width of the sweep, in degrees, 0 to 360. Default 120.
    pub arc: f32,
    /// The time there and back, in seconds, above 0. Default 4.
    pub period: f32,
}

impl Default for Observe {
    fn default() -> Self {
        Self { arc: 120.0, period: 4.0 }
    }
}

impl Observe {
    /// Where to look, `seconds` after the sweep began, for a body with this heading.
    pub fn look(&self, heading: Vec2, seconds: f32) -> Vec2 {
        let swing = math::sin(seconds / self.period * std::f32::consts::TAU);
        direction_or(rotated(heading, Vec2::from_angle(swing * self.arc.to_radians() * 0.5)), heading)
    }
}

/// Looks where a shot would meet a moving target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Aim {
    /// The speed of the shot, in units a second, above 0. Default: it hits at once.
    pub shot_speed: Option<f32>,
}

impl Aim {
    /// Where to look. That is at the target itself if no shot can catch it.
    pub fn look(&self, position: Vec2, target: Vec2, target_velocity: Vec2) -> Vec2 {
        let offset = target - position;
        let flight = self.shot_speed.map_or(0.0, |speed| {
            // The least positive root of |offset + velocity t| = speed t, in a form that holds at equal speeds too.
            let (away, gap) = (offset.dot(target_velocity), offset.dot(offset));
            gap / ((away * away + (speed * speed - target_velocity.dot(target_velocity)) * gap).sqrt() - away)
        });
        watch(position, if flight > 0.0 && flight.is_finite() { target + target_velocity * flight } else { target })
    }
}
