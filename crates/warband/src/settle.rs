//! Settle: shares out contested claims, and has the losers choose again. One that loses every round of the auction
//! tries again in the next tick.

use warband_behavior::ActionChange;
use warband_core::{AUCTION_ROUNDS, Auction, Name, Slot};
use warband_expr::Scope;
use warband_objects::{Holder, Purpose, Want};
use warband_world::Reason;

use crate::decide::{Loss, rows_of};
use crate::state::{EngineState, GameAccess};
use crate::tick::TickBuffers;

const TIE_BREAK: u64 = Name::new("settle").key();

#[derive(Default)]
pub(crate) struct SettleBuffers {
    /// The changes whose claims are still to be settled.
    open: Vec<usize>,
    auction: Auction<ClaimBid>,
    wants: Vec<Want>,
    pub(crate) losses: Vec<Loss>,
    losers: Vec<Slot>,
    second_choices: Vec<ActionChange>,
}

/// A change, and where its wants begin and end in the settler's list.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ClaimBid {
    change: usize,
    wants: (usize, usize),
}

impl EngineState {
    pub(crate) fn settle(
        &mut self,
        game: GameAccess<'_>,
        buffers: &mut TickBuffers,
        watch: &mut dyn FnMut(&Self, &ActionChange),
    ) {
        let TickBuffers { changes, settling, deciders, .. } = buffers;
        settling.open.clear();
        settling.open.extend(0..changes.len());
        settling.losses.clear();
        for round in 1..=AUCTION_ROUNDS {
            self.collect_bids(game, changes, settling);
            if settling.open.is_empty() {
                break;
            }
            self.award(changes, settling);
            if settling.open.is_empty() {
                break;
            }
            settling.second_choices.clear();
            if round < AUCTION_ROUNDS {
                settling.open.iter().for_each(|&index| watch(self, &changes[index]));
                self.decide(game, &settling.losers, &settling.losses, deciders, &mut settling.second_choices);
            } else {
                settling.losers.iter().for_each(|&slot| self.wake(slot));
            }
            for &index in &settling.open {
                let lost = &mut changes[index];
                match rows_of(&settling.second_choices, (lost.slot, lost.channel), |change| {
                    (change.slot, change.channel)
                }) {
                    [second, ..] => lost.clone_from(second),
                    [] => lost.start = None,
                }
            }
        }
        // With nothing to displace it, the running action goes on.
        changes.retain(|change| change.start.is_some() || change.stop != Reason::Displaced);
    }

    fn collect_bids(&self, game: GameAccess<'_>, changes: &[ActionChange], settling: &mut SettleBuffers) {
        let SettleBuffers { open, auction, wants, .. } = settling;
        let claims = &self.systems.claims;

        wants.clear();
        open.retain(|&index| changes[index].start.is_some_and(|choice| claims.is_contested(choice.template)));
        if open.is_empty() {
            return;
        }
        self.read(game, |_, reader| {
            for (change, choice) in open.iter().filter_map(|&index| Some((index, changes[index].start?))) {
                let agent = self.entities.entity(changes[change].slot);
                let first = wants.len();
                wants.extend(claims.wants(choice.template, reader, &Scope::new(agent, choice.context)));
                auction.bid(
                    choice.score,
                    reader.random(agent, TIE_BREAK),
                    ClaimBid { change, wants: (first, wants.len()) },
                );
            }
        });
    }

    /// Grants the bids that can be met, and leaves the others open.
    fn award(&mut self, changes: &[ActionChange], settling: &mut SettleBuffers) {
        let SettleBuffers { open, auction, wants, losses, losers, .. } = settling;
        open.clear();
        self.commit(|all, commit| {
            for bid in auction.close_round() {
                let ActionChange { slot, channel, .. } = changes[bid.change];
                let holder = Holder { agent: commit.entities.entity(slot), purpose: Purpose::Action(channel) };
                if !all.claims.grant(holder, &wants[bid.wants.0..bid.wants.1], commit.now, commit.entities) {
                    open.push(bid.change);
                }
            }
        });
        open.sort_unstable();
        losers.clear();
        for ActionChange { slot, start, .. } in open.iter().map(|&index| &changes[index]) {
            losers.push(*slot);
            losses.extend(start.map(|choice| (*slot, choice.template, choice.context)));
        }
        losers.dedup();
        // The order of one agent's losses makes no difference.
        losses.sort_unstable_by_key(|loss| loss.0);
    }
}
