//! Everything hears of a despawn before the next tick acts.

use warband::space::Grid;
use warband::{Attitude, Command, Context, Entity, Event, Issue, Reason, Status, Value, Vec2};
use warband_tests::Trial;

/// A hunter that runs `body` on the nearest prey, and a prey.
fn hunt(body: &str) -> (Trial, Entity, Entity) {
    let specs = r#"{"variables": {"kills": {"type": "number", "default": 0}},
        "actions": {"hunt": {"contexts": {"fetch": "by_tag", "tag": "prey"}, "do": BODY}},
        "brains": {"hunter": {"actions": ["hunt"]}}, "objects": {"prey": {}, "friend": {}}}"#;
    let mut trial = Trial::new(&specs.replace("BODY", body));
    let hunter = trial.spawn("hunter", [0.0, 0.0]);
    let prey = trial.spawn("prey", [1.0, 0.0]);
    trial.engine.set_detail(hunter, 20.0).unwrap();
    trial.run(2);
    (trial, hunter, prey)
}

fn replace(trial: &mut Trial, id: Entity, kind: &str) {
    trial.engine.despawn(id).unwrap();
    trial.engine.spawn(id, kind).unwrap();
}

/// The contexts of the calls that start in the next tick.
fn next_calls(trial: &mut Trial) -> Vec<Context> {
    let context = |command| if let Command::Start(start) = command { Some(start.context) } else { None };
    trial.tick().commands().filter_map(context).collect()
}

#[test]
fn an_action_stops_in_the_next_tick_however_seldom_it_runs_and_whoever_has_the_id_by_then() {
    for is_reused in [false, true] {
        let (mut trial, hunter, prey) = hunt(r#"["hold", "done"]"#);
        trial.engine.despawn(prey).unwrap();
        is_reused.then(|| trial.engine.spawn(prey, "friend"));
        trial.run_beside_restored(1, |_| {});
        assert_eq!(trial.stops(hunter), [(2, "hunt", Reason::TargetGone)]);
        assert!(trial.open.is_empty());
        assert!(matches!(&trial.events.last().unwrap().1, Event::Stopped(stopped) if stopped.context.target == prey));
    }
}

#[test]
fn after_a_call_that_was_finished_with_the_despawn_only_the_engines_own_steps_run() {
    let count = r#"{"store": {"kills": "kills + 1"}}"#;
    for (rest, reason) in [("", Reason::Done), (r#", "done""#, Reason::TargetGone)] {
        let (mut trial, hunter, prey) = hunt(&format!(r#"["hold", {count}{rest}]"#));
        trial.engine.finish(trial.open[0], Status::Done).unwrap();
        replace(&mut trial, prey, "friend");
        assert_eq!(next_calls(&mut trial), []);
        assert_eq!(trial.stops(hunter), [(2, "hunt", reason)]);
        assert_eq!(trial.engine.variable(hunter, "kills"), Ok(1.0.into()));
    }
}

const ORDERS: &str = r#"{"variables": {"ward": "id"}, "topics": {"news": {"keep": 10}},
    "actions": {"strike": {"timeout": 100, "do": "hold"}},
    "orders": {"now": {"actions": ["strike"]}, "later": {"actions": ["strike"], "delay": 1},
               "until": {"actions": ["strike"], "done": "not target.present"}},
    "brains": {"unit": {}}, "objects": {"prey": {}}}"#;

fn issue(target: Entity, queue: bool) -> Issue {
    Issue { context: target.into(), queue, ..Issue::default() }
}

#[test]
fn an_order_fails_when_its_target_goes_while_it_is_delayed_queued_or_just_issued() {
    for (order, is_queued, ticks) in [("later", false, 5), ("now", true, 5), ("now", false, 0)] {
        let mut trial = Trial::new(ORDERS);
        let [unit, first, prey] = ["unit", "prey", "prey"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
        is_queued.then(|| trial.engine.order(&[unit], "now", issue(first, false)));
        trial.engine.order(&[unit], order, issue(prey, is_queued)).unwrap();
        trial.run(ticks);
        replace(&mut trial, prey, "prey");
        trial.run_beside_restored(1, |_| {});
        assert_eq!(trial.engine.orders(unit).len(), usize::from(is_queued));
        assert_eq!((trial.notices("order_failed"), trial.notices("order_accepted")), (1, usize::from(is_queued)));
    }
}

#[test]
fn an_order_in_force_is_done_if_the_despawn_is_what_it_was_for() {
    for (order, is_finished, ending) in [("until", false, "done"), ("now", true, "done"), ("now", false, "failed")] {
        let mut trial = Trial::new(ORDERS);
        let [unit, prey] = ["unit", "prey"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
        trial.engine.order(&[unit], order, issue(prey, false)).unwrap();
        trial.run(3);
        is_finished.then(|| trial.engine.finish(trial.open[0], Status::Done));
        replace(&mut trial, prey, "prey");
        trial.run_beside_restored(1, |_| {});
        assert_eq!((trial.notices(&format!("order_{ending}")), trial.engine.orders(unit).len()), (1, 0), "{order}");
    }
}

#[test]
fn what_the_game_says_of_an_ids_new_holder_before_the_tick_is_kept() {
    let mut trial = Trial::new(ORDERS);
    let [early, late, prey] = ["unit", "unit", "prey"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
    let tell = |trial: &mut Trial, unit| {
        trial.engine.order(&[unit], "now", issue(prey, true)).unwrap();
        trial.engine.set_variable(unit, "ward", prey).unwrap();
        trial.engine.send(prey, unit, "news", Context::EMPTY).unwrap();
    };
    [early, late].into_iter().for_each(|unit| tell(&mut trial, unit));
    replace(&mut trial, prey, "prey");
    tell(&mut trial, late);
    trial.run_beside_restored(2, |_| {});
    let senders = |unit| trial.engine.inbox(unit).map(|message| message.context.target).collect::<Vec<_>>();
    assert_eq!([senders(early), senders(late)], [vec![Entity::NONE], vec![Entity::NONE, prey]]);
    assert_eq!([early, late].map(|unit| trial.engine.variable(unit, "ward").unwrap()), [Value::Missing, prey.into()]);
    assert_eq!([early, late].map(|unit| trial.engine.orders(unit).len()), [0, 1]);
    assert_eq!(trial.doing(late), ["strike"]);
}

#[test]
fn a_member_that_takes_a_dead_ones_id_gets_its_squads_running_order() {
    let mut trial = Trial::new(
        r#"{"actions": {"drill": {"do": {"handler": "order", "args": {"order": "stand"}}}, "stand": {"do": "work"}},
            "orders": {"stand": {"actions": ["stand"]}}, "brains": {"unit": {}, "squad": {"actions": ["drill"]}}}"#,
    );
    let [squad, first, second] = ["squad", "unit", "unit"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
    [first, second].into_iter().for_each(|unit| trial.engine.set_owner(unit, Some(squad)).unwrap());
    trial.run(5);
    replace(&mut trial, first, "unit");
    trial.engine.set_owner(first, Some(squad)).unwrap();
    trial.run_beside_restored(30, |_| {});
    assert_eq!(trial.doing(first), ["stand"]);
}

#[test]
fn a_ghost_outlives_the_reuse_of_its_id_and_nothing_done_about_it_reaches_the_new_holder() {
    let mut trial = Trial::new(
        r#"{"senses": {"eyes": {"range": 10, "period": 0}}, "objects": {"prey": {}},
            "actions": {"search": {"contexts": "remembered", "do": "hold"}},
            "brains": {"scout": {"actions": ["search"], "senses": ["eyes"], "memory": {"ghosts": true}}}}"#,
    );
    let scout = trial.spawn("scout", [0.0, 0.0]);
    let prey = trial.spawn("prey", [9.0, 0.0]);
    trial.tick();
    trial.field.positions[scout].x = -5.0;
    trial.engine.despawn(prey).unwrap();
    trial.run(3);
    assert_eq!(trial.engine.running(scout).next().unwrap().context.target, prey);
    trial.field.positions[prey].x = 100.0;
    trial.engine.spawn(prey, "prey").unwrap();
    trial.run_beside_restored(1, |_| {});
    let sought = trial.engine.running(scout).next().unwrap().context;
    assert!(!sought.target.is_games() && sought.place == Vec2::new(9.0, 0.0), "{sought:?}");
    trial.field.positions[scout].x = 0.0;
    trial.tick();
    assert_eq!(trial.engine.memories(scout).unwrap().count(), 0);
}

#[test]
fn sides_that_have_gone_leave_no_attitude_and_no_influence() {
    let mut trial = Trial::new(
        r#"{"influence": {"control": {"from": "unit", "period": 0.1, "decay": 0.9}}, "objects": {"unit": {}, "faction": {}}}"#,
    );
    trial.engine.set_map(Grid::open(32, 32).unwrap()).unwrap();
    let [ours, theirs, unit] = ["faction", "faction", "unit"].map(|kind| trial.spawn(kind, [1.0, 1.0]));
    let sides =
        |trial: &Trial| trial.engine.influence("control", Vec2::ZERO).unwrap().map(|it| it.0).collect::<Vec<_>>();
    trial.field.sides[unit] = theirs;
    trial.engine.set_sides_one_way(ours, theirs, Attitude::Hostile).unwrap();
    trial.run(10);
    assert_eq!(sides(&trial), [theirs]);
    replace(&mut trial, theirs, "faction");
    assert_eq!((sides(&trial), trial.engine.attitude(&trial.field, ours, theirs)), (vec![], 0.0));
    // A side that is only a name is never despawned, so its influence goes when it has faded.
    trial.field.sides[unit] = Entity::named("rebels");
    trial.run(10);
    trial.field.sides[unit] = ours;
    trial.run_beside_restored(60, |_| {});
    assert_eq!(sides(&trial), [ours]);
    assert_eq!(trial.engine.influence("control", Vec2::ZERO).unwrap().next(), Some((ours, 1.0)));
}

#[test]
fn a_goal_that_was_unreachable_is_planned_afresh_for_the_ids_next_holder() {
    let mut trial = Trial::new(
        r#"{"facts": {"caught": "a > 0"},
            "goals": {"catch": {"contexts": {"fetch": "by_tag", "tag": "prey"}, "wants": {"caught": true}, "retry": 900}},
            "brains": {"hunter": {"goals": ["catch"]}}, "objects": {"prey": {}}}"#,
    );
    trial.spawn("hunter", [0.0, 0.0]);
    let prey = trial.spawn("prey", [1.0, 0.0]);
    trial.run(60);
    assert_eq!(trial.notices("goal_unreachable"), 1);
    trial.engine.restore(&trial.engine.save()).unwrap();
    replace(&mut trial, prey, "prey");
    trial.run_beside_restored(60, |_| {});
    assert_eq!(trial.notices("goal_unreachable"), 2);
}
