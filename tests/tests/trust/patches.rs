//! Running under specs that have changed.

use serde_json::{Value as Json, json};
use warband::{Entity, Event, Reason, Specs, Status};
use warband_tests::{Field, Trial};

fn reload(trial: &mut Trial, specs: &Json) {
    trial.engine.reload(Specs::parse(&specs.to_string(), &Field::registry()).unwrap()).unwrap();
}

/// A brain that holds one action, and one claim, on each of these channels.
fn juggler(channels: &[&str]) -> Json {
    let action = |name: &&str| {
        (name.to_string(), json!({"channel": name, "claims": {"name": name, "of": "self"}, "do": "hold"}))
    };
    json!({"actions": channels.iter().map(action).collect::<serde_json::Map<_, _>>(), "brains": {"juggler": {"actions": channels}}})
}

fn juggling(channels: &[&str]) -> (Trial, Entity) {
    let mut trial = Trial::new(&juggler(channels).to_string());
    let agent = trial.spawn("juggler", [0.0, 0.0]);
    trial.run(2);
    (trial, agent)
}

#[test]
fn tickets_and_claims_outlive_the_removal_and_reordering_of_channels() {
    let (mut trial, agent) = juggling(&["arms", "head", "legs"]);
    let [arms, _, legs] = trial.open[..] else { panic!("{:?}", trial.open) };
    reload(&mut trial, &juggler(&["head", "tail", "legs"]));
    assert_eq!(trial.engine.claims().map(|claim| claim.name).collect::<Vec<_>>(), ["head", "legs"]);
    assert_eq!(trial.engine.channel_name(arms.channel), "arms");
    trial.engine.finish(legs, Status::Done).unwrap();
    trial.run_beside_restored(3, |_| {});
    assert_eq!(trial.stops(agent), [(2, "arms", Reason::Redefined), (2, "legs", Reason::Done)]);
    assert_eq!(trial.doing(agent), ["head", "legs", "tail"]);
    trial.engine.despawn(agent).unwrap();
    trial.tick();
    assert_eq!((trial.open.len(), trial.engine.claims().count()), (0, 0));
}

#[test]
fn a_kind_that_is_gone_is_reported_and_its_entities_stand_idle() {
    let (mut trial, agent) = juggling(&["arms"]);
    let mut renamed = juggler(&["arms"]);
    renamed["brains"] = json!({"clown": {"actions": ["arms"]}});
    reload(&mut trial, &renamed);
    let report = trial.tick();
    let notices =
        report.events().filter_map(|event| if let Event::Notice(notice) = event { Some(notice) } else { None });
    let told: Vec<_> = notices.map(|notice| (notice.agent, &*notice.what, report.text(notice.subject))).collect();
    assert_eq!(told, [(agent, "kind_dropped", "juggler")]);
    trial.run_beside_restored(20, |_| {});
    assert_eq!((trial.doing(agent).len(), trial.open.len(), trial.engine.claims().count()), (0, 0, 0));
    assert_eq!(trial.notices("kind_dropped"), 1);
    trial.engine.despawn(agent).and_then(|()| trial.engine.spawn(agent, "clown")).unwrap();
    trial.tick();
    assert_eq!(trial.doing(agent), ["arms"]);
}

#[test]
fn a_brain_that_is_made_quicker_does_not_sit_out_its_old_period() {
    let specs = |think| json!({"actions": {"wake": {"considerations": ["self.a"], "do": "run"}}, "brains": {"b": {"think": think, "actions": ["wake"]}}});
    let mut trial = Trial::new(&specs(1000.0).to_string());
    let agent = trial.spawn("b", [0.0, 0.0]);
    trial.run(2);
    reload(&mut trial, &specs(0.1));
    trial.field.set(agent, "a", 1.0);
    trial.run(3);
    assert_eq!(trial.doing(agent), ["wake"]);
}

#[test]
fn the_names_of_earlier_specs_are_kept_only_while_a_report_needs_them() {
    let specs =
        |n: u32| json!({"actions": {format!("a{n}"): {"do": "hold"}}, "brains": {"b": {"actions": [format!("a{n}")]}}});
    let mut trial = Trial::new(&specs(1000).to_string());
    trial.spawn("b", [0.0, 0.0]);
    trial.tick();
    let mut sizes = Vec::new();
    for n in (1000..1060).step_by(2) {
        (1..=2).for_each(|step| reload(&mut trial, &specs(n + step)));
        let report = trial.tick();
        let Some(Event::Stopped(stopped)) = report.events().next() else { panic!("nothing stopped") };
        assert_eq!(report.text(stopped.action), format!("a{n}"));
        sizes.push(trial.engine.save().len());
    }
    assert!(sizes[29] <= sizes[0] + 8, "{sizes:?}");
}

#[test]
fn specs_that_cannot_be_taken_on_leave_the_old_ones_running() {
    let (mut trial, agent) = juggling(&["arms"]);
    let before = trial.engine.save();
    let names: Vec<_> = (0..255).map(|n| format!("c{n}")).collect();
    let crowded = juggler(&names.iter().map(String::as_str).collect::<Vec<_>>()).to_string();
    let error = trial.engine.reload(Specs::parse(&crowded, &Field::registry()).unwrap()).unwrap_err();
    assert!(error.to_string().contains("256 channels"), "{error}");
    assert!(trial.engine.save() == before && trial.engine.specs().definitions().actions.len() == 1);
    trial.tick();
    assert_eq!(trial.starts(agent), [(0, "arms")]);
}
