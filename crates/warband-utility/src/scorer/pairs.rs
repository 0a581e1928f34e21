//! Scores the contexts of a window for each step of a run.

use warband_expr::Address;

use super::best::{Abreast, Along, Best, Contender};
use super::contenders::{Contenders, Narrow};
use super::judge::{Candidate, Judge};
use super::lists::{WINDOW, Window};
use super::sheet::{Paper, Sheet};
use super::standings::{Aligned, Products, RowSet, Standings, TILE, for_each_bit};
use super::tables::{ABREAST, Table};
use crate::set::{RUN_LENGTH, Run, Step};
use crate::template::Product;

#[derive(Debug, Default)]
pub(super) struct Pairs {
    paper: Paper,
    buffers: Box<Buffers>,
}

#[derive(Debug, Default)]
struct Buffers {
    contenders: Contenders,
    lanes: Lanes,
    narrow: Narrow,
    narrow_paper: Paper,
    /// For each row of the window, its target's row of a table.
    table_rows: Aligned<[f32; ABREAST], WINDOW>,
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
        self.buffers.contenders.start(window);
        let sheet = self.paper.sheet(judge.job, window.batch_rows());
        // A table has no rows for the entities that the engine makes.
        let has_rows = !tables.is_empty() && !judge.job.reader.has_stand_ins(Address::default(), window.targets());
        let mut heat = Heat { judge, sheet, window, buffers: &mut self.buffers };
        for (index, (steps, products)) in run.steps.chunks(ABREAST).zip(products.as_chunks().0).enumerate() {
            let table = tables.get(index).filter(|table| has_rows && table.serves.contains(&true));
            table.inspect(|table| heat.offer_tabled(table, steps, products));
            for (lane, (step, products)) in steps.iter().zip(products).enumerate() {
                if table.is_none_or(|table| !table.serves[lane]) {
                    heat.offer_step(step, products);
                }
            }
        }
    }
}

/// The scoring of one window.
struct Heat<'a, 'j> {
    judge: &'a mut Judge<'j>,
    sheet: Sheet<'a>,
    window: Window<'a>,
    buffers: &'a mut Buffers,
}

impl Heat<'_, '_> {
    fn offer_step(&mut self, step: &Step, products: &Products) {
        let Buffers { contenders, lanes, narrow, narrow_paper, .. } = &mut *self.buffers;
        let (contenders, contexts) = contenders.list(contenders.rows(step, products, self.judge.standings));
        if contexts * 3 >= self.window.len() * 2 {
            lanes.offer(self.judge, &mut self.sheet, Turn { step, window: self.window, contenders }, products);
        } else if contexts > 0 {
            // With few left, it is faster to copy them out than to share lanes with the other steps.
            let window = narrow.copy(self.judge.agents, self.window, contenders);
            let mut sheet = narrow_paper.sheet(self.judge.job, window.batch_rows());
            lanes.offer(self.judge, &mut sheet, Turn { step, window, contenders }, products);
        }
    }

    /// Scores the steps that a table serves. Those that have the same pair factors go together.
    fn offer_tabled(&mut self, table: &Table, steps: &[Step], products: &[Products; ABREAST]) {
        table.gather(self.window.targets(), &mut self.buffers.table_rows.0);
        let mut left = table.serves;
        while let Some(first) = left.iter().position(|&left| left) {
            let is_unbarred = |step: &Step| self.judge.bars(step.template).all(|(_, bar)| bar.context.is_none());
            let joins =
                |step: &Step| step.has_pair_terms_of(&steps[first]) && is_unbarred(step) && is_unbarred(&steps[first]);
            let team: [_; ABREAST] =
                std::array::from_fn(|lane| steps.get(lane).filter(|step| lane == first || (left[lane] && joins(step))));
            left = std::array::from_fn(|lane| left[lane] && team[lane].is_none());
            self.offer_abreast(&steps[first], team, products);
        }
    }

    fn offer_abreast(&mut self, first: &Step, team: [Option<&Step>; ABREAST], products: &[Products; ABREAST]) {
        let (Buffers { contenders, lanes, table_rows, .. }, judge) = (&mut *self.buffers, &mut *self.judge);
        let members = || team.into_iter().enumerate().filter_map(|(lane, step)| Some((lane, step?)));
        let mut rows = RowSet::default();
        members().for_each(|(lane, step)| rows.add_all(contenders.rows(step, &products[lane], judge.standings)));
        let (contenders, 1..) = contenders.list(rows) else { return };
        lanes.multiply_pairs(judge, &mut self.sheet, Turn { step: first, window: self.window, contenders });
        let (priorities, ranks) = (
            team.map(|step| step.map_or(0.0, |step| step.priority)),
            team.map(|step| step.map_or(0, |step| step.rank)),
        );
        let kernel = Abreast { priorities, ranks, agent: products, target: &table_rows.0, pair: &lanes.pair.0 };
        let mut missing = 0;
        promote(judge.standings, self.window, contenders, &mut lanes.bests.0, |some, standings, out| {
            kernel.find(some, standings, out, &mut missing)
        });
        let tally = &mut judge.notes.missing;
        for (lane, step) in members() {
            // A table does not say which input was missing. Finding that out once is enough for a diagnostic.
            if missing >> lane & 1 == 1 && !step.target.iter().any(|term| tally.has(step.template, term.consideration))
            {
                self.sheet.terms(&step.target, |which, count| tally.add(step.template, which, count));
            }
            if step.rank != first.rank {
                self.sheet.terms(&step.pair, |which, count| tally.add(step.template, which, count));
            }
        }
    }
}

/// Has `find` pick each contender's best, and gives the lead to those that take it.
fn promote(
    standings: &mut Standings,
    window: Window<'_>,
    contenders: &[Contender],
    bests: &mut [Best; TILE],
    mut find: impl FnMut(&[Contender], &Standings, &mut [Best; TILE]) -> u64,
) {
    for contenders in contenders.chunks(TILE) {
        for_each_bit(find(contenders, standings, bests), |index| {
            let (row, Best { score, rank, place }) = (contenders[index].row as usize, bests[index]);
            standings.set(row, score, rank);
            standings.contexts[row] = window.contexts.get(window.first + place as usize);
        });
    }
}

/// One step's turn at a window.
#[derive(Clone, Copy)]
struct Turn<'a> {
    step: &'a Step,
    window: Window<'a>,
    contenders: &'a [Contender],
}

#[derive(Debug, Default)]
struct Lanes {
    target: Aligned<f32, { WINDOW + TILE }>,
    pair: Aligned<f32, { WINDOW + TILE }>,
    bests: Aligned<Best, TILE>,
    /// One agent's candidates, by bound and place.
    queue: Vec<u64>,
}

impl Lanes {
    fn offer(&mut self, judge: &mut Judge<'_>, sheet: &mut Sheet<'_>, turn: Turn<'_>, products: &Products) {
        let Turn { step, window, contenders } = turn;
        sheet
            .terms(&step.target, |which, count| judge.notes.missing.add(step.template, which, count))
            .multiply(&mut self.target.0);
        self.multiply_pairs(judge, sheet, turn);
        if step.late.is_empty() && judge.takes_the_best() {
            let kernel = Along {
                priority: step.priority,
                rank: step.rank,
                agent: products,
                target: &self.target.0,
                pair: &self.pair.0,
            };
            promote(judge.standings, window, contenders, &mut self.bests.0, |some, standings, out| {
                kernel.find(some, standings, out)
            });
        } else {
            contenders.iter().for_each(|contender| {
                self.offer_best_first(judge, turn, contender, products.0[contender.row as usize])
            });
        }
    }

    /// Writes the product of the pair's cheap factors, or 0 for a context that is barred.
    fn multiply_pairs(
        &mut self,
        judge: &mut Judge<'_>,
        sheet: &mut Sheet<'_>,
        Turn { step, window, contenders }: Turn<'_>,
    ) {
        sheet
            .terms(&step.pair, |which, count| judge.notes.missing.add(step.template, which, count))
            .multiply(&mut self.pair.0);
        for (row, bar) in judge.bars(step.template).filter(|(_, bar)| bar.context.is_some()) {
            let Ok(index) = contenders.binary_search_by_key(&(row as u32), |contender| contender.row) else { continue };
            for at in contenders[index].start as usize..contenders[index].end as usize {
                if bar.forbids(step.template, &window.contexts.get(window.first + at)) {
                    self.pair.0[at] = 0.0;
                }
            }
        }
    }

    /// Reads the late factors of the most promising context first. If they leave its score alone, no other needs them.
    fn offer_best_first(
        &mut self,
        judge: &mut Judge<'_>,
        Turn { step, window, .. }: Turn<'_>,
        contender: &Contender,
        agent: f32,
    ) {
        let product = |at: usize| Product::of(step.priority, [agent, self.target.0[at], self.pair.0[at]]);
        let row = contender.row as usize;
        self.queue.clear();
        for at in contender.start..contender.end {
            let bound = product(at as usize).score();
            if bound >= judge.standings.bar.0[row] && bound > 0.0 {
                self.queue.push(u64::from(!bound.to_bits()) << 32 | u64::from(at));
            }
        }
        let mut offer = |key: u64| {
            let at = key as u32 as usize;
            let (place, context) = ((window.first + at) as u32, window.contexts.get(window.first + at));
            judge.offer(
                &Candidate { row, template: step.template, rank: step.rank, place, context },
                product(at),
                &step.late,
            );
            judge.standings.bar.0[row]
        };
        let Some(&first) = self.queue.iter().min() else { return };
        let bar = offer(first);
        self.queue.retain(|&key| key != first && f32::from_bits(!(key >> 32) as u32) >= bar);
        self.queue.sort_unstable();
        self.queue.iter().for_each(|&key| _ = offer(key));
    }
}
