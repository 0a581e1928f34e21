use crate::Tick;

/// Exponential back-off: how long to wait before trying again what keeps failing.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    /// What each repeat multiplies the wait by, 2 or more.
    pub growth: u32,
    /// After this many repeats the wait grows no more.
    pub max_repeats: u8,
}

impl Backoff {
    /// One that doubles, this many times at most.
    pub const fn doubling(max_repeats: u8) -> Self {
        Self { growth: 2, max_repeats }
    }

    /// The wait after `repeats` earlier failures in a row, if it is `first` after none.
    #[inline]
    pub fn wait(self, first: Tick, repeats: u8) -> Tick {
        first.saturating_mul(self.growth.saturating_pow(repeats.min(self.max_repeats).into()))
    }

    /// The wait once it has stopped growing.
    #[inline]
    pub fn longest(self, first: Tick) -> Tick {
        self.wait(first, self.max_repeats)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_grows_up_to_its_limit_and_never_wraps() {
        assert_eq!([0, 1, 2, 3, 200].map(|repeats| Backoff::doubling(2).wait(15, repeats)), [15, 30, 60, 60, 60]);
        assert_eq!(Backoff { growth: 4, max_repeats: u8::MAX }.longest(15), Tick::MAX);
    }
}
