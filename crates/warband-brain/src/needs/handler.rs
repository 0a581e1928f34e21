//! The handler `satisfy`.

use warband_behavior::{ActionTracker, CallStop, Handlers};
use warband_core::{Entity, Type, Value, math};
use warband_expr::{Accepts, Signature, Vocabulary, Word};
use warband_world::{Commit, Status, SystemId};

use super::Needs;
use super::def::bounded;
use super::levels::{Clock, Satisfaction};

const NEED: usize = 0;
const BY: usize = 1;
const RATE: usize = 2;
const UNTIL: usize = 3;

/// A change to one agent's needs that a call of `satisfy` asks for.
pub struct NeedIntent(Entity, NeedChange);

enum NeedChange {
    Add { need: u32, change: f32 },
    Begin(Satisfaction),
    End { serial: u32 },
}

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    vocabulary.stock(Word::Handler, "satisfy", Signature::new(SystemId::Needs.source(), 0), |signature| {
        signature.param("need", Accepts::name("need"));
        for name in ["by", "rate", "until"] {
            signature.optional(name, Type::Number, Value::Missing);
        }
    });
}

impl Needs {
    fn satisfy(&self, tracker: &mut ActionTracker<'_>, intents: &mut Vec<NeedIntent>) -> Option<Status> {
        /// The longest that a call sleeps, in seconds, since the need's other rates may change meanwhile.
        const LONGEST_SLEEP: f32 = 0.5;
        let agent = tracker.agent();
        let reader = tracker.reader();
        let index = self.defs.index_of(tracker.arg_at(NEED).name())?;
        let need = &self.defs.needs[index as usize];
        let level = self.of_slot(reader.entities.slot(agent)?)?.level(index)?;
        let value = level.at(need, Clock::of(reader));
        let excess = value - math::max(tracker.arg_at(UNTIL).number(), need.min);
        let rate = tracker.arg_at(RATE).some();
        let by = tracker.arg_at(BY).some().map(Value::number).or(rate.is_none().then_some(math::max(excess, 0.0)));
        if let Some(by) = by.filter(|_| tracker.is_pending()) {
            intents.push(NeedIntent(agent, NeedChange::Add { need: index, change: -bounded(by) }));
        }
        let Some(rate) = rate.filter(|_| excess > 0.0) else { return Some(Status::Done) };
        if tracker.is_pending() {
            let satisfaction =
                Satisfaction { serial: tracker.ticket().serial, need: need.name, rate: bounded(rate.number()) };
            intents.push(NeedIntent(agent, NeedChange::Begin(satisfaction)));
            tracker.run_in_ticks(1);
        } else if level.rate < 0.0 {
            tracker.progress();
            tracker.run_in(math::min(excess / -level.rate, LONGEST_SLEEP));
        }
        Some(Status::Running)
    }

    /// Makes a change that a handler asked for.
    pub fn apply(&mut self, NeedIntent(agent, intent): NeedIntent, commit: &Commit<'_>) {
        let Some(slot) = commit.entities.slot(agent) else { return };
        match intent {
            NeedChange::Add { need, change } => self.add(slot, need, change, commit),
            NeedChange::Begin(satisfaction) => self.alter(slot, commit, |state| state.satisfactions.push(satisfaction)),
            NeedChange::End { serial } => {
                self.alter(slot, commit, |p| p.satisfactions.retain(|satisfaction| satisfaction.serial != serial))
            }
        }
    }
}

impl Handlers for Needs {
    type Intent = NeedIntent;

    fn handle(&self, _: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<NeedIntent>) -> Status {
        self.satisfy(tracker, intents).unwrap_or_else(|| tracker.fail("the agent has no such need"))
    }

    fn stop(stop: &CallStop) -> Option<NeedIntent> {
        Some(NeedIntent(stop.ticket.agent, NeedChange::End { serial: stop.ticket.serial }))
    }
}
