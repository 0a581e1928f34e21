//! SmartObjects: adverts and claims.

use warband::{Config, Entity, Reason, Status};
use warband_tests::{Field, Trial};

const INN: &str = r#"{
    "actions": {
        "sleep": {"priority": 2, "considerations": [{"input": "distance(target)", "hi_mark": 100, "curve": "antilinear"}],
                  "claims": "bed", "do": "hold", "timeout": 5},
        "panic": {"priority": 16, "considerations": ["a"], "do": "hold"},
        "idle": {"do": "work"},
        "dig": {"priority": 2, "claims": {"name": "ore", "amount": 2, "capacity": "target.b"}, "do": "hold"},
        "swing": {"priority": 2, "do": "hold"},
    },
    "brains": {
        "guest": {"tags": ["tired"], "think": 0, "actions": ["panic", "idle"], "carries": "carried"},
        "guard": {"think": 0, "actions": ["idle"]},
    },
    "objects": {
        "bed": {"adverts": {"actions": "sleep", "range": 10, "for": "tired", "when": "target.b == 0"}},
        "seam": {"adverts": {"actions": "dig"}},
        "axe": {"adverts": {"actions": "swing", "carried": true}},
    },
}"#;

fn holders(trial: &Trial) -> Vec<Entity> {
    trial.engine.claims().map(|claim| claim.holder).collect()
}

#[test]
fn an_advert_is_gated_by_range_requester_and_state() {
    let mut trial = Trial::new(INN);
    let bed = trial.spawn("bed", [0.0, 0.0]);
    let agents =
        [trial.spawn("guest", [11.0, 0.0]), trial.spawn("guard", [1.0, 0.0]), trial.spawn("guest", [9.0, 0.0])];
    trial.field.set(bed, "b", 1.0);
    trial.tick();
    assert!(agents.iter().all(|&agent| trial.doing(agent) == ["idle"]));
    trial.field.set(bed, "b", 0.0);
    trial.tick();
    assert_eq!(agents.map(|agent| trial.doing(agent)[0]), ["idle", "idle", "sleep"]);
}

#[test]
fn two_claims_in_one_tick_give_the_higher_score_the_slot_and_the_loser_chooses_again() {
    let mut trial = Trial::new(INN);
    let beds = [trial.spawn("bed", [0.0, 0.0]), trial.spawn("bed", [-5.0, 0.0])];
    let guests = [3.0, 2.0, 1.0].map(|x| trial.spawn("guest", [x, 0.0]));
    trial.tick();
    let chosen = guests.map(|guest| {
        trial.engine.running(guest).map(|running| (running.action, running.context.target)).next().unwrap()
    });
    assert_eq!(chosen, [("idle", Entity::NONE), ("sleep", beds[1]), ("sleep", beds[0])]);
}

#[test]
fn a_tied_claim_favours_no_one() {
    let first_wins = |seed| {
        let mut trial = Trial::with(INN, &Field::registry(), Config { seed, ..Config::default() });
        let (first, _, _) =
            (trial.spawn("guest", [1.0, 0.0]), trial.spawn("guest", [-1.0, 0.0]), trial.spawn("bed", [0.0, 0.0]));
        trial.tick();
        holders(&trial) == [first]
    };
    assert!((70..130).contains(&(0..200).filter(|&seed| first_wins(seed)).count()));
}

#[test]
fn a_claim_is_released_on_every_way_out() {
    type WayOut = fn(&mut Trial, Entity, Entity);
    let ways: [(Reason, WayOut); 7] = [
        (Reason::Done, |trial, _, _| trial.engine.finish(trial.open[0], Status::Done).unwrap()),
        (Reason::Failed, |trial, _, _| trial.engine.finish(trial.open[0], Status::Failed).unwrap()),
        (Reason::Displaced, |trial, guest, _| trial.field.set(guest, "a", 1.0)),
        (Reason::TimedOut, |trial, _, _| trial.run(149)),
        (Reason::Cancelled, |trial, guest, _| trial.engine.cancel(guest).unwrap()),
        (Reason::Despawned, |trial, guest, _| trial.engine.despawn(guest).unwrap()),
        (Reason::TargetGone, |trial, _, bed| trial.engine.despawn(bed).unwrap()),
    ];
    for (reason, way_out) in ways {
        // The cooldown keeps the guest from taking the bed again in the tick in which it lets go of it.
        let mut trial = Trial::new(&INN.replace(r#""sleep": {"#, r#""sleep": {"cooldown": 1, "#));
        let (guest, bed) = (trial.spawn("guest", [1.0, 0.0]), trial.spawn("bed", [0.0, 0.0]));
        trial.tick();
        assert_eq!(holders(&trial), [guest]);
        way_out(&mut trial, guest, bed);
        trial.tick();
        assert_eq!((trial.stops(guest)[0].2, holders(&trial)), (reason, vec![]));
    }
}

#[test]
fn a_quantity_is_shared_out_and_using_it_up_does_not_end_the_action() {
    let mut trial = Trial::new(INN);
    let seam = trial.spawn("seam", [0.0, 0.0]);
    trial.field.set(seam, "b", 7.0);
    (0..10).for_each(|_| _ = trial.spawn("guard", [1.0, 0.0]));
    trial.run(3);
    let diggers = holders(&trial);
    assert_eq!(diggers.len(), 3);
    trial.field.set(seam, "b", 1.0);
    trial.run(3);
    assert_eq!(holders(&trial), diggers);
}

#[test]
fn a_carried_item_offers_its_actions_until_it_is_dropped() {
    let mut trial = Trial::new(INN);
    let (guest, axe) = (trial.spawn("guest", [0.0, 0.0]), trial.spawn("axe", [0.0, 0.0]));
    trial.tick();
    trial.field.holders[axe] = guest;
    trial.tick();
    assert_eq!(trial.engine.running(guest).next().unwrap().context.item, axe);
    trial.field.holders[axe] = Entity::NONE;
    trial.tick();
    assert_eq!(trial.stops(guest), [(1, "idle", Reason::Displaced), (2, "swing", Reason::Withdrawn)]);
}

#[test]
fn every_agent_gets_a_bed_while_there_are_enough() {
    let mut trial = Trial::new(INN);
    (0..30).for_each(|x| _ = trial.spawn("bed", [x as f32 / 4.0, 0.0]));
    (0..31).for_each(|_| _ = trial.spawn("guest", [0.0, 0.0]));
    trial.run(10);
    assert_eq!(holders(&trial).len(), 30);
}

#[test]
fn the_only_object_that_scores_is_found_behind_those_that_do_not() {
    let mut trial = Trial::new(&INN.replace(r#""considerations": [{"#, r#""considerations": ["target.c", {"#));
    let beds: Vec<_> = (0..30).map(|x| trial.spawn("bed", [x as f32 / 4.0, 0.0])).collect();
    trial.field.set(beds[29], "c", 1.0);
    let guest = trial.spawn("guest", [0.0, 0.0]);
    trial.tick();
    assert_eq!(trial.engine.running(guest).next().unwrap().context.target, beds[29]);
}

#[test]
fn an_advert_with_no_range_looks_as_far_as_its_action_can_score() {
    let far_bed_is_found = |consideration: &str, distance: f32| {
        let mut trial = Trial::new(&format!(
            r#"{{"actions": {{"sleep": {{"considerations": [{consideration}, "target.b"], "do": "hold"}}}},
                "brains": {{"guest": {{"think": 0}}}},
                "objects": {{"bed": {{"adverts": {{"actions": "sleep", "nearest": 1}}}}}}}}"#
        ));
        (0..40).for_each(|row| _ = trial.spawn("bed", [1.0, row as f32]));
        let far_bed = trial.spawn("bed", [distance, 0.0]);
        trial.field.set(far_bed, "b", 1.0);
        let guest = trial.spawn("guest", [0.0, 0.0]);
        trial.tick();
        trial.doing(guest) == ["sleep"]
    };
    let fading = |input, more| format!(r#"{{"input": "{input}", "hi_mark": 50, "curve": "antilinear"{more}}}"#);
    assert!(far_bed_is_found(&fading("distance(target)", ""), 49.9));
    assert!(!far_bed_is_found(&fading("distance(target)", ""), 50.1));
    assert!(far_bed_is_found(&fading("distance(target)", r#", "floor": 0.1"#), 900.0));
    assert!(far_bed_is_found(&fading("distance(target)", r#", "invert": true"#), 900.0));
    assert!(far_bed_is_found(&fading("distance(target) / 20", ""), 900.0));
    assert!(far_bed_is_found(&fading("distance(target, target)", ""), 900.0));
}

#[test]
fn as_many_claims_are_granted_as_fit_whatever_their_size() {
    for (amount, capacity, fit) in
        [("0.1", 1.0, 10), ("1e-5", 3e-5, 3), ("1e9", 3e8, 0), ("1e9", 4e9, 4), ("1e30", 2e30, 2)]
    {
        let mut trial = Trial::new(&INN.replace(r#""amount": 2"#, &format!(r#""amount": {amount}"#)));
        let seam = trial.spawn("seam", [0.0, 0.0]);
        trial.field.set(seam, "b", capacity);
        (0..12).for_each(|_| _ = trial.spawn("guard", [1.0, 0.0]));
        trial.run_beside_restored(3, |_| {});
        assert_eq!(holders(&trial).len(), fit, "{amount} of {capacity}");
    }
}

#[test]
fn no_change_to_an_actions_claims_lets_two_agents_share_a_bed() {
    let unclaimed = INN.replace(r#""claims": "bed", "#, "");
    let renamed = INN.replace(r#""claims": "bed""#, r#""claims": "bunk""#);
    let merged = INN.replace(r#""claims": "bed""#, r#""claims": "ore""#);
    for (before, after, name, goes_on) in
        [(INN, &*renamed, "bunk", true), (INN, &merged, "ore", false), (&unclaimed, INN, "bed", false)]
    {
        let mut trial = Trial::new(before);
        trial.spawn("bed", [0.0, 0.0]);
        let first = trial.spawn("guest", [1.0, 0.0]);
        trial.tick();
        trial.engine.reload(warband::Specs::parse(after, &Field::registry()).unwrap()).unwrap();
        let second = trial.spawn("guest", [2.0, 0.0]);
        trial.run(3);
        assert_eq!([trial.doing(first), trial.doing(second)], [["sleep"], ["idle"]]);
        assert!(trial.engine.claims().map(|claim| (claim.holder, claim.name)).eq([(first, name)]));
        assert_eq!(trial.stops(first).is_empty(), goes_on);
    }
}
