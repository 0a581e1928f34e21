//! Fuses steps that can always wait, such as opening a door, with the steps that need them.
//!
//! There is always a cheapest plan that takes each such step just before its first use. So the search never needs to
//! try one speculatively, which prunes every combination of doors opened for nothing.

use super::{SearchTask, TaskStructure, Variable, VariableBound};
use crate::domain::FactChange;
use crate::lists::{FIRST_ROOM, FlatLists};

/// One operator of the fused task, as the original operators that it stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fused {
    pub enabler: Option<u32>,
    pub main: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum FusionRole {
    Free,
    /// Its only effect sets a value, and can always be postponed until that value is needed.
    Enabler,
    /// It needs such a value. No operator needs two, since only one step can come just before it.
    User,
}

/// With more ways to set one value, checking them costs more than it tends to save.
const MAX_ENABLERS: usize = 8;

/// The operators of the fused task, or `None` if no step can wait.
pub(super) fn fuse(task: &SearchTask, structure: &TaskStructure) -> Option<Vec<Fused>> {
    let operators = 0..task.operators.len() as u32;
    let mut enablers = Vec::with_capacity(operators.len());
    enablers.extend(operators.clone().filter_map(|at| Some((sole_value(task, structure, at)?, at))));
    enablers.sort_unstable_by_key(|&(need, at)| (need.variable, need.min, at));
    let values: Vec<&[(VariableBound, u32)]> =
        enablers.chunk_by(|a, b| a.0 == b.0).filter(|ways| ways.len() <= MAX_ENABLERS).collect();
    let users = find_users(task, structure, &values);
    let mut fusing = Fusing {
        task,
        structure,
        roles: vec![FusionRole::Free; operators.len()],
        pairs: Vec::with_capacity(FIRST_ROOM),
    };
    (0..).zip(&values).for_each(|(value, enablers)| fusing.try_value(enablers, &users[value]));
    let kept = operators
        .filter(|&at| fusing.roles[at as usize] != FusionRole::Enabler)
        .map(|main| Fused { enabler: None, main });
    (!fusing.pairs.is_empty()).then(|| {
        fusing.pairs.extend(kept);
        fusing.pairs
    })
}

/// For each value, the operators that need it. The values are sorted.
fn find_users(task: &SearchTask, structure: &TaskStructure, values: &[&[(VariableBound, u32)]]) -> FlatLists<u32> {
    let mut of_variable = vec![0..0; task.variables.len()];
    for (place, ways) in values.iter().enumerate() {
        let range = &mut of_variable[ways[0].0.variable as usize];
        *range = if range.end == 0 { place } else { range.start }..place + 1;
    }
    let mut uses = Vec::with_capacity(structure.needs.items().len());
    for operator in 0..structure.needs.len() as u32 {
        for need in &structure.needs[operator] {
            let range = of_variable[need.variable as usize].clone();
            let found = values[range.clone()].binary_search_by_key(&need.min, |ways| ways[0].0.min);
            uses.extend(found.ok().map(|place| ((range.start + place) as u32, operator)));
        }
    }
    let mut users = FlatLists::default();
    users.group(values.len(), uses.iter().copied());
    users
}

/// The value that an operator sets, if it does nothing else, and can do it from any other value.
fn sole_value(task: &SearchTask, structure: &TaskStructure, operator: u32) -> Option<VariableBound> {
    let [(variable, FactChange::Set(value))] = structure.changes[operator] else { return None };
    let Variable { is_counter, max, .. } = task.variables[variable as usize];
    let is_travel = max > 1 && structure.needs[operator].iter().any(|need| need.variable == variable);
    (!is_counter && !is_travel).then_some(VariableBound { variable, min: value, max: value })
}

struct Fusing<'a> {
    task: &'a SearchTask,
    structure: &'a TaskStructure,
    roles: Vec<FusionRole>,
    pairs: Vec<Fused>,
}

impl Fusing<'_> {
    /// Fuses the enablers of one value with its users, if each enabler can wait for each user.
    fn try_value(&mut self, enablers: &[(VariableBound, u32)], users: &[u32]) {
        let mut all = enablers.iter().map(|(_, enabler)| enabler).chain(users);
        if self.task.goal.contains(&enablers[0].0)
            || !all.all(|&operator| self.roles[operator as usize] == FusionRole::Free)
        {
            return;
        }
        let before = self.pairs.len();
        for &main in users {
            let first = self.pairs.len();
            for &(value, early) in enablers {
                let late =
                    enablers.iter().map(|&(_, late)| late).find(|&late| self.can_replace(late, early, main, value));
                let pair = Fused { enabler: late, main };
                if late.is_none() {
                    return self.pairs.truncate(before);
                } else if !self.pairs[first..].contains(&pair) {
                    self.pairs.push(pair);
                }
            }
        }
        enablers.iter().for_each(|&(_, enabler)| self.roles[enabler as usize] = FusionRole::Enabler);
        users.iter().for_each(|&user| self.roles[user as usize] = FusionRole::User);
    }

    /// Whether, in any plan in which `early` sets `value` for `user`, `late` can set it just before `user` at no higher
    /// cost.
    fn can_replace(&self, late: u32, early: u32, user: u32, value: VariableBound) -> bool {
        let needs = &self.structure.needs;
        let costs = &self.task.costs.each;
        let holds = |need: &VariableBound| match needs[user].iter().find(|other| other.variable == need.variable) {
            _ if need.variable == value.variable => *need != value,
            Some(users) => users == need,
            None => needs[early].contains(need) && self.is_lasting(need),
        };
        costs[late as usize] <= costs[early as usize] && needs[late].iter().all(holds)
    }

    /// Whether nothing undoes a condition.
    fn is_lasting(&self, need: &VariableBound) -> bool {
        let keeps =
            |&operator: &u32| self.structure.changes[operator].contains(&(need.variable, FactChange::Set(need.min)));
        self.structure.changers[need.variable].iter().all(keeps)
    }
}
