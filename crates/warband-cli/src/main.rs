//! The `warband` command.

mod check;
mod destination;
mod desync;
mod explain;
mod failure;
mod init;
mod plan;
mod run;
mod schema;
mod setup;
mod summary;
mod sweep;
mod table;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Strategy-game AI: check specs, run scenarios and find plans.
///
/// Exit status 0: all is well. 1: an expectation failed or a budget ran out. 2: bad input.
#[derive(Parser)]
#[command(name = "warband", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a small working scenario and its specs into a folder
    Init(init::Arguments),
    /// Report every error in scenarios, planning files, and spec files or folders
    Check(check::Arguments),
    /// Run a scenario without a display, and judge its expectations
    Run(run::Arguments),
    /// Run a scenario on many seeds and settings, and give rates and means with confidence intervals
    Sweep(sweep::Arguments),
    /// Put the shards of a sweep together, and report on them
    Merge(sweep::MergeArguments),
    /// Print the JSON Schema of a kind of file, for editors
    Schema(schema::Arguments),
    /// Find the cheapest plan for each query of a planning file
    Plan(plan::Arguments),
    /// Say why an agent does what it does in one tick, or why it does not do something else
    Explain(explain::Arguments),
    /// Watch a scenario in a browser, and click on agents to see why they act
    View(view::Arguments),
    /// Find the first tick, the parts and the agents in which two machines' runs differ
    Desync(desync::Arguments),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Init(arguments) => init::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Sweep(arguments) => sweep::run(&arguments),
        Command::Merge(arguments) => sweep::merge(&arguments),
        Command::Schema(arguments) => schema::run(&arguments),
        Command::Plan(arguments) => plan::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::View(arguments) => view::run(&arguments),
        Command::Desync(arguments) => desync::run(&arguments),
    };
    result.unwrap_or_else(failure::Failure::report)
}
