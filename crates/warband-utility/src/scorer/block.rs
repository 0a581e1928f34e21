//! Takes one block of agents through a set.

use warband_expr::{Context, Rows};

use super::Job;
use super::judge::{Candidate, Judge, Notes};
use super::lists::Lists;
use super::missing::Tally;
use super::pairs::Pairs;
use super::sheet::{Paper, Sheet};
use super::standings::{Products, RowSet, Standings};
use super::table::Table;
use super::tables::TargetTables;
use super::vectors::{hopefuls, is_out_of_reach};
use crate::consideration::Factor;
use crate::set::{RUN_LENGTH, Run, Step};
use crate::template::Product;
use crate::{Bar, Group};

/// Up to this many agents, reading each factor as it is needed is faster than setting up lanes.
const FEW: usize = 2;

/// The buffers of one thread.
#[derive(Debug, Default)]
pub(super) struct Worker {
    paper: Paper,
    notes: Notes,
    /// The product of the agent's factors, for each step of a run.
    products: Box<[Products; RUN_LENGTH]>,
    lists: Lists,
    pairs: Pairs,
}

impl Worker {
    pub(super) fn tally(&mut self) -> &mut Tally {
        &mut self.notes.missing
    }

    /// Decides for the block whose first agent is in row `first` of the round.
    pub(super) fn decide(&mut self, job: &Job<'_>, tables: &TargetTables, first: usize, standings: &mut Standings) {
        let judge = Judge::new(job, first, standings, &mut self.notes);
        self.lists.start(job.set.shelves, judge.agents.len());
        let mut block = Block { sheet: self.paper.sheet(job.set, job.reader, Rows::of(judge.agents)), judge };
        block.offer_quick(&mut self.products[0]);
        for (index, run) in job.set.runs.iter().enumerate() {
            block.judge.offer_extras(run.priority);
            if is_out_of_reach(run.priority, block.judge.standings) {
                break;
            }
            match run.fetch {
                None => block.offer_one_by_one(&run.steps[0], &mut self.products[0]),
                Some(_) => block.offer_run(run, tables.of(index), &mut self.products, &mut self.lists, &mut self.pairs),
            }
        }
        block.judge.close();
    }
}

struct Block<'a> {
    judge: Judge<'a>,
    sheet: Sheet<'a>,
}

impl Block<'_> {
    fn offer_quick(&mut self, products: &mut Products) {
        let (mut latest, mut priority) = (Standings::NOBODY, f32::INFINITY);
        for step in &self.judge.job.set.quick {
            if step.priority < priority && is_out_of_reach(step.priority, self.judge.standings) {
                break;
            }
            if !self.has_few() && self.judge.takes_the_best() && self.judge.bars(step.template).next().is_none() {
                let terms = self.sheet.terms(&step.agent, self.judge.notes.missing.of(step.template));
                terms.offer(step.priority, step.rank, step.rank > latest, self.judge.standings);
            } else {
                self.offer_one_by_one(step, products);
            }
            (latest, priority) = (latest.max(step.rank), step.priority);
        }
    }

    /// Scores a step that has no fetcher.
    fn offer_one_by_one(&mut self, step: &Step, products: &mut Products) {
        let forbids = |bar: &Bar| bar.forbids(step.template, &Context::EMPTY);
        if self.has_few() {
            for row in 0..self.judge.agents.len() {
                if !self.judge.bars(step.template).any(|(barred, bar)| barred == row && forbids(bar)) {
                    self.judge.offer(&candidate(step, row), Product::new(step.priority), &step.before);
                }
            }
            return;
        }
        self.bound(step, products, forbids).for_each(|row| {
            let so_far = Product::of(step.priority, [products.0[row], 1.0, 1.0]);
            self.judge.offer(&candidate(step, row), so_far, step.early());
        });
    }

    fn offer_run(
        &mut self,
        run: &Run,
        tables: &[Table],
        products: &mut [Products; RUN_LENGTH],
        lists: &mut Lists,
        pairs: &mut Pairs,
    ) {
        let mut rows = RowSet::default();
        for (step, products) in run.steps.iter().zip(&mut *products) {
            self.weigh_agents(step, products, &mut rows);
        }
        let (job, agents) = (self.judge.job, self.judge.agents);
        lists.for_each_window(run, job.reader, agents, &rows, |window| {
            pairs.offer(&mut self.judge, run, tables, products, window)
        });
    }

    /// Writes the product of all the agent's factors, or one that cannot win, and adds the rows that can to `rows`.
    fn weigh_agents(&mut self, step: &Step, products: &mut Products, rows: &mut RowSet) {
        let forbids = |bar: &Bar| bar.context.is_none();
        let mut finish = |judge: &mut Judge<'_>, row: usize, so_far: f32, factors: &[Factor]| {
            let weighed = judge.weigh(&candidate(step, row), Product::of(step.priority, [so_far, 1.0, 1.0]), factors);
            weighed.inspect(|_| rows.insert(row)).map_or(0.0, |product| product.group(Group::Agent))
        };
        if self.has_few() {
            for row in 0..self.judge.agents.len() {
                let is_barred = self.judge.bars(step.template).any(|(barred, bar)| barred == row && forbids(bar));
                products.0[row] = if is_barred { 0.0 } else { finish(&mut self.judge, row, 1.0, &step.before) };
            }
            return;
        }
        let hopefuls = self.bound(step, products, forbids);
        match step.early() {
            [] => rows.add_all(hopefuls),
            early => hopefuls.for_each(|row| products.0[row] = finish(&mut self.judge, row, products.0[row], early)),
        }
    }

    /// Writes the product of the factors that are best computed by column, or 0 where a bar `forbids` the step. Gives the
    /// rows that can still win.
    #[inline]
    fn bound(&mut self, step: &Step, products: &mut Products, forbids: impl Fn(&Bar) -> bool) -> RowSet {
        self.sheet.terms(&step.agent, self.judge.notes.missing.of(step.template)).multiply(&mut products.0);
        self.judge.bars(step.template).filter(|(_, bar)| forbids(bar)).for_each(|(row, _)| products.0[row] = 0.0);
        hopefuls(step, products, self.judge.standings)
    }

    #[inline]
    fn has_few(&self) -> bool {
        self.judge.agents.len() <= FEW
    }
}

fn candidate(step: &Step, row: usize) -> Candidate {
    Candidate { row, template: step.template, rank: step.rank, place: 0, context: Context::EMPTY }
}
