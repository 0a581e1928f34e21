//! What specs and games say about products, resources and wants.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{OneOrMany, OrName};
use warband_expr::{ContextsDef, Formula};
use warband_utility::ConsiderationDef;

/// Declares the fields of a [`Recipe`], which a [`ProductDef`] begins with. A flattened struct would do that too, but
/// serde then loses the place of each error.
macro_rules! recipe_fields {
    ($($(#[$doc:meta])* pub $field:ident: $type:ty,)*) => {
        /// The part of a product that a game can give at run time.
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Recipe {
            $($(#[$doc])* pub $field: $type,)*
        }

        /// Something that a faction can buy: a unit, a building or a technology. In its expressions, `self` is the faction.
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        pub struct ProductDef {
            $($(#[$doc])* pub $field: $type,)*
            /// How many finished ones the faction has. By default, it counts those under its command that have the product's name as a tag.
            pub count: Option<Formula>,
            /// It can be bought only while this holds. Always by default.
            pub when: Option<Formula>,
            /// Where it is built. Without this, its order has no `place`.
            pub site: Option<SiteDef>,
            /// The order that its maker is given. `produce` by default.
            pub order: Option<String>,
        }

        impl ProductDef {
            /// The part of it that a game can replace.
            pub fn recipe(&self) -> Recipe {
                Recipe { $($field: self.$field.to_owned(),)* }
            }
        }
    };
}

recipe_fields! {
    /// How much of each resource it takes.
    pub cost: IndexMap<String, f32>,
    /// Seconds that it takes to make.
    pub time: f32,
    /// The tags of those who can make it. One of them is occupied meanwhile.
    pub maker: OneOrMany<String>,
    /// Whether its maker is gone afterwards, as a larva or an upgraded unit is.
    pub uses_up: bool,
    /// The products of which the faction must have one before it starts.
    pub requires: OneOrMany<String>,
    /// How much it adds to each resource, such as supply. It is bought unasked when that would run out.
    pub provides: IndexMap<String, f32>,
    /// The resources that it brings in or opens sources of. It is bought unasked when one of them dries up.
    pub income: OneOrMany<String>,
}

/// Where a building may stand.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SiteDef {
    /// The ContextFetchers of what to build near, in order of preference. By default it is built near its maker.
    pub near: OneOrMany<ContextsDef>,
    /// The cells on each side of its footprint, up to 256. 0 builds exactly on what `near` lists. 2 by default.
    pub size: u16,
    /// The open cells to leave all round it, up to 256. With 1 or more, it walls nothing in. 1 by default.
    pub margin: u16,
    /// How far from `near` it may be, in cells, up to 256. 16 by default.
    pub range: f32,
    /// A condition on the site, as `place`, and on what it is near, as `target`.
    #[serde(rename = "where")]
    pub filter: Option<Formula>,
}

impl Default for SiteDef {
    fn default() -> Self {
        Self { near: OneOrMany::default(), size: 2, margin: 1, range: 16.0, filter: None }
    }
}

/// How a faction runs its economy. In its expressions, `self` is the faction.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProductionDef {
    /// What it pays with. A bare expression stands for `{"stock": expression}`.
    pub resources: IndexMap<String, OrName<ResourceDef>>,
    /// What it wants to have. Ties go to the earlier.
    pub wants: IndexMap<String, WantDef>,
    /// Whether the game has already taken the price of what the maker `target` is making. By default the price is
    /// reserved until the maker's order ends.
    pub paid: Option<Formula>,
    /// Seconds between reviews. The end of a purchase brings one forward. 0.5 by default.
    pub period: f32,
}

impl Default for ProductionDef {
    fn default() -> Self {
        Self { resources: IndexMap::new(), wants: IndexMap::new(), paid: None, period: 0.5 }
    }
}

/// Something that products cost, and how it is gathered.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ResourceDef {
    /// How much of it is unspent. By default it is supply: what the faction's products provide, less what they cost.
    pub stock: Option<Formula>,
    /// The tag of those who gather it.
    pub workers: Option<String>,
    /// The ContextFetchers that list where they gather it.
    pub sources: OneOrMany<ContextsDef>,
    /// How many workers the source `target` has room for. No limit by default.
    pub capacity: Option<Formula>,
    /// The order that a worker is given. `gather` by default.
    pub order: Option<String>,
    /// What a build order expects to come in each second: for each worker if it is gathered, and otherwise in all.
    /// That is the recent income by default, for a resource that is not gathered.
    pub yields: Option<Formula>,
}

impl From<&str> for ResourceDef {
    fn from(stock: &str) -> Self {
        Self { stock: Some(stock.into()), ..Self::default() }
    }
}

/// A number of products that a faction wants to have, and how much it wants them.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WantDef {
    /// A product, or several with each one's share of `count`.
    pub products: OrName<SharesDef>,
    /// How many it wants in all, with those that it has. 1 by default.
    #[serde(default)]
    pub count: Option<Formula>,
    /// What its score against other wants is multiplied by, 0 or more. 1 by default.
    #[serde(default)]
    pub priority: Option<f32>,
    /// The factors of its score. Nothing is bought for a want that scores 0.
    #[serde(default)]
    pub considerations: Vec<OrName<ConsiderationDef>>,
    /// Whether to plan the build order that meets it soonest, with any further workers and makers that help.
    #[serde(default)]
    pub soonest: bool,
}

/// Products, each with an expression for its share. Only the ratios of the shares count.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SharesDef(pub IndexMap<String, Formula>);

impl From<&str> for SharesDef {
    fn from(product: &str) -> Self {
        Self([(product.to_owned(), 1.0.into())].into())
    }
}
