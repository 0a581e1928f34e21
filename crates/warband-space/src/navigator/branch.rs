//! A* over patches, from the patch of a request to the destination, or to a cached route that already leads there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;
use warband_core::Vec2;

use super::RouteRequest;
use super::route_cache::{RouteStep, RouteTree};
use crate::Surface;
use crate::surface::{PatchId, Portal};

/// The weight of the heuristic. Overestimating saves most of the search, for routes that are a little longer.
const HEURISTIC_WEIGHT: f32 = 1.15;
/// The search joins a cached route that it meets within this cost of the start, without looking for a better one.
const JOIN_WITHIN: f32 = 48.0;
/// It does so only after expanding this many patches.
const JOIN_AFTER: u32 = 8;

#[derive(Clone, Copy, Debug)]
struct PatchNode {
    patch: PatchId,
    parent: u32,
    portal: Portal,
    /// Where the route enters the patch, and at what cost.
    entry: Vec2,
    cost: f32,
    closed: bool,
}

#[derive(Debug, Default)]
pub(super) struct BranchSearch {
    /// The request, the map's revision and the size of the tree. Together they determine the search, so a paused one
    /// resumes only if they are unchanged.
    key: Option<(RouteRequest, u64, usize)>,
    goal: PatchId,
    nodes: Vec<PatchNode>,
    numbers: HashMap<PatchId, u32>,
    /// The open list. Each key is the bits of the estimate, which sort as it does, and then the node's index.
    open: BinaryHeap<Reverse<u64>>,
    /// The total cost and the last node of the best whole route so far.
    best: Option<(f32, u32)>,
    work: u32,
    branch: Vec<RouteStep>,
}

/// A clone starts with no search, and redoes the search if it is needed.
impl Clone for BranchSearch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl BranchSearch {
    pub(super) fn is_for(&self, request: RouteRequest, revision: u64, tree: &RouteTree) -> bool {
        self.key == Some((request, revision, tree.len()))
    }

    pub(super) fn work(&self) -> u32 {
        self.work
    }

    pub(super) fn start(&mut self, surface: &Surface, request: RouteRequest, revision: u64, tree: &RouteTree) {
        self.key = Some((request, revision, tree.len()));
        (self.goal, self.best, self.work) = (request.destination.patch, None, 0);
        // Clearing the table would cost as much as the largest search so far.
        for node in self.nodes.drain(..) {
            self.numbers.remove(&node.patch);
        }
        self.open.clear();
        let entry = surface.patch(request.from).centre;
        self.nodes.push(PatchNode {
            patch: request.from,
            parent: 0,
            portal: Portal::default(),
            entry,
            cost: 0.0,
            closed: false,
        });
        self.numbers.insert(request.from, 0);
        self.open.push(Reverse(0));
    }

    /// Searches until the work since the start reaches `allowed`. Returns the new steps once it is done.
    pub(super) fn run(&mut self, surface: &Surface, tree: &RouteTree, allowed: u32) -> Option<&[RouteStep]> {
        while let Some(&Reverse(top)) = self.open.peek() {
            if self.is_finished(surface, f32::from_bits((top >> 32) as u32)) {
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

    fn is_finished(&self, surface: &Surface, next_estimate: f32) -> bool {
        self.best.is_some_and(|(total, last)| {
            let close_by = self.nodes[last as usize].cost <= JOIN_WITHIN * f32::from(surface.least_cost());
            total <= next_estimate || (close_by && self.work >= JOIN_AFTER)
        })
    }

    fn expand(&mut self, surface: &Surface, tree: &RouteTree, parent: u32) {
        let node = self.nodes[parent as usize];
        let patch = surface.patch(node.patch);
        let target = surface.patch(self.goal).centre;
        let joined = tree.step_from(node.patch).map(|step| step.remaining as f32);
        if let Some(remaining) = joined.or((node.patch == self.goal).then_some(0.0)) {
            let total = node.cost + node.entry.distance(patch.centre) * f32::from(patch.cost) + remaining;
            if self.best.is_none_or(|(best, _)| total < best) {
                self.best = Some((total, parent));
            }
            return;
        }
        for &portal in &patch.portals {
            let (entry, _) = portal.crossing(node.entry, target);
            let cost = node.cost + node.entry.distance(entry) * f32::from(patch.cost);
            let reached = PatchNode { patch: portal.to, parent, portal, entry, cost, closed: false };
            let estimate = |node: &PatchNode| {
                node.cost + node.entry.distance(target) * HEURISTIC_WEIGHT * f32::from(surface.least_cost())
            };
            let number = *self.numbers.entry(portal.to).or_insert(self.nodes.len() as u32);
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
            let PatchNode { parent, portal, cost, .. } = self.nodes[number as usize];
            let before = &self.nodes[parent as usize];
            self.branch.push(RouteStep {
                from: before.patch,
                portal,
                remaining: (total - (before.cost + cost) * 0.5) as u32,
            });
            number = parent;
        }
    }
}
