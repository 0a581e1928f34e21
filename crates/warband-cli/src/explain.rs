//! `warband explain`: why an agent does what it does in one tick.

mod recording;

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use warband::explain::{Cause, Names};
use warband::recording::Recording;
use warband::{Engine, Entity, Problem, Tick};
use warband_sim::{Options, Simulation};
use warband_view::{Game, find_agent, label, with_names};

use crate::error::{CliError, in_file, print};
use crate::setup::ScenarioSetup;
use crate::table::plain;
use crate::view::scenario::ScenarioRun;

#[derive(clap::Args)]
#[command(mut_arg("scenario", |it| it.value_name("FILE").help("A scenario, or a recording")))]
pub(crate) struct ExplainArguments {
    #[command(flatten)]
    setup: ScenarioSetup,
    /// Whom to explain: a name, an id such as 7 or group:2, or a kind for the first of that kind. Without it, a
    /// recording's contents are listed
    #[arg(long, value_name = "WHO")]
    agent: Option<String>,
    /// The tick whose decision to explain [default: the first, which in a scenario is 0]
    #[arg(long, value_name = "N")]
    tick: Option<Tick>,
    /// Say only why this action is not chosen
    #[arg(long, value_name = "ACTION", requires = "agent")]
    why_not: Option<String>,
    /// What if: put the definitions of this file or folder in the place of a recording's, and list the decisions that
    /// would change, or explain the agent's; may be given more than once
    #[arg(long, value_name = "PATH")]
    specs: Vec<PathBuf>,
    /// Print the specs that a recording holds, to edit them for --specs
    #[arg(long, conflicts_with_all = ["agent", "specs"])]
    print_specs: bool,
    /// Play a recording although its game had budgets far above the defaults
    #[arg(long)]
    trust: bool,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &ExplainArguments) -> Result<ExitCode, CliError> {
    let explain = if Recording::is_one(&arguments.setup.scenario) { recording::explain } else { explain_scenario };
    let text = arguments.setup.on_threads(|| explain(arguments))?;
    // A recording may be a stranger's, so its names must not drive the terminal. JSON escapes them.
    print(&if arguments.json { text } else { text.trim_end().lines().map(plain).collect::<Vec<_>>().join("\n") })?;
    Ok(ExitCode::SUCCESS)
}

fn explain_scenario(arguments: &ExplainArguments) -> Result<String, CliError> {
    let scenario = arguments.setup.load(Options::default())?;
    if arguments.print_specs || arguments.trust || !arguments.specs.is_empty() {
        let message =
            "`--specs`, `--print-specs` and `--trust` are for recordings: make one with `warband run --record`";
        return Err(in_file(&arguments.setup.scenario, message));
    }
    let who = arguments.agent.as_ref().ok_or_else(|| Problem::new("say whom to explain, with `--agent WHO`"))?;
    let tick = arguments.tick.unwrap_or(0);
    if tick > scenario.ticks() {
        return Err(past_the_end(tick, scenario.ticks(), None));
    }
    let mut simulation = Simulation::new(&scenario)?;
    while simulation.now() < tick {
        if simulation.is_over() {
            return Err(past_the_end(tick, simulation.now(), simulation.outcome()));
        }
        simulation.step()?;
    }
    ScenarioRun::new(&arguments.setup, simulation)
        .preview(|game| answer(arguments, game, (game.engine(), game.world()), find_agent(game, who)?))?
}

fn past_the_end(tick: Tick, end: Tick, outcome: Option<&str>) -> CliError {
    let outcome = outcome.map(|outcome| format!(" with `{outcome}`")).unwrap_or_default();
    Problem::new(format!("there is no tick {tick}: the run ends at tick {end}{outcome}")).into()
}

fn answer<G: Game>(
    arguments: &ExplainArguments,
    game: &G,
    (engine, world): (&Engine<G::World, G::Command>, &G::World),
    agent: Entity,
) -> Result<String, CliError> {
    let names = Names(&|entity| label(game, entity));
    let with_names = |json| with_names(game, json).to_string();
    let Some(action) = &arguments.why_not else {
        let explanation = engine.explain(world, agent)?;
        return Ok(if arguments.json { with_names(json!(explanation)) } else { names.explanation(&explanation) });
    };
    let cause = engine.why_not(world, agent, action)?;
    let tick = engine.now();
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
