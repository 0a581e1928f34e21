//! A potential heuristic for counters: the amount of each that is still missing, times the least cost of one unit.

use crate::task::{SearchTask, TaskStructure};

/// The potential of a counter: the cost assigned to one unit of it, in the direction that the plan needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Potential {
    pub variable: u32,
    /// 1 if more is wanted, -1 if less.
    sign: i64,
    /// The value that the goal asks for at least.
    target: i64,
    per_unit: f64,
    /// Every gain is a multiple of this.
    granularity: i64,
    /// Whether some operator spends it.
    pub is_spent: bool,
}

/// Potentials under which no operator gains more than it costs (a feasible dual solution of the state equation).
///
/// Any plan therefore costs at least the value of what is missing, plus its operators' reduced costs, plus the value of
/// what it leaves over. Pattern databases then bound the last two.
#[derive(Clone, Debug, Default)]
pub(crate) struct Potentials {
    pub(super) list: Vec<Potential>,
    /// By operator: its reduced cost, which is its cost minus the value of its gains.
    pub reduced: Vec<f64>,
    /// Alternatives for states with plenty of some large stocks, where a potential on those would only lower the bound.
    surpluses: Vec<SurplusPotentials>,
    /// By potential: the most that each operator which changes the counter gains of it.
    gains: Vec<Vec<(u32, f64)>>,
}

/// The potentials that result when some large stocks are treated as free.
#[derive(Clone, Debug)]
struct SurplusPotentials {
    list: Vec<Potential>,
    /// Every reduced cost and charged leftover is at least this fraction of its value under the main potentials; 0 to
    /// 1.
    share: f64,
}

impl Potentials {
    /// The number of passes over the potentials, which is the longest chain of production that is fully accounted for.
    const ROUNDS: usize = 12;
    /// Large stocks are put into at most this many classes, and every subset of the classes gets its own potentials.
    const MAX_SURPLUS_CLASSES: usize = 3;

    pub(crate) fn new(task: &SearchTask, structure: &TaskStructure, work: &mut u64) -> Self {
        let mut potentials = Self::default();
        let counters = (0..).zip(&task.variables).filter(|(_, variable)| variable.is_counter);
        counters.for_each(|(variable, _)| potentials.consider(task, structure, variable));
        potentials.raise(task, |_| false, work);
        let is_large =
            |potential: &&Potential| potential.is_spent && potential.per_unit > 0.0 && !potential.is_charged(task);
        let large: Vec<u32> = potentials.list.iter().filter(is_large).map(|potential| potential.variable).collect();
        for set in 1..1 << large.len().min(Self::MAX_SURPLUS_CLASSES) {
            let is_free = |variable| {
                large.binary_search(&variable).is_ok_and(|place| set >> (place % Self::MAX_SURPLUS_CLASSES) & 1 == 1)
            };
            let surplus = potentials.surplus(task, is_free, work);
            potentials.surpluses.push(surplus);
        }
        potentials.list.retain(|potential| potential.per_unit > 0.0);
        potentials.gains.clear();
        potentials
    }

    fn surplus(&self, task: &SearchTask, is_free: impl Fn(u32) -> bool, work: &mut u64) -> SurplusPotentials {
        let mut other = Self { list: self.list.clone(), gains: self.gains.clone(), ..Self::default() };
        other.raise(task, is_free, work);
        let charged = other.list.iter().zip(&self.list).filter(|(_, potential)| potential.is_charged(task));
        let costs = other.reduced.iter().copied().zip(self.reduced.iter().copied());
        let pairs = charged.map(|(there, here)| (there.per_unit, here.per_unit)).chain(costs);
        let share =
            pairs.filter(|&(_, here)| here > 0.0).fold(1.0, |share: f64, (there, here)| share.min(there / here));
        other.list.retain(|potential| potential.per_unit > 0.0);
        SurplusPotentials { list: other.list, share }
    }

    /// The bound for a state, given a bound `rest` on its reduced costs and charged leftovers.
    #[inline]
    pub(super) fn bound(&self, task: &SearchTask, state: &[u64], rest: f64, work: &mut u64) -> f64 {
        *work += (self.list.len() * (1 + self.surpluses.len())) as u64 / 4;
        self.surpluses.iter().fold(rest + missing(&self.list, task, state), |best, surplus| {
            let bound = rest * surplus.share + missing(&surplus.list, task, state);
            if bound > best { bound } else { best }
        })
    }

    /// Lists a counter if the goal asks for it or an operator spends it.
    fn consider(&mut self, task: &SearchTask, structure: &TaskStructure, variable: u32) {
        let goal = task.goal.iter().find(|need| need.variable == variable);
        let (sign, target) = match goal {
            Some(need) if task.variables[variable as usize].get(&task.start) > need.max => (-1, need.max),
            _ => (1, goal.map_or(0, |need| need.min)),
        };
        let gain = |operator| {
            let [low, high] =
                structure.extremes(task, operator, variable).map(|(before, after)| sign * (after - before));
            (operator, low.max(high) as f64)
        };
        let gains: Vec<(u32, f64)> = structure.changers[variable].iter().copied().map(gain).collect();
        let is_spent = gains.iter().any(|&(_, gain)| gain < 0.0);
        if is_spent || goal.is_some() {
            let granularity = gains
                .iter()
                .fold(0, |granularity, &(_, gain)| greatest_common_divisor(granularity, gain.abs() as i64))
                .max(1);
            self.list.push(Potential { variable, sign, target, per_unit: 0.0, granularity, is_spent });
            self.gains.push(gains);
        }
    }

    /// Raises each potential that is not free, in turn, as far as the reduced costs of its producers allow.
    fn raise(&mut self, task: &SearchTask, is_free: impl Fn(u32) -> bool, work: &mut u64) {
        self.reduced.clone_from(&task.costs.each);
        self.list.iter_mut().for_each(|potential| potential.per_unit = 0.0);
        for _ in 0..Self::ROUNDS {
            let mut rose = false;
            for (potential, gains) in
                self.list.iter_mut().zip(&self.gains).filter(|(potential, _)| !is_free(potential.variable))
            {
                *work += 1 + gains.len() as u64;
                let producers = gains.iter().filter(|&&(_, gain)| gain > 0.0);
                let room = producers.map(|&(operator, gain)| self.reduced[operator as usize] / gain).reduce(f64::min);
                let Some(rise) = room.filter(|&rise| rise > potential.per_unit * 1e-9 && rise < 1e200) else {
                    continue;
                };
                for &(operator, gain) in gains {
                    let before = self.reduced[operator as usize];
                    let worth = rise * gain;
                    // A remainder that is only rounding error must become 0, or it would decide the `share` of the
                    // surplus potentials.
                    let reduced = before - worth;
                    self.reduced[operator as usize] = if reduced > before * 1e-12 { reduced } else { 0.0 };
                }
                (potential.per_unit, rose) = (potential.per_unit + rise, true);
            }
            if !rose {
                break;
            }
        }
    }
}

impl Potential {
    /// Whether pattern databases charge for what is left over. They cover too few values of a large counter to do so.
    pub(super) fn is_charged(&self, task: &SearchTask) -> bool {
        self.is_spent && !task.variables[self.variable as usize].is_large()
    }

    #[inline]
    fn missing(&self, task: &SearchTask, state: &[u64]) -> i64 {
        self.sign * (self.target - task.variables[self.variable as usize].get(state))
    }

    /// The least that the gains of the rest of a plan add up to.
    #[inline]
    fn least_gain(&self, task: &SearchTask, state: &[u64]) -> i64 {
        match self.missing(task, state) {
            missing if self.is_spent => missing,
            missing if self.granularity == 1 || missing <= 0 => missing.max(0),
            missing => (missing + self.granularity - 1) / self.granularity * self.granularity,
        }
    }

    /// The value of what is left over in a state where the goal holds.
    pub(super) fn left_over(&self, task: &SearchTask, state: &[u64]) -> f64 {
        self.per_unit * -self.missing(task, state) as f64
    }
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

/// The value of what is missing in a state. It is negative if stocks are worth more.
#[inline]
fn missing(potentials: &[Potential], task: &SearchTask, state: &[u64]) -> f64 {
    potentials.iter().fold(0.0, |sum, potential| {
        let worth = potential.per_unit * potential.least_gain(task, state) as f64;
        // Large terms may cancel, so each is lowered by more than its rounding error to keep the sum admissible.
        sum + worth - worth.abs() * 1e-13
    })
}
