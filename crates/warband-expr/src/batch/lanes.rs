//! Where a batch keeps the values that it has computed.

use warband_core::{Entity, Type, Value, Vec2};

use super::Rows;
use crate::Lane;

/// A lane has room for this many rows from the start, since which expression it serves changes from batch to batch.
const USUAL_ROWS: usize = 2048;

/// Where the values of one expression are: among the rows, or in a lane of a pool.
#[derive(Clone, Copy, Debug)]
pub(super) enum LaneId {
    Agents,
    Targets,
    Numbers(u32),
    Ids(u32),
    Positions(u32),
}

/// The values of an operand. An accessor for another type than it holds gives an empty slice.
#[derive(Clone, Copy)]
pub(super) enum LaneView<'a> {
    Numbers(&'a [f32]),
    Ids(&'a [Entity]),
    Positions(&'a [Vec2]),
}

impl<'a> LaneView<'a> {
    #[inline]
    pub(super) fn numbers(self) -> &'a [f32] {
        if let Self::Numbers(numbers) = self { numbers } else { &[] }
    }

    #[inline]
    pub(super) fn ids(self) -> &'a [Entity] {
        if let Self::Ids(ids) = self { ids } else { &[] }
    }

    #[inline]
    pub(super) fn positions(self) -> &'a [Vec2] {
        if let Self::Positions(positions) = self { positions } else { &[] }
    }

    /// The value in one row. A boolean comes as a number.
    #[inline(always)]
    pub(super) fn get(self, row: usize) -> Value {
        match self {
            Self::Numbers(numbers) => numbers[row].into(),
            Self::Ids(ids) => ids[row].into(),
            Self::Positions(positions) => positions[row].into(),
        }
    }
}

/// Lanes of one type. Each keeps its greatest length, so that reusing it clears nothing.
#[derive(Debug, Default)]
struct LanePool<T> {
    lanes: Vec<(Vec<T>, usize)>,
    used: usize,
}

impl<T: Copy + Default> LanePool<T> {
    /// Takes out a free lane of at least `rows`, to be given back before the next is taken.
    #[inline]
    fn take(&mut self, rows: usize) -> Vec<T> {
        if self.lanes.get(self.used).is_none_or(|(lane, _)| lane.len() < rows) {
            self.make_room(rows);
        }
        std::mem::take(&mut self.lanes[self.used].0)
    }

    #[cold]
    fn make_room(&mut self, rows: usize) {
        if self.used == self.lanes.len() {
            self.lanes.push(Default::default());
        }
        let lane = &mut self.lanes[self.used].0;
        lane.reserve(USUAL_ROWS.saturating_sub(lane.len()));
        lane.resize(rows, T::default());
    }

    #[inline]
    fn give(&mut self, lane: Vec<T>, rows: usize) -> u32 {
        self.lanes[self.used] = (lane, rows);
        self.used += 1;
        self.used as u32 - 1
    }

    #[inline]
    fn get(&self, index: u32) -> &[T] {
        let (lane, rows) = &self.lanes[index as usize];
        &lane[..*rows]
    }
}

#[derive(Debug, Default)]
pub(super) struct LanePools {
    numbers: LanePool<f32>,
    ids: LanePool<Entity>,
    positions: LanePool<Vec2>,
}

impl LanePools {
    #[inline]
    pub(super) fn free_all(&mut self) {
        (self.numbers.used, self.ids.used, self.positions.used) = (0, 0, 0);
    }

    #[inline]
    pub(super) fn in_use(&self) -> usize {
        self.numbers.used + self.ids.used + self.positions.used
    }

    #[inline(always)]
    pub(super) fn view<'a>(&'a self, slot: LaneId, rows: &Rows<'a>) -> LaneView<'a> {
        match slot {
            LaneId::Agents => LaneView::Ids(rows.agents),
            LaneId::Targets => LaneView::Ids(rows.context_targets()),
            LaneId::Numbers(index) => LaneView::Numbers(self.numbers.get(index)),
            LaneId::Ids(index) => LaneView::Ids(self.ids.get(index)),
            LaneId::Positions(index) => LaneView::Positions(self.positions.get(index)),
        }
    }

    /// Calls `fill` to write a new lane. It may read the other lanes meanwhile.
    #[inline]
    pub(super) fn write(&mut self, ty: Type, rows: usize, fill: impl FnOnce(&Self, Lane<'_>)) -> LaneId {
        macro_rules! into {
            ($pool:ident, $variant:ident) => {{
                let mut lane = self.$pool.take(rows);
                fill(self, Lane::$variant(&mut lane[..rows]));
                LaneId::$variant(self.$pool.give(lane, rows))
            }};
        }
        match ty {
            Type::Number | Type::Bool => into!(numbers, Numbers),
            Type::Id => into!(ids, Ids),
            Type::Position => into!(positions, Positions),
        }
    }
}
