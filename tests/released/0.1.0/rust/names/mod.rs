//! Every Rust name that the manual of 0.1.0 shows, used as it is shown. This is compiled and never run: it stops
//! compiling if a name goes, or no longer takes what it took.

#![allow(dead_code, unused_must_use, unused_variables)]

mod engine;
mod libraries;

type Outcome = Result<(), Box<dyn std::error::Error>>;
