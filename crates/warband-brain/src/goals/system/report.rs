//! Why an agent pursues what it does, and why it has no plan for the rest.

use serde::Serialize;
use warband_core::{Name, Slot};
use warband_expr::Context;
use warband_objects::Want;
use warband_utility::{Breakdown, TemplateId};
use warband_world::WorldReader;

use super::goals::Goals;
use super::impose::Imposition;
use crate::goals::definitions::{FactValues, GoalId};
use crate::goals::reading::{GoalView, StepSources};
use crate::goals::state::{GoalAgenda, Pursuit, PursuitStage, Task};

/// Where one task of a goal stands with an agent.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct GoalReport {
    /// The goal's name.
    pub goal: String,
    /// The name of its channel.
    pub channel: String,
    /// 0, or how many actions it was opened inside.
    pub depth: u8,
    /// What it is about.
    pub context: Context,
    /// Its score against other goals.
    pub score: f32,
    /// How it came by that score. A goal that was imposed has no factors.
    pub breakdown: Option<Breakdown>,
    /// What is being done about it.
    pub standing: GoalStanding,
    /// Seconds of exhaustion, and the seconds at which it is set aside, if it has `boredom`.
    pub exhaustion: Option<(f32, f32)>,
    /// The steps of its plan.
    pub plan: Vec<String>,
    /// The current step's place in the plan.
    pub step: Option<usize>,
    /// What the plan was expected to cost.
    pub cost: Option<f32>,
    /// Why there is no plan, from one of the goal's conditions down to the fact at the root of it. Or which
    /// claim cannot be had.
    pub why: Vec<String>,
}

/// What is being done about a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GoalStanding {
    /// Its plan is being followed.
    Pursued,
    /// A plan is being searched for.
    Searching,
    /// No goal has a task, and this one's fallback is on offer.
    Fallback,
    /// It waits behind another goal, or for the agent's next thought.
    Waiting,
    /// It holds already.
    Holds,
    /// The last search found no plan.
    Unreachable,
    /// The last search found no plan. There is one now, and the agent has yet to search again.
    BackingOff,
    /// It is resting after its turn.
    Bored,
    /// It scores 0, or its fetchers list nothing.
    NotWanted,
    /// One of its claims cannot be had.
    Claimed,
    /// It is not being pursued, and a recording lacks a value that would say why.
    Unknown,
}

impl Goals {
    /// Every task of an agent's goals, in the order of the goals, after those that are pursued or imposed.
    pub fn report(&self, slot: Slot, sources: &StepSources<'_>, reader: &WorldReader<'_>) -> Vec<GoalReport> {
        let view = GoalView::new(self.inputs(), sources, reader, slot);
        let empty = GoalAgenda::default();
        let agenda = self.agendas.get(slot).unwrap_or(&empty);
        let mut tasks: Vec<(Task, bool)> = agenda.pursuits.iter().map(|pursuit| (pursuit.task, true)).collect();
        tasks.extend(
            agenda
                .imposed_tasks
                .iter()
                .filter(|imposed| agenda.find(imposed.task.key).is_none())
                .map(|d| (d.task, true)),
        );
        let ordered = sources.others.ordered_goal(slot);
        let dropped = ordered.filter(|given| agenda.imposed_tasks.iter().all(|imposed| imposed.by != given.by));
        tasks.extend(dropped.iter().flat_map(|given| self.tasks_of(given, &view)));
        let taken_up = tasks.len();
        for &goal in &view.kind.goals {
            let before = tasks.len();
            let own = |context| Task::own(&self.defs, goal, context);
            view.tasks(goal, |context| {
                tasks.extend(Some((own(context), true)).filter(|(t, _)| agenda.find(t.key).is_none()))
            });
            if tasks.len() == before && !tasks[..taken_up].iter().any(|(task, _)| task.goal == goal) {
                tasks.push((own(Context::EMPTY), false));
            }
        }
        let mut values = FactValues::new(self.defs.facts.len());
        tasks.iter().map(|(task, is_listed)| view.report(task, *is_listed, agenda, &mut values)).collect()
    }

    /// The tasks that an imposition would be, each with whether it has the context that it needs.
    fn tasks_of(&self, given: &Imposition, view: &GoalView<'_>) -> Vec<(Task, bool)> {
        let Some(&id) = self.defs.goal_ids.get(&given.goal) else { return Vec::new() };
        let task = self.imposed_task(id, given);
        if given.context != Context::EMPTY || !self.defs.templates.has_fetchers(id.template()) {
            return vec![(task, true)];
        }
        let mut tasks = Vec::new();
        view.tasks(id, |context| tasks.push((Task { context, ..task }, true)));
        if tasks.is_empty() { vec![(task, false)] } else { tasks }
    }

    /// What is happening to the goals that an action could serve.
    pub fn why_not(
        &self,
        slot: Slot,
        action: TemplateId,
        sources: &StepSources<'_>,
        reader: &WorldReader<'_>,
    ) -> Option<String> {
        let defs = &*self.defs;
        let view = GoalView::new(self.inputs(), sources, reader, slot);
        let name = view.entities.rules().templates.name(action);
        let serves = |report: &GoalReport| {
            let id = defs.goal_ids[&Name::new(&report.goal)];
            defs.relevance(view.domain_index(), id).steps.contains(&action) || defs.goal(id).fallback.contains(&action)
        };
        let mut reports: Vec<_> = self.report(slot, sources, reader).into_iter().filter(serves).collect();
        reports.dedup_by(|a, b| a.goal == b.goal);
        let sentences: Vec<_> = reports.iter().map(|report| report.about(name)).collect();
        let is_step = defs.step_domain(view.domain_index()).steps.contains(&action);
        let unwanted = || is_step.then(|| "it is a step of plans, and serves none of this agent's goals".to_owned());
        (!sentences.is_empty()).then(|| sentences.join("; ")).or_else(unwanted)
    }
}

impl GoalReport {
    fn about(&self, action: &str) -> String {
        let goal = &self.goal;
        let at = self.step.unwrap_or(self.plan.len());
        match (self.standing, self.plan.get(at)) {
            (GoalStanding::Pursued, Some(step)) if step == action => format!("it is the next step towards `{goal}`"),
            (GoalStanding::Pursued, Some(step)) if self.plan[at..].iter().any(|later| later == action) => {
                format!("it comes later in the plan for `{goal}`, which is at `{step}`")
            }
            (GoalStanding::Pursued, _) => format!("the plan for `{goal}` has no need of it now"),
            (GoalStanding::Searching, _) => format!("the search for a plan for `{goal}` is under way"),
            (GoalStanding::Fallback, _) => format!("`{goal}` has no task"),
            (GoalStanding::Waiting, _) => format!("`{goal}` waits behind another goal"),
            (GoalStanding::Holds, _) => format!("`{goal}` holds already"),
            (GoalStanding::Unreachable, _) => format!("there is no plan for `{goal}`: {}", self.why.join(", and ")),
            (GoalStanding::BackingOff, _) => format!("`{goal}` waits to be planned again: {}", self.why.join("; ")),
            (GoalStanding::Claimed, _) => format!("`{goal}` cannot be taken up: {}", self.why.join(", and ")),
            (GoalStanding::Unknown, _) => format!("`{goal}` is not being pursued"),
            (GoalStanding::Bored, _) => format!("the agent is bored with `{goal}`"),
            (GoalStanding::NotWanted, _) => format!("`{goal}` {}", self.why_unwanted()),
        }
    }

    fn why_unwanted(&self) -> String {
        let Some(breakdown) = &self.breakdown else { return "has no context".to_owned() };
        let veto = breakdown.factors.iter().find(|factor| factor.output == 0.0);
        veto.map_or_else(|| "scores 0".to_owned(), |factor| format!("scores 0 on: {}", factor.text))
    }
}

impl GoalView<'_> {
    fn report(&self, task: &Task, is_listed: bool, agenda: &GoalAgenda, values: &mut FactValues) -> GoalReport {
        let templates = &self.defs.templates;
        let rules = self.entities.rules();
        let now = self.reader.now;
        let trial = Pursuit::new(*task, PursuitStage::NeedsPlan, now);
        let taken = agenda.find(task.key).map(|index| &agenda.pursuits[index]);
        let pursuit = taken.unwrap_or(&trial);
        let id = task.goal.template();
        let is_scored = is_listed && pursuit.stage != PursuitStage::Fallback;
        let score = if is_scored { self.current_score(pursuit) } else { 0.0 };
        let scope = warband_expr::Scope::new(self.agent, task.context);
        let refused = self.refused_claim(task);
        let was_dropped = task.is_imposed && agenda.imposed_tasks.iter().all(|imposed| imposed.task.key != task.key);
        let standing = match taken.map(|pursuit| pursuit.stage) {
            Some(PursuitStage::Fallback) => GoalStanding::Fallback,
            Some(stage) if stage.awaits_a_plan() => GoalStanding::Searching,
            Some(_) => GoalStanding::Pursued,
            None if is_listed && self.holds(task.goal, &task.context, &[], values) => GoalStanding::Holds,
            None if !task.is_imposed && self.is_set_aside(agenda, task.goal, values) => GoalStanding::Bored,
            None if score == 0.0 => GoalStanding::NotWanted,
            None if refused.is_some() => GoalStanding::Claimed,
            None if was_dropped || agenda.unreachable.get(task.key).is_some() => GoalStanding::Unreachable,
            None => GoalStanding::Waiting,
        };
        let (standing, why) = match standing {
            GoalStanding::Unreachable => self.diagnose(pursuit, agenda, values),
            GoalStanding::Claimed => (standing, refused.iter().map(|want| self.why_refused(want)).collect()),
            _ => (standing, Vec::new()),
        };
        let steps = pursuit.plan.iter().flat_map(|plan| &plan.steps);
        GoalReport {
            goal: templates.name(id).to_owned(),
            channel: rules.channels[usize::from(task.channel.index)].clone(),
            depth: task.channel.depth,
            context: task.context,
            breakdown: (is_scored && !task.is_imposed)
                .then(|| templates.breakdown(id, templates.priority(id), self.reader, &scope, &pursuit.latched)),
            exhaustion: self.exhaustion_seconds(agenda, task.goal, values),
            plan: steps.map(|&step| rules.templates.name(step).to_owned()).collect(),
            step: pursuit.step().map(|_| pursuit.at as usize),
            cost: pursuit.plan.as_ref().map(|_| pursuit.cost),
            why,
            score,
            standing,
        }
    }

    fn why_refused(&self, want: &Want) -> String {
        let name = self.reader.program.text(want.name).unwrap_or_default();
        match self.sources.claims.holders(want.owner, want.name).next() {
            Some((holder, _)) => format!("`{name}` is claimed by #{}", holder.agent),
            None => format!("there is not enough `{name}` to claim"),
        }
    }

    fn exhaustion_seconds(&self, agenda: &GoalAgenda, goal: GoalId, values: &mut FactValues) -> Option<(f32, f32)> {
        let rate = self.reader.rate.0 as f32;
        Some((agenda.exhaustion(goal, self.reader.now) / rate, self.threshold(goal, values)? / rate))
    }
}
