use std::time::Duration;

use bevy_app::{App, Startup};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::system::ResMut;
use bevy_time::{Fixed, Time, TimeUpdateStrategy};
use warband_bevy::Id;
use warband_bevy::prelude::*;
use warband_bevy::warband::space::Grid;
use warband_bevy::warband::{Event, Outcome, Random};

use crate::{app_with, failing_step, only_start, step, warband};

fn inn() -> App {
    let specs = r#"{
        "actions": {"sleep": {"claims": "bed", "do": {"handler": "work", "args": {"hours": 8}}}},
        "brains": {"guest": {}, "host": {}},
        "objects": {"bed": {"adverts": {"actions": "sleep", "for": "guest"}}}
    }"#;
    app_with(WarbandPlugin::default(), specs)
}

#[test]
fn a_despawned_agents_call_stops_and_its_claim_goes_to_another() {
    let mut app = inn();
    let bed = app.world_mut().spawn(SmartObject::new("bed")).id();
    let first = app.world_mut().spawn(Brain::new("guest")).id();
    let start = only_start(step(&mut app));
    assert_eq!((start.agent, start.target, start.arg("hours").number()), (first, Some(bed), 8.0));

    app.world_mut().despawn(first);
    let second = app.world_mut().spawn(Brain::new("guest")).id();
    let [Call::Stop(stop), Call::Start(next)] = &step(&mut app)[..] else { panic!("expected a stop and a start") };
    assert_eq!((stop.agent, stop.ticket, stop.outcome, next.agent), (first, start.ticket, Outcome::Cancelled, second));
    assert_eq!(warband(&mut app).entity(start.ticket.agent), None, "its row is reused, but not its id");
}

#[test]
fn a_system_fails_a_call_with_its_own_reason() {
    let mut app = inn();
    app.world_mut().spawn(SmartObject::new("bed"));
    app.world_mut().spawn(Brain::new("guest"));
    let start = only_start(step(&mut app));
    warband(&mut app).fail(start.ticket, "the bed is wet").unwrap();
    step(&mut app);
    let warband = warband(&mut app);
    let report = warband.report().unwrap();
    let Some(Event::Stopped(stopped)) = report.events().next() else { panic!("expected a stop") };
    let failure = stopped.failure.unwrap();
    assert_eq!([failure.leaf, failure.why].map(|name| report.text(name)), ["work", "the bed is wet"]);
}

#[test]
fn the_engines_population_follows_any_churn_of_components() {
    let mut app = inn();
    let mut all = Vec::new();
    for turn in 0..3000 {
        let draw = |purpose, below: usize| Random::new(turn).with(purpose).below(below as u32) as usize;
        all.extend((all.len() < 30).then(|| app.world_mut().spawn_empty().id()));
        let at = draw(0, all.len());
        let mut entity = app.world_mut().entity_mut(all[at]);
        match draw(1, 7) {
            0 => _ = entity.remove::<SmartObject>().insert(Brain::new(["guest", "host"][draw(2, 2)])),
            1 => _ = entity.remove::<Brain>().insert(SmartObject::new("bed")),
            2 => _ = entity.remove::<Brain>(),
            3 => _ = entity.insert(Disabled),
            4 => _ = entity.remove::<Disabled>(),
            5 => _ = entity.insert(WarbandId::default()),
            _ => _ = app.world_mut().despawn(all.swap_remove(at)),
        }
        if draw(3, 5) > 0 {
            continue;
        }
        step(&mut app);
        let world = app.world();
        let mut present = 0;
        let warband = world.resource::<Warband>();
        for entity in all.iter().map(|&entity| world.entity(entity)) {
            let named = entity.get::<Brain>().map(|it| &*it.0).or(entity.get::<SmartObject>().map(|it| &*it.0));
            let kind = entity.get::<WarbandId>().and_then(|id| warband.kind(id.id()));
            assert_eq!(kind, named.filter(|_| !entity.contains::<Disabled>()));
            present += usize::from(kind.is_some());
        }
        assert_eq!(warband.entities().count(), present);
    }
}

#[test]
fn an_entity_that_the_games_own_component_disables_does_not_think() {
    #[derive(bevy_ecs::component::Component)]
    struct Asleep;

    for ticks_before in [0, 2] {
        let mut app = inn();
        let guest = app.world_mut().spawn((Brain::new("guest"), Asleep)).id();
        (0..ticks_before).for_each(|_| drop(step(&mut app)));
        app.world_mut().register_disabling_component::<Asleep>();
        app.world_mut().spawn(SmartObject::new("bed"));
        assert!((0..100).all(|_| step(&mut app).is_empty()));

        app.world_mut().entity_mut(guest).remove::<Asleep>();
        assert_eq!(only_start(step(&mut app)).agent, guest);
        app.world_mut().entity_mut(guest).insert(Asleep);
        assert!(matches!(step(&mut app)[..], [Call::Stop(_)]));
    }
}

#[test]
fn the_games_own_schedule_ticks_at_its_own_rate_with_no_fixed_time() {
    #[derive(bevy_ecs::schedule::ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Rollback;

    let specs = r#"{"actions": {"rest": {"do": [{"wait": 1}, "work"]}}, "brains": {"guest": {"actions": ["rest"]}}}"#;
    let specs = warband_bevy::warband::SpecSet::new().text("specs", specs);
    let mut app = App::new();
    app.add_plugins(WarbandPlugin::default().handler("work").specs(specs).in_schedule(Rollback, 12));
    app.world_mut().spawn(Brain::new("guest"));
    (0..3).for_each(|_| app.update());
    let runs_before_the_call = (0..100).position(|_| {
        app.world_mut().run_schedule(Rollback);
        !crate::drain::<Call>(&mut app).is_empty()
    });
    assert_eq!(runs_before_the_call, Some(12));
}

#[test]
fn the_games_own_ids_are_kept_and_a_clash_or_unknown_brain_is_a_fault() {
    let mut app = inn();
    let free = app.world_mut().spawn(Brain::new("guest")).id();
    let chosen = app.world_mut().spawn((Brain::new("guest"), WarbandId(0))).id();
    let clashing = app.world_mut().spawn((Brain::new("guest"), WarbandId(0))).id();
    app.world_mut().spawn(Brain::new("gest"));
    let [clash, unknown] = &failing_step(&mut app)[..] else { panic!("expected two faults") };
    assert!(clash.contains("id 0 belongs to") && unknown.contains("did you mean `guest`?"), "{clash}\n{unknown}");
    assert_eq!([chosen, free, clashing].map(|it| app.world().get::<WarbandId>(it).unwrap().0), [0, 1, 2]);
    step(&mut app);
}

#[test]
fn respawned_entities_carry_on_from_a_snapshot() {
    let mut app = inn();
    let brain = Brain::new("guest");
    let bed = SmartObject::new("bed");
    let old = [app.world_mut().spawn(brain.clone()).id(), app.world_mut().spawn(bed.clone()).id()];
    let start = only_start(step(&mut app));
    let saved = warband(&mut app).save();
    step(&mut app);
    let unbroken = warband(&mut app).checksum();

    old.into_iter().for_each(|entity| _ = app.world_mut().despawn(entity));
    app.world_mut().spawn((bed, WarbandId(1)));
    let guest = app.world_mut().spawn((brain, WarbandId(0))).id();
    warband(&mut app).restore(&saved).unwrap();
    assert!(step(&mut app).is_empty());
    assert_eq!(warband(&mut app).checksum(), unbroken);
    warband(&mut app).finish(start.ticket, Status::Done).unwrap();
    assert!(matches!(step(&mut app)[0], Call::Stop(stop) if stop.agent == guest));
}

#[test]
fn the_engine_ticks_with_the_fixed_timestep_and_says_when_that_changes() {
    let mut app = inn();
    app.insert_resource(Time::<Fixed>::from_hz(20.0));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(10)));
    (0..=100).for_each(|_| app.update());
    assert_eq!((warband(&mut app).now(), warband(&mut app).config().rate.0), (20, 20));
    app.insert_resource(Time::<Fixed>::from_hz(50.0));
    assert_eq!(failing_step(&mut app), ["the engine counts 20 ticks to a second, but `Time<Fixed>` makes 50"]);
    step(&mut app);
}

#[test]
fn what_the_engine_is_given_at_startup_outlasts_the_first_specs() {
    let mut app = inn();
    app.add_systems(Startup, |mut warband: ResMut<Warband>| {
        warband.set_map(Grid::open(4, 3).unwrap()).unwrap();
        warband.set_sides(Id::named("red"), Id::named("blue"), -0.5).unwrap();
    });
    app.update();
    step(&mut app);
    let warband = app.world().resource::<Warband>();
    let attitude = warband.attitude(&warband.view(app.world()), Id::named("red"), Id::named("blue"));
    assert_eq!((warband.now(), warband.map().map(Grid::width), attitude), (1, Some(4), -0.5));
}
