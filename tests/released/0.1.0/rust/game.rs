//! A game that has every name which the manual's examples of specs take for granted. It wrote `registry.json`.

use warband::prelude::*;
use warband::{ExportedRegistry, SpecSet};

use crate::{files, folder};

/// The world is each entity's position.
fn registry() -> Registry<Vec<Vec2>> {
    let mut registry = Registry::<Vec<Vec2>>::new();
    registry.positions(|positions| positions);
    for name in ["health", "max_health", "ammo", "damage", "reach", "wood", "gold"] {
        registry.attribute(name, |_, _| 50.0_f32);
    }
    for name in ["prone", "welded", "open"] {
        registry.attribute(name, |_, _| false);
    }
    for name in ["side", "attacker"] {
        registry.attribute(name, |_, _| Entity(0));
    }
    for name in ["enemies", "allies", "remedies", "leaks", "carried"] {
        registry.fetcher(name, |_, _, _, out| out.extend([Entity(0)]));
    }
    for name in ["attack", "scream", "chop", "take", "cut", "push"] {
        registry.handler(name, |_, _, _| Status::Done);
    }
    registry
}

#[test]
fn each_example_of_specs_loads_and_ticks_with_one_of_each_kind() {
    for path in files(&folder().join("0.1.0/manual/specs"), "json") {
        let specs = Specs::load(&path, &registry()).unwrap_or_else(|errors| panic!("{errors}"));
        let definitions = specs.definitions();
        let kinds: Vec<String> = definitions.brains.keys().chain(definitions.objects.keys()).cloned().collect();
        let positions: Vec<Vec2> = (0..kinds.len()).map(|index| Vec2::new(index as f32, 0.0)).collect();
        let mut engine = Engine::new(specs, Config::default());
        for (id, kind) in (0..).zip(&kinds) {
            engine.spawn(Entity(id), kind).unwrap();
        }
        (0..60).for_each(|_| drop(engine.tick(&positions)));
    }
}

#[test]
fn the_exported_registry_still_accepts_those_specs_and_refuses_a_wrong_name() {
    let exported = ExportedRegistry::load(folder().join("0.1.0/registry.json")).unwrap();
    for path in files(&folder().join("0.1.0/manual/specs"), "json") {
        let found = exported.check(&SpecSet::new().path(path));
        assert!(!found.has_errors(), "{found}");
    }
    let wrong = SpecSet::new().text("wrong.json", r#"{"actions": {"act": {"considerations": ["self.helth > 0"]}}}"#);
    assert!(exported.check(&wrong).to_string().contains("did you mean `health`"));
}
