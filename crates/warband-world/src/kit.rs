//! What an entity has now: its actions, senses, items and status effects.

mod def;
mod system;

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use warband_core::{BySlot, Entity, Name, Problem, Problems, Schedule, Slot, Tick, Type};
use warband_expr::{Accepts, Address, Context, Expr, Node, Program, Signature, Vocabulary, Word};
use warband_utility::TemplateId;

pub use self::def::KitDef;
use self::def::{KitDefs, KitEntry, members};
use crate::{Commit, Entities, KindId, Rules, SystemId};

const HAS: u32 = 0;
const COUNT_OF: u32 = 1;
const REMAINING: u32 = 2;

/// A change to an entity's kit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grant {
    /// Whose kit it is.
    pub of: Entity,
    /// The name of an action, a set, a sense or a kit entry.
    pub name: Name,
    /// How many. Of anything but a kit entry there is only ever one.
    pub count: u32,
    /// For how many ticks. With none, a grant lasts as long as its entry says, and a revocation for good.
    pub lasts: Option<Tick>,
}

/// How an entity differs from its kind in one thing.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Holding {
    name: Name,
    kind: HoldingKind,
    count: u32,
    until: Tick,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum HoldingKind {
    /// This many, in place of what the kind has.
    Owned,
    /// This many more, for a time.
    Timed,
    /// None at all, for a time.
    Withheld,
}

/// The system that holds each entity's kit, offers the actions that it adds and forbids those that it takes away.
#[derive(Clone, Default)]
pub struct Kit {
    defs: Arc<KitDefs>,
    /// How each entity differs from its kind.
    held: BySlot<Vec<Holding>>,
    /// When each timed grant or revocation ends, and whose it is.
    endings: BTreeSet<(Tick, Entity)>,
    /// The entities whose kit has changed since this tick began. The next tick has them in `changed`.
    changing: Vec<Entity>,
    changed: Vec<Entity>,
}

impl Kit {
    /// The category of the names that can be granted.
    pub const CATEGORY: &str = "action, set, sense or kit entry";

    /// Adds the inputs `has`, `count_of` and `remaining`, for these names.
    pub fn declare<'a>(names: impl IntoIterator<Item = &'a str>, vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["granted", "revoked", "expired", "regained", "kit_dropped", "kit_full"]);
        vocabulary.list(Self::CATEGORY, names);
        let inputs =
            [("has", HAS, Type::Bool), ("count_of", COUNT_OF, Type::Number), ("remaining", REMAINING, Type::Number)];
        for (name, index, gives) in inputs {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::Kit.source(), index, gives),
                |signature| {
                    signature.param("name", Accepts::name(Self::CATEGORY));
                },
            );
        }
    }

    /// Checks the kit entries. The actions must be compiled.
    pub fn compile(defs: &IndexMap<String, KitDef>, rules: &mut Rules, problems: &mut Problems) -> Self {
        Self { defs: Arc::new(KitDefs::compile(defs, rules, problems)), ..Self::default() }
    }

    /// Has a kind begin with so many of each of these kit entries.
    pub fn equip(&mut self, kind: KindId, counts: &IndexMap<String, u32>) {
        let by_kind = &mut Arc::make_mut(&mut self.defs).by_kind;
        if !counts.is_empty() {
            by_kind[kind] = counts.iter().map(|(name, &count)| (Name::new(name), count)).collect();
        }
    }

    /// For each of the names at `requires`, the expression that the agent has it.
    pub fn requirements(names: &[String], program: &mut Program, problems: &mut Problems) -> Vec<Expr> {
        let has = |name: &String| {
            let name = problems.take("requires", program.vocabulary().name(Self::CATEGORY, name)).unwrap_or_default();
            let agent = program.add(Node::Agent, Type::Id);
            let name = program.constant(name.into());
            program.add(Node::Relation(Address { source: SystemId::Kit.source(), index: HAS }, agent, name), Type::Bool)
        };
        names.iter().map(has).collect()
    }

    /// The id of a name that can be granted.
    pub fn find(name: &str, rules: &Rules) -> Result<Name, Problem> {
        rules.program.vocabulary().name(Self::CATEGORY, name)
    }

    /// Whether an entity has a sense now.
    #[inline]
    pub fn has_sense(&self, slot: Slot, name: Name, entities: &Entities) -> bool {
        if self.is_plain(slot, entities) {
            entities.kind(slot).senses.contains(&name)
        } else {
            self.count(slot, name, entities) > 0
        }
    }

    /// How many an entity has of something. It has a set if it has all of its actions.
    pub fn count_of(&self, slot: Slot, name: Name, entities: &Entities) -> u32 {
        members(name, entities.rules()).map(|name| self.count(slot, name, entities)).min().unwrap_or(0)
    }

    /// Whether an entity's kit is only the actions and senses of its kind.
    #[inline]
    pub fn is_plain(&self, slot: Slot, entities: &Entities) -> bool {
        self.held(slot).is_empty() && self.defs.of_kind(entities.kind_id(slot)).is_empty()
    }

    /// During a tick, the entities whose kit changed between the last tick's Observe and this one's.
    pub fn changed(&self) -> &[Entity] {
        &self.changed
    }

    /// Gives something. What is granted for a time again lasts until the later end, and does not add up.
    pub fn grant(&mut self, grant: Grant, commit: &mut Commit<'_>) {
        let is_counted = self.defs.entries.get(&grant.name).is_some_and(|entry| grant.lasts.or(entry.lasts).is_none());
        let slot = commit.entities.slot(grant.of).filter(|_| is_counted);
        let excess =
            slot.map_or(0, |slot| grant.count.saturating_sub(u32::MAX - self.owned(slot, grant.name, commit.entities)));
        self.change(grant, "granted", commit, |kit, slot, name, commit| {
            let entry = kit.defs.entries.get(&name);
            let most = if entry.is_some() { u32::MAX } else { 1 };
            match grant.lasts.or(entry.and_then(|entry| entry.lasts)) {
                Some(lasts) => kit.hold_for(slot, name, HoldingKind::Timed, grant.count.min(most), lasts, commit),
                None => kit.own(slot, name, commit.entities, |owned| owned.saturating_add(grant.count).min(most)),
            }
        });
        if excess > 0 {
            commit.notify(grant.of, "kit_full", grant.name, Context { amount: excess as f32, ..Context::EMPTY });
        }
    }

    /// Takes something away: first what was granted for a time. For a time, it takes away all of it.
    pub fn revoke(&mut self, grant: Grant, commit: &mut Commit<'_>) {
        self.change(grant, "revoked", commit, |kit, slot, name, commit| {
            if let Some(lasts) = grant.lasts {
                return kit.hold_for(slot, name, HoldingKind::Withheld, 1, lasts, commit);
            }
            let mut left = grant.count;
            let held = &mut kit.held[slot];
            for timed in held.iter_mut().filter(|held| held.name == name && held.kind == HoldingKind::Timed) {
                (timed.count, left) = (timed.count.saturating_sub(left), left.saturating_sub(timed.count));
            }
            held.retain(|held| held.kind != HoldingKind::Timed || held.count > 0);
            let left = if kit.defs.entries.contains_key(&name) { left } else { grant.count };
            kit.own(slot, name, commit.entities, |owned| owned.saturating_sub(left));
        });
    }

    /// Whether an agent may not choose an action, whoever offers it.
    pub fn forbids(&self, slot: Slot, template: TemplateId, entities: &Entities) -> bool {
        let name = entities.rules().action(template).name;
        !self.is_plain(slot, entities)
            && (self.is_blocked(slot, name, entities)
                || entities.kind(slot).actions.contains(&template) && self.count(slot, name, entities) == 0)
    }

    fn change(
        &mut self,
        grant: Grant,
        what: &'static str,
        commit: &mut Commit<'_>,
        each: impl Fn(&mut Self, Slot, Name, &Commit<'_>),
    ) {
        let Some(slot) = commit.entities.slot(grant.of).filter(|_| grant.count > 0) else { return };
        members(grant.name, commit.rules()).for_each(|name| each(self, slot, name, commit));
        self.report(grant.of, what, grant.name, grant.count, commit);
    }

    fn report(&mut self, of: Entity, what: &'static str, name: Name, count: u32, commit: &mut Commit<'_>) {
        self.changing.push(of);
        commit.notify(of, what, name, Context { amount: count as f32, ..Context::EMPTY });
        commit.wake(of);
    }

    fn own(&mut self, slot: Slot, name: Name, entities: &Entities, change: impl FnOnce(u32) -> u32) {
        let count = change(self.owned(slot, name, entities));
        let initial = self.initial(slot, name, entities);
        let held = &mut self.held[slot];
        held.retain(|held| held.name != name || held.kind != HoldingKind::Owned);
        held.extend((count != initial).then_some(Holding {
            name,
            kind: HoldingKind::Owned,
            count,
            until: Schedule::NEVER,
        }));
    }

    fn hold_for(&mut self, slot: Slot, name: Name, kind: HoldingKind, count: u32, lasts: Tick, commit: &Commit<'_>) {
        let until = commit.now.saturating_add(lasts.max(1));
        let held = &mut self.held[slot];
        match held.iter_mut().find(|held| held.name == name && held.kind == kind) {
            Some(held) if held.until >= until => return held.count = held.count.max(count),
            Some(held) => (held.count, held.until) = (held.count.max(count), until),
            None => held.push(Holding { name, kind, count, until }),
        }
        self.endings.insert((until, commit.entities.entity(slot)));
    }

    #[inline]
    fn held(&self, slot: Slot) -> &[Holding] {
        &self.held[slot]
    }

    fn holding(&self, slot: Slot, name: Name, kind: HoldingKind) -> Option<&Holding> {
        self.held(slot).iter().find(|held| held.name == name && held.kind == kind)
    }

    fn initial(&self, slot: Slot, name: Name, entities: &Entities) -> u32 {
        let kind = entities.kind(slot);
        let mut entries = self.defs.of_kind(entities.kind_id(slot)).iter();
        entries.find(|entry| entry.0 == name).map(|entry| entry.1).unwrap_or_else(|| {
            let is_own = |template: TemplateId| kind.actions.contains(&template);
            (kind.senses.contains(&name) || action_named(name, entities.rules()).is_some_and(is_own)).into()
        })
    }

    fn owned(&self, slot: Slot, name: Name, entities: &Entities) -> u32 {
        self.holding(slot, name, HoldingKind::Owned)
            .map_or_else(|| self.initial(slot, name, entities), |held| held.count)
    }

    /// How many it has, leaving aside what its entries give and block.
    fn direct(&self, slot: Slot, name: Name, entities: &Entities) -> u32 {
        let timed = self.holding(slot, name, HoldingKind::Timed).map_or(0, |held| held.count);
        if self.holding(slot, name, HoldingKind::Withheld).is_some() {
            0
        } else {
            self.owned(slot, name, entities).saturating_add(timed)
        }
    }

    fn count(&self, slot: Slot, name: Name, entities: &Entities) -> u32 {
        let is_given = || self.entries(slot, entities).any(|entry| entry.gives.contains(&name));
        match self.direct(slot, name, entities) {
            _ if self.is_blocked(slot, name, entities) => 0,
            0 => is_given().into(),
            count => {
                if self.defs.entries.contains_key(&name) {
                    count
                } else {
                    1
                }
            }
        }
    }

    fn is_blocked(&self, slot: Slot, name: Name, entities: &Entities) -> bool {
        self.holding(slot, name, HoldingKind::Withheld).is_some()
            || self.entries(slot, entities).any(|entry| entry.blocks.contains(&name))
    }

    /// What an entity began with or differs in. A name may come twice.
    fn names(&self, slot: Slot, entities: &Entities) -> impl Iterator<Item = Name> {
        let initial = self.defs.of_kind(entities.kind_id(slot)).iter().map(|entry| entry.0);
        initial.chain(self.held(slot).iter().map(|held| held.name))
    }

    /// The entries that an entity has, and that give or block anything.
    fn entries(&self, slot: Slot, entities: &Entities) -> impl Iterator<Item = &KitEntry> {
        self.names(slot, entities).filter_map(move |name| {
            let matters = |entry: &&KitEntry| !(entry.gives.is_empty() && entry.blocks.is_empty());
            self.defs.entries.get(&name).filter(|entry| matters(entry) && self.direct(slot, name, entities) > 0)
        })
    }
}

/// The action with this name, which is not that of a set.
fn action_named(name: Name, rules: &Rules) -> Option<TemplateId> {
    rules.group(name)?.first().copied().filter(|&template| rules.action(template).name == name)
}
