//! Scores the contexts of a window for each step of a run.

use std::array::from_ref;
use std::ops::Range;

use super::best::Heat;
use super::judge::{Candidate, Judge};
use super::lists::{Lane, Window};
use super::narrow::{Hope, Narrow};
use super::sheet::{Paper, Sheet};
use super::standings::Products;
use super::table::{ABREAST, Table};
use crate::set::{RUN_LENGTH, Run, Step};
use crate::template::Product;

#[derive(Debug, Default)]
pub(super) struct Pairs {
    paper: Paper,
    narrow_paper: Paper,
    narrow: Box<Narrow>,
    lanes: Box<Lanes>,
    /// The two parts of each target's position, as a table has them.
    positions: Box<[Lane; 2]>,
}

impl Pairs {
    pub(super) fn offer(
        &mut self,
        judge: &mut Judge<'_>,
        run: &Run,
        tables: &[Table],
        products: &[Products; RUN_LENGTH],
        window: Window<'_>,
    ) {
        let tables = if tables.is_empty() || Table::has_rows_for(window.targets()) { tables } else { &[] };
        for ((table, steps), products) in tables.iter().zip(run.steps.chunks(ABREAST)).zip(products.as_chunks().0) {
            self.offer_tabled(judge, table, steps, products, window);
        }
        let is_tabled = |index: usize| tables.get(index / ABREAST).is_some_and(|table| table.serves[index % ABREAST]);
        let mut sheet = self.paper.sheet(judge.job.set, judge.job.reader, window.batch_rows());
        for (index, step) in run.steps.iter().enumerate().filter(|&(index, _)| !is_tabled(index)) {
            let products = &products[index];
            match self.narrow.hope(step, products, window, judge.standings) {
                Hope::None => {}
                Hope::Some(window) => {
                    let mut sheet = self.narrow_paper.sheet(judge.job.set, judge.job.reader, window.batch_rows());
                    self.lanes.offer(judge, &mut sheet, step, products, window);
                }
                Hope::Most => self.lanes.offer(judge, &mut sheet, step, products, window),
            }
        }
    }

    /// Scores the steps that a table serves, all in one pass.
    fn offer_tabled(
        &mut self,
        judge: &mut Judge<'_>,
        table: &Table,
        steps: &[Step],
        products: &[Products; ABREAST],
        window: Window<'_>,
    ) {
        let Some(first) = table.serves.iter().position(|&serves| serves) else { return };
        let Lanes { targets, pairs, .. } = &mut *self.lanes;
        let missing = table.gather(window.targets(), targets, &mut self.positions);
        let mut sheet = self.paper.sheet(judge.job.set, judge.job.reader, window.batch_rows());
        if table.has_positions {
            sheet.place_targets(self.positions.each_ref().map(|lane| &lane.0[..]));
        }
        let mut pair_of = [first; ABREAST];
        for (lane, step) in steps.iter().enumerate().filter(|&(lane, _)| table.serves[lane]) {
            let is_unbarred = |step: &Step| judge.bars(step.template).all(|(_, bar)| bar.context.is_none());
            if lane > first && step.has_pair_terms_of(&steps[first]) && is_unbarred(step) && is_unbarred(&steps[first])
            {
                sheet.terms(&step.pair, judge.notes.missing.of(step.template));
            } else {
                multiply_pairs(judge, &mut sheet, step, window, &mut pairs[lane]);
                pair_of[lane] = lane;
            }
            // A table does not say which input was missing. Finding that out once is enough for a diagnostic.
            let tally = &mut judge.notes.missing;
            if missing[lane] && !step.target.iter().any(|term| tally.has(step.template, term.consideration)) {
                sheet.terms(&step.target, tally.of(step.template));
            }
        }
        let served = |lane: usize| steps.get(lane).filter(|_| table.serves[lane]);
        let heat = Heat::<ABREAST> {
            priorities: std::array::from_fn(|lane| served(lane).map_or(0.0, |step| step.priority)),
            ranks: std::array::from_fn(|lane| served(lane).map_or(0, |step| step.rank)),
            agents: products,
            targets,
            pairs: pair_of.map(|lane| &pairs[lane]),
        };
        heat.promote(window, judge.standings);
    }
}

/// Writes the product of the pair's cheap factors, or 0 for a context that is barred.
fn multiply_pairs(judge: &mut Judge<'_>, sheet: &mut Sheet<'_>, step: &Step, window: Window<'_>, out: &mut Lane) {
    sheet.terms(&step.pair, judge.notes.missing.of(step.template)).multiply(&mut out.0);
    for (row, bar) in judge.bars(step.template).filter(|(_, bar)| bar.context.is_some()) {
        let Ok(index) = window.rows.binary_search(&(row as u32)) else { continue };
        for at in window.span(index).filter(|at| bar.forbids(step.template, &window.contexts.get(window.first + at))) {
            out.0[at] = 0.0;
        }
    }
}

/// The products of the target's and the pair's factors, for each of a table's steps. A step on its own has the first.
#[derive(Debug, Default)]
struct Lanes {
    targets: [Lane; ABREAST],
    pairs: [Lane; ABREAST],
    /// One agent's candidates, by bound and place.
    queue: Vec<u64>,
}

impl Lanes {
    fn offer(
        &mut self,
        judge: &mut Judge<'_>,
        sheet: &mut Sheet<'_>,
        step: &Step,
        agent: &Products,
        window: Window<'_>,
    ) {
        let ([target, ..], [pair, ..]) = (&mut self.targets, &mut self.pairs);
        sheet.terms(&step.target, judge.notes.missing.of(step.template)).multiply(&mut target.0);
        multiply_pairs(judge, sheet, step, window, pair);
        if step.late.is_empty() && judge.takes_the_best() {
            let (agents, targets) = (from_ref(agent), from_ref(target));
            let heat = Heat { priorities: [step.priority], ranks: [step.rank], agents, targets, pairs: [pair] };
            return heat.promote(window, judge.standings);
        }
        for (row, span) in window.lists() {
            if judge.standings.yields_to(row, step.priority * agent.0[row], step.rank) {
                self.offer_best_first(judge, step, window, (row, span), agent.0[row]);
            }
        }
    }

    /// Reads the late factors of the most promising context first. If they leave its score alone, no other needs them.
    fn offer_best_first(
        &mut self,
        judge: &mut Judge<'_>,
        step: &Step,
        window: Window<'_>,
        (row, span): (usize, Range<usize>),
        agent: f32,
    ) {
        let product = |at: usize| Product::of(step.priority, [agent, self.targets[0].0[at], self.pairs[0].0[at]]);
        self.queue.clear();
        for at in span {
            let bound = product(at).score();
            if bound >= judge.standings.lead.0[row] && bound > 0.0 {
                self.queue.push(u64::from(!bound.to_bits()) << 32 | at as u64);
            }
        }
        let mut offer = |key: u64| {
            let at = key as u32 as usize;
            let (place, context) = ((window.first + at) as u32, window.contexts.get(window.first + at));
            let candidate = Candidate { row, template: step.template, rank: step.rank, place, context };
            judge.offer(&candidate, product(at), &step.late);
            judge.standings.lead.0[row]
        };
        let Some(&first) = self.queue.iter().min() else { return };
        let lead = offer(first);
        self.queue.retain(|&key| key != first && f32::from_bits(!(key >> 32) as u32) >= lead);
        self.queue.sort_unstable();
        self.queue.iter().for_each(|&key| _ = offer(key));
    }
}
