//! What an action runs, once it is checked. All agents share it, and each keeps only a few words of its own.

mod compile;
mod def;
mod labels;
mod machine_def;
pub(crate) mod node;
mod remainder;
pub(crate) mod shortcut;

use std::collections::BTreeMap;

use warband_core::{Name, host};
use warband_expr::Program;

pub(crate) use self::compile::compile;
pub use self::def::{BodyDef, NodeDef};
pub use self::machine_def::{Ending, InstructionDef, StateDef, TransitionDef};
use self::node::{BehaviorNode, CachedCondition, Machine, NodeId, Op, TimedWait, Watch, WordId};
pub use self::remainder::Remainder;
use self::shortcut::Shortcut;
use crate::{HandlerCall, Tracker};

/// A checked [`BodyDef`].
#[derive(Debug, Default)]
pub struct Behavior {
    pub(crate) nodes: Vec<BehaviorNode>,
    pub(crate) shortcut: Shortcut,
    pub(crate) calls: Vec<HandlerCall>,
    pub(crate) watches: Vec<Watch>,
    pub(crate) waits: Vec<TimedWait>,
    /// Where the words begin that have a bit for each node, set while it is running.
    pub(crate) bits: WordId,
    /// Its distinct conditions, by `memo`.
    pub(crate) conditions: Vec<CachedCondition>,
    pub(crate) has_machines: bool,
    /// Whether the `exit` of any state calls a handler.
    pub(crate) has_exit_calls: bool,
    /// The nodes that keep a context of their own.
    pub(crate) finds: Vec<NodeId>,
    labels: Vec<String>,
    /// By call: its node, and what a failure calls it.
    call_labels: Vec<(NodeId, String)>,
    /// What a failure says when a node's guards refuse.
    refusals: BTreeMap<NodeId, String>,
    shape: u64,
    /// A hash of how every `wait` and `after` is written.
    pub(crate) times: u64,
}

impl Behavior {
    /// Every call of a handler in it.
    pub fn calls(&self) -> &[HandlerCall] {
        &self.calls
    }

    /// The path from its root to each thing that a tracker is running, as the names of nodes and states.
    pub fn paths<'a>(&'a self, tracker: &Tracker, program: &'a Program) -> Vec<Vec<&'a str>> {
        let mut paths = Vec::new();
        if self.is_running(0, &tracker.words) {
            self.trace(0, &tracker.words, program, Vec::new(), &mut paths);
        }
        paths
    }

    /// The names of its states. Given a tracker, only those of the machines that it is running.
    pub fn states<'a>(&'a self, tracker: Option<&'a Tracker>) -> impl Iterator<Item = Name> + 'a {
        let machines = (0..self.nodes.len()).filter_map(move |at| match &self.nodes[at].op {
            Op::Machine(machine) if tracker.is_none_or(|tracker| self.is_running(at, &tracker.words)) => Some(machine),
            _ => None,
        });
        machines.flat_map(|machine| &machine.states[1..]).flat_map(|state| [state.path, state.name])
    }

    /// Whether it has a condition or a `find`, which a run may ask again.
    #[inline]
    pub(crate) fn has_questions(&self) -> bool {
        !(self.conditions.is_empty() && self.finds.is_empty())
    }

    /// How many words a tracker keeps for it.
    #[inline]
    pub(crate) fn words(&self) -> usize {
        self.bits + self.nodes.len().div_ceil(32)
    }

    /// A hash that is the same for behaviours whose running states are alike, whatever their numbers and expressions.
    pub fn shape(&self) -> u64 {
        self.shape
    }

    /// Whether a restored tracker's state can be run. Any value of a word is safe, so only their number is checked.
    pub(crate) fn suits(&self, tracker: &Tracker) -> bool {
        tracker.leaves.iter().all(|leaf| (leaf.call as usize) < self.calls.len())
            && (tracker.words.len() == self.words() || tracker.words.is_empty())
    }

    #[inline]
    pub(crate) fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        BehaviorNode::children(&self.nodes, parent)
    }

    #[inline]
    pub(crate) fn is_running(&self, at: NodeId, words: &[u32]) -> bool {
        words.get(self.bits + at / 32).is_some_and(|bits| bits >> (at % 32) & 1 == 1)
    }

    fn trace<'a>(
        &'a self,
        at: NodeId,
        words: &[u32],
        program: &'a Program,
        mut path: Vec<&'a str>,
        paths: &mut Vec<Vec<&'a str>>,
    ) {
        path.extend(Some(self.labels[at].as_str()).filter(|label| !label.is_empty()));
        if let Op::Machine(machine) = &self.nodes[at].op {
            path.extend(present_state(machine, words, program));
        }
        let mut running = self.children(at).filter(|&child| self.is_running(child, words)).peekable();
        if running.peek().is_none() {
            return paths.push(path);
        }
        running.for_each(|child| host::deeper(|| self.trace(child, words, program, path.clone(), paths)));
    }
}

fn present_state<'a>(machine: &Machine, words: &[u32], program: &'a Program) -> Option<&'a str> {
    program.text(machine.states[machine.present(words)].path)
}
