//! Tells a mover that is getting somewhere from one that is stuck or going in circles.

use serde::{Deserialize, Serialize};
use warband_core::{Tick, Vec2};
use warband_space::RouteStage;

/// A mover is checked each time that it covers the distance that takes this many seconds at its top speed.
pub(super) const CHECK_SECONDS: f32 = 0.25;
/// On a way round, its place on the route is looked up once in this many checks.
const CHECKS_PER_STAGE: u16 = 4;
/// How far a mover with no route may go without getting nearer, in cells, as when a crowd pushes it aside.
const UNROUTED: RouteStage = RouteStage { rank: u32::MAX - 1, length: 16.0 };

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct MoverProgress {
    /// Where it was last checked.
    checked_at: Vec2,
    /// When it last made progress.
    pub(super) made_at: Tick,
    detour: Detour,
}

/// What a mover has done since it was last nearer to its target than ever.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Detour {
    /// How much further from the target its own steps have taken it.
    lost: f32,
    /// The lowest rank that it has had on its route, and the low bits of the map's revision at the time.
    rank: u32,
    revision: u16,
    /// How many more checks count as progress before its rank must be lower.
    checks_left: u16,
}

impl Default for Detour {
    fn default() -> Self {
        Self { lost: 0.0, rank: u32::MAX, revision: 0, checks_left: 0 }
    }
}

impl MoverProgress {
    /// Whether the mover has gone at least `stride` since it was last checked.
    #[inline]
    pub(super) fn is_due(&self, here: Vec2, stride: f32) -> bool {
        here.distance_squared(self.checked_at) > stride * stride
    }

    /// Starts afresh, for another destination.
    pub(super) fn restart(&mut self) {
        self.detour = Detour::default();
    }

    /// Checks a mover that has no destination, for which any movement is progress.
    pub(super) fn check_moved(&mut self, here: Vec2, now: Tick) {
        *self = Self { checked_at: here, made_at: now, detour: Detour::default() };
    }

    /// Checks whether the mover is nearer to `target` than ever. If not, [`check_detour`](Self::check_detour) follows.
    pub(super) fn check_nearer(&mut self, here: Vec2, target: Vec2, stride: f32, now: Tick) -> bool {
        // Both distances are to where the target is now, so that to keep up with one that moves is progress.
        let change = here.distance(target) - self.checked_at.distance(target);
        // A position that the game has let become infinite says nothing, and NaN has other bits on other targets.
        self.detour.lost += if change.is_finite() { change } else { 0.0 };
        self.checked_at = here;
        let is_nearer = self.detour.lost < -stride / 8.0;
        if is_nearer {
            self.check_moved(here, now);
        }
        is_nearer
    }

    /// Counts a way round as progress for as long as the mover gets further along it. `stride` is in cells.
    pub(super) fn check_detour(
        &mut self,
        stride: f32,
        revision: u64,
        now: Tick,
        stage: impl FnOnce() -> Option<RouteStage>,
    ) {
        let detour = &mut self.detour;
        if detour.checks_left.is_multiple_of(CHECKS_PER_STAGE) {
            let RouteStage { rank, length } = stage().unwrap_or(UNROUTED);
            // A change to the map may have made the route longer.
            if rank < detour.rank || (revision as u16 != detour.revision && rank != UNROUTED.rank) {
                let checks_left = ((length / stride) as u16).max(1);
                *detour = Detour { rank, revision: revision as u16, checks_left, ..*detour };
            }
        }
        if detour.checks_left > 0 {
            detour.checks_left -= 1;
            self.made_at = now;
        }
    }
}
