//! Fuses steps that can always wait, such as opening a door, with the steps that need them.
//!
//! Some cheapest plan takes each such step just before its first use. So the search need never try one on the off
//! chance, which removes every combination of doors opened for nothing.

use super::{Need, Outline, Task, Variable};
use crate::domain::Change;
use crate::lists::{FIRST_ROOM, Lists};

/// One operator of the fused task, in terms of the operators before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fused {
    pub enabler: Option<u32>,
    pub main: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Free,
    /// Its only effect is a value that it can always wait to set.
    Enabler,
    /// It needs such a value. No operator needs two, since only one step can come just before it.
    User,
}

/// With more ways to set one value, checking them costs more than it tends to save.
const MOST_ENABLERS: usize = 8;

/// The operators of the fused task, or `None` if no step can wait.
pub(super) fn fuse(task: &Task, outline: &Outline) -> Option<Vec<Fused>> {
    let operators = 0..task.operators.len() as u32;
    let mut enablers = Vec::with_capacity(operators.len());
    enablers.extend(operators.clone().filter_map(|at| Some((sole_value(task, outline, at)?, at))));
    enablers.sort_unstable_by_key(|&(need, at)| (need.variable, need.min, at));
    let values: Vec<&[(Need, u32)]> =
        enablers.chunk_by(|a, b| a.0 == b.0).filter(|ways| ways.len() <= MOST_ENABLERS).collect();
    let users = find_users(task, outline, &values);
    let mut fusing =
        Fusing { task, outline, roles: vec![Role::Free; operators.len()], pairs: Vec::with_capacity(FIRST_ROOM) };
    (0..).zip(&values).for_each(|(value, enablers)| fusing.try_value(enablers, &users[value]));
    let kept =
        operators.filter(|&at| fusing.roles[at as usize] != Role::Enabler).map(|main| Fused { enabler: None, main });
    (!fusing.pairs.is_empty()).then(|| {
        fusing.pairs.extend(kept);
        fusing.pairs
    })
}

/// For each value, the operators that need it. The values are sorted.
fn find_users(task: &Task, outline: &Outline, values: &[&[(Need, u32)]]) -> Lists<u32> {
    let mut of_variable = vec![0..0; task.variables.len()];
    for (place, ways) in values.iter().enumerate() {
        let range = &mut of_variable[ways[0].0.variable as usize];
        *range = if range.end == 0 { place } else { range.start }..place + 1;
    }
    let mut uses = Vec::with_capacity(outline.needs.items().len());
    for operator in 0..outline.needs.len() as u32 {
        for need in &outline.needs[operator] {
            let range = of_variable[need.variable as usize].clone();
            let found = values[range.clone()].binary_search_by_key(&need.min, |ways| ways[0].0.min);
            uses.extend(found.ok().map(|place| ((range.start + place) as u32, operator)));
        }
    }
    let mut users = Lists::default();
    users.group(values.len(), uses.iter().copied());
    users
}

/// The value that an operator sets, if it does nothing else, and can do it from any other value.
fn sole_value(task: &Task, outline: &Outline, operator: u32) -> Option<Need> {
    let [(variable, Change::Set(value))] = outline.changes[operator] else { return None };
    let Variable { is_counter, max, .. } = task.variables[variable as usize];
    let is_travel = max > 1 && outline.needs[operator].iter().any(|need| need.variable == variable);
    (!is_counter && !is_travel).then_some(Need { variable, min: value, max: value })
}

struct Fusing<'a> {
    task: &'a Task,
    outline: &'a Outline,
    roles: Vec<Role>,
    pairs: Vec<Fused>,
}

impl Fusing<'_> {
    /// Fuses the enablers of one value with its users, if each enabler can wait for each user.
    fn try_value(&mut self, enablers: &[(Need, u32)], users: &[u32]) {
        let mut all = enablers.iter().map(|(_, enabler)| enabler).chain(users);
        if self.task.goal.contains(&enablers[0].0) || !all.all(|&operator| self.roles[operator as usize] == Role::Free)
        {
            return;
        }
        let before = self.pairs.len();
        for &main in users {
            let first = self.pairs.len();
            for &(value, early) in enablers {
                let late =
                    enablers.iter().map(|&(_, late)| late).find(|&late| self.stands_in(late, early, main, value));
                let pair = Fused { enabler: late, main };
                if late.is_none() {
                    return self.pairs.truncate(before);
                } else if !self.pairs[first..].contains(&pair) {
                    self.pairs.push(pair);
                }
            }
        }
        enablers.iter().for_each(|&(_, enabler)| self.roles[enabler as usize] = Role::Enabler);
        users.iter().for_each(|&user| self.roles[user as usize] = Role::User);
    }

    /// Whether, in any plan that sets `value` by `early` for `user`, `late` can do it just before `user` for no more.
    fn stands_in(&self, late: u32, early: u32, user: u32, value: Need) -> bool {
        let (needs, costs) = (&self.outline.needs, &self.task.costs.each);
        let holds = |need: &Need| match needs[user].iter().find(|other| other.variable == need.variable) {
            _ if need.variable == value.variable => *need != value,
            Some(users) => users == need,
            None => needs[early].contains(need) && self.is_lasting(need),
        };
        costs[late as usize] <= costs[early as usize] && needs[late].iter().all(holds)
    }

    /// Whether nothing undoes a condition.
    fn is_lasting(&self, need: &Need) -> bool {
        let keeps = |&operator: &u32| self.outline.changes[operator].contains(&(need.variable, Change::Set(need.min)));
        self.outline.changers[need.variable].iter().all(keeps)
    }
}
