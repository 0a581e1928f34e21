//! The planner on each file of `benches/planning`: preparation and all queries.

use criterion::{Criterion, criterion_group, criterion_main};
use warband_benches::compare::Filter;
use warband_benches::planning::PlanningCase;

fn planning(criterion: &mut Criterion) {
    for case in PlanningCase::games(&Filter::all()) {
        criterion.bench_function(&case.name, |bencher| bencher.iter(|| case.solve(1.0)));
        criterion.bench_function(&format!("{}/within-1.5", case.name), |bencher| bencher.iter(|| case.solve(1.5)));
    }
}

criterion_group!(name = benches; config = Criterion::default().sample_size(10); targets = planning);
criterion_main!(benches);
