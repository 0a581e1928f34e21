//! Range and sight are measured to a thing's edge.

use warband::space::{Area, Cell, Grid, Terrain};
use warband::{Config, Entity, Event, Value, Vec2, math};
use warband_tests::Trial;

use crate::ground::{Dice, build, gap, registry, set_size};

/// A looker and `count` halls, some with a size, with the distance from the looker to each.
fn scatter(trial: &mut Trial, seed: u64, count: usize) -> (Entity, Vec<(Entity, f32)>) {
    let mut dice = Dice::new(seed);
    let mut add = |kind, has_size: bool| {
        let (at, size) = (dice.point(0.0, 60.0), dice.point(0.0, 9.0) * f32::from(has_size));
        let entity = trial.spawn(kind, at);
        set_size(trial, entity, size);
        (entity, (at, size))
    };
    let (me, body) = add("looker", seed % 2 == 1);
    (me, (0..count).map(|index| add("hall", index % 3 == 0)).map(|(hall, other)| (hall, gap(body, other))).collect())
}

#[test]
fn distances_fetchers_senses_and_scores_agree_with_measuring_each_edge() {
    let specs = r#"{
        "senses": {"eyes": {"range": 20, "only": "any"}},
        "objects": {"hall": {}},
        "brains": {"looker": {"senses": ["eyes"], "actions": ["pick"], "memory": {"capacity": 200}}},
        "actions": {"pick": {"contexts": "everyone", "considerations": ["1 - distance(target) / 100"], "do": "hold"}},
        "expressions": {
            "total": "sum(everyone, distance(it))", "in range": "count(within(20))", "seen": "count(seen)",
            "nearest": "distance(nearest(within(100)))", "nearest listed": "distance(nearest(everyone))"
        }
    }"#;
    for seed in 0..24 {
        let mut trial = Trial::with(specs, &registry(), Config::default());
        let (me, halls) = scatter(&mut trial, seed, [12, 60][seed as usize / 12]);
        trial.run(30);
        let least = halls.iter().map(|hall| hall.1).fold(f32::INFINITY, math::min);
        let in_range = halls.iter().filter(|hall| hall.1 <= 20.0).count() as f32;
        let total = halls.iter().map(|hall| hall.1).sum();
        for (name, expected) in [
            ("total", total),
            ("in range", in_range),
            ("seen", in_range),
            ("nearest", least),
            ("nearest listed", least),
        ] {
            let found = trial.engine.evaluate(&trial.field, name, me).unwrap().number();
            assert!((found - expected).abs() < 1e-2, "seed {seed}: {name} is {found}, not {expected}");
        }
        let Some((_, Event::Started(started))) = trial.events.iter().find(|it| matches!(it.1, Event::Started(_)))
        else {
            panic!("seed {seed}: nothing started");
        };
        let chosen = halls.iter().find(|hall| hall.0 == started.context.target).unwrap();
        assert!((chosen.1 - least).abs() < 1e-3, "seed {seed}");
    }
}

#[test]
fn a_building_is_not_hidden_by_its_own_cells_and_is_hidden_by_a_wall() {
    let specs = r#"{
        "senses": {"eyes": {"range": 30, "only": "any"}},
        "objects": {"hall": {}},
        "brains": {"looker": {"senses": ["eyes"]}},
        "expressions": {
            "by id": "in_sight(nearest(by_tag('hall')))", "by place": "in_sight(nearest(by_tag('hall')).position)",
            "back": "nearest(by_tag('hall')).in_sight(self)", "in view": "count(in_view) == 1", "seen": "count(seen) == 1"
        }
    }"#;
    for (side, is_walled_off) in [1, 3, 4, 15].into_iter().flat_map(|side| [(side, false), (side, true)]) {
        let mut trial = Trial::with(specs, &registry(), Config::default());
        let mut grid = Grid::open(48, 24).unwrap();
        grid.set(Area::new(Cell::new(12, 0), u32::from(is_walled_off), 24), Terrain::Wall);
        trial.engine.set_map(grid).unwrap();
        build(&mut trial, Vec2::new(30.5, 12.5), [side, side]);
        let me = trial.spawn("looker", [4.5, 7.5]);
        trial.run(30);
        for name in ["by id", "by place", "back", "in view", "seen"] {
            let sees = trial.engine.evaluate(&trial.field, name, me).unwrap();
            assert_eq!(sees, Value::Bool(!is_walled_off), "{name}, {side} wide");
        }
    }
}

#[test]
fn reachability_and_walking_distance_follow_the_map() {
    let specs = r#"{"brains": {"looker": {}}, "objects": {"hall": {}},
        "expressions": {"reachable": "reachable(goal)", "walk": "walking_distance(goal)"}}"#;
    let mut trial = Trial::with(specs, &registry(), Config::default());
    let mut grid = Grid::open(64, 32).unwrap();
    grid.set(Area::new(Cell::new(4, 0), 1, 10), Terrain::Wall);
    grid.set(Area::new(Cell::new(60, 0), 1, 32), Terrain::Water);
    trial.engine.set_map(grid).unwrap();
    build(&mut trial, Vec2::new(30.5, 20.5), [21, 21]);
    let me = trial.spawn("looker", [3.5, 0.5]);
    let mut ask = |goal: [f32; 2]| {
        crate::ground::set_goal(&mut trial, me, goal.into());
        let [reachable, walk] =
            ["reachable", "walk"].map(|name| trial.engine.evaluate(&trial.field, name, me).unwrap());
        assert_eq!(reachable.holds(), walk.some().is_some(), "{goal:?}");
        walk.some().map(|walk| walk.number().round())
    };
    assert_eq!(
        [ask([0.5, 4.5]), ask([5.5, 0.5]), ask([62.5, 0.5]), ask([500.0, 5.0])],
        [Some(5.0), Some(22.0), None, None]
    );
    assert!(ask([30.5, 20.5]).is_some_and(|walk| (19.0..30.0).contains(&walk)));
}

#[test]
fn noises_broadcasts_and_recruiting_reach_from_edge_to_edge() {
    let specs = r#"{
        "senses": {"ears": {"type": "hearing", "period": 100}},
        "topics": {"news": {"keep": 100}},
        "brains": {
            "looker": {"do": [
                {"handler": "noise", "args": {"name": "bell", "range": 20}},
                {"handler": "send", "args": {"topic": "news", "within": 20, "only": "any"}},
                "wait"
            ]},
            "hall": {"senses": ["ears"]},
            "gang": {"command": {"composition": {"tag": "hall", "count": 100, "least": 1}, "within": 20}}
        },
        "expressions": {
            "heard": "any(heard)", "told": "received('news')",
            "here": "position", "gap": "distance(nearest(by_tag('looker')).position)"
        }
    }"#;
    for seed in 0..8 {
        let mut trial = Trial::with(specs, &registry(), Config::default());
        let (me, halls) = scatter(&mut trial, seed, 60);
        trial.run(5);
        let ask = |trial: &Trial, name, hall| trial.engine.evaluate(&trial.field, name, hall).unwrap();
        for (&(hall, gap), name) in halls.iter().flat_map(|hall| [(hall, "heard"), (hall, "told")]) {
            assert_eq!(ask(&trial, name, hall).holds(), gap <= 20.0, "seed {seed}: {name} at {gap}");
        }

        halls.iter().for_each(|hall| trial.engine.set_owner(hall.0, Some(me)).unwrap());
        let here = trial.engine.evaluate(&trial.field, "here", me).unwrap().position();
        let gang = trial.engine.recruit(&trial.field, me, "gang", Some(here)).unwrap();
        for &(hall, _) in &halls {
            let is_near = ask(&trial, "gap", hall).number() <= 20.0;
            assert_eq!(trial.engine.owner(hall) == gang, is_near, "seed {seed}");
        }
    }
}
