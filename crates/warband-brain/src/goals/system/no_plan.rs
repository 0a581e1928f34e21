//! Why a task has no plan, or had none when it was last searched for.

use warband_core::Tick;
use warband_goap::{Cause, Outcome, Plan, Planner, Request};
use warband_utility::TemplateId;

use super::report::GoalStanding;
use crate::goals::definitions::FactValues;
use crate::goals::reading::{GoalView, PlanRequest};
use crate::goals::state::{GoalAgenda, Pursuit, RequestHashes};

/// The most steps of which every subset is tried, to find which were lacking at the last search.
const MOST_STEPS_TO_COMBINE: usize = 12;
/// The most values that are tried for one fact.
const MOST_VALUES: usize = 1024;

impl GoalView<'_> {
    /// Searches for a task's plan now. Gives how the task stands, and the sentences that say why.
    pub(super) fn diagnose(
        &self,
        pursuit: &Pursuit,
        agenda: &GoalAgenda,
        values: &mut FactValues,
    ) -> (GoalStanding, Vec<String>) {
        let step_domain = self.defs.step_domain(self.domain_index());
        let domain = &step_domain.domain;
        let mut offers = Default::default();
        let asked = self.plan_request(pursuit, agenda, &mut offers, values);
        if let Some(explanation) = domain.explain(&asked.request) {
            let mut lines = explanation.describe(domain);
            if let Cause::SwitchedOff(action) = explanation.cause {
                let step = step_domain.steps[action.0 as usize];
                let why = self.supposing(pursuit, |view| view.why_off(&pursuit.task, step, agenda, &offers));
                lines.push(format!("`{}` {why}", domain.action_name(action)));
            }
            return (GoalStanding::Unreachable, lines);
        }
        let Outcome::Found(plan) = Planner::new(domain).plan(&asked.request) else {
            return (GoalStanding::Unreachable, vec!["the search reached its limit".to_owned()]);
        };
        let Some(last) = agenda.unreachable.get(pursuit.task.key) else { return (GoalStanding::Waiting, Vec::new()) };
        let then = if last.gave_up {
            "reached its limit".to_owned()
        } else {
            let changes =
                [self.changed_fact(pursuit, &asked, last.hashes), self.lacking_steps(pursuit, &asked, last.hashes)];
            let changes: Vec<_> = changes.into_iter().flatten().collect();
            format!("found no plan{}{}", if changes.is_empty() { "" } else { ", when " }, changes.join(" and "))
        };
        let lines = vec![format!("the search at tick {} {then}", last.since), self.plan_now(&plan, last.until)];
        (GoalStanding::BackingOff, lines)
    }

    fn plan_now(&self, plan: &Plan, until: Tick) -> String {
        let domain = &self.defs.step_domain(self.domain_index()).domain;
        let steps: Vec<_> = plan.steps().iter().map(|&step| format!("`{}`", domain.action_name(step))).collect();
        let next = until.max(self.reader.now);
        format!("there is one now ({}), which it finds when it thinks from tick {next}", steps.join(", "))
    }

    /// Which steps could not be taken at the last search. Only a hash of those that could is kept, so this tries
    /// leaving out some of those that can be taken now until the hash is the same.
    fn lacking_steps(&self, pursuit: &Pursuit, now: &PlanRequest, then: RequestHashes) -> Option<String> {
        let relevance = self.defs.relevance(self.domain_index(), pursuit.task.goal);
        let steps = &relevance.steps;
        let is_on_now = |at: usize| now.request.offers(relevance.actions[at]);
        let matches = |is_on: &dyn Fn(usize) -> bool| {
            let on = || (0..steps.len()).filter(|&at| is_on(at)).map(|at| steps[at]);
            let is_same = [false, true].iter().any(|&retry| RequestHashes::of_offers(on(), retry) == then.offers);
            let lacking = (0..steps.len()).filter(|&at| is_on_now(at) && !is_on(at));
            is_same.then(|| lacking.map(|at| steps[at]).collect::<Vec<TemplateId>>())
        };
        let lacking = if steps.len() <= MOST_STEPS_TO_COMBINE {
            (0..1usize << steps.len()).find_map(|subset| matches(&|at| subset >> at & 1 == 1))
        } else {
            (0..steps.len()).find_map(|only| matches(&|at| is_on_now(at) && at != only))
        };
        let templates = &self.entities.rules().templates;
        let names: Vec<_> = lacking?.into_iter().map(|step| format!("`{}`", templates.name(step))).collect();
        (!names.is_empty()).then(|| format!("{} could not be taken", names.join(" and ")))
    }

    /// The one fact that was different at the last search, found from their hash in the same way.
    fn changed_fact(&self, pursuit: &Pursuit, now: &PlanRequest, then: RequestHashes) -> Option<String> {
        let domain = &self.defs.step_domain(self.domain_index()).domain;
        let facts = &self.defs.relevance(self.domain_index(), pursuit.task.goal).facts;
        let Request { start, .. } = &now.request;
        let mut candidates = facts.iter().filter(|_| now.hashes.facts != then.facts).flat_map(|&fact| {
            let (least, most) = domain.range(fact);
            (least..=most).take(MOST_VALUES).map(move |value| (fact, value))
        });
        let (fact, value) = candidates.find(|&(changed, value)| {
            let values = facts.iter().map(|&fact| if fact == changed { value } else { domain.get(start, fact) });
            RequestHashes::of_facts(self.defs, values) == then.facts
        })?;
        Some(format!("`{}` was {}", domain.fact_name(fact), domain.describe_value(fact, value)))
    }
}
