use std::collections::BTreeMap;

use warband::{Entity, Random, Tick, Value, Vec2};
use warband_tests::Trial;

use crate::{ask, assert_refused, noticed, reload, remembered, sensed};

fn scout(memory: &str) -> String {
    format!(
        r#"{{"senses": {{"eyes": {{"range": 10, "period": 0, "tags": "prey"}}}},
            "brains": {{"scout": {{"senses": ["eyes"], "memory": {memory}}}, "chief": {{"memory": {memory}}}}},
            "objects": {{"prey": {{"traits": {{"size": 3}}}}}}}}"#
    )
}

#[test]
fn known_gives_what_was_last_seen_of_every_type_and_nothing_of_a_stranger() {
    let mut trial = Trial::new(&scout(r#"{"record": ["health", "holder", "present", "size", "velocity"]}"#));
    let [me, prey, unseen] = [("scout", 0.0), ("prey", 4.0), ("prey", 90.0)].map(|(it, x)| trial.spawn(it, [x, 1.0]));
    trial.field.set(prey, "health", 70.0);
    trial.field.holders[prey] = unseen;
    trial.tick();
    trial.field.positions[prey].x = 40.0;
    trial.field.set(prey, "health", 5.0);
    trial.field.holders[prey] = me;
    trial.run(29);
    let known = |name: &str| ask(&trial, me, &format!("known(nearest(remembered)).{name}"));
    let expected = [70.0.into(), unseen.into(), true.into(), 3.0.into(), Vec2::new(4.0, 1.0).into()];
    assert_eq!(["health", "holder", "present", "size", "position"].map(known), expected);
    assert_eq!(ask(&trial, me, "memory_age(nearest(remembered))"), 1.0.into());
    let of_unseen = |it: &str| ask(&trial, me, &it.replace("X", "known(nearest(remembered)).holder"));
    let expected = [Value::Missing, Value::Missing, false.into(), 0.0.into()];
    assert_eq!(["known(X).health", "memory_age(X)", "remembers(X)", "confidence(X)"].map(of_unseen), expected);
}

#[test]
fn confidence_fades_until_the_very_tick_in_which_a_sighting_is_forgotten() {
    let mut trial = Trial::new(&scout(r#"{"forget": 2}"#));
    let (me, prey) = (trial.spawn("scout", [0.0, 0.0]), trial.spawn("prey", [4.0, 0.0]));
    trial.run(100);
    trial.field.positions[prey].x = 40.0;
    trial.run(29);
    assert_eq!(ask(&trial, me, "confidence(nearest(remembered))"), 0.5.into());
    trial.run(100);
    assert_eq!((noticed(&trial, me, "forgot"), remembered(&trial, me)), (vec![159], vec![]));
}

#[test]
fn within_and_nearest_measure_beliefs_and_the_action_gets_the_last_known_place() {
    let json = scout("{}").replace(r#""senses": ["eyes"]"#, r#""senses": ["eyes"], "think": 0, "actions": ["hunt"]"#).replace(
        r#""objects""#,
        r#""actions": {"hunt": {"contexts": {"fetch": "remembered", "within": 7, "nearest": 1, "where": "not sees(target)"},
                                "do": "hold"}}, "objects""#,
    );
    let mut trial = Trial::new(&json);
    let me = trial.spawn("scout", [0.0, 0.0]);
    let herd = [6.0, 3.0, 9.0].map(|x| trial.spawn("prey", [x, 0.0]));
    trial.tick();
    herd.iter().zip([20.0, 90.0, 11.0]).for_each(|(&prey, x)| trial.field.positions[prey].x = x);
    trial.tick();
    let context = trial.engine.running(me).next().unwrap().context;
    assert_eq!((context.target, context.place), (herd[1], Vec2::new(3.0, 0.0)));
}

#[test]
fn the_despawned_are_forgotten_at_once_or_with_ghosts_once_their_place_is_seen() {
    for ghosts in [false, true] {
        let mut trial = Trial::new(&scout(&format!(r#"{{"ghosts": {ghosts}}}"#)));
        let [me, far, near] = [("scout", 0.0), ("prey", 9.0), ("prey", -5.0)].map(|(it, x)| trial.spawn(it, [x, 0.0]));
        trial.tick();
        trial.field.positions[me].x = -5.0;
        trial.tick();
        [far, near].into_iter().for_each(|prey| trial.engine.despawn(prey).unwrap());
        assert_eq!(ask(&trial, me, "count(seen)"), 0.0.into());
        trial.tick();
        assert_eq!(remembered(&trial, me), if ghosts { vec![far] } else { vec![] });
        assert_eq!(ask(&trial, me, "count(remembered)"), f32::from(ghosts).into());
        trial.field.positions[me].x = 0.0;
        trial.tick();
        assert_eq!(remembered(&trial, me), []);
    }
}

#[test]
fn sightings_sharing_expiry_and_eviction_agree_with_a_plain_map() {
    type Beliefs = BTreeMap<Entity, (Tick, Vec2, bool)>;
    const FORGET: Tick = 30;
    for seed in 0..20 {
        let capacity = [4, 9, 100][seed as usize % 3];
        let trim = |beliefs: &mut Beliefs| {
            while beliefs.len() > capacity {
                let least = beliefs.iter().rev().min_by_key(|(_, it)| (it.2, it.0)).map(|(&entity, _)| entity);
                beliefs.remove(&least.unwrap());
            }
        };
        let mut trial = Trial::new(
            &scout(&format!(r#"{{"forget": 1, "capacity": {capacity}}}"#))
                .replace(r#""period""#, r#""nearest": 3, "period""#),
        );
        let agents = [("scout", 20.0), ("scout", 70.0), ("chief", 0.0)].map(|(it, x)| trial.spawn(it, [x, 0.0]));
        let herd: Vec<_> = (0..40).map(|_| trial.spawn("prey", [0.0, 0.0])).collect();
        let mut plain = [(); 3].map(|()| Beliefs::new());
        for now in 0..150 {
            let dice = Random::new(seed).with(now.into());
            herd.iter().for_each(|&it| trial.field.positions[it].x = dice.with(it.0).between(-200.0, 300.0));
            trial.tick();
            for (beliefs, me) in plain.iter_mut().zip(agents) {
                let distance = |&it: &Entity| trial.field.positions[it].distance(trial.field.positions[me]);
                let mut near: Vec<_> =
                    herd.iter().copied().filter(|it| me != agents[2] && distance(it) <= 10.0).collect();
                near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
                beliefs.values_mut().for_each(|belief| belief.2 = false);
                beliefs.extend(near.iter().take(3).map(|&it| (it, (now, trial.field.positions[it], true))));
                trim(beliefs);
                beliefs.retain(|_, belief| belief.0 + FORGET > now);
            }
            let (from, to) = (dice.with(100).below(3) as usize, dice.with(101).below(3) as usize);
            trial.engine.share_memories(agents[from], agents[to]).unwrap();
            for (entity, told) in plain[from].clone().into_iter().filter(|(_, told)| told.0 + FORGET > now + 1) {
                let own = plain[to].entry(entity).or_insert((0, told.1, false));
                *own = if told.0 >= own.0 { (told.0, told.1, own.2) } else { *own };
            }
            trim(&mut plain[to]);
            for (beliefs, me) in plain.iter().zip(agents) {
                let actual =
                    trial.engine.memories(me).unwrap().map(|it| (it.entity, (it.noticed, it.position, it.is_sensed)));
                assert_eq!(&actual.collect::<Beliefs>(), beliefs, "seed {seed}, tick {now}");
            }
        }
    }
}

#[test]
fn reloading_keeps_the_attributes_that_are_still_read_and_obeys_a_smaller_capacity() {
    let mut trial = Trial::new(&scout(r#"{"record": ["a", "holder", "health"]}"#));
    let [me, early, late] = [("scout", 0.0), ("prey", 1.0), ("prey", 2.0)].map(|(it, x)| trial.spawn(it, [x, 0.0]));
    trial.field.set(late, "health", 7.0);
    for prey in [early, late] {
        trial.tick();
        trial.field.positions[prey].x = 50.0;
    }
    trial.tick();
    reload(&mut trial, &scout(r#"{"record": ["b", "health"], "capacity": 1}"#));
    assert_eq!(remembered(&trial, me), [late]);
    let known = |name: &str| ask(&trial, me, &format!("known(nearest(remembered)).{name}"));
    assert_eq!(["health", "b"].map(known), [7.0.into(), Value::Missing]);
}

#[test]
fn an_agent_can_be_made_to_forget() {
    let json = scout("{}").replace(r#""chief": {"#, r#""chief": {"actions": ["dismiss"], "#);
    let json = json
        .replace(r#""objects""#, r#""actions": {"dismiss": {"contexts": "remembered", "do": "forget"}}, "objects""#);
    let mut trial = Trial::new(&json);
    let [me, chief, prey] = ["scout", "chief", "prey"].map(|kind| trial.spawn(kind, [0.0, 0.0]));
    trial.tick();
    trial.engine.share_memories(me, chief).unwrap();
    assert_eq!((remembered(&trial, chief), sensed(&trial, chief)), (vec![prey], vec![]));
    assert_eq!([(); 2].map(|()| trial.engine.forget(me, prey)), [Ok(true), Ok(false)]);
    trial.run(20);
    assert_eq!(remembered(&trial, chief), []);
}

#[test]
fn faults_in_memory_are_named() {
    assert_refused(&scout(r#"{"capacity": 0}"#), "`capacity` must be from 1 to 65536");
    assert_refused(&scout(r#"{"record": ["helth"]}"#), "did you mean `health`?");
    assert_refused(r#"{"expressions": {"e": "known(self).helth"}}"#, "did you mean `health`?");
}
