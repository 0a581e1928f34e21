//! A 3D game that moves its units itself.

use bevy_ecs::prelude::*;
use warband_bevy::prelude::*;
use warband_bevy::warband::Vec2;

use crate::{app_with, drain, only_start, step};

#[derive(Component)]
struct Translation([f32; 3]);

#[test]
fn a_3d_games_own_move_is_updated_when_its_destination_changes() {
    let specs = r#"{"objects": {"hare": {}}, "brains": {"hound": {"actions": ["chase"]}},
        "actions": {"chase": {"period": 0, "do": {"handler": "move", "args": {"to": "nearest(by_tag('hare')).position"}}}}}"#;
    let plugin = WarbandPlugin::default().position_3d(GroundPlane::XZ, |at: &Translation| at.0).own_move();
    let mut app = app_with(plugin, specs);
    let hound = app.world_mut().spawn((Brain::new("hound"), Translation([0.0; 3]))).id();
    let hare = app.world_mut().spawn((SmartObject::new("hare"), Translation([1.0, 2.0, 3.0]))).id();
    let start = only_start(step(&mut app));
    assert_eq!(start.arg("to").position(), Vec2::new(1.0, 3.0));

    for (translation, expected) in [([1.0, 9.0, 3.0], None), ([1.0, 9.0, 4.0], Some(Vec2::new(1.0, 4.0)))] {
        app.world_mut().entity_mut(hare).insert(Translation(translation));
        assert!(step(&mut app).is_empty());
        let updates = drain::<UpdateCall>(&mut app);
        let updates: Vec<_> = updates.iter().map(|it| (it.agent, it.ticket, it.arg("to").position())).collect();
        assert_eq!(updates, Vec::from_iter(expected.map(|to| (hound, start.ticket, to))));
    }
}
