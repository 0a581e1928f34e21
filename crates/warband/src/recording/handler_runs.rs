//! What the game's handlers answered in one tick.
//!
//! Each share of Act writes its own runs, in order: how far the agent's id is from the last one's, a byte of flags,
//! and the run's other effects if it had any.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use warband_behavior::{ActionTracker, AnyHandlers, HandlerEffects, Intents};
use warband_core::Entity;
use warband_world::Status;

use super::file::{put, take};

/// The low two bits of the flags are a place in this list.
const STATUSES: [Status; 3] = [Status::Running, Status::Done, Status::Failed];
const PROGRESSED: u8 = 4;
const HAS_EFFECTS: u8 = 8;

/// The game's handlers, with every run written down.
pub(super) struct TappedHandlers<'a>(pub(super) &'a dyn AnyHandlers);

impl AnyHandlers for TappedHandlers<'_> {
    fn run(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Intents) -> Status {
        let (status, progressed, effects) = tracker.watch(|tracker| self.0.run(index, tracker, intents));
        let (last, bytes) = &mut intents.recorded;
        let agent = tracker.agent().0;
        let flags = STATUSES.iter().position(|&it| it == status).unwrap_or_default() as u8
            | if progressed { PROGRESSED } else { 0 }
            | if effects.is_some() { HAS_EFFECTS } else { 0 };
        match agent.wrapping_sub(std::mem::replace(last, agent)).cast_signed() {
            // This is how `put` would write it.
            step @ 0..64 => bytes.extend_from_slice(&[step as u8 * 2, flags]),
            step => put(bytes, &(step, flags)),
        }
        if let Some(effects) = effects {
            put(bytes, &effects);
        }
        status
    }
}

/// Each agent's runs in order, and how many of them have been played back.
#[derive(Default)]
pub(super) struct HandlerRuns(HashMap<Entity, (Vec<HandlerRun>, AtomicUsize)>);

struct HandlerRun {
    status: Status,
    progressed: bool,
    effects: Option<Box<HandlerEffects>>,
}

impl HandlerRuns {
    /// Adds the runs of one share.
    pub(super) fn read(&mut self, mut bytes: &[u8]) -> Result<(), String> {
        let mut agent = 0u64;
        while !bytes.is_empty() {
            let (step, flags): (i64, u8) = take(&mut bytes)?;
            agent = agent.wrapping_add_signed(step);
            let status = *STATUSES.get(usize::from(flags % 4)).ok_or("a handler's answer is of no known kind")?;
            let effects = (flags & HAS_EFFECTS != 0).then(|| take(&mut bytes)).transpose()?;
            let run = HandlerRun { status, progressed: flags & PROGRESSED != 0, effects };
            self.0.entry(Entity(agent)).or_default().0.push(run);
        }
        Ok(())
    }

    /// Does what the agent's next run did, if there was one.
    pub(super) fn play(&self, tracker: &mut ActionTracker<'_>) -> Option<Status> {
        let (runs, played) = self.0.get(&tracker.agent())?;
        let run = runs.get(played.fetch_add(1, Relaxed))?;
        if run.progressed {
            tracker.progress();
        }
        run.effects.iter().for_each(|effects| tracker.repeat(effects));
        Some(run.status)
    }

    /// Lets them all be played again.
    pub(super) fn rewind(&self) {
        self.0.values().for_each(|(_, played)| played.store(0, Relaxed));
    }

    /// Whether every run has been played back, and no other asked for.
    pub(super) fn are_all_played(&self) -> bool {
        self.0.values().all(|(runs, played)| played.load(Relaxed) == runs.len())
    }
}
