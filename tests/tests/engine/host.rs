//! The ways in which a game can host the engine.

use warband::def::{ActionDef, ConsiderationDef, KindDef, OrName, SpecsDef};
use warband::prelude::*;
use warband::{Borrowed, Key, Lend, Outcome};
use warband_tests::{Field, Trial};

const HEALING: &str = r#"{
    "actions": {"heal": {
        "contexts": "others",
        "considerations": [{"input": "target.health", "hi_mark": 100, "curve": "antilinear"}],
        "do": {"handler": "heal", "args": {"dose": 5}},
    }},
    "brains": {"medic": {"actions": ["heal"]}},
}"#;

struct View<'w> {
    health: &'w [f32],
    others: &'w [Entity],
}

impl Lend for View<'static> {
    type View<'w> = View<'w>;
}

#[test]
fn a_world_may_be_borrowed_for_one_tick() {
    let mut registry = Registry::<Borrowed<View>, (Entity, f32)>::new();
    registry.attribute("health", |view, unit| view.health[unit.index()]);
    registry.fetcher("others", |view, _, _, out| out.extend(view.others));
    registry.handler("heal", |_, tracker, commands| {
        commands.push((tracker.target(), tracker.arg("dose").number()));
        Status::Done
    });
    let mut engine = Engine::new(Specs::parse(HEALING, &registry).unwrap(), Config::default());
    engine.spawn(Entity(0), "medic").unwrap();
    let mut health = vec![100.0, 90.0, 78.0];
    for _ in 0..4 {
        let others = vec![Entity(1), Entity(2)];
        for &(patient, dose) in engine.tick(&View { health: &health, others: &others }).issued() {
            health[patient] += dose;
        }
    }
    assert_eq!(health, [100.0, 95.0, 93.0]);
}

#[test]
fn a_game_needs_no_callbacks_but_to_lend_its_columns_and_lists() {
    let mut registry = Registry::<(Vec<f32>, Vec<Vec<Entity>>)>::new();
    registry.column("health", |world| &world.0);
    registry.lists("others", |world| &world.1);
    registry.declare_handler("heal");
    let mut engine = Engine::new(Specs::parse(HEALING, &registry).unwrap(), Config::default());
    engine.spawn(Entity(0), "medic").unwrap();
    let world = (vec![100.0, 90.0, 78.0], vec![vec![Entity(1), Entity(2)]]);

    let report = engine.tick(&world);
    let [Command::Start(start)] = report.commands().collect::<Vec<_>>()[..] else { panic!("expected one start") };
    assert_eq!((start.handler, start.context.target, start.args.get("dose")), ("heal", Entity(2), Value::Number(5.0)));
    assert_eq!((0..50).map(|_| engine.tick(&world).commands().count()).sum::<usize>(), 0);

    engine.finish(start.ticket, Status::Done).unwrap();
    let report = engine.tick(&world);
    let Some(Command::Stop(stop)) = report.commands().next() else { panic!("expected a stop") };
    assert_eq!((stop.ticket, stop.outcome), (start.ticket, Outcome::Done));
}

#[test]
fn specs_built_in_rust_behave_as_their_json() {
    let json = r#"{"actions": {"x": {"priority": 2, "considerations": [{"input": "a", "hi_mark": 4}], "do": "work"}},
                   "brains": {"unit": {"actions": ["x"]}}}"#;
    let consideration = ConsiderationDef { hi_mark: 4.0, ..ConsiderationDef::from("a") };
    let action = ActionDef {
        priority: Some(2.0),
        considerations: vec![OrName(consideration)],
        body: Some("work".into()),
        ..Default::default()
    };
    let mut def = SpecsDef::default();
    def.actions.insert("x".into(), action);
    def.brains.insert("unit".into(), KindDef { actions: vec!["x".into()], ..Default::default() });

    let (mut loaded, mut built) = (Trial::new(json), Trial::new(json));
    built.engine = Engine::new(Specs::new(def, &Field::registry()).unwrap(), Config::default());
    for trial in [&mut loaded, &mut built] {
        let unit = trial.spawn("unit", [0.0, 0.0]);
        trial.field.set(unit, "a", 1.0);
        trial.run(20);
        assert!(matches!(trial.events[..], [(0, Event::Started(started))] if started.score == 0.5));
    }
    assert_eq!(loaded.engine.checksum(), built.engine.checksum());
}

#[test]
fn a_context_has_several_keys_and_overrides_args() {
    let mut registry = Field::registry();
    registry.fetcher("kits", |_, _, _, out| {
        out.push(Context::from(Entity(1)).with(Key::Item, Entity(2)).with(Key::Amount, 3.0))
    });
    let json = r#"{"actions": {"x": {"contexts": "kits", "do": {"handler": "hold", "args": {"amount": 9, "place": [4, 5], "care": 1}}}},
                   "brains": {"unit": {"actions": ["x"]}}}"#;
    let mut trial = Trial::with(json, &registry, Config::default());
    trial.spawn("unit", [0.0, 0.0]);
    let report = trial.tick();
    let Some(Command::Start(start)) = report.commands().next() else { panic!("expected a start") };
    let args = [("amount", 3.0.into()), ("place", Vec2::new(4.0, 5.0).into()), ("care", 1.0.into())];
    assert_eq!(start.args.iter().collect::<Vec<_>>(), args);
    assert_eq!((start.context.target, start.context.item), (Entity(1), Entity(2)));
}

#[test]
fn a_game_can_bring_its_own_curve_and_replace_a_stock_name() {
    let mut registry = Field::registry();
    registry.curve("halved", |x| x / 2.0);
    registry.declare_handler("move");
    let json = r#"{"actions": {"x": {"considerations": [{"input": "1", "curve": "halved"}], "do": "move"}}, "brains": {"unit": {"actions": ["x"]}}}"#;
    let mut trial = Trial::with(json, &registry, Config::default());
    trial.spawn("unit", [0.0, 0.0]);
    trial.tick();
    assert!(matches!(trial.events[..], [(0, Event::Started(started))] if started.score == 0.5));
    assert_eq!(trial.open.len(), 1);
}

#[test]
fn stale_ids_and_unknown_names_are_errors() {
    let mut trial = Trial::new(r#"{"brains": {"rifleman": {}}}"#);
    let unit = trial.spawn("rifleman", [0.0, 0.0]);
    assert_eq!(trial.engine.spawn(unit, "rifleman"), Err(warband::Error::AlreadySpawned(unit)));
    assert_eq!(trial.engine.despawn(Entity(7)), Err(warband::Error::NotSpawned(Entity(7))));
    assert!(trial.engine.spawn(Entity(7), "rifelman").unwrap_err().to_string().contains("did you mean `rifleman`?"));
    assert!(trial.engine.spawn(Entity::NONE, "rifleman").is_err());
}
