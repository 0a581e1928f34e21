use std::fmt;

use warband_core::{Entity, Problem};

use crate::Ticket;

/// Why the engine refused a call. It is unchanged by the call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A name that the specs do not have, or a value that is not allowed.
    Invalid(Problem),
    /// The entity is not in the engine.
    NotSpawned(Entity),
    /// The entity is in the engine already.
    AlreadySpawned(Entity),
    /// The ticket's call has ended.
    StaleTicket(Ticket),
    /// The snapshot cannot be restored, for this reason.
    Snapshot(String),
    /// A recording cannot be made, opened or played. This says why, in a sentence.
    Recording(String),
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(Problem::new(message))
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::Invalid(problem)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(problem) => problem.fmt(f),
            Self::NotSpawned(entity) => write!(f, "entity {entity} is not in the engine"),
            Self::AlreadySpawned(entity) => write!(f, "entity {entity} is in the engine already"),
            Self::StaleTicket(ticket) => write!(f, "call {} of entity {} has ended", ticket.serial, ticket.agent),
            Self::Snapshot(reason) => write!(f, "the snapshot cannot be restored: {reason}"),
            Self::Recording(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Error {}

/// The number, or an error that names it as `what` unless it is from `lo` to `hi`.
pub(crate) fn within(what: &str, number: f32, lo: f32, hi: f32) -> Result<f32, Error> {
    let refusal = || Error::invalid(format!("{what} must be from {lo:?} to {hi:?}, not {number}"));
    (lo..=hi).contains(&number).then_some(number).ok_or_else(refusal)
}
