/// A random number that is a hash of its keys, so that it never depends on who drew before it.
///
/// ```
/// # use warband_core::Random;
/// let (seed, agent, tick) = (7, 12, 300);
/// let roll = Random::new(seed).with(agent).with(tick).unit();
/// assert!((0.0..1.0).contains(&roll));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Random(u64);

impl Random {
    /// The root of every number drawn under this seed.
    #[inline]
    pub const fn new(seed: u64) -> Self {
        Self(0).with(seed)
    }

    /// The number keyed by everything so far and by `key`. The order of keys matters.
    #[inline]
    #[must_use]
    pub const fn with(self, key: u64) -> Self {
        // SplitMix64's step and finaliser.
        let z = self.0.wrapping_add(key.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let z = (z ^ (z >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(z ^ (z >> 31))
    }

    /// 64 uniform bits.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// Uniform in `0..1`.
    #[inline]
    pub const fn unit(self) -> f32 {
        (self.0 >> 40) as u32 as f32 / (1 << 24) as f32
    }

    /// Uniform in `lo..hi`.
    #[inline]
    pub const fn between(self, lo: f32, hi: f32) -> f32 {
        lo + (hi - lo) * self.unit()
    }

    /// Uniform in `0..count`, or 0 if `count` is 0.
    #[inline]
    pub const fn below(self, count: u32) -> u32 {
        (((self.0 >> 32) * count as u64) >> 32) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_draw_is_splitmix64s_published_one() {
        assert_eq!(Random::new(0).bits(), 0xE220_A839_7B1D_CDAF);
    }

    #[test]
    fn neighbouring_keys_fill_buckets_evenly() {
        let mut buckets = [0u32; 10];
        for key in 0..100_000 {
            buckets[Random::new(1).with(key / 100).with(key % 100).below(10) as usize] += 1;
        }
        assert!(buckets.iter().all(|&count| count.abs_diff(10_000) < 400), "{buckets:?}");
    }
}
