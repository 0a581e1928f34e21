//! One memory, as a run of 32-bit words: who, where, when and how, and then the attributes that specs read.

use warband_core::{Entity, Name, Tick, Type, Value, Vec2, math};
use warband_expr::Address;

/// The words before the attributes.
pub(super) const HEAD: usize = 6;
const TICK: usize = 4;
/// The mask of senses in the low 16 bits, flags in the next 8, and the first confidence in 255ths in the top 8.
const HOW: usize = 5;

/// One bit for each of an agent's senses, set while that sense perceives the entity.
pub(crate) type SenseMask = u16;

/// The attributes were recorded.
pub(crate) const REVEALED: u32 = 1 << 16;
/// It was hostile when it was noticed.
pub(crate) const HOSTILE: u32 = 1 << 17;
/// It was in the engine when it was noticed, so that its absence means that it is gone.
pub(crate) const SPAWNED: u32 = 1 << 18;
const SENSES: u32 = SenseMask::MAX as u32;
const CONFIDENCE: u32 = 0xFF << 24;

/// What is noticed of an entity, besides its attributes.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub(crate) entity: Entity,
    pub(crate) position: Vec2,
    pub(crate) senses: SenseMask,
    pub(crate) flags: u32,
    /// From 0 to 1.
    pub(crate) confidence: f32,
}

impl Sighting {
    #[inline]
    pub(super) fn head(&self, now: Tick) -> [u32; HEAD] {
        let [low, high] = words(self.entity.into());
        let [x, y] = words(self.position.into());
        [low, high, x, y, now, u32::from(self.senses) | self.flags | ((self.confidence * 255.0 + 0.5) as u32) << 24]
    }
}

/// An attribute that is recorded.
#[derive(Clone, Copy)]
pub(super) struct RecordField {
    pub(super) name: Name,
    pub(super) address: Address,
    pub(super) ty: Type,
    pub(super) offset: usize,
}

impl RecordField {
    pub(super) fn width(&self) -> usize {
        if matches!(self.ty, Type::Number | Type::Bool) { 1 } else { 2 }
    }

    #[inline]
    pub(super) fn write(&self, value: Value, record: &mut [u32]) {
        let words = words(value);
        record[self.offset] = words[0];
        record[self.offset + self.width() - 1] = words[self.width() - 1];
    }
}

/// A value as words. A missing one is all ones, which reads back as missing whatever the type.
#[inline]
fn words(value: Value) -> [u32; 2] {
    match value {
        Value::Missing => [u32::MAX; 2],
        Value::Id(id) => [id.0 as u32, (id.0 >> 32) as u32],
        Value::Position(at) => [math::canonical(at.x).to_bits(), math::canonical(at.y).to_bits()],
        Value::Number(_) | Value::Bool(_) => [math::canonical(value.number()).to_bits(), 0],
    }
}

/// One memory.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a>(pub(super) &'a [u32]);

impl Record<'_> {
    #[inline]
    pub(crate) fn entity(self) -> Entity {
        self.id_at(0)
    }

    #[inline]
    pub(crate) fn position(self) -> Vec2 {
        self.position_at(2)
    }

    #[inline]
    pub(crate) fn tick(self) -> Tick {
        self.0[TICK]
    }

    #[inline]
    pub(crate) fn senses(self) -> SenseMask {
        self.0[HOW] as SenseMask
    }

    #[inline]
    pub(crate) fn is(self, flag: u32) -> bool {
        self.0[HOW] & flag != 0
    }

    pub(super) fn first_confidence(self) -> f32 {
        (self.0[HOW] >> 24) as f32 / 255.0
    }

    #[inline]
    pub(super) fn get(self, field: &RecordField) -> Value {
        let number = f32::from_bits(self.0[field.offset]);
        match field.ty {
            Type::Number => number.into(),
            Type::Bool => (!number.is_nan()).then_some(number != 0.0).into(),
            Type::Id => self.id_at(field.offset).into(),
            Type::Position => self.position_at(field.offset).into(),
        }
    }

    /// The rank by which memories are kept when there is no room for all: what is sensed now, then enemies, then the
    /// latest.
    #[inline]
    pub(super) fn rank(self) -> u64 {
        u64::from(self.senses() != 0) << 33 | u64::from(self.is(HOSTILE)) << 32 | u64::from(self.tick())
    }

    #[inline]
    fn id_at(self, offset: usize) -> Entity {
        Entity(u64::from(self.0[offset]) | u64::from(self.0[offset + 1]) << 32)
    }

    #[inline]
    fn position_at(self, offset: usize) -> Vec2 {
        Vec2::new(f32::from_bits(self.0[offset]), f32::from_bits(self.0[offset + 1]))
    }
}

#[inline]
pub(super) fn clear_senses(record: &mut [u32], senses: SenseMask) {
    record[HOW] &= !u32::from(senses);
}

/// Combines two memories of one entity in the first. Only those of the second's senses that are in `senses` count.
#[inline]
pub(super) fn combine(own: &mut [u32], other: Record<'_>, senses: SenseMask) {
    let was = own[HOW];
    let how = other.0[HOW];
    let is_news = other.tick() >= own[TICK];
    if other.is(REVEALED) && (is_news || was & REVEALED == 0) {
        own[HEAD..].copy_from_slice(&other.0[HEAD..]);
    }
    if is_news {
        // A less certain sense does not lower the confidence in an entity that is in view.
        let is_sure = was & SENSES != 0 || other.tick() == own[TICK];
        let confidence = (how & CONFIDENCE).max(if is_sure { was & CONFIDENCE } else { 0 });
        own[..HOW].copy_from_slice(&other.0[..HOW]);
        own[HOW] = confidence | how & (HOSTILE | SPAWNED) | was & SENSES;
    }
    own[HOW] |= (was | how) & REVEALED | how & u32::from(senses);
}
