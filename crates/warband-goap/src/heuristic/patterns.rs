//! Chooses the patterns: the sets of variables that pattern databases are built for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::potentials::Potentials;
use crate::task::{SearchTask, TaskStructure};

/// Grows patterns outwards from the goal's variables and the resources, along the causal graph.
#[derive(Clone, Debug, Default)]
pub(super) struct Patterns {
    pub seeds: Vec<u32>,
    is_goal: Vec<bool>,
    /// By variable: whether it is a counter that is spent and has a potential. Other patterns can leave it out, since
    /// the potential accounts for it.
    is_resource: Vec<bool>,
}

impl Patterns {
    /// The distance of a variable that the potentials account for well enough. Other neighbours are at distance 1.
    const LOOSE: u32 = 1 << 10;

    pub(super) fn new(task: &SearchTask, potentials: &Potentials) -> Self {
        let (mut is_goal, mut is_resource) = (vec![false; task.variables.len()], vec![false; task.variables.len()]);
        task.goal.iter().for_each(|need| is_goal[need.variable as usize] = true);
        potentials.list.iter().for_each(|potential| is_resource[potential.variable as usize] = potential.is_spent);
        let seeds =
            (0..task.variables.len() as u32).filter(|&v| is_goal[v as usize] || is_resource[v as usize]).collect();
        Self { seeds, is_goal, is_resource }
    }

    /// The variables nearest `seed` whose values have at most `room` combinations, sorted. With `tight`, it takes only
    /// those that the potentials do not account for.
    pub(super) fn grow(
        &self,
        task: &SearchTask,
        structure: &TaskStructure,
        seed: u32,
        room: u64,
        tight: bool,
        work: &mut u64,
    ) -> Vec<u32> {
        let values = |variable: u32| size(task, variable);
        let mut pattern = Vec::new();
        let mut room = room;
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
            *work += structure.changers[variable].len() as u64 * 2;
            for (neighbour, gap) in self.neighbours(task, structure, variable) {
                if distance + gap < distances[neighbour as usize] {
                    distances[neighbour as usize] = distance + gap;
                    nearest.push(Reverse((distance + gap, values(neighbour), neighbour)));
                }
            }
        }
        pattern.sort();
        pattern
    }

    /// A variable's neighbours in the causal graph, each with its distance: the other variables that its operators need
    /// or change.
    fn neighbours(
        &self,
        task: &SearchTask,
        structure: &TaskStructure,
        variable: u32,
    ) -> impl Iterator<Item = (u32, u32)> {
        let gap = |is_tight| if is_tight { 1 } else { Self::LOOSE };
        structure.changers[variable].iter().flat_map(move |&operator| {
            let spends = self.is_resource[variable as usize]
                && structure.extremes(task, operator, variable).iter().all(|(before, after)| after <= before);
            let needed = structure.needs[operator].iter().map(|need| need.variable);
            let changed = structure.changes[operator].iter().map(|&(other, _)| other);
            let needed = needed.map(move |other| (other, gap(!spends && !self.is_resource[other as usize])));
            needed.chain(changed.map(move |other| (other, gap(spends && self.is_goal[other as usize]))))
        })
    }
}

/// The factor by which a variable counts towards a pattern's size. A large counter counts for fewer values than it has,
/// because a pattern without it would give poor estimates.
pub(super) fn size(task: &SearchTask, variable: u32) -> u64 {
    const LARGE_COUNTER: u64 = 24;
    let variable = &task.variables[variable as usize];
    let (_, values) = variable.window(&task.start);
    if variable.is_large() { LARGE_COUNTER } else { values }
}
