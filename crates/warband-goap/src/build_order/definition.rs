//! What a user writes: resources, products and income, by name.

use std::collections::BTreeMap;

use warband_core::OneOrMany;

/// What can be made in a game, and how resources come in. Times are whole numbers in one unit, such as ticks.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, schemars::JsonSchema), serde(default, deny_unknown_fields))]
pub struct BuildRulesDef {
    /// The resources that are spent for good, such as gold.
    pub resources: Vec<String>,
    /// The resources that a product holds for as long as it exists, such as population.
    pub supply: Vec<String>,
    /// The units, buildings and technologies.
    pub products: BTreeMap<String, BuildProductDef>,
    /// The sources of resources. A free worker takes the first that has a place for it.
    pub income: Vec<BuildIncomeDef>,
}

/// A unit, a building or a technology.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, schemars::JsonSchema), serde(default, deny_unknown_fields))]
pub struct BuildProductDef {
    /// The resources and supply that it takes when it is started.
    pub cost: BTreeMap<String, u32>,
    /// How long it takes to make, from 1. Without a time it cannot be ordered, but only owned, provided or spawned.
    pub time: Option<u32>,
    /// The products that can make it. The first that is free does, and is busy until it is finished.
    pub maker: OneOrMany<String>,
    /// The products that must exist when it is started.
    pub requires: OneOrMany<String>,
    /// The products, besides its maker, that are busy until it is finished.
    pub occupies: BTreeMap<String, u32>,
    /// The free products that it takes for good when it is started, such as a larva or the unit that is upgraded.
    pub uses_up: BTreeMap<String, u32>,
    /// The supply, resources and other products that come with it when it is finished.
    pub provides: BTreeMap<String, u32>,
    /// The products that it stands in for, as an upgraded building does, everywhere but in `occupies` and `uses_up`.
    pub counts_as: OneOrMany<String>,
    /// What it makes unasked and for nothing.
    pub spawns: Option<BuildSpawnDef>,
}

/// A product that appears by itself, such as a larva at a hatchery.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, schemars::JsonSchema), serde(deny_unknown_fields))]
pub struct BuildSpawnDef {
    /// What appears. It has no fields of its own, and the oldest is used up first.
    pub product: String,
    /// The time from one to the next, from 1.
    pub every: u32,
    /// The most that one spawner holds, from 1 to 100. Its timer stands still while it is full.
    pub up_to: u32,
    /// The time from the spawner's finish to its first, from 1. `every` by default.
    pub first_after: Option<u32>,
}

/// A source of resources.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Deserialize, schemars::JsonSchema), serde(deny_unknown_fields))]
pub struct BuildIncomeDef {
    /// What one worker brings in one unit of time, from 0.000001 to 1,000,000, rounded to six decimal places.
    pub yields: BTreeMap<String, f64>,
    /// The product that works here whenever it is free. Without one, each place yields by itself.
    pub worker: Option<String>,
    /// The places that each of these products offers. If empty, there is room for every worker, or one place in all
    /// if there is no `worker`.
    #[cfg_attr(feature = "serde", serde(default))]
    pub at: BTreeMap<String, u32>,
}

/// One build order to find.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct BuildRequest {
    /// The world at time 0.
    #[cfg_attr(feature = "serde", serde(default))]
    pub start: BuildStart,
    /// The least that must be there at the end, of products, resources and free supply.
    pub goal: BTreeMap<String, u32>,
    /// An order to repair and improve, such as what is left of an earlier one.
    #[cfg_attr(feature = "serde", serde(default))]
    pub order: Vec<String>,
}

/// What a player has when an order begins.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
pub struct BuildStart {
    /// The resources in hand, and any supply that no product provides, from 0 to 1,000,000,000.
    pub stock: BTreeMap<String, f64>,
    /// The finished products, busy ones included. Those that are spawned, or were used up for `underway`, are left out.
    pub has: BTreeMap<String, u32>,
    /// What has been paid for and is being made.
    pub underway: Vec<BuildUnderway>,
    /// The spawners that are not full. The full ones hold the oldest products, and then these in their order.
    pub spawners: Vec<BuildSpawner>,
}

/// A product that is being made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct BuildUnderway {
    /// Its name.
    pub product: String,
    /// The time until it is finished.
    pub left: u32,
    /// Which of its makers is busy with it. By default, the first that is free.
    pub maker: Option<String>,
}

/// A spawner that is not full.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct BuildSpawner {
    /// The product that has the `spawns`, also if this one has since been upgraded.
    pub product: String,
    /// How many it holds.
    pub holds: u32,
    /// The time until its next.
    pub next_in: u32,
}
