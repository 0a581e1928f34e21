//! What a run came to, for people and for programs.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};
use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value, json};
use warband::Entity;
use warband_sim::{Simulation, Standing, Topic, Verdict};

/// The most actions that the summary lists.
const LISTED_ACTIONS: usize = 30;
const ACTION_COLUMNS: [(&str, Topic); 4] =
    [("chosen", Topic::Started), ("done", Topic::Done), ("failed", Topic::Failed), ("cancelled", Topic::Cancelled)];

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

    /// The mean, median, 99th percentile and maximum, in milliseconds. All are 0 if no tick ran.
    fn figures(&self) -> [(&'static str, f64); 4] {
        let percentile = |percent: u64| {
            let (rank, mut seen) = ((self.ticks * percent).div_ceil(100), 0);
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

pub(crate) struct Summary<'a> {
    file: &'a Path,
    simulation: &'a Simulation,
    times: &'a TickTimes,
    verdicts: Vec<Verdict>,
}

impl<'a> Summary<'a> {
    pub(crate) fn new(file: &'a Path, simulation: &'a Simulation, times: &'a TickTimes) -> Self {
        Self { file, simulation, times, verdicts: simulation.verdicts() }
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.count(Standing::Failed) > 0
    }

    pub(crate) fn json(&self) -> Value {
        fn object<K: ToString, V: Into<Value>>(pairs: impl IntoIterator<Item = (K, V)>) -> Map<String, Value> {
            pairs.into_iter().map(|(key, value)| (key.to_string(), value.into())).collect()
        }
        let (simulation, tally) = (self.simulation, self.simulation.world().tally());
        let action = |(name, counts): (&'a str, [u64; 4])| {
            (name, object(ACTION_COLUMNS.map(|(key, _)| key).into_iter().zip(counts)))
        };
        let result = |Verdict { name, standing, tick, values }: &Verdict| json!({"name": name, "standing": standing, "tick": tick, "values": object(values.iter().cloned())});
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
            "attacks": tally.total(Topic::Hits, None),
            "actions": object(self.actions().into_iter().map(action)),
            "notices": object(tally.notices()),
            "metrics": object(simulation.metrics().map(metric)),
            "expectations": {
                "passed": self.count(Standing::Passed),
                "failed": self.count(Standing::Failed),
                "skipped": self.count(Standing::Skipped),
                "results": self.verdicts.iter().map(result).collect::<Vec<_>>(),
            },
            "tick_ms": object(self.times.figures()),
            "checksum": self.checksum(),
        })
    }

    fn count(&self, standing: Standing) -> usize {
        self.verdicts.iter().filter(|verdict| verdict.standing == standing).count()
    }

    fn plans(&self) -> u64 {
        self.simulation.world().tally().total(Topic::Notice(Entity::named("plan_found")), None)
    }

    fn checksum(&self) -> String {
        format!("{:016x}", self.simulation.checksum())
    }

    /// Each action that was chosen, the most often first, with its columns.
    fn actions(&self) -> Vec<(&'a str, [u64; 4])> {
        let (engine, tally) = (self.simulation.engine(), self.simulation.world().tally());
        let row = |(name, _)| (engine.text(name), ACTION_COLUMNS.map(|(_, topic)| tally.total(topic, Some(name))));
        let mut rows: Vec<_> = tally.subjects(Topic::Started).map(row).collect();
        rows.sort_by_key(|&(name, [chosen, ..])| (std::cmp::Reverse(chosen), name));
        rows
    }

    fn moment(&self, tick: u32) -> String {
        format!("tick {} ({:.1} s)", grouped(tick.into()), self.simulation.scenario().config().rate.seconds(tick))
    }

    fn write_head(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (simulation, tally) = (self.simulation, self.simulation.world().tally());
        writeln!(f, "{}, seed {}\n", self.file.display(), simulation.scenario().config().seed)?;
        let outcome =
            simulation.outcome().unwrap_or(if simulation.is_over() { "time ran out" } else { "stopped early" });
        writeln!(f, "outcome     {outcome}, at {}", self.moment(simulation.now()))?;
        writeln!(f, "agents      {} at the start", grouped(simulation.units()))?;
        writeln!(f, "decisions   {}\nplans made  {}", grouped(simulation.decisions()), grouped(self.plans()))?;
        match [Topic::Hits, Topic::Died].map(|topic| tally.total(topic, None)) {
            [0, 0] => Ok(()),
            [hits, died] => writeln!(f, "attacks     {}\ndeaths      {}", grouped(hits), grouped(died)),
        }
    }

    fn write_actions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let actions = self.actions();
        let rows = actions.iter().take(LISTED_ACTIONS).map(|&(name, counts)| (name, counts.map(grouped)));
        table(f, ("actions", ACTION_COLUMNS.map(|(name, _)| name)), rows)?;
        match actions.len().saturating_sub(LISTED_ACTIONS) {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more, which --json lists"),
        }
    }

    fn write_expectations(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [passed, failed, skipped] =
            [Standing::Passed, Standing::Failed, Standing::Skipped].map(|of| self.count(of));
        writeln!(f, "\nexpectations: {passed} passed, {failed} failed, {skipped} skipped")?;
        self.verdicts.iter().try_for_each(|Verdict { name, standing, tick, values }| match standing {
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
        let notices = self.simulation.world().tally().notices().collect::<BTreeMap<_, _>>();
        table(f, ("notices", [""]), notices.into_iter().map(|(name, count)| (name, [grouped(count)])))?;
        let metrics = self.simulation.metrics().map(|(name, value)| (name, [warband::Value::from(value).to_string()]));
        table(f, ("metrics", [""]), metrics)?;
        self.write_expectations(f)?;
        let times = self.times.figures().map(|(name, milliseconds)| format!("{name} {milliseconds:.3}"));
        write!(f, "\ntick ms     {}\nchecksum    {}", times.join(", "), self.checksum())
    }
}

/// Writes rows under a heading, with the numbers aligned. With no rows it writes nothing.
fn table<'r, const N: usize>(
    f: &mut Formatter<'_>,
    (title, columns): (&str, [&str; N]),
    rows: impl Iterator<Item = (&'r str, [String; N])>,
) -> fmt::Result {
    let head = (title.to_owned(), columns.map(str::to_owned));
    let rows: Vec<_> = [head].into_iter().chain(rows.map(|(name, cells)| (format!("  {name}"), cells))).collect();
    if rows.len() == 1 {
        return Ok(());
    }
    let names = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or_default().min(80);
    let width = rows.iter().flat_map(|(_, cells)| cells).map(String::len).max().unwrap_or_default() + 2;
    writeln!(f)?;
    rows.iter().try_for_each(|(name, cells)| {
        let cells = cells.each_ref().map(|cell| format!("{cell:>width$}")).concat();
        writeln!(f, "{}", format!("{name:names$}{cells}").trim_end())
    })
}

/// A count with commas between its thousands.
fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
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
