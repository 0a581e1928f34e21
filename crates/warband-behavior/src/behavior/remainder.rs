//! What a running behaviour would leave undone if it were stopped now.

use warband_core::Tick;
use warband_world::SystemId;

use super::Behavior;
use super::node::{Flow, NodeId, Op};
use crate::Tracker;

/// What is left of a running behaviour. To *act* is to write a variable or to call any handler but a stock motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remainder {
    /// Nothing would be left half done: it has not acted yet, or it only waits for ever.
    Nothing,
    /// The one thing in it that has acted is still running, and nothing follows. That may never end by itself.
    OnlyCall,
    /// It has acted, and what is running now is the last thing in it. That may never end by itself.
    LastCall {
        /// When its latest call began, if any is running.
        started: Option<Tick>,
    },
    /// It has acted, and a sequence in it has steps to come, or all that is left is a wait that has an end.
    Steps,
}

/// What a walk down the running nodes has found.
#[derive(Default)]
struct RunningPath {
    has_acted_before: bool,
    acting_calls: usize,
    has_later_steps: bool,
    /// Whether a call is running, or a loop is between rounds.
    is_busy: bool,
    /// Whether a wait that has an end is running.
    is_waiting: bool,
}

impl Behavior {
    /// What is left of it in a live tracker.
    pub fn remainder(&self, tracker: &Tracker) -> Remainder {
        let mut path = RunningPath::default();
        let mut at = 0;
        while at < self.nodes.len() {
            let goes_inside = self.is_running(at, &tracker.words) && self.visit(at, &tracker.words, &mut path);
            at = if goes_inside { at + 1 } else { self.nodes[at].end };
        }
        match path {
            RunningPath { is_busy: false, is_waiting: false, .. }
            | RunningPath { has_acted_before: false, acting_calls: 0, .. } => Remainder::Nothing,
            RunningPath { has_later_steps: true, .. } | RunningPath { is_busy: false, .. } => Remainder::Steps,
            RunningPath { has_acted_before: false, acting_calls: 1, .. } => Remainder::OnlyCall,
            _ => Remainder::LastCall { started: tracker.leaves.iter().map(|leaf| leaf.started).max() },
        }
    }

    /// Whether any sequence in it goes on where it was interrupted.
    pub fn resumes(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.op, Op::ResumingSteps(_)))
    }

    /// Notes what a running node says about the rest. Gives whether to look at its children.
    fn visit(&self, at: NodeId, words: &[u32], path: &mut RunningPath) -> bool {
        let is_running = |child: &NodeId| self.is_running(*child, words);
        match &self.nodes[at].op {
            Op::Call(_) => {
                path.acting_calls += usize::from(self.acts(at));
                path.is_busy = true;
            }
            Op::Wait(span, _) => path.is_waiting |= span.is_some(),
            Op::Chain { go_on: Flow::Done, .. } | Op::Quota(_) | Op::ResumingSteps(_) => {
                let running = self.children(at).find(is_running).unwrap_or(at + 1);
                path.has_acted_before |= self.children(at).any(|child| child < running && self.acts(child));
                path.has_later_steps |= self.children(at).any(|child| child > running);
            }
            Op::Parallel(_) => {
                let mut ended = self.children(at).filter(|child| !is_running(child));
                path.has_acted_before |= ended.any(|child| self.acts(child));
            }
            Op::Loop(rounds) => {
                path.has_acted_before |= rounds.times.is_some() && words[rounds.words] > 0 && self.acts(at);
                path.is_busy |= !is_running(&(at + 1));
            }
            // Nothing says which states a machine has been in, so it counts as a whole.
            Op::Machine(machine) => {
                let has_an_end = machine.states.iter().any(|state| state.ends.is_some());
                path.has_acted_before |= has_an_end && self.acts(at);
                path.acting_calls += usize::from(self.acts(at));
                path.is_busy = true;
                return false;
            }
            _ => {}
        }
        true
    }

    /// Whether a node or any of its descendants acts.
    fn acts(&self, at: NodeId) -> bool {
        self.nodes[at..self.nodes[at].end].iter().any(|node| match node.op {
            Op::Call(call) => self.calls[call as usize].handler.address.source != SystemId::Motion.source(),
            Op::Store(_) => true,
            _ => false,
        })
    }
}
