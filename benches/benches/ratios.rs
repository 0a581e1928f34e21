//! Warband against its baselines: `cargo bench --bench ratios -- [FILTER]` prints a JSON line a comparison.

use warband_benches::compare::Filter;

fn main() {
    let filter = Filter::from_args();
    warband_benches::scoring::run(&filter);
    warband_benches::embedded::run(&filter);
    warband_benches::trees::run(&filter);
    warband_benches::routes::run(&filter);
    warband_benches::march::run(&filter);
    warband_benches::snapshots::run(&filter);
    warband_benches::recording::run(&filter);
    warband_benches::planning::run(&filter);
    warband_benches::build_orders::run(&filter);
}
