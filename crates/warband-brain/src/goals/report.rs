//! Why an agent pursues what it does, and why it has no plan for the rest.

use hashbrown::HashMap;
use serde::Serialize;
use warband_core::{Name, Problem, Slot};
use warband_expr::Context;
use warband_goap::{ActionId, Domain, FactBound, FactId};
use warband_utility::{Breakdown, TemplateId};
use warband_world::{Rules, WorldReader};

use super::Goals;
use super::agenda::{Agenda, Pursuit, Stage, Task};
use super::book::{Book, Field, GoalId};
use super::fact::Values;
use super::view::{StepSources, View};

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
    /// Why there is no plan, from one of the goal's conditions down to the fact at the root of it.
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
    /// It is resting after its turn.
    Bored,
    /// It scores 0, or its fetchers list nothing.
    NotWanted,
}

impl Goals {
    /// Every task of an agent's goals, in the order of the goals, after those that are pursued or imposed.
    pub fn report(&self, slot: Slot, sources: &StepSources<'_>, reader: &WorldReader<'_>) -> Vec<GoalReport> {
        let (view, empty) = (View::new(self, sources, reader, slot), Agenda::default());
        let agenda = self.agenda(slot).unwrap_or(&empty);
        let mut tasks: Vec<(Task, bool)> = agenda.pursuits.iter().map(|pursuit| (pursuit.task, true)).collect();
        tasks.extend(agenda.duties.iter().filter(|duty| agenda.find(duty.task.key).is_none()).map(|d| (d.task, true)));
        let taken_up = tasks.len();
        for &goal in &view.kind.goals {
            let before = tasks.len();
            let own = |context| Task::own(&self.book, goal, context, &agenda.shelf);
            view.tasks(goal, |context| {
                tasks.extend(Some((own(context), true)).filter(|(t, _)| agenda.find(t.key).is_none()))
            });
            if tasks.len() == before && !tasks[..taken_up].iter().any(|(task, _)| task.goal == goal) {
                tasks.push((own(Context::EMPTY), false));
            }
        }
        let mut values = Values::new(&self.book);
        tasks.iter().map(|(task, is_listed)| view.report(task, *is_listed, agenda, &mut values)).collect()
    }

    /// What is happening to the goals that an action could serve.
    pub fn why_not(
        &self,
        slot: Slot,
        action: TemplateId,
        sources: &StepSources<'_>,
        reader: &WorldReader<'_>,
    ) -> Option<String> {
        let (book, view) = (&*self.book, View::new(self, sources, reader, slot));
        let name = view.entities.rules().templates.name(action);
        let serves = |report: &GoalReport| {
            let id = book.goal_ids[&Name::new(&report.goal)];
            book.matter(view.field(), id).steps.contains(&action) || book.goal(id).fallback.contains(&action)
        };
        let mut reports: Vec<_> = self.report(slot, sources, reader).into_iter().filter(serves).collect();
        reports.dedup_by(|a, b| a.goal == b.goal);
        let sentences: Vec<_> = reports.iter().map(|report| report.about(name)).collect();
        let is_step = book.field(view.field()).steps.contains(&action);
        let unwanted = || is_step.then(|| "it is a step of plans, and serves none of this agent's goals".to_owned());
        (!sentences.is_empty()).then(|| sentences.join("; ")).or_else(unwanted)
    }

    /// A problem for each condition of a brain's goals that none of the actions it could be offered works towards.
    pub fn beyond_reach(&self, rules: &Rules) -> Vec<Problem> {
        let (book, mut problems) = (&*self.book, Vec::new());
        for (kind, repertoire) in rules.kinds.iter().zip(&book.kinds).filter(|(_, kind)| !kind.goals.is_empty()) {
            let (domain, changers) = (&book.field(Book::WHOLE).domain, book.usable_actions(repertoire.field));
            for &id in &repertoire.goals {
                let name = book.templates.name(id.template());
                for bound in
                    book.goal(id).wants.conditions().iter().filter(|b| !book.is_within_reach(domain, &changers, b))
                {
                    let message = format!("no action of `{}` brings about `{}`", kind.name, domain.describe(bound));
                    let path = ["goals", name, "wants", domain.fact_name(bound.fact)].map(Into::into).into();
                    problems.push(Problem { path, ..Problem::new(message).help("give an action that effect") });
                }
            }
        }
        problems
    }
}

impl GoalReport {
    fn about(&self, action: &str) -> String {
        let (goal, at) = (&self.goal, self.step.unwrap_or(self.plan.len()));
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
            (GoalStanding::Bored, _) => format!("the agent is bored with `{goal}`"),
            (GoalStanding::NotWanted, _) => format!("`{goal}` scores 0 or has no context"),
        }
    }
}

/// Some actions, by each fact that they change.
type Changers = HashMap<FactId, Vec<ActionId>>;

impl Book {
    /// The actions whose preconditions can come to hold. The world may give a fact with an expression any value.
    fn usable_actions(&self, field: u32) -> Changers {
        let Field { domain, steps, .. } = self.field(Self::WHOLE);
        let offered = self.field(field).steps.iter().chain(&self.granted).flat_map(|step| steps.binary_search(step));
        let (mut usable, mut rest) = (Changers::new(), offered.map(|at| ActionId(at as u32)).collect::<Vec<_>>());
        loop {
            let left = rest.len();
            rest.retain(|&action| {
                let can_hold =
                    |it: &FactBound| self.fact(it.fact).is_sensed || self.is_within_reach(domain, &usable, it);
                let is_usable = domain.preconditions(action).iter().all(can_hold);
                if is_usable {
                    domain.changed_by(action).for_each(|fact| usable.entry(fact).or_default().push(action));
                }
                !is_usable
            });
            if rest.len() == left {
                return usable;
            }
        }
    }

    fn is_within_reach(&self, domain: &Domain, changers: &Changers, bound: &FactBound) -> bool {
        let (fact, admitted) = (self.fact(bound.fact), bound.min..=bound.max);
        // An action helps if it moves the fact towards the condition from just outside it, or sets it inside.
        let helps_from = |action, outside: i64| {
            let mut state = domain.default_state();
            domain.set(&mut state, bound.fact, outside);
            domain.apply(action, &mut state);
            let after = domain.get(&state, bound.fact);
            admitted.contains(&after)
                || fact.symbols.is_empty() && (after - outside).signum() == (bound.min - outside).signum()
        };
        let outside =
            || [bound.min - 1, bound.max + 1].into_iter().filter(|value| (fact.min..=fact.max).contains(value));
        let mut changing = changers.get(&bound.fact).into_iter().flatten();
        (!fact.is_sensed && admitted.contains(&fact.default))
            || outside().next().is_none()
            || changing.any(|&action| outside().any(|value| helps_from(action, value)))
    }
}

impl View<'_> {
    fn report(&self, task: &Task, is_listed: bool, agenda: &Agenda, values: &mut Values) -> GoalReport {
        let (templates, rules, now) = (&self.book.templates, self.entities.rules(), self.reader.now);
        let trial = Pursuit::new(*task, Stage::Wanting, now);
        let taken = agenda.find(task.key).map(|index| &agenda.pursuits[index]);
        let (pursuit, id) = (taken.unwrap_or(&trial), task.goal.template());
        let is_scored = is_listed && pursuit.stage != Stage::Fallback;
        let (score, scope) =
            (if is_scored { self.worth(pursuit) } else { 0.0 }, warband_expr::Scope::new(self.agent, task.context));
        let standing = match taken.map(|pursuit| pursuit.stage) {
            Some(Stage::Fallback) => GoalStanding::Fallback,
            Some(stage) if stage.awaits_a_plan() => GoalStanding::Searching,
            Some(_) => GoalStanding::Pursued,
            None if is_listed && self.holds(task.goal, &task.context, &[], values) => GoalStanding::Holds,
            None if !task.is_imposed && self.is_set_aside(agenda, task.goal, values) => GoalStanding::Bored,
            None if score == 0.0 => GoalStanding::NotWanted,
            None if agenda.shelf.get(task.key).is_some() => GoalStanding::Unreachable,
            None => GoalStanding::Waiting,
        };
        let steps = pursuit.course.iter().flat_map(|course| &course.steps);
        GoalReport {
            goal: templates.name(id).to_owned(),
            channel: rules.channels[usize::from(task.channel.index)].clone(),
            depth: task.channel.depth,
            context: task.context,
            breakdown: (is_scored && !task.is_imposed)
                .then(|| templates.breakdown(id, templates.priority(id), self.reader, &scope, &pursuit.latched)),
            exhaustion: self.tiredness(agenda, task.goal, values),
            plan: steps.map(|&step| rules.templates.name(step).to_owned()).collect(),
            step: pursuit.step().map(|_| pursuit.at as usize),
            cost: pursuit.course.as_ref().map(|_| pursuit.cost),
            why: if standing == GoalStanding::Unreachable { self.why_not(pursuit, agenda, values) } else { Vec::new() },
            score,
            standing,
        }
    }

    fn tiredness(&self, agenda: &Agenda, goal: GoalId, values: &mut Values) -> Option<(f32, f32)> {
        let rate = self.reader.rate.0 as f32;
        Some((agenda.exhaustion(goal, self.reader.now) / rate, self.threshold(goal, values)? / rate))
    }

    fn why_not(&self, pursuit: &Pursuit, agenda: &Agenda, values: &mut Values) -> Vec<String> {
        let field = self.book.field(self.field());
        let mut offers = Default::default();
        let request = self.question(pursuit, agenda, &mut offers, values).request;
        let Some(explanation) = field.domain.explain(&request) else {
            let gave_up = agenda.shelf.get(pursuit.task.key).is_some_and(|shelved| shelved.gave_up);
            return vec![
                if gave_up { "the search reached its limit" } else { "things have changed since the last search" }
                    .into(),
            ];
        };
        let mut lines = explanation.describe(&field.domain);
        if let warband_goap::Cause::SwitchedOff(action) = explanation.cause {
            let step = field.steps[action.0 as usize];
            let why =
                super::inputs::supposing(self, pursuit, |view| view.why_off(&pursuit.task, step, agenda, &offers));
            lines.push(format!("`{}` {why}", field.domain.action_name(action)));
        }
        lines
    }
}
