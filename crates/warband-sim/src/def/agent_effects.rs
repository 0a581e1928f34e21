//! Effects on agents' needs, traits, hearing, messages and attitudes.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband::def::{Formula, OrName};

use super::WhoDef;

/// Sets needs and traits, with each agent as `self`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FeelDef {
    /// Whose.
    pub who: OrName<WhoDef>,
    /// New levels of needs.
    #[serde(default)]
    pub needs: IndexMap<String, Formula>,
    /// New values of traits.
    #[serde(default)]
    pub traits: IndexMap<String, Formula>,
}

/// A noise, for senses of hearing.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoiseDef {
    /// What it is.
    pub name: String,
    /// Where it is made.
    pub at: Formula,
    /// How far it carries, in world units.
    pub range: Formula,
    /// Who makes it.
    #[serde(default)]
    pub source: Option<Formula>,
}

/// A message. Its expressions have each receiver as `self`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendDef {
    /// Who gets it.
    pub to: OrName<WhoDef>,
    /// Its topic.
    pub topic: String,
    /// Who sends it.
    #[serde(default)]
    pub from: Option<Formula>,
    /// The entity that it is about.
    #[serde(default)]
    pub about: Option<Formula>,
    /// The position that it is about.
    #[serde(default)]
    pub place: Option<Formula>,
    /// The number that it carries.
    #[serde(default)]
    pub amount: Option<Formula>,
}

/// Changes an attitude. Between two sides it changes both ways.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RegardDef {
    /// Whose attitude.
    pub who: OrName<WhoDef>,
    /// The entity or side that it is about.
    pub to: Formula,
    /// From -1, hostile, to 1, friendly.
    pub attitude: Formula,
}
