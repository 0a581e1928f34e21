//! A fast, optimal, budgeted GOAP planner.
