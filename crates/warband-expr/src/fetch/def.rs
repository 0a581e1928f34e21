use std::fmt;

use schemars::JsonSchema;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::{ArgsDef, BindingDef, Formula};

/// The keys that every fetcher takes.
pub(super) const KEYS: &[&str] =
    &["fetch", "of", "around", "within", "where", "nearest", "as", "each", "target", "item", "place", "amount"];

/// Where an ActionTemplate's contexts come from: a ContextFetcher, and what to keep of its list.
///
/// Any other key is an argument of the fetcher. A bare name stands for `{"fetch": name}`.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
#[schemars(extend("type" = ["object", "string"]))]
pub struct ContextsDef {
    /// The fetcher's name. `self` gives the agent as the only target. With none, the keys below make one context.
    pub fetch: Option<String>,
    /// Whose list it is. The agent's own by default.
    pub of: Option<Formula>,
    /// The position that `within` and `nearest` measure from. The agent's own by default.
    pub around: Option<Formula>,
    /// Keeps contexts no farther than this, in world units.
    pub within: Option<Formula>,
    /// Keeps contexts for which this holds.
    #[schemars(rename = "where")]
    pub filter: Option<Formula>,
    /// Keeps this many of those that are left, nearest first. 1 or more.
    pub nearest: Option<u32>,
    /// Another name for `target`, such as `door`. `item` moves each target to that key.
    #[schemars(rename = "as")]
    pub alias: Option<String>,
    /// Keys to compute for each context. One for which a key comes out missing is dropped.
    #[schemars(flatten)]
    pub keys: BindingDef,
    /// A fetcher to run for each context, whose keys are added to it: every item with every target.
    pub each: Option<Box<ContextsDef>>,
    /// The fetcher's own arguments.
    #[schemars(flatten)]
    pub args: ArgsDef,
}

impl ContextsDef {
    /// The names that this gives `target`.
    pub fn aliases(&self) -> impl Iterator<Item = String> + '_ {
        let chain = std::iter::successors(Some(self), |def| def.each.as_deref());
        chain.filter_map(|def| def.alias.clone()).filter(|alias| alias != "item")
    }
}

impl From<&str> for ContextsDef {
    fn from(fetcher: &str) -> Self {
        Self { fetch: Some(fetcher.to_owned()), ..Self::default() }
    }
}

struct ContextsVisitor;

impl<'de> Visitor<'de> for ContextsVisitor {
    type Value = ContextsDef;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a fetcher, or an object with `fetch`")
    }

    fn visit_str<E: Error>(self, fetcher: &str) -> Result<ContextsDef, E> {
        Ok(fetcher.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<ContextsDef, A::Error> {
        let mut def = ContextsDef::default();
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "fetch" => def.fetch = map.next_value()?,
                "of" => def.of = map.next_value()?,
                "around" => def.around = map.next_value()?,
                "within" => def.within = map.next_value()?,
                "where" => def.filter = map.next_value()?,
                "nearest" => def.nearest = map.next_value()?,
                "as" => def.alias = map.next_value()?,
                "each" => def.each = map.next_value()?,
                "target" => def.keys.target = map.next_value()?,
                "item" => def.keys.item = map.next_value()?,
                "place" => def.keys.place = map.next_value()?,
                "amount" => def.keys.amount = map.next_value()?,
                _ => drop(def.args.insert(key, map.next_value()?)),
            }
        }
        Ok(def)
    }
}

impl<'de> Deserialize<'de> for ContextsDef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContextsVisitor)
    }
}
