//! Goals and plans, through the engine's public API.

mod boredom;
mod budget;
mod choice;
mod churn;
mod finishing;
mod imposed;
mod jobs;
mod loading;
mod objects;
mod oracle;
mod plans;
mod reloading;
mod shortcuts;

use warband::explain::GoalReport;
use warband::{Entity, Event, Tick};
use warband_tests::Trial;

/// The names of the actions that an agent has started.
fn started(trial: &Trial, agent: Entity) -> Vec<&str> {
    trial.starts(agent).into_iter().map(|(_, action)| action).collect()
}

/// The ticks at which an agent started one action.
fn ticks_of(trial: &Trial, agent: Entity, action: &str) -> Vec<Tick> {
    trial.starts(agent).into_iter().filter(|&(_, name)| name == action).map(|(tick, _)| tick).collect()
}

/// What an agent's notices said, as `what subject`.
fn told(trial: &Trial, agent: Entity) -> Vec<String> {
    let say = |(_, event): &(Tick, Event)| match event {
        Event::Notice(notice) if notice.agent == agent => {
            Some(format!("{} {}", notice.what, trial.engine.text(notice.subject)))
        }
        _ => None,
    };
    trial.events.iter().filter_map(say).collect()
}

/// The report on the first task of one goal.
fn report(trial: &Trial, agent: Entity, goal: &str) -> GoalReport {
    trial.engine.goals(&trial.field, agent).unwrap().into_iter().find(|report| report.goal == goal).unwrap()
}
