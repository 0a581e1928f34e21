//! Warband as a C library. Its reference is the generated header, `include/warband.h`.
//!
//! The header and the C# wrapper are generated from these functions and their doc comments. This crate's README says
//! how to add one, and what the `csharp` attributes mean.
//!
//! # Safety
//! Every function has the same contract: each pointer is null or valid for what its documentation says, and each text
//! ends with a zero. An engine's handle may have any value, since it is looked up and never dereferenced.

#![allow(unsafe_code, reason = "this crate is the C border")]
#![allow(unreachable_pub, reason = "what is `pub` is reached from C, and found by the header generator")]
#![allow(
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "exported functions only pass their pointers, under the crate's one contract, to `pointers`"
)]

mod attitudes;
mod blackboard;
mod callbacks;
mod checksums;
mod config;
mod declare;
mod diplomacy;
mod entities;
mod events;
mod explain;
mod handles;
mod instance;
mod inventory;
mod map;
mod names;
mod needs;
mod orders;
mod outputs;
mod perception;
mod pointers;
mod production;
mod profile;
mod recording;
mod result;
mod snapshot;
mod specs;
mod squads;
mod threads;
mod tick;
mod values;
mod version;
mod view;
mod world;
