//! One agent's needs. Each is stored as a value at a tick and a rate, so it is written only when something changes it.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use warband_core::{Name, Schedule, Tick, TickRate, math};

use super::def::{CompiledNeed, FINITE};

/// The present tick and the tick rate.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub(super) now: Tick,
    pub(super) rate: TickRate,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Level {
    /// Which need it is, by its place in the specs.
    pub(super) need: u32,
    since: Tick,
    value: f32,
    /// The need's own rate, as last read.
    pub(super) own_rate: f32,
    /// With what actions and calls add.
    pub(super) rate: f32,
    /// How many marks it had reached when the agent was last told.
    pub(super) band: u32,
}

impl Level {
    pub(super) fn new(index: u32, need: &CompiledNeed, value: f32, now: Tick) -> Self {
        let rate = need.fixed_rate.unwrap_or(0.0);
        Self { need: index, since: now, value, own_rate: rate, rate, band: need.band(value) }
    }

    #[inline]
    pub(super) fn at(&self, need: &CompiledNeed, clock: Clock) -> f32 {
        let seconds = clock.rate.seconds(clock.now.saturating_sub(self.since));
        math::clamp(self.value + self.rate * seconds, need.min, need.max)
    }

    pub(super) fn set(&mut self, need: &CompiledNeed, value: f32, now: Tick) {
        (self.value, self.since) = (math::clamp(value, need.min, need.max), now);
    }

    pub(super) fn set_rate(&mut self, need: &CompiledNeed, rate: f32, clock: Clock) {
        if rate != self.rate {
            self.set(need, self.at(need, clock), clock.now);
            self.rate = rate;
        }
    }

    /// A tick no later than the one in which it next crosses a mark.
    pub(super) fn next_check(&self, need: &CompiledNeed, clock: Clock) -> Tick {
        /// Rounding moves a crossing by less than this share of the values involved.
        const SLACK: f64 = 1e-6;
        let band = need.band(self.at(need, clock)) as usize;
        let ahead = if self.rate > 0.0 { Some(band) } else { band.checked_sub(1).filter(|_| self.rate < 0.0) };
        let Some(&mark) = ahead.and_then(|index| need.marks.get(index)) else { return Schedule::NEVER };
        let mark = f64::from(mark);
        let value = f64::from(self.value);
        let gap = (mark - value).abs() - SLACK * (mark.abs() + value.abs());
        let ticks = gap / f64::from(self.rate.abs()) * f64::from(clock.rate.0);
        self.since.saturating_add(ticks as Tick).max(clock.now.saturating_add(1))
    }
}

/// A call of `satisfy` that is lowering a need.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Satisfaction {
    pub(super) serial: u32,
    pub(super) need: Name,
    pub(super) rate: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct AgentNeeds {
    pub(super) levels: SmallVec<[Level; 2]>,
    /// The names of its running actions that change needs.
    pub(super) actions: SmallVec<[Name; 2]>,
    pub(super) satisfactions: Vec<Satisfaction>,
}

impl AgentNeeds {
    #[inline]
    pub(super) fn level(&self, need: u32) -> Option<&Level> {
        self.levels.iter().find(|level| level.need == need)
    }

    pub(super) fn level_mut(&mut self, need: u32) -> Option<&mut Level> {
        self.levels.iter_mut().find(|level| level.need == need)
    }

    pub(super) fn is_sound(&self) -> bool {
        let sound = |level: &Level| level.value.is_finite() && level.rate.is_finite() && level.own_rate.abs() <= FINITE;
        self.levels.iter().all(sound) && self.satisfactions.iter().all(|satisfaction| satisfaction.rate.abs() <= FINITE)
    }
}
