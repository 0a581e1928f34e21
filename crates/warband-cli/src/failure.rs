//! Why a subcommand could not do its job, and how that is told.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use warband::{Diagnostics, Problem};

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
            Self::Output(error) => tell(format_args!("error: cannot write the results: {error}")),
            Self::Argument(problem) => tell(format_args!("error: {problem}")),
            Self::File(diagnostics) => show(&diagnostics),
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

impl From<warband::Error> for Failure {
    fn from(error: warband::Error) -> Self {
        Self::Argument(Problem::new(error.to_string()))
    }
}

/// An error about a file as a whole.
pub(crate) fn in_file(path: &Path, message: impl ToString) -> Failure {
    Diagnostics::in_file(&path.display().to_string(), message.to_string()).into()
}

/// Prints results. A reader that has closed the pipe is no failure, and must not change the exit status.
pub(crate) fn print(results: &str) -> Result<(), Failure> {
    match writeln!(io::stdout(), "{results}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints to stderr, where there is nobody left to tell if that fails.
pub(crate) fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Prints diagnostics to stderr, in colour on a terminal.
pub(crate) fn show(diagnostics: &Diagnostics) {
    let is_coloured = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    tell(if is_coloured { diagnostics.coloured() } else { diagnostics.to_string() });
}
