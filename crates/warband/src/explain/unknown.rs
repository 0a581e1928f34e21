//! Takes out of a recording's explanation all that rests on values which the recording lacks.
//!
//! Such a value reads as missing. That cannot change a decision that was really made, since the tick would have read
//! any value that mattered to it. But it says nothing of the score of a loser, or of a decision that was not made.

use warband_brain::{GoalReport, GoalStanding};
use warband_core::Slot;
use warband_expr::Unknowns;
use warband_utility::Breakdown;
use warband_world::SystemId;

use super::{Candidate, Cause, Contest, Explanation, Standing, contest, situation};
use crate::state::{EngineState, GameAccess};
use crate::tick::TickBuffers;

/// Runs `read`, and gives whether all that it read was known, as it always is of a game itself.
pub(super) fn if_known<T>(unknowns: Option<&Unknowns>, read: impl FnOnce() -> T) -> (T, bool) {
    match unknowns {
        Some(unknowns) => unknowns.during(read),
        None => (read(), true),
    }
}

impl Contest {
    /// For an agent whose plan is not known. The steps that it was offered come from a plan made without the values.
    pub(super) fn hide_planned_steps(&mut self) {
        self.candidates.retain(|candidate| candidate.offered_by != SystemId::Goals.name());
    }

    /// Without `is_decided`, the winner is unknown too.
    pub(super) fn hide_guesses(&mut self, is_decided: bool) {
        if !is_decided {
            // It may have chosen what another then won, and have chosen again with that claim taken.
            let factors = self.candidates.iter_mut().flat_map(|candidate| &mut candidate.breakdown.factors);
            for factor in factors.filter(|factor| contest::is_claim(factor) && factor.output > 0.0) {
                (factor.unknown, factor.input) = (true, None);
            }
        }
        self.candidates.iter_mut().for_each(|candidate| hide_scores(&mut candidate.breakdown));
        let has_bar = is_decided && self.winner().is_none_or(|winner| !winner.breakdown.score.is_nan());
        for Candidate { standing, breakdown, .. } in &mut self.candidates {
            let veto = breakdown.factors.iter().position(|factor| factor.output == 0.0);
            let is_whole = !breakdown.factors.iter().any(|factor| factor.output.is_nan());
            *standing = match (&*standing, veto) {
                (Standing::Resting(_) | Standing::Forbidden(_), _) => continue,
                (Standing::Starts | Standing::Continues, _) if is_decided => continue,
                (Standing::Vetoed(_) | Standing::Claimed { .. }, Some(_)) if is_whole => continue,
                (_, Some(veto)) => Standing::Vetoed(veto),
                _ if is_whole && has_bar => continue,
                _ => Standing::Unknown,
            };
        }
        self.stops = self.stops.filter(|_| is_decided);
    }
}

/// For goals whose report read something unknown. What is being pursued is the engine's own state, and is known.
pub(super) fn hide_goal_guesses(goals: &mut [GoalReport]) {
    for goal in goals {
        goal.breakdown.iter_mut().for_each(hide_scores);
        if goal.breakdown.as_ref().is_some_and(|breakdown| breakdown.score.is_nan()) {
            goal.score = f32::NAN;
        }
        goal.exhaustion = None;
        if !matches!(goal.standing, GoalStanding::Pursued | GoalStanding::Searching | GoalStanding::Fallback) {
            goal.standing = GoalStanding::Unknown;
            goal.why.clear();
        }
    }
}

fn hide_scores(breakdown: &mut Breakdown) {
    let mut is_unknown = false;
    let mut is_zero = false;
    for factor in &mut breakdown.factors {
        if factor.unknown && !factor.latched {
            factor.output = f32::NAN;
            is_unknown = true;
        }
        is_zero |= factor.output == 0.0;
        if is_unknown && !is_zero {
            factor.running = f32::NAN;
        }
    }
    if is_unknown && !is_zero {
        breakdown.score = f32::NAN;
    }
}

impl Explanation {
    /// Why an action is no candidate, unless that may be for want of a value.
    pub(super) fn unless_unknown(&self, absence: Cause) -> Cause {
        let is_certain = self.unknown.is_empty() || matches!(&absence, Cause::NotOffered(why) if why.is_empty());
        if is_certain { absence } else { Cause::Unknown(self.unknown.clone()) }
    }
}

impl EngineState {
    /// Reads all that explanations of the next tick would: with those who are due thinking, and then with everyone.
    pub(crate) fn rehearse_explanations(&self, game: GameAccess<'_>) {
        for everyone in [false, true] {
            let mut state = self.clone();
            let mut buffers = TickBuffers::default();
            state.catch_up(game, None, &mut buffers);
            if everyone {
                state.wake_everyone();
            }
            state.deliberate_when_due(game, &mut buffers);
            state.read(game, |_, reader| {
                for &slot in &buffers.due {
                    contest::score_all(&state, reader, slot);
                    situation(&state, reader, slot);
                }
            });
        }
    }

    pub(crate) fn wake_everyone(&mut self) {
        let slots: Vec<Slot> = self.entities.roster().iter().map(|(slot, _)| slot).collect();
        slots.into_iter().for_each(|slot| self.wake(slot));
    }
}
