//! The `warband` command.

mod check;
mod destination;
mod desync;
mod error;
mod experiment;
mod explain;
mod init;
mod mutate;
mod plan;
mod run;
mod schema;
mod setup;
mod summary;
mod sweep;
mod table;
mod tune;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Strategy-game AI: check specs, run scenarios and find plans.
///
/// Exit status 0: all is well. 1: an expectation failed or a budget ran out. 2: bad input.
#[derive(Parser)]
#[command(name = "warband", version)]
struct CommandLine {
    #[command(subcommand)]
    command: WarbandCommand,
}

#[derive(Subcommand)]
enum WarbandCommand {
    /// Write a small working scenario and its specs into a folder
    Init(init::InitArguments),
    /// Report every error in scenarios, planning files, and spec files or folders
    Check(check::CheckArguments),
    /// Run a scenario without a display, and judge its expectations
    Run(run::RunArguments),
    /// Run a scenario on many seeds and settings, and give rates and means with confidence intervals
    Sweep(sweep::SweepArguments),
    /// Put the shards of a sweep together, and report on them
    Merge(sweep::MergeArguments),
    /// Search for the values of parameters that give the best win rate or metric, in a scenario or your own game
    Tune(Box<tune::TuneArguments>),
    /// Break each action, goal and consideration in turn, and list those that no expectation notices
    Mutate(mutate::MutateArguments),
    /// Print the JSON Schema of a kind of file, for editors
    Schema(schema::SchemaArguments),
    /// Find the cheapest plan, or a quick build order, for each query of a file
    Plan(plan::PlanArguments),
    /// Say why an agent does what it does in one tick of a scenario or a recording, or why it does not do something else
    Explain(explain::ExplainArguments),
    /// Watch a scenario or a recording in a browser, and click on agents to see why they act
    View(view::ViewArguments),
    /// Find the first tick, the parts and the agents in which two machines' runs differ
    Desync(desync::DesyncArguments),
}

fn main() -> ExitCode {
    let result = match CommandLine::parse().command {
        WarbandCommand::Init(arguments) => init::run(&arguments),
        WarbandCommand::Check(arguments) => check::run(&arguments),
        WarbandCommand::Run(arguments) => run::run(&arguments),
        WarbandCommand::Sweep(arguments) => sweep::run(&arguments),
        WarbandCommand::Merge(arguments) => sweep::merge(&arguments),
        WarbandCommand::Tune(arguments) => tune::run(&arguments),
        WarbandCommand::Mutate(arguments) => mutate::run(&arguments),
        WarbandCommand::Schema(arguments) => schema::run(&arguments),
        WarbandCommand::Plan(arguments) => plan::run(&arguments),
        WarbandCommand::Explain(arguments) => explain::run(&arguments),
        WarbandCommand::View(arguments) => view::run(&arguments),
        WarbandCommand::Desync(arguments) => desync::run(&arguments),
    };
    result.unwrap_or_else(error::CliError::report)
}
