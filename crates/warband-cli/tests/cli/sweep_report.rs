//! What a sweep says: its opening sentences, its figures, and its messages about baselines.

use serde_json::json;

use crate::sweep::{measure, sweep, toss, wage};
use crate::{Folder, assert_refused};

fn verdict(folder: &Folder, flags: &str) -> String {
    let report = sweep(folder, &format!("{flags} --json")).json();
    report["verdict"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_report_opens_with_the_setting_that_leads_and_whether_that_is_clear() {
    let folder = toss();
    folder.write("old.json", &wage(5));
    for (flags, wanted) in [
        ("--vary luck=0.1,0.9,0.3", &["`luck=0.9` leads on `heads`", "for luck=0.3", "gap is clear"][..]),
        ("--vary luck=0.5,0.6", &["`luck=0.6` leads", "gap is not clear"]),
        ("--vary bonus=1,2", &["No setting leads"]),
        ("--vary bonus=1,2,4 --minimize gold", &["`bonus=1` leads on `gold`", "clear: -1.0 (-1.0 to -1.0)"]),
        ("--against old.json --maximize gold", &["for the baseline old.json", "regression is clear: -2.0"]),
        ("--against old.json --minimize gold", &["improvement is clear"]),
        ("--vary bonus=1,2 --against old.json --maximize gold", &["higher in 0 settings and lower in 2"]),
    ] {
        let said = verdict(&folder, &format!("--seeds 40 {flags}"));
        assert!(wanted.iter().all(|words| said.contains(words)), "{flags}: {said}");
    }
    assert_refused(&sweep(&folder, "--maximize glod"), "did you mean `gold`");
}

#[test]
fn a_change_is_coloured_good_or_bad_only_if_that_is_known() {
    let folder = toss();
    folder.write("old.json", &wage(5));
    for (aim, class) in [("", "changed"), ("--maximize gold", "worse"), ("--minimize gold", "better")] {
        sweep(&folder, &format!("--seeds 5 --against old.json --html a.html {aim}"));
        let page = folder.read("a.html");
        let found = ["changed", "worse", "better"].into_iter().filter(|it| page.contains(&format!("interval {it}")));
        assert_eq!(found.collect::<Vec<_>>(), [class]);
    }
}

#[test]
fn the_axis_marks_the_values_that_were_tried_and_a_label_opens_with_its_version() {
    let folder = toss();
    sweep(&folder, "--seeds 2 --vary bonus=-317,113,971 --against specs.json --html a.html");
    let page = folder.read("a.html");
    for words in [">-317</text>", ">113</text>", ">971</text>", ">baseline, bonus=113<"] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn what_was_not_run_or_not_checked_is_counted_as_that() {
    let folder = toss();
    sweep(&folder, "--seeds 2 --vary bonus=1,2,3 --shard 1/6 --out a.jsonl");
    let partial = folder.warband("merge a.jsonl --partial --html a.html").stdout;
    for words in ["only 1 of 3 settings", "no runs of 2 settings", "No setting leads"] {
        assert!(partial.contains(words) && folder.read("a.html").contains(words), "{words}: {partial}");
    }
    assert!(!folder.read("a.html").contains("in every setting"));
    folder.write("toss.json", &folder.read("toss.json").replace(r#""expect":["#, r#""expect":[{"always":"true"},"#));
    let stopped = sweep(&folder, "--seeds 3 --ticks 2").stdout;
    assert!(
        stopped.contains("left 1 expectation unchecked") && stopped.contains("failed (1 not checked)"),
        "{stopped}"
    );
}

/// A project whose scenario names some of its specs, and a copy of it in `before/` with a lower wage.
fn project() -> Folder {
    let folder = toss();
    let specs = json!(["../specs/pay/wage.json", "../specs/extra", "stock:factions/temperament.json"]).to_string();
    let scenario = folder.read("toss.json").replace(r#""specs.json""#, &specs);
    for (root, gold) in [("now", 3), ("before", 1)] {
        folder.write(&format!("{root}/scenarios/toss.json"), &scenario);
        folder.write(&format!("{root}/specs/pay/wage.json"), &wage(gold));
        folder.write(&format!("{root}/specs/extra/none.json"), "{}");
        folder.write(&format!("{root}/specs/pay/rival.json"), &wage(50));
    }
    folder
}

#[test]
fn a_copy_of_a_folder_of_specs_is_a_baseline_although_the_scenario_names_only_some() {
    let folder = project();
    for copy in ["before/specs", "before", "before/scenarios/toss.json"] {
        let report = folder.warband(&format!("sweep now/scenarios/toss.json --seeds 2 --against {copy} --json")).json();
        assert_eq!(
            (&measure(&report, 0, "gold")["change"]["value"], &report["sweep"]["baseline"]),
            (&json!(2.0), &json!(copy))
        );
    }
}

#[test]
fn a_baseline_that_does_not_load_is_blamed_in_a_few_lines() {
    let folder = project();
    let faults: serde_json::Map<_, _> = (0..50).map(|at| (format!("a{at}"), json!({"do": "dance"}))).collect();
    folder.write("before/specs/extra/none.json", &json!({"actions": faults}).to_string());
    for copy in ["before/specs", "before/scenarios/toss.json", "nowhere"] {
        let run = folder.warband(&format!("sweep now/scenarios/toss.json --vary bonus=1,2 --against {copy}"));
        assert_refused(&run, &format!("the baseline is at fault: `{copy}`"));
        assert!(run.stderr.matches("error:").count() <= 5, "{}", run.stderr);
    }
    folder.write("now/specs/extra/none.json", "{");
    assert!(!folder.warband("sweep now/scenarios/toss.json --against before/specs").stderr.contains("baseline"));
}
