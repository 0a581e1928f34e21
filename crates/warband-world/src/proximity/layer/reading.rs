//! Reads a layer's positions, sides and sizes from the game, and finds which have changed.

use std::ops::Range;

use warband_core::{Entity, Vec2, parallel};
use warband_expr::{Address, Lane};

use super::{Changed, Layer};
use crate::WorldReader;

/// All attributes of this many entities are read together, while the game's records of them are in the cache.
const CHUNK: usize = 128;
/// Still objects are checked in this many turns, one for each time that their layer is asked for.
const CHECK_TURNS: usize = 64;

impl Layer {
    /// Reads the still objects whose turn it is, in case the game has changed them after all.
    pub(super) fn check_some(&mut self, reader: &WorldReader<'_>) -> Changed {
        let len = self.positions.len();
        let first = if self.next_checked < len { self.next_checked } else { 0 };
        self.next_checked = len.min(first + len.div_ceil(CHECK_TURNS).next_multiple_of(CHUNK));
        self.read(reader, first..self.next_checked, Changed::default(), parallel::ALONE)
    }

    /// Reads some rows, and adds what differs to what is `known` to have changed.
    pub(super) fn read(
        &mut self,
        reader: &WorldReader<'_>,
        rows: Range<usize>,
        known: Changed,
        least: usize,
    ) -> Changed {
        let Self { neighbours, rows: members, positions, sides, sizes, side, found, .. } = self;
        found.clear();
        found.resize(parallel::shares(rows.len(), least), known);
        let run = rows.len().div_ceil(found.len()).max(1);
        let mut sides = sides.get_mut(rows.clone()).unwrap_or_default().chunks_mut(run);
        let mut sizes = sizes.get_mut(rows.clone()).unwrap_or_default().chunks_mut(run);
        let runs = rows.clone().step_by(run).zip(positions[rows].chunks_mut(run)).zip(&mut *found);
        let jobs = runs.map(|run| (run, sides.next().unwrap_or_default(), sizes.next().unwrap_or_default()));
        parallel::each(jobs, |(((start, positions), changed), sides, sizes)| {
            let Changed { positions: new_positions, sides: new_sides, sizes: new_sizes, example } = changed;
            let (mut points, mut others) = ([Vec2::ZERO; CHUNK], [Entity(0); CHUNK]);
            let occupied = members.occupied(*start..*start + positions.len());
            let chunks =
                |run: Range<usize>| (run.start - *start..).step_by(CHUNK).zip(neighbours.ids()[run].chunks(CHUNK));
            for (first, ids) in occupied.flat_map(chunks) {
                if let Some(position) = reader.program.position() {
                    refresh(reader, (position, ids), &mut positions[first..], &mut points, (new_positions, example));
                }
                if let Some(side) = *side {
                    refresh(reader, (side, ids), &mut sides[first..], &mut others, (new_sides, example));
                }
                if let Some(footprint) = reader.footprint {
                    refresh(reader, (footprint, ids), &mut sizes[first..], &mut points, (new_sizes, example));
                }
            }
        });
        found.iter().copied().fold(known, Changed::union)
    }
}

/// The values of an attribute that a layer keeps.
trait Kept: Copy {
    fn lane(items: &mut [Self]) -> Lane<'_>;

    fn bits(self) -> u64;
}

impl Kept for Vec2 {
    fn lane(items: &mut [Self]) -> Lane<'_> {
        Lane::Positions(items)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        u64::from(self.x.to_bits()) | u64::from(self.y.to_bits()) << 32
    }
}

impl Kept for Entity {
    fn lane(items: &mut [Self]) -> Lane<'_> {
        Lane::Ids(items)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.0
    }
}

/// Reads an attribute of some entities into the start of `kept`, and notes whether that has changed it, and for whom.
#[inline]
fn refresh<T: Kept>(
    reader: &WorldReader<'_>,
    (attribute, ids): (Address, &[Entity]),
    kept: &mut [T],
    spare: &mut [T; CHUNK],
    (has_changed, example): (&mut bool, &mut Option<Entity>),
) {
    let (kept, spare) = (&mut kept[..ids.len()], &mut spare[..ids.len()]);
    if *has_changed {
        return reader.attributes(attribute, ids, T::lane(kept));
    }
    reader.attributes(attribute, ids, T::lane(spare));
    if kept.iter().zip(&*spare).fold(0, |differences, (old, new)| differences | (old.bits() ^ new.bits())) != 0 {
        *example = kept.iter().zip(&*spare).position(|(old, new)| old.bits() != new.bits()).map(|row| ids[row]);
        kept.copy_from_slice(spare);
        *has_changed = true;
    }
}
