//! Keeps the promise that what is displaced stops before what displaces it starts.
//!
//! Whether a branch displaces another is known only once it has been run. Running writes nothing but buffers, so the
//! stops are made afterwards, and moved ahead.

use smallvec::SmallVec;
use warband_expr::Context;

use super::BehaviorRun;
use crate::Intents;
use crate::behavior::node::NodeId;

/// For each time in a turn that a system's intents may have grown: the system, and how many it had before.
#[derive(Default)]
pub(super) struct IntentJournal(Vec<(u8, usize)>);

impl IntentJournal {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// The game's own commands are left out: they are reached through signals, and so are ordered with those.
    #[inline]
    pub(super) fn note(&mut self, source: u8, intents: &Intents) {
        if source != 0 {
            self.0.push((source, intents.len()));
        }
    }
}

/// A moment in a turn.
#[derive(Clone, Copy)]
pub(super) struct OutboxMark {
    signals: usize,
    journal: usize,
}

impl BehaviorRun<'_, '_> {
    #[inline]
    pub(super) fn mark(&self) -> OutboxMark {
        OutboxMark { signals: self.turn.outbox.signals.len(), journal: self.turn.outbox.scratch.journal.0.len() }
    }

    /// Halts a node as if that had been done at `mark`.
    pub(super) fn displace(&mut self, at: NodeId, context: &Context, mark: OutboxMark) {
        self.as_if_at(mark, |run| run.halt(at, context));
    }

    /// Moves what `stop` leaves in the outbox ahead of all since `mark`.
    #[inline(always)]
    pub(super) fn as_if_at(&mut self, mark: OutboxMark, stop: impl FnOnce(&mut Self)) {
        let outbox = &*self.turn.outbox;
        let mut grown = SmallVec::<[(usize, usize, usize); 4]>::new();
        for &(source, first) in &outbox.scratch.journal.0[mark.journal..] {
            let source = usize::from(source);
            if grown.iter().all(|known| known.0 != source) {
                grown.push((source, first, outbox.intents[source].len()));
            }
        }
        let signals = outbox.signals.len();
        stop(self);
        let outbox = &mut *self.turn.outbox;
        for late in signals..outbox.signals.len() {
            // There are only a few of each, for which this is much faster than rotating the slice.
            (late - (signals - mark.signals)..late).rev().for_each(|at| outbox.signals.swap(at, at + 1));
        }
        grown.iter().for_each(|&(source, first, end)| outbox.intents[source].move_to_end(first..end));
    }

    /// Leaves an intent for a system.
    pub(super) fn push_intent<T: Send + Sync + 'static>(&mut self, source: u8, intent: T) {
        self.mark_unsteady();
        let outbox = &mut *self.turn.outbox;
        let intents = &mut outbox.intents[usize::from(source)];
        outbox.scratch.journal.note(source, intents);
        intents.list().push(intent);
    }
}
