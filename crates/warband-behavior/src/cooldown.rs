//! Cooldowns, and backing off after failure.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::{Backoff, Tick};
use warband_expr::Context;
use warband_utility::TemplateId;
use warband_world::{Action, Outcome, ReferenceScan, Renumbering, Rules};

use crate::Tracker;

/// Each quick failure in a row doubles the wait.
const BACKOFF: Backoff = Backoff::doubling(4);

/// The actions that one agent may not choose for a while.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cooldowns(ThinVec<Cooldown>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Cooldown {
    template: TemplateId,
    /// Until when the action may not be chosen with any context.
    until: Tick,
    /// The context that it failed with, and until when it may not be chosen with that one.
    failed: (Context, Tick),
    /// Quick failures in a row.
    failures: u8,
    /// When the failures are forgotten.
    forgotten: Tick,
}

impl Cooldowns {
    /// What may not be chosen now, and until when.
    #[inline]
    pub(crate) fn in_force(&self, now: Tick) -> impl Iterator<Item = (TemplateId, Option<Context>, Tick)> + '_ {
        self.0.iter().filter_map(move |&Cooldown { template, until, failed: (context, retry), .. }| match () {
            () if now < until => Some((template, None, until)),
            () if now < retry => Some((template, Some(context), retry)),
            () => None,
        })
    }

    /// A first failure rules out only its context, so that another can be tried. A second rules out the action.
    pub(crate) fn note(
        &mut self,
        tracker: &Tracker,
        action: &Action,
        outcome: Outcome,
        now: Tick,
        next_decision: Tick,
    ) {
        if self.0.is_empty() && action.cooldown == 0 && outcome != Outcome::Failed {
            return;
        }
        let template = tracker.template();
        let streak =
            self.0.iter().find(|cooldown| cooldown.template == template && tracker.started < cooldown.forgotten);
        let was_quick = now.saturating_sub(tracker.started) <= action.backoff.saturating_add(action.period);
        let earlier = streak.filter(|_| was_quick).map_or(0, |cooldown| cooldown.failures.min(BACKOFF.max_repeats));
        self.0.retain(|cooldown| cooldown.template != template && now < cooldown.forgotten);
        let cooled = now.saturating_add(action.cooldown);
        let mut cooldown =
            Cooldown { template, until: cooled, failed: (Context::EMPTY, 0), failures: 0, forgotten: cooled };
        if outcome == Outcome::Failed {
            let backoff = BACKOFF.wait(action.backoff, earlier);
            let retry = next_decision.saturating_add(backoff);
            cooldown.failed = (*tracker.context(), retry);
            cooldown.until = if earlier > 0 { cooled.max(retry) } else { cooled };
            cooldown.failures = earlier + 1;
            cooldown.forgotten = cooled.max(retry).saturating_add(BACKOFF.longest(action.backoff));
        }
        if now < cooldown.forgotten {
            self.0.reserve_exact(1);
            self.0.push(cooldown);
        }
    }

    /// Ends the back-offs from despawned entities.
    #[inline]
    pub(crate) fn drop_references(&mut self, scan: &mut ReferenceScan<'_>) {
        for cooldown in self.0.iter_mut().filter(|cooldown| scan.is_about_gone(&cooldown.failed.0)) {
            cooldown.failed = (Context::EMPTY, 0);
        }
    }

    /// Has each last no longer than one that began at `now` under these rules.
    pub(crate) fn retime(&mut self, rules: &Rules, now: Tick) {
        for cooldown in &mut self.0 {
            let action = rules.action(cooldown.template);
            let cooled = now.saturating_add(action.cooldown);
            let backoff = BACKOFF.wait(action.backoff, cooldown.failures.saturating_sub(1));
            let retry = now.saturating_add(1).saturating_add(backoff);
            let forgotten = cooled.max(retry).saturating_add(BACKOFF.longest(action.backoff));
            cooldown.until = cooldown.until.min(if cooldown.failures > 1 { cooled.max(retry) } else { cooled });
            cooldown.failed.1 = cooldown.failed.1.min(retry);
            cooldown.forgotten = cooldown.forgotten.min(forgotten);
        }
    }

    pub(crate) fn renumber(&mut self, renumbering: &Renumbering) {
        self.0.retain_mut(|cooldown| {
            renumbering.template(cooldown.template).map(|template| cooldown.template = template).is_some()
        });
    }
}
