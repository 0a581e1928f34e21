//! What in a run looks like a fault in the specs.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;
use warband::def::SpecsDef;
use warband::explain::MissingInput;
use warband::{Entity, Tick};
use warband_sim::{Simulation, Tallied};

use super::order_flips::BRIEF_ORDER_SECONDS;
use super::symptoms::{AffectedAgents, BRIEF_SECONDS, SYMPTOM_SECONDS, Symptom, SymptomDetector};
use crate::table::{counted, plain};

/// How often something that has never worked must have failed.
const FAILURES: u64 = 3;
/// How many of an action's causes of failure its smell names.
const LISTED_CAUSES: usize = 3;

#[derive(Serialize)]
pub(crate) struct Smell {
    pub(crate) smell: &'static str,
    /// The brain, action or goal.
    pub(crate) subject: String,
    message: String,
    /// Where to look first, with `warband explain`.
    example: Option<Example>,
}

#[derive(Serialize)]
struct Example {
    agent: Entity,
    tick: Tick,
}

impl Smell {
    pub(crate) const NEVER_CHOSEN: &str = "never_chosen";

    fn new(smell: &'static str, subject: &str, message: String) -> Self {
        Self { smell, subject: subject.to_owned(), message, example: None }
    }
}

impl fmt::Display for Smell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&plain(&self.message))?;
        self.example.iter().try_for_each(|Example { agent, tick }| write!(f, " (--agent {agent} --tick {tick})"))
    }
}

pub(super) fn find(detector: &SymptomDetector, simulation: &mut Simulation) -> Vec<Smell> {
    let missing = simulation.engine_mut().0.take_missing_inputs();
    let specs = simulation.engine().specs().definitions();
    // An action that never works has a smell of its own.
    let is_told = |symptom: &Symptom| matches!(symptom, Symptom::Retrying(action, ..) if failing_action(action, detector, simulation).is_some());
    (detector
        .affected
        .iter()
        .filter(|((symptom, _), _)| !is_told(symptom))
        .map(|((symptom, kind), affected)| of_agents(symptom, kind, affected, simulation)))
    .chain(specs.goals.keys().filter_map(|goal| failing_goal(goal, simulation)))
    .chain(specs.actions.keys().filter_map(|action| failing_action(action, detector, simulation)))
    .chain(missing.iter().map(|missing| missing_input(missing, specs)))
    .chain(never_chosen(&detector.brains, specs, simulation))
    .collect()
}

fn of_agents(symptom: &Symptom, kind: &str, affected: &AffectedAgents, simulation: &Simulation) -> Smell {
    let text = |action: &Entity| simulation.engine().text(*action);
    let between = |[a, b]: &[Entity; 2]| {
        if a == b { format!("targets of `{}`", text(a)) } else { format!("`{}` and `{}`", text(a), text(b)) }
    };
    let (smell, what) = match symptom {
        Symptom::Dithering(actions) => {
            ("dithering", format!("kept switching between {} within {BRIEF_SECONDS} s", between(actions)))
        }
        Symptom::OrdersFlipping(orders) => (
            "dithering",
            format!("kept getting orders that flip between {} within {BRIEF_ORDER_SECONDS} s", between(orders)),
        ),
        Symptom::Stuck(action) => ("stuck", format!("got nowhere for {SYMPTOM_SECONDS} s in `{}`", text(action))),
        Symptom::Retrying(action, leaf, why) => (
            "repeating",
            format!("kept trying `{action}` for {SYMPTOM_SECONDS} s and got nowhere; `{leaf}` failed: {why}"),
        ),
        Symptom::Redoing(action) => {
            ("repeating", format!("kept finishing `{}` for {SYMPTOM_SECONDS} s without going anywhere", text(action)))
        }
        Symptom::Idle => ("idle", format!("had nothing to do for {SYMPTOM_SECONDS} s")),
    };
    let message = format!("{} of `{kind}` {what}", counted(affected.agents.len() as u64, "agent"));
    let (agent, tick) = affected.first;
    Smell { example: Some(Example { agent, tick }), ..Smell::new(smell, kind, message) }
}

fn failing_goal(goal: &str, simulation: &Simulation) -> Option<Smell> {
    let count =
        |notice| simulation.world().tally().total(Tallied::Notice(Entity::named(notice)), Some(Entity::named(goal)));
    let unplanned = count("goal_unreachable") + count("goal_out_of_budget");
    let broken = count("plan_broken");
    let what = match (count("plan_found"), count("plan_completed")) {
        (0, _) if unplanned > 0 => format!("never had a plan, in {}", counted(unplanned, "attempt")),
        (_, 0) if broken >= FAILURES => format!("was never reached, and {} broke", counted(broken, "plan")),
        _ => return None,
    };
    Some(Smell::new("failing_goal", goal, format!("`{goal}` {what}")))
}

fn failing_action(action: &str, detector: &SymptomDetector, simulation: &Simulation) -> Option<Smell> {
    let count = |topic| simulation.world().tally().total(topic, Some(Entity::named(action)));
    let failed = count(Tallied::Failed);
    let is_failing = failed >= FAILURES && count(Tallied::Done) == 0 && failed > count(Tallied::Cancelled);
    let mut causes: Vec<_> = detector.failures.get(&Entity::named(action)).into_iter().flatten().collect();
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.count));
    let why = match causes[..] {
        [] => String::new(),
        [only] => format!("; `{}` failed: {}", only.leaf, only.why),
        _ => {
            let listed = causes.iter().take(LISTED_CAUSES);
            listed.map(|it| format!("; `{}` failed {}: {}", it.leaf, counted(it.count, "time"), it.why)).collect()
        }
    };
    let message = format!("`{action}` failed {} and was never done{why}", counted(failed, "time"));
    let example = causes.first().map(|cause| Example { agent: cause.first.0, tick: cause.first.1 });
    is_failing.then(|| Smell { example, ..Smell::new("failing_action", action, message) })
}

fn missing_input(MissingInput { action, consideration, .. }: &MissingInput, specs: &SpecsDef) -> Smell {
    let def = specs.actions.get(action).and_then(|def| def.considerations.get(*consideration as usize));
    let input = def.map_or_else(|| "an input".to_owned(), |def| format!("`{}`", def.input));
    Smell::new("missing_input", action, format!("`{action}` scored 0 because {input} was missing"))
}

/// Leaves out the actions of brains that nobody had.
fn never_chosen(present: &BTreeSet<String>, specs: &SpecsDef, simulation: &Simulation) -> Vec<Smell> {
    let listed_by = |is_present: bool| {
        let brains = specs.brains.iter().filter(|(name, _)| present.contains(*name) == is_present);
        let mut names: BTreeSet<_> = brains.flat_map(|(_, brain)| &brain.actions).collect();
        // A set lists only earlier sets.
        for (set, members) in specs.sets.iter().rev() {
            if names.contains(set) {
                names.extend(members);
            }
        }
        names
    };
    let had = listed_by(true);
    let absent = listed_by(false);
    let is_unchosen = |action: &&String| {
        (had.contains(action) || !absent.contains(action))
            && simulation.world().tally().total(Tallied::Started, Some(Entity::named(action))) == 0
    };
    let smell = |action: &String| Smell::new(Smell::NEVER_CHOSEN, action, format!("`{action}` was never chosen"));
    specs.actions.keys().filter(is_unchosen).filter(|_| !present.is_empty()).map(smell).collect()
}
