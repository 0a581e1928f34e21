//! `warband check`: reports every error in the files given.

mod sources;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use serde_json::json;
use warband::{Diagnostic, Diagnostics, ExportedRegistry, SpecSet};
use warband_sim::{Options, Scenario, Simulation, check_lone_specs};
use warband_spec::{BuildOrderFile, Document, PlanningFile};

use self::sources::Sources;
pub(crate) use self::sources::is_scenario;
use crate::destination::canonical;
use crate::error::{CliError, print, print_diagnostics};
use crate::setup::assignment;
use crate::table::counted;

#[derive(clap::Args)]
pub(crate) struct CheckArguments {
    /// Scenarios, planning files, spec files, or folders of any of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check the paths as one set of specs for a game, against what its `Registry::export` wrote
    #[arg(long, value_name = "FILE")]
    registry: Option<PathBuf>,
    /// Set a parameter of the scenarios or specs; may be given more than once
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    sets: Vec<(String, String)>,
    /// Exit with 1 if there is any warning
    #[arg(long)]
    strict: bool,
    /// Print one JSON object, with the diagnostics in it
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &CheckArguments) -> Result<ExitCode, CliError> {
    let mut found = Diagnostics::default();
    let options = &Options { sets: arguments.sets.clone(), ..Options::default() };
    let sources = match &arguments.registry {
        Some(registry) => check_for_game(registry, &arguments.paths, options, &mut found),
        None => check_all(&arguments.paths, options, &mut found),
    };
    report(&sources, &found, arguments.json)?;
    Ok(ExitCode::from(if found.has_errors() { 2 } else { u8::from(arguments.strict && !found.is_empty()) }))
}

fn check_for_game(registry: &Path, paths: &[PathBuf], options: &Options, found: &mut Diagnostics) -> Sources {
    let set = SpecSet::new().paths(paths).overrides(options.overrides());
    let checked = ExportedRegistry::load(registry).map(|registry| (registry.check(&set), set.load().files().len()));
    let (diagnostics, spec_files) = checked.unwrap_or_else(|errors| (errors, 0));
    found.extend(diagnostics);
    Sources { spec_files, ..Sources::default() }
}

fn check_all(paths: &[PathBuf], options: &Options, found: &mut Diagnostics) -> Sources {
    let mut sources = Sources::gather(paths, found);
    let mut scenarios = Vec::new();
    for path in &sources.scenarios {
        match check_scenario(path, options) {
            Ok(scenario) => scenarios.push(scenario),
            Err(errors) => {
                found.extend(errors);
                sources.unloadable.push(path.clone());
            }
        }
    }
    scenarios.iter().for_each(|scenario| found.extend(scenario.warnings().clone()));
    // A scenario that did not load may be the only user of a definition, so nothing is then reported as unused.
    if sources.unloadable.is_empty() {
        found.extend(unused_by_all(&scenarios));
    }
    sources.planning.iter().filter_map(|path| check_planning(path).err()).for_each(|errors| found.extend(errors));
    for paths in &sources.lone_specs {
        found.extend(check_lone_specs(&SpecSet::new().paths(paths).overrides(options.overrides())));
    }
    if let (Some((name, _)), [], []) = (options.sets.first(), &sources.scenarios[..], &sources.lone_specs[..]) {
        found.extend(Diagnostics::in_file(&format!("<set {name}>"), "only scenarios and specs have parameters"));
    }
    sources
}

/// The first spawns are made too, since only then does a missing position show.
fn check_scenario(path: &Path, options: &Options) -> Result<Scenario, Diagnostics> {
    let scenario = Scenario::load(path, options)?;
    Simulation::new(&scenario).map_err(|error| Diagnostics::in_file(&path.display().to_string(), error.to_string()))?;
    Ok(scenario)
}

/// A warning for each definition that is unused in every scenario that loads its file.
fn unused_by_all(scenarios: &[Scenario]) -> Diagnostics {
    let place = |warning: &Diagnostic| (canonical(Path::new(warning.file())), warning.message().to_owned());
    let mut loaders = BTreeMap::new();
    let mut votes = BTreeMap::new();
    let mut unused = Diagnostics::default();
    for scenario in scenarios {
        scenario.files().iter().for_each(|file| *loaders.entry(canonical(file)).or_insert(0) += 1);
        scenario.unused().iter().for_each(|warning| *votes.entry(place(warning)).or_insert(0) += 1);
    }
    votes.retain(|(file, _), votes| loaders.get(file).is_none_or(|loaders| *votes >= *loaders));
    for scenario in scenarios {
        let mut own = scenario.unused().clone();
        own.retain(|warning| votes.remove(&place(warning)).is_some());
        unused.extend(own);
    }
    unused
}

fn check_planning(path: &Path) -> Result<(), Diagnostics> {
    let document = Document::load(path)?;
    if BuildOrderFile::describes(&document) {
        return crate::plan::build_orders::read(path, document).map(drop);
    }
    let file = PlanningFile::read(document)?;
    file.requests(&file.prepare()?).map(drop)
}

fn report(sources: &Sources, found: &Diagnostics, as_json: bool) -> Result<(), CliError> {
    let scenarios = sources.scenarios.len();
    let planning = sources.planning.len();
    let specs = sources.spec_files;
    let errors = found.errors();
    let warnings = found.warnings();
    if as_json {
        let checked = json!({"scenarios": scenarios, "planning_files": planning, "spec_files": specs});
        return print(
            &json!({"checked": checked, "errors": errors, "warnings": warnings, "diagnostics": found, "cut_short": found.is_cut_short()}).to_string(),
        );
    }
    if !found.is_empty() {
        print_diagnostics(found);
    }
    // Specs that suit one scenario may be at fault in another, which lacks their attributes.
    for path in sources.unloadable.iter().filter(|_| scenarios > 1) {
        print(&format!("does not load: {}", path.display()))?;
    }
    let checked = [(scenarios, "scenario"), (specs, "spec file"), (planning, "planning file")];
    let checked: Vec<_> =
        checked.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count as u64, noun)).collect();
    let checked = if checked.is_empty() { "nothing".to_owned() } else { checked.join(", ") };
    print(&format!("checked {checked}: {}, {}", counted(errors as u64, "error"), counted(warnings as u64, "warning")))
}
