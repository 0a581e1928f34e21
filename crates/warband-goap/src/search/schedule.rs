//! Shares work between two searches of one task, since only trying shows which heuristic suits it.

/// The searches that take part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SearchStrategy {
    /// Many states, each evaluated by pattern database look-ups.
    PdbSums,
    /// Few states, each evaluated by LM-cut.
    LmCut,
}

/// The search that has proved the higher lower bound for its work gets most of the further work. Neither ever starves.
#[derive(Clone, Debug, Default)]
pub(super) struct PortfolioSchedule {
    records: [BoundHistory; 2],
}

#[derive(Clone, Debug, Default)]
struct BoundHistory {
    work: u64,
    /// Each lower bound that the search has reached, with the work that it had done by then.
    bounds: Vec<(f64, u64)>,
}

impl BoundHistory {
    fn bound(&self) -> f64 {
        self.bounds.last().map_or(0.0, |&(bound, _)| bound)
    }

    fn bound_after(&self, work: u64) -> f64 {
        self.bounds[..self.bounds.partition_point(|&(_, then)| then <= work)].last().map_or(0.0, |&(bound, _)| bound)
    }
}

impl PortfolioSchedule {
    /// How many times the work of the other search the leader gets.
    const LEAD: u64 = 8;

    pub(super) fn reset(&mut self) {
        for record in &mut self.records {
            record.work = 0;
            record.bounds.clear();
        }
    }

    /// Restarts the comparison from the bounds reached, because new tables make the earlier progress of that search
    /// meaningless.
    pub(super) fn level(&mut self) {
        for record in &mut self.records {
            *record = BoundHistory { work: 0, bounds: vec![(record.bound(), 0)] };
        }
    }

    /// The highest lower bound of either search.
    pub(super) fn bound(&self) -> f64 {
        self.records[0].bound().max(self.records[1].bound())
    }

    /// Records a turn: its work, and the lower bound on the plan's cost that the search has now reached.
    pub(super) fn record(&mut self, strategy: SearchStrategy, work: u64, bound: f64) {
        let record = &mut self.records[strategy as usize];
        record.work += work;
        if bound > record.bound() {
            record.bounds.push((bound, record.work));
        }
    }

    /// Whether the search with pattern databases has proved as high a bound as the other, for no more work.
    pub(super) fn tables_lead(&self) -> bool {
        let [tables, landmarks] = &self.records;
        let work = tables.work.min(landmarks.work);
        tables.bound() >= landmarks.bound()
            && tables.bound_after(work) >= landmarks.bound_after(work)
            && landmarks.bound() > 0.0
    }

    /// Whose turn it is. `is_narrow` says that the open list of the search with pattern databases has stopped growing,
    /// so that it may run out of states before LM-cut's better estimates pay off.
    pub(super) fn next(&self, is_narrow: bool) -> SearchStrategy {
        let [tables, landmarks] = &self.records;
        let (for_tables, for_landmarks) = match (self.tables_lead(), is_narrow) {
            (true, _) => (Self::LEAD, 1),
            (false, true) => (2, 1),
            (false, false) => (1, Self::LEAD),
        };
        if tables.work * for_landmarks <= landmarks.work * for_tables {
            SearchStrategy::PdbSums
        } else {
            SearchStrategy::LmCut
        }
    }
}
