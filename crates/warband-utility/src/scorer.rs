//! The batch scorer.
//!
//! Agents are scored a block at a time. Cheap factors are computed by column, with SIMD, which gives an upper bound on
//! each candidate's score. Fetchers and expensive factors then run only for candidates that can still win.

mod argmax;
mod best;
mod block;
mod choices;
mod columns;
mod extras;
mod fetch;
mod missing;
mod pairs;
mod scalar;
mod simd;
mod table_set;
mod target_table;
mod window_filter;

use warband_core::parallel;
use warband_expr::Reader;

use self::best::BLOCK;
use self::block::Worker;
pub use self::choices::Choices;
pub use self::missing::Missing;
pub use self::table_set::TargetTables;
use crate::{ActionSet, Round, Templates};

/// With up to this many threads, each builds its own copy of the target tables. That is faster than reading what
/// another core has just written, if the two share no cache.
const MAX_TABLE_COPIES: usize = 2;

/// Decides for many agents at once, with the same results as [`ActionSet::decide_plainly`].
///
/// It holds only buffers, so one serves any number of sets, and a warm one allocates nothing.
#[derive(Debug, Default)]
pub struct Scorer {
    choices: Choices,
    groups: Vec<WorkerGroup>,
}

/// The workers that share one copy of the target tables.
#[derive(Debug, Default)]
struct WorkerGroup {
    workers: Vec<Worker>,
    tables: TargetTables,
}

/// The arguments of one call to the scorer.
#[derive(Clone, Copy)]
struct ScoringJob<'a> {
    set: &'a ActionSet,
    templates: &'a Templates,
    reader: &'a Reader<'a>,
    round: Round<'a>,
    /// Whether the fetchers of the round's extras are run.
    are_offers: bool,
}

impl Scorer {
    /// Chooses an action for each agent of the round, on the calling thread.
    ///
    /// `set` must have been made from `templates` and the reader's program.
    ///
    /// # Panics
    /// If the round's bars or extras are not sorted by row, or name a row that it does not have.
    pub fn decide(
        &mut self,
        set: &ActionSet,
        templates: &Templates,
        reader: &Reader<'_>,
        round: Round<'_>,
    ) -> &Choices {
        self.decide_in_shares(&ScoringJob { set, templates, reader, round, are_offers: false }, None, 1)
    }

    /// The same as [`decide`](Self::decide), with tables that several rounds share.
    ///
    /// # Panics
    /// Also if the tables were prepared for another set or tick.
    pub fn decide_with(
        &mut self,
        tables: &TargetTables,
        set: &ActionSet,
        templates: &Templates,
        reader: &Reader<'_>,
        round: Round<'_>,
    ) -> &Choices {
        self.decide_in_shares(&ScoringJob { set, templates, reader, round, are_offers: false }, Some(tables), 1)
    }

    /// The same as [`decide`](Self::decide) or [`decide_with`](Self::decide_with), but each extra is an offer. It stands
    /// for every context that its template's fetchers make from its own, and those are run only if it can win.
    pub fn decide_among_offers(
        &mut self,
        tables: Option<&TargetTables>,
        set: &ActionSet,
        templates: &Templates,
        reader: &Reader<'_>,
        round: Round<'_>,
    ) -> &Choices {
        self.decide_in_shares(&ScoringJob { set, templates, reader, round, are_offers: true }, tables, 1)
    }

    /// The same as [`decide`](Self::decide), on the caller's rayon pool if the feature `parallel` is on.
    pub fn decide_in_parallel(
        &mut self,
        set: &ActionSet,
        templates: &Templates,
        reader: &Reader<'_>,
        round: Round<'_>,
    ) -> &Choices {
        let shares = parallel::shares(round.agents.len(), BLOCK);
        self.decide_in_shares(&ScoringJob { set, templates, reader, round, are_offers: false }, None, shares)
    }

    /// The missing inputs met since the last call, in order of template and consideration.
    pub fn take_missing(&mut self) -> Vec<Missing> {
        missing::take_all(self.groups.iter_mut().flat_map(|group| &mut group.workers).map(Worker::missing_counts))
    }

    fn decide_in_shares(&mut self, job: &ScoringJob<'_>, tables: Option<&TargetTables>, shares: usize) -> &Choices {
        assert!(job.round.is_in_order(), "bars and extras must be sorted by row, and their rows must exist");
        assert!(
            tables.is_none_or(|it| it.suit(job.set, job.reader)),
            "the tables were prepared for another set or tick"
        );
        let groups = if shares > 1 && parallel::threads() <= MAX_TABLE_COPIES { parallel::threads() } else { 1 };
        if self.groups.len() < groups {
            self.groups.resize_with(groups, WorkerGroup::default);
        }
        parallel::zip(self.choices.start(job), &mut self.groups[..groups], &|blocks, best, group| {
            let tables = tables.unwrap_or_else(|| {
                let builders = if groups == 1 { shares } else { 1 };
                group.tables.prepare_in(builders, job.set, job.reader, job.round.agents.len());
                &group.tables
            });
            // Use one worker for each copy: work that another thread stole would read this thread's tables.
            let workers = if groups > 1 && !tables.is_empty() { 1 } else { shares.div_ceil(groups) };
            if group.workers.len() < workers {
                group.workers.resize_with(workers, Worker::default);
            }
            parallel::zip(best, &mut group.workers[..workers], &|own, best, worker| {
                let firsts = own.map(|block| (blocks.start + block) * BLOCK);
                firsts.zip(best).for_each(|(first, best)| worker.decide(job, tables, first, best));
            });
        });
        &self.choices
    }
}
