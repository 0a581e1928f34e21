//! A run's profile, for people and for programs.

use std::time::Duration;

use serde_json::{Value, json};
use warband::{Cost, Profile};

use crate::table::table;

/// The most rows of each table.
const LISTED: usize = 15;

/// The phases, inputs and fetchers, each the dearest first.
pub(crate) struct ProfileTables([(&'static str, Vec<Cost>); 3]);

impl ProfileTables {
    /// `total` is the time of `ticks` steps of engine and game together.
    pub(super) fn new(profile: &Profile, total: Duration, ticks: u32) -> Self {
        let game = total.saturating_sub(profile.total()).checked_div(ticks);
        let mut phases = profile.phases();
        phases.extend(game.map(|time| Cost { name: "game".to_owned(), time, calls: 1.0 }));
        phases.sort_by_key(|cost| std::cmp::Reverse(cost.time));
        Self([("phases", phases), ("inputs", profile.inputs()), ("fetchers", profile.fetchers())])
    }

    pub(crate) fn json(&self) -> Value {
        let cost =
            |cost: &Cost| json!({"name": cost.name, "ms": cost.time.as_nanos() as f64 / 1e6, "calls": cost.calls});
        self.0.iter().map(|(title, costs)| (*title, costs.iter().map(cost).collect::<Value>())).collect()
    }

    pub(crate) fn tables(&self) -> String {
        let [(title, phases), calls @ ..] = &self.0;
        let whole = phases.iter().map(|cost| cost.time).sum::<Duration>().max(Duration::from_nanos(1));
        let cells =
            |cost: &Cost, last: String| vec![cost.name.clone(), format!("{:.1}", cost.time.as_secs_f64() * 1e6), last];
        let share = |cost: &Cost| cells(cost, format!("{:.1}%", cost.time.div_duration_f64(whole) * 100.0));
        let mut text = table(&[title, "µs a tick", "share"], phases.iter().take(LISTED).map(share));
        for (title, costs) in calls {
            let rows = costs.iter().take(LISTED).map(|cost| cells(cost, format!("{:.1}", cost.calls)));
            text += &table(&[title, "µs a tick", "calls a tick"], rows);
        }
        text
    }
}
