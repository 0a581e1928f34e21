//! The target's factors, computed once for every entity. That pays when much of the world decides at once.

use warband_core::{Entity, parallel};
use warband_expr::{Rows, gather};

use super::Job;
use super::block::Worker;
use super::standings::BLOCK;
use crate::set::{RUN_LENGTH, Step};

/// How many steps share a table. One miss of the cache serves them all, and one vector holds them.
pub(super) const ABREAST: usize = 4;
/// A table is made only if at least one entity in this many decides.
const ENTITIES_PER_AGENT: usize = 4;
/// A round with fewer agents does not look for tables to make.
const LEAST_AGENTS: usize = 64;
/// Only this many runs, those of the highest priority, may have tables. The rest are seldom reached.
const RUNS: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Tables {
    runs: [[Table; RUN_LENGTH / ABREAST]; RUNS],
    /// How many of them belong to this job.
    made: usize,
}

impl Tables {
    /// Makes the tables that are worth it for this job.
    pub(super) fn prepare(&mut self, job: &Job<'_>, workers: &mut [Worker]) {
        let looks = job.round.agents.len() >= LEAST_AGENTS && job.set.share_of_best().is_none();
        self.made = if looks { job.set.runs.len().min(RUNS) } else { 0 };
        for (tables, run) in self.runs[..self.made].iter_mut().zip(&job.set.runs) {
            tables.iter_mut().zip(run.steps.chunks(ABREAST)).for_each(|(table, steps)| table.make(job, steps, workers));
        }
    }

    /// A table for each few steps of a run, or none.
    #[inline]
    pub(super) fn of(&self, run: usize) -> &[Table] {
        self.runs[..self.made].get(run).map_or(&[], |tables| tables)
    }
}

/// For each entity, the product of the target's factors of each of a few steps.
#[derive(Debug, Default)]
pub(super) struct Table {
    /// Which of the steps it is good for.
    pub(super) serves: [bool; ABREAST],
    rows: Vec<[f32; ABREAST]>,
    /// The row past the end of the game's columns, which stands for every entity that is not in them.
    last: usize,
}

impl Table {
    fn make(&mut self, job: &Job<'_>, steps: &[Step], workers: &mut [Worker]) {
        let most = job.round.agents.len() * ENTITIES_PER_AGENT;
        let entities: [_; ABREAST] =
            std::array::from_fn(|step| entities_of(job, steps.get(step)?).filter(|&entities| entities <= most));
        self.last = entities.into_iter().flatten().max().unwrap_or(0);
        self.serves = entities.map(|entities| entities.is_some() && self.last > 0);
        if self.last == 0 {
            return;
        }
        let (len, serves) = ((self.last + 1).next_multiple_of(BLOCK), self.serves);
        if self.rows.len() < len {
            self.rows.resize(len, [0.0; ABREAST]);
        }
        parallel::zip(self.rows[..len].as_chunks_mut().0, workers, &|indices, blocks, worker| {
            indices.zip(blocks).for_each(|(index, block)| fill(job, steps, serves, index * BLOCK, worker, block));
        });
    }

    /// Copies out each target's row. In a loop of its own, many misses of the cache are under way at once.
    pub(super) fn gather(&self, targets: &[Entity], out: &mut [[f32; ABREAST]]) {
        gather(&self.rows[..self.last], targets, &mut out[..targets.len()], self.rows[self.last]);
    }
}

/// The length of the longest column that the step's target factors read, if they read nothing but columns.
fn entities_of(job: &Job<'_>, step: &Step) -> Option<usize> {
    step.attributes.as_ref()?.iter().try_fold(0, |most, &address| Some(job.reader.column(address)?.rows().max(most)))
}

/// Writes the rows of the entities from `first` on.
fn fill(
    job: &Job<'_>,
    steps: &[Step],
    serves: [bool; ABREAST],
    first: usize,
    worker: &mut Worker,
    out: &mut [[f32; ABREAST]; BLOCK],
) {
    let targets: [Entity; BLOCK] = std::array::from_fn(|row| Entity((first + row) as u64));
    let mut sheet = worker.paper.sheet(job, Rows::targets(&targets));
    for (index, products) in worker.products[..ABREAST].iter_mut().enumerate() {
        sheet.terms(if serves[index] { &steps[index].target } else { &[] }, |_, _| {}).multiply(&mut products.0);
    }
    let products = &*worker.products;
    for (row, out) in out.iter_mut().enumerate() {
        *out = std::array::from_fn(|step| products[step].0[row]);
    }
}
