//! What failures call the nodes of a behaviour.

use hashbrown::HashMap;
use warband_world::FailureTexts;

use super::Behavior;
use super::node::{BehaviorNode, Flow, NodeId, Op};
use crate::FailedLeaf;

/// The node and the label of each call. Calls that would share a label are numbered, as in `move (2 of 3)`.
pub(super) fn of_calls(nodes: &[BehaviorNode], labels: &[String]) -> Vec<(NodeId, String)> {
    let calls = || (0..nodes.len()).filter(|&at| matches!(nodes[at].op, Op::Call(_)));
    let mut counts = HashMap::<&str, (u32, u32)>::new();
    calls().for_each(|at| counts.entry(&labels[at]).or_default().1 += 1);
    let label = |at: NodeId| {
        let label = labels[at].as_str();
        let (seen, all) = counts.entry(label).or_default();
        *seen += 1;
        (at, if *all == 1 { label.to_owned() } else { format!("{label} ({seen} of {all})") })
    };
    calls().map(label).collect()
}

impl Behavior {
    /// What a leaf that has failed is called.
    pub fn leaf_label<'a>(&'a self, leaf: FailedLeaf, texts: &'a FailureTexts) -> &'a str {
        let call = |call: u32| self.call_labels.get(call as usize).map_or("do", |(_, label)| label.as_str());
        match leaf {
            FailedLeaf::Call(index) => call(index),
            FailedLeaf::Named(name) => texts.get(name.id()).unwrap_or_default(),
            FailedLeaf::Unknown if self.nodes.len() == 1 => self.node_label(0),
            FailedLeaf::Unknown => "do",
        }
    }

    pub(crate) fn call_node(&self, call: u32) -> Option<NodeId> {
        self.call_labels.get(call as usize).map(|&(at, _)| at)
    }

    /// A node's `name`, or else the key that it is written with.
    pub(crate) fn node_label(&self, at: NodeId) -> &str {
        match (&self.nodes[at].op, self.labels[at].as_str()) {
            (Op::Call(call), _) => &self.call_labels[*call as usize].1,
            (Op::Find(_), "") => "find",
            (_, "") => "if",
            (_, label) => label,
        }
    }

    /// Why a node's guards refuse.
    pub(crate) fn refusal(&self, at: NodeId) -> &str {
        self.refusals.get(&at).map_or("no action of its set scores", String::as_str)
    }

    /// Whether two nodes are in different children of one `priority`.
    pub(crate) fn are_alternatives(&self, a: NodeId, b: NodeId) -> bool {
        let shared = (0..=a.min(b)).rev().find(|&at| self.nodes[at].end > a.max(b));
        shared.is_some_and(|at| at != b && matches!(self.nodes[at].op, Op::Chain { go_on: Flow::Failed, .. }))
    }
}
