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
    /// For states in which large stocks are ample, so that pricing them only lowers the bound.
    gluts: Vec<Glut>,
    /// By price: the most that each operator which changes the counter gains of it.
    gains: Vec<Vec<(u32, f64)>>,
}

/// The prices that hold if some large stocks are free.
#[derive(Clone, Debug)]
struct Glut {
    list: Vec<Price>,
    /// No reduced cost or charged leftover is worth less than this share of what it is at the main prices; 0 to 1.
    share: f64,
}

impl Prices {
    /// The longest chain of production that is priced in full.
    const ROUNDS: usize = 12;
    /// Every set of this many large stocks gets prices of its own.
    const MOST_GLUTS: usize = 3;

    pub(crate) fn new(task: &Task, outline: &Outline, work: &mut u64) -> Self {
        let mut prices = Self::default();
        let counters = (0..).zip(&task.variables).filter(|(_, variable)| variable.is_counter);
        counters.for_each(|(variable, _)| prices.consider(task, outline, variable));
        prices.settle(task, |_| false, work);
        let is_large = |price: &&Price| price.is_spent && price.each > 0.0 && !price.is_charged(task);
        let large: Vec<u32> = prices.list.iter().filter(is_large).map(|price| price.variable).collect();
        for set in 1..1 << large.len().min(Self::MOST_GLUTS) {
            let is_free =
                |variable| large.binary_search(&variable).is_ok_and(|place| set >> (place % Self::MOST_GLUTS) & 1 == 1);
            let glut = prices.glut(task, is_free, work);
            prices.gluts.push(glut);
        }
        prices.list.retain(|price| price.each > 0.0);
        prices.gains.clear();
        prices
    }

    fn glut(&self, task: &Task, is_free: impl Fn(u32) -> bool, work: &mut u64) -> Glut {
        let mut other = Self { list: self.list.clone(), gains: self.gains.clone(), ..Self::default() };
        other.settle(task, is_free, work);
        let charged = other.list.iter().zip(&self.list).filter(|(_, price)| price.is_charged(task));
        let costs = other.reduced.iter().copied().zip(self.reduced.iter().copied());
        let pairs = charged.map(|(there, here)| (there.each, here.each)).chain(costs);
        let share =
            pairs.filter(|&(_, here)| here > 0.0).fold(1.0, |share: f64, (there, here)| share.min(there / here));
        other.list.retain(|price| price.each > 0.0);
        Glut { list: other.list, share }
    }

    /// The bound for a state, given a bound `rest` on its reduced costs and charged leftovers.
    #[inline]
    pub(super) fn bound(&self, task: &Task, state: &[u64], rest: f64, work: &mut u64) -> f64 {
        *work += (self.list.len() * (1 + self.gluts.len())) as u64 / 4;
        self.gluts.iter().fold(rest + missing(&self.list, task, state), |best, glut| {
            let bound = rest * glut.share + missing(&glut.list, task, state);
            if bound > best { bound } else { best }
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

    /// Raises each price that is not free as far as its producers allow, in turns.
    fn settle(&mut self, task: &Task, is_free: impl Fn(u32) -> bool, work: &mut u64) {
        self.reduced.clone_from(&task.costs.each);
        self.list.iter_mut().for_each(|price| price.each = 0.0);
        for _ in 0..Self::ROUNDS {
            let mut rose = false;
            for (price, gains) in self.list.iter_mut().zip(&self.gains).filter(|(price, _)| !is_free(price.variable)) {
                *work += 1 + gains.len() as u64;
                let producers = gains.iter().filter(|&&(_, gain)| gain > 0.0);
                let room = producers.map(|&(operator, gain)| self.reduced[operator as usize] / gain).reduce(f64::min);
                let Some(rise) = room.filter(|&rise| rise > price.each * 1e-9 && rise < 1e200) else { continue };
                for &(operator, gain) in gains {
                    let (before, worth) = (self.reduced[operator as usize], rise * gain);
                    // What is 0 but for rounding must be 0, or it would set the shares of gluts.
                    let reduced = before - worth;
                    self.reduced[operator as usize] = if reduced > before * 1e-12 { reduced } else { 0.0 };
                }
                (price.each, rose) = (price.each + rise, true);
            }
            if !rose {
                break;
            }
        }
    }
}

impl Price {
    /// Whether tables charge for what is left over. They see too little of a large counter to know that.
    pub(super) fn is_charged(&self, task: &Task) -> bool {
        self.is_spent && !task.variables[self.variable as usize].is_large()
    }

    #[inline]
    fn missing(&self, task: &Task, state: &[u64]) -> i64 {
        self.sign * (self.target - task.variables[self.variable as usize].get(state))
    }

    /// The least that the gains of the rest of a plan add up to.
    #[inline]
    fn least_gain(&self, task: &Task, state: &[u64]) -> i64 {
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

/// The worth of what is missing in a state. It is negative if stocks are worth more.
#[inline]
fn missing(prices: &[Price], task: &Task, state: &[u64]) -> f64 {
    prices.iter().fold(0.0, |sum, price| {
        let worth = price.each * price.least_gain(task, state) as f64;
        // Large terms may cancel, so each gives up more than its rounding error.
        sum + worth - worth.abs() * 1e-13
    })
}
