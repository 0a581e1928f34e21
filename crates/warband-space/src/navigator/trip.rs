//! One agent's cached waypoint.

use serde::{Deserialize, Serialize};
use warband_core::{Vec2, math};

use super::{Navigator, Requests, Way};
use crate::{Cell, Class, Grid, Surface};

/// Caches an agent's waypoint between ticks, so that most ticks need only a little arithmetic. Save it with the agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trip {
    destination: Vec2,
    waypoint: Vec2,
    /// The direction of the waypoint when it was given.
    bearing: Vec2,
    /// How many more calls may reuse the waypoint.
    trust: u8,
}

impl Trip {
    /// Answers as [`Navigator::way`] does, but asks it only now and then: at the waypoint, before a wall, when the
    /// destination has moved, and after 32 to 63 calls.
    #[inline]
    pub fn way(
        &mut self,
        navigator: &Navigator,
        grid: &Grid,
        class: Class,
        from: Vec2,
        to: Vec2,
        requests: &mut Requests,
    ) -> Way {
        self.follow(grid.surface(class), from, to)
            .unwrap_or_else(|| self.ask(navigator, grid, class, from, to, requests))
    }

    /// The first half of [`way`](Self::way): the way to the cached waypoint, unless it is time to ask again.
    #[inline]
    pub fn follow(&mut self, surface: &Surface, from: Vec2, to: Vec2) -> Option<Way> {
        // The further away the destination is, the more it may move before the way there changes.
        let leeway = math::max(from.distance_squared(to) / 64.0, 1.0);
        if self.trust > 0 && self.destination.distance_squared(to) <= leeway {
            let waypoint = if self.waypoint == self.destination { to } else { self.waypoint };
            // Passing the waypoint counts as reaching it, because agents that are fast or are pushed aside never hit it
            // exactly.
            let ahead = (waypoint - from).dot(self.bearing) > 0.25;
            let direction = (waypoint - from).normalized();
            if ahead && surface.is_open(Cell::at(from + direction * 0.5)) {
                self.trust -= 1;
                return Some(Way::Go { direction, waypoint });
            }
        }
        None
    }

    /// The second half of [`way`](Self::way): asks the navigator, and caches its waypoint.
    pub fn ask(
        &mut self,
        navigator: &Navigator,
        grid: &Grid,
        class: Class,
        from: Vec2,
        to: Vec2,
        requests: &mut Requests,
    ) -> Way {
        let way = navigator.way(grid, class, from, to, requests);
        *self = match way {
            // The stagger makes agents that set out together ask again on different ticks.
            Way::Go { waypoint, direction: bearing } if !bearing.is_missing() => {
                let stagger = (from.x.to_bits() ^ from.y.to_bits().rotate_left(16)).wrapping_mul(0x9E37_79B9) >> 27;
                Self { destination: to, waypoint, bearing, trust: 32 + stagger as u8 }
            }
            _ => Self::default(),
        };
        way
    }
}
