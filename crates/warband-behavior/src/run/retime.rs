//! Fitting the times that a restored action is waiting for to specs that may have changed.

use warband_core::{Random, Schedule, Tick};
use warband_world::{Action, Renumbering, Rules};

use super::machine::NEXT;
use crate::behavior::node::{Op, TimeSpan};
use crate::{Behavior, Tracker};

/// In place of the end of a running `wait`, which is never 0, this has its next run compute that afresh.
pub(super) const RESTART_WAIT: Tick = 0;

impl Behavior {
    /// Has snapshots keep the times of its action that cannot be told from a tracker.
    pub fn keep_times(&self, action: &Action, rules: &mut Rules) {
        let schedule = Random::new(self.times).with(action.period.into()).with(action.recheck.into());
        rules.keep_time(action.name, "schedule", schedule.bits());
        rules.keep_time(action.name, "timeout", action.timeout.into());
        for (at, node) in self.nodes.iter().enumerate() {
            if let Op::Wait(Some(span), _) = &node.op {
                rules.keep_time(action.name, &wait_key(at), span.text);
            }
        }
    }
}

fn wait_key(node: usize) -> String {
    format!("wait {node}")
}

impl TimeSpan {
    /// The most ticks that it can last, unless that is computed for each agent.
    fn longest(&self, rules: &Rules) -> Option<Tick> {
        let constant = |expr| rules.program.as_constant(expr).map(|value| value.number());
        Some(rules.config.rate.ticks(constant(self.seconds)? + self.variance.map_or(Some(0.0), constant)?))
    }
}

impl Tracker {
    /// Has a live action wait for nothing longer than the rules in force would have it wait from `now`. Under the rules
    /// that it was saved with, this changes nothing.
    pub(crate) fn retime(&mut self, behavior: &Behavior, rules: &Rules, renumbering: &Renumbering, now: Tick) {
        let action = rules.action(self.template());
        let has_changed = |key: &str| renumbering.former_time(action.name, key).is_some();
        let deadline = now.saturating_add(action.timeout.max(if action.repeat { action.period } else { 0 }));
        self.deadline = if has_changed("timeout") { deadline } else { self.deadline.min(deadline) };

        let is_rescheduled = has_changed("schedule");
        let next_period = now.saturating_add(action.period);
        let hasten = |tick: &mut Tick| {
            if *tick != Schedule::NEVER {
                *tick = next_period.min(*tick);
            }
        };
        if is_rescheduled {
            self.leaves.iter_mut().for_each(|leaf| hasten(&mut leaf.due));
            // A run works out when each `after` and each condition is next due.
            self.due = self.due.min(if behavior.is_running(0, &self.words) { now } else { next_period });
        }
        for (at, node) in behavior.nodes.iter().enumerate() {
            match &node.op {
                _ if !behavior.is_running(at, &self.words) => {}
                Op::Wait(Some(span), word) => {
                    let end = &mut self.words[*word];
                    match span.longest(rules) {
                        Some(longest) if now.saturating_add(longest) < *end => *end = now + longest,
                        None if is_rescheduled && has_changed(&wait_key(at)) => *end = RESTART_WAIT,
                        _ => continue,
                    }
                    self.due = self.due.min(now);
                }
                Op::Loop(rounds) if is_rescheduled => hasten(&mut self.words[rounds.words + 1]),
                Op::Machine(machine) if is_rescheduled => {
                    for level in machine.outwards(machine.present(&self.words)).map(|at| machine.states[at].level) {
                        hasten(&mut self.words[machine.stay(level) + NEXT]);
                    }
                }
                _ => {}
            }
        }
    }
}
