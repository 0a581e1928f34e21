//! The arguments of every subcommand that loads a scenario.

use std::path::PathBuf;

use warband::Problem;
use warband::recording::Recording;
use warband_sim::{Options, Scenario};

use crate::error::{CliError, in_file};

#[derive(clap::Args)]
pub(crate) struct ScenarioSetup {
    /// A scenario file
    pub(crate) scenario: PathBuf,
    /// Use this seed instead of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Use this Moving AI map instead of the scenario's
    #[arg(long, value_name = "FILE")]
    pub(crate) map: Option<PathBuf>,
    /// Set a parameter of the scenario or its specs; may be given more than once
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    sets: Vec<(String, String)>,
    /// Work on this many threads; results are the same on any number [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl ScenarioSetup {
    /// `base`, with what was given on top.
    pub(crate) fn options(&self, mut base: Options) -> Result<Options, CliError> {
        base.sets.retain(|(name, _)| self.sets.iter().all(|(given, _)| given != name));
        base.sets.extend(self.sets.iter().cloned());
        base.seed = self.seed.or(base.seed);
        self.map.as_ref().map_or(Ok(()), |path| base.load_map(path))?;
        Ok(base)
    }

    pub(crate) fn load(&self, base: Options) -> Result<Scenario, CliError> {
        if Recording::is_one(&self.scenario) {
            return Err(in_file(
                &self.scenario,
                "this is a recording: open it with `warband view` or `warband explain`",
            ));
        }
        Ok(Scenario::load(&self.scenario, &self.options(base)?)?)
    }

    /// Refuses the options that only a scenario can take, for a file that is a recording.
    pub(crate) fn refuse_scenario_options(&self) -> Result<(), CliError> {
        let given = [("--seed", self.seed.is_some()), ("--map", self.map.is_some()), ("--set", !self.sets.is_empty())];
        given.iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(option, _)| {
            Err(in_file(&self.scenario, format!("`{option}` is for scenarios, and this is a recording")))
        })
    }

    /// Runs `work` on a pool of the threads asked for.
    pub(crate) fn on_threads<T: Send>(&self, work: impl FnOnce() -> Result<T, CliError> + Send) -> Result<T, CliError> {
        thread_pool(self.threads.map_or(0, usize::from))?.install(work)
    }
}

/// With 0, a thread for each core.
pub(crate) fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Problem> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Problem::new(format!("cannot start threads: {error}")))
}

pub(crate) fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in agents=10000")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
