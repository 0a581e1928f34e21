//! The results of a run, for people and for programs.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};
use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value, json};
use warband::Entity;
use warband_sim::{Simulation, Standing, Tallied, Verdict};

use crate::run::{FailureCount, ProfileTables, Smell};
use crate::table::{counted, grouped, plain, table};

/// The most actions that the summary lists.
const LISTED_ACTIONS: usize = 30;
/// The most smells of one sort, and failures, that it lists.
const LISTED_SMELLS: usize = 8;
const ACTION_COLUMNS: [(&str, Tallied); 4] = [
    ("chosen", Tallied::Started),
    ("done", Tallied::Done),
    ("failed", Tallied::Failed),
    ("cancelled", Tallied::Cancelled),
];

/// How long ticks took, as a count for each time, so that a long run needs no more memory than a short one.
#[derive(Default)]
pub(crate) struct TickTimes {
    /// By nanoseconds, to 10 significant bits.
    counts: BTreeMap<u64, u64>,
    ticks: u64,
    total: Duration,
}

impl TickTimes {
    pub(crate) fn push(&mut self, time: Duration) {
        let nanos = time.as_nanos() as u64;
        let dropped = nanos.max(1).ilog2().saturating_sub(9);
        *self.counts.entry(nanos.next_multiple_of(1 << dropped)).or_default() += 1;
        self.ticks += 1;
        self.total += time;
    }

    pub(crate) fn total(&self) -> Duration {
        self.total
    }

    /// The mean, median, 99th percentile and maximum, in milliseconds. All are 0 if no tick ran.
    fn figures(&self) -> [(&'static str, f64); 4] {
        let percentile = |percent: u64| {
            let rank = (self.ticks * percent).div_ceil(100);
            let mut seen = 0;
            let reaches = |(_, count): &(&u64, &u64)| {
                seen += **count;
                seen >= rank
            };
            self.counts.iter().find(reaches).map_or(0, |(&nanos, _)| nanos)
        };
        let mean = self.total.as_nanos() as u64 / self.ticks.max(1);
        let nanos = [("mean", mean), ("p50", percentile(50)), ("p99", percentile(99)), ("max", percentile(100))];
        nanos.map(|(name, nanos)| (name, nanos as f64 / 1e6))
    }
}

/// What the command measured of a run, which the simulation does not keep.
pub(crate) struct Observations {
    pub(crate) times: TickTimes,
    pub(crate) smells: Vec<Smell>,
    pub(crate) failures: Vec<FailureCount>,
    pub(crate) timings: Option<ProfileTables>,
}

pub(crate) struct Summary<'a> {
    file: &'a Path,
    simulation: &'a Simulation,
    seen: &'a Observations,
    verdicts: Vec<Verdict>,
}

impl<'a> Summary<'a> {
    pub(crate) fn new(file: &'a Path, simulation: &'a Simulation, seen: &'a Observations) -> Self {
        Self { file, simulation, seen, verdicts: simulation.verdicts() }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.count(Standing::Failed) > 0
    }

    pub(crate) fn json(&self) -> Value {
        fn object<K: ToString, V: Into<Value>>(pairs: impl IntoIterator<Item = (K, V)>) -> Map<String, Value> {
            pairs.into_iter().map(|(key, value)| (key.to_string(), value.into())).collect()
        }
        let simulation = self.simulation;
        let tally = self.simulation.world().tally();
        let action = |(name, counts): (&'a str, [u64; 4])| {
            (name, object(ACTION_COLUMNS.map(|(key, _)| key).into_iter().zip(counts)))
        };
        let result = |Verdict { name, standing, tick, values, .. }: &Verdict| json!({"name": name, "standing": standing, "tick": tick, "values": object(values.iter().cloned())});
        // Through text, so that 0.1 is not written as the nearest `f32`'s full expansion.
        let metric = |(name, value): (&'a str, Option<f32>)| {
            (name, value.and_then(|value| value.to_string().parse::<f64>().ok()))
        };
        json!({
            "scenario": self.file.display().to_string(),
            "seed": simulation.scenario().config().seed,
            "ticks": simulation.now(),
            "outcome": simulation.outcome(),
            "agents": simulation.units(),
            "decisions": simulation.decisions(),
            "plans": self.plans(),
            "attacks": self.attacks(),
            "per_agent": {
                "decisions": self.per_agent(simulation.decisions()),
                "plans": self.per_agent(self.plans()),
                "attacks": self.per_agent(self.attacks()),
            },
            "plan_wait_p99": self.plan_wait(),
            "actions": object(self.actions().into_iter().map(action)),
            "notices": object(tally.notices()),
            "metrics": object(simulation.metrics().map(metric)),
            "expectations": {
                "passed": self.count(Standing::Passed),
                "failed": self.count(Standing::Failed),
                "skipped": self.count(Standing::Skipped),
                "results": self.verdicts.iter().map(result).collect::<Vec<_>>(),
            },
            "failures": self.seen.failures,
            "smells": self.seen.smells,
            "profile": self.seen.timings.as_ref().map(ProfileTables::json),
            "tick_ms": object(self.seen.times.figures()),
            "checksum": self.checksum(),
        })
    }

    fn count(&self, standing: Standing) -> usize {
        self.verdicts.iter().filter(|verdict| verdict.standing == standing).count()
    }

    fn plans(&self) -> u64 {
        self.simulation.world().tally().total(Tallied::Notice(Entity::named("plan_found")), None)
    }

    fn attacks(&self) -> u64 {
        self.simulation.world().tally().total(Tallied::Hits, None)
    }

    fn per_agent(&self, count: u64) -> Option<f64> {
        (self.simulation.units() > 0).then(|| count as f64 / self.simulation.units() as f64)
    }

    /// The ticks within which 99 in 100 requests for a plan were answered.
    fn plan_wait(&self) -> u32 {
        self.simulation.engine().planning().wait(0.99)
    }

    fn checksum(&self) -> String {
        format!("{:016x}", self.simulation.checksum())
    }

    /// Each action that was chosen, the most often first, with its columns.
    fn actions(&self) -> Vec<(&'a str, [u64; 4])> {
        let engine = self.simulation.engine();
        let tally = self.simulation.world().tally();
        let row = |(name, _)| (engine.text(name), ACTION_COLUMNS.map(|(_, topic)| tally.total(topic, Some(name))));
        let mut rows: Vec<_> = tally.subjects(Tallied::Started).map(row).collect();
        rows.sort_by_key(|&(name, [chosen, ..])| (std::cmp::Reverse(chosen), name));
        rows
    }

    fn moment(&self, tick: u32) -> String {
        format!("tick {} ({:.1} s)", grouped(tick.into()), self.simulation.scenario().config().rate.seconds(tick))
    }

    fn write_head(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let simulation = self.simulation;
        let tally = self.simulation.world().tally();
        writeln!(f, "{}, seed {}\n", self.file.display(), simulation.scenario().config().seed)?;
        let outcome =
            simulation.outcome().unwrap_or(if simulation.is_over() { "time ran out" } else { "stopped early" });
        writeln!(f, "outcome     {outcome}, at {}", self.moment(simulation.now()))?;
        writeln!(f, "agents      {} at the start", grouped(simulation.units()))?;
        let each = |count| match self.per_agent(count).filter(|_| count > 0) {
            Some(each) => format!("{}, {each:.2} per agent", grouped(count)),
            None => grouped(count),
        };
        writeln!(f, "decisions   {}\nplans made  {}", each(simulation.decisions()), each(self.plans()))?;
        if simulation.engine().planning().requests > 0 {
            writeln!(f, "plan wait   p99 {}", counted(self.plan_wait().into(), "tick"))?;
        }
        match [self.attacks(), tally.total(Tallied::Died, None)] {
            [0, 0] => Ok(()),
            [hits, died] => writeln!(f, "attacks     {}\ndeaths      {}", each(hits), grouped(died)),
        }
    }

    fn write_actions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let actions = self.actions();
        let rows = actions
            .iter()
            .take(LISTED_ACTIONS)
            .map(|&(name, counts)| [&[name.to_owned()], &counts.map(grouped)[..]].concat());
        f.write_str(&table(&[&["actions"], &ACTION_COLUMNS.map(|(name, _)| name)[..]].concat(), rows))?;
        match actions.len().saturating_sub(LISTED_ACTIONS) {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more, which --json lists"),
        }
    }

    fn write_failures(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let row = |FailureCount { action, leaf, why, count, .. }: &FailureCount| {
            vec![format!("{action} > {leaf}: {why}"), grouped(*count)]
        };
        f.write_str(&table(&["failures"], self.seen.failures.iter().take(LISTED_SMELLS).map(row)))?;
        match self.seen.failures.len().saturating_sub(LISTED_SMELLS) {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more, which --json lists"),
        }
    }

    fn write_smells(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.seen.smells.is_empty() {
            writeln!(f, "\nsmells")?;
        }
        for sort in self.seen.smells.chunk_by(|a, b| a.smell == b.smell) {
            let listed = &sort[..sort.len().min(LISTED_SMELLS)];
            if sort[0].smell == Smell::NEVER_CHOSEN {
                let names: Vec<_> = listed.iter().map(|smell| plain(&smell.subject)).collect();
                writeln!(f, "  never chosen: {}", names.join(", "))?;
            } else {
                listed.iter().try_for_each(|smell| writeln!(f, "  {smell}"))?;
            }
            if sort.len() > listed.len() {
                writeln!(f, "    and {} more, which --json lists", sort.len() - listed.len())?;
            }
        }
        Ok(())
    }

    fn write_expectations(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [passed, failed, skipped] =
            [Standing::Passed, Standing::Failed, Standing::Skipped].map(|of| self.count(of));
        writeln!(f, "\nexpectations: {passed} passed, {failed} failed, {skipped} skipped")?;
        self.verdicts.iter().try_for_each(|Verdict { name, standing, tick, values, .. }| match standing {
            Standing::Passed => writeln!(f, "  passed   {name}"),
            Standing::Skipped => writeln!(f, "  skipped  {name}"),
            Standing::Failed => {
                writeln!(f, "  FAILED   {name}\n           at {}", self.moment(tick.unwrap_or_default()))?;
                values.iter().try_for_each(|(term, value)| writeln!(f, "           {term} was {value}"))
            }
        })
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_head(f)?;
        self.write_actions(f)?;
        self.write_failures(f)?;
        let notices = self.simulation.world().tally().notices().collect::<BTreeMap<_, _>>();
        f.write_str(&table(
            &["notices"],
            notices.into_iter().map(|(name, count)| vec![name.to_owned(), grouped(count)]),
        ))?;
        let metrics = self
            .simulation
            .metrics()
            .map(|(name, value)| vec![name.to_owned(), warband::Value::from(value).to_string()]);
        f.write_str(&table(&["metrics"], metrics))?;
        self.seen.timings.iter().try_for_each(|timings| f.write_str(&timings.tables()))?;
        self.write_smells(f)?;
        self.write_expectations(f)?;
        let times = self.seen.times.figures().map(|(name, milliseconds)| format!("{name} {milliseconds:.3}"));
        write!(f, "\ntick ms     {}\nchecksum    {}", times.join(", "), self.checksum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_those_of_the_sorted_times() {
        let mut times = TickTimes::default();
        (1..=1000).rev().for_each(|milliseconds| times.push(Duration::from_millis(milliseconds)));
        for ((_, found), wanted) in times.figures().into_iter().zip([500.5, 500.0, 990.0, 1000.0]) {
            assert!((found / wanted - 1.0).abs() < 0.002, "{found} is not {wanted}");
        }
    }
}
