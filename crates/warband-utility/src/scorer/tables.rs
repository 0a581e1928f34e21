//! The target's factors, computed once for every entity. That pays when much of the world decides at once.

use fearless_simd::{Level, dispatch};
use warband_core::{Entity, parallel};
use warband_expr::Rows;

use super::Job;
use super::block::Worker;
use super::sheet::Paper;
use super::standings::{Aligned, BLOCK};
use super::vectors::WIDTH;
use crate::set::{RUN_LENGTH, Run, Step};

/// A table is made only if at least one entity in this many decides.
const ENTITIES_PER_AGENT: usize = 4;
/// A round with fewer agents does not look for tables to make.
const LEAST_AGENTS: usize = 64;
/// Only this many runs, those of the highest priority, may have a table. The rest are seldom reached.
const TABLES: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Tables([Table; TABLES]);

impl Tables {
    /// Makes the tables that are worth it for this job.
    pub(super) fn prepare(&mut self, job: &Job<'_>, workers: &mut [Worker]) {
        self.0.iter_mut().for_each(|table| table.stride = 0);
        if job.round.agents.len() >= LEAST_AGENTS && job.set.share_of_best().is_none() {
            self.0.iter_mut().zip(&job.set.runs).for_each(|(table, run)| table.make(job, run, workers));
        }
    }

    #[inline]
    pub(super) fn of(&self, run: usize) -> Option<&Table> {
        self.0.get(run).filter(|table| table.stride > 0)
    }
}

/// A row for each entity, and in it a product for each step of a run: one miss of the cache serves them all.
#[derive(Debug, Default)]
pub(super) struct Table {
    /// Each step's place in a row, if it has one.
    columns: [Option<usize>; RUN_LENGTH],
    stride: usize,
    /// The row past the end of the game's columns, which stands for every entity that is not in them.
    last: usize,
    blocks: Vec<f32>,
}

impl Table {
    fn make(&mut self, job: &Job<'_>, run: &Run, workers: &mut [Worker]) {
        let most = (job.round.agents.len() * ENTITIES_PER_AGENT).min(u32::MAX as usize / RUN_LENGTH - BLOCK);
        (self.columns, self.last) = Default::default();
        for (column, step) in self.columns.iter_mut().zip(&run.steps) {
            if let Some(entities) = entities_of(job, step).filter(|&entities| entities <= most) {
                (*column, self.last) = (Some(self.stride), self.last.max(entities));
                self.stride += 1;
            }
        }
        let (columns, stride) = (self.columns, self.stride);
        let len = (self.last + 1).next_multiple_of(BLOCK) * stride;
        if self.blocks.len() < len {
            self.blocks.resize(len, 0.0);
        }
        // With the stride a constant, rows are put together by shuffling vectors.
        macro_rules! by_stride {
            ($($stride:literal)*) => {
                match stride {
                    $($stride => fill::<$stride>(job, run, columns, &mut self.blocks[..len], workers),)*
                    _ => {}
                }
            };
        }
        by_stride!(1 2 3 4 5 6 7 8);
    }

    /// Writes where each target's row starts, with some to spare for the last vector.
    pub(super) fn locate(&self, targets: &[Entity], places: &mut Vec<u32>) {
        let (last, stride) = (self.last as u32, self.stride as u32);
        places.resize(targets.len() + WIDTH, 0);
        dispatch!(Level::new(), _ => for (place, target) in places.iter_mut().zip(targets) {
            *place = (target.index() as u32).min(last) * stride;
        });
        places[targets.len()..].fill(0);
    }

    /// The table from this step's place in the first row on.
    #[inline]
    pub(super) fn column(&self, step: usize) -> Option<&[f32]> {
        self.columns[step].map(|column| &self.blocks[column..])
    }
}

/// The length of the longest column that the step's target factors read, if they read nothing but columns.
fn entities_of(job: &Job<'_>, step: &Step) -> Option<usize> {
    step.attributes.as_ref()?.iter().try_fold(0, |most, &address| Some(job.reader.column(address)?.rows().max(most)))
}

fn fill<const STRIDE: usize>(
    job: &Job<'_>,
    run: &Run,
    columns: [Option<usize>; RUN_LENGTH],
    table: &mut [f32],
    workers: &mut [Worker],
) {
    let blocks = table.as_chunks_mut::<STRIDE>().0.as_chunks_mut::<BLOCK>().0;
    parallel::zip(blocks, workers, &|indices, blocks, worker| {
        let Worker { paper, products, .. } = worker;
        for (index, block) in indices.zip(blocks) {
            multiply(job, run, columns, index * BLOCK, paper, &mut products[..]);
            for (row, out) in block.iter_mut().enumerate() {
                *out = std::array::from_fn(|column| products[column].0[row]);
            }
        }
    });
}

/// Writes each column's products for the block of entities from `first` on.
fn multiply(
    job: &Job<'_>,
    run: &Run,
    columns: [Option<usize>; RUN_LENGTH],
    first: usize,
    paper: &mut Paper,
    out: &mut [Aligned<f32, BLOCK>],
) {
    let targets: [Entity; BLOCK] = std::array::from_fn(|row| Entity((first + row) as u64));
    let mut sheet = paper.sheet(job, Rows::targets(&targets));
    for (step, column) in run.steps.iter().zip(columns).filter_map(|(step, column)| Some((step, column?))) {
        sheet.terms(&step.target, |_, _| {}).multiply(&mut out[column].0);
    }
}
