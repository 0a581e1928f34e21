//! Why a subcommand could not do its job, and how that is told.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use warband_core::Problem;
use warband_spec::Diagnostics;

/// What ends a subcommand early.
pub(crate) enum Failure {
    /// A file is at fault.
    File(Diagnostics),
    /// An argument is at fault.
    Argument(Problem),
    /// The results could not be written.
    Output(io::Error),
}

impl Failure {
    /// Prints it to stderr, and gives the exit status.
    pub(crate) fn report(self) -> ExitCode {
        match self {
            // The reader has all that it wants, as `head` does.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::Output(error) => eprintln!("error: cannot write the results: {error}"),
            Self::Argument(problem) => eprintln!("error: {problem}"),
            Self::File(diagnostics) if io::stderr().is_terminal() => eprintln!("{}", diagnostics.colored()),
            Self::File(diagnostics) => eprintln!("{diagnostics}"),
        }
        ExitCode::from(2)
    }
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::File(diagnostics)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Argument(problem)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
