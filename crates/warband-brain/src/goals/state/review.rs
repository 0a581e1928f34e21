//! What a pursuit remembers of its search for a cheaper plan.

use serde::{Deserialize, Serialize};
use warband_core::{Random, Tick};
use warband_goap::ActionId;
use warband_utility::TemplateId;

use crate::goals::definitions::{FactValues, GoalDefs, GoalRelevance, StepEffect};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PlanReview {
    /// When the plan came, or when a cheaper one was last asked for.
    pub since: Tick,
    /// The [`ForecastHash`] at that time, or 0 to ask again whether or not anything changes.
    pub forecast: u64,
    /// How often the plan has been replaced, or a search for a cheaper one has given up.
    pub repeats: u8,
    pub stage: ReviewStage,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) enum ReviewStage {
    #[default]
    Idle,
    Searching {
        /// What the rest of the plan costs.
        remaining: f32,
        /// What a plan must cost less than to replace it.
        to_beat: f32,
        /// Whether the running step would cost much less with another context.
        has_cheaper_context: bool,
    },
    /// A much cheaper plan exists, and the agent changes to it at its next decision.
    Found {
        /// Whether that plan begins with the running step, in another context.
        restarts_step: bool,
    },
}

/// A hash of the steps on offer, their rough costs, and the facts that a plan is expected to end with.
///
/// It stays the same while the plan goes as expected, and the rest of a cheapest plan is a cheapest plan. So only a
/// change in it calls for a search.
pub(crate) struct ForecastHash(Random);

impl ForecastHash {
    pub(crate) fn new() -> Self {
        Self(Random::new(0))
    }

    /// Adds a step that is on offer. Only the exponent of its cost counts, since a distance changes all the time.
    pub(crate) fn add_offer(&mut self, action: ActionId, cost: f64) {
        self.0 = self.0.with(action.0.into()).with(cost.to_bits() >> 52);
    }

    /// Applies the remaining `steps` to the relevant `values`, and gives the hash.
    pub(crate) fn finish(
        self,
        defs: &GoalDefs,
        relevance: &GoalRelevance,
        steps: &[TemplateId],
        values: &mut FactValues,
    ) -> u64 {
        // A fact that has come true early leaves the end unchanged, but may make steps needless.
        let mut needless = 0;
        for &(id, effect) in steps.iter().flat_map(|&step| &defs.step(step).effects) {
            if relevance.facts.binary_search(&id).is_ok() {
                needless += u64::from(matches!(effect, StepEffect::Set(value) if value == values[id]));
                values[id] = defs.fact(id).after(effect, values[id]);
            }
        }
        let value = |&id| values[id].clamp(defs.fact(id).min, defs.fact(id).max) as u64;
        relevance.facts.iter().map(value).fold(self.0.with(needless), Random::with).bits()
    }
}
