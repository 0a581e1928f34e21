//! The lanes that terms are made from, each computed when it is first needed.

use fearless_simd::{Level, dispatch};
use warband_expr::{Batch, Evaluation, Reader, Rows};

use super::standings::{Aligned, TILE};
use super::vectors::{Located, Terms, try_to_scale};
use crate::ActionSet;
use crate::curve::with_constant_shape;
use crate::response::Marks;
use crate::set::{Input, Term};

/// How many tiles are kept for later templates to share. A set of thousands then still works in the cache.
const TILES_KEPT: usize = 768;

pub(super) type Tile = Aligned<f32, TILE>;

#[derive(Clone, Copy, Debug, Default)]
struct Held {
    era: u64,
    first_tile: u32,
    missing: u32,
}

#[derive(Debug, Default)]
struct Store {
    tiles: Vec<Tile>,
    used: usize,
    /// Where each of the set's inputs is, if it was put there in this era.
    held: Vec<Held>,
    era: u64,
    located: Vec<Located>,
}

#[derive(Debug, Default)]
pub(super) struct Paper {
    batch: Batch,
    store: Store,
}

impl Paper {
    #[inline]
    pub(super) fn sheet<'a>(&'a mut self, set: &'a ActionSet, reader: &'a Reader<'a>, rows: Rows<'a>) -> Sheet<'a> {
        let (inputs, store) = (&set.inputs, &mut self.store);
        if store.held.len() < inputs.len() {
            store.held.resize(inputs.len(), Held::default());
        }
        (store.era, store.used) = (store.era + 1, 0);
        let values = self.batch.over(reader, rows);
        Sheet { values, inputs, store, tiles: rows.len().div_ceil(TILE), level: Level::new() }
    }
}

/// A set's inputs over some rows. A missing input stays NaN, which no comparison lets win.
pub(super) struct Sheet<'a> {
    values: Evaluation<'a>,
    inputs: &'a [Input],
    store: &'a mut Store,
    /// How many tiles a lane has.
    tiles: usize,
    level: Level,
}

impl<'a> Sheet<'a> {
    /// As [`Evaluation::place_targets`].
    #[inline]
    pub(super) fn place_targets(&mut self, parts: [&'a [f32]; 2]) {
        self.values.place_targets(parts);
    }

    /// Computes what `terms` need, and tells `on_missing` of each that is missing in some rows, and in how many.
    #[inline]
    pub(super) fn terms(&mut self, terms: &[Term], mut on_missing: impl FnMut(Option<u32>, u32)) -> Terms<'_> {
        if self.store.used > TILES_KEPT {
            (self.store.era, self.store.used) = (self.store.era + 1, 0);
        }
        self.store.located.clear();
        let mut are_known = true;
        for term in terms {
            if self.store.held[term.input as usize].era != self.store.era {
                self.compute(term.input as usize);
            }
            let held = &self.store.held[term.input as usize];
            if held.missing > 0 {
                are_known = false;
                on_missing(term.consideration, held.missing);
            }
            self.store.located.push(Located { first_tile: held.first_tile, form: term.form });
        }
        Terms {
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
            Input::Scaled(expr, marks) => scale(self.level, marks, self.values.numbers(expr), out),
            Input::Finished(expr, ref response) => {
                let raw = self.values.numbers(expr);
                dispatch!(self.level, _ => with_constant_shape!(shape = &response.shape => {
                    let stretch = response.stretch();
                    fill(raw, out, #[inline(always)] |x| if x.is_nan() { x } else { stretch.around(shape, x) })
                }))
            }
        };
        store.held[input] = Held { era: store.era, first_tile: first as u32, missing };
    }
}

/// Writes what `turn` makes of each raw value, and counts those that are missing.
#[inline(always)]
fn fill(raw: &[f32], out: &mut [Tile], turn: impl Fn(f32) -> f32) -> u32 {
    let mut missing = 0;
    for (raw, tile) in raw.chunks(TILE).zip(out) {
        for (&raw, out) in raw.iter().zip(&mut tile.0) {
            *out = turn(raw);
            missing += u32::from(raw.is_nan());
        }
    }
    missing
}

fn scale(level: Level, marks: Marks, raw: &[f32], out: &mut [Tile]) -> u32 {
    dispatch!(level, simd => {
        let (marks, (whole, _)) = (marks, raw.as_chunks());
        let done = if try_to_scale(simd, marks, whole, out) { whole.len() } else { 0 };
        fill(&raw[done * TILE..], &mut out[done..], #[inline(always)] move |x| marks.scaled(x))
    })
}
