use warband_space::{
    Area, Cell, FlowField, Graph, Grid, Hex, HexMap, Landmarks, Mobility, Progress, RegionGraph, Router, Terrain,
};

use crate::reference::{MapRng, costs_by, costs_from, restored, seeded_map, step_cost};

fn assert_close(found: Option<f64>, expected: Option<&f64>) {
    let close = found.zip(expected).map_or(found.is_none() && expected.is_none(), |(a, b)| (a - b).abs() < 1e-5);
    assert!(close, "found {found:?}, expected {expected:?}");
}

fn check_grid_routes(seeds: std::ops::Range<u64>) {
    let mut router = Router::new();
    for seed in seeds {
        let (grid, class) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let surface = grid.surface(class);
        let from = Cell::at(rng.open_point(&grid, class));
        let costs = costs_from(surface, from);
        let field = FlowField::new(surface, [from]);
        let landmarks = Landmarks::new(surface, from);
        for to in (0..40).map(|_| Cell::at(rng.point(&grid))).chain([from, Cell::new(-1, i32::MAX)]) {
            assert_close(field.cost(surface, to), costs.get(&to));
            let via_next = |next| step_cost(surface, to, next).unwrap_or(0.0) + costs[&next];
            assert_close(field.next(surface, to).map(via_next), costs.get(&to));
            for route in [router.route(surface, from, to), router.route(&landmarks, from, to)] {
                assert_close(route.as_ref().map(|route| route.cost), costs.get(&to));
                let Some(route) = route else { continue };
                assert_eq!((route.places[0], route.places[route.places.len() - 1]), (from, to));
                let steps = route.places.windows(2).map(|pair| step_cost(surface, pair[0], pair[1]));
                assert_close(steps.sum(), Some(&route.cost));
            }
        }
    }
}

#[test]
fn grid_routes_and_flow_fields_are_as_cheap_as_dijkstras() {
    check_grid_routes(0..30);
}

#[test]
#[ignore = "slow suite"]
fn grid_routes_are_cheapest_on_many_maps() {
    check_grid_routes(30..600);
}

#[test]
fn routes_stay_cheapest_as_patches_of_many_costs_are_laid_and_taken_up() {
    for seed in 0..20 {
        let mut rng = MapRng::new(seed);
        let mut grid = Grid::from_fn(90, 24, |_| Terrain::Ground).unwrap();
        let class = grid.add_class(Mobility { ground: 2, rough: 3, swamp: 6, ..Mobility::default() }).unwrap();
        let terrains = [Terrain::Ground, Terrain::Road, Terrain::Rough, Terrain::Swamp, Terrain::Wall];
        for round in 0..12 {
            for _ in 0..round * round {
                let area = Area::new(Cell::at(rng.point(&grid)), 1 + rng.below(6), 1 + rng.below(6));
                grid.set(area, terrains[rng.below(5) as usize]);
            }
            let surface = grid.surface(class);
            let from = Cell::at(rng.open_point(&grid, class));
            let costs = costs_from(surface, from);
            for to in (0..20).map(|_| Cell::at(rng.point(&grid))) {
                assert_close(Router::new().route(surface, from, to).map(|route| route.cost), costs.get(&to));
            }
        }
    }
}

#[test]
fn a_search_in_slices_or_restored_from_its_work_equals_an_unbroken_one() {
    for seed in 0..9 {
        let (grid, class) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let [from, to] = [(); 2].map(|()| Cell::at(rng.open_point(&grid, class)));
        let surface = grid.surface(class);
        let mut sliced = Router::new();
        let mut again = Router::new();
        sliced.start(surface, from, to);
        assert_eq!(sliced.advance(surface, 0), Progress::Unfinished);
        loop {
            let progress = sliced.advance(surface, 40);
            again.start(surface, from, to);
            assert_eq!((again.advance(surface, sliced.work()), again.work()), (progress.clone(), sliced.work()));
            if let Progress::Found(route) = progress {
                break assert_eq!(Some(route), again.route(surface, from, to));
            }
        }
    }
}

#[test]
fn hex_routes_are_as_cheap_as_dijkstras_over_touching_hexagons() {
    for seed in [0, 1, 3, 4] {
        let (grid, class) = seeded_map(seed);
        let mut rng = MapRng::new(seed);
        let surface = grid.surface(class);
        let hex = |cell: Cell| Hex::new(cell.x, cell.y);
        let from = Cell::at(rng.open_point(&grid, class));
        let costs = costs_by(from, |cell| {
            let touches = |next: &Cell| (hex(*next).centre().distance(hex(cell).centre()) - 1.0).abs() < 0.01;
            let around = (0..9).map(|n| cell.offset((n % 3 - 1, n / 3 - 1))).filter(|&next| surface.is_open(next));
            around
                .filter(touches)
                .map(|next| (next, f64::from(surface.cost(cell) + surface.cost(next)) / 2.0))
                .collect()
        });
        for to in (0..30).map(|_| Cell::at(rng.point(&grid))) {
            assert_close(
                Router::new().route(&HexMap(surface), hex(from), hex(to)).map(|route| route.cost),
                costs.get(&to),
            );
        }
    }
}

#[test]
fn region_routes_follow_borders_as_they_open_and_close() {
    let mut map = RegionGraph::new(5);
    for (a, b, cost) in [(0, 1, 1.0), (1, 2, 1.5), (0, 2, 4.0), (2, 3, 1.0)] {
        map.link(a, b, cost).unwrap();
    }
    let places = |map: &RegionGraph, to| Router::new().route(map, 0, to).map(|route| route.places);
    assert_eq!((places(&map, 3), places(&map, 4), places(&map, 9)), (Some(vec![0, 1, 2, 3]), None, None));
    map.unlink(2, 1);
    assert_eq!(places(&restored(&map), 3), Some(vec![0, 2, 3]));
    assert_eq!(FlowField::new(&map, [0, 3]).next(&map, 2), Some(3));
    assert!(map.link(0, 5, 1.0).is_err() && map.link(0, 1, f32::NAN).is_err() && map.places() == 5);
}
