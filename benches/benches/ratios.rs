//! Warband against its baselines: `cargo bench --bench ratios -- [FILTER]` prints a JSON line a comparison.

use warband_benches::compare::Filter;

fn main() {
    let _filter = Filter::from_args();
}
