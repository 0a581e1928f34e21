//! Settle: shares out contested claims, and has the losers choose again.

use std::cmp::Reverse;
use std::ops::Range;
use warband_behavior::Change;
use warband_world::Reason;

use warband_core::{Name, Slot};
use warband_expr::Scope;
use warband_objects::{Holder, Purpose, Want};

use crate::decide::{Loss, rows_of};
use crate::state::{Game, State};
use crate::tick::Buffers;

/// How many times an agent may bid in one tick. One that loses them all tries again in the next.
const MAX_ROUNDS: usize = 4;
const TIE_BREAK: u64 = Name::new("settle").key();

#[derive(Default)]
pub(crate) struct Settler {
    /// The changes whose claims are still to be settled.
    open: Vec<usize>,
    bids: Vec<Bid>,
    wants: Vec<Want>,
    pub(crate) losses: Vec<Loss>,
    losers: Vec<Slot>,
    second_choices: Vec<Change>,
}

struct Bid {
    /// The higher score goes first. A tie goes by keyed hash, so that no side is favoured.
    rank: (Reverse<u32>, u64),
    change: usize,
    wants: Range<usize>,
}

impl State {
    pub(crate) fn settle(&mut self, game: Game<'_>, buffers: &mut Buffers, watch: &mut dyn FnMut(&Self, &Change)) {
        let Buffers { changes, settler, deciders, .. } = buffers;
        settler.open.clear();
        settler.open.extend(0..changes.len());
        settler.losses.clear();
        for round in 1..=MAX_ROUNDS {
            self.collect_bids(game, changes, settler);
            self.award(changes, settler);
            if settler.open.is_empty() {
                break;
            }
            settler.second_choices.clear();
            if round < MAX_ROUNDS {
                settler.open.iter().for_each(|&index| watch(self, &changes[index]));
                self.decide(game, &settler.losers, &settler.losses, deciders, &mut settler.second_choices);
            } else {
                settler.losers.iter().for_each(|&slot| self.wake(slot));
            }
            for &index in &settler.open {
                let lost = &mut changes[index];
                match rows_of(&settler.second_choices, (lost.slot, lost.channel), |change| {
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

    fn collect_bids(&self, game: Game<'_>, changes: &[Change], settler: &mut Settler) {
        let Settler { open, bids, wants, .. } = settler;
        let claims = &self.systems.claims;
        bids.clear();
        wants.clear();
        open.retain(|&index| changes[index].start.is_some_and(|choice| claims.is_contested(choice.template)));
        if open.is_empty() {
            return;
        }
        self.read(game, |_, reader| {
            for (change, choice) in open.iter().filter_map(|&index| Some((index, changes[index].start?))) {
                let (agent, first) = (self.entities.entity(changes[change].slot), wants.len());
                wants.extend(claims.wants(choice.template, reader, &Scope::new(agent, choice.context)));
                let rank = (Reverse(choice.score.to_bits()), reader.random(agent, TIE_BREAK).bits());
                bids.push(Bid { rank, change, wants: first..wants.len() });
            }
        });
        bids.sort_unstable_by_key(|bid| (bid.rank, bid.change));
    }

    /// Grants the bids that can be met, and leaves the others open.
    fn award(&mut self, changes: &[Change], settler: &mut Settler) {
        let Settler { open, bids, wants, losses, losers, .. } = settler;
        open.clear();
        self.commit(|all, commit| {
            for bid in bids.iter() {
                let Change { slot, channel, .. } = changes[bid.change];
                let holder = Holder { agent: commit.entities.entity(slot), purpose: Purpose::Action(channel) };
                if !all.claims.grant(holder, &wants[bid.wants.clone()], commit.now) {
                    open.push(bid.change);
                }
            }
        });
        open.sort_unstable();
        losers.clear();
        for Change { slot, start, .. } in open.iter().map(|&index| &changes[index]) {
            losers.push(*slot);
            losses.extend(start.map(|choice| (*slot, choice.template, choice.context)));
        }
        losers.dedup();
        // The order of one agent's losses makes no difference.
        losses.sort_unstable_by_key(|loss| loss.0);
    }
}
