#![doc = include_str!("../README.md")]

mod details;
mod edits;
mod entity_names;
mod frame;
mod game;
mod history;
mod http;
mod lifetimes;
mod live;
mod notes;
mod recorded_game;
mod replay;
mod server;
mod session;
mod snapshots;

pub use entity_names::{find_agent, label, with_names};
pub use game::{Files, Game, Rehearsal};
pub use live::LiveViewer;
pub use recorded_game::RecordedGame;
pub use replay::Replay;
pub use server::Server;
