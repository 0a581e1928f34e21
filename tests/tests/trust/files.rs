//! A whole project, saved as people save files.

use std::fs;

use serde_json::Value as Json;
use warband_sim::{Options, Scenario};

use crate::{golden, run_for};

/// Writes the scenario, its specs and its map as three files, and gives the checksum of a run.
fn checksum(folder: &str, separator: char, dress: impl Fn(String) -> String) -> u64 {
    let text = fs::read_to_string(golden("every-part.json")).unwrap();
    let text =
        text.replace("soldier\"", "солдат\"").replace("'soldier'", "'солдат'").replace("\"strike\"", "\"frappé\"");
    let mut json: Json = serde_json::from_str(&text.replace("fatigue", "疲労")).unwrap();
    let specs = json.as_object_mut().unwrap().remove("define").unwrap();
    let rows: Vec<_> = json["map"]["rows"].as_array().unwrap().iter().map(|row| row.as_str().unwrap()).collect();
    let map = format!("type octile\nheight 12\nwidth 40\nmap\n{}\n", rows.join("\n").replace('#', "@"));
    json["specs"] = format!("{folder}{separator}specs.json").into();
    json["map"] = serde_json::json!({"file": format!("{folder}{separator}arena.map")});

    let root = tempfile::tempdir().unwrap();
    let (scenario, inner) = (root.path().join(format!("{folder}.json")), root.path().join(folder));
    fs::create_dir(&inner).unwrap();
    fs::write(inner.join("specs.json"), dress(format!("{specs:#}"))).unwrap();
    fs::write(inner.join("arena.map"), dress(map)).unwrap();
    fs::write(&scenario, dress(format!("{json:#}"))).unwrap();
    run_for(&Scenario::load(scenario, &Options::default()).unwrap_or_else(|errors| panic!("{errors}")), 30).checksum()
}

#[test]
fn a_project_from_windows_with_other_scripts_in_names_and_paths_runs_like_a_clean_one() {
    let from_windows = |text: String| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    assert_eq!(checksum("Mes modèles 戦争", '\\', from_windows), checksum("plain", '/', |text| text));
}
