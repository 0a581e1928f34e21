//! The system's work in a tick: agents decide in parallel, and then their requests for plans are served.

use smallvec::SmallVec;
use warband_core::{Slot, parallel};
use warband_world::{Commit, WorldReader};

use super::goals::Goals;
use crate::goals::deciding::{GoalThreadBuffer, SearchAnswer, requests_per_tick};
use crate::goals::reading::StepSources;
use crate::goals::state::PursuitStage;

/// Agents think in blocks of this many. Each block has its share of the tick's requests, whichever thread takes it.
const BLOCK: usize = 64;

/// What agents have decided about their goals in this tick.
#[derive(Default)]
pub struct GoalBuffers {
    threads: Vec<GoalThreadBuffer>,
    answers: Vec<SearchAnswer>,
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
    pub fn choose(&self, due: &[Slot], sources: &StepSources<'_>, reader: &WorldReader<'_>, out: &mut GoalBuffers) {
        let share = (requests_per_tick(reader.entities) * BLOCK as u64).div_ceil(due.len().max(1) as u64);
        let askers = if self.is_unhurried { u64::MAX } else { share };
        let blocks: SmallVec<[_; 32]> = due.chunks(BLOCK).collect();
        parallel::map(&blocks, 2, &mut out.threads, |blocks, buffer| {
            blocks
                .iter()
                .for_each(|block| buffer.think(self.inputs(), block, askers, self.is_unhurried, sources, reader));
        });
    }

    /// Commits what agents decided, and then spends the tick's budget on their requests.
    pub fn plan(&mut self, due: &[Slot], GoalBuffers { threads, answers }: &mut GoalBuffers, commit: &mut Commit<'_>) {
        // A tick with no budget deliberates several times, and the verdicts of all its rounds are kept.
        if !self.is_unhurried {
            self.verdicts.clear();
        }

        for buffer in &mut *threads {
            for (slot, agenda) in buffer.changed.drain(..) {
                commit.refer(slot, agenda.references());
                *self.agendas.get_or_insert(slot) = agenda;
            }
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
        if let Some(GoalThreadBuffer { outbox, .. }) = threads.first_mut() {
            answers.drain(..).for_each(|answer| self.deliver(answer, outbox, commit));
            self.send(outbox, commit);
        }
    }
}
