//! All that a few steps need of a target, in one row for each entity, so that a pair costs one line of the cache.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, f32x8, i32x8};
use warband_core::{Entity, Vec2, parallel};
use warband_expr::{Column, Reader, Rows};

use super::lists::{Lane, WINDOW};
use super::sheet::Paper;
use super::standings::{BLOCK, Products};
use super::transpose::transpose;
use super::vectors::WIDTH;
use crate::ActionSet;
use crate::set::Step;

/// How many steps share a table.
pub(super) const ABREAST: usize = 4;
/// Stands for a product with a missing input. It can no more win than 0, and its sign tells of it.
const MISSING: f32 = -1.0;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
struct Row {
    /// The product of the target's factors of each step.
    products: [f32; ABREAST],
    /// `x` and `y`, and room to load them as a vector.
    position: [f32; 4],
}

#[derive(Debug, Default)]
pub(super) struct Table {
    /// Which of the steps it is good for.
    pub(super) serves: [bool; ABREAST],
    pub(super) has_positions: bool,
    rows: Vec<Row>,
    /// The row past the end of the game's columns, which stands for every entity that is not in them.
    last: usize,
}

/// One thread's buffers for making a table.
#[derive(Debug, Default)]
pub(super) struct Clerk {
    paper: Paper,
    products: Box<[Products; ABREAST]>,
}

/// What a table is made from.
#[derive(Clone, Copy)]
pub(super) struct Recipe<'a> {
    pub(super) set: &'a ActionSet,
    pub(super) steps: &'a [Step],
    pub(super) reader: &'a Reader<'a>,
    /// The most rows that are worth making.
    pub(super) most: usize,
}

impl Table {
    /// Makes it for the steps whose target factors read nothing but columns that are short enough.
    pub(super) fn make(&mut self, recipe: Recipe<'_>, clerks: &mut [Clerk]) {
        let entities: [_; ABREAST] = std::array::from_fn(|step| recipe.entities_of(recipe.steps.get(step)?));
        let Some(last @ 1..) = entities.into_iter().flatten().max() else {
            return self.serves = [false; ABREAST];
        };
        let (positions, serves) = (recipe.positions(), entities.map(|entities| entities.is_some()));
        (self.serves, self.has_positions) = (serves, positions.is_some());
        let positions = positions.unwrap_or_default();
        self.last = last.max(positions.len());
        let len = (self.last + 1).next_multiple_of(BLOCK);
        if self.rows.len() < len {
            self.rows.resize(len, Row::default());
        }
        parallel::zip(self.rows[..len].as_chunks_mut().0, clerks, &|indices, blocks, clerk| {
            for (first, block) in indices.map(|index| index * BLOCK).zip(blocks) {
                clerk.weigh(recipe, serves, first);
                write_rows(&clerk.products, positions.get(first..).unwrap_or_default(), block);
            }
        });
    }

    /// Whether all these are surely the game's own entities. Others are not read from columns.
    pub(super) fn has_rows_for(targets: &[Entity]) -> bool {
        dispatch!(Level::new(), _ => Entity(targets.iter().fold(0, |all, target| all | target.0)).is_games())
    }

    /// Copies out the rows of a window's targets, which it [has](Self::has_rows_for). Tells for which steps an input
    /// was missing. In a loop of its own, many misses of the cache are under way at once.
    pub(super) fn gather(
        &self,
        targets: &[Entity],
        products: &mut [Lane; ABREAST],
        positions: &mut [Lane; 2],
    ) -> [bool; ABREAST] {
        let signs = dispatch!(Level::new(), simd => {
            let (rows, products, positions) = (&self.rows[..=self.last], products, positions);
            let ((eights, rest), mut signs) = (targets.as_chunks(), i32x8::splat(simd, 0));
            let last: [Entity; WIDTH] = std::array::from_fn(|at| *rest.get(at).or(rest.first()).unwrap_or(&Entity(0)));
            for (at, eight) in (0..WINDOW).step_by(WIDTH).zip(eights) {
                signs |= copy_eight(simd, rows, eight, at, products, positions);
            }
            if !rest.is_empty() {
                signs |= copy_eight(simd, rows, &last, eights.len() * WIDTH, products, positions);
            }
            signs.simd_lt(0).to_bitmask()
        });
        std::array::from_fn(|step| (signs | signs >> ABREAST) >> step & 1 == 1)
    }
}

impl<'a> Recipe<'a> {
    /// The length of the longest column that a step's target factors read, if a table can serve it.
    fn entities_of(&self, step: &Step) -> Option<usize> {
        let longest = |most: usize, &address| Some(self.reader.column(address)?.rows().max(most));
        step.attributes.as_ref()?.iter().try_fold(0, longest).filter(|&entities| entities <= self.most)
    }

    fn positions(&self) -> Option<&'a [Vec2]> {
        match self.reader.column(self.reader.program.position()?)? {
            Column::Positions(positions) if positions.len() <= self.most => Some(positions),
            _ => None,
        }
    }
}

impl Clerk {
    /// Computes the products of a block of entities.
    fn weigh(&mut self, recipe: Recipe<'_>, serves: [bool; ABREAST], first: usize) {
        let targets: [Entity; BLOCK] = std::array::from_fn(|row| Entity((first + row) as u64));
        let mut sheet = self.paper.sheet(recipe.set, recipe.reader, Rows::targets(&targets));
        for ((step, products), _) in recipe.steps.iter().zip(&mut *self.products).zip(serves).filter(|it| it.1) {
            sheet.terms(&step.target, |_, _| {}).multiply_or(MISSING, &mut products.0);
        }
    }
}

fn write_rows(products: &[Products; ABREAST], positions: &[Vec2], out: &mut [Row; BLOCK]) {
    dispatch!(Level::new(), simd => {
        let (products, positions, out) = (products, positions, out);
        for (at, out) in (0..BLOCK).step_by(WIDTH).zip(out.as_chunks_mut::<WIDTH>().0) {
            let mut lanes = [f32x8::splat(simd, 0.0); ABREAST];
            for step in 0..ABREAST {
                lanes[step] = f32x8::from_slice(simd, &products[step].0[at..at + WIDTH]);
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

/// Copies the rows of eight targets to the lanes from `at` on. Gives the bits of all products, or-ed by step.
#[inline(always)]
fn copy_eight<S: Simd>(
    simd: S,
    rows: &[Row],
    targets: &[Entity; WIDTH],
    at: usize,
    products: &mut [Lane; ABREAST],
    positions: &mut [Lane; 2],
) -> i32x8<S> {
    let zero = f32x8::splat(simd, 0.0);
    let (mut firsts, mut seconds, mut bits) = ([zero; 4], [zero; 4], i32x8::splat(simd, 0));
    for pair in 0..4 {
        let row = |at: usize| &rows[(targets[at].0 as u32 as usize).min(rows.len() - 1)];
        let (low, high) = (row(pair), row(pair + 4));
        firsts[pair] = f32x4::load_array(simd, low.products).combine(f32x4::load_array(simd, high.products));
        seconds[pair] = f32x4::load_array(simd, low.position).combine(f32x4::load_array(simd, high.position));
        bits |= firsts[pair].bitcast::<i32x8<S>>();
    }
    let span = at % WINDOW..at % WINDOW + WIDTH;
    let (firsts, [x, y, ..]) = (transpose(firsts), transpose(seconds));
    for step in 0..ABREAST {
        firsts[step].store_slice(&mut products[step].0[span.clone()]);
    }
    x.store_slice(&mut positions[0].0[span.clone()]);
    y.store_slice(&mut positions[1].0[span]);
    bits
}
