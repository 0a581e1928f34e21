//! Checks a plan against the world: which step is next, and whether the plan still works.

use thin_vec::ThinVec;
use warband_expr::Context;
use warband_goap::FactId;
use warband_utility::TemplateId;

use super::decider::GoalDecider;
use crate::goals::definitions::{FactValues, GoalDefs, StepEffect};
use crate::goals::reading::GoalView;
use crate::goals::state::{PendingEffects, PreparedPlan, Pursuit, PursuitStage, StepFailure};

impl GoalDecider<'_> {
    pub(crate) fn follow(&mut self, index: usize) {
        let view = self.view;
        let pursuit = &self.agenda.pursuits[index];
        let task = pursuit.task;
        if task.target_status.is_gone() {
            self.drop(index);
            return self.end_imposed(&task, Err(warband_world::FailureTexts::TARGET_GONE));
        }
        if pursuit.finishing_since.is_some() && pursuit.running.is_none() && self.waits_to_resume(index) {
            return;
        }
        let pursuit = &self.agenda.pursuits[index];
        let Some(plan) = &pursuit.plan else {
            let values = &mut self.buffer.values;
            if pursuit.stage != PursuitStage::Fallback
                && view.holds(task.goal, &task.context, &pursuit.plan_only_facts, values)
            {
                self.drop(index);
                self.end_imposed(&task, Ok(()));
            }
            return;
        };
        view.read(
            (task.goal, &task.context),
            &pursuit.plan_only_facts,
            plan.facts.iter().copied(),
            &mut self.buffer.values,
        );
        let next = plan.next_step(&self.buffer.values);
        if next == Some(pursuit.at as usize)
            && pursuit.stage == PursuitStage::Ready
            && pursuit.is_running()
            && pursuit.pending.is_empty()
            && pursuit.finishing_since.is_none()
        {
            return;
        }
        let is_reached = next == Some(plan.steps.len());
        let has_pending = !pursuit.pending.is_empty();
        let at = Some(pursuit.at as usize);
        let under_way = pursuit.running.filter(|_| pursuit.stage == PursuitStage::Ready && pursuit.is_running());
        let shown = under_way.map(|step| self.shown_effects(index, step)).unwrap_or_default();
        let overtaken = pursuit.running.filter(|_| next > at);
        if let Some(step) = overtaken {
            self.agenda.to_mut().failed_steps.forget_expired(step, view.reader.now);
        }
        let next = if has_pending { self.check_pending(index, next) } else { next };
        let pursuit = &self.agenda.pursuits[index];
        if let Some((step, plan)) = under_way.zip(pursuit.plan.as_ref())
            && (pursuit.finishing_since.is_some() || next > at && shown.any || next < at && shown.all_gains)
            && self.lets_step_finish(index, step, next.and_then(|next| plan.steps.get(next).copied()))
        {
            return;
        }
        if is_reached {
            self.agenda.to_mut().remove(index);
            self.tell("plan_completed", &task);
            self.end_imposed(&task, Ok(()));
        } else {
            self.move_to(index, next);
        }
    }

    /// Stops waiting for the effects that have shown, and fails the step whose `grace` has run out.
    /// Gives the next step if the others' effects are assumed; `next` is that step without them.
    fn check_pending(&mut self, index: usize, next: Option<usize>) -> Option<usize> {
        let GoalView { defs, reader, agent, entities, .. } = self.view;
        let values = &mut self.buffer.values;
        let agenda = self.agenda.to_mut();
        let pursuit = &mut agenda.pursuits[index];
        let goal = pursuit.task.goal;
        let plan = pursuit.plan.as_ref()?;
        let unread =
            pursuit.pending.iter().flat_map(|pending| &pending.facts).filter(|(id, _)| !plan.facts.contains(id));
        self.view.read((goal, &pursuit.task.context), &[], unread.map(|&(id, _)| id), values);
        pursuit.pending.retain_mut(|pending| {
            let has_shown = remove_shown(defs, pending, values);
            if has_shown {
                agenda.failed_steps.forget(pending.step, &pending.context);
            }
            !has_shown
        });
        let Some(oldest) = pursuit.pending.first() else {
            pursuit.pending = ThinVec::new();
            return next;
        };
        self.view.assume(&pursuit.pending, values);
        let assumed = plan.next_step(values);
        if reader.now < oldest.until {
            return assumed.max(next);
        }
        // Later steps depended on this one, so they do not count as failed too.
        let PendingEffects { step, context, .. } = std::mem::take(&mut pursuit.pending).remove(0);
        if next < assumed {
            agenda.failed_steps.note(step, context, StepFailure::NoEffect, defs.goal(goal).retry, reader.now);
            self.buffer.outbox.notify(agent, "step_failed", entities.rules().action(step).name, context);
            pursuit.plan_only_facts.clear();
            pursuit.start_over();
        }
        let facts = pursuit.plan.iter().flat_map(|plan| &plan.facts).copied();
        self.view.read((goal, &pursuit.task.context), &pursuit.plan_only_facts, facts, values);
        next
    }

    fn move_to(&mut self, index: usize, next: Option<usize>) {
        let view = self.view;
        let pursuit = &self.agenda.pursuits[index];
        let Some(plan) = &pursuit.plan else { return };
        let task = pursuit.task;
        let at = pursuit.at as usize;
        let is_under_way = pursuit.is_running() && pursuit.stage == PursuitStage::Ready;
        if is_under_way
            && (next == Some(at) || next < Some(at) && view.still_leads_to_goal(pursuit, plan, &mut self.buffer.values))
        {
            return;
        }
        let step = next.and_then(|next| plan.steps.get(next).copied());
        let goes_on = step.is_some() && step == pursuit.running;
        let stage = if step.is_some() { PursuitStage::Ready } else { PursuitStage::Awaiting };
        let interrupted = pursuit.running.filter(|_| is_under_way && next < Some(at) && !goes_on);
        let counters = |step| view.defs.counters(step).map(|id| (id, self.buffer.values[id])).collect::<ThinVec<_>>();
        let before = step.filter(|_| !goes_on).map(counters);
        let is_expected =
            next == Some(at) || next == Some(at + 1) && (is_under_way || pursuit.stage == PursuitStage::Finished);
        let is_same =
            next == Some(at) && pursuit.stage == stage && before.as_ref().is_none_or(|b| *b == pursuit.before);
        if !is_same && let Some(next) = next {
            let pursuit = &mut self.agenda.to_mut().pursuits[index];
            pursuit.at = next as u32;
            pursuit.stage = stage;
            pursuit.since = view.reader.now;
            pursuit.before = before.unwrap_or_else(|| std::mem::take(&mut pursuit.before));
        }
        if let Some(step) = interrupted {
            let retry = view.defs.goal(task.goal).retry;
            self.agenda.to_mut().failed_steps.note(
                step,
                Context::EMPTY,
                StepFailure::Interrupted,
                retry,
                view.reader.now,
            );
        }
        // A step may become possible only once the effects that are still assumed have shown.
        let must_start = !goes_on && self.agenda.pursuits[index].pending.is_empty();
        if next.is_none() || step.is_some_and(|step| must_start && !self.can_start(index, step)) {
            self.agenda.to_mut().pursuits[index].start_over();
            self.tell("plan_broken", &task);
        } else if !is_expected {
            self.tell("plan_repaired", &task);
        }
    }

    /// Whether a step that was displaced while it finished stays on offer, to go on where it was.
    fn waits_to_resume(&mut self, index: usize) -> bool {
        let step = self.agenda.pursuits[index].step().filter(|&step| self.running.behaviors.get(step).resumes());
        let waits = step.is_some_and(|step| self.can_start(index, step));
        if !waits {
            self.agenda.to_mut().pursuits[index].finishing_since = None;
        }
        waits
    }

    fn can_start(&mut self, index: usize, step: TemplateId) -> bool {
        let view = self.view;
        let pursuit = &self.agenda.pursuits[index];
        let others = &mut self.buffer.offers;
        // A ban on a step is rare, so it is looked for only once the step is late.
        let is_late = view.reader.now.saturating_sub(pursuit.since) > view.defs.goal(pursuit.task.goal).retry;
        view.supposing(pursuit, |view| {
            others.clear();
            view.gather(
                &pursuit.task,
                &self.agenda.failed_steps,
                |id| id == step,
                is_late || view.is_lent(step),
                others,
            );
            view.context_for((&pursuit.task, step), &self.agenda, others, false)
        })
        .is_some()
    }
}

impl GoalView<'_> {
    /// Whether the running step still leads on to the goal, though it may have used up its own preconditions.
    fn still_leads_to_goal(&self, pursuit: &Pursuit, plan: &PreparedPlan, values: &mut FactValues) -> bool {
        let step = self.defs.step(plan.steps[pursuit.at as usize]);
        let mut others = step.preconditions.iter().filter(|bound| !step.changes(bound.fact));
        if !others.all(|&bound| values.meet(&[self.defs.fact(bound.fact).widened(bound)])) {
            return false;
        }
        let now: smallvec::SmallVec<[(FactId, i64); 8]> =
            step.effects.iter().map(|&(id, _)| (id, values[id])).collect();
        for &(id, effect) in &step.effects {
            let is_spent =
                matches!(effect, StepEffect::Add(..0)) && pursuit.before(id).is_some_and(|before| values[id] < before);
            if !is_spent {
                values[id] = self.defs.fact(id).after(effect, values[id]);
            }
        }
        let leads_on = plan.next_step(values) > Some(pursuit.at as usize);
        now.into_iter().for_each(|(id, value)| values[id] = value);
        leads_on
    }
}

/// Removes the effects that have shown, and gives whether none is left to wait for.
/// Income may hide what a step spends, so spending is waited for only if the step does nothing else.
fn remove_shown(defs: &GoalDefs, pending: &mut PendingEffects, values: &FactValues) -> bool {
    let unshown =
        pending.awaited(defs).filter(|&(id, effect, before)| !defs.fact(id).shows(effect, before, values[id]));
    pending.facts = unshown.map(|(id, _, before)| (id, before)).collect();
    let is_gain = |effect| !matches!(effect, StepEffect::Add(..0));
    let gains = defs.step(pending.step).effects.iter().any(|&(id, effect)| defs.fact(id).is_sensed && is_gain(effect));
    !pending.awaited(defs).any(|(_, effect, _)| is_gain(effect) || !gains)
}
