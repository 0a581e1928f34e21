//! The engine through its public API: hosts, trackers, SmartObjects and space.

mod churn;
mod explain;
mod host;
mod loading;
mod objects;
mod reuse;
mod space;
mod trackers;
