//! How fast a mover may go if it is to hit its waypoint, and not overshoot it or circle it.

use warband_core::{Vec2, math};

use super::def::MotionProfile;

/// A waypoint more than this many ticks away cannot be overshot, however the mover is pushed aside.
const NEAR_TICKS: f32 = 4.0;

/// What a mover must do at its waypoint.
#[derive(Clone, Copy)]
pub(super) enum WaypointRole {
    /// Get within this range of its target, which is there.
    End(f32),
    /// Turn, perhaps into a gap that is only this wide.
    Corner(f32),
}

/// A mover on its way to a waypoint.
pub(super) struct ArrivalPace {
    /// From the mover to the waypoint.
    pub(super) offset: Vec2,
    pub(super) role: WaypointRole,
    pub(super) velocity: Vec2,
    pub(super) heading: Vec2,
    /// Its top speed, and the length of a tick.
    pub(super) speed: f32,
    pub(super) seconds: f32,
}

impl ArrivalPace {
    /// Shortens a desired velocity, which is a share of the top speed.
    #[inline]
    pub(super) fn limit(&self, wish: Vec2, profile: &MotionProfile) -> Vec2 {
        let near = self.speed * self.seconds * NEAR_TICKS;
        let is_agile = profile.turn_rate.is_none() && profile.acceleration.is_none();
        if is_agile && self.offset.dot(self.offset) >= near * near {
            return wish;
        }
        wish.limited(math::min(self.highest_speed(wish, profile) / self.speed, 1.0))
    }

    fn highest_speed(&self, wish: Vec2, profile: &MotionProfile) -> f32 {
        let distance = self.offset.length();
        let direction = self.offset.normalized();
        let across = |vector: Vec2| vector.dot(direction.perpendicular()).abs();
        // A step that is longer than this passes the point of its line that is nearest to the waypoint.
        let mut highest = distance * math::max(wish.normalized().dot(direction), 1.0 / NEAR_TICKS) / self.seconds;
        if let Some(rate) = profile.turn_rate {
            // At a higher speed the waypoint would lie inside the turning circle.
            highest = math::min(highest, rate.to_radians() * distance / (2.0 * across(self.heading) + f32::EPSILON));
        }
        if let Some(acceleration) = profile.acceleration {
            // It must be able to cancel its drift in time, and arrive slowly enough not to jump across its range or
            // be carried past its turn.
            highest = math::min(highest, acceleration * distance / (2.0 * across(self.velocity) + f32::EPSILON));
            let on_arrival = match self.role {
                WaypointRole::End(range) => range / self.seconds,
                WaypointRole::Corner(width) => (acceleration * width).sqrt(),
            };
            highest = math::min(highest, (acceleration * distance).sqrt() + on_arrival);
        }
        highest
    }
}
