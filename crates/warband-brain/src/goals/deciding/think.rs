//! The order in which an agent follows its plans, chooses its goals and requests new plans.

use std::borrow::Cow;

use smallvec::SmallVec;
use warband_core::Slot;
use warband_world::WorldReader;

use super::decider::{GoalDecider, GoalThreadBuffer};
use crate::goals::reading::{GoalInputs, GoalView, RunningSteps, StepSources};
use crate::goals::state::{GoalAgenda, Pursuit, PursuitStage};

/// What every agent that thinks in one tick reads.
#[derive(Clone, Copy)]
pub(crate) struct ThinkRound<'a> {
    pub goals: GoalInputs<'a>,
    pub sources: &'a StepSources<'a>,
    pub running: &'a RunningSteps<'a>,
    pub reader: &'a WorldReader<'a>,
    pub is_unhurried: bool,
    /// Whether no agent is waiting to have its first search started.
    pub may_review: bool,
}

impl GoalThreadBuffer {
    /// Thinks for some agents, of whom the first `askers` that want a plan can ask for it at once.
    pub(crate) fn think(&mut self, round: &ThinkRound<'_>, due: &[Slot], mut askers: u64) {
        let ThinkRound { goals, sources, running, reader, is_unhurried, may_review } = *round;
        self.values.0.resize(goals.defs.facts.len(), 0);
        let empty = GoalAgenda::default();
        for &slot in due {
            let view = GoalView::new(goals, sources, reader, slot);
            let agenda = goals.agendas.get(slot);
            if agenda.is_some() || !view.kind.goals.is_empty() {
                let agenda = Cow::Borrowed(agenda.unwrap_or(&empty));
                let mut decider = GoalDecider {
                    view,
                    agenda,
                    buffer: self,
                    may_ask: askers > 0,
                    has_asked: false,
                    may_review,
                    running,
                };
                decider.think();
                decider.ask_or_queue(is_unhurried);
                askers -= u64::from(decider.has_asked);
                if let Cow::Owned(agenda) = decider.agenda {
                    self.changed.push((slot, agenda));
                }
            }
        }
    }
}

impl GoalDecider<'_> {
    fn think(&mut self) {
        for index in (0..self.agenda.pursuits.len()).rev() {
            let Pursuit { task, stage, since, .. } = self.agenda.pursuits[index];
            let is_between_steps = stage == PursuitStage::Finished
                && self.view.reader.now.saturating_sub(since) >= self.view.defs.goal(task.goal).retry;
            self.follow(index);
            if self.agenda.pursuits.get(index).is_some_and(|pursuit| pursuit.task.key == task.key) {
                self.review_plan(index, is_between_steps);
            }
        }
        for index in (0..self.agenda.imposed_tasks.len()).rev() {
            self.review_imposed(index);
        }
        let kind = self.view.kind;
        if kind.gets_bored {
            self.set_aside_exhausted();
        }
        kind.channels.iter().for_each(|&channel| self.choose(channel));
        if !self.agenda.imposed_tasks.is_empty() {
            let mut channels: SmallVec<[_; 4]> =
                self.agenda.imposed_tasks.iter().map(|imposed| imposed.task.channel).collect();
            channels.sort();
            channels.dedup();
            channels.into_iter().filter(|channel| !kind.channels.contains(channel)).for_each(|c| self.choose(c));
        }
        if kind.gets_bored {
            self.update_exhaustion();
        }
    }

    fn ask_or_queue(&mut self, is_unhurried: bool) {
        for index in 0..self.agenda.pursuits.len() {
            match self.agenda.pursuits[index].stage {
                PursuitStage::NeedsPlan if self.may_ask => self.has_asked = true,
                PursuitStage::NeedsPlan => {
                    self.queue(index);
                    continue;
                }
                PursuitStage::Dequeued => {}
                PursuitStage::Queued if is_unhurried => {}
                _ => continue,
            }
            let GoalThreadBuffer { offers, values, .. } = self.buffer;
            let plan_request = self.view.plan_request(&self.agenda.pursuits[index], &self.agenda, offers, values);
            self.ask(index, plan_request);
        }
    }
}
