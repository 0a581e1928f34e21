//! Evaluates an expression for many rows at once, one operation at a time.

mod kernels;
mod lanes;
mod rows;

use fearless_simd::Level;
use warband_core::{Entity, Type};

pub(crate) use self::kernels::plain_range;
use self::lanes::{LaneId, LanePools, LaneView};
use self::rows::Granularity;
pub use self::rows::Rows;
use crate::{Address, Binary, Column, ContextLists, Expr, Key, Lane, Node, Reader, Reads, Scope};

/// How many lanes are kept for later expressions to share. More would only push each other out of the cache.
const LANES_KEPT: usize = 96;

/// The buffers of batch evaluation. A warm one allocates nothing.
///
/// ```
/// # use warband_core::{Entity, Type};
/// # use warband_expr::{Batch, Inputs, Program, Reader, Rows};
/// let mut inputs = Inputs::<Vec<f32>>::new();
/// inputs.column("health", |health| health);
/// let mut program = Program::new(inputs.vocabulary().clone());
/// let wounds = program.parse("100 - health", Type::Number)?;
///
/// let health = vec![100.0, 20.0, 75.0];
/// let source = inputs.over(&health);
/// let sources = [&source as _];
/// let reader = Reader::new(&program, &sources);
/// let mut batch = Batch::default();
/// assert_eq!(batch.over(&reader, Rows::of(&[Entity(2), Entity(1)])).numbers(wounds), [25.0, 80.0]);
/// # Ok::<(), warband_core::Problem>(())
/// ```
#[derive(Debug, Default)]
pub struct Batch {
    lanes: LanePools,
    /// For each granularity and expression: where its values are, and the `generation` in which they were put there.
    computed: [Vec<(u64, LaneId)>; 2],
    generation: u64,
    lists: ContextLists,
}

impl Batch {
    /// Starts on new rows.
    #[inline]
    pub fn over<'a>(&'a mut self, reader: &'a Reader<'a>, rows: Rows<'a>) -> Evaluation<'a> {
        self.invalidate();
        let level = Level::new();
        Evaluation {
            batch: self,
            reader,
            rows,
            level,
            first_index: reader.first_of_consecutive_rows(rows.agents),
            target_coordinates: None,
        }
    }

    #[inline]
    fn invalidate(&mut self) {
        self.generation += 1;
        self.lanes.free_all();
    }
}

impl Reader<'_> {
    /// The first entity's row in the game's columns, if each of the others has the next.
    #[inline]
    pub fn first_of_consecutive_rows(&self, of: &[Entity]) -> Option<usize> {
        kernels::first_of_consecutive(Level::new(), of).filter(|_| self.row_owners.are_at_their_indices(of))
    }

    /// An attribute of each of many entities, as [`attribute`](Self::attribute) gives it.
    pub fn attributes(&self, address: Address, of: &[Entity], out: Lane<'_>) {
        match self.column_for(address, of) {
            _ if self.has_stand_ins(address, of) => out.fill(of.iter().map(|&of| self.attribute(address, of))),
            Some(column) => kernels::read_column(column, of, out),
            None => self.source(address).attributes(address.index, of, self, out),
        }
    }
}

/// Evaluates expressions over one set of [`Rows`], with the same results as a [`Reader`] gives one by one.
///
/// What several expressions share is computed once, and what does not read the context once for each agent.
/// Both sides of an `and`, `or`, `if` or `??` are read, unless one is [expensive](crate::Program::is_expensive).
pub struct Evaluation<'a> {
    batch: &'a mut Batch,
    reader: &'a Reader<'a>,
    rows: Rows<'a>,
    level: Level,
    /// The first agent's index, if the others follow it one by one. Columns are then read in place.
    first_index: Option<usize>,
    /// The `x` and the `y` of each row's target, if the caller has them at hand.
    target_coordinates: Option<[&'a [f32]; 2]>,
}

impl<'a> Evaluation<'a> {
    /// The number of each row: 0 or 1 for a boolean, and NaN if it is missing or of another type.
    #[inline]
    pub fn numbers(&mut self, expr: Expr) -> &[f32] {
        if let Some(numbers) = self.in_place(expr, self.rows.granularity()) {
            return numbers;
        }
        if self.batch.lanes.in_use() > LANES_KEPT {
            self.batch.invalidate();
        }
        let is_number = matches!(self.reader.program.type_of(expr), Type::Number | Type::Bool);
        let slot = self.operand(if is_number { expr } else { Expr::MISSING }, self.rows.granularity());
        self.batch.lanes.view(slot, &self.rows).numbers()
    }

    /// Supplies the `x` and the `y` of each row's target, so that distances need not look them up. Both lists must have
    /// at least seven numbers of padding after the last row.
    #[inline]
    pub fn place_targets(&mut self, parts: [&'a [f32]; 2]) {
        self.target_coordinates = Some(parts);
    }

    /// The agents' slice of the column that `expr` reads, if it can be read without a copy.
    #[inline]
    fn in_place(&self, expr: Expr, granularity: Granularity) -> Option<&'a [f32]> {
        let program = self.reader.program;
        let first = self.first_index.filter(|_| granularity == Granularity::Agent)?;
        let &Node::Attribute(address, of) = program.node(expr) else { return None };
        match self.reader.column(address)? {
            Column::Numbers(all) if self.rows.agents_are(program.node(of)) => {
                all.get(first..)?.get(..self.rows.agents.len())
            }
            _ => None,
        }
    }

    /// Where the values of `expr` are, once they have been computed.
    fn operand(&mut self, expr: Expr, granularity: Granularity) -> LaneId {
        let computed = &mut self.batch.computed[granularity as usize];
        match computed.get(expr.index()) {
            Some(&(generation, slot)) if generation == self.batch.generation => return slot,
            Some(_) => {}
            None => computed.resize(expr.index() + 1, (0, LaneId::Agents)),
        }
        let slot = self.compute(expr, granularity);
        self.batch.computed[granularity as usize][expr.index()] = (self.batch.generation, slot);
        slot
    }

    fn compute(&mut self, expr: Expr, granularity: Granularity) -> LaneId {
        let reader = self.reader;
        let rows = self.rows;
        let level = self.level;
        let node = reader.program.node(expr);
        let reads = reader.program.reads(expr);
        if reads == Reads::NOTHING {
            let value = reader.value(expr, &Scope::of(Entity::NONE));
            return self.write(expr, granularity, [], |[], out| out.fill(std::iter::repeat(value)));
        }
        if granularity == Granularity::Context && !reads.any(Reads::CONTEXT) {
            let each = self.operand(expr, Granularity::Agent);
            return self
                .write(expr, granularity, [each], |[each], out| kernels::broadcast(level, each, rows.ends(), out));
        }
        let lazy = reader.program.is_expensive(expr);
        match *node {
            _ if granularity == Granularity::Agent && rows.agents_are(node) => LaneId::Agents,
            Node::Key(Key::Target) if granularity == Granularity::Context => LaneId::Targets,
            Node::Attribute(address, of) => self.attribute(expr, granularity, address, of),
            Node::Relation(address, from, to) => self.apply(expr, granularity, [from, to], |[from, to], out| {
                reader.source(address).relations(address.index, from.ids(), to.ids(), reader, out);
            }),
            Node::Unary(operator, x) => {
                self.apply(expr, granularity, [x], |[x], out| kernels::unary(level, operator, x, out))
            }
            Node::Binary(Binary::And | Binary::Or, ..) | Node::If(..) | Node::Default(..) if lazy => {
                self.by_row(expr, granularity)
            }
            Node::Binary(operator, a, b) => {
                self.apply(expr, granularity, [a, b], |[a, b], out| kernels::binary(level, operator, a, b, out))
            }
            Node::Distance(from, to, Some([from_size, to_size])) if reader.footprint.is_some() => {
                self.apply(expr, granularity, [from, from_size, to, to_size], |views, out| {
                    kernels::distance_between_edges(level, views, out)
                })
            }
            Node::Distance(from, to, _) => self.distance(expr, granularity, from, to),
            Node::Builtin(builtin, a, b) => {
                self.apply(expr, granularity, [a, b], |[a, b], out| kernels::builtin(builtin, a, b, out))
            }
            Node::If(test, a, b) => {
                self.apply(expr, granularity, [test, a, b], |views, out| kernels::choose(level, views, out))
            }
            Node::Default(a, b) => {
                self.apply(expr, granularity, [a, b], |[a, b], out| kernels::default(level, a, b, out))
            }
            Node::Aggregate(aggregate, ref fetch, each) if reads == Reads::AGENT && rows.agents_are(&Node::Agent) => {
                let mut lists = std::mem::take(&mut self.batch.lists);
                let values = aggregate.evaluate_each((fetch, each), reader, rows.agents, &mut lists);
                let lane = self.write(expr, granularity, [], |[], out| out.fill(values));
                self.batch.lists = lists;
                lane
            }
            _ => self.by_row(expr, granularity),
        }
    }

    fn attribute(&mut self, expr: Expr, granularity: Granularity, address: Address, of: Expr) -> LaneId {
        let reader = self.reader;
        if let Some(numbers) = self.in_place(expr, granularity) {
            return self.write(expr, granularity, [], |[], out| kernels::copy(numbers, out));
        }
        self.apply(expr, granularity, [of], |[of], out| reader.attributes(address, of.ids(), out))
    }

    fn distance(&mut self, expr: Expr, granularity: Granularity, from: Expr, to: Expr) -> LaneId {
        let reader = self.reader;
        let rows = self.rows;
        let level = self.level;
        if let (Granularity::Context, &Node::Attribute(address, of)) = (granularity, reader.program.node(to))
            && matches!(reader.program.node(of), Node::Key(Key::Target))
            && !reader.program.reads(from).any(Reads::CONTEXT)
        {
            if let Some(parts) = self.target_coordinates.filter(|_| Some(address) == reader.program.position()) {
                let each = self.operand(from, Granularity::Agent);
                return self.write(expr, granularity, [each], |[each], out| {
                    kernels::distance_to_coordinates(level, each, rows.ends(), parts, out)
                });
            }
            if let Some(Column::Positions(column)) = reader.column_for(address, rows.context_targets())
                && !reader.has_stand_ins(address, rows.context_targets())
            {
                let each = self.operand(from, Granularity::Agent);
                return self.write(expr, granularity, [each], |[each], out| {
                    kernels::distance_to_targets(level, each, rows, column, out)
                });
            }
        }
        self.apply(expr, granularity, [from, to], |[from, to], out| kernels::distance(level, from, to, out))
    }

    /// Evaluates row by row with the reader. This serves operations that are rare, or slow in any case.
    fn by_row(&mut self, expr: Expr, granularity: Granularity) -> LaneId {
        let reader = self.reader;
        let rows = self.rows;
        self.write(expr, granularity, [], |[], out| {
            out.fill(rows.scopes(granularity).map(|scope| reader.value(expr, &scope)))
        })
    }

    #[inline]
    fn apply<const N: usize>(
        &mut self,
        expr: Expr,
        granularity: Granularity,
        operands: [Expr; N],
        kernel: impl FnOnce([LaneView<'_>; N], Lane<'_>),
    ) -> LaneId {
        let slots = operands.map(|operand| self.operand(operand, granularity));
        self.write(expr, granularity, slots, kernel)
    }

    /// Takes a free lane, and calls `kernel` to fill it.
    #[inline]
    fn write<const N: usize>(
        &mut self,
        expr: Expr,
        granularity: Granularity,
        operands: [LaneId; N],
        kernel: impl FnOnce([LaneView<'_>; N], Lane<'_>),
    ) -> LaneId {
        let rows = self.rows;
        let ty = self.reader.program.type_of(expr);
        self.batch
            .lanes
            .write(ty, rows.len_at(granularity), |lanes, out| kernel(operands.map(|slot| lanes.view(slot, &rows)), out))
    }
}
