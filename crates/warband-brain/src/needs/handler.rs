//! The handler `satisfy`.

use warband_behavior::{ActionTracker, Handlers, Stop};
use warband_core::{Entity, Type, Value, math};
use warband_expr::{Accepts, Signature, Vocabulary, Word};
use warband_world::{Commit, Status, SystemId};

use super::Needs;
use super::def::sane;
use super::person::{Clock, Relief};

const NEED: usize = 0;
const BY: usize = 1;
const RATE: usize = 2;
const UNTIL: usize = 3;

/// A change to one agent's needs that a call of `satisfy` asks for.
pub struct NeedIntent(Entity, Intent);

enum Intent {
    Add { need: u32, change: f32 },
    Begin(Relief),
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
        let (agent, reader) = (tracker.agent(), tracker.reader());
        let index = self.book.index_of(tracker.arg_at(NEED).name())?;
        let need = &self.book.needs[index as usize];
        let level = self.person(reader.entities.slot(agent)?)?.level(index)?;
        let value = level.at(need, Clock::of(reader));
        let excess = value - math::max(tracker.arg_at(UNTIL).number(), need.min);
        let rate = tracker.arg_at(RATE).some();
        let by = tracker.arg_at(BY).some().map(Value::number).or(rate.is_none().then_some(math::max(excess, 0.0)));
        if let Some(by) = by.filter(|_| tracker.is_pending()) {
            intents.push(NeedIntent(agent, Intent::Add { need: index, change: -sane(by) }));
        }
        let Some(rate) = rate.filter(|_| excess > 0.0) else { return Some(Status::Done) };
        if tracker.is_pending() {
            let relief = Relief { serial: tracker.ticket().serial, need: need.name, rate: sane(rate.number()) };
            intents.push(NeedIntent(agent, Intent::Begin(relief)));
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
            Intent::Add { need, change } => self.add(slot, need, change, commit),
            Intent::Begin(relief) => self.alter(slot, commit, |person| person.reliefs.push(relief)),
            Intent::End { serial } => self.alter(slot, commit, |p| p.reliefs.retain(|relief| relief.serial != serial)),
        }
    }
}

impl Handlers for Needs {
    type Intent = NeedIntent;

    fn handle(&self, _: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<NeedIntent>) -> Status {
        self.satisfy(tracker, intents).unwrap_or(Status::Failed)
    }

    fn stop(stop: &Stop) -> Option<NeedIntent> {
        Some(NeedIntent(stop.ticket.agent, Intent::End { serial: stop.ticket.serial }))
    }
}
