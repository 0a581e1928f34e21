//! Messages: sent in one tick, and read from the next until their reader has made a decision.

mod def;
mod words;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::json;
use warband_behavior::{Intents, KindId, Numbered, Part, Phase, Post, Renumbering, Rules, decode, encode};
use warband_core::{Entity, Problems, Schedule, Slot, Tick};
use warband_expr::{Context, Key, Reader, Vocabulary};

use self::def::Topic;
pub use self::def::{InboxDef, TopicDef};
use self::words::Intent;
use crate::Attention;

/// A message.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// The [name](Entity::named) of its topic.
    pub topic: Entity,
    /// The sender as `target`, whom or what it is about as `item`, and any `place` and `amount`.
    pub context: Context,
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
    topics: Arc<HashMap<Entity, Topic>>,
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
            |(name, def): (&String, _)| (Entity::named(name), problems.at(name, |p| Topic::compile(def, rules, p)));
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

    fn deliver(&mut self, post: &mut Post<'_>) {
        for (to, message) in self.state.sent.drain(..) {
            let Some(slot) = post.census.slot(to) else { continue };
            let size = self.sizes.get(post.census.kind_id(slot).index()).copied().unwrap_or_default();
            let letters = self.state.inboxes.entry(to).or_default();
            // The oldest go first, and those that have been read are the oldest.
            for lost in
                letters.drain(..(letters.len() + 1).saturating_sub(size.capacity as usize)).filter(|it| !it.is_read)
            {
                post.notify(to, "message_lost", lost.message.topic, lost.message.context);
            }
            // One that makes no decisions of its own accord would keep it for ever.
            let is_read = post.census.kind(slot).think.is_none_or(|think| think == Schedule::NEVER);
            letters.push_back(Letter { message, delivered: post.now, is_read });
            let topic = self.topics.get(&message.topic).unwrap_or(&Topic::USUAL);
            if topic.interrupts {
                post.with(|attention: &mut Attention, post| attention.alarm(slot, topic.stress, post));
            }
        }
    }

    fn mark_read(&mut self, deciding: &[Slot], post: &Post<'_>) {
        for (&agent, letters) in &mut self.state.inboxes {
            let has_unread = letters.back().is_some_and(|latest| !latest.is_read);
            if has_unread && post.census.slot(agent).is_some_and(|slot| deciding.binary_search(&slot).is_ok()) {
                letters.iter_mut().for_each(|letter| letter.is_read = true);
            }
        }
    }

    fn clear_read(&mut self, now: Tick) {
        self.state.inboxes.retain(|_, letters| {
            let keep = |letter: &Letter| self.topics.get(&letter.message.topic).map_or(0, |topic| topic.keep);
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

impl Numbered for Inbox {
    const NAME: &'static str = "inbox";
    const SOURCE: u8 = 16;
}

impl Part for Inbox {
    fn save(&self) -> Vec<u8> {
        encode(&self.state)
    }

    fn restore(&mut self, saved: &[u8], _: &Renumbering, _: &mut Post<'_>) -> Result<(), String> {
        decode(saved).map(|state| self.state = state)
    }

    fn save_one(&self, _: Slot, entity: Entity) -> Vec<u8> {
        encode(&self.state.inboxes.get(&entity))
    }

    fn inspect(&self, _: Slot, entity: Entity, reader: &Reader<'_>) -> serde_json::Value {
        crate::show::listing(self.messages(entity).map(|message| {
            let [from, about, place, amount] = Key::ALL.map(|key| crate::show::shown(message.context.get(key), reader));
            let topic = crate::show::label(message.topic, reader);
            json!({"topic": topic, "from": from, "about": about, "place": place, "amount": amount})
        }))
    }

    fn is_active(&self) -> bool {
        !(self.state.sent.is_empty() && self.state.inboxes.is_empty())
    }

    fn despawned(&mut self, _: Slot, entity: Entity, _: &mut Post<'_>) {
        self.state.inboxes.remove(&entity);
    }

    fn commit(&mut self, phase: Phase<'_>, post: &mut Post<'_>) {
        match phase {
            Phase::Observe => self.deliver(post),
            Phase::Orient => {}
            Phase::Deliberate(deciding) => self.mark_read(deciding, post),
            Phase::Conclude => self.clear_read(post.now),
        }
    }

    fn obey(&mut self, intents: &mut Intents, _: &mut Post<'_>) {
        for intent in intents.list().drain(..) {
            match intent {
                Intent::Send { to, message } => self.send(to, message),
                Intent::Discard { agent, topic, context } => self.discard(agent, topic, &context),
            }
        }
    }
}
