//! Which node made a behaviour fail, and why. A run only notes the last node to fail; the words are found afterwards.

use std::fmt::Display;

use warband_core::Name;
use warband_utility::TemplateId;
use warband_world::{Failure, FailureTexts, Reason};

use super::{BehaviorRun, Turn};
use crate::Tracker;
use crate::behavior::node::{Flow, NodeId, Op};
use crate::failures::{FailedLeaf, LeafFailure};

const TIMED_OUT: &str = "it made no progress within the action's timeout";

/// The last thing in a run to fail of its own accord.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blame {
    /// The guards of this node, or of the first node in it that has any.
    Guard(u32),
    /// This node's own operation.
    Node(u32),
    /// This node, whose context has been despawned.
    Lost(u32),
    /// A call, whose failure has been recorded.
    Call,
}

impl BehaviorRun<'_, '_> {
    /// Records why the behaviour has failed in this run.
    #[cold]
    pub(super) fn record_failure(&mut self) {
        let behavior = self.behavior;
        let failed_call = self.turn.failures.current(self.choice.template).map(|record| record.failure.leaf);
        let failed_call = failed_call.and_then(|leaf| match leaf {
            FailedLeaf::Call(call) => behavior.call_node(call),
            _ => None,
        });
        match self.blame {
            Blame::Call => {}
            Blame::Guard(at) => {
                let at = (at as NodeId..behavior.nodes.len()).find(|&at| !behavior.nodes[at].tests.is_empty());
                let at = at.unwrap_or_default();
                // An alternative that was tried and failed says more than a later one that did not apply.
                if !(self.has_failed_call && failed_call.is_some_and(|call| behavior.are_alternatives(call, at))) {
                    self.record_node(at, behavior.refusal(at));
                }
            }
            Blame::Lost(at) => self.record_node(at as NodeId, FailureTexts::TARGET_GONE),
            Blame::Node(at) => {
                let at = at as NodeId;
                let has_failed_inside = failed_call.is_some_and(|call| (at..behavior.nodes[at].end).contains(&call));
                match &behavior.nodes[at].op {
                    // These can fail for what happened in an earlier run.
                    Op::Machine(_) | Op::Parallel(_) | Op::Loop(_) if has_failed_inside => {}
                    Op::Machine(machine) => {
                        let state = machine.states[machine.present(self.words)].path;
                        let state = self.turn.env.reader.program.text(state).unwrap_or_default();
                        self.record_named(state, "the machine ends as failed in this state");
                    }
                    op => self.record_node(at, why_failed(op)),
                }
            }
        }
    }

    fn record_node(&mut self, at: NodeId, why: &str) {
        self.record_named(self.behavior.node_label(at), why);
    }

    fn record_named(&mut self, leaf: &str, why: &str) {
        let failure = LeafFailure { leaf: FailedLeaf::Named(self.turn.name(leaf)), why: self.turn.name(why) };
        self.turn.failures.note(self.choice.template, failure, self.now);
    }

    /// Runs `work`, which cannot change the answer of any node, without it taking the blame.
    pub(super) fn blameless(&mut self, work: impl FnOnce(&mut Self)) {
        let blame = self.blame;
        work(self);
        self.blame = blame;
    }

    /// The answer of a `not` whose child has answered.
    #[inline]
    pub(super) fn invert(&mut self, at: NodeId, flow: Flow) -> Flow {
        if flow == Flow::Done {
            self.blame = Blame::Node(at as u32);
        }
        flow.inverted()
    }
}

/// Why a node fails when no child is to blame.
fn why_failed(op: &Op) -> &'static str {
    match op {
        Op::Find(_) => "it found no context",
        Op::Not { .. } => "what it negates succeeded",
        Op::LookAhead => "a condition inside it does not hold",
        Op::Switch(_) => "no case matches its value",
        Op::Pushdown(_) => "none of its children can run",
        Op::Loop(_) => "it has no tries left",
        Op::Wait(..) => "its time is missing",
        Op::Store(_) => "the entity to write to is missing or gone",
        _ => "too few of its children succeeded",
    }
}

impl Turn<'_> {
    pub(super) fn name(&mut self, text: impl Display) -> Name {
        self.outbox.failure_texts.name(text, self.env.failure_texts)
    }

    /// The failure of an action that stops because it has failed, timed out or been rejected.
    #[cold]
    pub(super) fn failure_of(&mut self, tracker: &Tracker, reason: Reason) -> Failure {
        let template = tracker.template();
        let now = self.env.reader.now;
        let timeout = self.env.reader.entities.rules().action(template).timeout;
        let latest = self.failures.current(template).copied();
        let failure = match (reason, tracker.leaves.first(), latest) {
            (Reason::TimedOut, Some(leaf), _) => LeafFailure::of_call(leaf.call, self.name(TIMED_OUT)),
            // An action that starts over after each failure can only time out.
            (Reason::TimedOut, None, Some(record)) if now.saturating_sub(record.tick) <= timeout => record.failure,
            (Reason::TimedOut, ..) => LeafFailure { leaf: FailedLeaf::Unknown, why: self.name(TIMED_OUT) },
            (.., Some(record)) => record.failure,
            _ => LeafFailure { leaf: FailedLeaf::Unknown, why: Name::new(FailureTexts::NO_REASON) },
        };
        if latest.is_none_or(|record| record.failure != failure) {
            self.failures.note(template, failure, now);
        }
        Failure::new(self.leaf_name(template, failure.leaf), failure.why)
    }

    fn leaf_name(&mut self, template: TemplateId, leaf: FailedLeaf) -> Name {
        match leaf {
            FailedLeaf::Named(name) => name,
            _ => self.name(self.env.behaviors.get(template).leaf_label(leaf, self.env.failure_texts)),
        }
    }
}
