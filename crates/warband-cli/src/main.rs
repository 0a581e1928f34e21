//! The `warband` command.

fn main() {}
