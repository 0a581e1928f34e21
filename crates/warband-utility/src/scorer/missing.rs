use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::TemplateId;

/// How often a consideration's input was missing.
///
/// This is for diagnostics. Pruned candidates are not counted, so the count depends on how agents were batched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Missing {
    /// The template.
    pub template: TemplateId,
    /// The consideration's place in the template's definition.
    pub consideration: u32,
    /// How many candidates, at least, scored 0 for it.
    pub count: u64,
}

#[derive(Debug, Default)]
pub(super) struct MissingCounts(HashMap<(TemplateId, u32), u64>);

impl MissingCounts {
    /// Counts missing inputs. Those of a gate are ignored, since a gate is not a consideration that the designer wrote.
    #[cold]
    pub(super) fn add(&mut self, template: TemplateId, consideration: Option<u32>, count: u32) {
        if let Some(consideration) = consideration {
            *self.0.entry((template, consideration)).or_default() += u64::from(count);
        }
    }

    /// A callback that counts the missing inputs of one template.
    #[inline]
    pub(super) fn of(&mut self, template: TemplateId) -> impl FnMut(Option<u32>, u32) {
        move |consideration, count| self.add(template, consideration, count)
    }

    pub(super) fn has(&self, template: TemplateId, consideration: Option<u32>) -> bool {
        consideration.is_some_and(|consideration| self.0.contains_key(&(template, consideration)))
    }
}

pub(super) fn take_all<'a>(tallies: impl Iterator<Item = &'a mut MissingCounts>) -> Vec<Missing> {
    let mut sums = BTreeMap::new();
    for (key, count) in tallies.filter(|counts| !counts.0.is_empty()).flat_map(|counts| counts.0.drain()) {
        *sums.entry(key).or_default() += count;
    }
    sums.into_iter().map(|((template, consideration), count)| Missing { template, consideration, count }).collect()
}
