//! Warband as a C library. Its reference is the generated header, `include/warband.h`.
//!
//! # Safety
//! Every function has the same contract: each pointer is null or valid for what its documentation says, and each text
//! ends with a zero. An engine's handle may have any value, since it is looked up and never followed.

#![allow(unsafe_code, reason = "this crate is the C border")]
#![allow(unreachable_pub, reason = "what is `pub` is reached from C, and found by the header generator")]
#![allow(
    unsafe_op_in_unsafe_fn,
    clippy::missing_safety_doc,
    reason = "exported functions only hand their pointers, under the crate's one contract, to `border`"
)]

mod agents;
mod bodies;
mod border;
mod declare;
mod diplomacy;
mod events;
mod explain;
mod ground;
mod handles;
mod host;
mod mind;
mod orders;
mod result;
mod snapshot;
mod specs;
mod squads;
mod tables;
mod tick;
mod values;
