//! What the fuzzers share: seeded draws, and the verdict on many cases.

use std::panic::{AssertUnwindSafe, catch_unwind};

use warband::Random;

/// The most that one case may hold on the heap at once, in bytes. Sound inputs take a few megabytes.
const MAX_HEAP: u64 = 256 << 20;

pub(crate) struct Dice(Random);

impl Dice {
    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.with(1);
        self.0.below(count as u32) as usize
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// Runs a case for each seed; it gives whether its input was accepted. None may panic or take much memory, and
/// both answers must be common, or the inputs test little.
///
/// `WARBAND_FUZZ=500..900` gives other seeds.
pub(crate) fn check(seeds: u64, case: impl Fn(&mut Dice) -> bool) {
    let given = std::env::var("WARBAND_FUZZ").unwrap_or_else(|_| format!("0..{seeds}"));
    let [first, end] = <[&str; 2]>::from(given.split_once("..").unwrap()).map(|seed| seed.parse::<u64>().unwrap());
    let (seeds, mut accepted, mut failed) = (end - first, 0, Vec::new());
    for seed in first..end {
        let mut outcome = Ok(false);
        let heap = allocation_counter::measure(|| {
            outcome = catch_unwind(AssertUnwindSafe(|| case(&mut Dice(Random::new(seed)))));
        });
        match outcome {
            Ok(was_accepted) if heap.bytes_max <= MAX_HEAP => accepted += u64::from(was_accepted),
            _ => failed.push(seed),
        }
    }
    println!("{accepted} of {seeds} were accepted");
    assert!(failed.is_empty(), "seeds {failed:?} panicked or took too much memory");
    assert!((seeds / 20..seeds * 19 / 20).contains(&accepted));
}
