//! What is saved opens again, on any tick and in any later release, or is refused with its cause.

use warband::{Config, Event};
use warband_sim::{Engine, Save, Simulation, Standing};

use crate::{advance, every_part, golden, run_for};
use warband_tests::sections::{HEADER, Section, join, split};

/// Why a snapshot is refused. The engine must be as it was.
fn refusal(engine: &mut Engine, snapshot: &[u8]) -> String {
    let before = engine.save();
    let error = engine.restore(snapshot).expect_err("the snapshot was accepted");
    assert!(engine.save() == before, "the engine changed, although: {error}");
    error.to_string()
}

#[test]
fn every_part_restored_or_cloned_at_every_tick_equals_the_unbroken_run() {
    let scenario = every_part();
    let [mut unbroken, mut restored, mut cloned] = [(); 3].map(|()| Simulation::new(&scenario).unwrap());
    while !unbroken.is_over() {
        restored = Simulation::resume(&scenario, Save::open(&restored.save()).unwrap()).unwrap();
        cloned = cloned.clone();
        cloned.engine_mut().0.reload(scenario.specs().clone()).unwrap();
        let events: Vec<Event> = unbroken.step().unwrap().events().cloned().collect();
        for twin in [&mut restored, &mut cloned] {
            assert!(twin.step().unwrap().events().eq(&events), "events of tick {}", unbroken.now());
            assert_eq!(twin.differences(&unbroken), [], "after tick {}", unbroken.now());
        }
    }
}

#[test]
fn a_rolled_back_run_takes_the_same_course_again() {
    let mut simulation = run_for(&every_part(), 40);
    let (copy, saved) = (simulation.clone(), simulation.engine().save());
    advance(&mut simulation, 40);
    let (mut again, mut later) = (copy, simulation.engine().clone());
    later.restore(&saved).unwrap();
    *again.engine_mut().0 = later;
    advance(&mut again, 40);
    assert_eq!(again.differences(&simulation), []);
}

#[test]
fn a_save_of_version_1_opens_and_plays_on() {
    let save = Save::open(&std::fs::read(golden("version-1.save")).unwrap()).unwrap();
    let mut simulation = Simulation::resume(&every_part(), save).unwrap();
    let (engine, world) = (simulation.engine(), simulation.world());
    assert_eq!(engine.now(), 150);
    assert!(world.entities().all(|entity| engine.kind(entity) == world.kind(entity)));
    let any = |holds: &dyn Fn(warband::Entity) -> bool| engine.entities().any(holds);
    assert!(any(&|agent| engine.running(agent).any(|running| running.started < 149)), "no action is under way");
    assert!(any(&|agent| !engine.orders(agent).is_empty()) && any(&|squad| engine.leader(squad).is_some()));
    assert!(any(&|agent| engine.memories(agent).unwrap().count() > 0) && engine.claims().count() > 0);
    let is_loss = |event: &Event| match event {
        Event::Stopped(stopped) => stopped.reason == warband::Reason::Redefined,
        Event::Notice(notice) => notice.what.ends_with("_dropped"),
        Event::Started(_) => false,
    };
    assert_eq!(simulation.step().unwrap().events().find(|event| is_loss(event)), None);
    simulation.run().unwrap();
    assert!(simulation.verdicts().iter().all(|verdict| verdict.standing == Standing::Passed));
}

#[test]
fn the_scenario_of_the_stored_save_keeps_state_in_every_part_that_has_any() {
    let scenario = every_part();
    let fresh = split(&Engine::new(scenario.specs().clone(), Config::default()).save());
    let used = split(&run_for(&scenario, 150).engine().save());
    let idle = used.iter().filter(|section| fresh.contains(section) && !section.2.is_empty());
    // Despawns are held only from a call of `despawn` to the next tick. The tests of despawns save in between.
    // The stored scenario has no production, whose own tests save and restore it.
    assert_eq!(idle.map(|section| &section.0).collect::<Vec<_>>(), ["config", "names", "despawns", "production"]);
}

#[test]
fn a_cut_damaged_or_newer_snapshot_is_refused_and_the_engine_is_untouched() {
    let scenario = every_part();
    let (saved, engine) = (run_for(&scenario, 30).engine().save(), &mut run_for(&scenario, 5).engine().clone());
    for at in (0..=HEADER).chain((HEADER..saved.len()).step_by(211)) {
        let mut damaged = saved.clone();
        damaged[at] ^= 2;
        let cause = match at {
            0..8 => "not a Warband snapshot",
            8..12 => "and this Warband reads format 1",
            _ => "damaged",
        };
        assert!(refusal(engine, &damaged).contains(cause), "byte {at}");
        assert!(refusal(engine, &saved[..at]).contains("cut short"), "cut at {at}");
    }
}

#[test]
fn a_part_or_layout_of_a_later_release_is_refused_by_name() {
    let engine = &mut run_for(&every_part(), 30).engine().clone();
    let sections = split(&engine.save());
    assert!(join(&sections) == engine.save());
    let with = |extra: Section| join(&[&sections[..], &[extra]].concat());
    assert!(
        refusal(engine, &with(("weather".into(), 1, vec![])))
            .contains("newer Warband: it has the unknown part \"weather\"")
    );
    assert!(refusal(engine, &with(sections[5].clone())).contains("twice"));
    for index in 0..sections.len() {
        let mut later = sections.clone();
        later[index].1 += 1;
        assert!(refusal(engine, &join(&later)).contains(&format!("newer Warband: its part `{}`", later[index].0)));
    }
}

#[test]
fn a_part_that_a_snapshot_lacks_starts_afresh_for_everyone_in_it() {
    let mut simulation = run_for(&every_part(), 60);
    let (engine, _) = simulation.engine_mut();
    let sections = split(&engine.save());
    let without = |name: &str| join(&sections.iter().filter(|section| section.0 != name).cloned().collect::<Vec<_>>());
    assert!(refusal(engine, &without("census")).contains("lacks the part `census`"));
    let soldiers: Vec<_> = engine.entities().filter(|&entity| engine.kind(entity) == Some("soldier")).collect();
    soldiers.iter().for_each(|&soldier| engine.set_need(soldier, "fatigue", 0.9).unwrap());
    engine.restore(&without("needs")).unwrap();
    assert!(soldiers.len() > 5 && soldiers.iter().all(|&soldier| engine.need(soldier, "fatigue").unwrap() <= 0.6));
    advance(&mut simulation, 30);
}

#[test]
fn an_influence_that_does_not_fit_the_map_is_refused() {
    let simulation = run_for(&every_part(), 5);
    let (engine, mut elsewhere) = (&mut simulation.engine().clone(), simulation.engine().clone());
    elsewhere.set_map(warband::space::Grid::from_rows(&["...", "..."]).unwrap()).unwrap();
    let parts = split(&engine.save()).into_iter().zip(split(&elsewhere.save()));
    let mixed: Vec<_> = parts.map(|(own, other)| if own.0 == "map" { other } else { own }).collect();
    assert!(refusal(engine, &join(&mixed)).contains("does not fit the map"));
}
