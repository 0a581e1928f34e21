//! The planner, the scorer and the maps, each used alone.

use warband_core::{Entity, Random, Vec2};
use warband_expr::{Reader, Scope};
use warband_goap::{ActionId, Cause, Domain, FactId, Goal, Outcome, PlanCache, Planner, Request, Search};
use warband_space::{
    Aim, Avoidance, Body, Cell, Class, Flank, Flee, FlowField, FollowPath, Formation, Graph, Grid, Hex, HexMap,
    Influence, InfluenceMap, Landmarks, Landscape, Limits, MaintainDistance, Mobility, Navigator, NavigatorConfig,
    Neighbours, Observe, PathEnd, RegionGraph, Requests, Router, Seek, Separation, Site, Spots, Spread, Steer, Surface,
    Terrain, Trip, Wander, Way, turn_towards, watch,
};
use warband_utility::{ActionSet, Round, Scorer, TargetTables, TemplateId, Templates};

fn planning(domain: &Domain, goal: Goal, action: ActionId, fact: FactId) -> super::Outcome {
    bitflags::bitflags! {
        struct Facts: u8 {
            const ARMED = 1;
        }
    }
    domain.state_of_flags(Facts::ARMED)?;
    let mut state = domain.state([("at", "camp")])?;
    domain.set(&mut state, fact, 1);
    let _: Option<usize> = domain.next_step(&[action], &goal, &state);
    let mut request = Request::new(state, goal).with_factor(1.5);
    request.switch_off(action);
    request.set_cost(action, 2.0);
    domain.check(&request)?;
    let outcome = Planner::new(domain).plan(&request);
    matches!(outcome, Outcome::Found(..) | Outcome::Unreachable | Outcome::OutOfBudget(..));
    domain.plan_batch(&[request.clone()]);
    let cause = domain.explain(&request).unwrap().cause;
    matches!(cause, Cause::NothingProvides | Cause::SwitchedOff(..) | Cause::Circular | Cause::Exhausted);
    matches!(cause, Cause::Conflict);

    let mut search = Search::new(domain, request);
    search.advance(100);
    search.outcome();
    Search::resume(domain, search.request().clone(), search.work());
    let keys: Vec<Request> = PlanCache::new(domain, 16).keys().cloned().collect();
    PlanCache::restore(domain, 16, &keys)?;
    Ok(())
}

fn scoring(set: &ActionSet, templates: &Templates, reader: &Reader<'_>, id: TemplateId) {
    let agents = [Entity(0)];
    let round = Round { bars: &[], extras: &[], ..Round::of(&agents) };
    let mut scorer = Scorer::default();
    scorer.decide_in_parallel(set, templates, reader, round);
    let mut tables = TargetTables::default();
    tables.prepare(set, reader, agents.len());
    scorer.decide_with(&tables, set, templates, reader, round);
    scorer.take_missing();
    set.candidates(templates, reader, round, 0);
    set.decide_plainly(templates, reader, round, 0);

    let scope = Scope::of(agents[0]);
    let mut latched = Vec::new();
    templates.latch(id, reader, &scope, &mut latched);
    let _: f32 = templates.score(id, 1.0, reader, &scope, &latched);
    templates.breakdown(id, 1.0, reader, &scope, &latched);
}

fn mapping(a: Vec2, b: Vec2) -> super::Outcome {
    Grid::parse("")?;
    Grid::generate(&Landscape { seed: 1, symmetric: true, ..Landscape::default() })?;
    let mut grid = Grid::from_fn(8, 8, |_| Terrain::Ground)?;
    let class: Class = grid.add_class(Mobility { size: 2, ..Mobility::default() })?;
    grid.set(Cell::new(1, 1), Terrain::Wall);
    let surface: &Surface = grid.surface(class);
    let _: [bool; 3] = [grid.in_sight(a, b), surface.is_clear(a, b), surface.connected(a, b)];
    let _ = (surface.region(a), surface.snap(a), surface.slide(a, b));

    let mut neighbours = Neighbours::default();
    neighbours.rebuild([(Entity(0), a, 1)]);
    neighbours.within(a, 5.0, 1, |_| {});
    neighbours.some_within(a, 5.0, 3, 1, |_| {});
    neighbours.nearest(a, 5.0, 3, 1, |_| true, &mut Vec::new());

    let NavigatorConfig { budget, capacity, lifetime, straight_range, reach, .. } = NavigatorConfig::default();
    let mut navigator = Navigator::new(NavigatorConfig { budget, ..NavigatorConfig::default() });
    let mut requests = Requests::default();
    let way = Trip::default().way(&navigator, &grid, class, a, b, &mut requests);
    if let Way::Go { direction, waypoint } = way {}
    matches!(way, Way::Pending | Way::Unreachable);
    navigator.update(&grid, [&mut requests]);
    Ok(())
}

/// A game's own graph needs only four methods.
struct Ring;

impl Graph for Ring {
    type Place = u32;

    fn places(&self) -> u32 {
        4
    }

    fn number(&self, place: u32) -> Option<u32> {
        Some(place)
    }

    fn place(&self, number: u32) -> u32 {
        number
    }

    fn links(&self, number: u32, mut visit: impl FnMut(u32, f64)) {
        visit((number + 1) % 4, 1.0);
    }
}

fn routing(grid: &Grid) -> super::Outcome {
    let route = Router::new().route(grid.foot(), Cell::new(3, 4), Cell::new(90, 60));
    let mut router = Router::new();
    router.route(&HexMap(grid.foot()), Hex::new(0, 0), Hex::new(1, 1));
    router.route(&Landmarks::new(&Ring, 0), 0, 1);
    let mut regions = RegionGraph::new(2);
    regions.link(0, 1, 2.0)?;
    router.start(&regions, 0, 1);
    router.advance(&regions, router.work());
    let mut field = FlowField::start(&regions, [0]);
    field.advance(&regions, field.work());
    let _ = (field.cost(&regions, 1), FlowField::new(&regions, [0]).next(&regions, 1));
    Influence::new(&regions, 1).update(&regions);
    Ok(())
}

fn steering(surface: &Surface, a: Vec2, b: Vec2, mut body: Body) {
    let seek @ Seek { stop_distance, slow_down_distance, abort_distance, .. } = Seek::default();
    let flee @ Flee { safe_distance, .. } = Flee::default();
    let wander @ Wander { period, radius, .. } = Wander::default();
    let follow @ FollowPath { reach, end, .. } = FollowPath::default();
    let keep @ MaintainDistance { min, max, strafe, .. } = MaintainDistance::default();
    let separation @ Separation { radius, strength, .. } = Separation::default();
    let avoidance @ Avoidance { look_ahead, .. } = Avoidance::default();
    let limits @ Limits { speed, acceleration, turn_rate, .. } = Limits::default();
    matches!(end, PathEnd::Stop | PathEnd::Loop | PathEnd::Reverse);
    let _ =
        [flee.steer(a, b), wander.steer(a, b, Random::new(1), 1.0), follow.steer(a, &[b], &mut 0), keep.steer(a, b)];
    matches!(seek.steer(a, b), Steer::Move(..) | Steer::Done | Steer::Aborted);
    let wish = separation.steer(Entity(0), a, seek.steer(a, b).along(b), &[]);
    body.advance(avoidance.steer(surface, a, b, wish), &limits, Some(surface), 0.1);
    let _ = [Observe::default().look(a, 1.0), Aim::default().look(a, b, b), turn_towards(a, watch(a, b), 90.0)];
}

fn tactics(grid: &Grid, position: Vec2, spots: Spots, flank: Flank, site: Site, formation: Formation) {
    let mut map = InfluenceMap::new(grid.foot(), 8, 15);
    let threat = map.add_layer("threat", Spread { spread: 0.8, decay: 0.1 });
    map.stamp(threat, position, 1.0);
    map.update(grid.foot());

    let out = &mut Vec::new();
    let _ = (spots.radius, spots.count, spots.spacing);
    map.front_line(grid.foot(), [threat, threat], position, &spots, out);
    spots.cover(grid, Class::FOOT, position, position, out);
    spots.building_sites(grid.foot(), position, &site, out);
    flank.spots(grid, Class::FOOT, position, position, position, out);
    formation.slot(0, 4, position, position);
    formation.slot_on(grid.foot(), 0, 4, position, position);
    grid.foot().adjacent_cells(position, out);
}
