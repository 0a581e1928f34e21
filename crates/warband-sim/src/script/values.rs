//! The attributes that an entity starts with, and the order in which they are worked out.

use super::{Quantity, Values};
use crate::game::{Attribute, Layout};

/// `changes`, and then those of `base` that they do not replace.
pub(crate) fn overlay(base: &[(Attribute, Quantity)], mut changes: Values) -> Values {
    let is_kept = |(attribute, _): &&(Attribute, Quantity)| changes.iter().all(|(changed, _)| changed != attribute);
    let kept: Values = base.iter().filter(is_kept).cloned().collect();
    changes.extend(kept);
    changes
}

/// Puts each value after those that it names, so that the order of keys in a file does not matter.
pub(super) fn in_order_of_need(values: Values, layout: &Layout) -> Values {
    let (mut waiting, mut ordered) = (values, Values::new());
    while let Some(&(first, _)) = waiting.first() {
        settle(first, &mut waiting, &mut ordered, layout);
    }
    ordered
}

fn settle(attribute: Attribute, waiting: &mut Values, ordered: &mut Values, layout: &Layout) {
    let Some(index) = waiting.iter().position(|&(other, _)| other == attribute) else { return };
    let value = waiting.remove(index);
    if let Quantity::Read { text, .. } = &value.1 {
        let words = text.split(|letter: char| !(letter.is_alphanumeric() || letter == '_'));
        words.filter_map(|word| layout.find(word)).for_each(|(named, _)| settle(named, waiting, ordered, layout));
    }
    ordered.push(value);
}
