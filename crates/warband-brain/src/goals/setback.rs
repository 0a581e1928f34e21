//! Steps that have failed, which plans do without for a while.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::{Backoff, Tick};
use warband_expr::Context;
use warband_utility::TemplateId;
use warband_world::Renumbering;

/// How many are remembered. The oldest goes first.
const MOST: usize = 16;
/// Failures in a row after which an imposed goal stops waiting for the step.
const ATTEMPTS: u8 = 3;
/// How often in a row a step may be called back before it is blamed.
const RECALLS: u8 = 8;
/// For a step whose action has failed.
const AFTER_BAD_LUCK: Backoff = Backoff::doubling(5);
/// For a step that most likely can never work.
const AFTER_A_FAULT: Backoff = Backoff { growth: 4, max_repeats: u8::MAX };

/// How a step failed.
#[derive(Clone, Copy, Debug)]
pub(super) enum Failure {
    /// Its action failed, which may be passing bad luck.
    Reported,
    /// It was done and changed nothing, which is most likely a fault in the specs.
    Hollow,
    /// It was called back because its preconditions came undone. If that keeps happening, it undoes them itself.
    Recalled,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Setbacks(ThinVec<Setback>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Setback {
    step: TemplateId,
    context: Context,
    /// Whether it rules out every context.
    is_general: bool,
    /// In a row: those reported, and the others.
    failures: [u8; 2],
    until: Tick,
}

impl Setbacks {
    /// Rules out a step with this context, for longer than the last time that it failed on the same target.
    pub(super) fn note(&mut self, step: TemplateId, context: Context, failure: Failure, retry: Tick, now: Tick) {
        let earlier = self.place(step, &context).map(|place| self.0.remove(place));
        let mut failures = earlier.map_or([0; 2], |earlier| earlier.failures);
        let count = &mut failures[usize::from(!matches!(failure, Failure::Reported))];
        let wait = match failure {
            Failure::Reported => AFTER_BAD_LUCK.wait(retry, *count),
            Failure::Hollow => AFTER_A_FAULT.wait(retry, count.saturating_add(1)),
            Failure::Recalled => count.checked_sub(RECALLS).map_or(0, |over| AFTER_A_FAULT.wait(retry, over + 1)),
        };
        *count = count.saturating_add(1);
        if self.0.len() >= MOST {
            self.0.remove(0);
        }
        // A fetcher that computes places would otherwise bring the same step back with a new context each time.
        let is_general = matches!(failure, Failure::Recalled)
            || earlier.is_some_and(|earlier| earlier.is_general || earlier.context != context);
        self.0.reserve_exact(1);
        self.0.push(Setback { step, context, is_general, failures, until: now.saturating_add(wait) });
    }

    /// Forgets the failures of a step that has now worked.
    pub(super) fn forgive(&mut self, step: TemplateId, context: &Context) {
        // Recalls are noted with no context.
        while let Some(place) = self.place(step, context).or_else(|| self.place(step, &Context::EMPTY)) {
            self.0.remove(place);
            self.0.shrink_to_fit();
        }
    }

    /// Forgets the failures that a step has served its time for, as it has worked with some context.
    pub(super) fn forgive_past(&mut self, step: TemplateId, now: Tick) {
        self.0.retain(|setback| setback.step != step || now < setback.until);
    }

    /// The contexts that a step is ruled out with now. `None` stands for all.
    #[inline]
    pub(super) fn bars(&self, step: TemplateId, now: Tick) -> impl Iterator<Item = Option<Context>> {
        self.in_force(step, now).map(|setback| (!setback.is_general).then_some(setback.context))
    }

    /// Whether a step is ruled out now, but will soon get another chance.
    pub(super) fn is_passing(&self, step: TemplateId, now: Tick) -> bool {
        self.in_force(step, now).any(|setback| setback.failures[0].saturating_add(setback.failures[1]) < ATTEMPTS)
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        self.0.retain_mut(|setback| renumbering.template(setback.step).map(|step| setback.step = step).is_some());
    }

    #[inline]
    fn in_force(&self, step: TemplateId, now: Tick) -> impl Iterator<Item = &Setback> {
        self.0.iter().filter(move |setback| setback.step == step && now < setback.until)
    }

    fn place(&self, step: TemplateId, context: &Context) -> Option<usize> {
        let about = |context: &Context| (context.target, context.item);
        self.0.iter().position(|setback| setback.step == step && about(&setback.context) == about(context))
    }
}
