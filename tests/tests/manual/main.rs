//! The manual is true: its code runs, its examples parse, its links lead somewhere, and its references are complete.

mod examples;
mod links;
mod opening;
mod page;
mod reference;
mod tutorial;
