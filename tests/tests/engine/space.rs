//! Stock fetchers and motions, with and without a map.

use warband::space::{Cell, Grid, Terrain};
use warband::{Config, Entity, Random, Reason, Vec2};
use warband_tests::{Field, Trial};

const WALL: [&str; 5] = ["....#.....", "....#.....", "....#..###", "....#..#.#", ".......###"];

fn walker(body: &str, motion: &str) -> (Trial, Entity) {
    let mut trial = Trial::new(&format!(
        r#"{{"actions": {{"go": {{"do": {body}, "cooldown": 1000}}}}, "brains": {{"unit": {{"actions": ["go"], "motion": {motion}}}}},
            "objects": {{"post": {{}}}}, "paths": {{"beat": [[3, 0.5], [3, 3], [0.5, 3]]}}}}"#
    ));
    let unit = trial.spawn("unit", [0.5, 0.5]);
    (trial, unit)
}

/// What a fetcher lists for the first of these entities, each of a kind, at a place, on a side.
fn fetched(contexts: &str, map: Option<&[&str]>, entities: &[(&str, Vec2, u64)]) -> Vec<warband::Context> {
    let listed = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let (mut registry, log) = (Field::registry(), listed.clone());
    registry.fetcher("log", move |_, _, query, _| log.lock().unwrap().push(*query.context()));
    let json = format!(
        r#"{{"actions": {{"look": {{"contexts": {{{contexts}, "each": "log"}}, "do": "done"}}}}, "brains": {{"me": {{"actions": ["look"]}}}},
            "objects": {{"oak": {{"tags": ["tree"]}}, "elm": {{"tags": ["tree"]}}, "rock": {{}}}}}}"#
    );
    let mut trial = Trial::with(&json, &registry, Config::default());
    map.inspect(|rows| trial.engine.set_map(Grid::from_rows(rows).unwrap()).unwrap());
    for &(kind, at, side) in entities {
        let entity = trial.spawn(kind, at);
        trial.field.sides[entity] = Entity(side);
    }
    trial.tick();
    listed.lock().unwrap().clone()
}

#[test]
fn neighbour_fetchers_list_what_measuring_everyone_would() {
    for (seed, count, sides) in [(1, 20, 2), (2, 400, 3), (3, 400, 40)] {
        let draw = |index: u64| Random::new(seed).with(index);
        let entity = |index| {
            let kind = if index == 0 { "me" } else { ["oak", "elm", "rock"][draw(index).below(3) as usize] };
            (
                kind,
                Vec2::new(draw(index).with(1).unit(), draw(index).with(2).unit()) * 30.0,
                draw(index).with(3).below(sides).into(),
            )
        };
        let all: Vec<_> = (0..count).map(entity).collect();
        let distance = |id: &Entity| all[*id].1.distance(all[0].1);
        type Wanted<'a> = &'a dyn Fn(&Entity) -> bool;
        let cases: [(&str, Wanted<'_>); 4] = [
            (r#""fetch": "within", "range": 15"#, &|_| true),
            (r#""fetch": "by_tag", "tag": "tree", "within": 15"#, &|&id| all[id].0 != "rock"),
            (r#""fetch": "strangers", "within": 15"#, &|&id| all[id].2 != all[0].2),
            (r#""fetch": "strangers", "tag": "elm", "within": 15, "where": "target.x > 9""#, &|&id| {
                all[id].2 != all[0].2 && all[id].0 == "elm" && all[id].1.x > 9.0
            }),
        ];
        for (contexts, wanted) in cases {
            let mut expected: Vec<_> = (1..count).map(Entity).filter(|id| distance(id) <= 15.0 && wanted(id)).collect();
            let targets =
                |contexts: &str| fetched(contexts, None, &all).iter().map(|context| context.target).collect::<Vec<_>>();
            let mut found = targets(contexts);
            found.sort();
            assert_eq!(found, expected, "{contexts}");
            expected.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
            expected.truncate(3);
            assert_eq!(targets(&format!(r#"{contexts}, "nearest": 3"#)), expected, "{contexts}");
        }
    }
}

#[test]
fn the_nearest_of_a_scarce_tag_are_those_that_measuring_each_would_give() {
    let entity = |index: u64| {
        let kind = if index == 0 { "me" } else { ["rock", "oak"][usize::from(index % 33 == 1)] };
        let draw = Random::new(7).with(index);
        (kind, Vec2::new(draw.with(1).unit(), draw.with(2).unit()) * 30.0, index % 2)
    };
    let all: Vec<_> = (0..1000).map(entity).collect();
    let mut oaks: Vec<_> = (1..1000).step_by(33).map(Entity).collect();
    oaks.sort_by(|&a, &b| all[a].1.distance(all[0].1).total_cmp(&all[b].1.distance(all[0].1)));
    for (fetcher, least_x) in [("by_tag", 0.0), ("by_tag", 27.0), ("strangers", 15.0), ("by_tag", 99.0)] {
        let contexts = format!(r#""fetch": "{fetcher}", "tag": "tree", "nearest": 4, "where": "target.x > {least_x}""#);
        let found: Vec<_> = fetched(&contexts, None, &all).iter().map(|context| context.target).collect();
        let is_wanted = |&id: &Entity| all[id].1.x > least_x && (fetcher == "by_tag" || all[id].2 != all[0].2);
        assert_eq!(found, oaks.iter().copied().filter(is_wanted).take(4).collect::<Vec<_>>(), "{contexts}");
    }
}

#[test]
fn walls_hide_things_and_leave_fewer_adjacent_cells() {
    let entities = [("me", Vec2::new(3.5, 0.5), 0), ("oak", Vec2::new(5.5, 0.5), 0), ("elm", Vec2::new(0.5, 3.5), 0)];
    assert_eq!(fetched(r#""fetch": "in_view""#, Some(&WALL), &entities), [Entity(2).into()]);
    assert_eq!(fetched(r#""fetch": "adjacent""#, Some(&WALL), &entities).len(), 3);
    assert_eq!(fetched(r#""fetch": "adjacent""#, None, &entities).len(), 8);
    assert_eq!(fetched(r#""fetch": "self""#, None, &entities), [Entity(0).into()]);
}

#[test]
fn cover_flanks_and_sites_are_places_that_suit() {
    let (me, enemy) = ([("me", Vec2::new(5.5, 4.5), 0)], Vec2::new(9.5, 0.5));
    let grid = Grid::from_rows(&WALL).unwrap();
    let places = |contexts| {
        Some(fetched(contexts, Some(&WALL), &me))
            .filter(|all| !all.is_empty())
            .expect(contexts)
            .into_iter()
            .map(|it| it.place)
    };
    assert!(places(r#""fetch": "cover", "from": [9.5, 0.5]"#).all(|place| !grid.in_sight(place, enemy)));
    assert!(
        places(r#""fetch": "flanks", "enemy": [1.5, 2.5], "range": 2"#)
            .all(|place| grid.in_sight(place, Vec2::new(1.5, 2.5)))
    );
    assert!(places(r#""fetch": "sites", "size": 2"#).all(|place| place.x < 4.0));
}

#[test]
fn movement_goes_on_between_runs_of_its_handler_at_the_kinds_speed() {
    let (mut trial, unit) = walker(r#"{"handler": "move", "args": {"to": [30.5, 0.5]}}"#, r#"{"speed": 6}"#);
    trial.run(10);
    assert!((trial.field.positions[unit].x - 2.5).abs() < 1e-4);
    trial.run(200);
    assert!(matches!(trial.stops(unit)[..], [(148..=150, "go", Reason::Done)]), "{:?}", trial.stops(unit));
    assert!(trial.tick().steering().is_empty());
}

#[test]
fn a_mover_finds_its_way_round_a_wall_and_refuses_what_it_cannot_reach() {
    for (to, reason, by) in [([8.5, 0.5], Reason::Done, 200), ([8.5, 3.5], Reason::Failed, 1)] {
        let (mut trial, unit) = walker(&format!(r#"{{"handler": "move", "args": {{"to": {to:?}}}}}"#), "{}");
        trial.engine.set_map(Grid::from_rows(&WALL).unwrap()).unwrap();
        trial.run_beside_restored(by + 1, |_| {});
        assert_eq!(trial.stops(unit)[0].2, reason);
        assert_eq!(trial.field.positions[unit].distance(to.into()) <= 0.5, reason == Reason::Done);
    }
}

#[test]
fn a_mover_reaches_a_spot_on_which_another_is_standing() {
    for offset in 0..40 {
        let (mut trial, unit) =
            walker(r#"{"handler": "move", "args": {"to": [5, 0.5], "stop_distance": 0.3}}"#, r#"{"separation": 1.5}"#);
        let sitter = trial.spawn("unit", [5.0, 0.5]);
        trial.field.positions[unit].x += offset as f32 * 0.05;
        trial.run(150);
        assert_eq!([unit, sitter].map(|it| trial.stops(it).first().map(|stop| stop.2)), [Some(Reason::Done); 2]);
    }
}

#[test]
fn a_door_that_closes_fails_the_move() {
    let (mut trial, unit) = walker(r#"{"handler": "move", "args": {"to": [8.5, 0.5]}}"#, "{}");
    trial.engine.set_map(Grid::from_rows(&WALL).unwrap()).unwrap();
    trial.run(10);
    trial.engine.set_terrain(Cell::new(4, 4), Terrain::Wall).unwrap();
    trial.run(40);
    assert_eq!(trial.stops(unit)[0].2, Reason::Failed);
}

#[test]
fn a_long_march_does_not_time_out_and_a_stuck_one_does() {
    for (is_stuck, stops) in [(false, 0), (true, 1)] {
        let (mut trial, unit) = walker(r#"{"handler": "move", "args": {"to": [500, 0.5]}}"#, "{}");
        for _ in 0..1100 {
            trial.tick();
            trial.field.positions[unit].x *= f32::from(!is_stuck);
        }
        assert_eq!(trial.stops(unit).iter().filter(|stop| stop.2 == Reason::TimedOut).count(), stops);
    }
}

#[test]
fn each_body_motion_does_what_it_says() {
    let trail = |body: &str| {
        let (mut trial, unit) = walker(body, "{}");
        let trail: Vec<_> = (0..400).map(|_| (trial.tick(), trial.field.positions[unit]).1).collect();
        (trail, trial.stops(unit).first().map(|stop| stop.2))
    };
    let (fled, reason) = trail(r#"{"handler": "flee", "args": {"from": [0, 0], "safe_distance": 9}}"#);
    assert!((9.0..9.2).contains(&fled[399].length()) && reason == Some(Reason::Done));
    let (kept, reason) = trail(r#"{"handler": "maintain_distance", "args": {"from": [20, 0], "min": 4, "max": 5}}"#);
    assert!((4.0..=5.0).contains(&kept[399].distance(Vec2::new(20.0, 0.0))) && reason.is_none());
    let (strolled, _) = trail(r#"{"handler": "wander", "args": {"radius": 4}}"#);
    assert!(strolled.iter().all(|at| at.length() < 5.5) && strolled.iter().any(|at| at.length() > 2.0));
    let (walked, reason) = trail(r#"{"handler": "path", "args": {"path": "beat"}}"#);
    let first_near = |point: [f32; 2]| walked.iter().position(|at| at.distance(point.into()) <= 0.5).unwrap();
    assert!([[3.0, 0.5], [3.0, 3.0], [0.5, 3.0]].map(first_near).is_sorted() && reason == Some(Reason::Done));
    let (looped, reason) = trail(r#"{"handler": "path", "args": {"path": "beat", "end": "loop"}}"#);
    assert!(looped[300..].iter().any(|at| at.y < 1.0) && reason.is_none());
    assert_eq!(trail(r#"{"handler": "move", "args": {"to": [50, 0], "abort_distance": 20}}"#).1, Some(Reason::Failed));
}

#[test]
fn acceleration_and_head_turns_are_limited() {
    let (mut trial, _) = walker(r#"{"handler": "move", "args": {"to": [50, 0.5]}}"#, r#"{"acceleration": 3}"#);
    trial.run(14);
    assert!((trial.tick().steering()[0].velocity.x - 1.5).abs() < 1e-4);
    let (mut trial, _) = walker(r#"{"handler": "watch", "args": {"at": [0.5, 9]}}"#, r#"{"head_turn_rate": 90}"#);
    let facings: Vec<_> = (0..40).map(|_| trial.tick().steering()[0].facing.angle().to_degrees().round()).collect();
    assert_eq!((facings[14], facings[39]), (45.0, 90.0));
}

#[test]
fn a_cancelled_motion_stops() {
    let (mut trial, unit) = walker(r#"{"handler": "move", "args": {"to": [50, 0.5]}}"#, "{}");
    trial.run(5);
    trial.engine.cancel(unit).unwrap();
    assert_eq!(trial.tick().steering()[0].velocity, Vec2::ZERO);
}

#[test]
fn influence_spreads_from_each_side_and_meets_at_the_front() {
    let mut trial = Trial::new(
        r#"{"influence": {"control": {"from": "unit", "amount": "a", "block": 4, "period": 0.1}},
            "actions": {"hold": {"contexts": {"fetch": "front", "influence": "control", "nearest": 1},
                                 "considerations": ["influence('control', self) > rival_influence('control', self)"], "do": "hold"}},
            "brains": {"unit": {"actions": ["hold"]}}}"#,
    );
    trial.engine.set_map(Grid::open(64, 8).unwrap()).unwrap();
    let units = [2.0, 62.0].map(|x| trial.spawn("unit", [x, 2.0]));
    for (side, unit) in (0..).zip(units) {
        trial.field.sides[unit] = Entity(side);
        trial.field.set(unit, "a", 10.0);
    }
    trial.run_beside_restored(120, |_| {});
    let fronts = units.map(|unit| trial.engine.running(unit).next().unwrap().context.place.x);
    assert_eq!(fronts, [30.0, 34.0]);
    assert_eq!(trial.engine.influence("control", Vec2::new(2.0, 2.0)).unwrap().next(), Some((Entity(0), 10.0)));
}

#[test]
fn each_question_between_ticks_sees_the_world_as_it_is_then() {
    let mut trial = Trial::new(r#"{"objects": {"unit": {}}, "expressions": {"near": "count(within(5))"}}"#);
    let units = [0.0, 1.0].map(|x| trial.spawn("unit", [x, 0.0]));
    for (x, near) in [(1.0, 1.0), (50.0, 0.0), (2.0, 1.0)] {
        trial.field.positions[units[1]].x = x;
        assert_eq!(trial.engine.evaluate(&trial.field, "near", units[0]), Ok(f32::into(near)));
        assert_eq!(trial.engine.evaluate_each(&trial.field, "near", &units), Ok(vec![near.into(); 2]));
    }
}

#[test]
fn the_nearest_by_tag_is_found_among_the_games_entities_and_the_engines_squads_alike() {
    for (kinds, is_squad_nearer) in [(["post", "squad"], true), (["squad", "post"], true), (["squad", "post"], false)] {
        let specs = r#"{"objects": {"unit": {}, "FIRST": {"tags": ["base"]}, "SECOND": {"tags": ["base"]}},
            "actions": {"go": {"contexts": {"fetch": "by_tag", "tag": "base", "nearest": 1}, "do": "hold"}},
            "brains": {"scout": {"actions": ["go"]}}}"#;
        let mut trial = Trial::new(&specs.replace("FIRST", kinds[0]).replace("SECOND", kinds[1]));
        let [scout, post] = [("scout", 0.0), ("post", 10.0)].map(|(kind, x)| trial.spawn(kind, [x, 0.0]));
        let unit = trial.spawn("unit", [if is_squad_nearer { 5.0 } else { 20.0 }, 0.0]);
        let squad = trial.engine.form_squad("squad", None, &[unit]).unwrap();
        trial.tick();
        let target = trial.engine.running(scout).next().unwrap().context.target;
        assert_eq!(target, if is_squad_nearer { squad } else { post });
    }
}
