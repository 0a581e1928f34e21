//! The nodes that have many children.

use smallvec::SmallVec;
use warband_core::math;
use warband_expr::{Context, Expr};

use super::BehaviorRun;
use super::blame::Blame;
use super::stop_order::OutboxMark;
use crate::behavior::node::{Flow, Gate, NodeId, Parallel, Quota, WordId};

/// A chain that is being run.
pub(super) struct ChainRun {
    pub(super) at: NodeId,
    pub(super) go_on: Flow,
    pub(super) memory: bool,
    /// The child that was running, and the moment at which it stops if an earlier one displaces it.
    pub(super) running: Option<NodeId>,
    pub(super) mark: OutboxMark,
}

impl BehaviorRun<'_, '_> {
    #[inline(always)]
    pub(super) fn chain(
        &mut self,
        at: NodeId,
        go_on: Flow,
        memory: bool,
        was_running: bool,
        context: &Context,
    ) -> Flow {
        let running = if was_running { self.running_child(at) } else { None };
        let chain = ChainRun { at, go_on, memory, running, mark: self.mark() };
        self.chain_from(&chain, running.filter(|_| memory).unwrap_or(at + 1), context)
    }

    /// Runs a chain from one of its children on.
    #[inline(never)]
    pub(super) fn chain_from(&mut self, chain: &ChainRun, mut child: NodeId, context: &Context) -> Flow {
        let nodes = self.behavior.nodes.as_slice();
        while child < nodes[chain.at].end {
            let is_shut = |gate: &Gate| Some(child) != chain.running && self.is_within(gate.bound) == Some(false);
            let flow = if let Some(gate) = nodes[child].gate.filter(is_shut) {
                self.note_condition(gate.memo, false);
                self.blame = Blame::Guard(child as u32);
                Flow::Failed
            } else {
                self.node(child, context)
            };
            if flow != chain.go_on {
                return self.end_chain(chain, child, flow, context);
            }
            child = nodes[child].end;
        }
        chain.go_on
    }

    /// Makes a child's answer the chain's.
    #[inline(always)]
    pub(super) fn end_chain(&mut self, chain: &ChainRun, child: NodeId, flow: Flow, context: &Context) -> Flow {
        if let Some(displaced) = chain.running.filter(|&running| running > child) {
            self.displace(displaced, context, chain.mark);
        }
        if flow == Flow::Running && !chain.memory && child != chain.at + 1 {
            self.recheck();
        }
        flow
    }

    pub(super) fn quota(&mut self, quota: &Quota, was_running: bool, context: &Context) -> Flow {
        let tried = quota.words;
        let done = quota.words + 1;
        let order = quota.words + 2;
        if !was_running {
            (self.words[tried], self.words[done]) = (0, 0);
            quota.weights.iter().for_each(|weights| self.shuffle(weights, order, quota.purpose, context));
        }
        while self.words[done] < quota.need {
            let turn = self.words[tried] as usize;
            if quota.children.len().saturating_sub(turn) < (quota.need - self.words[done]) as usize {
                return Flow::Failed;
            }
            let index = if quota.weights.is_some() { self.words[order + turn] as usize } else { turn };
            match quota.children.get(index).map_or(Flow::Failed, |&child| self.child(child, context)) {
                Flow::Done => self.words[done] += 1,
                Flow::Failed => {}
                flow => return flow,
            }
            self.words[tried] += 1;
        }
        Flow::Done
    }

    /// Draws an order by weight: each child waits a time that is exponential with its weight as the rate.
    fn shuffle(&mut self, weights: &[Expr], order: WordId, purpose: u64, context: &Context) {
        let random = self.random(self.now, purpose).with(self.effects.into());
        let mut drawn: SmallVec<[(u32, u32); 16]> = self.read(context, |reader, scope| {
            let draw = |(index, &weight): (u32, _)| {
                let weight = reader.number(weight, scope);
                (weight > 0.0)
                    .then(|| ((-math::ln(1.0 - random.with(index.into()).unit()) / weight).abs().to_bits(), index))
            };
            (0..).zip(weights).filter_map(draw).collect()
        });
        drawn.sort_unstable();
        let indices = drawn.iter().map(|&(_, index)| index).chain(std::iter::repeat(u32::MAX));
        self.words[order..order + weights.len()].iter_mut().zip(indices).for_each(|(word, index)| *word = index);
    }

    pub(super) fn parallel(&mut self, at: NodeId, parallel: Parallel, was_running: bool, context: &Context) -> Flow {
        let Parallel { need, spare, eager, memory, words } = parallel;
        let resumes = was_running && memory;
        let [mut done, mut failed] = if resumes { [self.words[words], self.words[words + 1]] } else { [0, 0] };
        let mut is_running = false;
        let mut blame = self.blame;
        for child in self.behavior.children(at) {
            if resumes && !self.is_running(child) {
                continue;
            }
            let flow = self.child(child, context);
            if flow == Flow::Failed {
                blame = self.blame;
            }
            is_running |= flow == Flow::Running;
            done = done.saturating_add((flow == Flow::Done).into());
            failed = failed.saturating_add((flow == Flow::Failed).into());
            if flow == Flow::Error || eager && (done >= need || failed > spare) {
                self.halt_children(at, context);
                return flow;
            }
        }
        self.blame = blame;
        (self.words[words], self.words[words + 1]) = (done, failed);
        if !memory && (done, failed) != (0, 0) {
            self.recheck();
        }
        match is_running {
            true => Flow::Running,
            false if done >= need => Flow::Done,
            false => Flow::Failed,
        }
    }

    /// The stack lasts as long as the action, so that it also orders children that end at once.
    pub(super) fn pushdown(&mut self, at: NodeId, words: WordId, context: &Context) -> Flow {
        let children = || self.behavior.children(at).zip(words..);
        let mut top = children().map(|(_, word)| self.words[word]).max().unwrap_or(0);
        let behavior = self.behavior;
        let mut chosen = (0, None);
        for (child, word) in behavior.children(at).zip(words..) {
            if !self.is_viable(child, context) {
                self.words[word] = 0;
            } else if self.words[word] == 0 {
                top = top.saturating_add(1);
                self.words[word] = top;
            }
            if self.words[word] > chosen.0 {
                chosen = (self.words[word], Some(child));
            }
        }
        self.recheck();
        self.only(at, chosen.1, context)
    }
}
