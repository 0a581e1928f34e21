//! Steps that have failed, which plans do without for a while.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::{Backoff, Tick};
use warband_expr::Context;
use warband_utility::TemplateId;
use warband_world::{ReferenceScan, Renumbering};

/// This many failures are always remembered.
const ALWAYS_KEPT: usize = 16;
/// Beyond that, a failure is forgotten when its back-off has been over for this many times `retry`.
const FORGET_AFTER: Tick = 64;
/// Failures in a row after which an imposed goal stops waiting for the step.
const ATTEMPTS: u8 = 3;
/// How often in a row a step may be interrupted before that counts as its own fault.
const FREE_INTERRUPTIONS: u8 = 8;
/// The back-off for a step whose action has failed.
const AFTER_FAILURE: Backoff = Backoff::doubling(5);
/// The back-off for a step that most likely can never work.
const AFTER_A_FAULT: Backoff = Backoff { growth: 4, max_repeats: u8::MAX };

/// How a step failed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum StepFailure {
    /// Its action failed, which may be passing bad luck.
    Reported,
    /// It was done and changed nothing, which is most likely a fault in the specs.
    NoEffect,
    /// It was interrupted because its preconditions stopped holding. If that keeps happening, it undoes them itself.
    Interrupted,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct FailedSteps(ThinVec<FailedStep>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct FailedStep {
    step: TemplateId,
    context: Context,
    /// Whether it rules out every context.
    is_general: bool,
    /// Failures in a row: first those that its action reported, and then all others.
    failures: [u8; 2],
    until: Tick,
}

impl FailedSteps {
    /// Rules out a step with this context, for longer than the last time that it failed on the same target.
    pub(crate) fn note(&mut self, step: TemplateId, context: Context, failure: StepFailure, retry: Tick, now: Tick) {
        let earlier = self.place(step, &context).map(|place| self.0.remove(place));
        let mut failures = earlier.map_or([0; 2], |earlier| earlier.failures);
        let count = &mut failures[usize::from(!matches!(failure, StepFailure::Reported))];
        let wait = match failure {
            StepFailure::Reported => AFTER_FAILURE.wait(retry, *count),
            StepFailure::NoEffect => AFTER_A_FAULT.wait(retry, count.saturating_add(1)),
            StepFailure::Interrupted => {
                count.checked_sub(FREE_INTERRUPTIONS).map_or(0, |over| AFTER_A_FAULT.wait(retry, over + 1))
            }
        };
        *count = count.saturating_add(1);
        if self.0.len() >= ALWAYS_KEPT {
            self.0.retain(|old| now.saturating_sub(old.until) / FORGET_AFTER <= retry);
        }
        // A fetcher that computes places would otherwise bring the same step back with a new context each time.
        let is_general = matches!(failure, StepFailure::Interrupted)
            || earlier.is_some_and(|earlier| earlier.is_general || earlier.context != context);
        self.0.reserve_exact(1);
        self.0.push(FailedStep { step, context, is_general, failures, until: now.saturating_add(wait) });
    }

    /// Forgets the failures of a step that has now worked.
    pub(crate) fn forget(&mut self, step: TemplateId, context: &Context) {
        // Interruptions are recorded with no context.
        while let Some(place) = self.place(step, context).or_else(|| self.place(step, &Context::EMPTY)) {
            self.0.remove(place);
            self.0.shrink_to_fit();
        }
    }

    /// Forgets a step's failures whose back-off is over, since it has now worked with some context.
    pub(crate) fn forget_expired(&mut self, step: TemplateId, now: Tick) {
        self.0.retain(|failed| failed.step != step || now < failed.until);
    }

    /// The contexts that a step is ruled out with now. `None` stands for every context.
    #[inline]
    pub(crate) fn barred_contexts(&self, step: TemplateId, now: Tick) -> impl Iterator<Item = Option<Context>> {
        self.in_force(step, now).map(|failed| (!failed.is_general).then_some(failed.context))
    }

    /// Whether a step is ruled out now with this context.
    pub(crate) fn is_barred(&self, step: TemplateId, context: &Context, now: Tick) -> bool {
        self.barred_contexts(step, now).any(|barred| barred.is_none_or(|barred| barred == *context))
    }

    /// Whether a step is ruled out now, but will soon get another chance.
    pub(crate) fn will_retry(&self, step: TemplateId, now: Tick) -> bool {
        self.in_force(step, now).any(|failed| failed.failures[0].saturating_add(failed.failures[1]) < ATTEMPTS)
    }

    /// The contexts that steps have failed with.
    pub(crate) fn contexts(&self) -> impl Iterator<Item = &Context> {
        self.0.iter().map(|failed| &failed.context)
    }

    /// Forgets the failures with despawned entities.
    pub(crate) fn drop_references(&mut self, scan: &mut ReferenceScan<'_>) {
        self.0.retain(|failed| !scan.is_about_gone(&failed.context));
    }

    /// Has no step be ruled out for longer than if it failed at `now` under this `retry`.
    pub(crate) fn retime(&mut self, retry: Tick, now: Tick) {
        for failed in &mut self.0 {
            let [reported, faults] = failed.failures;
            let wait = AFTER_FAILURE.wait(retry, reported.saturating_sub(1)).max(AFTER_A_FAULT.wait(retry, faults));
            failed.until = failed.until.min(now.saturating_add(wait));
        }
    }

    pub(crate) fn renumber(&mut self, renumbering: &Renumbering) {
        self.0.retain_mut(|failed| renumbering.template(failed.step).map(|step| failed.step = step).is_some());
    }

    #[inline]
    fn in_force(&self, step: TemplateId, now: Tick) -> impl Iterator<Item = &FailedStep> {
        self.0.iter().filter(move |failed| failed.step == step && now < failed.until)
    }

    fn place(&self, step: TemplateId, context: &Context) -> Option<usize> {
        let about = |context: &Context| (context.target, context.item);
        self.0.iter().position(|failed| failed.step == step && about(&failed.context) == about(context))
    }
}
