use std::fs;

use indexmap::IndexMap;
use tempfile::TempDir;
use warband_core::Problem;
use warband_spec::SpecSet;

use crate::{SampleSpecs, at, brief};

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn names(set: SpecSet) -> Vec<String> {
    set.load().read::<SampleSpecs>().into_result().unwrap().actions.into_keys().collect()
}

fn errors(set: SpecSet) -> String {
    set.load().read::<SampleSpecs>().into_result().unwrap_err().to_string()
}

#[test]
fn folders_load_in_name_order_and_each_file_once() {
    let root = folder(&[
        ("é兵.jsonc", r#"{"actions": {"4": {}}}"#),
        ("a/z.json", r#"{"actions": {"2": {"extends": "4"}}}"#),
        ("a.json", r#"{"actions": {"3": {}}}"#),
        ("B.JSON", r#"{"actions": {"1": {}}}"#),
        ("notes.txt", "no"),
        ("._a.json", "no"),
    ]);
    let set = SpecSet::new().path(root.path()).path(root.path().join("a/../a.json"));
    let files = ["B.JSON", "a/z.json", "a.json", "é兵.jsonc"].map(|name| root.path().join(name));
    assert_eq!(set.load().files(), files);
    assert_eq!(names(set), ["1", "2", "3", "4"]);
}

#[test]
fn includes_are_relative_and_may_form_cycles_in_files_and_in_texts() {
    let files = [
        ("main.json", r#"{"include": ["sub\\b.json", "./sub"], "actions": {"a": {}}}"#),
        ("sub/b.json", r#"{"include": "../main.json", "actions": {"b": {}}}"#),
        ("sub/c.json", r#"{"actions": {"c": {}}}"#),
    ];
    assert_eq!(names(SpecSet::new().path(folder(&files).path().join("main.json"))), ["a", "b", "c"]);
    assert_eq!(names(files.iter().fold(SpecSet::new(), |set, (name, text)| set.text(*name, *text))), ["a", "b", "c"]);
    assert!(errors(SpecSet::new().text("a.json", r#"{"include": ["b.json"]}"#)).contains("not among the texts"));
}

/// Peers in lockstep must agree, whether their specs come from a disk or from a game engine's assets.
#[test]
fn texts_and_files_number_their_definitions_alike() {
    let files = [
        ("a.json", r#"{"include": ["d", "stock:squads", "c.json"], "actions": {"a": {}}}"#),
        ("b.json", r#"{"actions": {"b": {}}}"#),
        ("c.json", r#"{"actions": {"c": {}}}"#),
        ("d/e.json", r#"{"include": "../g.json", "actions": {"e": {}}}"#),
        ("d/f.json", r#"{"actions": {"f": {}}}"#),
        ("g.json", r#"{"actions": {"g": {}}}"#),
    ];
    let actions = |set: SpecSet| {
        let specs = set.load().read::<IndexMap<String, IndexMap<String, serde_json::Value>>>().into_result().unwrap();
        specs["actions"].keys().cloned().collect::<Vec<_>>()
    };
    let from_files = actions(SpecSet::new().path(folder(&files).path()));
    assert_eq!(from_files[..4], ["a", "e", "g", "f"]);
    assert_eq!(from_files[from_files.len() - 2..], ["c", "b"]);
    assert_eq!(actions(files.iter().fold(SpecSet::new(), |set, (name, text)| set.text(*name, *text))), from_files);
}

#[test]
fn nothing_outside_the_root_is_read() {
    let root = folder(&[("outside.json", "{}"), ("specs/a.json", "{}")]);
    let outside = root.path().join("outside.json");
    let file = root.path().join("specs/a.json");
    let mut ways = vec![("../outside.json", "outside"), ("../absent.json", "outside"), ("..", "outside")];
    ways.push((outside.to_str().unwrap(), "not absolute"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, root.path().join("specs/link.json")).unwrap();
        std::os::unix::fs::symlink(root.path().join("specs"), root.path().join("specs/loop")).unwrap();
        assert!(errors(SpecSet::new().path(root.path().join("specs"))).contains("link.json` leads outside"));
        ways.push(("link.json", "outside"));
    }
    for (way, cause) in ways {
        fs::write(&file, serde_json::json!({"include": [way]}).to_string()).unwrap();
        let document = SpecSet::new().path(&file).load();
        assert!(document.diagnostics().iter().any(|error| error.message().contains(cause)), "{way}");
        assert_eq!(document.files(), std::slice::from_ref(&file));
    }
}

#[test]
fn a_name_defined_in_two_files_shows_both() {
    let text = r#"{"actions": {"a": {}}}"#;
    let shown = errors(SpecSet::new().text("one.json", text).text("two.json", text));
    assert!(shown.contains("one.json:1:14") && shown.contains("two.json:1:14"), "{shown}");
}

#[test]
fn a_file_that_does_not_parse_hides_no_error_and_causes_none() {
    let good = r#"{"actions": {"b": {"extends": "a"}, "c": {"burst": true}}}"#;
    let mut document = SpecSet::new().text("a.json", r#"{"actions": {"a": {}}"#).text("b.json", good).load();
    let expected = ["1:1 this object has no closing `}`", "1:52 expected a whole number, found true"];
    assert_eq!(brief(&document.read::<SampleSpecs>().diagnostics), expected);
    assert!(document.locate([at("trees", Problem::unknown("action", "a", []))]).is_empty());
}

#[test]
fn missing_paths_empty_folders_and_huge_sets_are_errors() {
    let root = folder(&[]);
    let full = folder(&[("a.json", "{}")]);
    assert!(errors(SpecSet::new().path(root.path().join("absent"))).contains("cannot read"));
    assert!(errors(SpecSet::new().path(full.path()).path(root.path())).contains("no .json"));
    let many = (0..10_001).fold(SpecSet::new(), |set, index| set.text(index.to_string(), "{}"));
    assert!(errors(many).contains("limit of 10000 files"));
    let heavy = (0..3).fold(SpecSet::new(), |set, index| set.text(index.to_string(), " ".repeat(22 << 20) + "{}"));
    assert!(errors(heavy).contains("limit of 64 MiB"));
}

#[test]
fn the_stock_is_its_folders_in_the_repository_and_any_source_can_include_it() {
    let json = |set: SpecSet| set.load().read::<serde_json::Value>().into_result().unwrap().to_string();
    let on_disk = SpecSet::new()
        .paths(["squads", "factions"].map(|it| format!("{}/../../specs/{it}", env!("CARGO_MANIFEST_DIR"))));
    let fill = r#"{"trees": {"strike": "wait", "settle": "wait"}}"#;
    let text = r#"{"include": ["stock:squads", "stock:factions/", "stock:squads/hold.json"]}"#;
    let root = folder(&[("a.json", text)]);
    let sets = [
        SpecSet::new().path(root.path()),
        SpecSet::new().text("a", text),
        SpecSet::new().paths(["stock:squads", "stock:factions"]),
    ];
    for set in sets {
        assert!(set.load().unused(None).is_empty());
        assert_eq!(json(set.text("fill", fill)), json(on_disk.clone().text("fill", fill)));
    }
    assert!(errors(SpecSet::new().text("a", r#"{"include": "stock:squad"}"#)).contains("did you mean `squads`?"));
}

#[test]
fn a_files_parameters_set_those_of_all_that_it_includes_in_any_order_of_reading() {
    let files = [
        ("a/deep.json", r#"{"params": {"p": 1, "q": 1, "r": 1}, "s": {"all": ["$p", "$q", "$r"]}}"#),
        ("middle.json", r#"{"include": "a", "params": {"p": 2, "q": 2}}"#),
        ("top.json", r#"{"include": "./middle.json", "params": {"p": "$own", "own": 3}}"#),
    ];
    let root = folder(&files);
    let texts = files.iter().fold(SpecSet::new(), |set, &(name, text)| set.text(name, text));
    for set in [SpecSet::new().path(root.path()), SpecSet::new().path(root.path().join("top.json")), texts] {
        let all = |set: SpecSet| set.load().read::<serde_json::Value>().into_result().unwrap()["s"]["all"].to_string();
        assert_eq!(all(set.clone()), "[3,2,1]");
        assert_eq!(all(set.overrides(warband_spec::Overrides::new().set("p", "4"))), "[4,2,1]");
    }
}

#[test]
fn a_parameter_is_defined_twice_unless_one_file_includes_the_other() {
    let including = |other: &str| format!(r#"{{"include": "{other}", "params": {{"p": 1}}}}"#);
    let siblings = SpecSet::new().text("a", including("c")).text("b", including("c")).text("c", including("c"));
    let cycle = SpecSet::new().text("a", including("b")).text("b", including("a"));
    for set in [siblings, cycle] {
        assert_eq!(brief(set.load().diagnostics()), ["1:29 `p` is defined twice"]);
    }
}

#[test]
fn a_misspelt_parameter_of_an_included_file_gets_a_warning() {
    let text = r#"{"include": "stock:squads", "params": {"squad_rnage": 9, "squad_spacing": 2, "unrelated": 1}}"#;
    let warning = "1:40 nothing uses the parameter `squad_rnage` (did you mean `squad_range`?)";
    assert_eq!(brief(SpecSet::new().text("a", text).load().diagnostics()), [warning]);
}
