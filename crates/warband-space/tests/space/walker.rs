//! A mover that follows the navigator. The workspace's checks against the corpus use it too.

use warband_core::Vec2;
use warband_space::{Cell, Class, Grid, Navigator, Requests, Trip, Way};

/// Walks until it arrives, and gives what that cost. Without a trip it asks afresh at every step.
pub(crate) fn walk(
    navigator: &mut Navigator,
    grid: &Grid,
    class: Class,
    mut at: Vec2,
    to: Vec2,
    mut trip: Option<Trip>,
) -> f64 {
    let (surface, mut requests, mut cost) = (grid.surface(class), Requests::default(), 0.0);
    for _ in 0..20_000 {
        let way = match &mut trip {
            Some(trip) => trip.way(navigator, grid, class, at, to, &mut requests),
            None => navigator.way(grid, class, at, to, &mut requests),
        };
        assert_ne!(way, Way::Unreachable);
        if let Way::Go { direction, waypoint } = way {
            assert!(trip.is_some() || surface.is_clear(at, waypoint), "{at:?} to {waypoint:?}");
            let step = (direction * 0.2).limited(at.distance(waypoint));
            cost += f64::from(step.length()) * f64::from(surface.cost(Cell::at(at)));
            at = surface.slide(at, step);
        }
        if at.distance(to) < 0.1 {
            return cost;
        }
        navigator.update(grid, [&mut requests]);
    }
    panic!("stuck at {at:?} on the way to {to:?}, with {trip:?}");
}
