//! Chooses the sets of variables that are worth a table.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::prices::Prices;
use crate::task::{Outline, Task};

/// Grows patterns outwards from the goal's variables and the resources, along what depends on what.
#[derive(Clone, Debug, Default)]
pub(super) struct Patterns {
    pub seeds: Vec<u32>,
    is_goal: Vec<bool>,
    /// By variable: whether it is a counter that is spent and has a price, which stands in for it in other patterns.
    is_resource: Vec<bool>,
}

impl Patterns {
    /// The distance of a variable that prices account for well enough. Those that they do not are at distance 1.
    const LOOSE: u32 = 1 << 10;

    pub(super) fn new(task: &Task, prices: &Prices) -> Self {
        let (mut is_goal, mut is_resource) = (vec![false; task.variables.len()], vec![false; task.variables.len()]);
        task.goal.iter().for_each(|need| is_goal[need.variable as usize] = true);
        prices.list.iter().for_each(|price| is_resource[price.variable as usize] = price.is_spent);
        let seeds =
            (0..task.variables.len() as u32).filter(|&v| is_goal[v as usize] || is_resource[v as usize]).collect();
        Self { seeds, is_goal, is_resource }
    }

    /// The variables nearest `seed` whose values have at most `room` combinations, sorted.
    /// With `tight`, only those that prices know nothing of.
    pub(super) fn grow(
        &self,
        task: &Task,
        outline: &Outline,
        seed: u32,
        room: u64,
        tight: bool,
        work: &mut u64,
    ) -> Vec<u32> {
        let values = |variable: u32| size(task, variable);
        let (mut pattern, mut room) = (Vec::new(), room);
        let mut distances = vec![u32::MAX; task.variables.len()];
        distances[seed as usize] = 0;
        *work += distances.len() as u64 / 32;
        let mut nearest = BinaryHeap::from([Reverse((0, values(seed), seed))]);
        while let Some(Reverse((distance, count, variable))) = nearest.pop().filter(|_| room > 1) {
            if distance > distances[variable as usize]
                || count > room
                || count == 1
                || (tight && distance >= Self::LOOSE)
            {
                continue;
            }
            pattern.push(variable);
            room /= count;
            *work += outline.changers[variable].len() as u64 * 2;
            for (neighbour, gap) in self.neighbours(task, outline, variable) {
                if distance + gap < distances[neighbour as usize] {
                    distances[neighbour as usize] = distance + gap;
                    nearest.push(Reverse((distance + gap, values(neighbour), neighbour)));
                }
            }
        }
        pattern.sort();
        pattern
    }

    /// What the operators that change a variable need, and the goals that it is spent on, each with its distance.
    fn neighbours(&self, task: &Task, outline: &Outline, variable: u32) -> impl Iterator<Item = (u32, u32)> {
        let gap = |is_tight| if is_tight { 1 } else { Self::LOOSE };
        outline.changers[variable].iter().flat_map(move |&operator| {
            let spends = self.is_resource[variable as usize]
                && outline.extremes(task, operator, variable).iter().all(|(before, after)| after <= before);
            let needed = outline.needs[operator].iter().map(|need| need.variable);
            let changed = outline.changes[operator].iter().map(|&(other, _)| other);
            let needed = needed.map(move |other| (other, gap(!spends && !self.is_resource[other as usize])));
            needed.chain(changed.map(move |other| (other, gap(spends && self.is_goal[other as usize]))))
        })
    }
}

/// The room that a variable takes in a table. A large counter counts for less than its values: no table says much
/// without it.
pub(super) fn size(task: &Task, variable: u32) -> u64 {
    const LARGE_COUNTER: u64 = 24;
    let variable = &task.variables[variable as usize];
    let (_, values) = variable.window(&task.start);
    if variable.is_large() { LARGE_COUNTER } else { values }
}
