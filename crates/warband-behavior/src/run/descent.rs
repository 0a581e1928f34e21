//! Entering a body by its [`Shortcut`], and climbing back to the root.

use warband_expr::Context;
use warband_utility::TemplateId;

use super::groups::Chain;
use super::order::Mark;
use super::{Desk, Run};
use crate::body::node::{Flow, NodeId, Op};
use crate::body::shortcut::{LANES, Shortcut};

/// Agents are taken together when the one before, with the same action, was at most this many rows back.
const MOST_ROWS_APART: usize = 4;

/// Where the agents of some rows land in one action's body. It holds for one tick.
#[derive(Clone)]
pub(super) struct Arrivals {
    first: usize,
    count: usize,
    nodes: [u32; LANES],
}

impl Arrivals {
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

impl Desk {
    /// The node at which the agent of a row enters an action's body.
    #[inline(always)]
    pub(super) fn landing(
        &mut self,
        action: TemplateId,
        shortcut: &Shortcut,
        columns: &[&[f32]],
        row: usize,
    ) -> NodeId {
        if shortcut.is_empty() {
            return 0;
        }
        if self.arrivals.len() <= action.index() {
            self.arrivals.resize(action.index() + 1, Arrivals::NONE);
        }
        self.arrivals[action.index()].of(row, shortcut, columns)
    }
}

impl Run<'_, '_> {
    /// Does what running the root does.
    #[inline(always)]
    pub(super) fn descend(&mut self, context: &Context) -> Flow {
        let shortcut = &self.body.shortcut;
        let at = self.turn.outbox.desk.landing(self.choice.template, shortcut, self.columns, self.row);
        let was_running = self.is_running(at);
        if !was_running && self.is_running(0) {
            // Only the walk knows whether what runs elsewhere is remembered.
            return if shortcut.is_forgetful { self.divert(at, context) } else { self.child(0, context) };
        }
        let (landing, mark) = (&shortcut.landings[at], self.mark());
        match self.node(at, context) {
            Flow::Done if !was_running && landing.is_last => Flow::Done,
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
            shared = self.body.shortcut.landings[shared].parent;
        }
        if let Some(earlier) = self.running_child(shared).filter(|&running| running < at) {
            self.halt(earlier, context);
        }
        let mark = self.mark();
        let flow = self.child(at, context);
        self.climb(at, flow, mark, context)
    }

    /// Has each node above one go on from that one's answer.
    #[inline(never)]
    pub(super) fn climb(&mut self, mut child: NodeId, mut flow: Flow, mark: Mark, context: &Context) -> Flow {
        while child != 0 {
            let (at, nodes) = (self.body.shortcut.landings[child].parent, &self.body.nodes);
            flow = match nodes[at].op {
                Op::Chain { go_on, memory } => {
                    let running = self.first_running(nodes[child].end, nodes[at].end);
                    let chain = Chain { at, go_on, memory, running, mark };
                    if flow == go_on {
                        self.chain_from(&chain, nodes[child].end, context)
                    } else {
                        self.end_chain(&chain, child, flow, context)
                    }
                }
                Op::Not { .. } => flow.inverted(),
                _ => flow,
            };
            self.note_answer(at, flow == Flow::Running, self.is_running(at));
            child = at;
        }
        flow
    }
}
