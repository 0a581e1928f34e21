//! The checksums of a short run of every scenario, which must be the same on every target.

use std::fs;
use std::path::{Path, PathBuf};

use warband::SpecSet;
use warband_sim::{Options, Save, Scenario, Simulation};
use xxhash_rust::xxh3::xxh3_64;

/// The longest run in ticks, and in ticks times units. Emulators must get through them all unoptimised.
const TICKS: u64 = 600;
const WORK: u64 = 120_000;

/// The name and text of a scenario, and then those of its spec files.
pub type Bundle = Vec<(String, String)>;

/// Every scenario of the project: those that it ships, the one that `warband init` writes, and the tests' own.
pub fn bundles() -> Vec<Bundle> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let listed = fs::read_dir(root.join("scenarios")).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = listed.filter(|path| path.extension().is_some_and(|end| end == "json")).collect();
    paths.sort();
    paths.extend(
        ["crates/warband-cli/starter/scenario.json", "tests/golden/every-part.json"].map(|path| root.join(path)),
    );
    let read = |path: PathBuf| {
        let name = path.strip_prefix(root).unwrap().display().to_string().replace('\\', "/");
        (name, fs::read_to_string(path).unwrap())
    };
    let bundle = |path: PathBuf| [path.clone()].into_iter().chain(Scenario::spec_files(path)).map(read).collect();
    paths.into_iter().map(bundle).collect()
}

/// What `checksums.txt` holds: a line for each part of each scenario.
pub fn report(bundles: &[Bundle]) -> String {
    bundles.iter().flat_map(lines).collect()
}

/// The run passes through a save half way, whose bytes count as a part.
fn lines(bundle: &Bundle) -> Vec<String> {
    let ((name, text), specs) = bundle.split_first().unwrap();
    let specs = specs.iter().fold(SpecSet::new(), |set, (name, text)| set.text(name, text));
    let scenario =
        Scenario::with_specs(name, text, specs, &Options::default()).unwrap_or_else(|errors| panic!("{errors}"));
    let start = Simulation::new(&scenario).unwrap();
    let ticks = TICKS.min(WORK / start.units().max(1)).min(scenario.ticks().into());
    let saved = advance(start, ticks / 2).save();
    let end = advance(Simulation::resume(&scenario, Save::open(&saved).unwrap()).unwrap(), ticks);
    let checksums = [("save", xxh3_64(&saved))].into_iter().chain(end.checksums());
    checksums.map(|(part, checksum)| format!("{name} {} {part} {checksum:016x}\n", end.now())).collect()
}

fn advance(mut simulation: Simulation, stop: u64) -> Simulation {
    while u64::from(simulation.now()) < stop {
        simulation.step().unwrap();
    }
    simulation
}
