//! Grants and releases the claims that goals hold while they are pursued.

use warband_core::{Auction, Slot};
use warband_objects::{Claims, Holder};
use warband_world::Commit;

use super::goals::Goals;
use crate::goals::deciding::GoalThreadBuffer;

impl Goals {
    /// Serves the tasks that were just taken up, the best score first. One that loses is dropped before it is planned
    /// for, and its agent chooses again in the next tick.
    pub(super) fn grant_claims(
        &mut self,
        threads: &mut [GoalThreadBuffer],
        auction: &mut Auction<(usize, usize)>,
        claims: &mut Claims,
        commit: &mut Commit<'_>,
    ) {
        for (thread, buffer) in threads.iter().enumerate() {
            for (index, bid) in buffer.bids.iter().enumerate() {
                auction.bid(bid.score, bid.tie_break, (thread, index));
            }
        }
        for (thread, index) in auction.close_round() {
            let bid = &threads[thread].bids[index];
            let Some(agenda) = self.agendas.of_mut(bid.agent, commit.entities) else { continue };
            let Some(index) = agenda.find(bid.task.key) else { continue };
            let holder = Holder { agent: bid.agent, purpose: bid.task.purpose() };
            if !claims.grant(holder, &bid.wants, commit.now, commit.entities) {
                agenda.remove(index);
                commit.wake(bid.agent);
            }
        }
        for buffer in threads {
            buffer.bids.clear();
            buffer.searches.retain(|search| {
                let agenda = self.agendas.of_mut(search.waiter.agent, commit.entities);
                agenda.is_some_and(|agenda| agenda.find(search.waiter.key).is_some())
            });
        }
    }

    /// Releases the claims of the tasks that an agent no longer pursues.
    pub(super) fn release_claims(&self, slot: Slot, claims: &mut Claims, commit: &Commit<'_>) {
        let is_pursued = |key| self.agendas.get(slot).is_some_and(|agenda| agenda.find(key).is_some());
        claims.retain_goals(slot, commit.entities.entity(slot), is_pursued);
    }
}
