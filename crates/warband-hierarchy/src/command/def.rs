use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{OneOrMany, OrName};
use warband_expr::{ContextsDef, Formula};
use warband_utility::ConsiderationDef;

/// How a squad or faction keeps its members organised. In its conditions, `self` is the squad.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CommandDef {
    /// The kinds of squad that it forms from its own members whenever it can, the earlier first.
    pub raises: OneOrMany<OrName<RaiseDef>>,
    /// Whom a squad of this kind is made of.
    pub composition: OneOrMany<PostDef>,
    /// How far it looks for recruits and for a squad to merge with, in world units: an expression that does not read
    /// `self`. No limit by default.
    pub within: Option<Formula>,
    /// While this holds, it fills the gaps in its composition. Always by default.
    pub reinforce: Formula,
    /// While this holds, it joins the nearest squad of its kind and owner that has room. Never by default.
    pub merge: Formula,
    /// The most members that a merger may leave it with. By default what its composition adds up to, or no limit.
    pub room: Option<u32>,
    /// When this holds, it splits into two halves. Never by default.
    pub split: Formula,
    /// When this holds, its members go back to its owner. Never by default.
    pub disband: Formula,
    /// How it chooses a leader. Without this, it has one only if the game names one.
    pub leader: Option<LeaderDef>,
    /// The roles that it shares out among its members.
    pub roles: IndexMap<String, SquadRoleDef>,
    /// The targets that it shares out among its members.
    pub targets: Option<TargetsDef>,
    /// What it and its members tell each other of what they remember. Nothing by default.
    pub share: Option<ShareDef>,
    /// How much better a new role or target must be for a member to change, 0 or more. 0.25 by default.
    pub margin: f32,
    /// Seconds between reviews of all this. A change of members brings one forward. 1 by default.
    pub period: f32,
}

impl Default for CommandDef {
    fn default() -> Self {
        Self {
            raises: OneOrMany::default(),
            composition: OneOrMany::default(),
            within: None,
            reinforce: true.into(),
            merge: false.into(),
            room: None,
            split: false.into(),
            disband: false.into(),
            leader: None,
            roles: IndexMap::new(),
            targets: None,
            share: None,
            margin: 0.25,
            period: 1.0,
        }
    }
}

/// A kind of squad that a commander forms of its own accord. A bare name stands for `{"kind": name}`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RaiseDef {
    /// The squad's brain, which must have a `composition`.
    pub kind: String,
    /// The most squads of this kind that the commander wants. No limit by default.
    #[serde(default)]
    pub limit: Option<Formula>,
}

impl From<&str> for RaiseDef {
    fn from(kind: &str) -> Self {
        Self { kind: kind.to_owned(), limit: None }
    }
}

/// One line of a squad's composition.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PostDef {
    /// The tag or kind of those who can fill it.
    pub tag: String,
    /// How many it wants, 1 or more.
    pub count: u32,
    /// The fewest with which a squad is formed, from 0 to `count`. `count` by default.
    #[serde(default)]
    pub least: Option<u32>,
    /// How good a recruit is, with `self` as the recruit. One that scores 0 is never taken.
    #[serde(default)]
    pub considerations: Vec<OrName<ConsiderationDef>>,
}

/// How a squad chooses its leader.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LeaderDef {
    /// How good a leader a member would be, with `self` as the member. One that scores 0 never leads.
    pub considerations: Vec<OrName<ConsiderationDef>>,
    /// Seconds for which the squad goes without a leader after losing one.
    pub succession: f32,
}

/// A role in a squad.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SquadRoleDef {
    /// How many members have it, with `self` as the squad. Without this, it is for any who have no counted role.
    pub count: Option<Formula>,
    /// What its score is multiplied by, above 0. 1 by default.
    pub priority: Option<f32>,
    /// How well a member suits it, with `self` as the member. One that scores 0 never has it.
    pub considerations: Vec<OrName<ConsiderationDef>>,
}

/// How a squad shares out targets.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetsDef {
    /// The ContextFetchers that list the targets, with `self` as the squad.
    pub contexts: OneOrMany<ContextsDef>,
    /// How well a member suits a target, with `self` as the member. A pair that scores 0 is never made.
    #[serde(default)]
    pub considerations: Vec<OrName<ConsiderationDef>>,
    /// How much power a target takes, such as `target.health`, with `self` as the squad. 1 by default.
    #[serde(default)]
    pub need: Option<Formula>,
    /// How much power a member brings, with `self` as the member. 1 by default.
    #[serde(default)]
    pub power: Option<Formula>,
}

/// How knowledge passes between a commander and its members. What is told keeps its age, and so goes stale.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShareDef {
    /// Whether members tell the commander. They do by default.
    pub up: bool,
    /// Whether the commander tells its members. It does by default.
    pub down: bool,
    /// Whether they tell only of those who were hostile when noticed.
    pub only_hostile: bool,
    /// A member is told only of what was this near to it, in world units. No limit by default.
    pub within: Option<f32>,
    /// Seconds between tellings. 1 by default.
    pub period: f32,
}

impl Default for ShareDef {
    fn default() -> Self {
        Self { up: true, down: true, only_hostile: false, within: None, period: 1.0 }
    }
}
