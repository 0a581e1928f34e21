use warband_core::Vec2;
use warband_space::{Area, Cell, Grid, Hex, HexMap, Influence, InfluenceMap, RegionGraph, Spots, Spread, Terrain};

use crate::reference::{bytes, restored, two_rooms};

#[test]
fn a_steady_source_falls_off_with_each_step_and_fades_when_it_stops() {
    let grid = Grid::open(9, 9).unwrap();
    let hexes = HexMap(grid.foot());
    let source = Hex::new(4, 4);
    let mut influence = Influence::new(&hexes, 1);
    let threat = influence.add_layer("threat", Spread { spread: 0.5, decay: 0.5 });
    for _ in 0..10 {
        (0..2).for_each(|_| influence.stamp(&hexes, threat, source, 512.0));
        influence.stamp(&hexes, threat, source, f32::NAN);
        influence.update(&hexes);
    }
    for hex in grid.area().cells().map(|cell| Hex::new(cell.x, cell.y)) {
        assert_eq!(influence.get(&hexes, threat, hex), 1024.0 / (1 << (2 * hex.distance(source))) as f32);
    }
    influence.update(&hexes);
    assert_eq!(influence.get(&hexes, threat, source), 512.0);
    (0..40).for_each(|_| influence.update(&hexes));
    assert!(influence.values(threat).iter().all(|&value| value == 0.0));
}

#[test]
fn equal_and_opposite_sources_cancel_midway_between_regions() {
    let chain = RegionGraph::try_from(vec![vec![(1, 1.0)], vec![(2, 1.0)], vec![]]).unwrap();
    let mut influence = Influence::new(&chain, 2);
    let control = influence.add_layer("control", Spread::default());
    for _ in 0..20 {
        influence.stamp(&chain, control, 0, 1.0);
        influence.stamp(&chain, control, 2, -1.0);
        (0..2).for_each(|_| influence.update(&chain));
    }
    assert_eq!(influence.values(control), [1.0, 0.0, -1.0]);
}

/// Two sides stamp for forty periods, from (10, 22) and (54, 22).
fn contest(grid: &Grid, map: &mut InfluenceMap, period: u32, mut between_ticks: impl FnMut(&mut InfluenceMap)) {
    let layers = ["red", "blue"].map(|name| map.add_layer(name, Spread::default()));
    for tick in 0..40 * period {
        if tick % period == 0 {
            map.stamp_disc(layers[0], Vec2::new(10.0, 22.0), 9.0, 5.0);
            map.stamp_disc(layers[1], Vec2::new(54.0, 22.0), 9.0, 5.0);
        }
        map.update(grid.foot());
        between_ticks(map);
    }
}

#[test]
fn neither_the_period_nor_a_restore_changes_the_values() {
    let grid = two_rooms(4);
    let [mut quick, mut slow, mut broken] = [1, 7, 7].map(|period| InfluenceMap::new(grid.foot(), 4, period));
    contest(&grid, &mut quick, 1, |_| ());
    contest(&grid, &mut slow, 7, |_| ());
    contest(&grid, &mut broken, 7, |map| *map = restored(map));
    let red = quick.layer("red").unwrap();
    assert!(grid.area().cells().all(|cell| quick.get(red, cell.centre()) == slow.get(red, cell.centre())));
    assert!(bytes(&slow) == bytes(&broken));
}

#[test]
fn influence_stops_at_a_wall_and_forms_a_front_once_it_falls() {
    let mut grid = two_rooms(0);
    let mut map = InfluenceMap::new(grid.foot(), 4, 3);
    let mut front = Vec::new();
    contest(&grid, &mut map, 3, |_| ());
    let sides = ["red", "blue"].map(|name| map.layer(name).unwrap());
    assert!(map.get(sides[0], Vec2::new(30.0, 22.0)) > 0.0 && map.get(sides[0], Vec2::new(40.0, 22.0)) == 0.0);
    assert!(map.uphill(sides[0], Vec2::new(26.0, 22.0)).x < -0.99);

    grid.set(Area::new(Cell::new(32, 0), 1, 44), Terrain::Ground);
    contest(&grid, &mut map, 3, |_| ());
    let everywhere = Spots { radius: f32::INFINITY, count: 99, spacing: 0.0 };
    map.front_line(grid.foot(), sides, Vec2::new(10.0, 22.0), &everywhere, &mut front);
    assert!(front.len() == 11 && front[0].y == 22.0 && front.iter().all(|spot| spot.x == 30.0), "{front:?}");
}
