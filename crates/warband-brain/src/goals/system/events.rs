//! Updates pursuits when the planner answers, and when their steps start and stop.

use warband_core::Name;
use warband_goap::{Limit, Outcome};
use warband_utility::TemplateId;
use warband_world::{Commit, Event, Outcome as Ending, Reason, Request, Started, Stopped, SystemId};

use super::goals::Goals;
use crate::goals::deciding::{GoalOutbox, PlanWaiter, SearchAnswer};
use crate::goals::definitions::{FactValues, GoalDefs};
use crate::goals::state::{ForecastHash, GoalAgenda, PendingEffects, Pursuit, PursuitStage, StepFailure};

impl Goals {
    /// Learns which steps have started and stopped.
    pub fn hear(&mut self, events: &[Event], commit: &mut Commit<'_>) {
        for event in events {
            match event {
                Event::Started(started) if started.origin.source == SystemId::Goals.source() => {
                    self.hear_start(started, commit)
                }
                Event::Stopped(stopped) if stopped.origin.source == SystemId::Goals.source() => {
                    self.hear_stop(stopped, commit)
                }
                _ => {}
            }
        }
    }

    pub(crate) fn deliver(
        &mut self,
        SearchAnswer { waiter, domain_index, request, outcome }: SearchAnswer,
        values: &mut FactValues,
        out: &mut GoalOutbox,
        commit: &Commit<'_>,
    ) {
        let defs = &*self.defs;
        let PlanWaiter { agent, key, asked, .. } = waiter;
        self.stats.note_wait(commit.now.saturating_sub(waiter.wanted));
        *match outcome {
            Outcome::Found(_) => &mut self.stats.found,
            Outcome::Unreachable => &mut self.stats.unreachable,
            Outcome::OutOfBudget(Limit::Work | Limit::Memory) => &mut self.stats.out_of_budget,
        } += 1;
        let Some(agenda) = self.agendas.of_mut(agent, commit.entities) else { return };
        if let Some(index) = agenda.find(key)
            && agenda.pursuits[index].is_reviewed_at(asked)
        {
            let is_replaced = agenda.pursuits[index].conclude_review(&outcome, &defs.step_domain(domain_index).steps);
            return out.requests.extend(is_replaced.then_some(Request::Wake(agent)));
        }
        let waits = |&index: &usize| {
            (agenda.pursuits[index].stage, agenda.pursuits[index].since) == (PursuitStage::Searching, asked)
        };
        let Some(index) = agenda.find(key).filter(waits) else { return };
        let Some(plan) = outcome.plan() else {
            return agenda.mark_unreachable(defs, index, &waiter, outcome != Outcome::Unreachable, out, commit);
        };
        let pursuit = &mut agenda.pursuits[index];
        let steps = &defs.step_domain(domain_index).steps;
        let task = pursuit.task;
        pursuit.plan = Some(self.plans.get(defs, task.goal, plan.steps().iter().map(|step| steps[step.0 as usize])));
        pursuit.review.since = commit.now;
        pursuit.review.forecast = defs.forecast(domain_index, &request, pursuit, values);
        pursuit.at = 0;
        pursuit.cost = plan.cost() as f32;
        pursuit.since = commit.now;
        // A plan made from this tick's facts starts at once. One that has waited is checked first.
        pursuit.stage =
            if asked == commit.now && pursuit.step().is_some() { PursuitStage::Ready } else { PursuitStage::Unchecked };
        if pursuit.stage == PursuitStage::Unchecked {
            out.requests.push(Request::Wake(agent));
        }
        if pursuit.is_rival
            && let Some(holder) = agenda.on(task.channel, false)
        {
            let had_plan = agenda.pursuits[holder].plan.is_some();
            let dropped = agenda.remove(holder);
            if had_plan {
                out.tell(defs, agent, "plan_dropped", &dropped);
            }
        }
        agenda.unreachable.remove(key);
        out.tell(defs, agent, "plan_found", &task);
    }

    fn hear_start(&mut self, started: &Started, commit: &mut Commit<'_>) {
        if let Some(agenda) = self.agendas.of_mut(started.agent, commit.entities)
            && let Some(index) = agenda.find(started.origin.key)
        {
            let pursuit = &mut agenda.pursuits[index];
            pursuit.running = self.defs.offered_as(pursuit, Name::from_id(started.action), commit);
            // A step that was displaced while it finished has resumed.
            if let Some(since) = &mut pursuit.finishing_since {
                *since = commit.now;
                commit.request(Request::EndAfterRound(started.agent, started.channel));
            }
        }
    }

    fn hear_stop(&mut self, stopped: &Stopped, commit: &mut Commit<'_>) {
        let defs = &*self.defs;
        let &Stopped { agent, action, context, reason, .. } = stopped;
        let action = Name::from_id(action);
        let Some(agenda) = self.agendas.of_mut(agent, commit.entities) else { return };
        let Some(pursuit) = agenda.find(stopped.origin.key).map(|index| &mut agenda.pursuits[index]) else { return };
        if pursuit.running.take_if(|running| commit.rules().action(*running).name == action).is_some()
            && reason != Reason::Displaced
        {
            pursuit.finishing_since = None;
        }
        let Some(step) = defs.offered_as(pursuit, action, commit).filter(|_| pursuit.stage == PursuitStage::Ready)
        else {
            return;
        };
        let goal = defs.goal(pursuit.task.goal);
        match reason.outcome() {
            Ending::Done => {
                let pending = PendingEffects {
                    step,
                    context,
                    until: commit.now.saturating_add(goal.grace),
                    facts: pursuit.finish(defs, step),
                };
                if pending.facts.is_empty() {
                    agenda.failed_steps.forget(step, &context);
                } else {
                    pursuit.pending.reserve_exact(1);
                    pursuit.pending.push(pending);
                }
            }
            Ending::Failed => {
                agenda.failed_steps.note(step, context, StepFailure::Reported, goal.retry, commit.now);
                pursuit.stage = PursuitStage::Unchecked;
                pursuit.plan_only_facts.clear();
                commit.entities.slot(agent).into_iter().for_each(|slot| commit.refer(slot, agenda.references()));
                commit.notify(agent, "step_failed", action, context);
            }
            Ending::Cancelled if reason == Reason::Displaced => {}
            // The agent thinks again, since another object or another plan may serve.
            Ending::Cancelled => commit.wake(agent),
        }
    }
}

impl GoalDefs {
    /// The forecast of a pursuit's new plan, from the request that it answers.
    fn forecast(
        &self,
        domain_index: u32,
        request: &warband_goap::Request,
        pursuit: &Pursuit,
        values: &mut FactValues,
    ) -> u64 {
        let domain = &self.step_domain(domain_index).domain;
        let relevance = self.relevance(domain_index, pursuit.task.goal);
        let mut hash = ForecastHash::new();
        for &action in relevance.actions.iter().filter(|&&action| request.offers(action)) {
            hash.add_offer(action, request.cost(domain, action));
        }
        relevance.facts.iter().for_each(|&fact| values[fact] = domain.get(&request.start, fact));
        hash.finish(self, relevance, pursuit.plan.as_ref().map_or(&[], |plan| &plan.steps), values)
    }

    /// The action of this name, if it is one that a pursuit offers.
    fn offered_as(&self, pursuit: &Pursuit, name: Name, commit: &Commit<'_>) -> Option<TemplateId> {
        let fallback =
            if pursuit.stage == PursuitStage::Fallback { &self.goal(pursuit.task.goal).fallback[..] } else { &[] };
        pursuit.step().into_iter().chain(fallback.iter().copied()).find(|&id| commit.rules().action(id).name == name)
    }
}

impl GoalAgenda {
    fn mark_unreachable(
        &mut self,
        defs: &GoalDefs,
        index: usize,
        waiter: &PlanWaiter,
        gave_up: bool,
        out: &mut GoalOutbox,
        commit: &Commit<'_>,
    ) {
        let task = self.remove(index);
        let agent = waiter.agent;
        let is_one_of_many = self.unreachable.has_many_places_like(&task);
        if self.unreachable.put(defs, &task, waiter.hashes, gave_up, commit.now) && !is_one_of_many {
            out.tell(defs, agent, if gave_up { "goal_out_of_budget" } else { "goal_unreachable" }, &task);
            out.requests.push(Request::Wake(agent));
        }
        let must_end = !waiter.awaits_retry
            && self.imposed_tasks.iter().any(|imposed| imposed.task.key == task.key && !imposed.persists);
        if must_end && let Some(imposed) = self.end_imposed(task.key) {
            let why = if gave_up { "the search for a plan reached its limit" } else { "its goal has no plan" };
            out.report_verdict(agent, &imposed, defs.goal(task.goal).name, Err(why));
        }
    }
}
