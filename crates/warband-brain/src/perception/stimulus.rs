//! Noises and damage: how they are reported, whom they reach, and the impressions that they leave.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_behavior::{ActionTracker, Handlers};
use warband_core::{Entity, Name, Slot, Tick, Type, Value, Vec2, math};
use warband_expr::{Accepts, Context, Key, Signature, Vocabulary, Word};
use warband_world::{Among, Proximity, Status, SystemId};

use super::def::{Sense, SenseType};
use super::sensor::Observer;
use super::{Perception, PerceptionReader, Whom};

const NOISE: u32 = 0;
const HURT: u32 = 1;

/// How many stimuli a sense with no `nearest` keeps.
const MAX_STIMULI: usize = 256;
/// The name of an impression that only holds the damage of the attackers for which there was no room.
pub(super) const OTHER_ATTACKERS: Name = Name::new("other attackers");

/// Something that senses are told of.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Stimulus {
    /// Its name, and its source as `target`, with its `place` and how far it carries as `amount`.
    Noise(Name, Context),
    /// The victim, and the attacker as `target`, with the `amount`.
    Damage(Entity, Context),
}

/// What a stimulus leaves with one sense of one agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Impression {
    /// The sense's place in the specs.
    pub(super) sense: u32,
    /// The noise's name.
    pub(super) name: Name,
    /// The source as `target`, with its `place`, and the loudness or the damage as `amount`.
    pub(super) context: Context,
    pub(super) until: Tick,
}

impl Impression {
    pub(super) fn renews(&self, earlier: &Self) -> bool {
        (self.sense, self.name, self.context.target) == (earlier.sense, earlier.name, earlier.context.target)
    }

    /// Whether it is what another sense made of the same source, and holds more of it.
    pub(super) fn stands_for(&self, other: &Self) -> bool {
        self.sense != other.sense
            && (self.name, self.context.target) == (other.name, other.context.target)
            && (self.context.amount, other.sense) > (other.context.amount, self.sense)
    }

    /// Adds it to an agent's, which are oldest first. Gives whether an earlier one had to make room.
    pub(super) fn join(mut self, all: &mut ThinVec<Self>, sense: &Sense) -> bool {
        let is_damage = sense.sort == SenseType::Damage;
        if let Some(earlier) = all.iter().position(|earlier| self.renews(earlier)).map(|at| all.remove(at))
            && is_damage
        {
            self.add_damage(&earlier);
        }
        let is_alike = |other: &Self| other.sense == self.sense && other.name != OTHER_ATTACKERS;
        let is_full = all.iter().filter(|other| is_alike(other)).count() >= sense.nearest.unwrap_or(MAX_STIMULI);
        if is_full
            && let Some(oldest) = all.iter().position(is_alike).map(|at| all.remove(at))
            && is_damage
        {
            oldest.keep_damage(all);
        }
        all.reserve_exact(1);
        all.push(self);
        is_full
    }

    fn add_damage(&mut self, other: &Self) {
        self.context.amount = math::min(self.context.amount + other.context.amount, f32::MAX);
    }

    /// Keeps the damage of an attacker for which there is no room, together with all such damage that lasts as long.
    fn keep_damage(self, all: &mut ThinVec<Self>) {
        let context = Context::EMPTY.with(Key::Amount, self.context.amount);
        let rest = Self { name: OTHER_ATTACKERS, context, ..self };
        match all.iter_mut().find(|other| rest.renews(other) && other.until == rest.until) {
            Some(other) => other.add_damage(&rest),
            None => all.insert(0, rest),
        }
    }

    /// Whether it makes the agent think at once. A noise that goes on does so only as it begins.
    pub(super) fn interrupts(&self, sense: &Sense, earlier: &[Self], observer: &Observer<'_>) -> bool {
        let goes_on = sense.sort == SenseType::Hearing && earlier.iter().any(|earlier| self.renews(earlier));
        !goes_on && (sense.interrupts == Whom::Any || observer.counts(self.context.target, sense.interrupts))
    }
}

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    vocabulary.stock(Word::Handler, "noise", Signature::new(SystemId::Perception.source(), NOISE), |signature| {
        signature.param("name", Accepts::name("noise")).param("range", Type::Number);
        signature.optional("at", Type::Position, Value::Missing);
    });
    vocabulary.stock(Word::Handler, "hurt", Signature::new(SystemId::Perception.source(), HURT), |signature| {
        signature.param("target", Type::Id).optional("by", Type::Number, 1.0);
    });
}

impl Stimulus {
    pub(super) fn noise(name: Name, source: Entity, place: Vec2, range: f32) -> Option<Self> {
        let context = Context::from(source).with(Key::Place, place).with(Key::Amount, range);
        (range >= 0.0 && place.x.is_finite() && place.y.is_finite()).then_some(Self::Noise(name, context))
    }

    pub(super) fn damage(victim: Entity, attacker: Entity, amount: f32) -> Option<Self> {
        let context = Context::from(attacker).with(Key::Amount, amount);
        (amount.is_finite() && amount >= 0.0).then_some(Self::Damage(victim, context))
    }

    pub(super) fn sort(&self) -> SenseType {
        if let Self::Noise(..) = self { SenseType::Hearing } else { SenseType::Damage }
    }
}

impl Perception {
    /// How many impressions one agent takes in from the noises of one tick, which is no fewer than any sense keeps.
    pub(super) fn noise_limit(&self) -> u32 {
        let hearing = self.defs.senses.iter().filter(|sense| sense.sort == SenseType::Hearing);
        hearing.filter_map(|sense| sense.nearest).fold(MAX_STIMULI, usize::max) as u32
    }

    /// Visits the impressions that a stimulus makes.
    pub(super) fn spread(
        &self,
        stimulus: &Stimulus,
        reader: &PerceptionReader<'_>,
        mut visit: impl FnMut(Slot, Impression),
    ) {
        let mut reach = |agent, name, context: Context| {
            let Some(slot) = reader.entities.slot(agent) else { return };
            for (index, sense) in self.of_slot(slot, reader).filter(|(_, sense)| sense.sort == stimulus.sort()) {
                if Observer::new(slot, self.defs.facing, reader).sensor(sense).notices(context.target, context.place) {
                    let until = reader.now.saturating_add(sense.period);
                    visit(slot, Impression { sense: index, name, context, until });
                }
            }
        };
        match *stimulus {
            Stimulus::Damage(victim, context) => {
                reach(victim, Name::NONE, context.with(Key::Place, reader.locate(&context)));
            }
            Stimulus::Noise(name, context) => Proximity::with_spare(|found| {
                let among = Among { except: context.target, ..Among::default() };
                // A noise that is made within its source carries from that one's edge.
                let body = context.target.some().map(|source| reader.footprint_of(source));
                let from = body.filter(|body| body.distance(context.place) == 0.0).unwrap_or(context.place.into());
                reader.proximity.find(reader, (from, context.amount), None, among, |_, _| true, found);
                for hearer in found {
                    let loudness = math::max(1.0 - hearer.distance_squared.sqrt() / context.amount, 0.0);
                    reach(hearer.id, name, context.with(Key::Amount, loudness));
                }
            }),
        }
    }
}

impl Handlers for Perception {
    type Intent = Stimulus;

    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<Stimulus>) -> Status {
        let agent = tracker.agent();
        let size = tracker.arg_at(1).number();
        let stimulus = match index {
            NOISE if tracker.is_given(2) => {
                Stimulus::noise(tracker.arg_at(0).name(), agent, tracker.arg_at(2).position(), size)
            }
            NOISE => Stimulus::noise(tracker.arg_at(0).name(), agent, tracker.reader().position_of(agent), size),
            _ => tracker.target().some().and_then(|victim| Stimulus::damage(victim, agent, size)),
        };
        intents.extend(stimulus);
        if stimulus.is_some() {
            Status::Done
        } else {
            tracker.fail("its target, place or size is missing or out of range")
        }
    }
}
