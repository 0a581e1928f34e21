//! Scores the contexts of a window for each step of a run.

use warband_core::Entity;
use warband_expr::{Address, Contexts};

use super::judge::{Candidate, Judge};
use super::lists::{WINDOW, Window};
use super::sheet::{Paper, Sheet};
use super::standings::{Aligned, BLOCK, TILE};
use super::tables::Table;
use super::vectors::{Contender, Field, TargetProducts};
use crate::set::{Run, Step, Term};
use crate::template::Product;

/// The product of the agent's factors for each row of a block.
pub(super) type Products = Aligned<f32, BLOCK>;

#[derive(Debug, Default)]
pub(super) struct Pairs {
    paper: Paper,
    contenders: Vec<Contender>,
    /// Each row's place in a table.
    places: Vec<u32>,
    lanes: Box<Lanes>,
    narrow: Narrow,
}

impl Pairs {
    pub(super) fn offer(
        &mut self,
        judge: &mut Judge<'_>,
        run: &Run,
        table: Option<&Table>,
        products: &[Products],
        window: Window<'_>,
    ) {
        let mut sheet = self.paper.sheet(judge.job, window.batch_rows());
        let targets = &window.contexts.targets()[window.first..][..window.len()];
        // A table has no rows for the entities that the engine makes.
        let table = table.filter(|_| !judge.job.reader.has_stand_ins(Address::default(), targets));
        table.inspect(|table| table.locate(targets, &mut self.places));
        self.contenders.resize(BLOCK, Contender::default());
        self.lanes.pair_terms.forget();
        for (index, (step, products)) in run.steps.iter().zip(products).enumerate() {
            let (count, contexts) = find_contenders(judge, step, products, window, &mut self.contenders);
            let contenders = &mut self.contenders[..count];
            let column =
                table.and_then(|table| table.column(index)).map(|column| TargetProducts::Table(column, &self.places));
            match contexts {
                0 => {}
                // With few left, it is faster to copy them out than to share lanes with the other steps.
                _ if column.is_none() && contexts < window.len() * 2 / 3 => {
                    let (window, paper) = self.narrow.copy(judge.agents, window, contenders);
                    let mut sheet = paper.sheet(judge.job, window.batch_rows());
                    self.lanes.pair_terms.forget();
                    self.lanes.offer(judge, &mut sheet, Heat { step, window, contenders, column });
                    self.lanes.pair_terms.forget();
                }
                _ => self.lanes.offer(judge, &mut sheet, Heat { step, window, contenders, column }),
            }
        }
    }
}

/// Writes the agents that have contexts and can still win to `out`. Gives their number, and that of their contexts.
fn find_contenders(
    judge: &Judge<'_>,
    step: &Step,
    products: &Products,
    window: Window<'_>,
    out: &mut [Contender],
) -> (usize, usize) {
    let (mut count, mut contexts, mut start) = (0, 0, 0);
    let (priority, bars, out) = (step.priority, &judge.standings.bar.0, &mut out[..BLOCK]);
    for (&row, &end) in window.rows.iter().zip(window.ends) {
        let product = products.0[row as usize % BLOCK];
        // On the bits, 1 is the least score above 0.
        let least = f32::from_bits(bars[row as usize % BLOCK].to_bits().max(1));
        let contends = (priority * product >= least) & (start < end);
        out[count % BLOCK] = Contender { row, start, end, product };
        count += usize::from(contends);
        contexts += (end - start) * u32::from(contends);
        start = end;
    }
    (count, contexts as usize)
}

/// One step's turn at a window.
#[derive(Clone, Copy)]
struct Heat<'a> {
    step: &'a Step,
    window: Window<'a>,
    contenders: &'a [Contender],
    /// The target's products, if they are in a table.
    column: Option<TargetProducts<'a>>,
}

#[derive(Debug, Default)]
struct Lanes {
    target: Aligned<f32, { WINDOW + TILE }>,
    pair: Aligned<f32, { WINDOW + TILE }>,
    pair_terms: Multiplied,
    wins: Aligned<[u32; 2], BLOCK>,
    /// One agent's candidates, by bound and place.
    queue: Vec<u64>,
}

impl Lanes {
    fn offer(&mut self, judge: &mut Judge<'_>, sheet: &mut Sheet<'_>, heat: Heat<'_>) {
        let Heat { step, window, contenders, column } = heat;
        let mut count_missing = |which, count| judge.notes.missing.add(step.template, which, count);
        if column.is_none() {
            sheet.terms(&step.target, &mut count_missing).multiply(&mut self.target.0);
        }
        let pair = sheet.terms(&step.pair, count_missing);
        if !self.pair_terms.replace(&step.pair) {
            pair.multiply(&mut self.pair.0);
        }
        self.strike_barred(judge, heat);
        if !(step.late.is_empty() && judge.takes_the_best()) {
            return contenders.iter().for_each(|contender| self.offer_best_first(judge, heat, contender));
        }
        let target = column.unwrap_or(TargetProducts::Lane(&self.target.0));
        let field = Field { priority: step.priority, rank: step.rank, contenders, target, pair: &self.pair.0 };
        let (won, met_missing) = field.offer(judge.standings, &mut self.wins.0);
        for &[row, place] in &self.wins.0[..won] {
            judge.standings.contexts[row as usize] = window.contexts.get(window.first + place as usize);
        }
        let missing = &mut judge.notes.missing;
        // A table does not say which input was missing. Finding that out once is enough for a diagnostic.
        if met_missing
            && column.is_some()
            && !step.target.iter().any(|term| missing.has(step.template, term.consideration))
        {
            sheet.terms(&step.target, |which, count| missing.add(step.template, which, count));
        }
    }

    fn strike_barred(&mut self, judge: &Judge<'_>, Heat { step, window, contenders, .. }: Heat<'_>) {
        for (row, bar) in judge.bars(step.template) {
            let Ok(index) = contenders.binary_search_by_key(&(row as u32), |contender| contender.row) else { continue };
            for at in contenders[index].start as usize..contenders[index].end as usize {
                if bar.forbids(step.template, &window.contexts.get(window.first + at)) {
                    self.pair.0[at] = 0.0;
                    self.pair_terms.forget();
                }
            }
        }
    }

    /// Reads the late factors of the most promising context first. If they leave its score alone, no other needs them.
    fn offer_best_first(&mut self, judge: &mut Judge<'_>, Heat { step, window, .. }: Heat<'_>, contender: &Contender) {
        let product = |at: usize| Product::of(step.priority, [contender.product, self.target.0[at], self.pair.0[at]]);
        let bar = judge.standings.bar.0[contender.row as usize];
        self.queue.clear();
        for at in contender.start..contender.end {
            let bound = product(at as usize).score();
            if bound >= bar && bound > 0.0 {
                self.queue.push(u64::from(!bound.to_bits()) << 32 | u64::from(at));
            }
        }
        let mut offer = |key: u64| {
            let (at, row) = (key as u32 as usize, contender.row as usize);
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

/// The terms whose product a lane holds. Steps often have the same, such as one on distance.
#[derive(Debug, Default)]
struct Multiplied {
    terms: Vec<Term>,
    holds: bool,
}

impl Multiplied {
    fn forget(&mut self) {
        self.holds = false;
    }

    /// Notes that the lane is to hold the product of `terms`, and tells whether it already does.
    fn replace(&mut self, terms: &[Term]) -> bool {
        let factor = |term: &Term| (term.input, term.form);
        let same = self.holds && self.terms.iter().map(factor).eq(terms.iter().map(factor));
        terms.clone_into(&mut self.terms);
        self.holds = true;
        same
    }
}

/// A window of only the contenders of another.
#[derive(Debug, Default)]
struct Narrow {
    paper: Paper,
    rows: Vec<u32>,
    agents: Vec<Entity>,
    ends: Vec<u32>,
    contexts: Contexts,
}

impl Narrow {
    /// Copies the contenders' contexts, and points the contenders at the copies.
    fn copy(
        &mut self,
        agents: &[Entity],
        window: Window<'_>,
        contenders: &mut [Contender],
    ) -> (Window<'_>, &mut Paper) {
        self.rows.clear();
        self.agents.clear();
        self.ends.clear();
        self.contexts.clear();
        for contender in contenders {
            let [from, to] = [contender.start, contender.end].map(|at| window.first + at as usize);
            contender.start = self.contexts.len() as u32;
            self.contexts.extend_from(window.contexts, from..to);
            contender.end = self.contexts.len() as u32;
            self.rows.push(contender.row);
            self.agents.push(agents[contender.row as usize]);
            self.ends.push(contender.end);
        }
        (
            Window { rows: &self.rows, agents: &self.agents, ends: &self.ends, contexts: &self.contexts, first: 0 },
            &mut self.paper,
        )
    }
}
