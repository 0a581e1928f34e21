use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Name, Problem, Problems, Schedule, Tick, Type};
use warband_expr::{Accepts, Signature, Vocabulary, Word};
use warband_world::{Rules, SystemId};

use super::record::{HEAD, Record, RecordField};
use super::store::Evicted;

/// The index of the first `known.…` input.
pub(super) const FIRST_KNOWN: u32 = 16;
const DEFAULT_CAPACITY: u32 = 1024;
const MAX_CAPACITY: u32 = 1 << 16;

/// How much a kind remembers, and for how long.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryDef {
    /// How many entities it can know of, from 1 to 65,536. 1,024 by default.
    pub capacity: u32,
    /// Seconds after which what has not been noticed again is forgotten. 30 by default.
    pub forget: f32,
    /// Whether it believes in what has been despawned, until it sees the place. Otherwise it knows at once.
    pub ghosts: bool,
    /// Attributes to record even if no spec reads them through `known`.
    pub record: Vec<String>,
}

impl Default for MemoryDef {
    fn default() -> Self {
        Self { capacity: DEFAULT_CAPACITY, forget: 30.0, ghosts: false, record: Vec::new() }
    }
}

/// A checked [`MemoryDef`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Retention {
    pub(crate) capacity: usize,
    pub(super) forget: Tick,
    pub(crate) ghosts: bool,
}

impl Retention {
    pub(super) fn compile(def: &MemoryDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        problems.in_range("capacity", def.capacity as f32, 1.0, MAX_CAPACITY as f32);
        for (index, name) in def.record.iter().enumerate() {
            let vocabulary = rules.program.vocabulary();
            let known = vocabulary.get(Word::Input, &format!("known.{name}")).map(|signature| signature.address);
            let unknown = || Problem::unknown("attribute", name, attributes(vocabulary).map(|(name, _)| name));
            if let Some(address) = problems.at("record", |problems| problems.take(index, known.ok_or_else(unknown))) {
                rules.program.note_use(Word::Input, address);
            }
        }
        Self {
            capacity: def.capacity as usize,
            forget: rules.ticks("forget", def.forget, problems),
            ghosts: def.ghosts,
        }
    }

    /// How many of the memories that had no room call for a notice. A kind that is given a small capacity is meant to
    /// forget what it no longer perceives.
    pub(super) fn losses(&self, evicted: Evicted) -> usize {
        if self.capacity < DEFAULT_CAPACITY as usize { evicted.sensed } else { evicted.all }
    }

    /// When a memory is forgotten, unless it is noticed again.
    #[inline]
    pub(super) fn expiry(&self, record: Record<'_>) -> Tick {
        if record.senses() == 0 { record.tick().saturating_add(self.forget) } else { Schedule::NEVER }
    }

    /// It falls in a straight line, from what the sense gave to 0 at expiry.
    pub(super) fn confidence(&self, record: Record<'_>, now: Tick) -> f32 {
        let left = self.expiry(record).saturating_sub(now);
        let share = if left >= self.forget { 1.0 } else { left as f32 / self.forget as f32 };
        record.first_confidence() * share
    }
}

/// Every input of one entity.
fn attributes(vocabulary: &Vocabulary) -> impl Iterator<Item = (&str, &Signature)> {
    vocabulary.all(Word::Input).filter(|(_, signature)| {
        matches!(&signature.params[..], [of] if of.accepts == Type::Id.into())
            && signature.gives.as_ref().and_then(Accepts::type_of).is_some()
    })
}

/// Adds `known.NAME` for every attribute there is.
pub(super) fn declare_known(vocabulary: &mut Vocabulary) {
    let known = |(name, it): (&str, &Signature)| Some((format!("known.{name}"), it.gives.clone()?));
    for (index, (name, gives)) in (FIRST_KNOWN..).zip(attributes(vocabulary).filter_map(known).collect::<Vec<_>>()) {
        vocabulary.stock(
            Word::Input,
            &name,
            Signature::attribute(SystemId::Memory.source(), index, gives),
            |signature| {
                signature.param("whom", Type::Id);
            },
        );
    }
}

/// Which attributes are recorded, and where in a record.
#[derive(Clone, Default)]
pub(super) struct RecordLayout {
    pub(super) fields: Vec<RecordField>,
    /// What each `known.…` input reads. It has the position too, which every record begins with.
    pub(super) by_input: Vec<Option<RecordField>>,
    pub(super) stride: usize,
}

impl RecordLayout {
    /// Finds the attributes that the specs read through `known`.
    pub(super) fn new(rules: &mut Rules) -> Self {
        const POSITION: usize = 2;
        let mut layout = Self { stride: HEAD, ..Self::default() };
        let program = &rules.program;
        for (name, signature) in attributes(program.vocabulary()) {
            let known = program.vocabulary().get(Word::Input, &format!("known.{name}")).map(|known| known.address);
            let Some(known) = known.filter(|known| known.source == SystemId::Memory.source()) else { continue };
            let ty = signature.gives.as_ref().and_then(Accepts::type_of).unwrap_or(Type::Number);
            let mut field =
                RecordField { name: Name::new(name), address: signature.address, ty, offset: layout.stride };
            if program.position() == Some(field.address) {
                field.offset = POSITION;
            } else if program.uses(Word::Input, known) {
                layout.stride += field.width();
                layout.fields.push(field);
            } else {
                continue;
            }
            let index = (known.index - FIRST_KNOWN) as usize;
            layout.by_input.resize(layout.by_input.len().max(index + 1), None);
            layout.by_input[index] = Some(field);
        }
        let used =
            attributes(program.vocabulary()).filter(|(_, it)| layout.fields.iter().any(|f| f.address == it.address));
        for (name, address) in used.map(|(name, it)| (name.to_owned(), it.address)).collect::<Vec<_>>() {
            rules.program.name(&name);
            rules.program.note_use(Word::Input, address);
        }
        layout
    }
}
