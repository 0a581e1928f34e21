//! A pattern database: a cost for each combination of the values of a few variables.

use crate::state::BitField;
use crate::task::SearchTask;

/// It covers only a window of a large counter's values. One last entry, of cost 0, stands for all states outside the
/// windows.
#[derive(Clone, Debug, Default)]
pub(super) struct PatternDatabase {
    /// Each variable, with its stride in `costs`.
    strides: Vec<(BitField, u64)>,
    /// Each large counter, with the first value of its window and their number.
    windows: Vec<(BitField, u64, u64)>,
    /// The offset that the windows' first values add to an index.
    origin: u64,
    /// The index for states outside the windows.
    pub outside: usize,
    /// By index, once filled.
    pub costs: Vec<f64>,
}

impl PatternDatabase {
    /// A table for these variables, with no costs yet.
    pub(super) fn new(task: &SearchTask, pattern: &[u32]) -> Self {
        let mut table = Self { outside: 1, ..Self::default() };
        for variable in pattern.iter().map(|&variable| &task.variables[variable as usize]) {
            let (first, values) = variable.window(&task.start);
            let stride = table.outside as u64;
            table.strides.push((variable.field, stride));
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
    pub(super) fn index_of(&self, state: &[u64]) -> usize {
        if self.windows.iter().any(|&(field, first, values)| field.get(state).wrapping_sub(first) >= values) {
            return self.outside;
        }
        let add =
            |place: u64, &(field, stride): &(BitField, u64)| place.wrapping_add(field.get(state).wrapping_mul(stride));
        self.strides.iter().fold(self.origin.wrapping_neg(), add) as usize
    }

    #[inline]
    pub(super) fn get(&self, state: &[u64]) -> f64 {
        self.costs[self.index_of(state)]
    }

    pub(super) fn bytes(&self) -> u64 {
        self.costs.len() as u64 * 8
    }
}
