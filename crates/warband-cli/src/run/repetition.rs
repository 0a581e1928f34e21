//! Watches a run for agents that do the same thing over and over, and get nowhere.

use hashbrown::{HashMap, HashSet};
use warband::{Command, Entity, Event, FailureReport, Reason, Report, Vec2};
use warband_sim::{GameCommand, Simulation};

use super::symptoms::Symptom;

/// How often something must come round in one window.
const ROUNDS: u32 = 4;
/// An action that is done within this many seconds has taken no time.
const INSTANT_SECONDS: f32 = 0.25;
/// An agent that stays within this many world units has not moved.
const LEEWAY: f32 = 0.5;
/// The handlers whose only effect is to move the agent.
const WITHOUT_EFFECT: [&str; 4] = ["move", "flee", "path", "maintain_distance"];

/// Time is cut into windows. An agent makes progress in one if it moves, or the game carries out a command of its.
#[derive(Default)]
pub(super) struct RepetitionDetector {
    /// Where each agent was as the window began, and what had failed by then.
    before: HashMap<Entity, (Vec2, Vec<FailureReport>)>,
    /// By agent: how many commands it has issued, less those that the game refused.
    commands: HashMap<Entity, i64>,
    /// By agent and action: how often the action was done in no time.
    done_at_once: HashMap<(Entity, Entity), u32>,
}

impl RepetitionDetector {
    pub(super) fn observe(&mut self, simulation: &Simulation, report: &Report<GameCommand>) {
        for command in report.commands().take_while(|command| !matches!(command, Command::Steer(_))) {
            if let Command::Issued(ticket, _) = command {
                *self.commands.entry(ticket.agent).or_default() += 1;
            }
        }
        let instant = simulation.scenario().config().rate.ticks(INSTANT_SECONDS);
        for event in report.events() {
            let Event::Stopped(stopped) = event else { continue };
            match stopped.reason {
                Reason::Rejected => *self.commands.entry(stopped.agent).or_default() -= 1,
                Reason::Done if report.tick().saturating_sub(stopped.started) <= instant => {
                    *self.done_at_once.entry((stopped.agent, stopped.action)).or_default() += 1;
                }
                _ => {}
            }
        }
    }

    /// Ends a window, and gives those who went round in circles in it, in order.
    pub(super) fn end_window(&mut self, simulation: &Simulation) -> Vec<(Entity, Symptom)> {
        let engine = simulation.engine();
        let mut found = Vec::new();
        let mut stalled = HashSet::new();
        let before = std::mem::take(&mut self.before);
        for agent in engine.entities() {
            let here = simulation.world().position(agent);
            let failures = engine.failures(agent);
            if let Some((there, earlier)) = before.get(&agent)
                && (here.is_missing() || there.distance(here) < LEEWAY)
                && self.commands.get(&agent).is_none_or(|&count| count <= 0)
            {
                stalled.insert(agent);
                let repeated = failures.iter().filter(|failure| rounds_since(failure, earlier) >= ROUNDS);
                found.extend(
                    repeated.map(|it| (agent, Symptom::Retrying(it.action.clone(), it.leaf.clone(), it.why.clone()))),
                );
            }
            self.before.insert(agent, (here, failures));
        }
        for ((agent, action), count) in self.done_at_once.drain() {
            if count >= ROUNDS && stalled.contains(&agent) && only_moves(engine.text(action), simulation) {
                found.push((agent, Symptom::Redoing(action)));
            }
        }
        self.commands.clear();
        found.sort();
        found
    }
}

/// How often a failure has recurred since the `earlier` ones.
fn rounds_since(failure: &FailureReport, earlier: &[FailureReport]) -> u32 {
    let same =
        earlier.iter().find(|it| (&it.action, &it.leaf, &it.why) == (&failure.action, &failure.leaf, &failure.why));
    failure.count.saturating_sub(same.map_or(0, |it| it.count))
}

/// Whether an action has done nothing if its agent has not moved.
fn only_moves(action: &str, simulation: &Simulation) -> bool {
    let mut handlers = simulation.engine().handlers_called_by(action).peekable();
    handlers.peek().is_some() && handlers.all(|handler| WITHOUT_EFFECT.contains(&handler))
}
