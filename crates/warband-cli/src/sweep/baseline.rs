//! Loading what `--against` names.

use std::path::{Path, PathBuf};

use warband::{Diagnostics, Problem, Severity, SpecSet};
use warband_sim::{Options, Scenario};

use crate::check::is_scenario;
use crate::destination::canonical;
use crate::error::{CliError, print_diagnostics};
use crate::table::counted;

/// How many of a baseline's errors are shown. Specs that do not fit a scenario have hundreds, all with one cause.
const SHOWN_ERRORS: usize = 3;

/// The baseline of `current`, which was loaded from `path`.
pub(super) fn load(
    against: &[PathBuf],
    path: &Path,
    current: &Scenario,
    options: &Options,
) -> Result<Scenario, Diagnostics> {
    let with_specs =
        |specs: &[PathBuf]| Scenario::load(path, &Options { specs: Some(specs.to_vec()), ..options.clone() });
    match against {
        [scenario] if is_scenario(scenario) => Scenario::load(scenario, options),
        [folder] => match counterparts(folder, path, current) {
            Some(specs) => with_specs(&specs).or_else(|errors| with_specs(against).map_err(|_| errors)),
            None => with_specs(against),
        },
        specs => with_specs(specs),
    }
}

/// Prints the first of a baseline's errors, and gives the error that says whose they are.
pub(super) fn blame(against: &[PathBuf], path: &Path, mut errors: Diagnostics) -> CliError {
    let more = if errors.is_cut_short() { "over " } else { "" };
    let count = format!("{more}{}", counted(errors.errors() as u64, "error"));
    let mut places = 0..SHOWN_ERRORS;
    errors.retain(|diagnostic| diagnostic.severity() == Severity::Error && places.next().is_some());
    print_diagnostics(&errors);
    let (name, scenario) = (name(against), path.display());
    let problem =
        Problem::new(format!("the baseline is at fault: `{name}` gives {count}, and `{scenario}` loads without it"));
    match against {
        [file] if is_scenario(file) => {
            problem.help("the baseline must load, and have every parameter that is set or varied")
        }
        _ => problem
            .help("if the scenario has changed too, give --against the old scenario's file, which has its own specs"),
    }
    .into()
}

pub(super) fn name(against: &[PathBuf]) -> String {
    against.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
}

/// If `folder` is a copy of one that holds the scenario's specs, the copies of those that the scenario names.
fn counterparts(folder: &Path, path: &Path, current: &Scenario) -> Option<Vec<PathBuf>> {
    let named = current.definition().specs.iter();
    let is_stock = |name: &String| name.starts_with(SpecSet::STOCK);
    let own = |name: &String| canonical(&path.with_file_name(name.replace('\\', "/")));
    let copy = |name: &String, original: &Path| {
        let within = own(name).strip_prefix(original).ok()?.to_owned();
        Some(folder.join(&within)).filter(|copy| !is_stock(name) && copy.exists() && within != Path::new(""))
    };
    let first = own(named.clone().find(|name| !is_stock(name))?);
    let found = |original: &&Path| named.clone().filter(|name| copy(name, original).is_some()).count();
    // Of folders that fit as well as each other, this takes the outermost, whose paths are the least likely to be chance.
    let original = first.ancestors().max_by_key(found).filter(|original| found(original) > 0)?;
    Some(named.filter_map(|name| if is_stock(name) { Some(name.into()) } else { copy(name, original) }).collect())
}
