use std::cmp::Reverse;

use crate::Random;

/// Decides who is served first when several want the same things, as with claims and recruits.
///
/// It goes in rounds. Everyone bids, the bids are served from the highest down for as long as what they want is left,
/// and those who lost bid again for their next choice.
#[derive(Debug)]
pub struct Auction<T> {
    bids: Vec<(Reverse<u32>, u64, T)>,
}

impl<T> Default for Auction<T> {
    fn default() -> Self {
        Self { bids: Vec::new() }
    }
}

/// How many rounds an [`Auction`] has in one tick.
pub const AUCTION_ROUNDS: usize = 4;

impl<T: Ord> Auction<T> {
    /// Adds a bid with a score of 0 or more. Equal scores go by `tie_break`, so that no side or slot is favoured.
    #[inline]
    pub fn bid(&mut self, score: f32, tie_break: Random, bid: T) {
        self.bids.push((Reverse(score.to_bits()), tie_break.bits(), bid));
    }

    /// Ends the round, and gives its bids in the order that they are served.
    pub fn close_round(&mut self) -> impl Iterator<Item = T> {
        self.bids.sort_unstable();
        self.bids.drain(..).map(|(.., bid)| bid)
    }
}
