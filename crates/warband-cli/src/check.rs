//! `warband check`: reports every error in the files given.

mod sources;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;
use warband::Diagnostics;
use warband_sim::{Options, Scenario, Simulation, check_lone_specs};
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
    sources.scenarios.iter().for_each(|path| found.extend(check_scenario(path).unwrap_or_else(|errors| errors)));
    sources.planning.iter().filter_map(|path| check_planning(path).err()).for_each(|errors| found.extend(errors));
    sources.lone_specs.iter().for_each(|set| found.extend(check_lone_specs(set)));
    report(&sources, &found, arguments.json)?;
    Ok(ExitCode::from(if found.has_errors() { 2 } else { 0 }))
}

/// Gives the warnings. The first spawns are made too, since only then does a missing position show.
fn check_scenario(path: &Path) -> Result<Diagnostics, Diagnostics> {
    let scenario = Scenario::load(path, &Options::default())?;
    Simulation::new(&scenario).map_err(|error| Diagnostics::in_file(&path.display().to_string(), error.to_string()))?;
    Ok(scenario.warnings().clone())
}

fn check_planning(path: &Path) -> Result<(), Diagnostics> {
    let file = PlanningFile::load(path)?;
    file.requests(&file.prepare()?).map(drop)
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
