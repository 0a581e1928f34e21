//! The `warband` command.

mod failure;
mod plan;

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
    /// Find the cheapest plan for each query of a planning file
    Plan(plan::Arguments),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Plan(arguments) => plan::run(&arguments),
    };
    result.unwrap_or_else(failure::Failure::report)
}
