use warband_core::{Entity, Value, Vec2};

use crate::{Address, Contexts, Queries, Query, Reader, Unknowns};

/// An attribute of every entity, borrowed as the game stores it and indexed by [`Entity::index`].
#[derive(Clone, Copy, Debug)]
pub enum Column<'a> {
    /// Numbers.
    Numbers(&'a [f32]),
    /// Booleans.
    Bools(&'a [bool]),
    /// Ids.
    Ids(&'a [Entity]),
    /// Positions.
    Positions(&'a [Vec2]),
}

impl Column<'_> {
    /// How many entities it has room for.
    pub fn rows(self) -> usize {
        match self {
            Self::Numbers(column) => column.len(),
            Self::Bools(column) => column.len(),
            Self::Ids(column) => column.len(),
            Self::Positions(column) => column.len(),
        }
    }

    /// The value for one entity. Past the column's end it is missing.
    #[inline]
    pub fn get(self, entity: Entity) -> Value {
        match self {
            Self::Numbers(column) => column.get(entity.index()).copied().into(),
            Self::Bools(column) => column.get(entity.index()).copied().into(),
            Self::Ids(column) => column.get(entity.index()).copied().into(),
            Self::Positions(column) => column.get(entity.index()).copied().into(),
        }
    }
}

/// Room for one value of each row of a batch. Booleans are the numbers 0 and 1.
#[derive(Debug)]
pub enum Lane<'a> {
    /// Numbers or booleans.
    Numbers(&'a mut [f32]),
    /// Ids.
    Ids(&'a mut [Entity]),
    /// Positions.
    Positions(&'a mut [Vec2]),
}

impl Lane<'_> {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(rows) => rows.len(),
            Self::Ids(rows) => rows.len(),
            Self::Positions(rows) => rows.len(),
        }
    }

    /// Writes one value a row.
    #[inline(always)]
    pub fn fill(self, values: impl Iterator<Item = Value>) {
        match self {
            Self::Numbers(rows) => rows.iter_mut().zip(values).for_each(|(row, value)| *row = value.number()),
            Self::Ids(rows) => rows.iter_mut().zip(values).for_each(|(row, value)| *row = value.id()),
            Self::Positions(rows) => rows.iter_mut().zip(values).for_each(|(row, value)| *row = value.position()),
        }
    }
}

/// Whether a fetcher has itself applied a query's `within`, `where` and `nearest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filtered {
    /// It has, and has listed the nearest first if `nearest` was given.
    Yes,
    /// It has not, so they are applied to what it listed.
    No,
}

/// Serves inputs and fetchers, each known by the index in its [`Address`](crate::Address).
///
/// Arguments may be missing. The answers must depend only on the arguments and on what the reader shows.
#[allow(unused_variables)]
pub trait Source: Sync {
    /// An input whose only parameter is an id.
    fn attribute(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Value {
        self.input(index, &[of.into()], reader)
    }

    /// An [attribute](Self::attribute) as a number. This and the next two answer in a register, which is faster.
    fn number(&self, index: u32, of: Entity, reader: &Reader<'_>) -> f32 {
        self.attribute(index, of, reader).number()
    }

    /// An attribute as an id.
    fn id(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Entity {
        self.attribute(index, of, reader).id()
    }

    /// An attribute as a position.
    fn position(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Vec2 {
        self.attribute(index, of, reader).position()
    }

    /// Any input, but for attributes if [`attribute`](Self::attribute) is implemented.
    fn input(&self, index: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        Value::Missing
    }

    /// One of the game's attributes, of an entity that the engine has made and the game does not know.
    fn stand_in(&self, attribute: Address, of: Entity, reader: &Reader<'_>) -> Value {
        Value::Missing
    }

    /// Adds a fetcher's contexts to `out`.
    fn fetch(&self, index: u32, query: &Query<'_>, out: &mut Contexts) -> Filtered {
        Filtered::No
    }

    /// Runs a fetcher for many agents.
    fn fetch_each(&self, index: u32, queries: Queries<'_>) {
        queries.answer_each(|_, query, out| self.fetch(index, query, out));
    }

    /// An attribute as a whole column, if it is stored as one.
    fn column(&self, index: u32) -> Option<Column<'_>> {
        None
    }

    /// The id that each row of its columns belongs to, if it lists them.
    fn row_ids(&self) -> Option<&[Entity]> {
        None
    }

    /// The rows of the ids in that list that are not at their index.
    fn row_index(&self) -> Option<&crate::RowIndex> {
        None
    }

    /// Where it notes what it was asked and does not know, if it is a recording.
    fn unknowns(&self) -> Option<&Unknowns> {
        None
    }

    /// An attribute of each of many entities.
    fn attributes(&self, index: u32, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        out.fill(of.iter().map(|&entity| self.attribute(index, entity, reader)));
    }

    /// An input of two ids, for each of many pairs.
    fn relations(&self, index: u32, from: &[Entity], to: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        out.fill(from.iter().zip(to).map(|(&from, &to)| self.input(index, &[from.into(), to.into()], reader)));
    }
}
