//! A cost for each combination of the values of a few variables.

use crate::state::Field;
use crate::task::Task;

/// Of a large counter it covers only a window. One last place, which costs 0, stands for all states outside.
#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    /// Each variable, with what a unit of it adds to the place in `costs`.
    digits: Vec<(Field, u64)>,
    /// Each large counter, with the first value of its window and their number.
    windows: Vec<(Field, u64, u64)>,
    /// What the windows' first values add to a place.
    origin: u64,
    /// The place for states outside the windows.
    pub outside: usize,
    /// By place, once filled.
    pub costs: Vec<f64>,
}

impl Table {
    /// A table for these variables, with no costs yet.
    pub(super) fn new(task: &Task, pattern: &[u32]) -> Self {
        let mut table = Self { outside: 1, ..Self::default() };
        for variable in pattern.iter().map(|&variable| &task.variables[variable as usize]) {
            let ((first, values), stride) = (variable.window(&task.start), table.outside as u64);
            table.digits.push((variable.field, stride));
            table.windows.extend(variable.is_large().then_some((variable.field, first, values)));
            table.origin = table.origin.wrapping_add(first.wrapping_mul(stride));
            table.outside *= values as usize;
        }
        table
    }

    pub(super) fn has_windows(&self) -> bool {
        !self.windows.is_empty()
    }

    #[inline]
    pub(super) fn place(&self, state: &[u64]) -> usize {
        if self.windows.iter().any(|&(field, first, values)| field.get(state).wrapping_sub(first) >= values) {
            return self.outside;
        }
        let add =
            |place: u64, &(field, stride): &(Field, u64)| place.wrapping_add(field.get(state).wrapping_mul(stride));
        self.digits.iter().fold(self.origin.wrapping_neg(), add) as usize
    }

    #[inline]
    pub(super) fn get(&self, state: &[u64]) -> f64 {
        self.costs[self.place(state)]
    }

    pub(super) fn bytes(&self) -> u64 {
        self.costs.len() as u64 * 8
    }
}
