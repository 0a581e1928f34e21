//! Why a subcommand could not do its job, and printing to stdout and stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use warband::{Diagnostics, Problem};

/// What ends a subcommand early.
pub(crate) enum CliError {
    /// A file is at fault.
    File(Diagnostics),
    /// An argument is at fault.
    Argument(Problem),
    /// The results could not be written.
    Output(io::Error),
}

impl CliError {
    /// Prints it to stderr, and returns the exit status.
    pub(crate) fn report(self) -> ExitCode {
        match self {
            // The reader has all that it wants, as `head` does.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
            Self::Output(error) => print_to_stderr(format_args!("error: cannot write the results: {error}")),
            Self::Argument(problem) => print_to_stderr(format_args!("error: {problem}")),
            Self::File(diagnostics) => print_diagnostics(&diagnostics),
        }
        ExitCode::from(2)
    }
}

impl From<Diagnostics> for CliError {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::File(diagnostics)
    }
}

impl From<Problem> for CliError {
    fn from(problem: Problem) -> Self {
        Self::Argument(problem)
    }
}

impl From<io::Error> for CliError {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl From<warband::Error> for CliError {
    fn from(error: warband::Error) -> Self {
        Self::Argument(Problem::new(error.to_string()))
    }
}

/// An error about a file as a whole.
pub(crate) fn in_file(path: &Path, message: impl ToString) -> CliError {
    Diagnostics::in_file(&path.display().to_string(), message.to_string()).into()
}

/// Prints results. A reader that has closed the pipe is no failure, and must not change the exit status.
pub(crate) fn print(results: &str) -> Result<(), CliError> {
    match writeln!(io::stdout(), "{results}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints to stderr. A failure is ignored, since there is nowhere left to report it.
pub(crate) fn print_to_stderr(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Prints diagnostics to stderr, in colour on a terminal.
pub(crate) fn print_diagnostics(diagnostics: &Diagnostics) {
    let is_coloured = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    print_to_stderr(if is_coloured { diagnostics.coloured() } else { diagnostics.to_string() });
}
