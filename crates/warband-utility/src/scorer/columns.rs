//! A cache of input columns. Each is computed when a term first needs it, and then shared among templates.

use fearless_simd::{Level, dispatch};
use warband_expr::{Batch, Evaluation, Reader, Rows};

use super::best::{Aligned, TILE};
use super::simd::{LocatedTerm, TermColumns, try_to_scale};
use crate::ActionSet;
use crate::curve::with_constant_shape;
use crate::response::Marks;
use crate::set::{ColumnTerm, InputColumn};

/// The cache is emptied when it holds more tiles than this, so that a set of thousands of templates still works within
/// the processor's cache.
const TILES_KEPT: usize = 768;

pub(super) type Tile = Aligned<f32, TILE>;

#[derive(Clone, Copy, Debug, Default)]
struct CachedColumn {
    generation: u64,
    first_tile: u32,
    missing: u32,
}

#[derive(Debug, Default)]
struct ColumnCache {
    tiles: Vec<Tile>,
    used: usize,
    /// Where each of the set's input columns is. An entry is valid only if it has the current generation.
    cached: Vec<CachedColumn>,
    generation: u64,
    located: Vec<LocatedTerm>,
}

#[derive(Debug, Default)]
pub(super) struct ColumnBuffers {
    batch: Batch,
    store: ColumnCache,
}

impl ColumnBuffers {
    #[inline]
    pub(super) fn columns<'a>(
        &'a mut self,
        set: &'a ActionSet,
        reader: &'a Reader<'a>,
        rows: Rows<'a>,
    ) -> InputColumns<'a> {
        let inputs = &set.inputs;
        let store = &mut self.store;
        if store.cached.len() < inputs.len() {
            store.cached.resize(inputs.len(), CachedColumn::default());
        }
        (store.generation, store.used) = (store.generation + 1, 0);
        let values = self.batch.over(reader, rows);
        InputColumns { values, inputs, store, tiles: rows.len().div_ceil(TILE), level: Level::new() }
    }
}

/// A set's input columns over some rows. A missing input stays NaN, which loses every comparison.
pub(super) struct InputColumns<'a> {
    values: Evaluation<'a>,
    inputs: &'a [InputColumn],
    store: &'a mut ColumnCache,
    /// How many tiles a column has.
    tiles: usize,
    level: Level,
}

impl<'a> InputColumns<'a> {
    /// Supplies the targets' positions: see [`Evaluation::place_targets`].
    #[inline]
    pub(super) fn place_targets(&mut self, parts: [&'a [f32]; 2]) {
        self.values.place_targets(parts);
    }

    /// Computes the columns that `terms` need. Calls `on_missing` with the consideration and the number of rows for
    /// each term whose input is missing somewhere.
    #[inline]
    pub(super) fn terms(
        &mut self,
        terms: &[ColumnTerm],
        mut on_missing: impl FnMut(Option<u32>, u32),
    ) -> TermColumns<'_> {
        if self.store.used > TILES_KEPT {
            (self.store.generation, self.store.used) = (self.store.generation + 1, 0);
        }
        self.store.located.clear();
        let mut are_known = true;
        for term in terms {
            if self.store.cached[term.input as usize].generation != self.store.generation {
                self.compute(term.input as usize);
            }
            let cached = &self.store.cached[term.input as usize];
            if cached.missing > 0 {
                are_known = false;
                on_missing(term.consideration, cached.missing);
            }
            self.store.located.push(LocatedTerm { first_tile: cached.first_tile, form: term.form });
        }
        TermColumns {
            level: self.level,
            located: &self.store.located,
            store: &self.store.tiles,
            tiles: self.tiles,
            are_known,
        }
    }

    fn compute(&mut self, input: usize) {
        let store = &mut *self.store;
        let first = store.used;
        store.used += self.tiles;
        if store.tiles.len() < store.used {
            store.tiles.resize_with(store.used, Tile::default);
        }
        let out = &mut store.tiles[first..store.used];
        let missing = match self.inputs[input] {
            InputColumn::Scaled(expr, marks) => scale(self.level, marks, self.values.numbers(expr), out),
            InputColumn::Finished(expr, ref response) => {
                let raw = self.values.numbers(expr);
                dispatch!(self.level, _ => with_constant_shape!(shape = &response.shape => {
                    let params = response.params();
                    fill(raw, out, #[inline(always)] |x| if x.is_nan() { x } else { params.apply(shape, x) })
                }))
            }
        };
        store.cached[input] = CachedColumn { generation: store.generation, first_tile: first as u32, missing };
    }
}

/// Writes `convert` of each raw value, and returns how many are missing.
#[inline(always)]
fn fill(raw: &[f32], out: &mut [Tile], convert: impl Fn(f32) -> f32) -> u32 {
    let mut missing = 0;
    for (raw, tile) in raw.chunks(TILE).zip(out) {
        for (&raw, out) in raw.iter().zip(&mut tile.0) {
            *out = convert(raw);
            missing += u32::from(raw.is_nan());
        }
    }
    missing
}

fn scale(level: Level, marks: Marks, raw: &[f32], out: &mut [Tile]) -> u32 {
    dispatch!(level, simd => {
        let (marks, raw) = (marks, raw);
        let (whole, _) = raw.as_chunks();
        let done = if try_to_scale(simd, marks, whole, out) { whole.len() } else { 0 };
        fill(&raw[done * TILE..], &mut out[done..], #[inline(always)] move |x| marks.scaled(x))
    })
}
