//! Whether a node could run, which is asked apart from running it.

use warband_core::{Name, math};
use warband_expr::{Context, Contexts, Scope};
use warband_utility::TemplateId;

use super::BehaviorRun;
use crate::behavior::node::{Bound, CachedCondition, Flow, GuardTest, Lasts, NodeId, Op};

/// The answer to each condition, as a stamp plus 1 if it held. Under any other stamp, it is unknown.
#[derive(Default)]
pub(super) struct ConditionCache {
    known: Vec<u64>,
    stamp: u64,
}

impl ConditionCache {
    /// Makes room for `count` answers, and gives a stamp that none has.
    #[inline]
    pub(super) fn begin(&mut self, count: usize) -> u64 {
        if self.known.len() < count {
            self.known.resize(count, 0);
        }
        self.stamp += 2;
        self.stamp
    }
}

impl BehaviorRun<'_, '_> {
    /// Drops the cached conditions that last no longer than this.
    pub(super) fn forget(&mut self, lasts: Lasts) {
        self.stamps[lasts as usize..].fill(self.turn.outbox.scratch.conditions.begin(0));
    }

    #[inline(always)]
    pub(super) fn holds(&mut self, condition: &CachedCondition, context: &Context) -> bool {
        let in_column = condition.bound.and_then(|bound| self.is_within(bound));
        let holds = in_column.unwrap_or_else(|| self.ask(condition, context));
        match condition.lasts {
            Lasts::Run => self.note_condition(condition.memo, holds),
            Lasts::Context | Lasts::Blackboard => self.mark_unsteady(),
        }
        holds
    }

    /// The answer, if the number is in a column.
    #[inline(always)]
    pub(super) fn is_within(&self, bound: Bound) -> Option<bool> {
        bound.holds(self.columns, self.row)
    }

    #[inline(never)]
    fn ask(&mut self, condition: &CachedCondition, context: &Context) -> bool {
        let stamp = self.stamps[condition.lasts as usize];
        let memo = condition.memo as usize;
        let known = self.turn.outbox.scratch.conditions.known[memo];
        if known & !1 == stamp {
            return known & 1 == 1;
        }
        let holds = self.read_steadily(context, |reader, scope| reader.holds(condition.expr, scope));
        self.turn.outbox.scratch.conditions.known[memo] = stamp | u64::from(holds);
        holds
    }

    #[inline(always)]
    pub(super) fn passes(&mut self, tests: &[GuardTest], context: &Context) -> bool {
        for test in tests {
            if !(if let GuardTest::Holds(condition) = test {
                self.holds(condition, context)
            } else {
                self.passes_one(test, context)
            }) {
                return false;
            }
        }
        true
    }

    #[inline(never)]
    fn passes_one(&mut self, test: &GuardTest, context: &Context) -> bool {
        match test {
            GuardTest::Holds(condition) => self.holds(condition, context),
            GuardTest::InState(word, states) => states.iter().any(|run| run.contains(&(self.words[*word] as usize))),
            GuardTest::Changed(words, within) => {
                self.words[words + 1].checked_sub(1).is_some_and(|changed| self.now.saturating_sub(changed) <= *within)
            }
            GuardTest::Scores(set) => self.any_scores(*set, context),
        }
    }

    /// Looks at the numbers that `fell` and `rose` are about.
    pub(super) fn watch(&mut self, context: &Context) {
        for watch in &self.behavior.watches {
            let value = math::canonical(self.read(context, |reader, scope| reader.number(watch.value, scope)));
            let last = f32::from_bits(std::mem::replace(&mut self.words[watch.words], value.to_bits()));
            if if watch.rises { value > last } else { value < last } {
                self.words[watch.words + 1] = self.now.saturating_add(1);
            }
        }
        self.recheck();
    }

    /// Whether nothing that is known without running a node says that it would fail.
    pub(super) fn is_viable(&mut self, at: NodeId, context: &Context) -> bool {
        self.viability(at, context) == Some(true)
    }

    /// The same, or `None` if its guards refuse.
    fn viability(&mut self, at: NodeId, context: &Context) -> Option<bool> {
        let behavior = self.behavior;
        let node = &self.behavior.nodes[at];
        let was_running = self.is_running(at);
        if !(was_running && node.latched || self.passes(&node.tests, context)) {
            return None;
        }
        let mut children = behavior.children(at);
        let mut enough = |run: &mut Self, need: u32| {
            children.by_ref().filter(|&child| run.is_viable(child, context)).nth(need as usize - 1).is_some()
        };
        Some(match &node.op {
            Op::Find(find) => {
                let found = self.found(find, was_running, context)?;
                self.forget(Lasts::Context);
                let is_viable = self.is_viable(at + 1, &found);
                self.forget(Lasts::Context);
                is_viable
            }
            // A running node that has memory does not check its earlier children again.
            Op::Chain { memory: true, .. } | Op::Quota(_) | Op::Parallel(_) | Op::Call(_) | Op::LookAhead
                if was_running =>
            {
                true
            }
            Op::Call(index) => {
                self.read(context, |reader, scope| behavior.calls[*index as usize].context(reader, scope)).is_some()
            }
            Op::Chain { go_on: Flow::Done, .. } => children.all(|child| self.is_viable(child, context)),
            Op::Chain { .. } | Op::Pass | Op::ResumingPath(_) | Op::LookAhead | Op::Try | Op::Pushdown(_) => {
                enough(self, 1)
            }
            // It may go on from any of its children, so the guards of the earlier ones say nothing.
            Op::ResumingSteps(_) => true,
            Op::Quota(quota) => enough(self, quota.need),
            Op::Parallel(parallel) => enough(self, parallel.need),
            Op::Not { is_exact } => !(*is_exact && self.is_viable(at + 1, context)),
            Op::Either { .. } => {
                self.viability(at + 1, context).unwrap_or_else(|| self.is_viable(behavior.nodes[at + 1].end, context))
            }
            Op::Switch(switch) => self.case(switch, context).is_some_and(|case| self.is_viable(case, context)),
            Op::Succeed | Op::Assert(_) | Op::Loop(_) | Op::Wait(..) | Op::Store(_) | Op::Goto(..) | Op::Machine(_) => {
                true
            }
        })
    }

    #[inline(never)]
    fn any_scores(&self, set: Name, context: &Context) -> bool {
        self.mark_unsteady();
        let reader = self.turn.env.reader;
        let entities = self.turn.env.reader.entities;
        let agent = self.turn.agent;
        let rules = entities.rules();
        let cooldowns = &*self.turn.cooldowns;
        let is_forbidden =
            |template| entities.slot(agent).is_some_and(|slot| reader.kit.forbids(slot, template, entities));
        let scores = |template: TemplateId, found: Context| {
            let mut in_force = cooldowns.in_force(self.now.saturating_add(1));
            let priority = rules.templates.priority(template);
            !in_force.any(|(cooling, only, _)| cooling == template && only.is_none_or(|only| only == found))
                && rules.templates.score(template, priority, reader, &Scope::new(agent, found), &[]) > 0.0
        };
        let mut actions = rules.group(set).unwrap_or_default().iter().copied();
        actions.any(|template| {
            !rules.action(template).step_only
                && !is_forbidden(template)
                && Contexts::with_spare(|found| {
                    rules.templates.fetch(template, reader, &Scope::new(agent, *context), found);
                    found.iter().any(|found| scores(template, found.or(context)))
                })
        })
    }
}
