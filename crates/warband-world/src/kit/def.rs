//! Items and status effects, as files write them and once they are checked.

use hashbrown::HashMap;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Name, OneOrMany, Problem, Problems, Tick};

use crate::{ByKind, KindId, Rules};

/// Something that an entity can carry or be under: an item, a status effect or a timer.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct KitDef {
    /// The actions, sets and senses that its holder has.
    pub gives: OneOrMany<String>,
    /// The actions, sets and senses that its holder lacks, whatever else gives or offers them.
    pub blocks: OneOrMany<String>,
    /// Seconds that it lasts when it is granted, above 0. With none, it lasts until it is revoked.
    pub seconds: Option<f32>,
}

/// A checked [`KitDef`], with sets spelt out as their actions.
#[derive(Clone)]
pub(super) struct KitEntry {
    pub(super) gives: Vec<Name>,
    pub(super) blocks: Vec<Name>,
    pub(super) lasts: Option<Tick>,
}

#[derive(Clone, Default)]
pub(super) struct KitDefs {
    pub(super) entries: HashMap<Name, KitEntry>,
    /// What each kind begins with, and how many.
    pub(super) by_kind: ByKind<Vec<(Name, u32)>>,
}

impl KitDefs {
    pub(super) fn compile(defs: &IndexMap<String, KitDef>, rules: &mut Rules, problems: &mut Problems) -> Self {
        let entries = defs.iter().map(|(name, def)| {
            let id = rules.lasting_name(name);
            let entry = problems.at(name, |problems| entry(name, def, defs, rules, problems));
            if let Some(lasts) = entry.lasts {
                rules.keep_time(id, "seconds", lasts.into());
            }
            (id, entry)
        });
        Self { entries: entries.collect(), by_kind: ByKind::default() }
    }

    #[inline]
    pub(super) fn of_kind(&self, kind: KindId) -> &[(Name, u32)] {
        &self.by_kind[kind]
    }
}

fn entry(name: &str, def: &KitDef, all: &IndexMap<String, KitDef>, rules: &Rules, problems: &mut Problems) -> KitEntry {
    if rules.group(Name::new(name)).is_some() {
        problems.report(Problem::new(format!("an action or set is also named `{name}`")));
    }
    if def.seconds == Some(0.0) {
        problems.report_at("seconds", Problem::new("`seconds` must be above 0"));
    }
    let find = |name: &String| match all.get(name) {
        Some(other) if !(other.gives.is_empty() && other.blocks.is_empty()) => {
            Err(Problem::new(format!("`{name}` itself gives or blocks things")).help("name those things here"))
        }
        _ => rules.program.vocabulary().name(super::Kit::CATEGORY, name),
    };
    let [gives, blocks] = [("gives", &def.gives), ("blocks", &def.blocks)].map(|(key, names)| {
        names.iter().filter_map(|name| problems.take(key, find(name))).flat_map(|name| members(name, rules)).collect()
    });
    KitEntry { gives, blocks, lasts: def.seconds.map(|seconds| rules.ticks("seconds", seconds, problems)) }
}

/// The names of a set's actions, or else the name itself.
pub(super) fn members(name: Name, rules: &Rules) -> impl Iterator<Item = Name> + '_ {
    let group = rules.group(name);
    group.into_iter().flatten().map(|&action| rules.action(action).name).chain(group.is_none().then_some(name))
}
