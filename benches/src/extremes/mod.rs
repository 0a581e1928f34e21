//! Games that are large in one unusual way, each timed on one thread at its usual size and at ten times that.
//!
//! Each is a scenario whose expectations say that it did its work. Those in `benches/extremes/` also run as they are:
//! `warband run benches/extremes/heap.json --set size=50000 --profile`.

mod generated;
mod measure;

use warband_sim::{Options, Scenario};

use self::measure::Measures;
use crate::compare::Filter;

const CASES: [ExtremeCase; 16] = [
    ExtremeCase { name: "few", usual: 10, source: ScenarioSource::BorderWar { ticks: 1800 } },
    ExtremeCase { name: "many", usual: 10_000, source: ScenarioSource::BorderWar { ticks: 90 } },
    ExtremeCase { name: "squad", usual: 2_000, source: ScenarioSource::File },
    ExtremeCase { name: "squads", usual: 400, source: ScenarioSource::File },
    ExtremeCase { name: "factions", usual: 500, source: ScenarioSource::File },
    ExtremeCase {
        name: "diplomacy",
        usual: 50,
        source: ScenarioSource::Variant { file: "factions", set: ("diplomacy", "{}") },
    },
    ExtremeCase { name: "kinds", usual: 1_000, source: ScenarioSource::Generated(generated::kinds) },
    ExtremeCase { name: "templates", usual: 5_000, source: ScenarioSource::Generated(generated::templates) },
    ExtremeCase { name: "objects", usual: 100_000, source: ScenarioSource::File },
    ExtremeCase { name: "heap", usual: 5_000, source: ScenarioSource::File },
    ExtremeCase { name: "replanning", usual: 10_000, source: ScenarioSource::File },
    ExtremeCase { name: "rerouting", usual: 10_000, source: ScenarioSource::File },
    ExtremeCase {
        name: "rally",
        usual: 10_000,
        source: ScenarioSource::Variant { file: "rerouting", set: ("refuge", "middle") },
    },
    ExtremeCase { name: "churn", usual: 10_000, source: ScenarioSource::File },
    ExtremeCase { name: "economies", usual: 100, source: ScenarioSource::File },
    ExtremeCase { name: "fights", usual: 200, source: ScenarioSource::File },
];

struct ExtremeCase {
    name: &'static str,
    usual: u32,
    source: ScenarioSource,
}

enum ScenarioSource {
    /// The start of `scenarios/border-war.json`, with as many agents as the size.
    BorderWar { ticks: u32 },
    /// The file of the case's name, which has the parameter `size`.
    File,
    /// Another case's file, with a parameter set.
    Variant { file: &'static str, set: (&'static str, &'static str) },
    /// The text of a scenario of a size.
    Generated(fn(u32) -> String),
}

/// Prints the cases, named `NAME/SIZE`, that `filter` asks for.
pub fn run(filter: &Filter) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    for case in &CASES {
        let mut smaller = None;
        for size in [case.usual, 10 * case.usual] {
            let name = format!("{}/{size}", case.name);
            if filter.wants(&name) {
                let measures = pool.install(|| case.measure(size));
                println!("{}", measures.line(&name, smaller.as_ref()));
                smaller = Some(measures);
            }
        }
    }
}

impl ExtremeCase {
    fn measure(&self, size: u32) -> Measures {
        let sound = |loaded: Result<Scenario, _>| loaded.unwrap_or_else(|error| panic!("{}: {error}", self.name));
        let load = |path: &str, param: &str, set: Option<(&str, &str)>| {
            let set = set.map(|(name, value)| (name.to_owned(), value.to_owned()));
            let sets = [(param.to_owned(), size.to_string())].into_iter().chain(set).collect();
            let options = Options { sets, ..Options::default() };
            sound(Scenario::load(format!("{}/{path}.json", env!("CARGO_MANIFEST_DIR")), &options))
        };
        match self.source {
            ScenarioSource::BorderWar { ticks } => {
                let measures = Measures::take(|| load("../scenarios/border-war", "agents", None), Some(ticks));
                assert!(measures.metric("plans per agent") > 0.1, "{}: the workers are idle", self.name);
                measures
            }
            ScenarioSource::File => Measures::take(|| load(&format!("extremes/{}", self.name), "size", None), None),
            ScenarioSource::Variant { file, set } => {
                Measures::take(|| load(&format!("extremes/{file}"), "size", Some(set)), None)
            }
            ScenarioSource::Generated(write) => {
                let text = write(size);
                Measures::take(|| sound(Scenario::parse(self.name, &text, &Options::default())), None)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_case_does_its_work_at_a_small_size() {
        CASES.iter().for_each(|case| drop(case.measure((case.usual / 10).clamp(10, 2000))));
    }
}
