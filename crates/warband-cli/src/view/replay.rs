//! A run that can be taken to any tick, by running again from a snapshot.

use std::time::Instant;

use serde::Serialize;
use warband::{Error, Tick};
use warband_sim::{Save, Scenario, Simulation};

use super::history::History;
use super::snapshots::Snapshots;

/// Bytes that snapshots may take.
const SNAPSHOT_BUDGET: usize = 256 << 20;
/// A snapshot that saves fewer ticks than this is not worth restoring.
const SHORT_HOP: Tick = 16;

pub(super) struct Replay {
    simulation: Simulation,
    snapshots: Snapshots,
    history: History,
    reached: Tick,
    end: Option<RunEnd>,
}

/// Where a run stops.
#[derive(Serialize)]
pub(super) struct RunEnd {
    tick: Tick,
    /// The end condition that was met, if its time did not simply run out.
    outcome: Option<String>,
    /// Why the next tick cannot be run.
    error: Option<String>,
}

impl Replay {
    pub(super) fn new(scenario: &Scenario) -> Result<Self, Error> {
        let simulation = Simulation::new(scenario)?;
        let snapshots = Snapshots::new(SNAPSHOT_BUDGET);
        let end = simulation.is_over().then_some(RunEnd { tick: 0, outcome: None, error: None });
        Ok(Self { simulation, snapshots, history: History::default(), reached: 0, end })
    }

    pub(super) fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    pub(super) fn history(&self) -> &History {
        &self.history
    }

    /// The furthest tick that it has been to.
    pub(super) fn reached(&self) -> Tick {
        self.reached
    }

    /// Where it stops, once that has been reached.
    pub(super) fn end(&self) -> Option<&RunEnd> {
        self.end.as_ref()
    }

    /// Goes towards a tick, until it is there, the run ends or `deadline` passes. It always gets nearer.
    pub(super) fn seek(&mut self, tick: Tick, deadline: Instant) -> Result<(), Error> {
        let tick = self.within(tick);
        let now = self.simulation.now();
        if tick < now || self.snapshots.before(tick).is_some_and(|(saved, _)| saved > now + SHORT_HOP) {
            self.restore(tick)?;
        }
        while self.simulation.now() < self.within(tick) {
            self.step()?;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(())
    }

    fn within(&self, tick: Tick) -> Tick {
        self.end.as_ref().map_or(tick, |end| tick.min(end.tick))
    }

    fn restore(&mut self, tick: Tick) -> Result<(), Error> {
        let scenario = self.simulation.scenario();
        self.simulation = match self.snapshots.before(tick) {
            Some((_, bytes)) => Simulation::resume(scenario, Save::open(bytes)?)?,
            None => Simulation::new(scenario)?,
        };
        Ok(())
    }

    fn step(&mut self) -> Result<(), Error> {
        let before = self.simulation.now();
        match self.simulation.step() {
            Ok(report) => self.history.record(before, report.events()),
            Err(error) => {
                self.end = Some(RunEnd { tick: before, outcome: None, error: Some(error.to_string()) });
                // The failed tick has left its events half done.
                return self.restore(before);
            }
        }
        let tick = self.simulation.now();
        self.reached = self.reached.max(tick);
        self.snapshots.offer(tick, || self.simulation.save());
        if self.simulation.is_over() {
            self.end = Some(RunEnd { tick, outcome: self.simulation.outcome().map(str::to_owned), error: None });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use warband_sim::Options;

    use super::*;

    const WANDERERS: &str = r#"{
        "define": {"actions": {"roam": {"do": "wander", "timeout": 1}}, "brains": {"deer": {"actions": ["roam"]}}},
        "ticks": 400,
        "spawns": [{"kind": "deer", "count": 5, "at": [50, 50], "scatter": 10}],
        "events": [{"at": 1, "every": 2, "do": {"spawn": {"kind": "deer", "at": [20, 20]}}}]
    }"#;

    #[test]
    fn any_order_of_seeks_gives_the_ticks_of_an_unbroken_run() {
        let scenario = Scenario::parse("deer.json", WANDERERS, &Options::default()).unwrap();
        let mut unbroken = Simulation::new(&scenario).unwrap();
        let mut checksums = vec![unbroken.checksum()];
        while !unbroken.is_over() {
            unbroken.step().unwrap();
            checksums.push(unbroken.checksum());
        }
        let mut replay = Replay::new(&scenario).unwrap();
        for tick in [10, 9, 200, 64, 63, 129, 0, 399, 128, 9999, 1, 400] {
            // With no time at all, each call must still make progress.
            for _ in 0..=400 {
                replay.seek(tick, Instant::now()).unwrap();
            }
            assert_eq!(replay.simulation().checksum(), checksums[tick.min(400) as usize], "at {tick}");
        }
    }
}
