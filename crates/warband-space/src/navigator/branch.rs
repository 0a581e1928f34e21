//! A* over patches, from one that has asked to the destination or to a route that already leads there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use warband_core::Vec2;

use super::Request;
use super::trees::{Step, Tree};
use crate::Surface;
use crate::surface::{Gate, PatchId};

/// Overrating what remains spares most of the search, for routes that are a little longer.
const GREED: f32 = 1.15;
/// An existing route that is met within this cost of the start is joined, once this many patches have been compared.
const JOIN_WITHIN: f32 = 48.0;
const JOIN_AFTER: u32 = 8;

#[derive(Clone, Copy, Debug)]
struct Node {
    patch: PatchId,
    parent: u32,
    gate: Gate,
    /// Where the route enters the patch, and at what cost.
    entry: Vec2,
    cost: f32,
    closed: bool,
}

#[derive(Debug, Default)]
pub(super) struct BranchSearch {
    /// The request, the map's revision and the size of the tree, which together fix how the search goes.
    subject: Option<(Request, u64, usize)>,
    goal: PatchId,
    nodes: Vec<Node>,
    numbers: HashMap<PatchId, u32>,
    /// The bits of the estimate, which order as it does, and then the node.
    open: BinaryHeap<Reverse<u64>>,
    /// The total cost and the last node of the best whole route so far.
    best: Option<(f32, u32)>,
    work: u32,
    branch: Vec<Step>,
}

/// A copy starts with no search, and redoes it if it is needed.
impl Clone for BranchSearch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl BranchSearch {
    pub(super) fn is_for(&self, request: Request, revision: u64, tree: &Tree) -> bool {
        self.subject == Some((request, revision, tree.len()))
    }

    pub(super) fn work(&self) -> u32 {
        self.work
    }

    pub(super) fn start(&mut self, surface: &Surface, request: Request, revision: u64, tree: &Tree) {
        self.subject = Some((request, revision, tree.len()));
        (self.goal, self.best, self.work) = (request.destination.patch, None, 0);
        // Clearing the table would cost as much as the largest search so far.
        for node in self.nodes.drain(..) {
            self.numbers.remove(&node.patch);
        }
        self.open.clear();
        let entry = surface.patch(request.from).centre;
        self.nodes.push(Node {
            patch: request.from,
            parent: 0,
            gate: Gate::default(),
            entry,
            cost: 0.0,
            closed: false,
        });
        self.numbers.insert(request.from, 0);
        self.open.push(Reverse(0));
    }

    /// Searches until the work since the start reaches `allowed`. Gives the new steps once it is done.
    pub(super) fn run(&mut self, surface: &Surface, tree: &Tree, allowed: u32) -> Option<&[Step]> {
        while let Some(&Reverse(top)) = self.open.peek() {
            if self.is_settled(surface, f32::from_bits((top >> 32) as u32)) {
                break;
            }
            if self.work >= allowed {
                return None;
            }
            self.open.pop();
            if !std::mem::replace(&mut self.nodes[top as u32 as usize].closed, true) {
                self.work += 1;
                self.expand(surface, tree, top as u32);
            }
        }
        self.collect_branch();
        Some(&self.branch)
    }

    fn is_settled(&self, surface: &Surface, next_estimate: f32) -> bool {
        self.best.is_some_and(|(total, last)| {
            let close_by = self.nodes[last as usize].cost <= JOIN_WITHIN * f32::from(surface.least_cost());
            total <= next_estimate || (close_by && self.work >= JOIN_AFTER)
        })
    }

    fn expand(&mut self, surface: &Surface, tree: &Tree, parent: u32) {
        let node = self.nodes[parent as usize];
        let (patch, target) = (surface.patch(node.patch), surface.patch(self.goal).centre);
        let joined = tree.step_from(node.patch).map(|step| step.remaining as f32);
        if let Some(remaining) = joined.or((node.patch == self.goal).then_some(0.0)) {
            let total = node.cost + node.entry.distance(patch.centre) * f32::from(patch.cost) + remaining;
            if self.best.is_none_or(|(best, _)| total < best) {
                self.best = Some((total, parent));
            }
            return;
        }
        for &gate in &patch.gates {
            let (entry, _) = gate.crossing(node.entry, target);
            let cost = node.cost + node.entry.distance(entry) * f32::from(patch.cost);
            let reached = Node { patch: gate.to, parent, gate, entry, cost, closed: false };
            let estimate =
                |node: &Node| node.cost + node.entry.distance(target) * GREED * f32::from(surface.least_cost());
            let number = *self.numbers.entry(gate.to).or_insert(self.nodes.len() as u32);
            match self.nodes.get_mut(number as usize) {
                Some(known) if known.closed || estimate(known) <= estimate(&reached) => continue,
                Some(known) => *known = reached,
                None => self.nodes.push(reached),
            }
            self.open.push(Reverse(u64::from(estimate(&reached).to_bits()) << 32 | u64::from(number)));
        }
    }

    fn collect_branch(&mut self) {
        self.branch.clear();
        let Some((total, mut number)) = self.best else { return };
        while number != 0 {
            let Node { parent, gate, cost, .. } = self.nodes[number as usize];
            let before = &self.nodes[parent as usize];
            self.branch.push(Step { from: before.patch, gate, remaining: (total - (before.cost + cost) * 0.5) as u32 });
            number = parent;
        }
    }
}
