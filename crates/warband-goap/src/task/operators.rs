//! Actions compiled to a few operations on packed words.

use std::ops::Range;

use super::{Variable, VariableBound};
use crate::domain::FactChange;
use crate::lists::{FIRST_ROOM, FlatLists};
use crate::state::BitField;

/// Finds the operators that apply in a state, and applies them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Operators {
    list: Vec<Operator>,
    tests: Vec<RangeTest>,
    edits: Vec<Edit>,
    /// The variables that index the operators, each with its first list in `buckets`. It is empty until `index` is
    /// called.
    keys: Vec<(BitField, u32)>,
    /// The operators that need each value of a key. List 0 has those with no key.
    buckets: FlatLists<u32>,
}

/// Most operators touch only the first word, and need nothing but these four numbers.
#[derive(Clone, Debug)]
struct Operator {
    mask: u64,
    bits: u64,
    keep: u64,
    add: u64,
    tests: Range<u32>,
    edits: Range<u32>,
}

/// `least <= word & mask <= least + span`, with all of them shifted into place.
#[derive(Clone, Copy, Debug)]
struct RangeTest {
    word: u32,
    mask: u64,
    least: u64,
    span: u64,
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    Patch { word: u32, keep: u64, add: u64 },
    Clamp { field: BitField, amount: i64, max: i64 },
}

impl Operators {
    /// With no more than this many operators, testing them all is quicker than an index.
    const MAX_UNINDEXED: usize = 24;

    pub(crate) fn clear(&mut self) {
        self.list.clear();
        self.tests.clear();
        self.edits.clear();
        self.keys.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub(crate) fn push(
        &mut self,
        variables: &[Variable],
        needs: impl Iterator<Item = VariableBound>,
        changes: impl Iterator<Item = (u32, FactChange)>,
    ) {
        let (first_test, first_edit) = (self.tests.len() as u32, self.edits.len() as u32);
        let mut mask = 0;
        let mut bits = 0;
        let mut keep = u64::MAX;
        let mut add = 0u64;
        needs.for_each(|VariableBound { variable, min, max }| {
            let BitField { word, shift, mask: ones } = variables[variable as usize].field;
            let least = (min as u64) << shift;
            let span = ((max - min) as u64) << shift;
            if word == 0 && span == 0 {
                (mask, bits) = (mask | ones << shift, bits | least);
            } else {
                self.tests.push(RangeTest { word, mask: ones << shift, least, span });
            }
        });
        changes.for_each(|(variable, change)| {
            let Variable { field, max, clamp, .. } = variables[variable as usize];
            let (kept, added) = match change {
                FactChange::Set(value) => (!(field.mask << field.shift), (value as u64) << field.shift),
                FactChange::Add(amount) if clamp => return self.edits.push(Edit::Clamp { field, amount, max }),
                // The preconditions leave room, so nothing carries into a neighbour.
                FactChange::Add(amount) => (u64::MAX, (amount as u64) << field.shift),
            };
            if field.word == 0 {
                (keep, add) = (keep & kept, add.wrapping_add(added));
            } else {
                self.edits.push(Edit::Patch { word: field.word, keep: kept, add: added });
            }
        });
        let (tests, edits) = (first_test..self.tests.len() as u32, first_edit..self.edits.len() as u32);
        self.list.reserve(if self.list.is_empty() { FIRST_ROOM } else { 1 });
        self.list.push(Operator { mask, bits, keep, add, tests, edits });
    }

    /// Indexes each operator by the value that it needs of its variable with the most values. `needs` has a list for
    /// each operator.
    pub(crate) fn index(&mut self, variables: &[Variable], needs: &FlatLists<VariableBound>) {
        if self.len() <= Self::MAX_UNINDEXED {
            return;
        }
        let mut first_list = vec![0; variables.len()];
        let mut lists = 1;
        let mut places = Vec::with_capacity(self.len());
        for operator in 0..self.len() as u32 {
            let exact = needs[operator].iter().filter(|need| !variables[need.variable as usize].is_counter);
            let key =
                exact.max_by_key(|need| (variables[need.variable as usize].max, std::cmp::Reverse(need.variable)));
            let list = key.map_or(0, |need| {
                let variable = &variables[need.variable as usize];
                let first = &mut first_list[need.variable as usize];
                if *first == 0 {
                    *first = lists;
                    self.keys.push((variable.field, lists));
                    lists += variable.max as u32 + 1;
                }
                *first + need.min as u32
            });
            places.push((list, operator));
        }
        self.buckets.group(lists as usize, places.into_iter());
    }

    /// Writes the operators that apply at the front of `found`, which has room for all. Returns their number, and the
    /// work done.
    #[inline]
    pub(crate) fn applicable(&self, state: &[u64], found: &mut [u32]) -> (usize, u64) {
        let first = state[0];
        let mut count = 0;
        let mut tried = self.keys.len() * 2;
        let mut consider = |number: u32, operator: &Operator| {
            found[count] = number;
            count += usize::from(first & operator.mask == operator.bits);
            tried += 1;
        };
        if self.keys.is_empty() {
            (0..).zip(&self.list).for_each(|(number, operator)| consider(number, operator));
        } else {
            for list in self.keys.iter().map(|&(field, first)| first + field.get(state) as u32).chain([0]) {
                self.buckets[list].iter().for_each(|&number| consider(number, &self.list[number as usize]));
            }
        }
        if !self.tests.is_empty() {
            tried += count * 3;
            for place in 0..std::mem::take(&mut count) {
                found[count] = found[place];
                count += usize::from(self.passes_tests(&self.list[found[place] as usize], state));
            }
        }
        (count, tried as u64 / 8)
    }

    #[inline]
    pub(crate) fn applies(&self, number: u32, state: &[u64]) -> bool {
        let operator = &self.list[number as usize];
        state[0] & operator.mask == operator.bits && self.passes_tests(operator, state)
    }

    #[inline]
    fn passes_tests(&self, operator: &Operator, state: &[u64]) -> bool {
        let tests = &self.tests[operator.tests.start as usize..operator.tests.end as usize];
        tests.iter().fold(true, |all, test| {
            all & ((state[test.word as usize] & test.mask).wrapping_sub(test.least) <= test.span)
        })
    }

    /// Writes the state that follows `state` into `next`.
    #[inline]
    pub(crate) fn apply(&self, number: u32, state: &[u64], next: &mut [u64]) {
        let operator = &self.list[number as usize];
        if state.len() > 1 {
            next.copy_from_slice(state);
        }
        next[0] = (state[0] & operator.keep).wrapping_add(operator.add);
        for edit in operator.edits.clone() {
            match self.edits[edit as usize] {
                Edit::Patch { word, keep, add } => next[word as usize] = (next[word as usize] & keep).wrapping_add(add),
                Edit::Clamp { field, amount, max } => {
                    field.set(next, (field.get(state) as i64 + amount).clamp(0, max) as u64);
                }
            }
        }
    }
}
