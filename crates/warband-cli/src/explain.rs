//! `warband explain`: why an agent does what it does in one tick.

use std::process::ExitCode;

use serde_json::json;
use warband::explain::{Cause, Names};
use warband::{Problem, Tick};
use warband_sim::{Options, Simulation};
use warband_view::{Game, find_agent, label, with_names};

use crate::error::{CliError, print};
use crate::setup::Setup;
use crate::view::scenario::ScenarioRun;

#[derive(clap::Args)]
pub(crate) struct ExplainArguments {
    #[command(flatten)]
    setup: Setup,
    /// Whom to explain: a name from the scenario, an id such as 7 or group:2, or a kind for the first of that kind
    #[arg(long, value_name = "WHO")]
    agent: String,
    /// The tick whose decision to explain; the first is 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    tick: Tick,
    /// Say only why this action is not chosen
    #[arg(long, value_name = "ACTION")]
    why_not: Option<String>,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &ExplainArguments) -> Result<ExitCode, CliError> {
    arguments.setup.on_threads(|| {
        let scenario = arguments.setup.load(Options::default())?;
        if arguments.tick > scenario.ticks() {
            return Err(past_the_end(arguments.tick, scenario.ticks(), None));
        }
        let mut simulation = Simulation::new(&scenario)?;
        while simulation.now() < arguments.tick {
            if simulation.is_over() {
                return Err(past_the_end(arguments.tick, simulation.now(), simulation.outcome()));
            }
            simulation.step()?;
        }
        print(ScenarioRun::new(&arguments.setup, simulation).preview(|game| answer(arguments, game))??.trim_end())?;
        Ok(ExitCode::SUCCESS)
    })
}

fn past_the_end(tick: Tick, end: Tick, outcome: Option<&str>) -> CliError {
    let outcome = outcome.map(|outcome| format!(" with `{outcome}`")).unwrap_or_default();
    Problem::new(format!("there is no tick {tick}: the run ends at tick {end}{outcome}")).into()
}

fn answer(arguments: &ExplainArguments, game: &impl Game) -> Result<String, CliError> {
    let engine = game.engine();
    let world = game.world();
    let agent = find_agent(game, &arguments.agent)?;
    let names = Names(&|entity| label(game, entity));
    let with_names = |json| with_names(game, json).to_string();
    let Some(action) = &arguments.why_not else {
        let explanation = engine.explain(world, agent)?;
        return Ok(if arguments.json { with_names(json!(explanation)) } else { names.explanation(&explanation) });
    };
    let cause = engine.why_not(world, agent, action)?;
    let tick = game.now();
    let reason = names.cause(&cause);
    if arguments.json {
        return Ok(with_names(
            json!({"agent": agent, "tick": tick, "action": action, "reason": reason, "cause": cause}),
        ));
    }
    let mut text = format!("{} at tick {tick}, `{action}`: {reason}\n\n", names.0(agent));
    if let Cause::Scored { candidate, winner, .. } = &cause {
        let rival = winner.iter().filter(|winner| winner.action != *action);
        text.extend([candidate].into_iter().chain(rival).map(|candidate| names.candidate(candidate)));
    }
    Ok(text)
}
