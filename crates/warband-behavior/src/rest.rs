//! Cooldowns, and backing off after failure.

use crate::Tracker;
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::{Backoff, Tick};
use warband_expr::Context;
use warband_utility::TemplateId;
use warband_world::{Action, Outcome, Renumbering};

/// Each quick failure in a row doubles the wait.
const BACKOFF: Backoff = Backoff::doubling(4);

/// The actions that one agent is leaving alone for a while.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rests(ThinVec<Rest>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Rest {
    template: TemplateId,
    /// Until when the action is left alone altogether.
    until: Tick,
    /// The context that it failed with, and until when that is left alone.
    failed: (Context, Tick),
    /// Quick failures in a row.
    failures: u8,
    /// When the failures are forgotten.
    forgotten: Tick,
}

impl Rests {
    /// What may not be chosen now, and until when.
    #[inline]
    pub(crate) fn in_force(&self, now: Tick) -> impl Iterator<Item = (TemplateId, Option<Context>, Tick)> + '_ {
        self.0.iter().filter_map(move |&Rest { template, until, failed: (context, retry), .. }| match () {
            () if now < until => Some((template, None, until)),
            () if now < retry => Some((template, Some(context), retry)),
            () => None,
        })
    }

    /// A first failure rules out only its context, so that another can be tried. A second rules out the action.
    pub(crate) fn note(&mut self, tracker: &Tracker, action: &Action, outcome: Outcome, now: Tick) {
        let template = tracker.template();
        let streak = self.0.iter().find(|rest| rest.template == template && tracker.started < rest.forgotten);
        let was_quick = now.saturating_sub(tracker.started) <= action.backoff.saturating_add(action.period);
        let earlier = streak.filter(|_| was_quick).map_or(0, |rest| rest.failures.min(BACKOFF.max_repeats));
        self.0.retain(|rest| rest.template != template && now < rest.forgotten);
        let cooled = now.saturating_add(action.cooldown);
        let mut rest = Rest { template, until: cooled, failed: (Context::EMPTY, 0), failures: 0, forgotten: cooled };
        if outcome == Outcome::Failed {
            let backoff = BACKOFF.wait(action.backoff, earlier);
            let retry = now.saturating_add(1).saturating_add(backoff);
            rest.failed = (*tracker.context(), retry);
            rest.until = if earlier > 0 { cooled.max(retry) } else { cooled };
            rest.failures = earlier + 1;
            rest.forgotten = cooled.max(retry).saturating_add(BACKOFF.longest(action.backoff));
        }
        if now < rest.forgotten {
            self.0.reserve_exact(1);
            self.0.push(rest);
        }
    }

    pub(crate) fn renumber(&mut self, renumbering: &Renumbering) {
        self.0
            .retain_mut(|rest| renumbering.template(rest.template).map(|template| rest.template = template).is_some());
    }
}
