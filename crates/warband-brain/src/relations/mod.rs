//! Who is hostile, neutral or friendly to whom.

mod def;
mod handler;
mod outlook;
mod table;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::json;
use warband_core::{Entity, Problems, Slot, Tick, Type, Value, math};
use warband_expr::{Address, Lane, Signature, Vocabulary, Word};
use warband_world::{ByKind, Commit, KindId, Rules, System, SystemId, SystemInputs, WorldReader, decode, encode};

use self::def::KindAttitudes;
pub use self::def::{Attitude, AttitudesDef, SideDef};
pub use self::handler::Regard;
pub use self::outlook::Outlook;
use self::table::{AttitudeOverrides, AttitudeTable};

const HOSTILE: u32 = 0;
const FRIENDLY: u32 = 1;
const ATTITUDE: u32 = 2;

type SavedRelations = (BTreeMap<(Entity, Entity), f32>, Vec<(Entity, Entity, f32, Tick)>);

/// The system that keeps attitudes: between sides, by tag, and of one entity to another.
#[derive(Clone, Default)]
pub struct Relations {
    /// The game's attribute.
    side: Option<Address>,
    kinds: Arc<ByKind<KindAttitudes>>,
    /// What the specs say of sides.
    stated: Arc<AttitudeTable>,
    /// What has been said of sides since.
    changes: BTreeMap<(Entity, Entity), f32>,
    /// The keys of `changes`, each both ways round.
    changed_pairs: BTreeSet<(Entity, Entity)>,
    /// The stated attitudes with the changes applied.
    sides: AttitudeTable,
    overrides: AttitudeOverrides,
}

impl Relations {
    /// Adds the inputs `hostile`, `friendly` and `attitude`, and the handler `regard`.
    pub fn declare(sides: &IndexMap<String, SideDef>, vocabulary: &mut Vocabulary) {
        let inputs = [("hostile", Type::Bool), ("friendly", Type::Bool), ("attitude", Type::Number)];
        for (index, (name, gives)) in (HOSTILE..).zip(inputs) {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::Relations.source(), index, gives),
                |signature| {
                    signature.param("to", Type::Id);
                },
            );
        }
        if !sides.is_empty() {
            vocabulary.list("side", sides.keys().map(String::as_str));
        }
        handler::declare(vocabulary);
    }

    /// Checks the section `sides`.
    pub fn new(sides: &IndexMap<String, SideDef>, rules: &Rules, problems: &mut Problems) -> Self {
        let side = rules.program.vocabulary().get(Word::Input, "side").filter(|signature| {
            signature.params.len() == 1 && signature.gives.as_ref().and_then(|it| it.type_of()) == Some(Type::Id)
        });
        if side.is_none() && !sides.is_empty() {
            problems
                .report(warband_core::Problem::new("sides need the id attribute `side`, and the game registers none"));
        }
        let sides = def::compile_sides(sides, rules, problems);
        Self { side: side.map(|side| side.address), stated: Arc::new(sides.clone()), sides, ..Self::default() }
    }

    /// Checks a kind's `attitudes`. Every kind must have been added to the rules.
    pub fn compile_kind(&mut self, kind: KindId, def: &AttitudesDef, rules: &Rules, problems: &mut Problems) {
        if *def != AttitudesDef::default() {
            Arc::make_mut(&mut self.kinds)[kind] = KindAttitudes::compile(def, rules, problems);
        }
    }

    /// How one side regards another, from -1 to 1, if the specs or anything since have said.
    pub(crate) fn between_sides(&self, side: Entity, other: Entity) -> Option<f32> {
        self.sides.row(side).get(other)
    }

    /// Sets how two sides regard each other, from -1 to 1.
    pub fn set_sides(&mut self, side: Entity, other: Entity, number: f32) {
        self.set_side(side, other, number);
        self.set_side(other, side, number);
    }

    /// Sets how one side regards another, from -1 to 1, and leaves the other's view as it is.
    pub fn set_side(&mut self, side: Entity, other: Entity, number: f32) {
        self.changed_pairs.extend([(side, other), (other, side)]);
        self.changes.insert((side, other), bounded(number));
        self.sides.set(side, other, bounded(number));
    }

    /// Returns two sides to what the specs say of them.
    pub fn reset_sides(&mut self, side: Entity, other: Entity) {
        for (side, other) in [(side, other), (other, side)] {
            self.changes.remove(&(side, other));
            self.changed_pairs.remove(&(side, other));
            match self.stated.row(side).get(other) {
                Some(number) => self.sides.set(side, other, number),
                None => self.sides.remove(side, other),
            }
        }
    }

    /// Overrides how an entity regards another, or a side, until a tick. A faction's override holds for its side.
    pub fn set(&mut self, holder: Entity, about: Entity, number: f32, until: Tick, commit: &mut Commit<'_>) {
        if self.overrides.row(holder).get(about).map(Attitude::of) != Some(Attitude::of(number)) {
            commit.wake(holder);
        }
        self.overrides.set(holder, about, bounded(number), until);
    }

    /// Removes an override.
    pub fn reset(&mut self, holder: Entity, about: Entity, commit: &mut Commit<'_>) {
        if self.overrides.row(holder).get(about).is_some() {
            commit.wake(holder);
        }
        self.overrides.remove(holder, about);
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), String> {
        let (changes, overrides): SavedRelations = decode(saved)?;
        changes.into_iter().for_each(|((side, other), number)| self.set_side(side, other, number));
        for (holder, about, number, until) in overrides {
            self.overrides.set(holder, about, bounded(number), until);
        }
        Ok(())
    }

    /// Whether any override has an end.
    pub fn is_active(&self) -> bool {
        self.overrides.any_ends()
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, entity: Entity) {
        self.overrides.remove_all(entity);
        while let Some(&(_, other)) = self.changed_pairs.range(crate::tables::under(entity)).next() {
            self.reset_sides(entity, other);
        }
    }

    /// Ends the overrides whose time is up.
    pub fn expire(&mut self, commit: &mut Commit<'_>) {
        while let Some(holder) = self.overrides.pop_ended(commit.now) {
            commit.wake(holder);
        }
    }
}

fn bounded(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { math::clamp(number, -1.0, 1.0) }
}

#[inline]
fn answer(index: u32, outlook: &Outlook<'_>, to: Entity) -> Value {
    match (index, to.some().map(|to| outlook.towards(to))) {
        (_, None) => Value::Missing,
        (ATTITUDE, Some(number)) => number.into(),
        (FRIENDLY, Some(number)) => (Attitude::of(number) == Attitude::Friendly).into(),
        (_, Some(number)) => (Attitude::of(number) == Attitude::Hostile).into(),
    }
}

impl SystemInputs for Relations {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        args[0].id().some().map(|from| answer(index, &self.outlook(from, reader), args[1].id())).into()
    }

    fn relations(&self, index: u32, from: &[Entity], to: &[Entity], reader: &WorldReader<'_>, out: Lane<'_>) {
        let mut holder = Entity::NONE;
        let mut outlook = None;
        out.fill(from.iter().zip(to).map(|(&from, &to)| {
            if from != holder {
                (holder, outlook) = (from, from.some().map(|from| self.outlook(from, reader)));
            }
            outlook.as_ref().map_or(Value::Missing, |outlook| answer(index, outlook, to))
        }));
    }
}

impl System for Relations {
    fn id(&self) -> SystemId {
        SystemId::Relations
    }

    fn save(&self) -> Vec<u8> {
        encode(&(&self.changes, self.overrides.all()))
    }

    fn save_entity(&self, _: Slot, entity: Entity) -> Vec<u8> {
        encode(&(self.overrides.row(entity).0, self.sides.row(entity).0))
    }

    fn inspect(&self, _: Slot, entity: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let show = |&(about, number): &(Entity, f32)| {
            let towards = crate::inspect::label(about, reader);
            json!({"towards": towards, "attitude": number, "is": Attitude::of(number)})
        };
        let side = self.outlook(entity, reader).group(entity);
        crate::inspect::listing(self.overrides.row(entity).0.iter().chain(self.sides.row(side).0).map(show))
    }
}
