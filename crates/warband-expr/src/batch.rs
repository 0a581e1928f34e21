//! Evaluates an expression for many rows at once, one operation at a time.

mod kernels;
mod lanes;
mod rows;

use fearless_simd::Level;
use warband_core::{Entity, Type};

use self::lanes::{Lanes, Slot, View};
use self::rows::Grain;
pub use self::rows::Rows;
use crate::{Address, Binary, Column, Expr, Key, Lane, Node, Reader, Reads, Scope};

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
/// let (reader, mut batch) = (Reader::new(&program, &sources), Batch::default());
/// assert_eq!(batch.over(&reader, Rows::of(&[Entity(2), Entity(1)])).numbers(wounds), [25.0, 80.0]);
/// # Ok::<(), warband_core::Problem>(())
/// ```
#[derive(Debug, Default)]
pub struct Batch {
    lanes: Lanes,
    /// For each grain and expression: where its values are, and the `era` in which they were put there.
    known: [Vec<(u64, Slot)>; 2],
    era: u64,
}

impl Batch {
    /// Starts on new rows.
    #[inline]
    pub fn over<'a>(&'a mut self, reader: &'a Reader<'a>, rows: Rows<'a>) -> Evaluation<'a> {
        self.forget();
        let level = Level::new();
        Evaluation { batch: self, reader, rows, level, run: kernels::run_start(level, rows.agents), placed: None }
    }

    #[inline]
    fn forget(&mut self) {
        self.era += 1;
        self.lanes.free_all();
    }
}

/// Evaluates expressions over one set of [`Rows`], with the same results as a [`Reader`] gives one by one.
///
/// What several expressions share is computed once, and what does not read the context once for each agent.
/// Both sides of an `and`, `or`, `if` or `??` are read, unless one is [dear](crate::Program::is_expensive).
pub struct Evaluation<'a> {
    batch: &'a mut Batch,
    reader: &'a Reader<'a>,
    rows: Rows<'a>,
    level: Level,
    /// The first agent's index, if the others follow it one by one. Columns are then read where they lie.
    run: Option<usize>,
    /// The `x` and the `y` of each row's target, if the caller has them at hand.
    placed: Option<[&'a [f32]; 2]>,
}

impl<'a> Evaluation<'a> {
    /// The number of each row: 0 or 1 for a boolean, and NaN if it is missing or of another type.
    #[inline]
    pub fn numbers(&mut self, expr: Expr) -> &[f32] {
        if let Some(numbers) = self.in_place(expr, self.rows.grain()) {
            return numbers;
        }
        if self.batch.lanes.in_use() > LANES_KEPT {
            self.batch.forget();
        }
        let is_number = matches!(self.reader.program.type_of(expr), Type::Number | Type::Bool);
        let slot = self.operand(if is_number { expr } else { Expr::MISSING }, self.rows.grain());
        self.batch.lanes.view(slot, &self.rows).numbers()
    }

    /// Tells it the `x` and the `y` of each row's target, so that distances need not look them up. Both lists go on for
    /// at least seven numbers past the last row.
    #[inline]
    pub fn place_targets(&mut self, parts: [&'a [f32]; 2]) {
        self.placed = Some(parts);
    }

    /// The agents' stretch of the column that `expr` reads, if it needs no copy.
    #[inline]
    fn in_place(&self, expr: Expr, grain: Grain) -> Option<&'a [f32]> {
        let (program, first) = (self.reader.program, self.run.filter(|_| grain == Grain::Agent)?);
        let &Node::Attribute(address, of) = program.node(expr) else { return None };
        match self.reader.column(address)? {
            Column::Numbers(all) if self.rows.stands_for(program.node(of)) => {
                all.get(first..)?.get(..self.rows.agents.len())
            }
            _ => None,
        }
    }

    /// Where the values of `expr` are, once they have been computed.
    fn operand(&mut self, expr: Expr, grain: Grain) -> Slot {
        let known = &mut self.batch.known[grain as usize];
        match known.get(expr.index()) {
            Some(&(era, slot)) if era == self.batch.era => return slot,
            Some(_) => {}
            None => known.resize(expr.index() + 1, (0, Slot::Agents)),
        }
        let slot = self.compute(expr, grain);
        self.batch.known[grain as usize][expr.index()] = (self.batch.era, slot);
        slot
    }

    fn compute(&mut self, expr: Expr, grain: Grain) -> Slot {
        let (reader, rows, level) = (self.reader, self.rows, self.level);
        let (node, reads) = (reader.program.node(expr), reader.program.reads(expr));
        if reads == Reads::NOTHING {
            let value = reader.value(expr, &Scope::of(Entity::NONE));
            return self.write(expr, grain, [], |[], out| out.fill(std::iter::repeat(value)));
        }
        if grain == Grain::Context && !reads.any(Reads::CONTEXT) {
            let each = self.operand(expr, Grain::Agent);
            return self.write(expr, grain, [each], |[each], out| kernels::spread(level, each, rows.ends(), out));
        }
        let lazy = reader.program.is_expensive(expr);
        match *node {
            _ if grain == Grain::Agent && rows.stands_for(node) => Slot::Agents,
            Node::Key(Key::Target) if grain == Grain::Context => Slot::Targets,
            Node::Attribute(address, of) => self.attribute(expr, grain, address, of),
            Node::Relation(address, from, to) => self.apply(expr, grain, [from, to], |[from, to], out| {
                reader.source(address).relations(address.index, from.ids(), to.ids(), reader, out);
            }),
            Node::Unary(operator, x) => {
                self.apply(expr, grain, [x], |[x], out| kernels::unary(level, operator, x, out))
            }
            Node::Binary(Binary::And | Binary::Or, ..) | Node::If(..) | Node::Default(..) if lazy => {
                self.by_row(expr, grain)
            }
            Node::Binary(operator, a, b) => {
                self.apply(expr, grain, [a, b], |[a, b], out| kernels::binary(level, operator, a, b, out))
            }
            Node::Distance(from, to) => self.distance(expr, grain, from, to),
            Node::Builtin(builtin, a, b) => {
                self.apply(expr, grain, [a, b], |[a, b], out| kernels::builtin(builtin, a, b, out))
            }
            Node::If(test, a, b) => {
                self.apply(expr, grain, [test, a, b], |views, out| kernels::choose(level, views, out))
            }
            Node::Default(a, b) => self.apply(expr, grain, [a, b], |[a, b], out| kernels::default(level, a, b, out)),
            _ => self.by_row(expr, grain),
        }
    }

    fn attribute(&mut self, expr: Expr, grain: Grain, address: Address, of: Expr) -> Slot {
        let reader = self.reader;
        if let Some(numbers) = self.in_place(expr, grain) {
            return self.write(expr, grain, [], |[], out| kernels::copy(numbers, out));
        }
        self.apply(expr, grain, [of], |[of], out| match reader.column(address) {
            _ if reader.has_stand_ins(address, of.ids()) => {
                out.fill(of.ids().iter().map(|&of| reader.attribute(address, of)))
            }
            Some(column) => kernels::read_column(column, of.ids(), out),
            None => reader.source(address).attributes(address.index, of.ids(), reader, out),
        })
    }

    fn distance(&mut self, expr: Expr, grain: Grain, from: Expr, to: Expr) -> Slot {
        let (reader, rows, level) = (self.reader, self.rows, self.level);
        if let (Grain::Context, &Node::Attribute(address, of)) = (grain, reader.program.node(to))
            && matches!(reader.program.node(of), Node::Key(Key::Target))
            && !reader.program.reads(from).any(Reads::CONTEXT)
        {
            if let Some(parts) = self.placed.filter(|_| Some(address) == reader.program.position()) {
                let each = self.operand(from, Grain::Agent);
                return self.write(expr, grain, [each], |[each], out| {
                    kernels::distance_to_parts(level, each, rows.ends(), parts, out)
                });
            }
            if let Some(Column::Positions(column)) = reader.column(address)
                && !reader.has_stand_ins(address, rows.listed())
            {
                let each = self.operand(from, Grain::Agent);
                return self.write(expr, grain, [each], |[each], out| {
                    kernels::distance_to_targets(level, each, rows, column, out)
                });
            }
        }
        self.apply(expr, grain, [from, to], |[from, to], out| kernels::distance(level, from, to, out))
    }

    /// Falls back on the reader, for what is rare or takes long anyway.
    fn by_row(&mut self, expr: Expr, grain: Grain) -> Slot {
        let (reader, rows) = (self.reader, self.rows);
        self.write(expr, grain, [], |[], out| out.fill(rows.scopes(grain).map(|scope| reader.value(expr, &scope))))
    }

    #[inline]
    fn apply<const N: usize>(
        &mut self,
        expr: Expr,
        grain: Grain,
        operands: [Expr; N],
        kernel: impl FnOnce([View<'_>; N], Lane<'_>),
    ) -> Slot {
        let slots = operands.map(|operand| self.operand(operand, grain));
        self.write(expr, grain, slots, kernel)
    }

    /// Has `kernel` fill a new lane.
    #[inline]
    fn write<const N: usize>(
        &mut self,
        expr: Expr,
        grain: Grain,
        operands: [Slot; N],
        kernel: impl FnOnce([View<'_>; N], Lane<'_>),
    ) -> Slot {
        let (rows, ty) = (self.rows, self.reader.program.type_of(expr));
        self.batch
            .lanes
            .write(ty, rows.len_at(grain), |lanes, out| kernel(operands.map(|slot| lanes.view(slot, &rows)), out))
    }
}
