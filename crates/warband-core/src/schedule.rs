use serde::{Deserialize, Serialize};

use crate::{Slot, Tick, find_between, lengthen};

/// When each slot is next due. Finding the due ones reads four bytes a slot, a vector at a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule(Vec<Tick>);

impl Schedule {
    /// The time of a slot that is never due.
    pub const NEVER: Tick = Tick::MAX;

    /// The first tick after `now` that falls to `slot` in a cycle of `period` ticks, which spreads slots evenly.
    #[inline]
    pub fn staggered(slot: Slot, now: Tick, period: Tick) -> Tick {
        match period {
            0 | 1 => now.saturating_add(1),
            Self::NEVER => Self::NEVER,
            _ => now.saturating_add(period - now.wrapping_add(Self::phase(slot)) % period),
        }
    }

    /// Where a slot stands in every cycle. In a large population, runs of slots share a phase, so that those who are
    /// due together lie together in memory.
    #[inline]
    pub fn phase(slot: Slot) -> Tick {
        const SINGLES: u32 = 2048;
        const RUN: u32 = 16;
        if slot.0 < SINGLES { slot.0 } else { SINGLES + (slot.0 - SINGLES) / RUN }
    }

    /// How many slots it has ever been told of.
    pub fn slots(&self) -> usize {
        self.0.len()
    }

    /// When `slot` is next due.
    #[inline]
    pub fn get(&self, slot: Slot) -> Tick {
        self.0.get(slot.index()).copied().unwrap_or(Self::NEVER)
    }

    /// Makes `slot` due at `tick`.
    #[inline]
    pub fn set(&mut self, slot: Slot, tick: Tick) {
        if slot.index() >= self.0.len() && tick != Self::NEVER {
            lengthen(&mut self.0, slot.index() + 1, Self::NEVER);
        }
        if let Some(due) = self.0.get_mut(slot.index()) {
            *due = tick;
        }
    }

    /// Makes each of `slots`, which are in order, due at the tick that `when` gives.
    #[inline]
    pub fn set_each(&mut self, slots: &[Slot], when: impl Fn(Slot) -> Tick) {
        let known = slots.partition_point(|slot| slot.index() < self.0.len());
        let ticks = self.0.as_mut_slice();
        slots[..known].iter().for_each(|&slot| ticks[slot.index()] = when(slot));
        slots[known..].iter().for_each(|&slot| self.set(slot, when(slot)));
    }

    /// Makes `slot` due at `tick`, unless it is due sooner.
    #[inline]
    pub fn hasten(&mut self, slot: Slot, tick: Tick) {
        self.set(slot, self.get(slot).min(tick));
    }

    /// Replaces `due` with the slots that are due by `now`, in order.
    pub fn due(&self, now: Tick, due: &mut Vec<Slot>) {
        find_between(&self.0, 0..=now, Slot, due);
    }
}
