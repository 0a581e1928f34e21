use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Problem, Problems};
use warband_world::Rules;

use super::table::AttitudeTable;

/// How one entity regards another. Each stands for a range of the number `attitude`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attitude {
    /// From -1 to -0.5.
    Hostile,
    /// Between the other two.
    #[default]
    Neutral,
    /// From 0.5 to 1.
    Friendly,
}

impl Attitude {
    pub(crate) const ALL: [Self; 3] = [Self::Hostile, Self::Neutral, Self::Friendly];

    /// The attitude that a number from -1 to 1 stands for.
    #[inline]
    pub fn of(number: f32) -> Self {
        match number {
            ..=-0.5 => Self::Hostile,
            0.5.. => Self::Friendly,
            _ => Self::Neutral,
        }
    }

    /// Its name in files.
    pub const fn name(self) -> &'static str {
        ["hostile", "neutral", "friendly"][self as usize]
    }

    pub(crate) fn named(name: Name) -> Option<Self> {
        const NAMES: [Name; 3] = [Name::new("hostile"), Name::new("neutral"), Name::new("friendly")];
        NAMES.iter().position(|&known| known == name).map(|index| Self::ALL[index])
    }
}

/// -1, 0 or 1.
impl From<Attitude> for f32 {
    fn from(attitude: Attitude) -> Self {
        f32::from(attitude as u8) - 1.0
    }
}

/// How a kind regards those who are not of its own side, by their tags.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AttitudesDef {
    /// The tags and kinds that it is hostile to.
    pub hostile: Vec<String>,
    /// Those that it is neutral to.
    pub neutral: Vec<String>,
    /// Those that it is friendly to.
    pub friendly: Vec<String>,
    /// How it regards anyone else who has a side. Neutral by default.
    pub other_sides: Attitude,
}

/// How a named side regards other named sides. They answer in kind, unless they say otherwise.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SideDef {
    /// The sides that it is at war with.
    pub hostile: Vec<String>,
    /// The sides that it leaves alone, whatever their tags.
    pub neutral: Vec<String>,
    /// The sides that it is allied with.
    pub friendly: Vec<String>,
}

/// A checked [`AttitudesDef`].
#[derive(Clone, Default)]
pub(super) struct KindAttitudes {
    /// By the other's kind. It is empty if no tags are listed.
    pub(super) by_kind: Vec<Option<Attitude>>,
    pub(super) other_sides: Attitude,
}

impl KindAttitudes {
    pub(super) fn compile(def: &AttitudesDef, rules: &Rules, problems: &mut Problems) -> Self {
        let tags = listed([&def.hostile, &def.neutral, &def.friendly], "tag", rules, problems);
        let towards = |kind: &warband_world::Kind| kind.tags.iter().find_map(|tag| tags.get(tag).copied());
        let by_kind = if tags.is_empty() { Vec::new() } else { rules.kinds.iter().map(towards).collect() };
        Self { by_kind, other_sides: def.other_sides }
    }
}

/// Checks the section `sides`.
pub(super) fn compile_sides(defs: &IndexMap<String, SideDef>, rules: &Rules, problems: &mut Problems) -> AttitudeTable {
    let mut stated = Vec::new();
    for (name, def) in defs {
        let others = problems.at(name, |p| listed([&def.hostile, &def.neutral, &def.friendly], "side", rules, p));
        stated.extend(others.into_iter().map(|(other, attitude)| (Entity::named(name), other.id(), attitude.into())));
    }
    let mut table = AttitudeTable::default();
    stated.iter().for_each(|&(side, other, number)| table.set(other, side, number));
    stated.iter().for_each(|&(side, other, number)| table.set(side, other, number));
    table
}

/// The names in the three lists, each with its attitude.
fn listed(lists: [&[String]; 3], category: &str, rules: &Rules, problems: &mut Problems) -> IndexMap<Name, Attitude> {
    let mut all = IndexMap::new();
    for (attitude, names) in Attitude::ALL.into_iter().zip(lists) {
        problems.at(attitude.name(), |problems| {
            for (index, name) in names.iter().enumerate() {
                let id = problems.take(index, rules.program.vocabulary().name(category, name));
                if let Some(other) = id.and_then(|id| all.insert(id, attitude)).filter(|&other| other != attitude) {
                    problems.report_at(index, Problem::new(format!("`{name}` is also listed as {}", other.name())));
                }
            }
        });
    }
    all
}
