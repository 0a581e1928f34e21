//! The engine through its public API: hosts, trackers, SmartObjects and space.

mod any_ids;
mod churn;
mod crowds;
mod despawns;
mod explain;
mod host;
mod index;
mod loading;
mod objects;
mod reloading;
mod reuse;
mod reused_ids;
mod space;
mod trackers;
