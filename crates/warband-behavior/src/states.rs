//! What running bodies show to the rest of the engine: their states, and the sets that they are choosing from.

mod menus;

use crate::{ActionTracker, Handlers, Stop};
use std::collections::BTreeMap;
use warband_world::{
    Channel, Commit, Entities, Event, Offers, Reason, Renumbering, Request, Status, System, SystemId, SystemInputs,
    Ticket, WorldReader, decode, encode,
};

use serde::{Deserialize, Serialize};
use serde_json::json;
use smallvec::SmallVec;
use warband_core::{Entity, Name, Slot, Tick, Type, Value};
use warband_expr::{Accepts, Context, Signature, Source, Vocabulary, Word};

use self::menus::Menus;

const SUBSTATE: u32 = 2;
const COLOUR: u32 = 3;
const IN_STATE: u32 = 4;
const CHOOSE: u32 = 0;
/// A handler that bodies compile to a node of its own.
const NODE: u32 = 1;

/// One level of one machine of an agent. Outer ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) channel: Channel,
    pub(crate) node: u32,
    pub(crate) level: u8,
}

/// A state that an agent is in.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Shown {
    pub(crate) place: Place,
    pub(crate) since: Tick,
    pub(crate) action: Name,
    pub(crate) name: Name,
    pub(crate) colour: Name,
}

/// A change to the states that agents are in, or to the sets that they are choosing from.
pub struct StateIntent(pub(crate) Update);

pub(crate) enum Update {
    Show(Entity, Shown),
    /// The states at this level of a machine and within it were left.
    Hide(Entity, Place),
    Paint(Entity, Place, Name),
    /// A `choose` of this set has begun.
    Open(Ticket, Name, Context),
    Close(Ticket),
}

/// The part that publishes agents' states, and offers the sets that trees choose from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BehaviorStates {
    /// By slot, as far as the last that has been in a state. Each list is in order of place.
    shown: Vec<SmallVec<[Shown; 1]>>,
    /// The states that the game has set for the next tick.
    asked: BTreeMap<Entity, Name>,
    menus: Menus,
}

impl BehaviorStates {
    pub(crate) const STATE: u32 = 0;
    pub(crate) const STATE_TIME: u32 = 1;

    /// Adds the inputs about states, and the handlers `wait`, `store` and `choose`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["state_entered", "transition", "assertion_failed"]);
        let state = || Accepts::name("state");
        let attributes = [
            ("state", Self::STATE, state()),
            ("state_time", Self::STATE_TIME, Type::Number.into()),
            ("substate", SUBSTATE, state()),
            ("state_colour", COLOUR, Accepts::name("colour")),
        ];
        for (name, index, gives) in attributes {
            vocabulary.stock(
                Word::Input,
                name,
                Signature::attribute(SystemId::BehaviorStates.source(), index, gives),
                |_| {},
            );
        }
        let signature = Signature::attribute(SystemId::BehaviorStates.source(), IN_STATE, Type::Bool);
        vocabulary.stock(Word::Input, "in_state", signature, |signature| _ = signature.param("state", state()));
        vocabulary.stock(Word::Handler, "store", Signature::new(SystemId::BehaviorStates.source(), NODE), |_| {});
        vocabulary.stock(Word::Handler, "wait", Signature::new(SystemId::BehaviorStates.source(), NODE), |signature| {
            signature.optional("seconds", Type::Number, Value::Missing).optional("variance", Type::Number, 0.0);
        });
        vocabulary.stock(
            Word::Handler,
            "choose",
            Signature::new(SystemId::BehaviorStates.source(), CHOOSE),
            |signature| {
                signature.param("set", Accepts::name("action or set"));
            },
        );
    }

    /// The names of the states that an agent is in, from the outside in.
    pub fn states(&self, slot: Slot) -> impl Iterator<Item = Name> + '_ {
        self.shown(slot).iter().map(|shown| shown.name)
    }

    /// The name of the debug colour of an agent's innermost state that has one.
    pub fn colour(&self, slot: Slot) -> Option<Name> {
        self.shown(slot).iter().rev().find_map(|shown| shown.colour.some())
    }

    /// Sends the machines of an agent that have a state of this name there, in the next tick.
    pub fn set_state(&mut self, agent: Entity, state: Name, commit: &mut Commit<'_>) {
        self.asked.insert(agent, state);
        commit.request(Request::Nudge(agent));
    }

    #[inline]
    pub(crate) fn asked(&self, agent: Entity) -> Option<Name> {
        self.asked.get(&agent).copied()
    }

    fn shown(&self, slot: Slot) -> &[Shown] {
        self.shown.get(slot.index()).map_or(&[], |shown| shown)
    }

    fn change(&mut self, agent: Entity, entities: &Entities, change: impl FnOnce(&mut SmallVec<[Shown; 1]>)) {
        if let Some(slot) = entities.slot(agent) {
            self.shown.resize_with(self.shown.len().max(slot.index() + 1), SmallVec::new);
            change(&mut self.shown[slot.index()]);
        }
    }
}

impl SystemInputs for BehaviorStates {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let Some(slot) = reader.entities.slot(of) else { return Value::Missing };
        let shown = self.shown(slot);
        let name = |shown: Option<&Shown>| shown.map_or(const { Name::new("none") }, |shown| shown.name).into();
        match index {
            Self::STATE => name(shown.first()),
            SUBSTATE => name(shown.last()),
            COLOUR => self.colour(slot).into(),
            _ => shown.first().map(|shown| reader.rate.seconds(reader.now.saturating_sub(shown.since))).into(),
        }
    }

    fn input(&self, _: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        reader.entities.slot(args[0].id()).map(|slot| self.states(slot).any(|name| name == args[1].name())).into()
    }
}

impl Handlers for BehaviorStates {
    type Intent = StateIntent;

    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<StateIntent>) -> Status {
        if index != CHOOSE || tracker.ticket().channel.nested().is_none() {
            return Status::Failed;
        }
        if tracker.is_pending() {
            intents.push(StateIntent(Update::Open(tracker.ticket(), tracker.arg_at(0).name(), *tracker.context())));
        }
        // The action that it runs has a timeout of its own.
        tracker.progress();
        tracker.sleep();
        Status::Running
    }

    fn stop(stop: &Stop) -> Option<StateIntent> {
        Some(StateIntent(Update::Close(stop.ticket)))
    }
}

impl BehaviorStates {
    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], renumbering: &Renumbering) -> Result<(), String> {
        *self = decode(saved)?;
        for shown in &mut self.shown {
            shown.retain(|shown| {
                renumbering.channel(shown.place.channel).map(|new| shown.place.channel = new).is_some()
            });
            shown.sort_by_key(|shown| shown.place);
        }
        self.menus.renumber(renumbering);
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !(self.shown.is_empty() && self.asked.is_empty() && self.menus.is_unused())
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot, entity: Entity) {
        self.shown.get_mut(slot.index()).into_iter().for_each(SmallVec::clear);
        self.asked.remove(&entity);
    }

    /// Forgets the states that the game set for this tick, and fails each `choose` that has had no answer.
    pub fn end_tick(&mut self, commit: &mut Commit<'_>) {
        self.asked.clear();
        self.menus.fail_unanswered(commit);
    }

    /// Offers the sets that an agent's trees are choosing from.
    pub fn offer(&self, slot: Slot, reader: &WorldReader<'_>, offers: &mut Offers) {
        self.menus.offer(slot, reader, offers);
    }

    /// Makes a change that a body asked for.
    pub fn apply(&mut self, StateIntent(update): StateIntent, commit: &mut Commit<'_>) {
        match update {
            Update::Show(agent, new) => self.change(agent, commit.entities, |shown| {
                shown.insert(shown.partition_point(|shown| shown.place < new.place), new);
            }),
            Update::Hide(agent, from) => self.change(agent, commit.entities, |shown| {
                shown.retain(|shown| !(from..=Place { level: u8::MAX, ..from }).contains(&shown.place));
            }),
            Update::Paint(agent, place, colour) => self.change(agent, commit.entities, |shown| {
                shown.iter_mut().filter(|shown| shown.place == place).for_each(|shown| shown.colour = colour);
            }),
            Update::Open(ticket, set, context) => self.menus.open(ticket, set, context, commit),
            Update::Close(ticket) => self.menus.close(ticket, commit.entities),
        }
    }

    /// Learns which of its offers have started and stopped.
    pub fn hear(&mut self, events: &[Event], commit: &mut Commit<'_>) {
        for event in events {
            self.menus.hear(event, commit);
            // New specs stop an action where there is no world to run its machines out in.
            if let Event::Stopped(stopped) = event
                && stopped.reason == Reason::Redefined
            {
                self.change(stopped.agent, commit.entities, |shown| {
                    shown.retain(|shown| shown.action != Name::from_id(stopped.action))
                });
            }
        }
    }
}

impl System for BehaviorStates {
    fn id(&self) -> SystemId {
        SystemId::BehaviorStates
    }

    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn save_entity(&self, slot: Slot, entity: Entity) -> Vec<u8> {
        encode(&(self.shown(slot), self.asked(entity), self.menus.of(slot)))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let state = |shown: &Shown| {
            let seconds = reader.rate.seconds(reader.now.saturating_sub(shown.since));
            json!({"state": reader.program.text(shown.name), "seconds": seconds, "colour": reader.program.text(shown.colour)})
        };
        if self.shown(slot).is_empty() { serde_json::Value::Null } else { self.shown(slot).iter().map(state).collect() }
    }
}
