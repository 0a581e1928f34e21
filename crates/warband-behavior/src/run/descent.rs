//! Entering a behaviour by its [shortcut](crate::behavior::shortcut), and climbing back to the root.

use warband_expr::Context;

use super::BehaviorRun;
use super::groups::ChainRun;
use super::stop_order::OutboxMark;
use crate::behavior::node::{Flow, NodeId, Op};

impl BehaviorRun<'_, '_> {
    /// Does what running the root does.
    #[inline(always)]
    pub(super) fn descend(&mut self, context: &Context) -> Flow {
        let shortcut = &self.behavior.shortcut;
        let at = self.turn.outbox.scratch.entry_point(self.choice.template, shortcut, self.turn.env, self.turn.agent);
        self.note_entry(at);
        let was_running = self.is_running(at);
        if !was_running && self.is_running(0) {
            // If any node has memory, only a walk from the root can tell whether the running branch goes on.
            return if shortcut.is_memoryless { self.divert(at, context) } else { self.child(0, context) };
        }
        let entry_point = &shortcut.entry_points[at];
        let mark = self.mark();
        match self.node(at, context) {
            Flow::Done if !was_running && entry_point.is_last => Flow::Done,
            flow => self.climb(at, flow, mark, context),
        }
    }

    /// Runs a node while another branch is running. An earlier one has been passed over, and a later one may yet go on.
    #[inline(never)]
    fn divert(&mut self, at: NodeId, context: &Context) -> Flow {
        if let Some(flow) = self.swap_calls(at, context) {
            return flow;
        }
        let mut shared = at;
        while !self.is_running(shared) {
            shared = self.behavior.shortcut.entry_points[shared].parent;
        }
        if let Some(earlier) = self.running_child(shared).filter(|&running| running < at) {
            self.halt(earlier, context);
        }
        let mark = self.mark();
        let flow = self.child(at, context);
        self.climb(at, flow, mark, context)
    }

    /// Passes a node's result up to the root. Each ancestor goes on as if it had run that node itself.
    #[inline(never)]
    pub(super) fn climb(&mut self, mut child: NodeId, mut flow: Flow, mark: OutboxMark, context: &Context) -> Flow {
        while child != 0 {
            let at = self.behavior.shortcut.entry_points[child].parent;
            let nodes = &self.behavior.nodes;
            flow = match nodes[at].op {
                Op::Chain { go_on, memory } => {
                    let running = self.first_running(nodes[child].end, nodes[at].end);
                    let chain = ChainRun { at, go_on, memory, running, mark };
                    if flow == go_on {
                        self.chain_from(&chain, nodes[child].end, context)
                    } else {
                        self.end_chain(&chain, child, flow, context)
                    }
                }
                Op::Not { .. } => self.invert(at, flow),
                _ => flow,
            };
            self.note_answer(at, flow == Flow::Running, self.is_running(at));
            child = at;
        }
        flow
    }
}
