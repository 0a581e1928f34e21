//! The operators' costs, in a unit that makes them whole numbers where there is one.

/// Whole costs add up exactly, let estimates be rounded up, and allow a queue of buckets.
#[derive(Clone, Debug, Default)]
pub(crate) struct Costs {
    /// By operator.
    pub each: Vec<f64>,
    pub are_whole: bool,
    pub greatest: f64,
}

impl Costs {
    const SCALES: [f64; 7] = [2.0, 4.0, 10.0, 20.0, 100.0, 1024.0, 10_000.0];
    const MAX_WHOLE: f64 = 1e9;

    pub(super) fn set(&mut self, costs: impl Iterator<Item = f64>) {
        self.each.clear();
        self.each.extend(costs);
        self.settle();
    }

    /// Chooses the unit, once `each` has the costs as given.
    pub(super) fn settle(&mut self) {
        self.are_whole = self.each.iter().all(|&cost| f64::from(cost as u32) == cost);
        if !self.are_whole {
            self.rescale();
        }
        self.find_greatest();
    }

    /// Replaces the costs with others in the same unit.
    pub(super) fn replace(&mut self, each: Vec<f64>) {
        self.each = each;
        self.find_greatest();
    }

    fn find_greatest(&mut self) {
        self.greatest = self.each.iter().fold(0.0, |greatest, &cost| if cost > greatest { cost } else { greatest });
    }

    fn rescale(&mut self) {
        let is_whole = |cost: f64| cost <= Self::MAX_WHOLE && (cost - cost.round()).abs() <= cost * 1e-15;
        if let Some(scale) = Self::SCALES.into_iter().find(|scale| self.each.iter().all(|cost| is_whole(cost * scale)))
        {
            self.each.iter_mut().for_each(|cost| *cost = (*cost * scale).round());
            self.are_whole = true;
        } else if self.each.iter().any(|&cost| cost > 1e250) {
            // No sum may overflow, since infinity stands for a dead end.
            self.each.iter_mut().for_each(|cost| *cost /= u128::MAX as f64);
        }
    }

    /// The best lower bound that follows from an estimate, which may carry rounding errors.
    #[inline]
    pub(crate) fn tighten(&self, estimate: f64) -> f64 {
        match estimate {
            _ if self.are_whole && estimate < Self::MAX_WHOLE => f64::from((estimate + 0.999) as u32),
            _ if estimate > 0.0 => estimate,
            _ => 0.0,
        }
    }
}
