//! Finds the numbers of a list that are in a range, a vector at a time.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

/// Replaces `found` with the index of each number that is in a range, which must not be empty, as `wrap` gives it.
#[inline]
pub fn find_between<T: Copy>(numbers: &[u32], range: RangeInclusive<u32>, wrap: impl Fn(u32) -> T, found: &mut Vec<T>) {
    found.clear();
    if numbers.is_empty() {
        return;
    }
    let mut indices = [0; RUN + STEP];
    for (first, run) in (0..).step_by(RUN).zip(numbers.chunks(RUN)) {
        let count = find_in_run(run, first, (*range.start(), range.end() - range.start()), &mut indices);
        found.extend(indices[..count].iter().map(|&index| wrap(index)));
    }
}

const RUN: usize = 128;
const STEP: usize = 16;

fn find_in_run(run: &[u32], first: u32, (least, width): (u32, u32), indices: &mut [u32; RUN + STEP]) -> usize {
    const LANES: [u32; STEP] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    dispatch!(Level::new(), simd => find_with(simd, run, (first, &LANES), (least, width), indices))
}

#[inline(always)]
fn find_with<S: Simd>(
    simd: S,
    run: &[u32],
    (first, lanes): (u32, &[u32; STEP]),
    (least, width): (u32, u32),
    indices: &mut [u32; RUN + STEP],
) -> usize {
    let vectors = run.chunks_exact(S::u32s::LEN);
    let rest = vectors.remainder();
    let mut lanes = S::u32s::from_slice(simd, &lanes[..S::u32s::LEN]) + first;
    let mut count = 0;
    for vector in vectors {
        let is_found = (S::u32s::from_slice(simd, vector) - least).simd_le(width);
        lanes.compress(is_found).store_slice(&mut indices[count..count + S::u32s::LEN]);
        count += is_found.to_bitmask().count_ones() as usize;
        lanes += S::u32s::LEN as u32;
    }
    for (index, number) in (first + (run.len() - rest.len()) as u32..).zip(rest) {
        indices[count] = index;
        count += usize::from(number.wrapping_sub(least) <= width);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Random;

    #[test]
    fn it_finds_what_a_plain_filter_finds() {
        let mut found = Vec::new();
        for draw in (0..300).map(Random::new) {
            let number = |key: u32| draw.with(key.into()).below(9).wrapping_sub(2);
            let numbers: Vec<_> = (0..draw.below(700)).map(number).collect();
            let range = number(1000).min(number(1001))..=number(1000).max(number(1001));
            find_between(&numbers, range.clone(), |index| index as usize, &mut found);
            assert!(found.iter().copied().eq((0..numbers.len()).filter(|&index| range.contains(&numbers[index]))));
        }
    }
}
