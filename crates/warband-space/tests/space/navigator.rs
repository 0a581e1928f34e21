use warband_core::Vec2;
use warband_space::{Area, Body, Cell, Class, Grid, Limits, Navigator, NavigatorConfig, Requests, Terrain, Trip, Way};

use crate::reference::{MapRng, bytes, costs_from, restored, seeded_map, two_rooms};
use crate::walker::walk;

fn check_walks(seeds: std::ops::Range<u64>) {
    let mut totals = [(0.0, 0.0); 3];
    for seed in seeds {
        let (grid, class) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let mut navigator = Navigator::default();
        let to = rng.open_point(&grid, class);
        let costs = costs_from(grid.surface(class), Cell::at(to));
        for trip in (0..12).map(|n| (n % 2 == 0).then(Trip::default)) {
            let from = rng.open_point(&grid, class);
            let total = &mut totals[seed as usize % 3];
            *total = (total.0 + walk(&mut navigator, &grid, class, from, to, trip), total.1 + costs[&Cell::at(from)]);
        }
    }
    let stretch = totals.map(|(walked, cheapest)| walked / cheapest);
    println!("walked over cheapest, for plain, weighted and large: {stretch:?}");
    assert!(stretch.iter().all(|&stretch| stretch < 1.12), "{stretch:?}");
}

#[test]
fn every_walker_arrives_by_a_route_near_the_cheapest() {
    check_walks(0..60);
}

#[test]
#[ignore = "slow suite"]
fn every_walker_arrives_on_many_maps() {
    check_walks(60..1500);
}

#[test]
fn bodies_that_overshoot_their_waypoints_still_arrive_promptly() {
    for seed in (0..60).step_by(3) {
        let (grid, class) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let mut navigator = Navigator::default();
        let to = rng.open_point(&grid, class);
        let costs = costs_from(grid.surface(class), Cell::at(to));
        for speed in [0.3, 0.6, 0.9] {
            let mut body = Body::at(rng.open_point(&grid, class));
            let mut trip = Trip::default();
            let mut requests = Requests::default();
            let allowed = costs[&Cell::at(body.position)] / f64::from(speed) * 1.5 + 10.0;
            let arrived = (0..allowed as u32).any(|_| {
                if let Way::Go { direction, .. } = trip.way(&navigator, &grid, class, body.position, to, &mut requests)
                {
                    body.advance(direction, &Limits { speed, ..Limits::default() }, Some(grid.foot()), 1.0);
                }
                navigator.update(&grid, [&mut requests]);
                body.position.distance(to) <= 1.0
            });
            assert!(arrived, "seed {seed} at speed {speed}: {body:?} {trip:?}");
        }
    }
}

#[test]
fn clear_lines_and_hopeless_trips_are_answered_at_once() {
    let grid = two_rooms(0);
    let navigator = Navigator::default();
    let from = Vec2::new(2.0, 2.0);
    let way = |to| navigator.way(&grid, Class::FOOT, from, to, &mut Requests::default());
    assert_eq!(way(Vec2::new(2.0, 40.0)), Way::Go { direction: Vec2::new(0.0, 1.0), waypoint: Vec2::new(2.0, 40.0) });
    assert!(matches!(way(Vec2::new(32.9, 9.5)), Way::Go { waypoint, .. } if waypoint == Vec2::new(31.5, 9.5)));
    assert_eq!([way(Vec2::new(50.0, 2.0)), way(Vec2::MISSING)], [Way::Unreachable; 2]);
}

#[test]
fn walkers_go_round_a_door_that_shuts_and_use_it_once_it_opens() {
    let mut grid = two_rooms(1);
    let mut navigator = Navigator::default();
    grid.set(Cell::new(32, 43), Terrain::Ground);
    for (door, expected) in [(Terrain::Ground, 45.0..55.0), (Terrain::Wall, 80.0..95.0), (Terrain::Ground, 45.0..55.0)]
    {
        grid.set(Cell::new(32, 20), door);
        if door == Terrain::Ground {
            (0..NavigatorConfig::default().lifetime).for_each(|_| _ = navigator.update(&grid, []));
        }
        let cost = walk(&mut navigator, &grid, Class::FOOT, Vec2::new(12.0, 6.0), Vec2::new(52.0, 6.0), None);
        assert!(expected.contains(&cost), "{door:?} {cost}");
    }
}

/// Eighty walkers on a changing map, with too little budget and memory, whose requests go to this many buffers.
fn war(buffers: usize, mut between_ticks: impl FnMut(&mut Navigator, &mut Grid)) -> Vec<u8> {
    let (mut grid, class) = seeded_map(4);
    let mut rng = MapRng::new(4);
    let config = NavigatorConfig { budget: 15, capacity: 300, lifetime: 20, ..NavigatorConfig::default() };
    let mut navigator = Navigator::new(config);
    let mut requests = vec![Requests::default(); buffers];
    let mut walkers = [(); 80].map(|()| (rng.open_point(&grid, class), rng.point(&grid), Trip::default()));
    let (mut busy_ticks, mut most_steps) = (0, 0);
    for tick in 0..200 {
        for (n, (at, to, trip)) in walkers.iter_mut().enumerate() {
            if let Way::Go { direction, .. } = trip.way(&navigator, &grid, class, *at, *to, &mut requests[n % buffers])
            {
                *at = grid.surface(class).slide(*at, direction * 0.4);
            }
        }
        if tick % 3 == 0 {
            grid.set(Area::around(rng.point(&grid), 3, 2), [Terrain::Wall, Terrain::Ground][tick % 2]);
        }
        assert!(navigator.update(&grid, &mut requests) <= config.budget);
        (busy_ticks, most_steps) = (busy_ticks + u32::from(navigator.waiting() > 0), most_steps.max(navigator.steps()));
        between_ticks(&mut navigator, &mut grid);
    }
    assert!(busy_ticks > 100 && (100..450).contains(&most_steps), "{busy_ticks} {most_steps}");
    bytes(&(navigator, walkers.as_slice()))
}

#[test]
fn restoring_cloning_and_the_number_of_threads_change_nothing() {
    let unbroken = war(1, |_, _| ());
    assert!(unbroken == war(7, |_, _| ()));
    assert!(unbroken == war(1, |navigator, grid| (*navigator, *grid) = (navigator.clone(), grid.clone())));
    assert!(unbroken == war(1, |navigator, grid| (*navigator, *grid) = (restored(navigator), restored(grid))));
}

#[test]
fn a_search_larger_than_the_budget_ends_even_if_the_map_changes_every_tick() {
    let mut grid = two_rooms(1);
    let mut navigator = Navigator::new(NavigatorConfig { budget: 1, ..NavigatorConfig::default() });
    let pending = (0..100).take_while(|tick| {
        let mut requests = Requests::default();
        grid.set(Cell::new(5, 40), [Terrain::Wall, Terrain::Ground][tick % 2]);
        let way = navigator.way(&grid, Class::FOOT, Vec2::new(2.0, 2.0), Vec2::new(60.0, 2.0), &mut requests);
        navigator.update(&grid, [&mut requests]);
        way == Way::Pending
    });
    assert!((3..30).contains(&pending.count()));
}
