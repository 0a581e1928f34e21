//! Shares work between two searches of one task, since nothing short of trying tells which suits it.

/// The searches that take part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lane {
    /// Many states, each judged by table look-ups.
    Tables,
    /// Few states, each judged by landmarks.
    Landmarks,
}

/// The lane that has proved more for its work gets most of what follows. Neither ever starves.
#[derive(Clone, Debug, Default)]
pub(super) struct Race {
    records: [Record; 2],
}

#[derive(Clone, Debug, Default)]
struct Record {
    work: u64,
    /// Each bound that the lane has reached, with the work that it had done by then.
    bounds: Vec<(f64, u64)>,
}

impl Record {
    fn bound(&self) -> f64 {
        self.bounds.last().map_or(0.0, |&(bound, _)| bound)
    }

    fn bound_after(&self, work: u64) -> f64 {
        self.bounds[..self.bounds.partition_point(|&(_, then)| then <= work)].last().map_or(0.0, |&(bound, _)| bound)
    }
}

impl Race {
    /// How many times the work of the other lane the leader gets.
    const LEAD: u64 = 8;

    pub(super) fn reset(&mut self) {
        for record in &mut self.records {
            record.work = 0;
            record.bounds.clear();
        }
    }

    /// Starts the count again from the bounds reached, since the table lane has become another runner.
    pub(super) fn level(&mut self) {
        for record in &mut self.records {
            *record = Record { work: 0, bounds: vec![(record.bound(), 0)] };
        }
    }

    /// The highest bound of either lane.
    pub(super) fn bound(&self) -> f64 {
        self.records[0].bound().max(self.records[1].bound())
    }

    /// Notes a turn: its work, and the bound on the plan's cost that the lane has now reached.
    pub(super) fn record(&mut self, lane: Lane, work: u64, bound: f64) {
        let record = &mut self.records[lane as usize];
        record.work += work;
        if bound > record.bound() {
            record.bounds.push((bound, record.work));
        }
    }

    /// Whether the table lane has proved as much as the other, for no more work.
    pub(super) fn tables_lead(&self) -> bool {
        let [tables, landmarks] = &self.records;
        let work = tables.work.min(landmarks.work);
        tables.bound() >= landmarks.bound()
            && tables.bound_after(work) >= landmarks.bound_after(work)
            && landmarks.bound() > 0.0
    }

    /// Whose turn it is. `is_narrow` says that the table lane's frontier has stopped widening, so that it may well run
    /// out of states before the other's sharper bound pays.
    pub(super) fn next(&self, is_narrow: bool) -> Lane {
        let [tables, landmarks] = &self.records;
        let (for_tables, for_landmarks) = match (self.tables_lead(), is_narrow) {
            (true, _) => (Self::LEAD, 1),
            (false, true) => (2, 1),
            (false, false) => (1, Self::LEAD),
        };
        if tables.work * for_landmarks <= landmarks.work * for_tables { Lane::Tables } else { Lane::Landmarks }
    }
}
