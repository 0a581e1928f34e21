//! What warband-expr promises, tested through its public API.

mod errors;
mod fetching;
mod fuzz;
mod meaning;
mod named;
mod reference;
mod village;
