//! Sorts the files that `check` is given by what they are, and finds the scenarios that give specs their attributes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use warband::Diagnostics;
use warband::loader::Document;
use warband_sim::Scenario;

use crate::destination::canonical;

/// Keys that only a scenario has.
const SCENARIO_KEYS: [&str; 9] = ["specs", "define", "spawns", "kinds", "expect", "events", "map", "duration", "ticks"];
/// How many folders up from a spec file its scenarios are looked for.
const SEARCH_HEIGHT: usize = 4;

#[derive(Default)]
pub(super) struct Sources {
    /// Those given, and those nearby that use a spec file that was given.
    pub(super) scenarios: Vec<PathBuf>,
    /// Those of them that have turned out to have errors.
    pub(super) unloadable: Vec<PathBuf>,
    pub(super) planning: Vec<PathBuf>,
    /// Sets of spec files that no scenario uses.
    pub(super) lone_specs: Vec<Vec<PathBuf>>,
    /// How many spec files there are in all.
    pub(super) spec_files: usize,
}

#[derive(PartialEq)]
enum FileKind {
    Scenario,
    Planning,
    Specs,
}

impl Sources {
    pub(super) fn gather(paths: &[PathBuf], found: &mut Diagnostics) -> Self {
        let mut sources = Self::default();
        let mut specs = Vec::new();
        let mut seen = BTreeSet::new();
        let files: Vec<_> = paths.iter().flat_map(|path| files_under(path, found)).collect();
        for file in files.into_iter().filter(|file| seen.insert(canonical(file))) {
            match file_kind(&file) {
                Ok(FileKind::Scenario) => sources.scenarios.push(file),
                Ok(FileKind::Planning) => sources.planning.push(file),
                Ok(FileKind::Specs) => specs.push(file),
                Err(errors) => found.extend(errors),
            }
        }
        let mut used: BTreeSet<_> = sources.scenarios.iter().flat_map(|scenario| specs_of(scenario)).collect();
        let wanted: BTreeSet<_> =
            specs.iter().map(|file| canonical(file)).filter(|file| !used.contains(file)).collect();
        for scenario in
            scenarios_near(&specs).into_iter().filter(|scenario| !wanted.is_empty() && seen.insert(canonical(scenario)))
        {
            let its_specs = specs_of(&scenario);
            if !its_specs.is_disjoint(&wanted) {
                used.extend(its_specs);
                sources.scenarios.push(scenario);
            }
        }
        let lone: Vec<_> = specs.iter().filter(|file| !used.contains(&canonical(file))).cloned().collect();
        sources.spec_files = used.len() + lone.len();
        sources.lone_specs = if lone.len() == specs.len() { vec![lone] } else { by_folder(lone) };
        sources.lone_specs.retain(|set| !set.is_empty());
        sources
    }
}

/// A file itself, or the JSON files in and under a folder.
fn files_under(path: &Path, found: &mut Diagnostics) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let mut complain = |message: String| found.extend(Diagnostics::in_file(&path.display().to_string(), message));
    let files = json_files(path, usize::MAX).filter_map(|file| file.map_err(|error| complain(error.to_string())).ok());
    let files: Vec<_> = files.collect();
    if files.is_empty() {
        complain("this folder has no .json or .jsonc files".to_owned());
    }
    files
}

fn json_files(folder: &Path, depth: usize) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    let walk = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter();
    let shown =
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let is_json = |path: &PathBuf| {
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json") || end.eq_ignore_ascii_case("jsonc"))
            && path.is_file()
    };
    shown.map(|entry| entry.map(walkdir::DirEntry::into_path)).filter(move |path| path.as_ref().map_or(true, is_json))
}

pub(crate) fn is_scenario(file: &Path) -> bool {
    file_kind(file).is_ok_and(|file_kind| file_kind == FileKind::Scenario)
}

fn file_kind(file: &Path) -> Result<FileKind, Diagnostics> {
    let document = Document::load(file)?;
    let has = |wanted: &[&str]| document.keys().any(|key| wanted.contains(&key));
    Ok(match () {
        () if has(&["queries"]) => FileKind::Planning,
        () if has(&SCENARIO_KEYS) => FileKind::Scenario,
        () => FileKind::Specs,
    })
}

/// The scenarios where projects keep them: beside a folder above the specs, or in a `scenarios` folder there.
fn scenarios_near(specs: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let mut seen = BTreeSet::new();
    for file in specs {
        let above = std::iter::successors(file.parent().map(Path::to_owned), |folder| Some(parent(folder)));
        folders.extend(above.take(SEARCH_HEIGHT).filter(|folder| seen.insert(canonical(&folder.join(".")))));
    }
    let files = folders.iter().flat_map(|folder| {
        let here = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        json_files(here, 1).chain(json_files(&folder.join("scenarios"), 2))
    });
    files.flatten().filter(|file| is_scenario(file)).collect()
}

fn parent(folder: &Path) -> PathBuf {
    folder.file_name().and(folder.parent()).map_or_else(|| folder.join(".."), Path::to_owned)
}

fn by_folder(files: Vec<PathBuf>) -> Vec<Vec<PathBuf>> {
    let mut sets = BTreeMap::<_, Vec<_>>::new();
    files.into_iter().for_each(|file| sets.entry(file.parent().map(Path::to_owned)).or_default().push(file));
    sets.into_values().collect()
}

fn specs_of(scenario: &Path) -> BTreeSet<PathBuf> {
    Scenario::spec_files(scenario).iter().map(|file| canonical(file)).collect()
}
