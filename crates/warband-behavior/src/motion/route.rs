//! Which way a mover goes on a map. Everything here is in the grid's coordinates.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Footprint, Vec2};
use warband_space::{Approach, Area, Cell, Class, Grid, Requests, Surface, Trip, Way};
use warband_world::{approach, or_building};

use super::mover::{Mover, MoverContext};

/// A mover is at a point when it is this near to it, in cells.
const AT_POINT: f32 = 1.0 / 256.0;

/// Where a mover heads instead of a target that it cannot stand on. It is kept until the target moves or the map spoils
/// it, since a mover that chose afresh on the way could waver between two sides of a building.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PlannedApproach {
    /// The middle of the target that it was planned for.
    aimed_at: Vec2,
    /// The target or the building that holds it, grown by the mover's own size.
    target: Footprint,
    approach: Approach,
}

/// What a routed mover does in this tick.
pub(super) enum RouteLeg {
    /// It heads in this direction, for this waypoint.
    Go(Vec2, Vec2),
    /// It is in a wall, and leaves it at this point.
    Leave(Vec2),
    /// Its route is being found.
    Wait,
    /// It is as near as it needs to be, or as the walls round its target allow.
    Arrive,
    /// It cannot get there.
    Fail,
}

/// One mover's journey in one tick.
pub(super) struct Journey<'a> {
    pub(super) agent: Entity,
    pub(super) grid: &'a Grid,
    pub(super) class: Class,
    pub(super) body: Footprint,
    pub(super) target: Footprint,
    /// How near the body's edge must get to the target's.
    pub(super) range: f32,
}

impl Mover {
    pub(super) fn forget_route(&mut self) {
        self.trip = Trip::default();
        self.approach = None;
    }

    /// The point that its route leads to, for a target with this middle.
    #[inline]
    pub(super) fn route_end(&self, target: Vec2) -> Vec2 {
        self.approach.as_ref().map_or(target, |planned| planned.approach.point)
    }

    #[inline]
    pub(super) fn next_leg(
        &mut self,
        journey: &Journey<'_>,
        context: &MoverContext<'_>,
        requests: &mut Requests,
    ) -> RouteLeg {
        let surface = journey.grid.surface(journey.class);
        let here = journey.body.centre;
        if !surface.is_open(Cell::at(here)) {
            self.forget_route();
            let leads_on =
                |centre| plan(&Journey { body: Footprint { centre, ..journey.body }, ..*journey }, context).is_some();
            return way_out(surface, journey.agent, here, context, leads_on).map_or(RouteLeg::Fail, RouteLeg::Leave);
        }
        if self.approach.is_some() && self.has_approached(journey) {
            return RouteLeg::Arrive;
        }
        let to = self.route_end(journey.target.centre);
        match self.trip.follow(surface, here, to).unwrap_or_else(|| self.ask_way(journey, context, requests)) {
            Way::Go { direction, .. } if direction == Vec2::ZERO => RouteLeg::Arrive,
            Way::Go { direction, waypoint } => RouteLeg::Go(direction, waypoint),
            Way::Pending => RouteLeg::Wait,
            Way::Unreachable => RouteLeg::Fail,
        }
    }

    /// Whether it has ended its planned approach. One that the target has moved away from is dropped.
    fn has_approached(&mut self, &Journey { body, target, .. }: &Journey<'_>) -> bool {
        let Some(planned) = self.approach.as_deref() else { return false };
        let Approach { point, range } = planned.approach;
        let is_there = planned.target.distance(body.centre) <= range || point.distance(body.centre) <= AT_POINT;
        let leeway = if is_there { 0.0 } else { body.centre.distance(target.centre) / 8.0 };
        let has_moved = planned.aimed_at.distance(target.centre) > leeway;
        if has_moved {
            self.forget_route();
        }
        is_there && !has_moved
    }

    #[inline(never)]
    fn ask_way(&mut self, journey: &Journey<'_>, context: &MoverContext<'_>, requests: &mut Requests) -> Way {
        let &Journey { grid, class, body, target, .. } = journey;
        let surface = grid.surface(class);
        if surface.connected(body.centre, target.centre) {
            self.approach = None;
        } else if !self.approach.as_ref().is_some_and(|planned| surface.connected(body.centre, planned.approach.point))
        {
            let Some(planned) = plan(journey, context) else { return Way::Unreachable };
            self.approach = Some(Box::new(planned));
        }
        let to = self.route_end(target.centre);
        self.trip.ask(context.navigator, grid, class, body.centre, to, requests)
    }
}

fn plan(journey: &Journey<'_>, context: &MoverContext<'_>) -> Option<PlannedApproach> {
    let surface = journey.grid.surface(journey.class);
    let target = or_building(journey.target, surface, |point| context.building_at(point, journey.agent));
    let approach = approach(surface, journey.body, target, journey.range)?;
    Some(PlannedApproach { aimed_at: journey.target.centre, target: target.grown_by(journey.body), approach })
}

/// Where an agent leaves the building or the walls that cover it.
#[cold]
pub(super) fn way_out(
    surface: &Surface,
    agent: Entity,
    here: Vec2,
    context: &MoverContext<'_>,
    leads_on: impl FnMut(Vec2) -> bool,
) -> Option<Vec2> {
    let is_solid = |building: &Footprint| !surface.is_open(Cell::at(building.centre));
    surface.way_out(here, context.building_at(here, agent).filter(is_solid).map(Area::under), leads_on)
}
