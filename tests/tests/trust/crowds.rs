//! What only a large population sets going: work that is shared among threads, and buffers that are given back.

use warband::space::Neighbours;
use warband::{Config, Engine, Entity, Random, Specs, Vec2};
use warband_sim::{Options, Scenario, Simulation};
use warband_tests::{Field, Trial, on_threads};

use crate::{advance, golden};

fn border_war(agents: u32) -> Simulation {
    let options = Options { sets: vec![("agents".to_owned(), agents.to_string())], ..Options::default() };
    Simulation::new(&Scenario::load(golden("../../scenarios/border-war.json"), &options).unwrap()).unwrap()
}

fn assert_a_war_is_the_same_on_any_threads(agents: u32, ticks: u32) {
    let start = border_war(agents);
    let [alone, shared] = [1, 5].map(|threads| {
        let mut war = start.clone();
        on_threads(threads, || advance(&mut war, ticks));
        (on_threads(threads, || war.step().unwrap().steering().to_vec()), war.checksum())
    });
    assert!(alone.0.len() > 4500, "only {} are moving, too few to share among threads", alone.0.len());
    assert!(alone == shared);
}

#[test]
fn a_large_war_begins_the_same_on_any_threads() {
    // Workers set out once their camps have given them trees.
    assert_a_war_is_the_same_on_any_threads(16_000, 40);
}

#[test]
#[ignore = "slow suite"]
fn a_large_war_stays_the_same_on_any_threads() {
    assert_a_war_is_the_same_on_any_threads(40_000, 900);
}

#[test]
fn an_index_built_on_any_threads_answers_in_the_same_order_as_one_built_alone() {
    for (seed, threads) in [(0, 2), (1, 3), (2, 12)] {
        let position = |row: u64| {
            let random = Random::new(seed).with(row);
            let scale = [f32::NAN, 0.0, 1.0, 100.0, 100.0, 100.0][random.below(6) as usize];
            // With seed 2 the grid has fewer rows than there are threads.
            Vec2::new(random.with(1).unit(), random.with(2).unit() * if seed == 2 { 1e-3 } else { 1.0 }) * scale
        };
        let positions: Vec<_> = (0..40_000).map(position).collect();
        let label = |row: usize| (Entity(row as u64), 1 << (row % 3));
        let (mut alone, mut shared) = (Neighbours::new(), Neighbours::new());
        alone.rebuild(positions.iter().enumerate().map(|(row, &at)| (label(row).0, at, label(row).1)));
        on_threads(threads, || shared.rebuild_in_parallel(&positions, label));
        assert!(alone.entries() == shared.entries() && alone.len() > 30_000);
        for centre in (50_000..50_040).map(position) {
            let [alone, shared] = [&alone, &shared].map(|index| {
                let mut found = Vec::new();
                index.within(centre, 3.0, 0b101, |it| found.push(it.id));
                found
            });
            assert!(alone == shared && alone.is_empty() == centre.is_missing(), "seed {seed}");
        }
    }
}

#[test]
fn the_buffers_of_a_tick_in_which_everyone_starts_are_given_back() {
    const AGENTS: i64 = 4000;
    let json = r#"{"actions": {"hold": {"do": "hold"}}, "brains": {"agent": {"think": 2, "actions": ["hold"]}}}"#;
    let specs = Specs::parse(json, &Field::registry()).unwrap();
    let (mut engine, mut field) = (Engine::new(specs, Config::default()), Field::default());
    (0..AGENTS).for_each(|_| engine.spawn(field.add(Vec2::ZERO), "agent").unwrap());
    (0..40).for_each(|_| drop(engine.tick(&field)));
    engine.clone().entities().for_each(|agent| engine.cancel(agent).unwrap());
    let mut taken_by = |ticks| {
        on_threads(1, || {
            allocation_counter::measure(|| (0..ticks).for_each(|_| drop(engine.tick(&field)))).bytes_current
        })
    };
    let (first, later) = (taken_by(1), taken_by(60));
    assert!(first > AGENTS * 200 && first + later < first / 4, "took {first} bytes, and then {later}");
}

#[test]
fn after_a_mass_spawn_each_first_looks_and_thinks_within_a_second_and_no_tick_has_many() {
    let json = r#"{"senses": {"eyes": {"range": 5, "nearest": 1, "period": 3}},
        "actions": {"hold": {"contexts": "seen", "do": "hold"}},
        "brains": {"agent": {"think": 2, "senses": ["eyes"], "actions": ["hold"]}}}"#;
    for (agents, most_in_a_tick) in [(1000, 1000), (3000, 150)] {
        let mut trial = Trial::new(json);
        let all: Vec<_> = (0..agents).map(|index| trial.spawn("agent", [index as f32, 0.0])).collect();
        trial.clone().run_beside_restored(3, |_| {});
        let busiest = (0..30).map(|_| trial.tick().decisions()).max().unwrap();
        assert!((most_in_a_tick / 2..=most_in_a_tick).contains(&busiest), "{busiest} decisions in one tick");
        assert!(all.iter().all(|&agent| trial.engine.running(agent).count() == 1));
    }
}

#[test]
#[ignore = "slow suite"]
fn the_engine_of_a_war_holds_at_most_a_kibibyte_for_each_agent() {
    const AGENTS: u32 = 100_000;
    let mut war = border_war(AGENTS);
    on_threads(1, || advance(&mut war, 900));
    let empty = Engine::new(war.engine().specs().clone(), war.engine().config().clone());
    let engine = std::mem::replace(war.engine_mut().0, empty);
    let held = -allocation_counter::measure(|| drop(engine)).bytes_current / i64::from(AGENTS);
    assert!((300..=1024).contains(&held), "{held} bytes");
}
