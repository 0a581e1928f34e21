//! Looks for a much cheaper plan than the one that is being followed, and changes to it.

use warband_behavior::Remainder;
use warband_core::Backoff;
use warband_expr::Scope;
use warband_goap::{ActionId, Request};
use warband_utility::TemplateId;

use super::decider::{GoalDecider, GoalThreadBuffer};
use crate::goals::state::{ForecastHash, Pursuit, PursuitStage, ReviewStage};

/// A plan is reviewed after every so many of its goal's `retry`.
const RETRIES_PER_REVIEW: u32 = 4;
/// Each change of plan makes the next review wait longer.
const AFTER_A_CHANGE: Backoff = Backoff::doubling(8);

impl GoalDecider<'_> {
    /// `is_between_steps` if a step that took some time has just ended.
    #[inline]
    pub(crate) fn review_plan(&mut self, index: usize, is_between_steps: bool) {
        let pursuit = &self.agenda.pursuits[index];
        match pursuit.review.stage {
            ReviewStage::Idle if self.is_review_due(pursuit, is_between_steps) && self.can_leave(pursuit) => {
                self.ask_for_cheaper(index);
            }
            ReviewStage::Found { restarts_step } if self.can_leave(pursuit) => self.replace(index, restarts_step),
            _ => {}
        }
    }

    /// Only the first change of plan may abandon a running step, so a way that keeps opening and closing costs little.
    #[inline]
    fn is_review_due(&self, pursuit: &Pursuit, is_between_steps: bool) -> bool {
        let review = &pursuit.review;
        let period = self.view.defs.goal(pursuit.task.goal).retry.saturating_mul(RETRIES_PER_REVIEW);
        let waited = self.view.reader.now.saturating_sub(review.since);
        let is_its_turn = || waited % period < (self.running.think_period)(self.view.slot).max(1);
        waited >= AFTER_A_CHANGE.wait(period, review.repeats)
            && self.may_review
            && self.may_ask
            && (is_between_steps || (review.repeats == 0 || !pursuit.is_running()) && is_its_turn())
    }

    /// Whether the plan can be left without leaving a step half done. A purchase may have been ordered or paid for.
    fn can_leave(&self, pursuit: &Pursuit) -> bool {
        let remainder = |step| self.running.remainder(self.view.slot, self.view.channel_for(&pursuit.task, step));
        pursuit.stage == PursuitStage::Ready
            && pursuit.finishing_since.is_none()
            && !pursuit.running.is_some_and(|step| self.view.defs.is_purchase(step))
            && matches!(pursuit.running.map(remainder), None | Some(Remainder::Nothing | Remainder::OnlyCall))
    }

    fn ask_for_cheaper(&mut self, index: usize) {
        let view = self.view;
        let pursuit = &self.agenda.pursuits[index];
        let Some(plan) = &pursuit.plan else { return };
        let relevance = view.defs.relevance(view.domain_index(), pursuit.task.goal);
        let domain = &view.defs.step_domain(view.domain_index()).domain;
        let GoalThreadBuffer { offers, values, .. } = self.buffer;
        let mut hash = ForecastHash::new();
        view.each_relevant_step(pursuit, &self.agenda, offers, |action, _, cost| {
            cost.into_iter().for_each(|cost| hash.add_offer(action, cost.max(domain.cost(action))));
        });
        view.read_relevant_facts(pursuit, values);
        let forecast = hash.finish(view.defs, relevance, &plan.steps[pursuit.at as usize..], values);
        if forecast == pursuit.review.forecast {
            return;
        }
        let plan_request = view.plan_request(pursuit, &self.agenda, offers, values);
        let stage = self.costs_to_beat(pursuit, &plan_request.request);
        let review = &mut self.agenda.to_mut().pursuits[index].review;
        review.since = view.reader.now;
        review.forecast = forecast;
        review.stage = stage;
        self.has_asked = true;
        self.request_plan(index, view.reader.now, plan_request);
    }

    /// Nothing says how far a running step has got, so half of its cost counts as spent.
    fn costs_to_beat(&self, pursuit: &Pursuit, request: &Request) -> ReviewStage {
        let view = self.view;
        let step_domain = view.defs.step_domain(view.domain_index());
        let cost_of = |step: &TemplateId| {
            let action = step_domain.steps.binary_search(step).map(|index| ActionId(index as u32));
            action.map_or(0.0, |action| request.cost(&step_domain.domain, action) as f32)
        };
        let mut costs = pursuit.plan.iter().flat_map(|plan| &plan.steps[pursuit.at as usize..]).map(cost_of);
        let afresh = costs.next().unwrap_or(0.0);
        let rest: f32 = costs.sum();
        let running =
            pursuit.is_running().then(|| self.sampled_cost(pursuit).filter(|&cost| cost > afresh).unwrap_or(afresh));
        let current = running.map_or(afresh, |cost| cost / 2.0);
        let margin = view.defs.goal(pursuit.task.goal).margin_factor;
        ReviewStage::Searching {
            remaining: running.unwrap_or(afresh) + rest,
            to_beat: (current + rest) / margin,
            has_cheaper_context: afresh * margin < current,
        }
    }

    /// What the running step costs with the context that it runs with, if its cost is an expression.
    fn sampled_cost(&self, pursuit: &Pursuit) -> Option<f32> {
        let view = self.view;
        let step = pursuit.step()?;
        let tracker = self.running.agents[view.slot].running(view.channel_for(&pursuit.task, step))?;
        Some(view.reader.number(view.defs.step(step).cost?, &Scope::new(view.agent, *tracker.context())))
    }

    /// Asks for a plan in the usual way, which as a rule finds the review's answer in the cache.
    fn replace(&mut self, index: usize, restarts_step: bool) {
        let pursuit = &mut self.agenda.to_mut().pursuits[index];
        let task = pursuit.task;
        pursuit.start_over();
        pursuit.review.repeats = pursuit.review.repeats.saturating_add(1);
        // A step keeps its context for as long as it is on offer, so the new plan must wait a tick.
        if restarts_step {
            self.queue(index);
        }
        self.tell("plan_replaced", &task);
    }
}
