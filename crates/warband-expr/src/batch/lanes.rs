//! Where a batch keeps the values that it has computed.

use warband_core::{Entity, Type, Value, Vec2};

use super::Rows;
use crate::Lane;

/// A lane has room for this many from the start, since which expression it serves changes from batch to batch.
const USUAL_ROWS: usize = 2048;

/// Where the values of one expression are: among the rows, or in a lane of a pool.
#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Agents,
    Targets,
    Numbers(u32),
    Ids(u32),
    Positions(u32),
}

/// The values of an operand. Asked for another type than it holds, it has none.
#[derive(Clone, Copy)]
pub(super) enum View<'a> {
    Numbers(&'a [f32]),
    Ids(&'a [Entity]),
    Positions(&'a [Vec2]),
}

impl<'a> View<'a> {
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
struct Pool<T> {
    lanes: Vec<(Vec<T>, usize)>,
    used: usize,
}

impl<T: Copy + Default> Pool<T> {
    /// Takes out a free lane of at least `rows`, to be given back before the next is taken.
    #[inline]
    fn take(&mut self, rows: usize) -> Vec<T> {
        if self.used == self.lanes.len() {
            self.lanes.push(Default::default());
        }
        let mut lane = std::mem::take(&mut self.lanes[self.used].0);
        if lane.len() < rows {
            lane.reserve(USUAL_ROWS.saturating_sub(lane.len()));
            lane.resize(rows, T::default());
        }
        lane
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
pub(super) struct Lanes {
    numbers: Pool<f32>,
    ids: Pool<Entity>,
    positions: Pool<Vec2>,
}

impl Lanes {
    #[inline]
    pub(super) fn free_all(&mut self) {
        (self.numbers.used, self.ids.used, self.positions.used) = (0, 0, 0);
    }

    #[inline]
    pub(super) fn in_use(&self) -> usize {
        self.numbers.used + self.ids.used + self.positions.used
    }

    #[inline]
    pub(super) fn view<'a>(&'a self, slot: Slot, rows: &Rows<'a>) -> View<'a> {
        match slot {
            Slot::Agents => View::Ids(rows.agents),
            Slot::Targets => View::Ids(rows.listed()),
            Slot::Numbers(index) => View::Numbers(self.numbers.get(index)),
            Slot::Ids(index) => View::Ids(self.ids.get(index)),
            Slot::Positions(index) => View::Positions(self.positions.get(index)),
        }
    }

    /// Has `fill` write a new lane, while it may read the others.
    #[inline]
    pub(super) fn write(&mut self, ty: Type, rows: usize, fill: impl FnOnce(&Self, Lane<'_>)) -> Slot {
        macro_rules! into {
            ($pool:ident, $variant:ident) => {{
                let mut lane = self.$pool.take(rows);
                fill(self, Lane::$variant(&mut lane[..rows]));
                Slot::$variant(self.$pool.give(lane, rows))
            }};
        }
        match ty {
            Type::Number | Type::Bool => into!(numbers, Numbers),
            Type::Id => into!(ids, Ids),
            Type::Position => into!(positions, Positions),
        }
    }
}
