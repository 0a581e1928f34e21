//! `cargo bench --bench extremes -- [FILTER]` prints a JSON line for each unusual case, at its usual size and at ten times that.

fn main() {
    warband_benches::extremes::run(&warband_benches::compare::Filter::from_args());
}
