//! Steering behaviours for bodies: pure functions from positions to a desired velocity.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Random, Vec2, math};

use super::{EAST, direction_or, random_direction};

/// What a motion wants now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steer {
    /// To move this way, at the share of top speed that the length gives.
    Move(Vec2),
    /// Nothing: it is where it should be.
    Done,
    /// To give up: the target is missing or too far away.
    Aborted,
}

impl Steer {
    /// The desired velocity as a fraction of top speed, which is zero unless the motion wants to move.
    #[inline]
    pub fn wish(self) -> Vec2 {
        if let Self::Move(wish) = self { wish } else { Vec2::ZERO }
    }

    /// The desired speed in another direction, such as the one that a navigator gives.
    #[inline]
    pub fn along(self, direction: Vec2) -> Vec2 {
        direction * self.wish().length()
    }
}

/// Goes to a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Seek {
    /// It is done within this distance, in units, above 0. Default 0.5.
    pub stop_distance: f32,
    /// It slows down within this distance, in units, from 0. Default 1.5.
    pub slow_down_distance: f32,
    /// It gives up beyond this distance, in units. Default: never.
    pub abort_distance: Option<f32>,
}

impl Default for Seek {
    fn default() -> Self {
        Self { stop_distance: 0.5, slow_down_distance: 1.5, abort_distance: None }
    }
}

impl Seek {
    /// Whether `target` is far enough to go at top speed. This is cheaper to compute than [`steer`](Self::steer).
    #[inline]
    pub fn is_far(&self, position: Vec2, target: Vec2) -> bool {
        let near = math::max(self.stop_distance, self.slow_down_distance);
        let squared = position.distance_squared(target);
        self.abort_distance.is_none() & (squared > near * near * 1.01) & squared.is_finite()
    }

    /// Steers towards `target`.
    #[inline]
    pub fn steer(&self, position: Vec2, target: Vec2) -> Steer {
        /// The least fraction of top speed. A body that slowed to nothing would never arrive.
        const MIN_SPEED: f32 = 0.2;
        let distance = position.distance(target);
        if !distance.is_finite() || self.abort_distance.is_some_and(|limit| distance > limit) {
            return Steer::Aborted;
        }
        if distance <= math::max(self.stop_distance, 0.0) {
            return Steer::Done;
        }
        let ramp =
            || math::max((distance - self.stop_distance) / (self.slow_down_distance - self.stop_distance), MIN_SPEED);
        let share = if distance < self.slow_down_distance { ramp() } else { 1.0 };
        Steer::Move((target - position) * (share / distance))
    }
}

/// Runs from a point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flee {
    /// It is done from this distance on, in units. Default: never.
    pub safe_distance: Option<f32>,
}

impl Flee {
    /// Steers away from `threat`.
    pub fn steer(&self, position: Vec2, threat: Vec2) -> Steer {
        match position.distance(threat) {
            distance if distance.is_nan() => Steer::Aborted,
            distance if self.safe_distance.is_some_and(|safe| distance >= safe) => Steer::Done,
            _ => Steer::Move(direction_or(position - threat, EAST)),
        }
    }
}

/// Strolls about, and keeps no state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Wander {
    /// The time from one random direction to the next, in seconds, above 0. Default 2.
    pub period: f32,
    /// It turns back beyond this distance from home, in units. Default: never.
    pub radius: Option<f32>,
}

impl Default for Wander {
    fn default() -> Self {
        Self { period: 2.0, radius: None }
    }
}

impl Wander {
    /// Steers at the time `seconds`. `key` must be the agent's own, and the same on every tick.
    pub fn steer(&self, position: Vec2, home: Vec2, key: Random, seconds: f32) -> Steer {
        let periods = seconds / self.period + key.unit();
        let period = periods as u32;
        let progress = periods - periods as u32 as f32;
        let direction = |period: u32| random_direction(key.with(period.into()));
        let stroll =
            direction_or(direction(period) * (1.0 - progress) + direction(period.wrapping_add(1)) * progress, EAST);
        // The pull grows over the outer quarter of the circle, and at its edge outweighs any stroll.
        let pull = self.radius.map_or(0.0, |radius| math::max(position.distance(home) / radius * 4.0 - 3.0, 0.0));
        let homewards = direction_or(home - position, Vec2::ZERO);
        Steer::Move(direction_or(stroll + homewards * pull, homewards))
    }
}

/// What happens at the last point of a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PathEnd {
    /// The motion is done.
    #[default]
    Stop,
    /// It goes on to the first point.
    Loop,
    /// It walks the path backwards, and so on.
    Reverse,
}

/// Visits points in turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FollowPath {
    /// A point counts as visited within this distance, in units, above 0. Default 0.5.
    pub reach: f32,
    /// What happens at the last point. Default: stop.
    pub end: PathEnd,
}

impl Default for FollowPath {
    fn default() -> Self {
        Self { reach: 0.5, end: PathEnd::Stop }
    }
}

impl FollowPath {
    /// The point to head for, unless the path is over. `visited` starts at 0 and is the agent's to keep.
    pub fn target(&self, position: Vec2, points: &[Vec2], visited: &mut u32) -> Option<Vec2> {
        if self.point(points, *visited)?.distance(position) <= self.reach {
            *visited = visited.wrapping_add(1);
        }
        self.point(points, *visited)
    }

    /// The point that comes after this many visits, unless the path is over.
    pub fn point(&self, points: &[Vec2], visited: u32) -> Option<Vec2> {
        let last = points.len().checked_sub(1)? as u32;
        let index = match self.end {
            PathEnd::Stop => visited,
            PathEnd::Loop => visited % (last + 1),
            PathEnd::Reverse => last - last.abs_diff(visited % (2 * last).max(1)),
        };
        points.get(index as usize).copied()
    }

    /// Steers straight to [`FollowPath::target`].
    pub fn steer(&self, position: Vec2, points: &[Vec2], visited: &mut u32) -> Steer {
        match self.target(position, points, visited) {
            None => Steer::Done,
            Some(point) if point.is_missing() => Steer::Aborted,
            Some(point) => Steer::Move(direction_or(point - position, Vec2::ZERO)),
        }
    }
}

/// Stays within a band of distances from a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MaintainDistance {
    /// It backs off within this distance, in units, from 0. Default 3.
    pub min: f32,
    /// It closes in beyond this distance, in units, from `min`. Default 6.
    pub max: f32,
    /// The share of top speed at which it circles within the band, -1 to 1; the sign picks the side. Default 0.
    pub strafe: f32,
}

impl Default for MaintainDistance {
    fn default() -> Self {
        Self { min: 3.0, max: 6.0, strafe: 0.0 }
    }
}

impl MaintainDistance {
    /// Steers into the band around `target`, or along it.
    pub fn steer(&self, position: Vec2, target: Vec2) -> Steer {
        let away = direction_or(position - target, EAST);
        match position.distance(target) {
            distance if distance.is_nan() => Steer::Aborted,
            distance if distance < self.min => Steer::Move(away),
            distance if distance > self.max => Steer::Move(-away),
            _ if self.strafe == 0.0 => Steer::Done,
            _ => Steer::Move(away.perpendicular() * self.strafe),
        }
    }
}
