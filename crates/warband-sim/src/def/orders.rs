//! The orders that a scenario gives.

use schemars::JsonSchema;
use serde::Deserialize;
use warband::def::Formula;

use super::Number;

/// An order that the scenario gives, as a player would. In its expressions, `self` is the receiver.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GivenOrderDef {
    /// Its name in the specs.
    pub order: String,
    /// The `target` of its context.
    #[serde(default)]
    pub target: Option<Formula>,
    /// The `item` of its context.
    #[serde(default)]
    pub item: Option<Formula>,
    /// The `place` of its context.
    #[serde(default)]
    pub place: Option<Formula>,
    /// The `amount` of its context.
    #[serde(default)]
    pub amount: Option<Formula>,
    /// A priority in place of its own, above 0.
    #[serde(default)]
    pub priority: Option<Number>,
    /// Whether it waits behind the receiver's orders, instead of replacing them. All but the first of a list do.
    #[serde(default)]
    pub queue: bool,
}

impl From<&str> for GivenOrderDef {
    fn from(order: &str) -> Self {
        Self { order: order.to_owned(), ..Self::default() }
    }
}
