//! Packs a column from tick to tick, without loss.
//!
//! Each 32-bit word is expected to change as it did the last time, which holds of whatever rests or moves steadily.
//! What is written is the error of that guess, in blocks that are as narrow as their largest error allows.

use std::ops::Range;

use warband_core::{Entity, Type, Vec2};
use warband_expr::{Column, Lane};

use super::file::{put, take};

const BLOCK: usize = 16;

/// The forms of a block: no errors, errors of 4, 8 or 16 bits, or a mask and then 32 bits for each that is not 0.
const EXACT: u8 = 0;
const NIBBLES: u8 = 1;
const BYTES: u8 = 2;
const HALVES: u8 = 3;
const SPARSE: u8 = 4;

/// Room for a column of any type. Only the list of its type is used.
#[derive(Default)]
pub(super) struct ColumnData {
    pub(super) numbers: Vec<f32>,
    pub(super) bools: Vec<bool>,
    pub(super) ids: Vec<Entity>,
    pub(super) positions: Vec<Vec2>,
}

impl ColumnData {
    #[inline]
    pub(super) fn column(&self, ty: Type) -> Column<'_> {
        match ty {
            Type::Number => Column::Numbers(&self.numbers),
            Type::Bool => Column::Bools(&self.bools),
            Type::Id => Column::Ids(&self.ids),
            Type::Position => Column::Positions(&self.positions),
        }
    }

    /// Makes room for a batch, in which booleans are numbers.
    pub(super) fn resize(&mut self, ty: Type, rows: usize) {
        match ty {
            Type::Number | Type::Bool => self.numbers.resize(rows, f32::NAN),
            Type::Id => self.ids.resize(rows, Entity::NONE),
            Type::Position => self.positions.resize(rows, Vec2::MISSING),
        }
    }

    /// Some rows of that room.
    #[inline]
    pub(super) fn lane(&mut self, ty: Type, rows: Range<usize>) -> Lane<'_> {
        match ty {
            Type::Number | Type::Bool => Lane::Numbers(&mut self.numbers[rows]),
            Type::Id => Lane::Ids(&mut self.ids[rows]),
            Type::Position => Lane::Positions(&mut self.positions[rows]),
        }
    }
}

/// What the writer and the reader of one column both know of it. Its lists are padded to whole blocks.
#[derive(Default)]
pub(super) struct PackedColumn {
    words: usize,
    last: Vec<u32>,
    /// How each word last changed, or nothing if none did.
    steps: Vec<u32>,
}

impl PackedColumn {
    /// Forgets the past, as at a keyframe.
    pub(super) fn reset(&mut self) {
        self.words = 0;
        self.last.clear();
        self.steps.clear();
    }

    /// `spare` is any list, to be worked in.
    pub(super) fn write(&mut self, column: Column<'_>, spare: &mut Vec<u32>, out: &mut Vec<u8>) {
        let words = to_words(column, spare);
        if words == self.words && *spare == self.last {
            return self.write_unchanged(out);
        }
        put(out, &(words + 1));
        let is_first = self.resize(words);
        out.reserve(spare.len() * 5);
        let past = self.last.as_chunks::<BLOCK>().0.iter().zip(self.steps.as_chunks_mut::<BLOCK>().0);
        for (now, (last, steps)) in spare.as_chunks::<BLOCK>().0.iter().zip(past) {
            let new_steps: [u32; BLOCK] = std::array::from_fn(|at| now[at].wrapping_sub(last[at]));
            let errors = std::array::from_fn(|at| fold_sign(new_steps[at].wrapping_sub(steps[at])));
            *steps = new_steps;
            write_block(&errors, out);
        }
        std::mem::swap(spare, &mut self.last);
        if is_first {
            self.steps.clear();
        }
    }

    /// For a column that is known to be as it was when it was last written.
    pub(super) fn write_unchanged(&mut self, out: &mut Vec<u8>) {
        self.steps.clear();
        out.push(0);
    }

    /// Brings `data` up to date, and gives whether it changed.
    pub(super) fn read(&mut self, bytes: &mut &[u8], ty: Type, data: &mut ColumnData) -> Result<bool, String> {
        let Some(words) = take::<usize>(bytes)?.checked_sub(1) else {
            self.steps.clear();
            return Ok(false);
        };
        if words.div_ceil(BLOCK) > bytes.len() {
            return Err("a column is cut short".to_owned());
        }
        let is_first = self.resize(words);
        for (last, steps) in self.last.chunks_mut(BLOCK).zip(self.steps.chunks_mut(BLOCK)) {
            let errors = read_block(bytes).ok_or("a column cannot be decoded")?;
            for ((last, step), error) in last.iter_mut().zip(steps).zip(errors) {
                *step = step.wrapping_add(unfold_sign(error));
                *last = last.wrapping_add(*step);
            }
        }
        if is_first {
            self.steps.clear();
        }
        from_words(&self.last[..words], ty, data);
        Ok(true)
    }

    /// Gives whether it was empty, in which case the change to its first values says nothing of the next.
    fn resize(&mut self, words: usize) -> bool {
        self.last.resize(words.next_multiple_of(BLOCK), 0);
        self.steps.resize(self.last.len(), 0);
        std::mem::replace(&mut self.words, words) == 0
    }
}

/// Gives how many there are before the padding.
fn to_words(column: Column<'_>, words: &mut Vec<u32>) -> usize {
    fn convert<T: Copy, const N: usize>(items: &[T], words: &mut Vec<u32>, split: impl Fn(T) -> [u32; N]) -> usize {
        let count = items.len() * N;
        words.resize(count.next_multiple_of(BLOCK), 0);
        words[count..].fill(0);
        words.as_chunks_mut::<N>().0.iter_mut().zip(items).for_each(|(words, &item)| *words = split(item));
        count
    }
    match column {
        Column::Numbers(numbers) => convert(numbers, words, |number| [number.to_bits()]),
        Column::Bools(bools) => convert(bools, words, |holds| [holds.into()]),
        Column::Ids(ids) => convert(ids, words, |id| [id.0 as u32, (id.0 >> 32) as u32]),
        Column::Positions(positions) => convert(positions, words, |at| [at.x.to_bits(), at.y.to_bits()]),
    }
}

fn from_words(words: &[u32], ty: Type, data: &mut ColumnData) {
    let pairs = words.as_chunks::<2>().0.iter();
    match ty {
        Type::Number => data.numbers = words.iter().map(|&bits| f32::from_bits(bits)).collect(),
        Type::Bool => data.bools = words.iter().map(|&bits| bits != 0).collect(),
        Type::Id => data.ids = pairs.map(|&[low, high]| Entity(u64::from(high) << 32 | u64::from(low))).collect(),
        Type::Position => data.positions = pairs.map(|bits| bits.map(f32::from_bits).into()).collect(),
    }
}

/// Makes small errors of either sign into small numbers.
#[inline(always)]
fn fold_sign(error: u32) -> u32 {
    (error << 1) ^ (error.cast_signed() >> 31).cast_unsigned()
}

fn unfold_sign(folded: u32) -> u32 {
    (folded >> 1) ^ (folded & 1).wrapping_neg()
}

#[inline(always)]
fn write_block(errors: &[u32; BLOCK], out: &mut Vec<u8>) {
    const HALF: usize = BLOCK / 2;
    match errors.iter().fold(0, |all, error| all | error) {
        0 => out.push(EXACT),
        1..0x10 => {
            out.push(NIBBLES);
            out.extend_from_slice(&std::array::from_fn::<_, HALF, _>(|at| (errors[at] | errors[at + HALF] << 4) as u8));
        }
        0x10..0x100 => {
            out.push(BYTES);
            out.extend_from_slice(&errors.map(|error| error as u8));
        }
        0x100..0x1_0000 => {
            out.push(HALVES);
            out.extend_from_slice(errors.map(|error| (error as u16).to_le_bytes()).as_flattened());
        }
        _ => {
            let mut kept = [[0; 4]; BLOCK];
            let mut count = 0;
            let mut mask = 0u16;
            for (at, &error) in errors.iter().enumerate() {
                kept[count % BLOCK] = error.to_le_bytes();
                count += usize::from(error != 0);
                mask |= u16::from(error != 0) << at;
            }
            out.extend_from_slice(&[SPARSE, mask as u8, (mask >> 8) as u8]);
            out.extend_from_slice(kept[..count].as_flattened());
        }
    }
}

fn read_block(bytes: &mut &[u8]) -> Option<[u32; BLOCK]> {
    fn next<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
        bytes.split_off(..N)?.try_into().ok()
    }
    let mut errors = [0; BLOCK];
    match next::<1>(bytes)?[0] {
        EXACT => {}
        NIBBLES => {
            for (at, pair) in next::<{ BLOCK / 2 }>(bytes)?.into_iter().enumerate() {
                errors[at] = u32::from(pair & 0xF);
                errors[at + BLOCK / 2] = u32::from(pair >> 4);
            }
        }
        BYTES => errors = next(bytes)?.map(u32::from),
        HALVES => {
            for error in &mut errors {
                *error = u16::from_le_bytes(next(bytes)?).into();
            }
        }
        SPARSE => {
            let mask = u16::from_le_bytes(next(bytes)?);
            for at in (0..BLOCK).filter(|at| mask >> at & 1 == 1) {
                errors[at] = u32::from_le_bytes(next(bytes)?);
            }
        }
        _ => return None,
    }
    Some(errors)
}

#[cfg(test)]
mod tests {
    use warband_core::Random;

    use super::*;

    #[test]
    fn a_column_that_changes_in_any_way_reads_back_to_the_bit() {
        let (mut writer, mut reader) = (PackedColumn::default(), PackedColumn::default());
        let (mut data, mut spare) = (ColumnData::default(), Vec::new());
        let mut words = Vec::<u32>::new();
        for draw in (0..2000).map(Random::new) {
            if draw.below(10) == 0 {
                words.resize(draw.with(1).below(70) as usize, 7);
            }
            let (width, rarity) = (draw.with(2).below(33), draw.with(3).below(20) + 1);
            for (at, word) in (10..).zip(&mut words).filter(|&(at, _)| draw.with(at).below(rarity) == 0) {
                *word = word.wrapping_add((draw.with(at).with(1).bits() & ((1 << width) - 1)) as u32);
            }
            let numbers: Vec<_> = words.iter().map(|&bits| f32::from_bits(bits)).collect();
            let mut out = Vec::new();
            writer.write(Column::Numbers(&numbers), &mut spare, &mut out);
            let bytes = &mut out.as_slice();
            reader.read(bytes, Type::Number, &mut data).unwrap();
            assert!(bytes.is_empty() && data.numbers.iter().map(|it| it.to_bits()).eq(words.iter().copied()));
        }
    }
}
