//! The `plan/*` cases: each file of `benches/planning`, prepared and solved, against a plain A*.

mod plain_astar;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use warband_goap::{Domain, Outcome, Planner, Request};
use warband_spec::PlanningFile;

use crate::compare::{Filter, interleave, line};
use plain_astar::PlainAStar;

/// How long a rival may take over one file.
pub const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A planning file, with the cheapest cost of each query.
pub struct PlanningCase {
    /// `plan/` and the file's name.
    pub name: String,
    /// Where the file is.
    pub path: PathBuf,
    /// Its contents.
    pub file: PlanningFile,
    /// `None` where there is no plan.
    pub costs: Vec<Option<f64>>,
    requests: Vec<Request>,
}

impl PlanningCase {
    /// The project's own files that the filter asks for.
    pub fn games(filter: &Filter) -> Vec<Self> {
        Self::in_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("planning"), "plan/", filter)
    }

    /// Each `NAME.json` of a folder, with its `NAME.costs`, if the filter asks for `family` followed by `NAME`.
    pub fn in_folder(folder: &Path, family: &str, filter: &Filter) -> Vec<Self> {
        let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.expect("a readable folder").path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        let named = |path: PathBuf| (format!("{family}{}", path.file_stem().unwrap_or_default().display()), path);
        paths.into_iter().map(named).filter(|(name, _)| filter.wants(name)).map(Self::load).collect()
    }

    fn load((name, path): (String, PathBuf)) -> Self {
        let file = PlanningFile::load(&path).unwrap_or_else(|errors| panic!("{errors}"));
        let requests = file.prepare().and_then(|domain| file.requests(&domain)).unwrap_or_else(|e| panic!("{e}"));
        let costs = std::fs::read_to_string(path.with_extension("costs")).expect("costs beside the file");
        let costs = costs.lines().map(|cost| (cost != "none").then(|| cost.parse().expect("a cost"))).collect();
        Self { name, path, file, costs, requests }
    }

    /// Prepares the domain and solves every query, from nothing and with no cache. Panics if an answer is wrong.
    pub fn solve(&self, factor: f64) {
        let domain = Domain::new(black_box(&self.file.definition)).expect("checked at load");
        let mut planner = Planner::new(&domain);
        for (request, &cheapest) in self.requests.iter().zip(&self.costs) {
            match (planner.plan(&request.clone().with_factor(factor)), cheapest) {
                (Outcome::Found(plan), Some(cost)) if (cost..=cost * factor).contains(&plan.cost()) => {}
                (Outcome::Unreachable, None) => {}
                (outcome, _) => panic!("{}: {outcome:?}, but the cheapest cost is {cheapest:?}", self.name),
            }
        }
    }

    /// The same file with only its cheapest plan to find, for which preparing the domain weighs most.
    fn easiest(&self) -> Option<Self> {
        let solvable =
            self.costs.iter().enumerate().filter_map(|(index, cost)| Some((index, cost.filter(|&it| it > 0.0)?)));
        let (index, cost) = solvable.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let mut file = self.file.clone();
        file.queries = vec![file.queries[index].clone()];
        let (name, path) = (format!("{}/easiest", self.name), self.path.clone());
        Some(Self { name, path, file, costs: vec![Some(cost)], requests: vec![self.requests[index].clone()] })
    }

    /// The comparison with a rival that took `theirs` over the file, or was cut off then. Times are for one query.
    pub fn against_one_run(&self, rival: &str, factor: f64, theirs: Duration, was_cut_off: bool) -> serde_json::Value {
        let (ours_ns, _) = interleave(|| self.solve(factor), || ());
        let mut line = self.line(rival, factor, ours_ns, theirs.as_nanos() as f64);
        if was_cut_off {
            line["lower_bound"] = true.into();
        }
        line
    }

    fn line(&self, rival: &str, factor: f64, ours_ns: f64, theirs_ns: f64) -> serde_json::Value {
        let name = if factor == 1.0 { self.name.clone() } else { format!("{}/within-{factor}", self.name) };
        line(&name, rival, ours_ns / self.costs.len() as f64, theirs_ns / self.costs.len() as f64)
    }
}

/// Prints the comparisons that the filter asks for.
pub fn run(filter: &Filter) {
    const RIVAL: &str = "plain-astar";
    for case in PlanningCase::games(filter).into_iter().flat_map(|case| [case.easiest(), Some(case)]).flatten() {
        let plain = PlainAStar::new(&case.file);
        let started = Instant::now();
        let first = plain.solve_all(started + TIME_LIMIT);
        let theirs = started.elapsed();
        assert!(first.iter().all(|costs| *costs == case.costs), "{RIVAL} is wrong");
        if theirs < TIME_LIMIT / 10 {
            let (ours, theirs) =
                interleave(|| case.solve(1.0), || drop(black_box(plain.solve_all(started + TIME_LIMIT * 9))));
            println!("{}", case.line(RIVAL, 1.0, ours, theirs));
        } else {
            for factor in [1.0, 1.5] {
                println!("{}", case.against_one_run(RIVAL, factor, theirs, first.is_err()));
            }
        }
    }
}
