//! The batch scorer over time: `cargo bench --bench scoring`.

use criterion::{BenchmarkId, Criterion, Throughput};
use warband_benches::scoring::{LoadedRules, SIZES, Usage, Workload};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let workloads =
        [("flat", Workload::flat as fn(usize) -> Workload), ("targeted", Workload::targeted), ("wide", Workload::wide)];
    let mut group = criterion.benchmark_group("score");
    for (name, make) in workloads {
        for agents in SIZES {
            let workload = make(agents);
            let mut rules = LoadedRules::new(&workload, Usage::default());
            group.throughput(Throughput::Elements(workload.decisions() as u64));
            group.bench_function(BenchmarkId::new(name, agents), |bencher| bencher.iter(|| rules.decide()));
        }
    }
    group.finish();
    criterion.final_summary();
}
