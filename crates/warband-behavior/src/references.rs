//! Removes despawned entities from an agent's trackers.

use warband_core::{Entity, Name, Tick};
use warband_world::{FailureTexts, ReferenceScan, Status};

use crate::behavior::node::Op;
use crate::failures::{Failures, LeafFailure};
use crate::{Agent, Behavior, Behaviors, Tracker, TrackerState};

impl Agent {
    /// Has each tracker that refers to a despawned entity run at `now`. Gives whether an action has lost its target.
    #[inline]
    pub fn drop_references(&mut self, behaviors: &Behaviors, scan: &mut ReferenceScan<'_>, now: Tick) -> bool {
        self.cooldowns.drop_references(scan);
        let mut has_lost_a_target = false;
        for tracker in self.trackers.as_mut_slice() {
            if tracker.is_live() {
                if tracker.drop_references(behaviors.get(tracker.template()), &mut self.failures, scan, now) {
                    tracker.due = now;
                    has_lost_a_target |= tracker.has_lost_its_target();
                }
            } else if tracker.state == TrackerState::Done {
                // The game may yet reject its last command, which backs off from this context.
                scan.clear_context(&mut tracker.choice.context);
            }
        }
        has_lost_a_target
    }
}

impl Tracker {
    /// Gives whether anything changed.
    #[inline]
    fn drop_references(
        &mut self,
        behavior: &Behavior,
        failures: &mut Failures,
        scan: &mut ReferenceScan<'_>,
        now: Tick,
    ) -> bool {
        let mut is_changed = scan.update(&mut self.targets[0], &[self.choice.context.target])
            | scan.update(&mut self.targets[1], &[self.choice.context.item]);
        let will_stop = self.has_lost_its_target();
        for leaf in self.leaves.as_mut_slice() {
            if scan.clear_context(&mut leaf.context) {
                is_changed = true;
                if leaf.status == Status::Running && !will_stop {
                    leaf.status = Status::Failed;
                    let failure = LeafFailure::of_call(leaf.call, Name::new(FailureTexts::TARGET_GONE));
                    failures.note(self.choice.template, failure, now);
                }
            }
        }
        for (_, value) in self.blackboard.0.iter_mut() {
            is_changed |= scan.clear_value(value);
        }
        for &at in &behavior.finds {
            if let Op::Find(find) = &behavior.nodes[at].op
                && behavior.is_running(at, &self.words)
            {
                let mut kept = find.kept(&self.words);
                for id in [&mut kept.target, &mut kept.item] {
                    if *id != Entity::GONE && scan.is_gone(*id) {
                        *id = Entity::GONE;
                        is_changed = true;
                    }
                }
                find.keep(&kept, &mut self.words);
            }
        }
        is_changed
    }
}
