//! `warband check`: reports every error in the files given.

mod sources;

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use warband::Diagnostics;
use warband_sim::{Options, Scenario, check_lone_specs};
use warband_spec::PlanningFile;

use self::sources::Sources;
use crate::failure::{Failure, print, show};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Scenarios, planning files, spec files, or folders of any of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object, with the diagnostics in it
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let mut found = Diagnostics::default();
    let sources = Sources::gather(&arguments.paths, &mut found);
    let scenarios = sources.scenarios.iter().map(|path| Scenario::load(path, &Options::default()).map(drop));
    let planning = sources.planning.iter().map(|path| {
        let file = PlanningFile::load(path)?;
        file.requests(&file.prepare()?).map(drop)
    });
    scenarios.chain(planning).filter_map(Result::err).for_each(|errors| found.extend(errors));
    sources.lone_specs.iter().for_each(|set| found.extend(check_lone_specs(set)));
    report(&sources, &found, arguments.json)?;
    Ok(ExitCode::from(if found.has_errors() { 2 } else { 0 }))
}

fn report(sources: &Sources, found: &Diagnostics, as_json: bool) -> Result<(), Failure> {
    let (scenarios, planning, specs) = (sources.scenarios.len(), sources.planning.len(), sources.spec_files);
    let (errors, warnings) = (found.errors(), found.warnings());
    if as_json {
        let checked = json!({"scenarios": scenarios, "planning_files": planning, "spec_files": specs});
        return print(
            &json!({"checked": checked, "errors": errors, "warnings": warnings, "diagnostics": found}).to_string(),
        );
    }
    if !found.is_empty() {
        show(found);
    }
    let checked = [(scenarios, "scenario"), (specs, "spec file"), (planning, "planning file")];
    let checked: Vec<_> = checked.into_iter().filter(|&(count, _)| count > 0).map(counted).collect();
    let checked = if checked.is_empty() { "nothing".to_owned() } else { checked.join(", ") };
    print(&format!("checked {checked}: {}, {}", counted((errors, "error")), counted((warnings, "warning"))))
}

fn counted((count, noun): (usize, &str)) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
