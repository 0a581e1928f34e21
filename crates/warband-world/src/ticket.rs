//! Calls of handlers, as the game and the systems refer to them.

use serde::{Deserialize, Serialize};
use warband_core::Entity;

use crate::Channel;

/// What a handler answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// Call me again.
    Running,
    /// It is done.
    Done,
    /// It cannot be done.
    Failed,
}

/// One call of a handler, from its start to its stop. A ticket is never used for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[repr(C)]
pub struct Ticket {
    /// Whose call it is.
    pub agent: Entity,
    /// Which of the agent's calls it is.
    pub serial: u32,
    /// The channel that it runs on.
    pub channel: Channel,
}
