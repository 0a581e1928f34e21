//! What decides for one agent. It works on a copy of the agenda, made only if something changes.

use std::borrow::Cow;

use smallvec::SmallVec;
use warband_core::{Entity, Name, Random, Slot, Tick};
use warband_expr::Context;
use warband_objects::Want;
use warband_world::{Event, Notice, Offers, Request};

use super::searches::{PlanWaiter, SearchRequest};
use crate::goals::definitions::{FactValues, GoalDefs};
use crate::goals::reading::{GoalView, PlanRequest, RunningSteps};
use crate::goals::state::{GoalAgenda, GoalVerdict, ImposedTask, PursuitStage, Task};

/// One thread's buffers, and what its agents decided.
#[derive(Default)]
pub(crate) struct GoalThreadBuffer {
    pub values: FactValues,
    pub offers: Offers,
    pub changed: Vec<(Slot, GoalAgenda)>,
    pub searches: Vec<SearchRequest>,
    pub queued: Vec<Entity>,
    pub bids: Vec<GoalBid>,
    pub outbox: GoalOutbox,
}

/// A task that has just been taken up, and that needs its claims.
pub(crate) struct GoalBid {
    pub agent: Entity,
    pub task: Task,
    pub score: f32,
    pub tie_break: Random,
    pub wants: SmallVec<[Want; 2]>,
}

/// The events, requests and verdicts to pass to the rest of the engine.
#[derive(Default)]
pub(crate) struct GoalOutbox {
    pub events: Vec<Event>,
    pub requests: Vec<Request>,
    pub verdicts: Vec<GoalVerdict>,
}

pub(crate) struct GoalDecider<'a> {
    pub view: GoalView<'a>,
    pub agenda: Cow<'a, GoalAgenda>,
    pub buffer: &'a mut GoalThreadBuffer,
    /// Whether it can request a plan without queuing, and whether it has done so.
    pub may_ask: bool,
    pub has_asked: bool,
    /// Whether the planner has time to look for cheaper plans.
    pub may_review: bool,
    pub running: &'a RunningSteps<'a>,
}

impl GoalOutbox {
    pub(crate) fn notify(&mut self, agent: Entity, what: &'static str, subject: Name, context: Context) {
        self.events.push(Event::Notice(Notice::new(agent, what, subject.id(), context)));
    }

    /// Tells whoever imposed a goal how it ended.
    pub(crate) fn report_verdict(
        &mut self,
        agent: Entity,
        imposed: &ImposedTask,
        goal: Name,
        result: Result<(), &'static str>,
    ) {
        match imposed.ticket {
            Some(ticket) => self.requests.push(Request::end(ticket, result)),
            None => self.verdicts.push(GoalVerdict { agent, by: imposed.by, goal, reached: result.is_ok() }),
        }
    }

    /// Reports what became of a task.
    pub(crate) fn tell(&mut self, defs: &GoalDefs, agent: Entity, what: &'static str, task: &Task) {
        self.notify(agent, what, defs.goal(task.goal).name, task.context);
    }
}

impl GoalDecider<'_> {
    pub(crate) fn ask(&mut self, index: usize, plan_request: PlanRequest) {
        let GoalView { defs, reader, .. } = self.view;
        let domain_index = self.view.domain_index();
        let pursuit = &mut self.agenda.to_mut().pursuits[index];
        let wanted = if pursuit.stage == PursuitStage::NeedsPlan { reader.now } else { pursuit.since };
        pursuit.stage = PursuitStage::Searching;
        pursuit.since = reader.now;
        // The plan's first step may start in this tick, before it is known which step that is.
        if pursuit.running.is_none() {
            let task = pursuit.task;
            let counters = &defs.relevance(domain_index, pursuit.task.goal).counters;
            let values = &mut self.buffer.values;
            self.view.read((task.goal, &task.context), &[], counters.iter().copied(), values);
            pursuit.before = counters.iter().map(|&id| (id, values[id])).collect();
        }
        self.request_plan(index, wanted, plan_request);
    }

    /// Passes a pursuit's request on to the searches. `wanted` is when it came to want the plan.
    pub(crate) fn request_plan(&mut self, index: usize, wanted: Tick, plan_request: PlanRequest) {
        let GoalView { defs, agent, reader, .. } = self.view;
        let PlanRequest { request, hashes, awaits_retry } = plan_request;
        let domain_index = self.view.domain_index();
        let waiter = PlanWaiter {
            agent,
            key: self.agenda.pursuits[index].task.key,
            wanted,
            asked: reader.now,
            hashes,
            awaits_retry,
        };
        self.buffer.searches.push(SearchRequest {
            domain_index,
            request: defs.step_domain(domain_index).domain.narrow(&request),
            waiter,
        });
    }

    /// Has a pursuit ask for its plan in a later tick.
    pub(crate) fn queue(&mut self, index: usize) {
        let pursuit = &mut self.agenda.to_mut().pursuits[index];
        pursuit.stage = PursuitStage::Queued;
        pursuit.since = self.view.reader.now;
        self.buffer.queued.push(self.view.agent);
    }

    pub(crate) fn tell(&mut self, what: &'static str, task: &Task) {
        self.buffer.outbox.tell(self.view.defs, self.view.agent, what, task);
    }

    /// Ends a pursuit whose goal has not been reached.
    pub(crate) fn drop(&mut self, index: usize) {
        let had_plan = self.agenda.pursuits[index].plan.is_some();
        let task = self.agenda.to_mut().remove(index);
        if had_plan {
            self.tell("plan_dropped", &task);
        }
    }

    /// Ends a task if it was imposed, and reports the verdict.
    pub(crate) fn end_imposed(&mut self, task: &Task, result: Result<(), &'static str>) {
        if let Some(imposed) = self.agenda.to_mut().end_imposed(task.key) {
            self.buffer.outbox.report_verdict(self.view.agent, &imposed, self.view.defs.goal(task.goal).name, result);
        }
    }
}
