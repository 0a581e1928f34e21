//! Scenarios, specs and maps with mistakes in them are refused, or else run without a panic.

use serde_json::{Value as Json, json};
use warband::space::Grid;
use warband_sim::{Options, Save, Scenario, Simulation};

use crate::fuzz::{Dice, check};
use crate::{golden, run_for};

fn sample() -> Json {
    serde_json::from_str(&std::fs::read_to_string(golden("every-part.json")).unwrap()).unwrap()
}

/// The JSON pointer of everything inside a value.
fn pointers(value: &Json, at: &str) -> Vec<String> {
    let children: Vec<(String, &Json)> = match value {
        Json::Object(members) => members.iter().map(|(key, child)| (format!("{at}/{key}"), child)).collect(),
        Json::Array(items) => items.iter().enumerate().map(|(index, child)| (format!("{at}/{index}"), child)).collect(),
        _ => Vec::new(),
    };
    children.into_iter().flat_map(|(at, child)| pointers(child, &at).into_iter().chain([at])).collect()
}

/// Changes or removes one value. Most changes keep its type, so that they get past the reader.
fn mutate(json: &mut Json, dice: &mut Dice) {
    let numbers =
        json!([0, -1, 1, 0.5, 1e-30, 100, 999_999_999, 4_294_967_295u32, 3e38, -3e38, "1 / 0", "0 / 0", "-1 / 0"]);
    let others = json!([null, [], {}, "", true, false, "self", "point(1 / 0, 3e38)", "point(-9, 1e9)", "é\u{0}"]);
    let all = pointers(json, "");
    let at = dice.pick(&all);
    let (parent, key) = at.rsplit_once('/').unwrap();
    let namesakes: Vec<_> = all.iter().filter(|other| other.ends_with(&format!("/{key}"))).collect();
    let new = match (dice.below(8), json.pointer(at).unwrap()) {
        (0..6, Json::Number(_)) => dice.pick(numbers.as_array().unwrap()).clone(),
        (0..3, _) => json.pointer(dice.pick(&namesakes).as_str()).unwrap().clone(),
        (3, _) => dice.pick(others.as_array().unwrap()).clone(),
        (4, _) => json.pointer(dice.pick(&all).as_str()).unwrap().clone(),
        _ => match json.pointer_mut(parent).unwrap() {
            Json::Array(items) => return drop(items.remove(key.parse().unwrap())),
            object => return drop(object.as_object_mut().unwrap().remove(key)),
        },
    };
    *json.pointer_mut(at).unwrap() = new;
}

fn load(json: &Json, options: &Options) -> Option<Scenario> {
    let loaded = Scenario::parse("mutant.json", &json.to_string(), options);
    loaded.inspect_err(|errors| assert!(errors.to_string().contains("mutant.json"), "{errors}")).ok()
}

/// Plays on, and requires that where it stops can be saved and restored exactly.
fn play(mut simulation: Simulation, ticks: u32) {
    (0..ticks).for_each(|_| drop(simulation.step()));
    let mut restored = simulation.engine().clone();
    restored.restore(&simulation.engine().save()).unwrap();
    assert_eq!(restored.differences(simulation.engine()), []);
    Simulation::resume(simulation.scenario(), Save::open(&simulation.save()).unwrap()).unwrap();
}

fn check_scenarios(seeds: u64, ticks: u32) {
    let sample = sample();
    check(seeds, |dice| {
        let mut json = sample.clone();
        if dice.below(8) == 0 {
            json["map"] =
                json!({"generate": {"width": 30, "height": 9, "obstacles": 0.2, "swamp": 0.1, "feature_size": 3}});
            mutate(&mut json["map"], dice);
        }
        (0..=dice.below(2)).for_each(|_| mutate(&mut json, dice));
        let simulation = load(&json, &Options::default()).and_then(|scenario| Simulation::new(&scenario).ok());
        simulation.map(|simulation| play(simulation, ticks)).is_some()
    });
}

fn check_patches(seeds: u64, ticks: u32) {
    let sample = sample();
    let original = load(&sample, &Options::default()).unwrap();
    let moments = [7, 78, 150].map(|ticks| run_for(&original, ticks));
    check(seeds, |dice| {
        let mut json = sample.clone();
        (0..=dice.below(3)).for_each(|_| mutate(&mut json["define"], dice));
        let Some(patched) = load(&json, &Options::default()) else { return false };
        let Ok(mut simulation) = Simulation::resume(&patched, Save::open(&dice.pick(&moments).save()).unwrap())
            .inspect_err(|error| assert!(error.to_string().contains("another scenario"), "{error}"))
        else {
            return false;
        };
        play(simulation.clone(), ticks);
        simulation.engine_mut().0.reload(original.specs().clone()).unwrap();
        true
    });
}

fn check_maps(seeds: u64, ticks: u32) {
    const PIECES: [&str; 12] = ["", "\n", "\r", "@@@@@@@@", ".", "T", "0", "1", "-", "99999999999", "é", " "];
    let sample = sample();
    check(seeds, |dice| {
        let [width, height] = [(); 2].map(|()| *dice.pick(&[1, 2, 7, 33, 65]));
        let walls = *dice.pick(&[0, 2, 6, 10]);
        let mut row =
            || (0..width).map(|_| if dice.below(10) < walls { '@' } else { *dice.pick(&['.', '.', 'S']) }).collect();
        let rows: Vec<String> = (0..height).map(|_| row()).collect();
        let mut text = format!("type octile\nheight {height}\nwidth {width}\nmap\n{}\n", rows.join("\n"));
        for _ in 0..dice.below(3) {
            let at = text.floor_char_boundary(dice.below(text.len()));
            text.replace_range(at..text.ceil_char_boundary(at + dice.below(2)), PIECES[dice.below(PIECES.len())]);
        }
        let scenario =
            Grid::parse(&text).ok().and_then(|map| load(&sample, &Options { map: Some(map), ..Options::default() }));
        scenario
            .and_then(|scenario| Simulation::new(&scenario).ok())
            .map(|simulation| play(simulation, ticks))
            .is_some()
    });
}

#[test]
fn mistaken_scenarios_patches_and_maps_are_refused_or_run() {
    check_scenarios(40, 8);
    check_patches(30, 8);
    check_maps(12, 8);
}

#[test]
#[ignore = "slow suite"]
fn many_mistaken_scenarios_are_refused_or_run() {
    check_scenarios(6000, 70);
}

#[test]
#[ignore = "slow suite"]
fn many_patches_take_over_a_saved_run() {
    check_patches(6000, 40);
}

#[test]
#[ignore = "slow suite"]
fn many_mistaken_maps_are_refused_or_run() {
    check_maps(600, 70);
}
