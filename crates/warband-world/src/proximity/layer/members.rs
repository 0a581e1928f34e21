//! Keeps a layer's rows in step with who is in it.
//!
//! A despawn leaves its row vacant, and a spawn takes its slot's old row or a new one at the end. Otherwise all are listed
//! again. Either way the rows are in order of slot, so no answer depends on which was done.

use std::collections::VecDeque;
use std::ops::Range;

use warband_core::{Entity, Slot, Vec2, lengthen};
use warband_expr::{Address, Word};

use super::{Changed, Layer, set_len};
use crate::proximity::Proximity;
use crate::proximity::fetchers::STRANGERS;
use crate::{SystemId, WorldReader};

/// After more spawns and despawns than this, a layer is listed again.
const MAX_FOLLOWED: usize = 512;
/// So it is once more than one row in this many is vacant, since each of those cuts a batch of reads in two.
const ROWS_PER_VACANCY: usize = 64;

/// Added to a row that is vacant.
const VACANT: u32 = 1 << 31;
const NO_ROW: u32 = u32::MAX;

/// The spawns and despawns in one layer.
#[derive(Clone, Default)]
pub(in crate::proximity) struct MemberChanges {
    /// How many entities it holds.
    members: usize,
    /// How many have joined or left it.
    count: u64,
    /// The slots of the latest of those.
    latest: VecDeque<Slot>,
}

impl MemberChanges {
    pub(in crate::proximity) fn note(&mut self, slot: Slot, joined: isize) {
        self.members = self.members.saturating_add_signed(joined);
        self.count += 1;
        if self.latest.len() == MAX_FOLLOWED {
            self.latest.pop_front();
        }
        self.latest.push_back(slot);
    }

    /// Whether nobody has ever joined.
    #[inline]
    pub(in crate::proximity) fn is_empty(&self) -> bool {
        self.count == 0
    }
}

/// Which row each slot has.
#[derive(Default)]
pub(super) struct MemberRows {
    /// The count of changes that it is up to date with. It is 0 until the members have been listed.
    changes: u64,
    by_slot: Vec<u32>,
    /// One more than the slot of the last row.
    end: usize,
    /// In order.
    vacant: Vec<usize>,
}

impl MemberRows {
    /// A slot's row. If its entity is not in the layer, that is past the end of every column.
    #[inline]
    pub(super) fn of(&self, slot: Slot) -> usize {
        self.by_slot.get(slot.index()).map_or(NO_ROW, |&row| row) as usize
    }

    /// The runs of some rows that lie between the vacant ones.
    #[inline]
    pub(super) fn occupied(&self, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let before = |end| self.vacant.partition_point(|&row| row < end);
        let mut start = rows.start;
        let ends = self.vacant[before(rows.start)..before(rows.end)].iter().copied().chain([rows.end]);
        ends.map(move |end| std::mem::replace(&mut start, end + 1)..end)
    }

    fn set(&mut self, slot: Slot, row: usize, is_vacant: bool) {
        lengthen(&mut self.by_slot, slot.index() + 1, NO_ROW);
        self.by_slot[slot.index()] = row as u32 | if is_vacant { VACANT } else { 0 };
        self.end = self.end.max(slot.index() + 1);
        match self.vacant.binary_search(&row) {
            Ok(place) if !is_vacant => _ = self.vacant.remove(place),
            Err(place) if is_vacant => self.vacant.insert(place, row),
            _ => {}
        }
    }
}

impl Layer {
    /// Gives every member a row, and leaves them to be read.
    pub(super) fn list_members(&mut self, proximity: &Proximity, number: usize, reader: &WorldReader<'_>) {
        let tables = &*proximity.tables;
        let all = reader.entities.roster().entities();
        let MemberChanges { members, count, .. } = proximity.changes[number];
        set_len(&mut self.rows.by_slot, all.len(), NO_ROW);
        let rows = self.rows.by_slot.as_mut_slice();
        self.neighbours.label(members, |ids, masks| {
            let mut next = 0;
            for ((&id, kind), row) in all.iter().zip(reader.entities.kind_ids()).zip(rows) {
                *row = NO_ROW;
                if tables.layers[kind.index()] == number && id.is_games() {
                    (ids[next], masks[next], *row) = (id, tables.masks[kind.index()], next as u32);
                    next += 1;
                }
            }
        });
        self.rows.changes = count;
        self.rows.end = self.rows.by_slot.iter().rposition(|&row| row != NO_ROW).map_or(0, |last| last + 1);
        self.rows.vacant.clear();
        let strangers = Address { source: SystemId::Proximity.source(), index: STRANGERS };
        self.side = tables.side.filter(|_| tables.has_senses || reader.program.uses(Word::Fetcher, strangers));
        self.set_rows(members, reader);
    }

    /// Applies the spawns and despawns since it was last read, and gives what they have changed. `None` means that the
    /// members must be listed instead.
    pub(super) fn follow_members(
        &mut self,
        proximity: &Proximity,
        number: usize,
        reader: &WorldReader<'_>,
    ) -> Option<Changed> {
        let MemberChanges { count, latest, .. } = &proximity.changes[number];
        let has_right_sizes = self.sizes.len() == if reader.footprint.is_some() { self.positions.len() } else { 0 };
        if self.rows.changes == 0 || !has_right_sizes {
            return None;
        }
        let unseen = usize::try_from(count - std::mem::replace(&mut self.rows.changes, *count)).ok()?;
        let mut changed = Changed::default();
        for &slot in latest.range(latest.len().checked_sub(unseen)?..) {
            let kind = reader.entities.kind_id(slot).index();
            let id = Some(reader.entities.entity(slot)).filter(|id| id.is_games());
            let member = id.filter(|_| proximity.tables.layers[kind] == number);
            let row = match self.rows.of(slot) as u32 {
                NO_ROW if member.is_none() => continue,
                NO_ROW if slot.index() < self.rows.end => return None,
                NO_ROW => self.positions.len(),
                row => (row & !VACANT) as usize,
            };
            self.rows.set(slot, row, member.is_none());
            changed.sides |= !self.fill_row(row, member.map(|id| (id, proximity.tables.masks[kind])), reader);
            (changed.positions, changed.sizes) = (true, !self.sizes.is_empty());
        }
        (self.rows.vacant.len() <= self.positions.len() / ROWS_PER_VACANCY).then_some(changed)
    }

    /// Has a row, which may be one past the last, hold an entity with the mask of its kind, or nobody. Gives whether
    /// the sides can keep their bits.
    fn fill_row(&mut self, row: usize, member: Option<(Entity, u64)>, reader: &WorldReader<'_>) -> bool {
        self.set_rows(self.positions.len().max(row + 1), reader);
        let (id, mask) = member.unwrap_or((Entity::NONE, 0));
        let point = |of: Option<Address>| {
            of.filter(|_| member.is_some()).map_or(Vec2::MISSING, |of| reader.position_attribute(of, id))
        };
        let side = self.side.filter(|_| member.is_some()).map_or(Entity::NONE, |side| reader.id_attribute(side, id));
        self.positions[row] = point(reader.program.position());
        self.sizes.get_mut(row).into_iter().for_each(|size| *size = point(reader.footprint));
        self.sides.get_mut(row).into_iter().for_each(|kept| *kept = side);
        let side_bit = self.side_bits.after_change(row, side);
        self.neighbours.relabel(row, id, mask | side_bit.unwrap_or(0));
        side_bit.is_some()
    }

    fn set_rows(&mut self, rows: usize, reader: &WorldReader<'_>) {
        set_len(&mut self.positions, rows, Vec2::MISSING);
        set_len(&mut self.sides, if self.side.is_some() { rows } else { 0 }, Entity::NONE);
        set_len(&mut self.sizes, if reader.footprint.is_some() { rows } else { 0 }, Vec2::MISSING);
    }
}
