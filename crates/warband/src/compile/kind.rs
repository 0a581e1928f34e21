//! Kinds of brain and of object.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use warband_behavior::BodyDef;
use warband_core::{Name, Problem, Problems, Schedule};
use warband_expr::Vocabulary;
use warband_utility::{ActionSet, TemplateId};
use warband_world::{Channel, Kind, KindId, Rules};

use super::{ActionDef, SpecsDef};

/// A kind of brain or of object.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct KindDef {
    /// What fetchers, adverts and relations know it by, besides its own name.
    pub tags: Vec<String>,
    /// The actions and sets that a brain always has. Ties go to the earlier.
    pub actions: Vec<String>,
    /// The goals that a brain pursues of its own accord. Ties go to the earlier.
    pub goals: Vec<String>,
    /// Seconds between a brain's decisions. 0 is every tick. 0.5 by default.
    pub think: Option<f32>,
    /// Chooses by weight among the actions that score within this share of the best, from 0 to 1. 0 takes the best.
    pub near_best: f32,
    /// What it runs every tick, as an action of priority 1 that has the kind's name.
    #[serde(rename = "do")]
    pub body: Option<BodyDef>,
    /// Its own defaults for variables.
    pub variables: warband_expr::ArgsDef,
    /// The kit entries that it begins with, and how many of each.
    pub kit: indexmap::IndexMap<String, u32>,
    /// Its senses.
    pub senses: Vec<String>,
    /// How much it remembers, and for how long.
    pub memory: warband_brain::MemoryDef,
    /// Its needs.
    pub needs: Vec<String>,
    /// Its personality: numbers that each agent rolls once.
    pub traits: indexmap::IndexMap<String, warband_brain::Span>,
    /// How it regards those who are not of its own side.
    pub attitudes: warband_brain::AttitudesDef,
    /// Its inbox.
    pub inbox: warband_brain::InboxDef,
    /// How a brain's think period follows its stress. With none, the period is fixed.
    pub pace: Option<warband_brain::PaceDef>,
    /// Actions that cross a brain's mind now and then.
    pub impulses: Option<warband_brain::ImpulsesDef>,
    /// Whether an object's position, footprint and side stay as they are while it is spawned. Searches then need not read them
    /// in every tick.
    pub still: bool,
    /// The actions that it offers to others, which makes it a SmartObject.
    pub adverts: warband_core::OneOrMany<warband_objects::AdvertDef>,
    /// The fetchers that list what it carries or is made of, whose `carried` adverts it is offered.
    pub carries: warband_core::OneOrMany<warband_expr::ContextsDef>,
    /// How it moves under the stock motions.
    pub motion: warband_behavior::MotionDef,
    /// How it organises its members, if it is a squad or a faction.
    pub command: Option<warband_hierarchy::CommandDef>,
    /// How it makes war, truce and alliance with the others that have this, if it is a faction.
    pub diplomacy: Option<warband_brain::DiplomacyDef>,
    /// What it wants to have and what it pays with, if it runs an economy.
    pub production: Option<warband_hierarchy::ProductionDef>,
}

impl KindDef {
    pub(super) fn as_action(&self) -> Option<ActionDef> {
        let body = Some(self.body.clone()?);
        Some(ActionDef { body, period: Some(0.0), repeat: true, margin: 0.0, backoff: 0.0, ..ActionDef::default() })
    }
}

/// A kind, and where it is defined.
#[derive(Clone, Copy)]
pub(super) struct KindEntry<'d> {
    pub(super) id: KindId,
    pub(super) section: &'static str,
    pub(super) name: &'d str,
    pub(super) def: &'d KindDef,
}

impl KindEntry<'_> {
    pub(super) fn is_brain(&self) -> bool {
        self.section == "brains"
    }

    /// Runs `check` at this definition.
    pub(super) fn at<T>(&self, problems: &mut Problems, check: impl FnOnce(&mut Problems) -> T) -> T {
        problems.rooted(vec![self.section.into(), self.name.into()], check)
    }
}

impl SpecsDef {
    /// Every kind but [`KindId::NONE`], in order of id.
    pub(super) fn kinds(&self) -> impl Iterator<Item = KindEntry<'_>> {
        let sections = [("brains", &self.brains), ("objects", &self.objects)].into_iter();
        let all = sections.flat_map(|(section, kinds)| kinds.iter().map(move |(name, def)| (section, name, def)));
        all.zip(1..).map(|((section, name, def), id)| KindEntry { id: KindId(id), section, name, def })
    }
}

pub(super) fn declare(specs: &SpecsDef, vocabulary: &mut Vocabulary, _: &mut Problems) {
    vocabulary.list("kind", specs.kinds().map(|kind| kind.name));
    vocabulary.list("tag", specs.kinds().flat_map(|kind| kind.def.tags.iter().map(String::as_str).chain([kind.name])));
}

pub(super) fn compile_all(specs: &SpecsDef, rules: &mut Rules, problems: &mut Problems) {
    for entry in specs.kinds() {
        let kind = entry.at(problems, |problems| compile(entry, rules, problems));
        rules.add_kind(kind);
    }
}

fn compile(entry: KindEntry<'_>, rules: &Rules, problems: &mut Problems) -> Kind {
    let KindEntry { name, def, .. } = entry;
    if rules.kind_named(Name::new(name)).is_some() {
        problems.report(Problem::new(format!("a brain is also named `{name}`")));
    }
    if !entry.is_brain() && (!def.actions.is_empty() || def.think.is_some()) {
        problems.report(Problem::new("an object chooses no actions").help("move it to `brains`"));
    }
    if def.still && (entry.is_brain() || def.body.is_some() || def.motion.separation > 0.0) {
        let help = "a kind that acts, or that others keep their distance from, is read in every tick";
        problems.report_at(
            "still",
            Problem::new("only an object with no `do` and no `separation` can be `still`").help(help),
        );
    }
    problems.in_range("near_best", def.near_best, 0.0, 1.0);
    let mut actions = rules.resolve("actions", &def.actions, problems);
    actions.extend(def.body.as_ref().and(rules.group(Name::new(name))).unwrap_or_default());
    let think = match entry.is_brain() {
        true => Some(rules.ticks("think", def.think.unwrap_or(0.5), problems).max(1)),
        false => def.body.as_ref().map(|_| Schedule::NEVER),
    };
    let tags = [name].into_iter().chain(def.tags.iter().map(String::as_str)).map(Name::new).collect();
    let senses = def.senses.iter().map(|sense| Name::new(sense)).collect();
    Kind { name: name.to_owned(), tags, senses, think, is_still: def.still, actions, ..Kind::default() }
}

/// Plans the batches of each kind that decides, once its actions have all their factors.
pub(super) fn prepare_all(specs: &SpecsDef, rules: &mut Rules) {
    for KindEntry { id, def, .. } in specs.kinds() {
        let mut by_channel = BTreeMap::<Channel, Vec<TemplateId>>::new();
        for &template in rules.kind(id).actions.iter().filter(|&&template| !rules.action(template).step_only) {
            by_channel.entry(rules.action(template).channel).or_default().push(template);
        }
        let set = |actions: &[TemplateId]| ActionSet::new(&rules.templates, &rules.program, actions, def.near_best);
        let kind = &mut rules.kinds[id.index()];
        kind.sets = by_channel.into_iter().map(|(channel, actions)| (channel, set(&actions))).collect();
        kind.no_actions = kind.think.map(|_| set(&[]));
    }
}
