//! What a scenario file holds. Each field is a key of the JSON.

mod agent_effects;
mod map;
mod number;
mod orders;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband::Type;
use warband::def::{Formula, OneOrMany, OrName};
use warband::space::Terrain;

pub use self::agent_effects::{FeelDef, NoiseDef, RegardDef, SendDef};
pub use self::map::{LandscapeDef, MapDef, PlaceDef};
pub use self::number::Number;
pub use self::orders::GivenOrderDef;

/// Attributes and their values, worked out with the entity as `self`. One may read another. `null` is no value.
pub type AttributesDef = IndexMap<String, Option<Formula>>;

/// A world that uses specs. Its `params` and its inline specs, under `define`, are taken out before this is read.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScenarioDef {
    /// What it shows, for people.
    pub description: String,
    /// Spec files and folders, relative to this file.
    pub specs: OneOrMany<String>,
    /// The root of every random number. 1 by default.
    pub seed: Option<u64>,
    /// Ticks a second, from 1 to 1,000. 30 by default.
    pub rate: Option<Number>,
    /// How long it runs, in ticks.
    pub ticks: Option<Number>,
    /// How long it runs, in seconds. 60 by default.
    pub duration: Option<Number>,
    /// The ground. Open, 100 by 100, by default.
    pub map: Option<MapDef>,
    /// Positions that expressions can name.
    pub places: IndexMap<String, PlaceDef>,
    /// The types of attributes whose values do not tell.
    pub attributes: IndexMap<String, Type>,
    /// Kinds of unit and object. A brain or object of the specs that is not listed is a kind with no attributes.
    pub kinds: IndexMap<String, KindDef>,
    /// Sides or factions: entities that expressions can name.
    pub sides: IndexMap<String, SideDef>,
    /// Who is there at the start.
    pub spawns: Vec<SpawnDef>,
    /// What happens later.
    pub events: Vec<EventDef>,
    /// Outcomes, each with its condition. The first that holds ends the run.
    pub end: IndexMap<String, OrName<EndDef>>,
    /// Numbers to report at the end.
    pub metrics: IndexMap<String, Formula>,
    /// What must hold for the run to pass.
    pub expect: Vec<ExpectationDef>,
}

/// A kind of unit or object.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct KindDef {
    /// An earlier kind whose brain or object and attributes it starts from.
    pub extends: Option<String>,
    /// Its brain in the specs. By default it has the brain or object of its own name.
    pub brain: Option<String>,
    /// Its object in the specs.
    pub object: Option<String>,
    /// What each of them starts with.
    pub attributes: AttributesDef,
}

/// A side or faction. Its `side` is itself.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SideDef {
    /// Its kind, if it has a brain.
    pub kind: Option<String>,
    /// Its position, if it has one.
    pub at: Option<Formula>,
    /// Attributes that replace or add to its kind's.
    pub attributes: AttributesDef,
}

/// Entities to make.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpawnDef {
    /// Their kind.
    pub kind: String,
    /// How many, rounded to the nearest. 1 by default.
    #[serde(default)]
    pub count: Option<Number>,
    /// Where: a place, `[x, y]` in world units, or any position. Without it they have no position.
    #[serde(default)]
    pub at: Option<Formula>,
    /// A kind, in place of `at`: they are shared out evenly among those of that kind, of their own side if they have one.
    #[serde(default)]
    pub around: Option<String>,
    /// The radius over which they are spread, in world units, on ground that is connected to `at`.
    #[serde(default)]
    pub scatter: Option<Formula>,
    /// Their side.
    #[serde(default)]
    pub side: Option<String>,
    /// What expressions call it, if there is only one.
    #[serde(default)]
    pub name: Option<String>,
    /// Their owner in the chain of command, such as `side` or a named squad.
    #[serde(default)]
    pub owner: Option<Formula>,
    /// The orders that each of them starts with, one after another.
    #[serde(default)]
    pub orders: OneOrMany<OrName<GivenOrderDef>>,
    /// Attributes that replace or add to the kind's.
    #[serde(default)]
    pub attributes: AttributesDef,
    /// The levels that their needs start at.
    #[serde(default)]
    pub needs: IndexMap<String, Formula>,
    /// Traits in place of those that they would roll.
    #[serde(default)]
    pub traits: IndexMap<String, Formula>,
}

/// Something that happens at a time, or when a condition holds.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EventDef {
    /// The earliest time, in seconds. 0 by default.
    pub at: Option<Number>,
    /// The latest time, in seconds.
    pub until: Option<Number>,
    /// What must hold as well.
    pub when: Option<Formula>,
    /// Seconds after which it can happen again. Without it, it happens once.
    pub every: Option<Number>,
    /// The most times that it happens, with `every`.
    pub times: Option<Number>,
    /// What happens, in order.
    #[serde(rename = "do")]
    pub effects: OneOrMany<EffectDef>,
}

/// What an event does.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum EffectDef {
    /// Makes entities.
    Spawn(Box<SpawnDef>),
    /// Removes entities.
    Despawn(OrName<WhoDef>),
    /// Removes entities, and counts them as having died.
    Kill(OrName<WhoDef>),
    /// Sets attributes.
    Set {
        /// Whose.
        who: OrName<WhoDef>,
        /// The new values, all worked out before any is set.
        attributes: AttributesDef,
    },
    /// Gives orders, as a player would.
    Order {
        /// To whom.
        who: OrName<WhoDef>,
        /// The orders, one after another.
        orders: OneOrMany<OrName<GivenOrderDef>>,
    },
    /// Takes back all the orders that entities hold.
    Withdraw(OrName<WhoDef>),
    /// Gives entities another owner.
    Assign {
        /// Whom.
        who: OrName<WhoDef>,
        /// Their owner, with each as `self`.
        owner: Formula,
    },
    /// Walls cells up.
    Block(CellsDef),
    /// Makes cells open ground.
    Open(CellsDef),
    /// Sets needs and traits.
    Feel(FeelDef),
    /// Makes a noise.
    Noise(NoiseDef),
    /// Sends a message.
    Send(SendDef),
    /// Changes an attitude.
    Regard(RegardDef),
}

/// Whom an effect is for. A bare text is the `id`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WhoDef {
    /// One entity, such as a named one. Without it, all of them.
    pub id: Option<Formula>,
    /// Only those for which this holds, with each as `self`.
    #[serde(rename = "where")]
    pub filter: Option<Formula>,
    /// At most this many, drawn at random.
    pub limit: Option<Number>,
}

impl From<&str> for WhoDef {
    fn from(id: &str) -> Self {
        Self { id: Some(id.into()), ..Self::default() }
    }
}

/// A box of cells.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CellsDef {
    /// Its middle.
    pub at: Formula,
    /// Its columns and rows. One cell by default.
    #[serde(default)]
    pub size: Option<[Number; 2]>,
    /// What to cover it with, instead of wall or open ground.
    #[serde(default)]
    pub terrain: Option<Terrain>,
}

/// When a run ends. A bare text is the `when`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndDef {
    /// The condition.
    pub when: Formula,
    /// Seconds between checks. Every tick by default.
    #[serde(default)]
    pub every: Option<Number>,
}

impl From<&str> for EndDef {
    fn from(when: &str) -> Self {
        Self { when: when.into(), every: None }
    }
}

/// Something that must hold. Give one of `always`, `eventually` and `at_end`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExpectationDef {
    /// What reports call it. Its expression by default.
    pub name: Option<String>,
    /// Must hold after every tick.
    pub always: Option<Formula>,
    /// Must hold after some tick.
    pub eventually: Option<Formula>,
    /// Must hold when the run ends.
    pub at_end: Option<Formula>,
    /// The time from which it is checked, in seconds.
    pub from: Option<Number>,
    /// The last time at which it is checked, in seconds: the deadline of `eventually`.
    pub until: Option<Number>,
    /// Seconds between checks. Every tick by default.
    pub every: Option<Number>,
}
