//! A small world that the workspace-wide tests share.

mod corpus;
mod field;
pub mod sections;
pub mod skirmish;
mod trial;

pub use corpus::corpus;
pub use field::{Add, Field};
pub use trial::{Trial, on_threads};
