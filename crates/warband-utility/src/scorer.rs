//! The batch scorer.
//!
//! Agents are taken a block at a time. Cheap factors are computed by column, with vectors; that bounds each candidate's
//! score from above. Fetchers and dear factors are then run only for what can still win.

mod best;
mod block;
mod choices;
mod judge;
mod lists;
mod missing;
mod narrow;
mod pairs;
mod sheet;
mod standings;
mod table;
mod tables;
mod transpose;
mod vectors;

use warband_core::parallel;
use warband_expr::Reader;

use self::block::Worker;
pub use self::choices::Choices;
pub use self::missing::Missing;
use self::standings::BLOCK;
pub use self::tables::TargetTables;
use crate::{ActionSet, Round, Templates};

/// Up to this many threads, each makes a copy of the tables for itself. That is faster than reading what another core has
/// just written, if the two share no cache.
const MOST_COPIES: usize = 2;

/// Decides for many agents at once, with the same results as [`ActionSet::decide_plainly`].
///
/// It holds only buffers, so one serves any number of sets, and a warm one allocates nothing.
#[derive(Debug, Default)]
pub struct Scorer {
    choices: Choices,
    crews: Vec<Crew>,
}

/// The workers that read one copy of the tables.
#[derive(Debug, Default)]
struct Crew {
    workers: Vec<Worker>,
    tables: TargetTables,
}

/// What one call decides on.
#[derive(Clone, Copy)]
struct Job<'a> {
    set: &'a ActionSet,
    templates: &'a Templates,
    reader: &'a Reader<'a>,
    round: Round<'a>,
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
        self.share_out(&Job { set, templates, reader, round }, None, 1)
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
        assert!(tables.suit(set, reader), "the tables were prepared for another set or tick");
        self.share_out(&Job { set, templates, reader, round }, Some(tables), 1)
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
        self.share_out(&Job { set, templates, reader, round }, None, shares)
    }

    /// The missing inputs met since the last call, in order of template and consideration.
    pub fn take_missing(&mut self) -> Vec<Missing> {
        missing::take_all(self.crews.iter_mut().flat_map(|crew| &mut crew.workers).map(Worker::tally))
    }

    fn share_out(&mut self, job: &Job<'_>, tables: Option<&TargetTables>, shares: usize) -> &Choices {
        assert!(job.round.is_in_order(), "bars and extras must be sorted by row, and their rows must exist");
        let crews = if shares > 1 && parallel::threads() <= MOST_COPIES { parallel::threads() } else { 1 };
        self.crews.resize_with(crews.max(self.crews.len()), Crew::default);
        parallel::zip(self.choices.start(job), &mut self.crews[..crews], &|blocks, standings, crew| {
            let tables = tables.unwrap_or_else(|| {
                let clerks = if crews == 1 { shares } else { 1 };
                crew.tables.prepare_in(clerks, job.set, job.reader, job.round.agents.len());
                &crew.tables
            });
            // A share that another thread took over would read this copy after all.
            let workers = if crews > 1 && !tables.is_empty() { 1 } else { shares.div_ceil(crews) };
            crew.workers.resize_with(workers.max(crew.workers.len()), Worker::default);
            parallel::zip(standings, &mut crew.workers[..workers], &|own, standings, worker| {
                let firsts = own.map(|block| (blocks.start + block) * BLOCK);
                firsts.zip(standings).for_each(|(first, standings)| worker.decide(job, tables, first, standings));
            });
        });
        &self.choices
    }
}
