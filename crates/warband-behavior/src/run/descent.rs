//! Entering a behaviour by its [`Shortcut`], and climbing back to the root.

use warband_expr::Context;
use warband_utility::TemplateId;

use super::groups::ChainRun;
use super::stop_order::OutboxMark;
use super::{BehaviorRun, RunScratch};
use crate::behavior::node::{Flow, NodeId, Op};
use crate::behavior::shortcut::{LANES, Shortcut};

/// Agents are taken together when the one before, with the same action, was at most this many rows back.
const MOST_ROWS_APART: usize = 4;

/// Where the agents of some rows enter one action's behaviour. It holds for one tick.
#[derive(Clone)]
pub(super) struct EntryCache {
    first: usize,
    count: usize,
    nodes: [u32; LANES],
}

impl EntryCache {
    const NONE: Self = Self { first: 0, count: 0, nodes: [0; LANES] };

    #[inline]
    pub(super) fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    fn of(&mut self, row: usize, shortcut: &Shortcut, columns: &[&[f32]]) -> NodeId {
        if row.wrapping_sub(self.first) >= self.count {
            self.fill(row, shortcut, columns);
        }
        self.nodes[row.wrapping_sub(self.first) % LANES] as NodeId
    }

    #[inline(never)]
    fn fill(&mut self, row: usize, shortcut: &Shortcut, columns: &[&[f32]]) {
        let is_near = self.count > 0 && row.wrapping_sub(self.first).wrapping_sub(self.count) < MOST_ROWS_APART;
        self.first = row;
        match is_near.then(|| shortcut.follow_together(columns, row)).flatten() {
            Some(nodes) => (self.nodes, self.count) = (nodes, LANES),
            None => (self.nodes[0], self.count) = (shortcut.follow(columns, row) as u32, 1),
        }
    }
}

impl RunScratch {
    /// The node at which the agent of a row enters an action's behaviour.
    #[inline(always)]
    pub(super) fn entry_point(
        &mut self,
        action: TemplateId,
        shortcut: &Shortcut,
        columns: &[&[f32]],
        row: usize,
    ) -> NodeId {
        if shortcut.is_empty() {
            return 0;
        }
        if self.entries.len() <= action.index() {
            self.entries.resize(action.index() + 1, EntryCache::NONE);
        }
        self.entries[action.index()].of(row, shortcut, columns)
    }
}

impl BehaviorRun<'_, '_> {
    /// Does what running the root does.
    #[inline(always)]
    pub(super) fn descend(&mut self, context: &Context) -> Flow {
        let shortcut = &self.behavior.shortcut;
        let at = self.turn.outbox.scratch.entry_point(self.choice.template, shortcut, self.columns, self.row);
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
