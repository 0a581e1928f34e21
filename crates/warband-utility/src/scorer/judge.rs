//! What is done one candidate at a time: dear factors, extras, bars and weighted choice.

use warband_core::Entity;
use warband_expr::{Context, Memo, Scope};

use super::Job;
use super::missing::Tally;
use super::standings::{BLOCK, Standings};
use crate::consideration::Factor;
use crate::lottery::{self, Entry, Lottery};
use crate::set::Rank;
use crate::template::Product;
use crate::{Bar, TemplateId};

/// How many cheap factors are read between two checks of whether a candidate can still win. The answer is so hard to
/// predict that asking takes longer than reading one.
const UNCHECKED: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) row: usize,
    pub(super) template: TemplateId,
    pub(super) rank: Rank,
    /// Its place among the agent's contexts of that rank.
    pub(super) place: u32,
    pub(super) context: Context,
}

#[derive(Debug, Default)]
pub(super) struct Notes {
    pub(super) missing: Tally,
    memo: Memo,
    /// The place of each row's leading context.
    places: Vec<u32>,
    lotteries: Vec<Lottery>,
    /// The template and index of each of the block's bars, sorted.
    bars: Vec<(TemplateId, u32)>,
}

/// Keeps the standings of one block. Rows count from the block's first agent.
pub(super) struct Judge<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) agents: &'a [Entity],
    pub(super) standings: &'a mut Standings,
    pub(super) notes: &'a mut Notes,
    first: usize,
    /// The highest priority of the extras not yet scored.
    next_extras: f32,
}

impl<'a> Judge<'a> {
    /// Starts on the block whose first agent is in this row of the round.
    #[inline]
    pub(super) fn new(job: &'a Job<'a>, first: usize, standings: &'a mut Standings, notes: &'a mut Notes) -> Self {
        let agents = &job.round.agents[first..job.round.agents.len().min(first + BLOCK)];
        standings.start(agents.len());
        notes.memo.clear();
        notes.places.resize(BLOCK, 0);
        if job.set.share_of_best().is_some() {
            notes.lotteries.resize_with(BLOCK, Lottery::default);
            notes.lotteries[..agents.len()].iter_mut().for_each(Lottery::clear);
        }
        let bars = job.round.first_bar(first)..job.round.first_bar(first + agents.len());
        notes.bars.clear();
        notes.bars.extend(bars.map(|index| (job.round.bars[index].template, index as u32)));
        notes.bars.sort_unstable();
        let next_extras = if job.round.extras.is_empty() { 0.0 } else { f32::INFINITY };
        Self { job, agents, standings, notes, first, next_extras }
    }

    /// Whether the best simply wins, so that vectors can keep the standings.
    #[inline]
    pub(super) fn takes_the_best(&self) -> bool {
        self.job.set.share_of_best().is_none()
    }

    /// The bars on a template, each with its row.
    #[inline]
    pub(super) fn bars(&self, template: TemplateId) -> impl Iterator<Item = (usize, &Bar)> {
        let from = &self.notes.bars[self.notes.bars.partition_point(|&(barred, _)| barred < template)..];
        let bars = from.iter().take_while(move |&&(barred, _)| barred == template);
        bars.map(|&(_, index)| &self.job.round.bars[index as usize]).map(|bar| (bar.row as usize - self.first, bar))
    }

    #[inline]
    pub(super) fn can_win(&self, candidate: &Candidate, score: f32) -> bool {
        let (row, rank) = (candidate.row % BLOCK, candidate.rank);
        let (lead, holder) = (self.standings.lead.0[row], self.standings.holder.0[row]);
        score > lead || (score == lead && (rank, candidate.place) < (holder, self.notes.places[row]))
    }

    /// Multiplies `factors` in, unless that leaves the candidate unable to win.
    #[inline]
    pub(super) fn weigh(&mut self, candidate: &Candidate, mut product: Product, factors: &[Factor]) -> Option<Product> {
        let scope = Scope::new(self.agents[candidate.row], candidate.context);
        for (index, factor) in factors.iter().enumerate() {
            if (factor.dear || index % UNCHECKED == 0) && !self.can_win(candidate, product.score()) {
                return None;
            }
            let input =
                factor.read_with(self.job.reader, &scope, |expr| self.notes.memo.number(self.job.reader, expr, &scope));
            if input.is_nan() {
                self.notes.missing.add(candidate.template, factor.consideration(), 1);
            }
            product.multiply(factor.group, factor.response.factor(input));
        }
        self.can_win(candidate, product.score()).then_some(product)
    }

    /// Multiplies the last `factors` in, and enters the candidate in the standings if it can win.
    #[inline]
    pub(super) fn offer(&mut self, candidate: &Candidate, product: Product, factors: &[Factor]) {
        let Some(score) = self.weigh(candidate, product, factors).map(|product| product.score()) else { return };
        let &Candidate { row, template, rank, place, context } = candidate;
        let Some(share) = self.job.set.share_of_best() else {
            self.standings.set(row, score, rank);
            self.standings.set_context(row, context);
            self.notes.places[row] = place;
            return;
        };
        // Until the draw, the lead is the least score that gets into it, and anyone may equal that.
        if score * share > self.standings.lead.0[row] {
            self.standings.set(row, score * share, Rank::MAX);
        }
        let scope = Scope::new(self.agents[row], context);
        let wait = lottery::wait(self.job.templates.get(template), score, self.job.reader, &scope);
        self.notes.lotteries[row].enter(Entry { score, wait, rank, place, context }, self.standings.lead.0[row]);
    }

    /// Scores the extras whose priority is at least `least`, and that have not had their turn.
    #[inline]
    pub(super) fn offer_extras(&mut self, least: f32) {
        if self.next_extras > 0.0 && self.next_extras >= least {
            self.offer_extras_between(least, self.next_extras);
        }
    }

    fn offer_extras_between(&mut self, least: f32, most: f32) {
        let Job { round, set, templates, .. } = *self.job;
        self.next_extras = 0.0;
        for index in round.first_extra(self.first)..round.first_extra(self.first + self.agents.len()) {
            let extra = &round.extras[index];
            if extra.priority < least && extra.priority > self.next_extras {
                self.next_extras = extra.priority;
            }
            let (row, rank) = (extra.row as usize, (set.ranks.len() + index) as Rank);
            let candidate =
                Candidate { row: row - self.first, template: extra.template, rank, place: 0, context: extra.context };
            if (least..=most).contains(&extra.priority)
                && self.can_win(&candidate, extra.priority)
                && !round.bars_of(row).iter().any(|bar| bar.forbids(extra.template, &extra.context))
            {
                self.offer(&candidate, Product::new(extra.priority), &templates.get(extra.template).cheapest_first);
            }
        }
    }

    /// Scores the extras that are left, and holds the draws.
    #[inline]
    pub(super) fn close(mut self) {
        self.offer_extras(0.0);
        if self.takes_the_best() {
            return;
        }
        for (row, lottery) in self.notes.lotteries[..self.agents.len()].iter().enumerate() {
            if let Some(entry) = lottery.winner(self.standings.lead.0[row]) {
                self.standings.set(row, entry.score, entry.rank);
                self.standings.set_context(row, entry.context);
            }
        }
    }
}
