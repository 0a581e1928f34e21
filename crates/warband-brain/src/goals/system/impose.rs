//! Goals that come from outside an agent: from the game, from an order, or from one of its own actions.

use warband_behavior::{ActionTracker, CallStop, Handlers};
use warband_core::{Entity, Name, Random};
use warband_expr::Context;
use warband_world::{Channel, Commit, Origin, Status, SystemId, TargetStatus, Ticket};

use super::goals::Goals;
use crate::goals::definitions::{FactValues, GoalId};
use crate::goals::reading::{GoalView, StepSources};
use crate::goals::state::{GoalVerdict, ImposedTask, Task};

/// A goal to give an agent. It need not be one of the agent's own, and its considerations do not count.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Imposition {
    /// Who imposes it. It replaces what the same origin imposed on the agent before.
    pub by: Origin,
    /// The goal's name.
    pub goal: Name,
    /// What it is about. If this is empty, a goal that has fetchers takes the context that it scores best.
    pub context: Context,
    /// Its score against other goals, and the priority of its steps, above 0. The goal's `step_priority` by default.
    pub priority: Option<f32>,
    /// Whether it waits for a way while it is unreachable, instead of ending.
    pub persists: bool,
}

/// What runs the handler `pursue`.
pub struct GoalHandlers<'a> {
    /// The goals.
    pub goals: &'a Goals,
    /// What decides which steps can be taken.
    pub sources: StepSources<'a>,
}

/// What a call of `pursue` wants done.
pub struct GoalIntent(PursueIntent);

enum PursueIntent {
    Open(Ticket, Channel, Imposition),
    Close(Ticket),
}

impl Goals {
    /// Gives an agent a goal, and wakes it. Gives false if there is no such agent or goal.
    pub fn impose(&mut self, agent: Entity, imposition: Imposition, commit: &mut Commit<'_>) -> bool {
        self.open(agent, imposition, None, commit)
    }

    /// Takes back what an origin imposed, with no verdict. Gives whether it was still in force.
    pub fn withdraw(&mut self, agent: Entity, by: Origin, commit: &mut Commit<'_>) -> bool {
        let Some(agenda) = self.agendas.of_mut(agent, commit.entities) else { return false };
        let Some(key) = agenda.imposed_tasks.iter().find(|imposed| imposed.by == by).map(|imposed| imposed.task.key)
        else {
            return false;
        };
        commit.wake(agent);
        agenda.end_imposed(key).is_some()
    }

    /// The imposed goals that ended when agents last deliberated, or since.
    pub fn verdicts(&self) -> &[GoalVerdict] {
        &self.verdicts
    }

    /// Does what a handler asked for.
    pub fn apply(&mut self, GoalIntent(intent): GoalIntent, commit: &mut Commit<'_>) {
        match intent {
            PursueIntent::Open(ticket, channel, imposition) => {
                self.open(ticket.agent, imposition, Some((ticket, channel)), commit)
            }
            PursueIntent::Close(ticket) => self.withdraw(ticket.agent, origin_of(ticket), commit),
        };
    }

    pub(super) fn imposed_task(&self, id: GoalId, given: &Imposition) -> Task {
        let goal = self.defs.goal(id);
        let priority = given.priority.filter(|priority| priority.is_finite() && *priority > 0.0);
        Task {
            key: key_of(given),
            context: given.context,
            goal: id,
            priority: priority.unwrap_or(goal.step_priority),
            channel: goal.channel,
            is_imposed: true,
            target_status: TargetStatus::Valid,
        }
    }

    fn open(
        &mut self,
        agent: Entity,
        given: Imposition,
        call: Option<(Ticket, Channel)>,
        commit: &mut Commit<'_>,
    ) -> bool {
        let Imposition { by, context, persists, .. } = given;
        let Some((slot, &id)) = commit.entities.slot(agent).zip(self.defs.goal_ids.get(&given.goal)) else {
            return false;
        };
        self.withdraw(agent, by, commit);
        let task = self.imposed_task(id, &given);
        let task = Task { channel: call.map_or(task.channel, |(_, channel)| channel), ..task };
        let lacks_context = context == Context::EMPTY && self.defs.templates.has_fetchers(id.template());
        let imposed_tasks = &mut self.agendas.get_or_insert(slot).imposed_tasks;
        imposed_tasks.reserve_exact(1);
        imposed_tasks.push(ImposedTask { task, by, ticket: call.map(|(ticket, _)| ticket), persists, lacks_context });
        commit.refer(slot, [context.target, context.item]);
        commit.wake(agent);
        true
    }
}

impl Handlers for GoalHandlers<'_> {
    type Intent = GoalIntent;

    fn handle(&self, _: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<GoalIntent>) -> Status {
        const DROPPED: &str = "its goal has been dropped";
        let ticket = tracker.ticket();
        let reader = tracker.reader();
        let Some(slot) = reader.entities.slot(ticket.agent) else { return Status::Failed };
        if !tracker.is_pending() {
            let Some(agenda) = self.goals.agendas.get(slot) else { return tracker.fail(DROPPED) };
            let Some(imposed) = agenda.imposed_tasks.iter().find(|imposed| imposed.by == origin_of(ticket)) else {
                return tracker.fail(DROPPED);
            };
            // Each of its steps has a timeout of its own.
            if agenda.find(imposed.task.key).is_some_and(|index| agenda.pursuits[index].plan.is_some()) {
                tracker.progress();
            }
            return Status::Running;
        }
        let goal = tracker.arg_at(0).name();
        let Some((&id, channel)) = self.goals.defs.goal_ids.get(&goal).zip(ticket.channel.nested()) else {
            return tracker.fail("there is no such goal, or goals are nested too deep");
        };
        let context = if tracker.arg_at(1).holds() { Context::EMPTY } else { *tracker.context() };
        let is_bound = context != Context::EMPTY || !self.goals.defs.templates.has_fetchers(id.template());
        if is_bound
            && GoalView::new(self.goals.inputs(), &self.sources, reader, slot).holds(
                id,
                &context,
                &[],
                &mut FactValues::new(self.goals.defs.facts.len()),
            )
        {
            return Status::Done;
        }
        let imposition = Imposition { by: origin_of(ticket), goal, context, priority: None, persists: false };
        intents.push(GoalIntent(PursueIntent::Open(ticket, channel, imposition)));
        Status::Running
    }

    fn stop(stop: &CallStop) -> Option<GoalIntent> {
        Some(GoalIntent(PursueIntent::Close(stop.ticket)))
    }
}

fn origin_of(call: Ticket) -> Origin {
    Origin { source: SystemId::Goals.source(), key: call.serial.into() }
}

fn key_of(imposition: &Imposition) -> u64 {
    let Imposition { by, goal, context, .. } = imposition;
    context.keyed(Random::new(goal.key()).with(by.source.into()).with(by.key)).bits()
}
