//! What running bodies show to the rest of the engine: their states, and the sets that they are choosing from.

mod menus;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use smallvec::SmallVec;
use warband_core::{Entity, Slot, Tick, Type, Value};
use warband_expr::{Accepts, Context, Reader, Signature, Source, Vocabulary, Word};

use self::menus::Menus;
use crate::{
    ActionTracker, Census, Channel, Event, Handlers, Intents, Numbered, Offers, Part, Phase, Post, Reason, Renumbering,
    Request, Status, Stop, Ticket, decode, encode,
};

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
    pub(crate) action: Entity,
    pub(crate) name: Entity,
    pub(crate) colour: Entity,
}

pub(crate) enum Intent {
    Show(Entity, Shown),
    /// The states at this level of a machine and within it were left.
    Hide(Entity, Place),
    Paint(Entity, Place, Entity),
    /// A `choose` of this set has begun.
    Open(Ticket, Entity, Context),
    Close(Ticket),
}

/// The part that publishes agents' states, and offers the sets that trees choose from.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bodies {
    /// By slot, as far as the last that has been in a state. Each list is in order of place.
    shown: Vec<SmallVec<[Shown; 1]>>,
    /// The states that the game has set for the next tick.
    asked: BTreeMap<Entity, Entity>,
    menus: Menus,
}

impl Bodies {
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
            vocabulary.stock(Word::Input, name, Signature::attribute(Self::SOURCE, index, gives), |_| {});
        }
        let signature = Signature::attribute(Self::SOURCE, IN_STATE, Type::Bool);
        vocabulary.stock(Word::Input, "in_state", signature, |signature| _ = signature.param("state", state()));
        vocabulary.stock(Word::Handler, "store", Signature::new(Self::SOURCE, NODE), |_| {});
        vocabulary.stock(Word::Handler, "wait", Signature::new(Self::SOURCE, NODE), |signature| {
            signature.optional("seconds", Type::Number, Value::Missing).optional("variance", Type::Number, 0.0);
        });
        vocabulary.stock(Word::Handler, "choose", Signature::new(Self::SOURCE, CHOOSE), |signature| {
            signature.param("set", Accepts::name("action or set"));
        });
    }

    /// The [names](Entity::named) of the states that an agent is in, from the outside in.
    pub fn states(&self, slot: Slot) -> impl Iterator<Item = Entity> + '_ {
        self.shown(slot).iter().map(|shown| shown.name)
    }

    /// The [name](Entity::named) of the debug colour of an agent's innermost state that has one.
    pub fn colour(&self, slot: Slot) -> Option<Entity> {
        self.shown(slot).iter().rev().find_map(|shown| shown.colour.some())
    }

    /// Sends the machines of an agent that have a state of this [name](Entity::named) there, in the next tick.
    pub fn set_state(&mut self, agent: Entity, state: Entity, post: &mut Post<'_>) {
        self.asked.insert(agent, state);
        post.request(Request::Nudge(agent));
    }

    #[inline]
    pub(crate) fn asked(&self, agent: Entity) -> Option<Entity> {
        self.asked.get(&agent).copied()
    }

    fn shown(&self, slot: Slot) -> &[Shown] {
        self.shown.get(slot.index()).map_or(&[], |shown| shown)
    }

    fn change(&mut self, agent: Entity, census: &Census, change: impl FnOnce(&mut SmallVec<[Shown; 1]>)) {
        if let Some(slot) = census.slot(agent) {
            self.shown.resize_with(self.shown.len().max(slot.index() + 1), SmallVec::new);
            change(&mut self.shown[slot.index()]);
        }
    }
}

impl Numbered for Bodies {
    const NAME: &'static str = "bodies";
    const SOURCE: u8 = 2;
}

impl Source for Bodies {
    fn attribute(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Value {
        let Some(slot) = Census::of(reader).slot(of) else { return Value::Missing };
        let shown = self.shown(slot);
        let name = |shown: Option<&Shown>| shown.map_or(const { Entity::named("none") }, |shown| shown.name).into();
        match index {
            Self::STATE => name(shown.first()),
            SUBSTATE => name(shown.last()),
            COLOUR => self.colour(slot).into(),
            _ => shown.first().map(|shown| reader.rate.seconds(reader.now.saturating_sub(shown.since))).into(),
        }
    }

    fn input(&self, _: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        Census::of(reader).slot(args[0].id()).map(|slot| self.states(slot).any(|name| name == args[1].id())).into()
    }
}

impl Handlers for Bodies {
    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Intents) -> Status {
        if index != CHOOSE || tracker.ticket().channel.nested().is_none() {
            return Status::Failed;
        }
        if tracker.is_pending() {
            intents.list().push(Intent::Open(tracker.ticket(), tracker.arg_at(0).id(), *tracker.context()));
        }
        // The action that it runs has a timeout of its own.
        tracker.progress();
        tracker.sleep();
        Status::Running
    }

    fn stop(&self, _: u32, stop: &Stop, intents: &mut Intents) {
        intents.list().push(Intent::Close(stop.ticket));
    }
}

impl Part for Bodies {
    fn save(&self) -> Vec<u8> {
        encode(self)
    }

    fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, _: &mut Post<'_>) -> Result<(), String> {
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

    fn save_one(&self, slot: Slot, entity: Entity) -> Vec<u8> {
        encode(&(self.shown(slot), self.asked(entity), self.menus.of(slot)))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &Reader<'_>) -> serde_json::Value {
        let state = |shown: &Shown| {
            let seconds = reader.rate.seconds(reader.now.saturating_sub(shown.since));
            json!({"state": reader.program.text(shown.name), "seconds": seconds, "colour": reader.program.text(shown.colour)})
        };
        if self.shown(slot).is_empty() { serde_json::Value::Null } else { self.shown(slot).iter().map(state).collect() }
    }

    fn is_active(&self) -> bool {
        !(self.shown.is_empty() && self.asked.is_empty() && self.menus.is_unused())
    }

    fn despawned(&mut self, slot: Slot, entity: Entity, _: &mut Post<'_>) {
        self.shown.get_mut(slot.index()).into_iter().for_each(SmallVec::clear);
        self.asked.remove(&entity);
    }

    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {
        if let Phase::Conclude = phase {
            self.asked.clear();
            self.menus.fail_unanswered(post);
        }
    }

    fn offer(&self, slot: Slot, _: Entity, reader: &Reader<'_>, offers: &mut Offers) {
        self.menus.offer(slot, reader, offers);
    }

    fn obey(&mut self, intents: &mut Intents, post: &mut Post<'_>) {
        for intent in intents.list::<Intent>().drain(..) {
            match intent {
                Intent::Show(agent, new) => self.change(agent, post.census, |shown| {
                    shown.insert(shown.partition_point(|shown| shown.place < new.place), new);
                }),
                Intent::Hide(agent, from) => self.change(agent, post.census, |shown| {
                    shown.retain(|shown| !(from..=Place { level: u8::MAX, ..from }).contains(&shown.place));
                }),
                Intent::Paint(agent, place, colour) => self.change(agent, post.census, |shown| {
                    shown.iter_mut().filter(|shown| shown.place == place).for_each(|shown| shown.colour = colour);
                }),
                Intent::Open(ticket, set, context) => self.menus.open(ticket, set, context, post),
                Intent::Close(ticket) => self.menus.close(ticket, post.census),
            }
        }
    }

    fn hear(&mut self, events: &[Event], post: &mut Post<'_>) {
        for event in events {
            self.menus.hear(event, post);
            // New specs stop an action where there is no world to run its machines out in.
            if let Event::Stopped(stopped) = event
                && stopped.reason == Reason::Redefined
            {
                self.change(stopped.agent, post.census, |shown| shown.retain(|shown| shown.action != stopped.action));
            }
        }
    }
}
