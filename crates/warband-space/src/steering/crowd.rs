//! Separation and obstacle avoidance, which adjust a desired velocity.

use std::f32::consts::FRAC_1_SQRT_2;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Entity, Random, Vec2, math};

use super::{direction_or, random_direction, rotated};
use crate::{Found, Neighbours, Surface};

/// Keeps bodies apart. The push is soft: a crowd slows a mover but never stops it, so no doorway locks up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Separation {
    /// Bodies whose middles are nearer than this push each other, in units, above 0. Default 1.
    pub radius: f32,
    /// The push between two bodies on one spot, as a share of top speed, from 0. Default 2.
    pub strength: f32,
}

impl Default for Separation {
    fn default() -> Self {
        Self { radius: 1.0, strength: 2.0 }
    }
}

impl Separation {
    /// The desired velocity of `me`, turned away from the bodies in `near`. The nearest four to six are enough, and may
    /// include `me`.
    #[inline]
    pub fn steer(&self, me: Entity, position: Vec2, wish: Vec2, near: &[Found]) -> Vec2 {
        Self::apply_push(
            wish,
            near.iter().fold(Vec2::ZERO, |sum, other| sum + self.push(me, position, other.id, other.position)),
        )
    }

    /// The desired velocity of `me`, turned away from the entries of an index that share a bit with `mask`. It is
    /// faster than finding the nearest and calling [`steer`](Self::steer).
    #[inline]
    pub fn steer_among(&self, me: Entity, position: Vec2, wish: Vec2, index: &Neighbours, mask: u64) -> Vec2 {
        /// The most neighbours that push. Only a dense crowd has more, and then these push hard enough.
        const MAX_NEIGHBOURS: u32 = 16;
        let mut push = Vec2::ZERO;
        index.some_within(position, self.radius, MAX_NEIGHBOURS, mask, |other| {
            push += self.push(me, position, other.id, other.position)
        });
        Self::apply_push(wish, push)
    }

    #[inline]
    fn apply_push(wish: Vec2, push: Vec2) -> Vec2 {
        /// The fraction of its desired speed that a mover keeps against any push.
        const HEADWAY: f32 = 0.3;
        /// The share of a push from ahead that becomes a step to the side. All pick the same side, so streams form lanes.
        const SIDESTEP: f32 = 0.3;
        if push == Vec2::ZERO {
            return wish;
        }
        let push = push.limited(1.0);
        let speed = wish.length();
        if speed == 0.0 {
            return push;
        }
        let ahead = wish / speed;
        let side = wish.perpendicular() / speed;
        let forwards = math::max(speed + push.dot(ahead), speed * HEADWAY);
        let sideways = push.dot(side) + math::max(-push.dot(ahead), 0.0) * SIDESTEP;
        (ahead * forwards + side * sideways).limited(1.0)
    }

    #[inline]
    fn push(&self, me: Entity, position: Vec2, other: Entity, other_position: Vec2) -> Vec2 {
        if other == me {
            return Vec2::ZERO;
        }
        let distance = position.distance(other_position);
        let force = math::max(1.0 - distance / self.radius, 0.0) * self.strength;
        if distance > 0.0 {
            return (position - other_position) * (force / distance);
        }
        let parting = random_direction(Random::new(me.min(other).0).with(me.max(other).0));
        parting * if me < other { force } else { -force }
    }
}

/// Turns before a wall, for motions that follow no route.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Avoidance {
    /// How far ahead the way must be clear, in cells, above 0. Default 1.5.
    pub look_ahead: f32,
}

impl Default for Avoidance {
    fn default() -> Self {
        Self { look_ahead: 1.5 }
    }
}

impl Avoidance {
    /// The desired velocity, turned as little as it takes to have room ahead. Of two equal turns it takes the one
    /// nearer to `heading`.
    pub fn steer(&self, surface: &Surface, position: Vec2, heading: Vec2, wish: Vec2) -> Vec2 {
        const HALF: f32 = FRAC_1_SQRT_2;
        const TURNS: [(f32, f32); 5] =
            [(0.923_879_5, 0.382_683_4), (HALF, HALF), (0.0, 1.0), (-HALF, HALF), (-1.0, 0.0)];
        let has_room =
            |wish: &Vec2| surface.is_clear(position, position + direction_or(*wish, Vec2::ZERO) * self.look_ahead);
        let side = if wish.perpendicular().dot(heading) < 0.0 { -1.0 } else { 1.0 };
        let turns = TURNS.into_iter().flat_map(|(cos, sin)| [side, -side].map(|side| Vec2::new(cos, sin * side)));
        std::iter::once(wish).chain(turns.map(|turn| rotated(wish, turn))).find(has_room).unwrap_or(wish)
    }
}
