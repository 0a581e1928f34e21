//! Units that step from cell to cell never share a cell, and get past each other wherever there is room to.

use std::collections::BTreeSet;

use warband::space::{Cell, Grid, Terrain};
use warband::{Config, Entity, Reason, Vec2};
use warband_tests::Trial;

use crate::ground::{Dice, flood, open_cells, registry, set_goal};

/// A tile game in which a unit stays in its cell for the several ticks of a step, and then jumps.
struct TileGame {
    trial: Trial,
    /// By entity: the cell that it is entering, and the ticks left.
    steps: Vec<Option<(Cell, u32)>>,
}

/// Units go once to their `goal`. `health` is a unit's speed.
fn specs(directions: u32, go: &str) -> String {
    format!(
        r#"{{"actions": {{"go": {{"cooldown": 10000, "timeout": 20, "do": {go}}}}},
            "brains": {{"idler": {{"motion": {{"steps": {directions}, "speed": "health"}}}},
                        "unit": {{"extends": "idler", "actions": ["go"]}},
                        "sentry": {{"motion": {{"steps": {directions}, "yields": false}}}}}},
            "objects": {{"rock": {{"motion": {{"steps": 4, "speed": 0}}}}}}}}"#
    )
}

const TO_GOAL: &str = r#"{"handler": "move", "args": {"to": "goal"}}"#;

impl TileGame {
    fn new(grid: Grid, specs: &str) -> Self {
        let mut trial = Trial::with(specs, &registry(), Config::default());
        trial.engine.set_map(grid).unwrap();
        Self { trial, steps: Vec::new() }
    }

    /// A unit starts at each capital letter and goes to its small one, or else to the next capital's start. `i` is an
    /// idler, `s` a sentry, `e` an enemy idler and `r` a rock. Gives the units with their goals.
    fn drawn(rows: &[&str], go: &str) -> (Self, Vec<(Entity, Cell)>) {
        let symbol = |cell: Cell| rows[cell.y as usize].as_bytes()[cell.x as usize];
        let terrain = |cell| if symbol(cell) == b'#' { Terrain::Wall } else { Terrain::Ground };
        let grid = Grid::from_fn(rows[0].len() as u32, rows.len() as u32, terrain).unwrap();
        let find = |wanted| grid.area().cells().find(|&cell| symbol(cell) == wanted);
        let mut game = Self::new(grid.clone(), &specs(4, go));
        let mut units = Vec::new();
        for (letter, start) in (b'A'..=b'D').filter_map(|letter| Some((letter, find(letter)?))) {
            let goal = find(letter.to_ascii_lowercase()).or(find(letter + 1)).or(find(b'A')).unwrap();
            units.push((game.add("unit", start, 3.0 + f32::from(letter % 3) * 3.0, goal), goal));
        }
        for (letter, kind) in [(b'i', "idler"), (b'e', "idler"), (b's', "sentry"), (b'r', "rock")] {
            for cell in grid.area().cells().filter(|&cell| symbol(cell) == letter) {
                let other = game.add(kind, cell, 5.0, cell);
                game.trial.field.sides[other] = Entity((letter == b'e').into());
            }
        }
        (game, units)
    }

    fn add(&mut self, kind: &str, at: Cell, speed: f32, goal: Cell) -> Entity {
        let unit = self.trial.spawn(kind, at.centre());
        self.trial.field.set(unit, "health", speed);
        self.trial.field.sides[unit] = Entity(0);
        set_goal(&mut self.trial, unit, goal.centre());
        self.steps.push(None);
        unit
    }

    fn cell(&self, unit: Entity) -> Cell {
        Cell::at(self.trial.field.positions[unit])
    }

    /// Runs a tick. It panics if a unit is sent into a wall, or into a cell that another is in or is entering.
    fn tick(&mut self) {
        let report = self.trial.engine.tick(&self.trial.field);
        self.trial.events.extend(report.events().map(|event| (report.tick(), event.clone())));
        for steer in report.steering().iter().filter(|steer| steer.velocity != Vec2::ZERO) {
            let sign = |part: f32| i32::from(part > 0.0) - i32::from(part < 0.0);
            let to = self.cell(steer.agent).offset((sign(steer.velocity.x), sign(steer.velocity.y)));
            if let Some((entering, _)) = self.steps[steer.agent] {
                assert_eq!(to, entering, "a step under way was changed");
                continue;
            }
            assert_eq!(self.trial.engine.map().unwrap().terrain(to), Terrain::Ground);
            assert!(self.trial.field.entities().all(|other| self.cell(other) != to), "{to:?} is taken");
            assert!(self.steps.iter().flatten().all(|step| step.0 != to), "{to:?} is being entered");
            self.steps[steer.agent] = Some((to, (30.0 / self.trial.field.get(steer.agent, "health")) as u32));
        }
        for (position, step) in self.trial.field.positions.iter_mut().zip(&mut self.steps) {
            match step {
                Some((to, ..=1)) => (*position, *step) = (to.centre(), None),
                Some((_, left)) => *left -= 1,
                None => {}
            }
        }
    }

    /// Runs until every unit has stopped, and gives why and where each did.
    fn run(&mut self, units: &[(Entity, Cell)]) -> Vec<(Reason, Cell)> {
        let mut ends = vec![None; units.len()];
        for _ in 0..30 * 600 {
            let cells: Vec<Cell> = units.iter().map(|&(unit, _)| self.cell(unit)).collect();
            let seen = self.trial.events.len();
            self.tick();
            if self.trial.events.len() > seen {
                for (index, &(unit, _)) in units.iter().enumerate() {
                    ends[index] = ends[index].or(self.trial.stops(unit).first().map(|stop| (stop.2, cells[index])));
                }
            }
            if !ends.contains(&None) {
                break;
            }
        }
        ends.into_iter().map(|end| end.expect("a move went on for ever")).collect()
    }

    fn assert_all_arrive(&mut self, units: &[(Entity, Cell)], case: &str) {
        let ends = self.run(units);
        // A move is reported a tick after it ends, when the unit may have begun to give way but has not left.
        let expected: Vec<_> = units.iter().map(|&(_, goal)| (Reason::Done, goal)).collect();
        assert_eq!(ends, expected, "{case}");
    }
}

#[test]
fn units_pass_each_other_in_corridors_and_dead_ends() {
    let cases: [&[&str]; 9] = [
        &["..########..", "bA........Ba", "..########.."],
        &["c.########.a", "dAB......CDb", "..########.."],
        &["#####.######", "A..........B"],
        &["..######", "....AB..", "..######"],
        &["AB", ".."],
        &["AB", "DC"],
        &["..########..", "A...i.ii...a", "..########.."],
        &["...#####", "A....iia", "...#####"],
        &["...#####", "cbaCAB..", "...#####"],
    ];
    for rows in cases {
        let (mut game, units) = TileGame::drawn(rows, TO_GOAL);
        // Four units in four cells have no room at all.
        if rows == ["AB", "DC"] {
            assert!(game.run(&units).iter().all(|end| end.0 == Reason::TimedOut));
            continue;
        }
        game.assert_all_arrive(&units, &rows.join("\n"));
    }
}

#[test]
fn two_units_that_swap_in_a_corridor_both_end_where_they_were_sent() {
    let (mut game, units) = TileGame::drawn(&["..######", "....AB..", "..######"], TO_GOAL);
    game.run(&units);
    assert!(units.iter().all(|&(unit, goal)| game.cell(unit) == goal));
}

#[test]
fn what_will_not_give_way_is_walked_round_or_waited_for_and_never_moved() {
    for (blocker, in_corridor) in [("s", Reason::TimedOut), ("e", Reason::TimedOut), ("r", Reason::Failed)] {
        for (second_row, expected) in [(".....", Reason::Done), ("#####", in_corridor)] {
            let (mut game, units) = TileGame::drawn(&[&format!("A.{blocker}.a"), second_row], TO_GOAL);
            assert_eq!(game.run(&units)[0].0, expected, "{blocker} {second_row}");
            assert_eq!(game.cell(Entity(1)), Cell::new(2, 0));
            assert_eq!(game.trial.notices("no_route"), usize::from(expected == Reason::Failed));
        }
    }
}

#[test]
fn units_that_go_to_one_target_end_in_different_cells_beside_it() {
    let go = r#"{"handler": "move", "args": {"to": "nearest(by_tag('rock'))", "stop_distance": 1}}"#;
    let (mut game, units) = TileGame::drawn(&[".........", "AB.......", "CD....r..", ".........", "........."], go);
    assert!(game.run(&units).iter().all(|end| end.0 == Reason::Done));
    let cells: BTreeSet<Cell> = units.iter().map(|&(unit, _)| game.cell(unit)).collect();
    assert_eq!(cells, [(5, 2), (7, 2), (6, 1), (6, 3)].map(|(x, y)| Cell::new(x, y)).into());
}

#[test]
fn a_fleeing_unit_steps_too() {
    let go = r#"{"handler": "flee", "args": {"from": [0.5, 0.5], "safe_distance": 6}}"#;
    let (mut game, units) = TileGame::drawn(&[".A.#....", "........", "........"], go);
    let (reason, cell) = game.run(&units)[0];
    assert!(reason == Reason::Done && cell.x == 6, "{reason} {cell:?}");
}

#[test]
fn a_cell_that_the_game_says_is_being_entered_is_kept_clear() {
    let mut registry = registry();
    registry.attribute("entering", |_, of| (of == Entity(1)).then_some(Vec2::new(2.5, 1.5)));
    let mut trial = Trial::with(&specs(4, TO_GOAL), &registry, Config::default());
    trial.engine.set_map(Grid::open(5, 3).unwrap()).unwrap();
    let mut game = TileGame { trial, steps: Vec::new() };
    let unit = game.add("unit", Cell::new(0, 1), 10.0, Cell::new(4, 1));
    game.add("rock", Cell::new(2, 0), 0.0, Cell::new(0, 0));
    let trail: Vec<Cell> = (0..60).map(|_| (game.tick(), game.cell(unit)).1).collect();
    assert!(!trail.contains(&Cell::new(2, 1)) && trail.contains(&Cell::new(4, 1)));
}

/// Rooms joined by corridors one cell wide, with dead ends, and units and idlers all over them.
fn random_crowd(seed: u64, directions: u32) -> (TileGame, Vec<(Entity, Cell)>) {
    let mut dice = Dice::new(seed);
    let is_open = |cell: Cell| (cell.x < 4 && cell.y < 4) || cell.x % 4 == 1 || cell.y % 4 == 1;
    let mut grid = Grid::from_fn(14, 14, |cell| if is_open(cell) { Terrain::Ground } else { Terrain::Wall }).unwrap();
    (0..5).for_each(|_| grid.set(Cell::at(dice.point(4.0, 14.0)), Terrain::Wall));
    let mut starts: Vec<Cell> = flood(&grid, [Cell::new(0, 0)]).into_iter().collect();
    let mut goals = starts.clone();
    let mut game = TileGame::new(grid, &specs(directions, TO_GOAL));
    let mut units = Vec::new();
    for index in 0..2 + dice.below(12) {
        let [start, goal] = [&mut starts, &mut goals].map(|all| all.swap_remove(dice.below(all.len() as u32) as usize));
        let is_idle = index % 4 == 3;
        let unit = game.add(if is_idle { "idler" } else { "unit" }, start, dice.pick(&[5.0, 10.0, 15.0]), goal);
        units.extend((!is_idle).then_some((unit, goal)));
    }
    (game, units)
}

fn check_crowds(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let (mut game, units) = random_crowd(seed, if seed % 4 == 0 { 8 } else { 4 });
        game.assert_all_arrive(&units, &format!("seed {seed}"));
    }
}

#[test]
fn crowds_in_corridors_all_arrive_and_never_collide() {
    check_crowds(0..100);
}

#[test]
#[ignore = "slow suite"]
fn crowds_arrive_on_many_maps() {
    check_crowds(100..2000);
}

#[test]
fn a_lone_unit_arrives_if_and_only_if_a_flood_fill_does() {
    for seed in 0..60 {
        let mut dice = Dice::new(seed);
        let grid = dice.map(20);
        let [start, goal] = [(); 2].map(|()| dice.pick(&open_cells(&grid)));
        let mut game = TileGame::new(grid.clone(), &specs(dice.pick(&[4, 8]), TO_GOAL));
        let unit = game.add("unit", start, 15.0, goal);
        let expected =
            if flood(&grid, [start]).contains(&goal) { (Reason::Done, goal) } else { (Reason::Failed, start) };
        assert_eq!(game.run(&[(unit, goal)]), [expected], "seed {seed}");
    }
}

#[test]
fn units_that_glide_between_cells_arrive_too_and_a_restored_run_is_the_same() {
    for seed in 0..6 {
        let (TileGame { mut trial, .. }, units) = random_crowd(seed, if seed % 2 == 0 { 8 } else { 4 });
        trial.run_beside_restored(60, |_| {});
        for _ in 0..30 * 60 {
            trial.tick();
            let cells: BTreeSet<Cell> = trial.field.positions.iter().map(|&at| Cell::at(at)).collect();
            assert_eq!(cells.len(), trial.field.positions.len(), "seed {seed}");
        }
        assert!(
            units.iter().all(|&(unit, _)| trial.stops(unit).first().is_some_and(|it| it.2 == Reason::Done)),
            "{seed}"
        );
    }
}

#[test]
fn steps_that_cannot_work_are_refused() {
    assert!(Trial::errors(r#"{"brains": {"u": {"motion": {"steps": 6}}}}"#).contains("must be 4 or 8"));
    assert!(Trial::errors(r#"{"brains": {"u": {"motion": {"steps": 4, "turn_rate": 9}}}}"#).contains("cannot be used"));
}
