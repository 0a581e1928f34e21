//! The system's work in a tick: agents decide in parallel, and then their requests for plans are served.

use smallvec::SmallVec;
use warband_core::{Auction, Slot, parallel};
use warband_objects::Claims;
use warband_world::{Commit, WorldReader};

use super::goals::Goals;
use crate::goals::deciding::{GoalThreadBuffer, SearchAnswer, ThinkRound, requests_per_tick};
use crate::goals::reading::{RunningSteps, StepSources};
use crate::goals::state::PursuitStage;

/// Agents think in blocks of this many. Each block has its share of the tick's requests, whichever thread takes it.
const BLOCK: usize = 64;

/// What agents have decided about their goals in this tick.
#[derive(Default)]
pub struct GoalBuffers {
    threads: Vec<GoalThreadBuffer>,
    answers: Vec<SearchAnswer>,
    /// Each bid is the index of a thread, and an index in that thread's bids.
    auction: Auction<(usize, usize)>,
}

impl Goals {
    /// Wakes the agents at the head of the queue, so that they ask for their plans in this tick.
    pub fn call_queued(&mut self, commit: &mut Commit<'_>) {
        let mut left = requests_per_tick(commit.entities);
        while left > 0
            && let Some(agent) = self.queue.0.pop_front()
        {
            let pursuits = self.agendas.of_mut(agent, commit.entities).into_iter().flat_map(|it| &mut it.pursuits);
            let queued = pursuits.filter(|pursuit| pursuit.stage == PursuitStage::Queued);
            if queued.map(|pursuit| pursuit.stage = PursuitStage::Dequeued).count() > 0 {
                commit.wake(agent);
                left -= 1;
            }
        }
    }

    /// Has each agent that is about to decide follow its plan, choose its goals and put its requests for plans together.
    pub fn choose(
        &self,
        due: &[Slot],
        sources: &StepSources<'_>,
        running: &RunningSteps<'_>,
        reader: &WorldReader<'_>,
        out: &mut GoalBuffers,
    ) {
        let share = (requests_per_tick(reader.entities) * BLOCK as u64).div_ceil(due.len().max(1) as u64);
        let askers = if self.is_unhurried { u64::MAX } else { share };
        let blocks: SmallVec<[_; 32]> = due.chunks(BLOCK).collect();
        let may_review = self.queue.0.is_empty() && !self.searches.has_backlog();
        let round =
            ThinkRound { goals: self.inputs(), sources, running, reader, is_unhurried: self.is_unhurried, may_review };
        parallel::map(&blocks, 2, &mut out.threads, |blocks, buffer| {
            blocks.iter().for_each(|block| buffer.think(&round, block, askers));
        });
    }

    /// Commits what agents decided, and then spends the tick's budget on their requests.
    pub fn plan(&mut self, due: &[Slot], buffers: &mut GoalBuffers, claims: &mut Claims, commit: &mut Commit<'_>) {
        let GoalBuffers { threads, answers, auction } = buffers;
        // A tick with no budget deliberates several times, and the verdicts of all its rounds are kept.
        if !self.is_unhurried {
            self.verdicts.clear();
        }

        for buffer in &mut *threads {
            for (slot, agenda) in buffer.changed.drain(..) {
                commit.refer(slot, agenda.references());
                *self.agendas.get_or_insert(slot) = agenda;
            }
        }
        if self.defs.has_claims {
            due.iter().for_each(|&slot| self.release_claims(slot, claims, commit));
            self.grant_claims(threads, auction, claims, commit);
        }
        for buffer in &mut *threads {
            answers.extend(buffer.searches.drain(..).filter_map(|ask| self.searches.ask(ask, &mut self.stats)));
            self.queue.0.extend(buffer.queued.drain(..));
            self.send(&mut buffer.outbox, commit);
        }
        let budget = commit.rules().config.planning.budget(commit.entities.roster().len());
        let is_due = |agent| commit.entities.slot(agent).is_some_and(|slot| due.binary_search(&slot).is_ok());
        self.stats.work += match self.is_unhurried {
            true => self.searches.finish(&self.defs, is_due, answers),
            false => self.searches.run(&self.defs, budget, answers),
        };
        self.stats.unfinished = self.searches.len() as u64;
        if let Some(GoalThreadBuffer { outbox, values, .. }) = threads.first_mut() {
            values.0.resize(self.defs.facts.len(), 0);
            for answer in answers.drain(..) {
                let agent = answer.waiter.agent;
                self.deliver(answer, values, outbox, commit);
                if self.defs.has_claims
                    && let Some(slot) = commit.entities.slot(agent)
                {
                    self.release_claims(slot, claims, commit);
                }
            }

            self.send(outbox, commit);
        }
    }
}
