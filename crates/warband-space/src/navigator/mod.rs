//! Hierarchical pathfinding for any number of agents at once.
//!
//! A clear straight line needs no route. Otherwise A* over the surface's patches adds a branch to a tree of routes,
//! which all agents with the same destination patch share. The path across a patch is computed on demand from its cell
//! mask.

mod branch;
mod corridor;
mod route_cache;
mod trip;

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::Vec2;

use branch::BranchSearch;
use corridor::{PatchFlowField, PathCorridor};
use route_cache::{RouteCache, RouteDestination};
pub use trip::Trip;

use crate::cell::trace;
use crate::surface::{POINT_REACH, PatchId, SECTOR, SectorMask};
use crate::{Cell, Class, Grid, Surface};

/// The answer to "which way from here?".
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// Walk this way.
    Go {
        /// Of length 1, or zero for an agent that is as near to its destination as it can get.
        direction: Vec2,
        /// A point in that direction to which the line is clear. Do not step past it.
        waypoint: Vec2,
    },
    /// A route has been asked for. Ask again after the next [`Navigator::update`].
    Pending,
    /// No route leads there.
    Unreachable,
}

impl Way {
    fn towards(from: Vec2, waypoint: Vec2) -> Self {
        Self::Go { direction: (waypoint - from).normalized(), waypoint }
    }
}

/// How far an agent is along its route, by which a long way round can be told from going in circles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RouteStage {
    /// A number that falls along the route, while the map stays as it is.
    pub rank: u32,
    /// A walk along the route, in cells, after which the rank is sure to be lower.
    pub length: f32,
}

/// The limits of a [`Navigator`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NavigatorConfig {
    /// The search work of one update, in patches visited, from 1. Default 8,000.
    pub budget: u32,
    /// The steps of route to keep, of about 35 bytes each; the oldest destinations make room. Default 1,000,000.
    pub capacity: u32,
    /// The updates after which routes are found afresh if the map has changed, from 1. Default 300.
    pub lifetime: u32,
    /// The distance up to which a straight line is tried first, in cells, from 0. Default 64.
    pub straight_range: f32,
    /// How near to a destination in a wall or building an agent must be able to get, in cells, from 0. Default 8.
    pub reach: f32,
}

impl Default for NavigatorConfig {
    fn default() -> Self {
        Self { budget: 8000, capacity: 1_000_000, lifetime: 300, straight_range: 64.0, reach: POINT_REACH }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct RouteRequest {
    destination: RouteDestination,
    from: PatchId,
}

/// The routes that one thread found missing. How requests are split among buffers makes no difference.
#[derive(Clone, Debug, Default)]
pub struct Requests(Vec<RouteRequest>);

impl Requests {
    /// Moves another buffer's requests into this one.
    pub fn append(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
    }

    fn push(&mut self, request: RouteRequest) {
        // The members of a squad tend to ask for the same thing in turn.
        if self.0.last() != Some(&request) {
            self.0.push(request);
        }
    }
}

/// Shared routes over one [`Grid`]. It affects the game's future, so it belongs in snapshots. Clones share their routes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Navigator {
    config: NavigatorConfig,
    trees: RouteCache,
    /// The queue, which is served round-robin from `turn`, so that no request starves.
    waiting: BTreeSet<RouteRequest>,
    turn: RouteRequest,
    /// The work that earlier updates have spent on `turn`.
    spent: u32,
    updates: u64,
    /// The search for `turn`, which can be redone from `spent`.
    #[serde(skip)]
    search: BranchSearch,
}

impl Navigator {
    /// A navigator that knows no routes yet.
    pub fn new(config: NavigatorConfig) -> Self {
        Self { config, ..Self::default() }
    }

    /// Its limits.
    pub fn config(&self) -> NavigatorConfig {
        self.config
    }

    /// Changes the [`budget`](NavigatorConfig::budget) of later updates, as when the army grows.
    pub fn set_budget(&mut self, budget: u32) {
        self.config.budget = budget;
    }

    /// The number of requests that wait for budget.
    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// The steps of route that are kept.
    pub fn steps(&self) -> usize {
        self.trees.steps()
    }

    /// Which way leads from `from` to `to`. Agents that ask every tick should use a [`Trip`], which asks less often.
    ///
    /// A destination in a wall stands for the nearest open cell in reach, and one outside the map cannot be reached.
    /// An agent in a wall is led out of it, on a side from which it can go on.
    pub fn way(&self, grid: &Grid, class: Class, from: Vec2, to: Vec2, requests: &mut Requests) -> Way {
        let surface = grid.surface(class);
        let Some(here) = surface.patch_at(Cell::at(from)) else {
            let leads_on =
                |exit| surface.patch_at(Cell::at(exit)).and_then(|at| self.resolve(surface, at, to)).is_some();
            let way_out = surface.way_out(from, None, leads_on);
            return way_out.map_or(Way::Unreachable, |open| Way::towards(from, open));
        };
        let Some((to, goal)) = self.resolve(surface, here, to) else { return Way::Unreachable };
        if is_worth_going_straight(surface, from, to, self.config.straight_range) {
            return Way::towards(from, to);
        }
        let destination = RouteDestination { class, patch: goal };
        let (corridor, missing) = PathCorridor::ahead(surface, self.trees.get(destination), here, goal);
        if let Some(from) = missing {
            requests.push(RouteRequest { destination, from });
        }
        if missing == Some(here) { Way::Pending } else { Way::towards(from, corridor.waypoint(surface, from, to)) }
    }

    /// How far an agent is along its route to `to`, or `None` if no route is known from where it is.
    pub fn stage(&self, grid: &Grid, class: Class, from: Vec2, to: Vec2) -> Option<RouteStage> {
        let surface = grid.surface(class);
        let here = surface.patch_at(Cell::at(from))?;
        let (to, goal) = self.resolve(surface, here, to)?;
        let (remaining, exits) = if here == goal {
            (0, SectorMask::of([Cell::at(to)]))
        } else {
            let tree = self.trees.get(RouteDestination { class, patch: goal });
            let step = tree.step_from(here).filter(|step| step.is_valid(surface))?;
            (step.remaining.saturating_add(1), SectorMask::of(step.portal.cells()))
        };
        let steps = PatchFlowField::towards(exits, &surface.patch(here).shape, Cell::at(from)).distance as u32;
        Some(RouteStage {
            rank: remaining.saturating_mul(256).saturating_add(steps),
            length: (steps + 2 * SECTOR as u32) as f32,
        })
    }

    /// The point that stands for `to`, and its patch, if they can be reached from `here`.
    #[inline]
    fn resolve(&self, surface: &Surface, here: PatchId, to: Vec2) -> Option<(Vec2, PatchId)> {
        let region = surface.patch(here).region;
        if let Some(goal) = surface.patch_at(Cell::at(to)) {
            return (surface.patch(goal).region == region).then_some((to, goal));
        }
        surface.area().contains(Cell::at(to)).then_some(())?;
        let to = surface.nearest_open(to, self.config.reach, Some(region))?;
        Some((to, surface.patch_at(Cell::at(to))?))
    }

    /// Empties the buffers into the queue and does one tick's work on it. Call it once a tick. Returns the work done.
    pub fn update<'a>(&mut self, grid: &Grid, buffers: impl IntoIterator<Item = &'a mut Requests>) -> u32 {
        for buffer in buffers {
            self.waiting.extend(buffer.0.drain(..));
        }
        self.shed_requests();
        self.updates = self.updates.wrapping_add(1);
        self.trees.evict(&self.config, self.updates, grid.revision());
        let budget = self.config.budget.max(1);
        let mut left = budget;
        while left > 0 {
            let Some(&request) = self.waiting.range(self.turn..).next().or(self.waiting.first()) else { break };
            self.turn = request;
            left -= self.serve(grid, request, left);
        }
        budget - left
    }

    /// Bounds the queue by dropping the requests that would be served last. An agent that still needs its route asks
    /// again.
    fn shed_requests(&mut self) {
        while self.waiting.len() > self.config.capacity.max(1) as usize {
            let Some(&last) = self.waiting.range(..self.turn).next_back().or(self.waiting.last()) else { break };
            self.waiting.remove(&last);
        }
    }

    /// Works on a request, and returns the work done: at least 1 and at most `budget`.
    fn serve(&mut self, grid: &Grid, request: RouteRequest, budget: u32) -> u32 {
        let earlier = std::mem::take(&mut self.spent);
        let mut work = 1;
        if let Some(surface) = grid.find_surface(request.destination.class)
            && self.trees.prepare(surface, request, self.updates, grid.revision())
        {
            let tree = self.trees.get(request.destination);
            if earlier == 0 || !self.search.is_for(request, grid.revision(), tree) {
                self.search.start(surface, request, grid.revision(), tree);
            }
            let allowed = earlier.saturating_add(budget);
            let Some(branch) = self.search.run(surface, tree, allowed) else {
                self.spent = allowed;
                return budget;
            };
            self.trees.add_branch(request.destination, branch);
            work = self.search.work().saturating_sub(earlier).max(1);
        }
        self.waiting.remove(&request);
        work
    }
}

/// Whether the line is short, clear and all of one cost. The range shrinks on expensive ground, where a detour may save
/// more.
///
/// If this holds for a line, it holds for the rest of that line, so an agent never alternates between a line and a
/// route.
#[inline]
fn is_worth_going_straight(surface: &Surface, from: Vec2, to: Vec2, range: f32) -> bool {
    if surface.is_uniform() {
        return from.distance_squared(to) <= range * range && surface.is_clear(from, to);
    }
    let cost = surface.cost(Cell::at(to));
    from.distance(to) * f32::from(cost) <= range * f32::from(surface.least_cost())
        && surface.cost(Cell::at(from)) == cost
        && trace(from, to, |cell| surface.cost(cell) == cost)
}
