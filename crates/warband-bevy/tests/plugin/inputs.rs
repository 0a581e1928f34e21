use bevy_ecs::prelude::*;
use warband_bevy::Id;
use warband_bevy::prelude::*;
use warband_bevy::warband::Value;

use crate::{app_with, only_start, step};

#[derive(Component)]
struct Unit {
    health: u16,
    rival: Option<Entity>,
}

#[derive(Component)]
struct Burning;

#[derive(Resource)]
struct Night(bool);

#[test]
fn inputs_follow_components_and_resources_and_go_missing_with_them() {
    let plugin = WarbandPlugin::default()
        .input("health", |unit: &Unit| unit.health)
        .input("hurt", |unit: &Unit| unit.health < 50)
        .input("rival", |unit: &Unit| unit.rival)
        .input("side", |_: &Unit| "red")
        .marker::<Burning>("burning")
        .resource("night", |night: &Night| night.0);
    let specs = r#"{"expressions": {"a": "self.rival.health", "b": "self.hurt", "c": "self.side", "d": "self.burning", "e": "night"}}"#;
    let mut app = app_with(plugin, specs);
    let rival = app.world_mut().spawn((WarbandId::default(), Unit { health: 70, rival: None })).id();
    let unit = app.world_mut().spawn((WarbandId(5), Unit { health: 10, rival: Some(rival) }, Burning)).id();
    app.insert_resource(Night(true));
    let read = |app: &mut bevy_app::App| {
        step(app);
        let warband = app.world().resource::<Warband>();
        ["a", "b", "c", "d", "e"].map(|name| warband.evaluate(&warband.view(app.world()), name, 5.into()).unwrap())
    };
    assert_eq!(read(&mut app), [70.0.into(), true.into(), Id::named("red").into(), true.into(), true.into()]);
    app.world_mut().entity_mut(unit).remove::<(Unit, Burning)>();
    app.world_mut().remove_resource::<Night>();
    assert_eq!(read(&mut app), [Value::Missing, Value::Missing, Value::Missing, false.into(), Value::Missing]);
}

#[test]
fn a_fetcher_reads_the_world() {
    let plugin = WarbandPlugin::default().register(|registry| {
        registry.fetcher("children", |view, me, _, out| {
            let children = view.get::<Children>(me).into_iter().flat_map(Children::iter);
            out.extend(children.filter_map(|child| view.id(child)));
        });
    });
    let specs =
        r#"{"actions": {"mind": {"contexts": "children", "do": "work"}}, "brains": {"parent": {"actions": ["mind"]}}}"#;
    let mut app = app_with(plugin, specs);
    let parent = app.world_mut().spawn(Brain::new("parent")).id();
    let child = app.world_mut().spawn((WarbandId::default(), ChildOf(parent))).id();
    assert_eq!(only_start(step(&mut app)).target, Some(child));
}

#[test]
fn a_despawned_entitys_id_reads_nothing_of_the_next_in_its_row() {
    let plugin = WarbandPlugin::default().input("health", |unit: &Unit| unit.health);
    let mut app = app_with(plugin, r#"{"expressions": {"health": "self.health"}}"#);
    let ids = [10, 20].map(|health| {
        let unit = app.world_mut().spawn((WarbandId::default(), Unit { health, rival: None })).id();
        step(&mut app);
        app.world_mut().entity_mut(unit).take::<WarbandId>().unwrap().id()
    });
    let warband = app.world().resource::<Warband>();
    assert_eq!(ids[0].index(), ids[1].index());
    assert_eq!(
        ids.map(|id| warband.evaluate(&warband.view(app.world()), "health", id).unwrap()),
        [Value::Missing, 20.0.into()]
    );
}

#[test]
fn any_id_reads_its_own_entitys_inputs() {
    let plugin = WarbandPlugin::default().input("health", |unit: &Unit| unit.health);
    let mut app = app_with(plugin, r#"{"expressions": {"health": "self.health"}}"#);
    let chosen = [0, 1 << 32, -2i64 as u64, 0x7F3A_9000_0040, 0x7F3B_9000_0040, 3_000_000_000].map(WarbandId);
    let spawn = |(id, health)| app.world_mut().spawn((id, Unit { health, rival: None })).id();
    let units: Vec<_> = chosen.into_iter().chain([WarbandId::default()]).zip(1..).map(spawn).collect();
    step(&mut app);
    let warband = app.world().resource::<Warband>();
    for (unit, health) in units.into_iter().zip(1u8..) {
        let id = warband.id(unit).unwrap();
        assert!(chosen.get(usize::from(health) - 1).is_none_or(|chosen| chosen.id() == id));
        assert_eq!(warband.evaluate(&warband.view(app.world()), "health", id), Ok(f32::from(health).into()));
    }
}
