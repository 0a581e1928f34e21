//! Workloads and baselines, shared by the ratio benchmarks, the Criterion benchmarks and the peers.

pub mod build_orders;
pub mod chart;
pub mod compare;
pub mod embedded;
pub mod extremes;
pub mod march;
pub mod planning;
pub mod recording;
pub mod routes;
pub mod scoring;
pub mod snapshots;
pub mod tick;
pub mod trees;
