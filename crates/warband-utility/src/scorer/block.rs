//! Takes one block of agents through a set.

use warband_expr::{Context, Rows};

use super::Job;
use super::judge::{Candidate, Judge, Notes};
use super::lists::Lists;
use super::missing::Tally;
use super::pairs::Pairs;
use super::sheet::{Paper, Sheet};
use super::standings::{Products, RowSet, Standings};
use super::tables::{Table, Tables};
use super::vectors::{hopefuls, is_out_of_reach};
use crate::Group;
use crate::consideration::Factor;
use crate::set::{RUN_LENGTH, Run, Step};
use crate::template::Product;

/// Up to this many agents, reading each factor as it is needed is faster than setting up lanes.
const FEW: usize = 2;

/// The buffers of one thread.
#[derive(Debug, Default)]
pub(super) struct Worker {
    pub(super) paper: Paper,
    notes: Notes,
    /// The product of the agent's factors, for each step of a run.
    pub(super) products: Box<[Products; RUN_LENGTH]>,
    lists: Lists,
    pairs: Pairs,
}

impl Worker {
    pub(super) fn tally(&mut self) -> &mut Tally {
        &mut self.notes.missing
    }

    /// Decides for the block whose first agent is in row `first` of the round.
    pub(super) fn decide(&mut self, job: &Job<'_>, tables: &Tables, first: usize, standings: &mut Standings) {
        let judge = Judge::new(job, first, standings, &mut self.notes);
        self.lists.start(job.set.shelves, judge.agents.len());
        let mut block = Block { sheet: self.paper.sheet(job, Rows::of(judge.agents)), judge };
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
            if self.judge.agents.len() > FEW
                && self.judge.takes_the_best()
                && self.judge.bars(step.template).next().is_none()
            {
                let missing = &mut self.judge.notes.missing;
                let terms = self.sheet.terms(&step.agent, |which, count| missing.add(step.template, which, count));
                terms.offer(step.priority, step.rank, step.rank > latest, self.judge.standings);
            } else {
                self.offer_one_by_one(step, products);
            }
            (latest, priority) = (latest.max(step.rank), step.priority);
        }
    }

    /// Scores a step that has no fetcher.
    fn offer_one_by_one(&mut self, step: &Step, products: &mut Products) {
        let (mut rows, factors) = self.bound(step, products);
        for (row, _) in self.judge.bars(step.template).filter(|(_, bar)| bar.forbids(step.template, &Context::EMPTY)) {
            rows.remove(row);
        }
        rows.for_each(|row| {
            self.judge.offer(&candidate(step, row), Product::of(step.priority, [products.0[row], 1.0, 1.0]), factors)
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
            rows.add_all(self.weigh_agents(step, products));
        }
        let (job, agents) = (self.judge.job, self.judge.agents);
        lists.for_each_window(run, job.reader, agents, rows, |window| {
            pairs.offer(&mut self.judge, run, tables, products, window)
        });
    }

    /// Writes the product of all the agent's factors, or 0 if it may not win, and gives the rows that can.
    fn weigh_agents(&mut self, step: &Step, products: &mut Products) -> RowSet {
        let (mut rows, factors) = self.bound(step, products);
        for (row, _) in self.judge.bars(step.template).filter(|(_, bar)| bar.context.is_none()) {
            products.0[row] = 0.0;
            rows.remove(row);
        }
        if !factors.is_empty() {
            rows.for_each(|row| {
                let so_far = Product::of(step.priority, [products.0[row], 1.0, 1.0]);
                let weighed = self.judge.weigh(&candidate(step, row), so_far, factors);
                products.0[row] = weighed.map_or(0.0, |product| product.group(Group::Agent));
                if weighed.is_none() {
                    rows.remove(row);
                }
            });
        }
        rows
    }

    /// Writes the product of the factors that are best computed by column. Gives the rows that can still win, and the
    /// factors that are left to read before anything is fetched.
    #[inline]
    fn bound<'s>(&mut self, step: &'s Step, products: &mut Products) -> (RowSet, &'s [Factor]) {
        if self.judge.agents.len() <= FEW {
            products.0[..FEW].fill(1.0);
            return (RowSet::first(self.judge.agents.len()), &step.before);
        }
        let missing = &mut self.judge.notes.missing;
        self.sheet
            .terms(&step.agent, |which, count| missing.add(step.template, which, count))
            .multiply(&mut products.0);
        (hopefuls(step, products, 0..self.judge.agents.len(), self.judge.standings), step.early())
    }
}

fn candidate(step: &Step, row: usize) -> Candidate {
    Candidate { row, template: step.template, rank: step.rank, place: 0, context: Context::EMPTY }
}
