//! Checks the orders that a scenario gives.

use warband::def::OrName;
use warband::loader::Problems;
use warband::{Key, Problem};

use super::compile::number;
use super::{Quantity, ScriptCompiler};
use crate::def::GivenOrderDef;

#[derive(Debug)]
pub(crate) struct GivenOrder {
    pub(crate) name: String,
    /// In the order of [`Key::ALL`].
    pub(crate) keys: Vec<Option<Quantity>>,
    pub(crate) priority: Option<f32>,
    pub(crate) queue: bool,
}

impl ScriptCompiler<'_> {
    pub(super) fn orders(&mut self, defs: &[OrName<GivenOrderDef>], problems: &mut Problems) -> Vec<GivenOrder> {
        self.each("orders", defs, problems, |this, def, problems| this.order(def, problems))
    }

    fn order(&mut self, def: &GivenOrderDef, problems: &mut Problems) -> GivenOrder {
        if !self.specs.orders.contains_key(&def.order) {
            problems.report(Problem::unknown("order", &def.order, self.specs.orders.keys().map(String::as_str)));
        }
        let keys = Key::ALL.into_iter().zip([&def.target, &def.item, &def.place, &def.amount]);
        GivenOrder {
            name: def.order.clone(),
            keys: keys.map(|(key, formula)| self.optional(key.name(), formula, key.type_of(), problems)).collect(),
            priority: def.priority.map(|priority| number("priority", priority, 0.001..=1e9, problems) as f32),
            queue: def.queue,
        }
    }
}
