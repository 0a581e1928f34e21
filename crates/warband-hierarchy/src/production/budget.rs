//! One resource during a review: what is left for each purchase once those that matter more have had their turn.

use warband_core::math;

/// The longest wait that is told apart from others, in seconds. It stands for the wait when no income is known yet.
pub(super) const HORIZON: f32 = 600.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ResourceBudget {
    /// What is in hand and not reserved. It is below 0 if more is reserved than there is.
    pub free: f32,
    /// The income a second that is relied on.
    income: f32,
    /// How much of the income to come is reserved.
    promised: f32,
}

impl ResourceBudget {
    pub(super) fn new(free: f32, income: f32) -> Self {
        Self { free, income: math::max(income, 0.0), promised: 0.0 }
    }

    /// Seconds until an amount can be paid. It is 0 only if it can be paid now.
    pub(super) fn wait(&self, amount: f32) -> f32 {
        match self.free >= amount {
            true => 0.0,
            false => math::clamp((amount - self.free + self.promised) / self.income, f32::MIN_POSITIVE, HORIZON),
        }
    }

    /// Sets an amount aside for a purchase that starts in this many seconds. The income until then covers what it can,
    /// so what stays free is a true surplus: spending it does not delay the purchase.
    pub(super) fn reserve(&mut self, amount: f32, seconds: f32) {
        let from_income = math::clamp(self.income * seconds - self.promised, 0.0, amount);
        self.promised += from_income;
        self.free -= amount - from_income;
    }
}

#[cfg(test)]
mod tests {
    use warband_core::Random;

    use super::*;

    /// The reference is a ledger that earns the income and pays each purchase at its time.
    #[test]
    fn spending_all_that_is_left_free_delays_no_reserved_purchase() {
        let mut surpluses = 0;
        for seed in 0..2000 {
            let draw = |key: u64, most| Random::new(seed).with(key).below(most) as f32;
            let (stock, income) = (draw(0, 300), 1.0 + draw(1, 20));
            let mut budget = ResourceBudget::new(stock, income);
            let mut due = Vec::new();
            for key in 1..=draw(2, 4) as u64 + 1 {
                let amount = 1.0 + draw(10 + key, 100);
                let start = math::max(budget.wait(amount), draw(20 + key, 15));
                budget.reserve(amount, start);
                due.push((start, amount));
            }
            let surplus = math::max(budget.free, 0.0);
            surpluses += u32::from(surplus > stock - due.iter().map(|&(_, amount)| amount).sum::<f32>() + 1.0);
            for &(time, _) in &due {
                let paid: f32 = due.iter().filter(|&&(start, _)| start <= time).map(|&(_, amount)| amount).sum();
                assert!(stock - surplus + income * time - paid > -0.01, "seed {seed}: overdrawn at {time} s");
            }
        }
        assert!(surpluses > 1000, "income freed something in only {surpluses} cases");
    }
}
