use bevy_app::App;
use bevy_ecs::prelude::*;
use warband_bevy::prelude::*;
use warband_bevy::warband::Issue;
use warband_bevy::{Id, Notice};

use crate::{app_with, drain, failing_step, only_start, step, warband};

/// A faction, its two squads, and a soldier in the first.
fn army() -> (App, [(Entity, Id); 4]) {
    let specs = r#"{
        "actions": {"dig": {"do": "work"}},
        "orders": {"entrench": {"actions": ["dig"]}},
        "brains": {"faction": {}, "squad": {}, "soldier": {}}
    }"#;
    let mut app = app_with(WarbandPlugin::default(), specs);
    let faction = app.world_mut().spawn(Brain::new("faction")).id();
    let [first, second] = [(); 2].map(|()| app.world_mut().spawn((Brain::new("squad"), MemberOf(faction))).id());
    let soldier = app.world_mut().spawn((Brain::new("soldier"), MemberOf(first))).id();
    step(&mut app);
    let all = [faction, first, second, soldier].map(|entity| (entity, warband(&mut app).id(entity).unwrap()));
    (app, all)
}

fn owners(app: &mut App, (entity, id): (Entity, Id)) -> Option<(Entity, Id)> {
    let in_bevy = app.world().get::<MemberOf>(entity).map(|owner| owner.0);
    let in_engine = warband(app).owner(id);
    assert_eq!(in_bevy.is_some(), in_engine.is_some());
    in_bevy.zip(in_engine)
}

#[test]
fn the_engine_follows_member_of() {
    let (mut app, [faction, first, second, soldier]) = army();
    assert_eq!([first, soldier].map(|it| owners(&mut app, it)), [Some(faction), Some(first)]);
    app.world_mut().entity_mut(soldier.0).insert(MemberOf(second.0));
    step(&mut app);
    assert_eq!(owners(&mut app, soldier), Some(second));
    app.world_mut().entity_mut(faction.0).insert(MemberOf(soldier.0));
    assert!(failing_step(&mut app)[0].contains("cannot be its member"));
    app.world_mut().entity_mut(soldier.0).remove::<MemberOf>();
    step(&mut app);
    assert_eq!(owners(&mut app, soldier), None);
}

#[test]
fn member_of_follows_the_engine() {
    let (mut app, [faction, first, second, soldier]) = army();
    warband(&mut app).merge(first.1, second.1).unwrap();
    step(&mut app);
    assert_eq!(owners(&mut app, soldier), Some(second));
    app.world_mut().despawn(second.0);
    step(&mut app);
    assert_eq!(owners(&mut app, soldier), Some(faction));
    let made = warband(&mut app).form_squad("squad", Some(first.1), &[soldier.1]).unwrap();
    (0..2).for_each(|_| _ = step(&mut app));
    assert_eq!(owners(&mut app, soldier), Some((first.0, made)));
}

#[test]
fn an_order_is_carried_out_and_reported() {
    let (mut app, [faction, _, _, soldier]) = army();
    warband(&mut app).order(&[soldier.1], "entrench", Issue { issuer: Some(faction.1), ..Issue::default() }).unwrap();
    let start = only_start(step(&mut app));
    warband(&mut app).finish(start.ticket, Status::Done).unwrap();
    (0..2).for_each(|_| _ = step(&mut app));
    assert!(drain::<Notice>(&mut app).iter().any(|it| it.notice.what == "order_done" && it.agent == Some(soldier.0)));
}
