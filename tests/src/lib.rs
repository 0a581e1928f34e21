//! A small world that the workspace-wide tests share.

mod field;
pub mod sections;
mod trial;

pub use field::{Add, Field};
pub use trial::{Trial, on_threads};
