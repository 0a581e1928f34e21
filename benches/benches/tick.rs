//! A whole tick over time: `cargo bench --bench tick`.

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};
use warband_benches::scoring::Workload;
use warband_benches::tick::{Ticking, border_war};
use warband_sim::Simulation;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("tick");
    const AGENTS: usize = 10_000;
    group.throughput(Throughput::Elements(AGENTS as u64));
    for (name, make) in [("flat", Workload::flat as fn(usize) -> Workload), ("targeted", Workload::targeted)] {
        let mut ticking = Ticking::new(make(AGENTS));
        group.bench_function(BenchmarkId::new(name, AGENTS), |bencher| bencher.iter(|| ticking.tick()));
    }

    // A second of the war, from ten seconds in.
    let mut war = border_war(1000);
    let run = |war: &mut Simulation, ticks| (0..ticks).for_each(|_| drop(war.step().expect("it runs")));
    run(&mut war, 300);
    group.throughput(Throughput::Elements(30 * 1000));
    group.bench_function(BenchmarkId::new("border-war", 1000), |bencher| {
        bencher.iter_batched_ref(|| war.clone(), |war| run(war, 30), BatchSize::LargeInput);
    });
    group.finish();
    criterion.final_summary();
}
