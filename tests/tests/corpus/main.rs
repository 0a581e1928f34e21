//! Checks against the corpus: maps and planning problems whose right answers are published, and cases of faults.

mod cases;
mod maps;
mod planning;
#[path = "../../../crates/warband-space/tests/space/walker.rs"]
mod walker;
