//! Stopping an action before a tick's decisions, if it is over without running any handler.
//!
//! Whether a finished call or an elapsed `wait` ends a tree is known only by running the tree. So it is run with no
//! handler allowed, and if it does not end, the run is undone and left to Act.

use warband_core::{Name, Schedule, Tick, Value};
use warband_world::{Reason, Status};

use super::{BehaviorRun, RunMode, Turn, nested};
use crate::tracker::ActiveCall;
use crate::{Behaviors, Intents, Tracker};

/// What a tracker held before a run that may be undone.
#[derive(Default)]
pub(super) struct TrackerBackup {
    words: Vec<u32>,
    leaves: Vec<ActiveCall>,
    blackboard: Vec<(Name, Value)>,
}

impl TrackerBackup {
    fn take(&mut self, tracker: &Tracker) {
        tracker.words.as_slice().clone_into(&mut self.words);
        tracker.leaves.as_slice().clone_into(&mut self.leaves);
        tracker.blackboard.0[..].clone_into(&mut self.blackboard);
    }

    fn put_back(&self, tracker: &mut Tracker) {
        tracker.words.clear();
        tracker.words.extend_from_slice(&self.words);
        tracker.leaves.clear();
        tracker.leaves.extend_from_slice(&self.leaves);
        tracker.blackboard.0.clear();
        tracker.blackboard.0.extend_from_slice(&self.blackboard);
    }
}

impl Tracker {
    /// The first tick in which the action may turn out to be over without running any handler.
    #[inline]
    pub(crate) fn may_end_at(&self, behaviors: &Behaviors) -> Tick {
        if self.stop_reason.is_some() || self.has_finished_call() {
            return 0;
        }
        let behavior = behaviors.get(self.template());
        let running = behavior.waits.iter().filter(|wait| behavior.is_running(wait.node, &self.words));
        running.map(|wait| self.words[wait.word]).min().unwrap_or(Schedule::NEVER)
    }
}

impl Turn<'_> {
    /// Stops an action if it is over, and stopping it runs no handler. Gives whether it did.
    pub(crate) fn stop_if_over(&mut self, trackers: &mut [Tracker]) -> bool {
        let channel = trackers[0].channel;
        let mut stopping = trackers.iter().filter(|it| it.is_live() && it.channel.index == channel.index);
        let reason = match trackers[0].stop_reason {
            Some(_) if stopping.any(|it| self.env.behaviors.get(it.template()).has_exit_calls) => None,
            Some(reason) => Some(reason),
            None if nested(channel, &trackers[1..]).is_some() => None,
            None => self.run_if_it_ends(trackers),
        };
        reason.map(|reason| self.stop(trackers, reason)).is_some()
    }

    fn run_if_it_ends(&mut self, trackers: &mut [Tracker]) -> Option<Reason> {
        let entities = self.env.reader.entities;
        let tracker = &trackers[0];
        if entities.rules().action(tracker.template()).repeat || tracker.has_lost_its_target() {
            return None;
        }
        let signals = self.outbox.signals.len();
        let events = self.outbox.events.len();
        let intents = self.outbox.intents.each_ref().map(Intents::len);
        self.outbox.scratch.backup.take(tracker);

        let mut run = BehaviorRun::new(self, trackers);
        run.mode = RunMode::Ending;
        let status = run.root();
        if status != Status::Running && !run.has_refused_call {
            if status == Status::Failed {
                run.record_failure();
            }
            return Some(if status == Status::Done { Reason::Done } else { Reason::Failed });
        }

        self.outbox.signals.truncate(signals);
        self.outbox.events.truncate(events);
        self.outbox.intents.iter_mut().zip(intents).for_each(|(list, len)| list.truncate(len));
        self.outbox.scratch.backup.put_back(&mut trackers[0]);
        None
    }
}
