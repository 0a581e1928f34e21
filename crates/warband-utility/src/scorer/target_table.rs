//! A table with a row for each entity, which holds the target factors of a few variants and the entity's position.
//! Scoring a pair then reads one cache line.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8, i32x8};
use warband_core::{Entity, Vec2, parallel};
use warband_expr::{Column, Reader, RowOwners, Rows};

use super::best::{BLOCK, Products};
use super::columns::ColumnBuffers;
use super::fetch::{WINDOW, WindowColumn};
use super::simd::WIDTH;
use crate::ActionSet;
use crate::set::TemplateVariant;
use warband_core::transpose;

/// How many variants share a table.
pub(super) const TABLE_WIDTH: usize = 4;
/// Stands for a product with a missing input. Like 0 it cannot win, and its sign bit shows that an input was missing.
const MISSING: f32 = -1.0;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
struct TargetRow {
    /// The product of the target's factors, for each variant.
    products: [f32; TABLE_WIDTH],
    /// `x` and `y`, and room to load them as a vector.
    position: [f32; 4],
}

#[derive(Debug, Default)]
pub(super) struct TargetTable {
    /// Which of the variants the table holds products for.
    pub(super) serves: [bool; TABLE_WIDTH],
    pub(super) has_positions: bool,
    rows: Vec<TargetRow>,
    /// The row past the end of the game's columns, which stands for every entity that is not in them.
    last: usize,
}

/// One thread's buffers for making a table.
#[derive(Debug, Default)]
pub(super) struct TableBuilder {
    column_buffers: ColumnBuffers,
    products: Box<[Products; TABLE_WIDTH]>,
}

/// What a table is made from.
#[derive(Clone, Copy)]
pub(super) struct TableSpec<'a> {
    pub(super) set: &'a ActionSet,
    pub(super) variants: &'a [TemplateVariant],
    pub(super) reader: &'a Reader<'a>,
    /// The most rows for which building a table pays off.
    pub(super) most: usize,
}

impl TargetTable {
    /// Builds the table for the variants whose target factors read only columns of at most `spec.most` rows.
    pub(super) fn make(&mut self, spec: TableSpec<'_>, builders: &mut [TableBuilder]) {
        let entities: [_; TABLE_WIDTH] = std::array::from_fn(|variant| spec.entities_of(spec.variants.get(variant)?));
        let Some(last @ 1..) = entities.into_iter().flatten().max() else {
            return self.serves = [false; TABLE_WIDTH];
        };
        let positions = spec.positions();
        let serves = entities.map(|entities| entities.is_some());
        (self.serves, self.has_positions) = (serves, positions.is_some());
        let positions = positions.unwrap_or_default();
        self.last = last.max(positions.len());
        let len = (self.last + 1).next_multiple_of(BLOCK);
        if self.rows.len() < len {
            self.rows.resize(len, TargetRow::default());
        }
        parallel::zip(self.rows[..len].as_chunks_mut().0, builders, &|indices, blocks, builder| {
            for (first, block) in indices.map(|index| index * BLOCK).zip(blocks) {
                builder.compute_products(spec, serves, first);
                write_rows(&builder.products, positions.get(first..).unwrap_or_default(), block);
            }
        });
    }

    /// Whether each target's row in the game's columns is certainly the one at its index.
    pub(super) fn has_rows_for(targets: &[Entity], reader: &Reader<'_>) -> bool {
        dispatch!(Level::new(), _ => Entity(targets.iter().fold(0, |all, target| all | target.0)).is_indexable())
            && reader.row_owners.are_at_their_indices(targets)
    }

    /// Copies out the rows of a window's targets, for which [`has_rows_for`](Self::has_rows_for) must hold. Returns
    /// which variants had a missing input. This is a separate loop so that many cache misses overlap.
    pub(super) fn gather(
        &self,
        targets: &[Entity],
        products: &mut [WindowColumn; TABLE_WIDTH],
        positions: &mut [WindowColumn; 2],
    ) -> [bool; TABLE_WIDTH] {
        let signs = dispatch!(Level::new(), simd => {
            let (rows, products, positions) = (&self.rows[..=self.last], products, positions);
            let (eights, rest) = targets.as_chunks();
            let mut signs = i32x8::splat(simd, 0);
            let last: [Entity; WIDTH] = std::array::from_fn(|at| *rest.get(at).or(rest.first()).unwrap_or(&Entity(0)));
            for (at, eight) in (0..WINDOW).step_by(WIDTH).zip(eights) {
                signs |= copy_eight(simd, rows, eight, at, products, positions);
            }
            if !rest.is_empty() {
                signs |= copy_eight(simd, rows, &last, eights.len() * WIDTH, products, positions);
            }
            signs.simd_lt(0).to_bitmask()
        });
        std::array::from_fn(|variant| (signs | signs >> TABLE_WIDTH) >> variant & 1 == 1)
    }
}

impl<'a> TableSpec<'a> {
    /// The length of the longest column that a variant's target factors read, if a table can serve the variant.
    fn entities_of(&self, variant: &TemplateVariant) -> Option<usize> {
        let longest = |most: usize, &address| Some(self.reader.column(address)?.rows().max(most));
        variant.attributes.as_ref()?.iter().try_fold(0, longest).filter(|&entities| entities <= self.most)
    }

    fn positions(&self) -> Option<&'a [Vec2]> {
        match self.reader.column(self.reader.program.position()?)? {
            Column::Positions(positions) if positions.len() <= self.most => Some(positions),
            _ => None,
        }
    }
}

impl TableBuilder {
    /// Computes the products of a block of entities.
    fn compute_products(&mut self, spec: TableSpec<'_>, serves: [bool; TABLE_WIDTH], first: usize) {
        let targets: [Entity; BLOCK] = std::array::from_fn(|row| Entity((first + row) as u64));
        // These stand for rows, whichever ids the rows belong to.
        let reader = &Reader { row_owners: RowOwners::Unchecked, ..*spec.reader };
        let mut columns = self.column_buffers.columns(spec.set, reader, Rows::targets(&targets));
        for ((variant, products), _) in spec.variants.iter().zip(&mut *self.products).zip(serves).filter(|it| it.1) {
            columns.terms(&variant.target, |_, _| {}).multiply_or(MISSING, &mut products.0);
        }
    }
}

fn write_rows(products: &[Products; TABLE_WIDTH], positions: &[Vec2], out: &mut [TargetRow; BLOCK]) {
    dispatch!(Level::new(), simd => {
        let (products, positions, out) = (products, positions, out);
        for (at, out) in (0..BLOCK).step_by(WIDTH).zip(out.as_chunks_mut::<WIDTH>().0) {
            let mut lanes = [f32x8::splat(simd, 0.0); TABLE_WIDTH];
            for variant in 0..TABLE_WIDTH {
                lanes[variant] = f32x8::from_slice(simd, &products[variant].0[at..at + WIDTH]);
            }
            let rows = transpose(lanes);
            for row in 0..4 {
                let (low, high) = rows[row].split();
                (out[row].products, out[row + 4].products) = (low.to_array(), high.to_array());
            }
            for (row, out) in (at..).zip(out) {
                let Vec2 { x, y } = *positions.get(row).unwrap_or(&Vec2::MISSING);
                (out.position[0], out.position[1]) = (x, y);
            }
        }
    });
}

/// Copies the rows of eight targets to the columns, from `at` on. Returns the bitwise OR of each variant's products.
#[inline(always)]
fn copy_eight<S: Simd>(
    simd: S,
    rows: &[TargetRow],
    targets: &[Entity; WIDTH],
    at: usize,
    products: &mut [WindowColumn; TABLE_WIDTH],
    positions: &mut [WindowColumn; 2],
) -> i32x8<S> {
    let zero = f32x8::splat(simd, 0.0);
    let mut firsts = [zero; 4];
    let mut seconds = [zero; 4];
    let mut bits = i32x8::splat(simd, 0);
    for pair in 0..4 {
        let row = |at: usize| &rows[(targets[at].0 as u32 as usize).min(rows.len() - 1)];
        let low = row(pair);
        let high = row(pair + 4);
        firsts[pair] = f32x4::load_array(simd, low.products).combine(f32x4::load_array(simd, high.products));
        seconds[pair] = f32x4::load_array(simd, low.position).combine(f32x4::load_array(simd, high.position));
        bits |= firsts[pair].bitcast::<i32x8<S>>();
    }
    let span = at % WINDOW..at % WINDOW + WIDTH;
    let (firsts, [x, y, ..]) = (transpose(firsts), transpose(seconds));
    for variant in 0..TABLE_WIDTH {
        firsts[variant].store_slice(&mut products[variant].0[span.clone()]);
    }
    x.store_slice(&mut positions[0].0[span.clone()]);
    y.store_slice(&mut positions[1].0[span]);
    bits
}
