//! The attributes that an entity starts with, and the order in which they are worked out.

use super::{AttributeValues, Quantity};
use crate::game::{Attribute, AttributeLayout};

/// `changes`, and then those of `base` that they do not replace.
pub(crate) fn overlay(base: &[(Attribute, Quantity)], mut changes: AttributeValues) -> AttributeValues {
    let is_kept = |(attribute, _): &&(Attribute, Quantity)| changes.iter().all(|(changed, _)| changed != attribute);
    let kept: AttributeValues = base.iter().filter(is_kept).cloned().collect();
    changes.extend(kept);
    changes
}

/// Puts each value after those that it names, so that the order of keys in a file does not matter.
pub(super) fn in_dependency_order(values: AttributeValues, layout: &AttributeLayout) -> AttributeValues {
    let mut waiting = values;
    let mut ordered = AttributeValues::new();
    while let Some(&(first, _)) = waiting.first() {
        push_after_dependencies(first, &mut waiting, &mut ordered, layout);
    }
    ordered
}

fn push_after_dependencies(
    attribute: Attribute,
    waiting: &mut AttributeValues,
    ordered: &mut AttributeValues,
    layout: &AttributeLayout,
) {
    let Some(index) = waiting.iter().position(|&(other, _)| other == attribute) else { return };
    let value = waiting.remove(index);
    if let Quantity::Read { text, .. } = &value.1 {
        let words = text.split(|letter: char| !(letter.is_alphanumeric() || letter == '_'));
        words
            .filter_map(|word| layout.find(word))
            .for_each(|(named, _)| push_after_dependencies(named, waiting, ordered, layout));
    }
    ordered.push(value);
}
