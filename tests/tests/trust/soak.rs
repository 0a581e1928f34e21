//! Memory stays flat while entities come and go.

use warband::Tick;
use warband_sim::Simulation;
use warband_tests::on_threads;

use crate::{advance, every_part};
use warband_tests::sections::split;

const TICKS: Tick = 1_000_000;
/// How much the heap, and one part of a snapshot, may swing beyond a tenth, in bytes: far less than one a death.
const HEAP_SWING: i64 = 8192;
const PART_SWING: i64 = 1024;

#[test]
#[ignore = "slow suite"]
fn memory_is_flat_over_a_million_ticks_of_spawning_and_dying() {
    let (mut simulation, mut heap) = (Simulation::new(&every_part()).unwrap(), 0);
    let mut sizes = std::collections::BTreeMap::<String, Vec<i64>>::new();
    for _ in 0..10 {
        // The counter sees only its own thread.
        heap += on_threads(1, || allocation_counter::measure(|| advance(&mut simulation, TICKS / 10)).bytes_current);
        let parts = split(&simulation.engine().save()).into_iter().map(|(name, _, bytes)| (name, bytes.len() as i64));
        parts.chain([("heap".to_owned(), heap)]).for_each(|(name, size)| sizes.entry(name).or_default().push(size));
    }
    println!("{sizes:?}");
    for (name, sizes) in sizes {
        let [early, late] = [&sizes[..5], &sizes[5..]].map(|half| *half.iter().max().unwrap());
        assert!(
            late <= early + early / 10 + if name == "heap" { HEAP_SWING } else { PART_SWING },
            "{name} grows: {sizes:?}"
        );
    }
    let deaths = simulation.metrics().find_map(|(name, value)| value.filter(|_| name == "deaths"));
    assert!(deaths.unwrap() > TICKS as f32 / 40.0, "{deaths:?} deaths");
}
