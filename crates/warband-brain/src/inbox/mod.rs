//! Messages: sent in one tick, and read from the next until their reader has made a decision.

mod def;
mod words;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use warband_world::{Commit, KindId, Rules, System, SystemId, WorldReader, decode, encode};

use hashbrown::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::json;
use warband_core::{Entity, Name, Problems, Schedule, Slot, Tick};
use warband_expr::{Context, Key, Vocabulary};

use self::def::Topic;
pub use self::def::{InboxDef, TopicDef};
use self::words::Intent;
pub use self::words::{InboxHandlers, InboxIntent};
use crate::Attention;

/// A message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The [name](Entity::named) of its topic.
    pub topic: Entity,
    /// The sender as `target`, whom or what it is about as `item`, and any `place` and `amount`.
    pub context: Context,
}

impl Message {
    fn name(&self) -> Name {
        Name::from_id(self.topic)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Letter {
    message: Message,
    delivered: Tick,
    /// Whether its reader has made a decision since.
    is_read: bool,
}

/// The part that carries messages.
#[derive(Clone, Default)]
pub struct Inbox {
    topics: Arc<HashMap<Name, Topic>>,
    /// By kind.
    sizes: Arc<Vec<InboxDef>>,
    state: State,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct State {
    /// What the next tick delivers, and to whom, in order.
    sent: Vec<(Entity, Message)>,
    /// Each inbox that is not empty, oldest first.
    inboxes: BTreeMap<Entity, VecDeque<Letter>>,
}

impl Inbox {
    /// Adds the inputs, fetcher and handlers for messages.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["message_lost"]);
        words::declare(vocabulary);
    }

    /// Checks the section `topics`.
    pub fn new(topics: &IndexMap<String, TopicDef>, rules: &Rules, problems: &mut Problems) -> Self {
        let compile =
            |(name, def): (&String, _)| (Name::new(name), problems.at(name, |p| Topic::compile(def, rules, p)));
        Self { topics: Arc::new(topics.iter().map(compile).collect()), ..Self::default() }
    }

    /// Checks a kind's `inbox`.
    pub fn compile_kind(&mut self, kind: KindId, def: InboxDef, problems: &mut Problems) {
        *crate::tables::row(&mut self.sizes, kind) = def.check(problems);
    }

    /// Sends a message, which is delivered at the start of the next tick if its reader is still there.
    pub fn send(&mut self, to: Entity, message: Message) {
        self.state.sent.push((to, message));
    }

    /// What is in an agent's inbox, oldest first.
    pub fn messages(&self, agent: Entity) -> impl DoubleEndedIterator<Item = &Message> {
        self.state.inboxes.get(&agent).into_iter().flatten().map(|letter| &letter.message)
    }

    /// Delivers what has been sent since the last tick began.
    pub fn deliver(&mut self, attention: &mut Attention, commit: &mut Commit<'_>) {
        for (to, message) in self.state.sent.drain(..) {
            let Some(slot) = commit.entities.slot(to) else { continue };
            let size = self.sizes.get(commit.entities.kind_id(slot).index()).copied().unwrap_or_default();
            let letters = self.state.inboxes.entry(to).or_default();
            // The oldest go first, and those that have been read are the oldest.
            for lost in
                letters.drain(..(letters.len() + 1).saturating_sub(size.capacity as usize)).filter(|it| !it.is_read)
            {
                commit.notify(to, "message_lost", lost.message.name(), lost.message.context);
            }
            // One that makes no decisions of its own accord would keep it for ever.
            let is_read = commit.entities.kind(slot).think.is_none_or(|think| think == Schedule::NEVER);
            letters.push_back(Letter { message, delivered: commit.now, is_read });
            let topic = self.topics.get(&message.name()).unwrap_or(&Topic::USUAL);
            if topic.interrupts {
                attention.alarm(slot, topic.stress, commit);
            }
        }
    }

    /// Marks the messages of the agents that are about to decide as read.
    pub fn mark_read(&mut self, deciding: &[Slot], commit: &Commit<'_>) {
        for (&agent, letters) in &mut self.state.inboxes {
            let has_unread = letters.back().is_some_and(|latest| !latest.is_read);
            if has_unread && commit.entities.slot(agent).is_some_and(|slot| deciding.binary_search(&slot).is_ok()) {
                letters.iter_mut().for_each(|letter| letter.is_read = true);
            }
        }
    }

    /// Removes the messages that have been read and kept for long enough.
    pub fn clear_read(&mut self, now: Tick) {
        self.state.inboxes.retain(|_, letters| {
            let keep = |letter: &Letter| self.topics.get(&letter.message.name()).map_or(0, |topic| topic.keep);
            letters.retain(|letter| !letter.is_read || now.saturating_sub(letter.delivered) + 1 < keep(letter));
            !letters.is_empty()
        });
    }

    /// Removes the message that an action is about, or with no such context every one of the topic.
    fn discard(&mut self, agent: Entity, topic: Entity, context: &Context) {
        let Some(letters) = self.state.inboxes.get_mut(&agent) else { return };
        match letters.iter().position(|letter| letter.message == Message { topic, context: *context }) {
            Some(index) => drop(letters.remove(index)),
            None => letters.retain(|letter| letter.message.topic != topic),
        }
    }
}

impl Inbox {
    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8]) -> Result<(), String> {
        decode(saved).map(|state| self.state = state)
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !(self.state.sent.is_empty() && self.state.inboxes.is_empty())
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, entity: Entity) {
        self.state.inboxes.remove(&entity);
    }

    /// Does what a handler asked for.
    pub fn apply(&mut self, InboxIntent(intent): InboxIntent) {
        match intent {
            Intent::Send { to, message } => self.send(to, message),
            Intent::Discard { agent, topic, context } => self.discard(agent, topic, &context),
        }
    }
}

impl System for Inbox {
    fn id(&self) -> SystemId {
        SystemId::Inbox
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }

    fn save_entity(&self, _: Slot, entity: Entity) -> Vec<u8> {
        encode(&self.state.inboxes.get(&entity))
    }

    fn inspect(&self, _: Slot, entity: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        crate::show::listing(self.messages(entity).map(|message| {
            let [from, about, place, amount] = Key::ALL.map(|key| crate::show::shown(message.context.get(key), reader));
            let topic = crate::show::label(message.topic, reader);
            json!({"topic": topic, "from": from, "about": about, "place": place, "amount": amount})
        }))
    }
}
