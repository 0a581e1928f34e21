#![doc = include_str!("../README.md")]

mod details;
mod entity_names;
mod frame;
mod game;
mod history;
mod http;
mod lifetimes;
mod replay;
mod roster;
mod server;
mod session;
mod snapshots;

pub use entity_names::{find_agent, label, with_names};
pub use game::{Files, Game};
pub use replay::Replay;
pub use roster::Roster;
pub use server::Server;
