//! Checks against other people's maps and planning problems, whose right answers are published.

mod maps;
mod planning;
#[path = "../../../crates/warband-space/tests/space/walker.rs"]
mod walker;
