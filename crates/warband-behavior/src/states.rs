//! What running behaviours show to the rest of the engine: their states, and the sets that they are choosing from.

mod choices;
mod resume_points;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use smallvec::SmallVec;
use warband_core::{BySlot, Entity, Name, Slot, Tick, Type, Value};
use warband_expr::{Accepts, Context, Signature, Vocabulary, Word};
use warband_world::{
    Channel, Commit, Entities, Event, Offers, Outcome, Reason, Renumbering, Request, Status, System, SystemId,
    SystemInputs, Ticket, WorldReader, decode, encode,
};

use self::choices::OpenChoices;
use self::resume_points::ResumePoints;
pub(crate) use self::resume_points::{ResumePoint, subject};
use crate::{ActionTracker, CallStop, Handlers};

const SUBSTATE: u32 = 2;
const COLOUR: u32 = 3;
const IN_STATE: u32 = 4;
const CHOOSE: u32 = 0;
/// A handler that behaviours compile to a node of its own.
const NODE: u32 = 1;

/// One level of one machine of an agent. Outer ones come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct StateLevel {
    pub(crate) channel: Channel,
    pub(crate) node: u32,
    pub(crate) level: u8,
}

/// A state that an agent is in.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct ActiveState {
    pub(crate) place: StateLevel,
    pub(crate) since: Tick,
    pub(crate) action: Name,
    pub(crate) name: Name,
    pub(crate) colour: Name,
}

/// A change to the states that agents are in, or to the sets that they are choosing from.
pub struct StateIntent(pub(crate) StateUpdate);

pub(crate) enum StateUpdate {
    Enter(Entity, ActiveState),
    /// The states at this level of a machine and within it were left.
    Leave(Entity, StateLevel),
    SetColour(Entity, StateLevel, Name),
    /// A `choose` of this set has begun.
    Open(Ticket, Name, Context),
    Close(Ticket),
    /// A `choose` of this set has failed, since actions can nest no deeper.
    TooDeep(Entity, Name),
    /// A node that resumes has got this far.
    Progress(Entity, ResumePoint),
}

/// The system that publishes agents' states, and offers the sets that trees choose from.
#[derive(Clone, Default)]
pub struct BehaviorStates {
    /// The states that each agent is in, from the outside in.
    active: BySlot<SmallVec<[ActiveState; 1]>>,
    /// The states that the game has set for the next tick.
    requested: BTreeMap<Entity, Name>,
    choices: OpenChoices,
    resume_points: BySlot<ResumePoints>,
}

impl BehaviorStates {
    pub(crate) const STATE: u32 = 0;
    pub(crate) const STATE_TIME: u32 = 1;

    /// Adds the inputs about states, and the handlers `wait`, `store` and `choose`.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["state_entered", "transition", "assertion_failed", "nested_too_deep"]);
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
        self.active(slot).iter().map(|active| active.name)
    }

    /// The name of the debug colour of an agent's innermost state that has one.
    pub fn colour(&self, slot: Slot) -> Option<Name> {
        self.active(slot).iter().rev().find_map(|active| active.colour.some())
    }

    /// Sends the machines of an agent that have a state of this name there, in the next tick.
    pub fn set_state(&mut self, agent: Entity, state: Name, commit: &mut Commit<'_>) {
        self.requested.insert(agent, state);
        commit.request(Request::RunTrackers(agent));
    }

    #[inline]
    pub(crate) fn requested(&self, agent: Entity) -> Option<Name> {
        self.requested.get(&agent).copied()
    }

    pub(crate) fn resume_points(&self, slot: Slot) -> &ResumePoints {
        &self.resume_points[slot]
    }

    fn active(&self, slot: Slot) -> &[ActiveState] {
        &self.active[slot]
    }

    fn change(&mut self, agent: Entity, entities: &Entities, change: impl FnOnce(&mut SmallVec<[ActiveState; 1]>)) {
        if let Some(slot) = entities.slot(agent) {
            change(&mut self.active[slot]);
        }
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], renumbering: &Renumbering, entities: &Entities) -> Result<(), String> {
        let (active, requested, choices, resume_points) = decode(saved)?;
        let mut resume_points = BySlot::<ResumePoints>::restore(resume_points, entities.roster())?;
        resume_points.iter_mut().for_each(|(_, points)| points.forget_removed_actions(entities.rules()));
        *self = Self {
            active: BySlot::from_list(active),
            requested,
            choices: OpenChoices::from_saved(choices),
            resume_points,
        };
        for (_, active) in self.active.iter_mut() {
            active.retain(|active| {
                renumbering.channel(active.place.channel).map(|new| active.place.channel = new).is_some()
            });
            active.sort_by_key(|active| active.place);
        }
        self.choices.renumber(renumbering);
        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !(self.active.is_unused()
            && self.requested.is_empty()
            && self.choices.is_unused()
            && self.resume_points.is_unused())
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot, entity: Entity) {
        self.active.take(slot);
        self.resume_points.take(slot);
        self.requested.remove(&entity);
    }

    /// Forgets the states that the game set for this tick, and fails each `choose` that has had no answer.
    pub fn end_tick(&mut self, commit: &mut Commit<'_>) {
        self.requested.clear();
        self.choices.fail_unanswered(commit);
    }

    /// Offers the sets that an agent's trees are choosing from.
    pub fn offer(&self, slot: Slot, reader: &WorldReader<'_>, offers: &mut Offers) {
        self.choices.offer(slot, reader, offers);
    }

    /// Makes a change that a behaviour asked for.
    pub fn apply(&mut self, StateIntent(update): StateIntent, commit: &mut Commit<'_>) {
        match update {
            StateUpdate::Enter(agent, new) => self.change(agent, commit.entities, |active| {
                active.insert(active.partition_point(|active| active.place < new.place), new);
            }),
            StateUpdate::Leave(agent, from) => self.change(agent, commit.entities, |active| {
                active.retain(|active| !(from..=StateLevel { level: u8::MAX, ..from }).contains(&active.place));
            }),
            StateUpdate::SetColour(agent, place, colour) => self.change(agent, commit.entities, |active| {
                active.iter_mut().filter(|active| active.place == place).for_each(|active| active.colour = colour);
            }),
            StateUpdate::Open(ticket, set, context) => self.choices.open(ticket, set, context, commit),
            StateUpdate::TooDeep(agent, set) => commit.notify(agent, "nested_too_deep", set, Context::EMPTY),
            StateUpdate::Progress(agent, point) => {
                commit.entities.slot(agent).into_iter().for_each(|slot| self.resume_points[slot].set(point));
            }
            StateUpdate::Close(ticket) => self.choices.close(ticket, commit.entities),
        }
    }

    /// Learns which of its offers have started and stopped.
    pub fn hear(&mut self, events: &[Event], commit: &mut Commit<'_>) {
        for event in events {
            self.choices.hear(event, commit);
            // An action that timed out or was rejected would most likely do so again at the same step.
            if let Event::Stopped(stopped) = event
                && stopped.reason.outcome() == Outcome::Failed
                && let Some(points) =
                    commit.entities.slot(stopped.agent).and_then(|slot| self.resume_points.get_mut(slot))
            {
                points.forget(Name::from_id(stopped.action));
            }
            // A reload stops an action without a world to read, so its machines could not leave their states
            // themselves.
            if let Event::Stopped(stopped) = event
                && stopped.reason == Reason::Redefined
            {
                self.change(stopped.agent, commit.entities, |active| {
                    active.retain(|active| active.action != Name::from_id(stopped.action))
                });
            }
        }
    }
}

impl SystemInputs for BehaviorStates {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        let Some(slot) = reader.entities.slot(of) else { return Value::Missing };
        let active = self.active(slot);
        let name =
            |active: Option<&ActiveState>| active.map_or(const { Name::new("none") }, |active| active.name).into();
        match index {
            Self::STATE => name(active.first()),
            SUBSTATE => name(active.last()),
            COLOUR => self.colour(slot).into(),
            _ => active.first().map(|active| reader.rate.seconds(reader.now.saturating_sub(active.since))).into(),
        }
    }

    fn input(&self, _: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        reader.entities.slot(args[0].id()).map(|slot| self.states(slot).any(|name| name == args[1].name())).into()
    }
}

impl Handlers for BehaviorStates {
    type Intent = StateIntent;

    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<StateIntent>) -> Status {
        if index != CHOOSE {
            return tracker.fail("it can only be a node of a body");
        }
        if tracker.ticket().channel.nested().is_none() {
            intents.push(StateIntent(StateUpdate::TooDeep(tracker.agent(), tracker.arg_at(0).name())));
            return tracker.fail("actions are nested too deep");
        }
        if tracker.is_pending() {
            intents.push(StateIntent(StateUpdate::Open(
                tracker.ticket(),
                tracker.arg_at(0).name(),
                *tracker.context(),
            )));
        }
        // The action that it runs has a timeout of its own.
        tracker.progress();
        tracker.sleep();
        Status::Running
    }

    fn stop(stop: &CallStop) -> Option<StateIntent> {
        Some(StateIntent(StateUpdate::Close(stop.ticket)))
    }
}

impl System for BehaviorStates {
    fn id(&self) -> SystemId {
        SystemId::BehaviorStates
    }

    fn save(&self) -> Vec<u8> {
        encode(&(self.active.as_list(), &self.requested, self.choices.saved(), &self.resume_points))
    }

    fn layout(&self) -> u32 {
        2
    }

    /// Layout 1 ended before the resume points.
    fn upgrade(&self, layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        match layout {
            1 => Ok([saved, &encode(&BySlot::<ResumePoints>::default())].concat()),
            _ => Err(format!("there never was a layout {layout}")),
        }
    }

    fn save_entity(&self, slot: Slot, entity: Entity) -> Vec<u8> {
        encode(&(self.active(slot), self.requested(entity), self.choices.of(slot), &self.resume_points[slot]))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let state = |active: &ActiveState| {
            let seconds = reader.rate.seconds(reader.now.saturating_sub(active.since));
            json!({"state": reader.program.text(active.name), "seconds": seconds, "colour": reader.program.text(active.colour)})
        };
        if self.active(slot).is_empty() {
            serde_json::Value::Null
        } else {
            self.active(slot).iter().map(state).collect()
        }
    }
}
