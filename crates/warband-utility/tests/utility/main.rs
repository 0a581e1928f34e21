//! What warband-utility promises, tested through its public API.

mod allocation;
mod arena;
mod batch;
mod curves;
mod definitions;
mod pruning;
mod random_specs;
mod rules;
