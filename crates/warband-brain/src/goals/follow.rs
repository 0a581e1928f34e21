//! Holds a plan against the world: which step is next, and whether the plan still works.

use thin_vec::ThinVec;
use warband_expr::Context;
use warband_goap::FactId;
use warband_utility::TemplateId;

use super::agenda::{Owed, Pursuit, Stage};
use super::book::Book;
use super::course::Course;
use super::fact::{Change, Values};
use super::inputs::supposing;
use super::setback::Failure;
use super::think::Thinker;
use super::view::View;

impl Thinker<'_> {
    pub(super) fn follow(&mut self, index: usize) {
        let (view, pursuit) = (self.view, &self.agenda.pursuits[index]);
        let task = pursuit.task;
        if view.has_lost_its_target(&task) {
            self.drop(index);
            return self.discharge(&task, false);
        }
        let Some(course) = &pursuit.course else {
            let values = &mut self.desk.values;
            if pursuit.stage != Stage::Fallback && view.holds(task.goal, &task.context, &pursuit.imagined, values) {
                self.drop(index);
                self.discharge(&task, true);
            }
            return;
        };
        view.read((task.goal, &task.context), &pursuit.imagined, course.facts.iter().copied(), &mut self.desk.values);
        let next = course.next_step(&self.desk.values);
        if next == Some(pursuit.at as usize)
            && pursuit.stage == Stage::Ready
            && pursuit.is_running()
            && pursuit.owed.is_empty()
        {
            return;
        }
        let is_reached = next == Some(course.steps.len());
        let (is_owed, outrun) =
            (!pursuit.owed.is_empty(), pursuit.running.filter(|_| next > Some(pursuit.at as usize)));
        if let Some(step) = outrun {
            self.agenda.to_mut().setbacks.forgive_past(step, view.reader.now);
        }
        let next = if is_owed { self.collect_debts(index, next) } else { next };
        if is_reached {
            self.agenda.to_mut().remove(index);
            self.tell("plan_completed", &task);
            self.discharge(&task, true);
        } else {
            self.move_to(index, next);
        }
    }

    /// Crosses off the effects that have shown, and fails the steps whose time is up.
    /// Gives the next step if the others' effects are assumed; `next` is that step without them.
    fn collect_debts(&mut self, index: usize, next: Option<usize>) -> Option<usize> {
        let (View { book, reader, agent, entities, .. }, values) = (self.view, &mut self.desk.values);
        let agenda = self.agenda.to_mut();
        let pursuit = &mut agenda.pursuits[index];
        let (goal, course) = (pursuit.task.goal, pursuit.course.as_ref()?);
        let unread = pursuit.owed.iter().flat_map(|owed| &owed.facts).filter(|(id, _)| !course.facts.contains(id));
        self.view.read((goal, &pursuit.task.context), &[], unread.map(|&(id, _)| id), values);
        pursuit.owed.retain_mut(|owed| {
            let is_paid = cross_off(book, owed, values);
            if is_paid {
                agenda.setbacks.forgive(owed.step, &owed.context);
            }
            !is_paid
        });
        let Some(oldest) = pursuit.owed.first() else {
            pursuit.owed = ThinVec::new();
            return next;
        };
        self.view.assume(&pursuit.owed, values);
        let assumed = course.next_step(values);
        if reader.now < oldest.until {
            return assumed.max(next);
        }
        // Whatever was done since rested on this step, so it is not blamed too.
        let Owed { step, context, .. } = std::mem::take(&mut pursuit.owed).remove(0);
        if next < assumed {
            agenda.setbacks.note(step, context, Failure::Hollow, book.goal(goal).retry, reader.now);
            self.desk.post.notify(agent, "step_failed", entities.rules().action(step).name, context);
            pursuit.imagined.clear();
            pursuit.start_over();
        }
        let facts = pursuit.course.iter().flat_map(|course| &course.facts).copied();
        self.view.read((goal, &pursuit.task.context), &pursuit.imagined, facts, values);
        next
    }

    fn move_to(&mut self, index: usize, next: Option<usize>) {
        let (view, pursuit) = (self.view, &self.agenda.pursuits[index]);
        let (Some(course), task, at) = (&pursuit.course, pursuit.task, pursuit.at as usize) else { return };
        let is_under_way = pursuit.is_running() && pursuit.stage == Stage::Ready;
        if is_under_way && (next == Some(at) || next < Some(at) && view.will_do(pursuit, course, &mut self.desk.values))
        {
            return;
        }
        let step = next.and_then(|next| course.steps.get(next).copied());
        let goes_on = step.is_some() && step == pursuit.running;
        let stage = if step.is_some() { Stage::Ready } else { Stage::Awaiting };
        let recalled = pursuit.running.filter(|_| is_under_way && next < Some(at) && !goes_on);
        let counters = |step| view.book.counters(step).map(|id| (id, self.desk.values[id])).collect::<ThinVec<_>>();
        let before = step.filter(|_| !goes_on).map(counters);
        let is_expected =
            next == Some(at) || next == Some(at + 1) && (is_under_way || pursuit.stage == Stage::Finished);
        let is_same =
            next == Some(at) && pursuit.stage == stage && before.as_ref().is_none_or(|b| *b == pursuit.before);
        if !is_same && let Some(next) = next {
            let pursuit = &mut self.agenda.to_mut().pursuits[index];
            (pursuit.at, pursuit.stage, pursuit.since) = (next as u32, stage, view.reader.now);
            pursuit.before = before.unwrap_or_else(|| std::mem::take(&mut pursuit.before));
        }
        if let Some(step) = recalled {
            let retry = view.book.goal(task.goal).retry;
            self.agenda.to_mut().setbacks.note(step, Context::EMPTY, Failure::Recalled, retry, view.reader.now);
        }
        // A step may become possible only once the effects that are still assumed have shown.
        let must_start = !goes_on && self.agenda.pursuits[index].owed.is_empty();
        if next.is_none() || step.is_some_and(|step| must_start && !self.can_start(index, step)) {
            self.agenda.to_mut().pursuits[index].start_over();
            self.tell("plan_broken", &task);
        } else if !is_expected {
            self.tell("plan_repaired", &task);
        }
    }

    fn can_start(&mut self, index: usize, step: TemplateId) -> bool {
        let (view, pursuit, others) = (self.view, &self.agenda.pursuits[index], &mut self.desk.offers);
        // A ban on a step is rare, so it is looked for only once the step is late.
        let is_late = view.reader.now.saturating_sub(pursuit.since) > view.book.goal(pursuit.task.goal).retry;
        supposing(&view, pursuit, |view| {
            others.clear();
            view.gather(|id| id == step, is_late || view.is_lent(step), others);
            view.context_for((&pursuit.task, step), &self.agenda, others, false)
        })
        .is_some()
    }
}

impl View<'_> {
    /// Whether the running step still leads on to the goal, though it may have used up its own preconditions.
    fn will_do(&self, pursuit: &Pursuit, course: &Course, values: &mut Values) -> bool {
        let step = self.book.step(course.steps[pursuit.at as usize]);
        let mut others = step.preconditions.iter().filter(|bound| !step.changes(bound.fact));
        if !others.all(|&bound| values.meet(&[self.book.fact(bound.fact).opened(bound)])) {
            return false;
        }
        let now: smallvec::SmallVec<[(FactId, i64); 8]> =
            step.effects.iter().map(|&(id, _)| (id, values[id])).collect();
        for &(id, change) in &step.effects {
            let is_spent =
                matches!(change, Change::Add(..0)) && pursuit.before(id).is_some_and(|before| values[id] < before);
            if !is_spent {
                values[id] = self.book.fact(id).after(change, values[id]);
            }
        }
        let leads_on = course.next_step(values) > Some(pursuit.at as usize);
        now.into_iter().for_each(|(id, value)| values[id] = value);
        leads_on
    }
}

/// Gives whether all has shown. What a step spends may be hidden by income, so it counts only if that is all it does.
fn cross_off(book: &Book, owed: &mut Owed, values: &Values) -> bool {
    let unshown = book.awaited(owed).filter(|&(id, change, before)| !book.fact(id).shows(change, before, values[id]));
    owed.facts = unshown.map(|(id, _, before)| (id, before)).collect();
    let is_gain = |change| !matches!(change, Change::Add(..0));
    let gains = book.step(owed.step).effects.iter().any(|&(id, change)| book.fact(id).is_sensed && is_gain(change));
    !book.awaited(owed).any(|(_, change, _)| is_gain(change) || !gains)
}
