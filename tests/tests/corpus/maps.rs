//! Maps from shipped games, with the lengths of their shortest routes.

use warband::space::{Cell, Class, Grid, Navigator, Router, Trip};
use warband_tests::corpus;

use crate::walker::walk;

/// Where a route starts and ends, and its published length.
type PublishedRoute = (Cell, Cell, f64);

fn published_maps() -> [(Grid, Vec<PublishedRoute>); 3] {
    let route = |line: &str| {
        let n: Vec<f64> = line.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
        (Cell::new(n[0] as i32, n[1] as i32), Cell::new(n[2] as i32, n[3] as i32), n[4])
    };
    ["Aftershock", "BigGameHunters", "brc202d"].map(|name| {
        let read = |ending| std::fs::read_to_string(corpus().join(format!("maps/{name}.{ending}"))).unwrap();
        let routes: Vec<_> = read("map.scen").lines().skip(1).map(route).collect();
        assert!(routes.len() > 1000);
        (Grid::parse(&read("map")).unwrap(), routes)
    })
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs WARBAND_CORPUS")]
fn every_route_of_the_corpus_gets_its_published_length() {
    let mut router = Router::new();
    for (grid, routes) in published_maps() {
        for (from, to, length) in routes {
            let cost = router.route(grid.foot(), from, to).unwrap().cost;
            assert!((cost - length).abs() <= length * 6e-6, "{from:?} to {to:?}: {cost}, not {length}");
        }
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs WARBAND_CORPUS")]
fn walkers_on_the_maps_of_the_corpus_go_about_the_published_length() {
    for (grid, routes) in published_maps() {
        let mut navigator = Navigator::default();
        let mut walked = 0.0;
        let mut published = 0.0;
        for (n, &(from, to, length)) in routes.iter().enumerate().step_by(9) {
            let trip = (n % 2 == 0).then(Trip::default);
            walked += walk(&mut navigator, &grid, Class::FOOT, from.centre(), to.centre(), trip);
            published += length;
        }
        println!("walked over published: {}", walked / published);
        assert!(walked < published * 1.05);
    }
}
