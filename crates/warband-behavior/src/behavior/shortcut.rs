//! The way from a behaviour's root to the first node that does anything, as far as conditions on the agent decide it.
//!
//! Walking there costs a call for each node and a mispredicted branch for every other comparison. As a list of forks it
//! takes no calls, and many agents can follow it at once without branching.

use fearless_simd::{Level, dispatch};
use warband_core::{Entity, find_between};
use warband_expr::{Batch, Expr, Rows, Scope};

use super::node::{BehaviorNode, Bound, Flow, GuardTest, NodeId, Op};
use crate::Environment;

/// A batch of agents is put through every fork, which is faster only with at least this many agents for each fork.
const LEAST_AGENTS_PER_FORK: usize = 4;

/// A bit for each node of a behaviour.
pub(crate) type NodeSet = u128;

/// A node, or with [`FORK`] added a fork.
type Jump = u32;
const FORK: Jump = 1 << 31;
/// Where an agent enters if the forks decide nothing for it. It then walks the whole tree.
const ROOT: Jump = 0;

#[derive(Clone, Copy, Debug)]
struct Fork {
    condition: Expr,
    /// The same question, if it is that simple.
    bound: Option<Bound>,
    inside: Jump,
    outside: Jump,
}

/// What following forks for many agents reuses.
#[derive(Default)]
pub(crate) struct ForkBuffers {
    pub(crate) batch: Batch,
    /// The agents that have come to one fork, and their places in the list of all.
    agents: Vec<Entity>,
    lanes: Vec<u32>,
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

    /// The node at which one agent enters.
    pub(crate) fn follow(&self, env: &Environment<'_>, agent: Entity) -> NodeId {
        let row = env.reader.row(agent);
        let mut place = self.start();
        while place >= FORK {
            let Fork { condition, bound, inside, outside } = self.forks[(place - FORK) as usize];
            let in_column = bound.and_then(|bound| bound.holds(env.columns, row));
            let holds = in_column.unwrap_or_else(|| env.reader.holds(condition, &Scope::of(agent)));
            place = if holds { inside } else { outside };
        }
        place as NodeId
    }

    /// Replaces `places` with the node at which each agent enters. A condition is asked only of those that come to it.
    pub(crate) fn follow_together(
        &self,
        env: &Environment<'_>,
        agents: &[Entity],
        buffers: &mut ForkBuffers,
        places: &mut Vec<u32>,
    ) {
        places.clear();
        if self.is_empty() {
            return places.resize(agents.len(), ROOT);
        }
        if agents.len() < self.forks.len() * LEAST_AGENTS_PER_FORK {
            return places.extend(agents.iter().map(|&agent| self.follow(env, agent) as u32));
        }
        places.resize(agents.len(), self.start());
        let first_row = env.reader.first_of_consecutive_rows(agents);
        for (index, fork) in self.forks.iter().enumerate().rev() {
            let here = FORK | index as Jump;
            let numbers = |bound: Bound| env.columns.get(bound.column as usize)?.get(first_row?..)?.get(..agents.len());
            match fork.bound.and_then(|bound| Some((bound, numbers(bound)?))) {
                Some((bound, numbers)) => fork.compare(here, bound, numbers, places),
                None => fork.evaluate(here, env, agents, buffers, places),
            }
        }
    }

    #[inline]
    fn start(&self) -> Jump {
        FORK | (self.forks.len() as Jump - 1)
    }
}

impl Fork {
    /// Moves on the agents that are `here`, by the numbers of a column.
    fn compare(self, here: Jump, bound: Bound, numbers: &[f32], places: &mut [Jump]) {
        dispatch!(Level::new(), _ => {
            let (Self { inside, outside, .. }, here, bound) = (self, here, bound);
            for (place, &number) in places.iter_mut().zip(numbers) {
                let next = if bound.contains(number) { inside } else { outside };
                *place ^= (here ^ next) & Jump::from(*place == here).wrapping_neg();
            }
        });
    }

    /// Moves on the agents that are `here`, by evaluating the condition for them.
    fn evaluate(
        self,
        here: Jump,
        env: &Environment<'_>,
        all: &[Entity],
        buffers: &mut ForkBuffers,
        places: &mut [Jump],
    ) {
        let ForkBuffers { batch, agents, lanes } = buffers;
        let next = |answer: f32| std::hint::select_unpredictable(answer == 1.0, self.inside, self.outside);
        find_between(places, here..=here, |lane| lane, lanes);
        if lanes.is_empty() {
            return;
        }
        if lanes.len() == all.len() {
            let mut evaluation = batch.over(env.reader, Rows::of(all));
            return places
                .iter_mut()
                .zip(evaluation.numbers(self.condition))
                .for_each(|(place, &it)| *place = next(it));
        }
        agents.clear();
        agents.extend(lanes.iter().map(|&lane| all[lane as usize]));
        let mut evaluation = batch.over(env.reader, Rows::of(agents));
        for (&lane, &answer) in lanes.iter().zip(evaluation.numbers(self.condition)) {
            places[lane as usize] = next(answer);
        }
    }
}

/// A node's guards, if all of them can be forks.
fn conditions(node: &BehaviorNode) -> Option<Vec<(Expr, Option<Bound>)>> {
    let condition = |test: &GuardTest| match test {
        GuardTest::Holds(condition) if condition.is_of_agent => Some((condition.expr, condition.bound)),
        _ => None,
    };
    node.tests.iter().map(condition).collect()
}

/// Adds the forks of a node, given where the way goes on when it is done and when it fails. Gives where they begin.
fn enter(nodes: &[BehaviorNode], at: NodeId, done: Jump, failed: Jump, forks: &mut Vec<Fork>) -> Jump {
    let Some(conditions) = conditions(&nodes[at]) else { return at as Jump };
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
    conditions.into_iter().rfold(inner, |inside, (condition, bound)| {
        forks.push(Fork { condition, bound, inside, outside: failed });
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
    let call =
        |node: &BehaviorNode| if let Op::Call(index) = node.op { conditions(node).and(Some(index)) } else { None };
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
