//! A moving body and its limits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Vec2, math};

use super::{EAST, direction_or, turn_towards};
use crate::Surface;

/// What a body can do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The top speed, in units a second, from 0. Default 3.
    pub speed: f32,
    /// The most that velocity changes, in units a second per second, above 0. Default: no limit.
    pub acceleration: Option<f32>,
    /// The fastest turn, in degrees a second, above 0. Such a body moves only the way it faces. Default: no limit.
    pub turn_rate: Option<f32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { speed: 3.0, acceleration: None, turn_rate: None }
    }
}

/// Where something is and how it moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// Its middle.
    pub position: Vec2,
    /// In units a second.
    pub velocity: Vec2,
    /// The way it faces, of length 1.
    pub heading: Vec2,
}

impl Body {
    /// A body at rest that faces along the x axis.
    pub fn at(position: Vec2) -> Self {
        Self { position, velocity: Vec2::ZERO, heading: EAST }
    }

    /// Moves for `seconds` at the desired velocity `wish`, a fraction of top speed, sliding along the walls of
    /// `surface` if there is one. A missing wish means "stop".
    #[inline]
    pub fn advance(&mut self, wish: Vec2, limits: &Limits, surface: Option<&Surface>, seconds: f32) {
        let mut wish = if wish.dot(wish).is_finite() { wish.limited(1.0) } else { Vec2::ZERO };
        if let Some(rate) = limits.turn_rate {
            self.heading = turn_towards(self.heading, wish, rate * seconds);
            // Slowing for a sharp turn keeps a body from circling a target that lies inside its turning circle.
            wish = self.heading * math::max(wish.dot(self.heading), 0.0);
        } else {
            self.heading = direction_or(wish, self.heading);
        }
        let wanted = wish * limits.speed;
        let within = |acceleration| self.velocity + (wanted - self.velocity).limited(acceleration * seconds);
        self.velocity = limits.acceleration.map_or(wanted, within);
        let from = self.position;
        let step = self.velocity * seconds;
        self.position = surface.map_or(from + step, |surface| surface.slide(from, step));
        if self.position != from + step && seconds > 0.0 {
            self.velocity = (self.position - from) / seconds;
        }
    }
}
