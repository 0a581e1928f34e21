//! The states that a search has met, each once.

use crate::lists::refill;

/// What is known of one state.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlanNode {
    /// The cost of the cheapest known path to this state.
    pub cost: f64,
    /// A lower bound on the cost from here.
    pub estimate: f64,
    pub parent: u32,
    pub operator: u32,
    /// A number that the heuristic keeps with this node.
    pub tag: u32,
    pub is_open: bool,
}

/// A hash table of states. Unlike a general one, it is cleared in constant time, and rehashes a slice at a time so that
/// a search can pause.
#[derive(Clone, Debug, Default)]
pub(super) struct StateTable {
    pub list: Vec<PlanNode>,
    states: Vec<u64>,
    width: usize,
    /// A node's number plus 1, or 0. The length is a power of two.
    slots: Vec<u32>,
    /// How many nodes are in `slots`.
    placed: usize,
}

impl StateTable {
    const FIRST_SLOTS: usize = 512;
    const REHASHED_PER_STEP: usize = 256;

    pub(super) fn reset(&mut self, width: usize) {
        self.list.clear();
        self.states.clear();
        refill(&mut self.slots, Self::FIRST_SLOTS, 0);
        (self.width, self.placed) = (width, 0);
    }

    #[inline]
    pub(super) fn state(&self, node: u32) -> &[u64] {
        &self.states[node as usize * self.width..][..self.width]
    }

    /// The node of this state, or else the slot for it.
    #[inline]
    pub(super) fn find(&self, state: &[u64]) -> Result<u32, usize> {
        let mut slot = self.home(state);
        loop {
            let Some(node) = self.slots[slot].checked_sub(1) else { return Err(slot) };
            let at = node as usize * state.len();
            if self.states[at] == state[0] && (state.len() == 1 || self.states[at..at + state.len()] == *state) {
                return Ok(node);
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
    }

    #[inline]
    pub(super) fn add(&mut self, slot: usize, state: &[u64], node: PlanNode) -> u32 {
        self.list.push(node);
        match *state {
            [only] => self.states.push(only),
            _ => self.states.extend_from_slice(state),
        }
        self.placed += 1;
        self.slots[slot] = self.placed as u32;
        self.placed as u32 - 1
    }

    /// Whether `more` nodes can be added.
    #[inline]
    pub(super) fn has_room(&self, more: usize) -> bool {
        self.placed == self.list.len() && (self.placed + more) * 2 <= self.slots.len()
    }

    /// Does one step towards having room for `more` nodes, and returns the work done.
    pub(super) fn grow(&mut self, more: usize) -> u64 {
        if self.placed == self.list.len() {
            let slots = ((self.placed + more) * 4).next_power_of_two();
            self.placed = 0;
            if slots <= self.slots.capacity() {
                refill(&mut self.slots, slots, 0);
            } else {
                // A new zeroed allocation costs nothing until its pages are touched.
                self.slots = vec![0; slots];
            }
        }
        let nodes = self.placed..self.list.len().min(self.placed + Self::REHASHED_PER_STEP);
        self.placed = nodes.end;
        for node in nodes.clone() {
            let mut slot = self.home(self.state(node as u32));
            while self.slots[slot] != 0 {
                slot = (slot + 1) & (self.slots.len() - 1);
            }
            self.slots[slot] = node as u32 + 1;
        }
        1 + nodes.len() as u64
    }

    pub(super) fn bytes(&self) -> u64 {
        self.list.len() as u64 * 32 + self.states.len() as u64 * 8 + self.slots.len() as u64 * 4
    }

    #[inline]
    fn home(&self, state: &[u64]) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let hash =
            state.iter().fold(0u64, |hash, word| (hash.rotate_left(29) ^ word ^ word >> 32).wrapping_mul(GOLDEN_RATIO));
        (hash >> (u64::BITS - self.slots.len().trailing_zeros())) as usize
    }
}
