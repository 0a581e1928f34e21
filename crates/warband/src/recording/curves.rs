//! A game's own curves are code, so a recording keeps the points at which they were evaluated.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde::{Deserialize, Serialize};
use warband_core::host;

use super::answers::{Answer, AnswerLog};

/// The evenly spaced steps at which a curve is also kept, for plotting.
const STEPS: usize = 1024;

/// One of a game's curves, which tells the engines that are recording of each point that it gives.
#[derive(Clone)]
pub(crate) struct CurveLog(Arc<WatchedCurve>);

struct WatchedCurve {
    name: String,
    curve: Box<dyn Fn(f32) -> f32 + Send + Sync>,
    is_watched: AtomicBool,
    /// Each log, and the curve's number in it.
    logs: Mutex<Vec<(Weak<AnswerLog>, u32)>>,
}

impl CurveLog {
    pub(crate) fn new(name: &str, curve: impl Fn(f32) -> f32 + Send + Sync + 'static) -> Self {
        let (is_watched, logs) = Default::default();
        Self(Arc::new(WatchedCurve { name: name.to_owned(), curve: Box::new(curve), is_watched, logs }))
    }

    #[inline]
    pub(crate) fn at(&self, x: f32) -> f32 {
        let y = (self.0.curve)(x);
        if self.0.is_watched.load(Relaxed) {
            self.tell(x, y);
        }
        y
    }

    /// Writes its points to a log for as long as that lasts.
    pub(super) fn watch(&self, log: &Arc<AnswerLog>, number: u32) {
        let mut logs = self.0.logs.lock().unwrap_or_else(PoisonError::into_inner);
        logs.push((Arc::downgrade(log), number));
        self.0.is_watched.store(true, Relaxed);
    }

    pub(super) fn table(&self) -> CurveTable {
        let heights = host::isolated(0, || (0..=STEPS).map(|at| (self.0.curve)(at as f32 / STEPS as f32)).collect());
        CurveTable { name: self.0.name.clone(), heights }
    }

    #[cold]
    fn tell(&self, x: f32, y: f32) {
        let mut logs = self.0.logs.lock().unwrap_or_else(PoisonError::into_inner);
        logs.retain(|(log, curve)| {
            log.upgrade().inspect(|log| log.add_if_open(&Answer::Curve { curve: *curve, x, y })).is_some()
        });
        self.0.is_watched.store(!logs.is_empty(), Relaxed);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct CurveTable {
    pub(super) name: String,
    heights: Vec<f32>,
}

impl CurveTable {
    /// The height at `x`, and whether that is the curve's own and not merely between two that are.
    pub(super) fn near(&self, x: f32) -> (f32, bool) {
        let along = x * STEPS as f32;
        let [below, above] = [along.floor(), along.ceil()].map(|at| self.heights.get(at as usize).copied());
        let (Some(below), Some(above)) = (below, above) else { return (0.0, false) };
        if along.fract() == 0.0 { (below, true) } else { (below + (above - below) * along.fract(), false) }
    }
}
