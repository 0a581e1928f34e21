//! Bounds for counters: what is still to be gained of each, at the lowest price that it can be had for.

use crate::task::{Outline, Task};

/// The price of one unit of a counter, in the direction that the plan needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Price {
    pub variable: u32,
    /// 1 if more is wanted, -1 if less.
    sign: i64,
    /// The value that the goal asks for at least.
    target: i64,
    each: f64,
    /// Every gain is a multiple of this.
    lot: i64,
    /// Whether some operator spends it.
    pub is_spent: bool,
}

/// Prices at which no operator gains more than it costs (a feasible dual solution of the state equation).
///
/// So any plan costs at least the worth of what is missing, plus what its operators cost beyond their gains, plus the
/// worth of what it leaves over. Pattern tables then bound the last two.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prices {
    pub(super) list: Vec<Price>,
    /// By operator: its cost less the worth of its gains.
    pub reduced: Vec<f64>,
    /// By price: the most that each operator which changes the counter gains of it.
    gains: Vec<Vec<(u32, f64)>>,
}

impl Prices {
    /// The longest chain of production that is priced in full.
    const ROUNDS: usize = 12;
    /// A stock above this is too big for a table to tell how much of it will be left over.
    const LARGE_STOCK: i64 = 32;
    const MOST_STOCKS_TRIED: usize = 8;

    pub(crate) fn new(task: &Task, outline: &Outline, work: &mut u64) -> Self {
        let mut prices = Self::default();
        let counters = (0..).zip(&task.variables).filter(|(_, variable)| variable.is_counter);
        counters.for_each(|(variable, _)| prices.consider(task, outline, variable));
        let mut free = vec![false; prices.list.len()];
        let mut best = prices.settle(task, &free, work);
        // Pricing a stock that is ample only lowers the bound.
        let is_ample = |price: &Price| price.is_spent && -price.missing(task, &task.start) > Self::LARGE_STOCK;
        let ample: Vec<usize> = (0..free.len()).filter(|&place| is_ample(&prices.list[place])).collect();
        for &place in ample.iter().take(Self::MOST_STOCKS_TRIED) {
            free[place] = true;
            let bound = prices.settle(task, &free, work);
            (free[place], best) = (bound > best, bound.max(best));
        }
        if !ample.is_empty() {
            prices.settle(task, &free, work);
        }
        prices.list.retain(|price| price.each > 0.0);
        prices.gains.clear();
        prices
    }

    /// The worth of what is missing in a state. It is negative if stocks are worth more.
    #[inline]
    pub(super) fn missing(&self, task: &Task, state: &[u64]) -> f64 {
        self.list.iter().fold(0.0, |sum, price| {
            let worth = price.each * price.to_gain(task, state) as f64;
            // Large terms may cancel, so each gives up more than its rounding error.
            sum + worth - worth.abs() * 1e-13
        })
    }

    /// Lists a counter if the goal asks for it or an operator spends it.
    fn consider(&mut self, task: &Task, outline: &Outline, variable: u32) {
        let goal = task.goal.iter().find(|need| need.variable == variable);
        let (sign, target) = match goal {
            Some(need) if task.variables[variable as usize].get(&task.start) > need.max => (-1, need.max),
            _ => (1, goal.map_or(0, |need| need.min)),
        };
        let gain = |operator| {
            let [low, high] = outline.extremes(task, operator, variable).map(|(before, after)| sign * (after - before));
            (operator, low.max(high) as f64)
        };
        let gains: Vec<(u32, f64)> = outline.changers[variable].iter().copied().map(gain).collect();
        let is_spent = gains.iter().any(|&(_, gain)| gain < 0.0);
        if is_spent || goal.is_some() {
            let lot = gains.iter().fold(0, |lot, &(_, gain)| greatest_common_divisor(lot, gain.abs() as i64)).max(1);
            self.list.push(Price { variable, sign, target, each: 0.0, lot, is_spent });
            self.gains.push(gains);
        }
    }

    /// Raises each price that is not `free` as far as its producers allow, in turns. Returns the bound at the start.
    fn settle(&mut self, task: &Task, free: &[bool], work: &mut u64) -> f64 {
        self.reduced.clone_from(&task.costs.each);
        self.list.iter_mut().for_each(|price| price.each = 0.0);
        for _ in 0..Self::ROUNDS {
            let mut rose = false;
            for ((price, gains), _) in self.list.iter_mut().zip(&self.gains).zip(free).filter(|(_, free)| !**free) {
                *work += 1 + gains.len() as u64;
                let producers = gains.iter().filter(|&&(_, gain)| gain > 0.0);
                let room = producers.map(|&(operator, gain)| self.reduced[operator as usize] / gain).reduce(f64::min);
                let Some(rise) = room.filter(|&rise| rise > price.each * 1e-9 && rise < 1e200) else { continue };
                for &(operator, gain) in gains {
                    let reduced = self.reduced[operator as usize] - rise * gain;
                    self.reduced[operator as usize] = if reduced > 0.0 { reduced } else { 0.0 };
                }
                (price.each, rose) = (price.each + rise, true);
            }
            if !rose {
                break;
            }
        }
        self.missing(task, &task.start)
    }
}

impl Price {
    #[inline]
    fn missing(&self, task: &Task, state: &[u64]) -> i64 {
        self.sign * (self.target - task.variables[self.variable as usize].get(state))
    }

    /// The least that the gains of the rest of a plan add up to.
    #[inline]
    fn to_gain(&self, task: &Task, state: &[u64]) -> i64 {
        match self.missing(task, state) {
            missing if self.is_spent => missing,
            missing if self.lot == 1 || missing <= 0 => missing.max(0),
            missing => (missing + self.lot - 1) / self.lot * self.lot,
        }
    }

    /// The worth of what is left over in a state where the goal holds.
    pub(super) fn left_over(&self, task: &Task, state: &[u64]) -> f64 {
        self.each * -self.missing(task, state) as f64
    }
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
