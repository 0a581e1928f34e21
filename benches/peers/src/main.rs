//! Warband against other projects, one module each. It prints a JSON line a comparison:
//! `cargo run --release --manifest-path benches/peers/Cargo.toml -- [FILTER]`.

mod big_brain;
mod bonsai;
mod child;
mod dogoap;
mod fast_downward;
mod goap;
mod planner;

use warband_benches::compare::Filter;

fn main() {
    let filter = Filter::from_args();
    if let Some(peer) = planner::asked_of_this_process() {
        return planner::serve(&peer, &filter);
    }
    big_brain::run(&filter);
    bonsai::run(&filter);
    planner::run(&filter);
    fast_downward::run(&filter);
}
