//! The way from a behaviour's root to the first node that does anything, as far as plain comparisons decide it.
//!
//! Walking there costs a call for each node and a mispredicted branch for every other comparison. As a list of forks it
//! takes no calls, and many agents can follow it at once without branching.

use fearless_simd::{Level, dispatch};

use super::node::{BehaviorNode, Bound, Flow, GuardTest, NodeId, Op};

/// How many agents follow the forks together.
pub(crate) const LANES: usize = 64;
/// A batch of agents is put through every fork, which is faster only up to about this many forks.
const MOST_FORKS_TOGETHER: usize = 64;

/// A bit for each node of a behaviour.
pub(crate) type NodeSet = u128;

/// A node, or with [`FORK`] added a fork.
type Jump = u32;
const FORK: Jump = 1 << 31;
/// Where an agent enters if the forks decide nothing for it. It then walks the whole tree.
const ROOT: Jump = 0;

#[derive(Clone, Copy, Debug)]
struct Fork {
    bound: Bound,
    inside: Jump,
    outside: Jump,
}

/// What is known about entering a behaviour at one node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EntryPoint {
    pub(crate) parent: NodeId,
    /// The call that it makes, if it is one with no guards but those among the forks.
    pub(crate) call: Option<u32>,
    /// Whether it or an ancestor has conditions to check again while it runs.
    pub(crate) rechecks: bool,
    /// Whether the behaviour is done as soon as it is.
    pub(crate) is_last: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Shortcut {
    /// An agent begins at the last fork, and each fork leads only to earlier ones.
    forks: Vec<Fork>,
    /// By node. Only those of nodes that the forks can lead to, and of their ancestors, mean anything.
    pub(crate) entry_points: Vec<EntryPoint>,
    /// By node: it and its ancestors. It is empty unless they fit, and to halt a node is only to cancel its calls.
    pub(crate) paths: Vec<NodeSet>,
    /// Whether no node goes on where it was without asking its conditions again.
    pub(crate) is_memoryless: bool,
}

impl Shortcut {
    pub(super) fn new(nodes: &[BehaviorNode]) -> Self {
        let mut forks = Vec::new();
        let entry = enter(nodes, 0, ROOT, ROOT, &mut forks);
        let mut forks = reachable(&forks, entry);
        let leads_in = |fork: &Fork| [fork.inside, fork.outside].iter().any(|place| (ROOT + 1..FORK).contains(place));
        if !forks.iter().any(leads_in) {
            forks = Vec::new();
        }
        let remembers = |node: &BehaviorNode| node.latched || matches!(node.op, Op::Chain { memory: true, .. });
        let entry_points = entry_points(nodes);
        Self { forks, paths: paths(nodes, &entry_points), entry_points, is_memoryless: !nodes.iter().any(remembers) }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.forks.is_empty()
    }

    /// The node at which the agent of one row enters.
    pub(crate) fn follow(&self, columns: &[&[f32]], row: usize) -> NodeId {
        let mut place = FORK | (self.forks.len() as Jump - 1);
        while place >= FORK {
            let Fork { bound, inside, outside } = self.forks[(place - FORK) as usize];
            place = bound.holds(columns, row).map_or(ROOT, |holds| if holds { inside } else { outside });
        }
        place as NodeId
    }

    /// The nodes at which a batch of agents enters, from one row on, unless it is faster to take them one by one.
    pub(crate) fn follow_together(&self, columns: &[&[f32]], first: usize) -> Option<[u32; LANES]> {
        if self.forks.len() > MOST_FORKS_TOGETHER {
            return None;
        }
        // One number of each cache line is read first, so that the waits for memory overlap.
        for fork in &self.forks {
            let numbers = lanes(columns, fork.bound, first)?;
            for lane in [0, LANES / 4, LANES / 2, LANES * 3 / 4, LANES - 1] {
                std::hint::black_box(numbers[lane]);
            }
        }
        dispatch!(Level::new(), _ => self.pass_forks(columns, first))
    }

    #[inline(always)]
    fn pass_forks(&self, columns: &[&[f32]], first: usize) -> Option<[u32; LANES]> {
        let mut places = [FORK | (self.forks.len() as Jump - 1); LANES];
        for (index, &Fork { bound, inside, outside }) in self.forks.iter().enumerate().rev() {
            let numbers = lanes(columns, bound, first)?;
            let here = FORK | index as Jump;
            for lane in 0..LANES {
                let next = if bound.contains(numbers[lane]) { inside } else { outside };
                places[lane] ^= (here ^ next) & Jump::from(places[lane] == here).wrapping_neg();
            }
        }
        Some(places)
    }
}

#[inline(always)]
fn lanes<'a>(columns: &[&'a [f32]], bound: Bound, first: usize) -> Option<&'a [f32; LANES]> {
    columns.get(bound.column as usize)?.get(first..)?.first_chunk()
}

/// A node's guards, if all of them are bounds.
fn bounds(node: &BehaviorNode) -> Option<Vec<Bound>> {
    node.tests.iter().map(|test| if let GuardTest::Holds(condition) = test { condition.bound } else { None }).collect()
}

/// Adds the forks of a node, given where the way goes on when it is done and when it fails. Gives where they begin.
fn enter(nodes: &[BehaviorNode], at: NodeId, done: Jump, failed: Jump, forks: &mut Vec<Fork>) -> Jump {
    let Some(bounds) = bounds(&nodes[at]) else { return at as Jump };
    let backwards = BehaviorNode::children(nodes, at).collect::<Vec<_>>().into_iter().rev();
    let inner = warband_core::host::deeper(|| match nodes[at].op {
        Op::Succeed => done,
        Op::Chain { go_on: Flow::Failed, .. } => {
            backwards.fold(failed, |next, child| enter(nodes, child, done, next, forks))
        }
        Op::Chain { .. } | Op::Pass => backwards.fold(done, |next, child| enter(nodes, child, next, failed, forks)),
        Op::Not { .. } => enter(nodes, at + 1, failed, done, forks),
        _ => at as Jump,
    });
    bounds.into_iter().rfold(inner, |inside, bound| {
        forks.push(Fork { bound, inside, outside: failed });
        FORK | (forks.len() as Jump - 1)
    })
}

/// Leaves out the forks that cannot be reached from the entry.
fn reachable(forks: &[Fork], entry: Jump) -> Vec<Fork> {
    let index = |place: Jump| place.checked_sub(FORK).map(|index| index as usize);
    let (mut is_reached, mut open) = (vec![false; forks.len()], vec![entry]);
    while let Some(place) = open.pop() {
        if let Some(at) = index(place).filter(|&at| !is_reached[at]) {
            is_reached[at] = true;
            open.extend([forks[at].inside, forks[at].outside]);
        }
    }
    let kept: Vec<usize> = (0..forks.len()).filter(|&at| is_reached[at]).collect();
    let moved = |place| index(place).map_or(place, |at| FORK | kept.partition_point(|&other| other < at) as Jump);
    kept.iter()
        .map(|&at| forks[at])
        .map(|it| Fork { inside: moved(it.inside), outside: moved(it.outside), ..it })
        .collect()
}

fn paths(nodes: &[BehaviorNode], entry_points: &[EntryPoint]) -> Vec<NodeSet> {
    if nodes.len() > NodeSet::BITS as usize || nodes.iter().any(|node| matches!(node.op, Op::Find(_) | Op::Machine(_)))
    {
        return Vec::new();
    }
    let mut paths = vec![0; nodes.len()];
    (0..nodes.len()).for_each(|at| paths[at] = paths[entry_points[at].parent] | 1 << at);
    paths
}

fn entry_points(nodes: &[BehaviorNode]) -> Vec<EntryPoint> {
    let call = |node: &BehaviorNode| if let Op::Call(index) = node.op { bounds(node).and(Some(index)) } else { None };
    let own = |node| EntryPoint { parent: 0, call: call(node), rechecks: node.is_guarded_throughout(), is_last: true };
    let mut entry_points: Vec<_> = nodes.iter().map(own).collect();
    // An agent also enters at the root when the forks decide nothing, so the root's guards may not have been checked.
    entry_points[0].call = entry_points[0].call.filter(|_| nodes[0].tests.is_empty());
    for (parent, node) in nodes.iter().enumerate() {
        for child in BehaviorNode::children(nodes, parent) {
            let (asks_earlier, passes_done_on) = match node.op {
                Op::Chain { go_on, memory } => {
                    (!memory && child != parent + 1, go_on == Flow::Failed || nodes[child].end == node.end)
                }
                _ => (false, matches!(node.op, Op::Pass)),
            };
            let above = entry_points[parent];
            let entry_point = &mut entry_points[child];
            entry_point.parent = parent;
            entry_point.rechecks |= above.rechecks || asks_earlier;
            entry_point.is_last = above.is_last && passes_done_on;
        }
    }
    entry_points
}
