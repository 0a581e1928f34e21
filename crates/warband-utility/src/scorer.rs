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

/// Decides for many agents at once, with the same results as [`ActionSet::decide_plainly`].
///
/// It holds only buffers, so one serves any number of sets, and a warm one allocates nothing.
#[derive(Debug, Default)]
pub struct Scorer {
    choices: Choices,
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
        missing::take_all(self.workers.iter_mut().map(Worker::tally))
    }

    fn share_out(&mut self, job: &Job<'_>, tables: Option<&TargetTables>, shares: usize) -> &Choices {
        assert!(job.round.is_in_order(), "bars and extras must be sorted by row, and their rows must exist");
        if self.workers.len() < shares {
            self.workers.resize_with(shares, Worker::default);
        }
        let workers = &mut self.workers[..shares];
        let tables = tables.unwrap_or_else(|| {
            self.tables.prepare_in(shares, job.set, job.reader, job.round.agents.len());
            &self.tables
        });
        parallel::zip(self.choices.start(job), workers, &|blocks, standings, worker| {
            blocks.zip(standings).for_each(|(block, standings)| worker.decide(job, tables, block * BLOCK, standings));
        });
        &self.choices
    }
}
