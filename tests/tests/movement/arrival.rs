//! A move is done if its target can be reached, and fails, with a reason, if it cannot.

use warband::space::{Area, Cell, Grid, MapTransform, Terrain};
use warband::{Reason, Steer, Vec2, math};

use crate::ground::{Dice, build, flood, gap, movers, open_cells, run_to_end, set_goal};

const CELL: Vec2 = Vec2::new(1.0, 1.0);
const TO_GOAL: &str = r#""do": {"handler": "move", "args": {"to": "goal"}}"#;

fn to_hall(range: f32) -> String {
    format!(r#""do": {{"handler": "move", "args": {{"to": "nearest(by_tag('hall'))", "stop_distance": {range}}}}}"#)
}

fn any_motion(dice: &mut Dice) -> String {
    let speed = dice.pick(&[2, 3, 8, 25]);
    let separation = dice.pick(&[0.0, 0.8, 2.0]);
    let turn_rate = dice.pick(&["null", "null", "45", "180"]);
    let acceleration = dice.pick(&["null", "null", "2", "10"]);
    format!(
        r#"{{"speed": {speed}, "separation": {separation}, "turn_rate": {turn_rate}, "acceleration": {acceleration}}}"#
    )
}

fn check_random_moves(seeds: impl Iterator<Item = u64>) {
    let mut outcomes = [0; 2];
    for seed in seeds {
        let mut dice = Dice::new(seed);
        let range = dice.pick(&[0.1, 0.5, 2.0, 5.0]);
        let motion = any_motion(&mut dice);
        let mut trial = movers(&to_hall(range), &motion, Some(dice.map(24)));
        let centre = dice.point(-3.0, 27.0);
        let size = dice.pick(&[[0, 0], [0, 0], [1, 1], [2, 4], [5, 5], [19, 3]]);
        build(&mut trial, centre, size);
        let hall = (centre, Vec2::new(size[0] as f32, size[1] as f32));
        let grid = trial.engine.map().unwrap().clone();
        let open = open_cells(&grid);
        let starts = [(); 4].map(|()| dice.pick(&open));
        let units = starts.map(|start| trial.spawn("unit", start.centre()));

        // Walls may keep a mover out of range. It must then touch a building, or get within 8 cells of a bare point.
        let is_in_wall = grid.area().contains(Cell::at(centre)) && grid.terrain(Cell::at(centre)) != Terrain::Ground;
        let allowed = if is_in_wall { math::max(range, if size == [0, 0] { 8.0 } else { 0.75 }) } else { range };
        let mut stopped_at = [Vec2::MISSING; 4];
        for _ in 0..30 * 240 {
            let before = trial.field.positions.clone();
            trial.tick();
            for (unit, at) in units.iter().zip(&mut stopped_at).filter(|(_, at)| at.is_missing()) {
                if trial.engine.running(*unit).next().is_none() {
                    *at = before[*unit];
                }
            }
            if !stopped_at.iter().any(|at| at.is_missing()) {
                break;
            }
        }
        for ((unit, start), at) in units.into_iter().zip(starts).zip(stopped_at) {
            let gaps = flood(&grid, [start]).into_iter().map(|cell| gap((cell.centre(), CELL), hall));
            let least = gaps.fold(f32::INFINITY, math::min);
            if (least - allowed).abs() < 0.03 {
                continue;
            }
            let case =
                format!("seed {seed}: {motion} from {start:?} to {hall:?} within {range}; it can get to {least}");
            let expected = if least < allowed { Reason::Done } else { Reason::Failed };
            assert_eq!(
                trial.stops(unit).first().map(|stop| stop.2),
                Some(expected),
                "{case}; {:?}",
                trial.field.positions[unit]
            );
            // The tick after the mover stops reports it, and by then one with momentum has moved on.
            if expected == Reason::Done && motion.contains(r#""acceleration": null"#) {
                let wanted = if least + 0.03 < range { range } else { least + 0.55 };
                assert!(gap((at, Vec2::ZERO), hall) <= wanted + 1e-4, "{case}; it stopped at {at:?}");
            }
            outcomes[usize::from(expected == Reason::Done)] += 1;
        }
        let failed = units.iter().filter(|&&unit| trial.stops(unit)[0].2 == Reason::Failed).count();
        assert_eq!(trial.notices("no_route") + trial.notices("off_map"), failed, "seed {seed}");
    }
    assert!(outcomes.iter().all(|&count| count > 40), "{outcomes:?}");
}

#[test]
fn a_move_is_done_if_and_only_if_a_flood_fill_gets_in_range() {
    // In the last three, movers that have arrived press another against the corner of a wall.
    check_random_moves((0..120).chain([1005, 1130, 1418]));
}

#[test]
#[ignore = "slow suite"]
fn moves_agree_with_a_flood_fill_on_many_maps() {
    check_random_moves(120..2000);
}

#[test]
fn a_heavy_vehicle_brakes_for_a_door_in_the_wall_beside_it() {
    for (acceleration, stop_distance) in [(1, 0.1), (2, 5.0), (6, 3.0)] {
        let is_wall = |cell: Cell| cell.y == 10 && cell.x != 30;
        let grid = Grid::from_fn(64, 14, |cell| if is_wall(cell) { Terrain::Wall } else { Terrain::Ground });
        let go = format!(r#""do": {{"handler": "move", "args": {{"to": "goal", "stop_distance": {stop_distance}}}}}"#);
        let mut trial = movers(&go, &format!(r#"{{"speed": 25, "acceleration": {acceleration}}}"#), grid.ok());
        let truck = trial.spawn("unit", [0.5, 11.5]);
        set_goal(&mut trial, truck, Vec2::new(22.5, 0.5));
        let mut farthest = 0.0;
        while trial.stops(truck).is_empty() {
            trial.tick();
            farthest = math::max(farthest, trial.field.positions[truck].x);
        }
        assert_eq!(trial.stops(truck)[0].2, Reason::Done);
        assert!(farthest < 33.0, "at an acceleration of {acceleration} it ran on to {farthest}");
    }
}

#[test]
fn a_step_slides_along_a_wall_at_any_scale() {
    let mut grid = Grid::open(8, 8).unwrap();
    grid.set(Area::new(Cell::new(4, 0), 1, 8), Terrain::Wall);
    let mut trial = movers(TO_GOAL, "{}", Some(grid));
    trial.engine.set_map_transform(MapTransform::new(Vec2::new(-400.0, 0.0), 100.0).unwrap());
    let agent = trial.spawn("unit", [0.0, 0.0]);
    let steer = Steer { agent, velocity: Vec2::new(750.0, 750.0), facing: Vec2::ZERO };
    assert_eq!(trial.engine.step(&steer, Vec2::new(-100.0, 50.0)), Vec2::new(-75.0, 75.0));
    assert_eq!(trial.engine.step(&steer, Vec2::new(-12.5, 50.0)), Vec2::new(-12.5, 75.0));
}

#[test]
fn a_move_off_the_map_fails_and_says_so() {
    for to in [[500.0, 5.0], [-2.0, 5.0], [5.0, 33.0], [1e30, 1e10]] {
        let mut trial = movers(TO_GOAL, "{}", Some(Grid::open(32, 32).unwrap()));
        let unit = trial.spawn("unit", [5.0, 5.0]);
        set_goal(&mut trial, unit, to.into());
        assert_eq!(run_to_end(&mut trial, &[unit], 1), [Some(Reason::Failed)], "{to:?}");
        assert_eq!(trial.notices("off_map"), usize::from(to[0] < 1e30), "{to:?}");
    }
}

#[test]
fn a_crowd_arrives_at_a_building_of_any_size_by_its_id_or_its_place() {
    for seed in 0..16 {
        let mut dice = Dice::new(seed);
        let side = dice.pick(&[1, 4, 7, 21]);
        let motion = any_motion(&mut dice);
        let go = if seed % 2 == 0 { to_hall(0.5) } else { TO_GOAL.to_owned() };
        let mut trial = movers(&go, &motion, Some(Grid::open(48, 32).unwrap()));
        let centre = Vec2::new(30.5, 15.5);
        build(&mut trial, centre, [side, side]);
        let units: Vec<_> = (0..30).map(|_| trial.spawn("unit", dice.point(4.0, 8.0))).collect();
        units.iter().for_each(|&unit| set_goal(&mut trial, unit, centre));
        assert_eq!(run_to_end(&mut trial, &units, 90), [Some(Reason::Done); 30], "{side} {motion}");
    }
}

#[test]
fn a_vehicle_reaches_points_inside_its_turning_circle() {
    for seed in 0..48 {
        let mut dice = Dice::new(seed);
        let (speed, turn_rate) = (dice.pick(&[3, 8, 40]), dice.pick(&["15", "60", "720", "null"]));
        let motion = format!(
            r#"{{"speed": {speed}, "turn_rate": {turn_rate}, "acceleration": {}}}"#,
            dice.pick(&["1", "4", "null"])
        );
        let go = format!(
            r#""do": {{"handler": "path", "args": {{"path": "round", "reach": {}}}}}"#,
            dice.pick(&[0.0, 0.1, 0.5])
        );
        let mut trial = movers(&go, &motion, (seed % 2 == 0).then(|| Grid::open(64, 64).unwrap()));
        let truck = trial.spawn("unit", [5.5, 30.5]);
        assert_eq!(run_to_end(&mut trial, &[truck], 120), [Some(Reason::Done)], "{seed} {motion} {go}");
    }
}

#[test]
fn a_path_goes_on_past_a_point_in_a_wall() {
    let mut grid = Grid::open(64, 64).unwrap();
    grid.set(Area::new(Cell::new(39, 31), 3, 3), Terrain::Wall);
    let mut trial = movers(r#""do": {"handler": "path", "args": {"path": "round"}}"#, "{}", Some(grid));
    let unit = trial.spawn("unit", [35.5, 30.5]);
    assert_eq!(run_to_end(&mut trial, &[unit], 20), [Some(Reason::Done)]);
}

#[test]
fn going_in_circles_times_out() {
    let mut walled = Grid::open(64, 64).unwrap();
    walled.set(Area::new(Cell::new(40, 0), 1, 60), Terrain::Wall);
    for (map, goal) in [(None, [20.0, 20.0]), (None, [60.0, 20.0]), (Some(walled), [60.0, 20.0])] {
        let mut trial = movers(TO_GOAL, "{}", map);
        let unit = trial.spawn("unit", [30.0, 20.0]);
        set_goal(&mut trial, unit, goal.into());
        // The game's physics carries it round at its full speed, whatever it wants.
        for tick in 0..30 * 100 {
            trial.field.positions[unit] = Vec2::new(20.0, 20.0) + Vec2::from_angle(tick as f32 / 100.0) * 10.0;
            trial.tick();
        }
        assert_eq!(trial.stops(unit).first().map(|stop| stop.2), Some(Reason::TimedOut), "{goal:?}");
    }
}

#[test]
fn a_long_way_round_is_progress_and_so_is_a_chase() {
    let go = format!(r#""timeout": 3, {TO_GOAL}"#);
    // Between these walls the route winds to and fro, within sectors and across them.
    let winding = |cell: Cell| cell.y % 2 == 1 && cell.x != if cell.y % 4 == 1 { 39 } else { 0 };
    let maze = Grid::from_fn(40, 9, |cell| if winding(cell) { Terrain::Wall } else { Terrain::Ground });
    let mut trial = movers(&go, r#"{"speed": 1}"#, maze.ok());
    let unit = trial.spawn("unit", [0.5, 0.5]);
    set_goal(&mut trial, unit, Vec2::new(0.5, 8.5));
    trial.run_beside_restored(300, |_| {});
    assert_eq!(run_to_end(&mut trial, &[unit], 200), [Some(Reason::Done)]);

    let mut trial = movers(&go.replace(r#""goal""#, r#""nearest(by_tag('hall'))""#), "{}", None);
    let [quarry, unit] = [("hall", 5.0), ("unit", 0.0)].map(|(kind, x)| trial.spawn(kind, [x, 0.0]));
    for _ in 0..600 {
        trial.field.positions[quarry].x += 0.2;
        trial.tick();
    }
    assert_eq!(trial.stops(unit), []);
}

#[test]
fn a_unit_that_is_built_over_leaves_by_a_side_that_leads_on_and_never_through_an_older_wall() {
    let mut outcomes = [0; 2];
    for seed in 0..300 {
        let mut dice = Dice::new(seed);
        let before = dice.map(20);
        let motion = any_motion(&mut dice);
        let mut trial = movers(TO_GOAL, &motion, Some(before.clone()));
        let (centre, side) = (dice.point(2.0, 18.0), dice.pick(&[2, 3, 5]));
        let site = Area::around(centre, side, side);
        if site.cells().any(|cell| before.terrain(cell) != Terrain::Ground) {
            continue;
        }
        build(&mut trial, centre, [side, side]);
        let after = trial.engine.map().unwrap().clone();
        let goal = dice.pick(&open_cells(&after));
        let unit = trial.spawn("unit", dice.pick(&site.cells().collect::<Vec<_>>()).centre() + dice.point(-0.3, 0.3));
        set_goal(&mut trial, unit, goal.centre());
        let can_reach = flood(&before, site.cells()).contains(&goal);
        let expected = if can_reach { Reason::Done } else { Reason::Failed };
        assert_eq!(run_to_end(&mut trial, &[unit], 200), [Some(expected)], "seed {seed}: {motion}");
        outcomes[usize::from(can_reach)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
}
