//! Messages: sent in one tick, and read from the next until their reader has made a decision.

mod broadcast;
mod def;
mod vocabulary;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::json;
use warband_core::{BySlot, Entity, Name, Problems, Schedule, Slot, Tick};
use warband_expr::{Context, Key, Vocabulary};
use warband_world::{
    ByKind, Commit, Despawns, Entities, KindId, ReferenceScan, Rules, System, SystemId, WorldReader, decode, encode,
};

pub use self::broadcast::Broadcasts;
use self::broadcast::Outgoing;
use self::def::Topic;
pub use self::def::{InboxDef, TopicDef};
use self::vocabulary::InboxChange;
pub use self::vocabulary::InboxIntent;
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
struct Delivery {
    message: Message,
    delivered: Tick,
    /// Whether its reader has made a decision since.
    is_read: bool,
}

/// The system that carries messages.
#[derive(Clone, Default)]
pub struct Inbox {
    topics: Arc<HashMap<Name, Topic>>,
    sizes: Arc<ByKind<InboxDef>>,

    /// What the next tick delivers, and to whom, in order.
    sent: Vec<(Entity, Message)>,
    /// This tick's messages from its first broadcast on. It is empty between ticks.
    outgoing: Vec<Outgoing>,
    /// Each agent's messages, oldest first.
    inboxes: BySlot<VecDeque<Delivery>>,
    /// The agents that have any, so that a tick visits no others.
    recipients: BTreeMap<Entity, Slot>,
}

impl Inbox {
    /// Adds the inputs, fetcher and handlers for messages.
    pub fn declare(vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", ["message_lost", "inbox_flooded"]);
        vocabulary::declare(vocabulary);
    }

    /// Checks the section `topics`.
    pub fn new(topics: &IndexMap<String, TopicDef>, rules: &Rules, problems: &mut Problems) -> Self {
        let compile =
            |(name, def): (&String, _)| (Name::new(name), problems.at(name, |p| Topic::compile(def, rules, p)));
        Self { topics: Arc::new(topics.iter().map(compile).collect()), ..Self::default() }
    }

    /// Checks a kind's `inbox`.
    pub fn compile_kind(&mut self, kind: KindId, def: InboxDef, problems: &mut Problems) {
        Arc::make_mut(&mut self.sizes)[kind] = def.check(problems);
    }

    /// Sends a message, which is delivered at the start of the next tick if its reader is still there.
    pub fn send(&mut self, to: Entity, message: Message) {
        self.sent.push((to, message));
    }

    /// What is in an agent's inbox, oldest first.
    pub fn messages(&self, slot: Slot) -> impl DoubleEndedIterator<Item = &Message> {
        self.inboxes[slot].iter().map(|delivery| &delivery.message)
    }

    /// Delivers what has been sent since the last tick began.
    pub fn deliver(&mut self, attention: &mut Attention, commit: &mut Commit<'_>) {
        for (to, message) in self.sent.drain(..) {
            let Some(slot) = commit.entities.slot(to) else { continue };
            let size = self.sizes[commit.entities.kind_id(slot)];
            let deliveries = &mut self.inboxes[slot];
            if deliveries.is_empty() {
                self.recipients.insert(to, slot);
            }
            // The oldest go first, and those that have been read are the oldest.
            for lost in deliveries
                .drain(..(deliveries.len() + 1).saturating_sub(size.capacity as usize))
                .filter(|it| !it.is_read)
            {
                commit.notify(to, "message_lost", lost.message.name(), lost.message.context);
            }
            // An entity that never decides by itself would keep an unread message for ever.
            let is_read = commit.entities.kind(slot).think.is_none_or(|think| think == Schedule::NEVER);
            deliveries.push_back(Delivery { message, delivered: commit.now, is_read });
            commit.refer(slot, [message.context.target, message.context.item]);
            let topic = self.topics.get(&message.name()).unwrap_or(&Topic::DEFAULT);
            if topic.interrupts {
                attention.alarm(slot, topic.stress, commit);
            }
        }
    }

    /// Marks the messages of the agents that are about to decide as read.
    pub fn mark_read(&mut self, deciding: &[Slot]) {
        for &slot in self.recipients.values() {
            let deliveries = &mut self.inboxes[slot];
            let has_unread = deliveries.back().is_some_and(|latest| !latest.is_read);
            if has_unread && deciding.binary_search(&slot).is_ok() {
                deliveries.iter_mut().for_each(|delivery| delivery.is_read = true);
            }
        }
    }

    /// Removes the messages that have been read and kept for long enough.
    pub fn clear_read(&mut self, now: Tick) {
        self.recipients.retain(|_, &mut slot| {
            let deliveries = &mut self.inboxes[slot];
            let keep = |delivery: &Delivery| self.topics.get(&delivery.message.name()).map_or(0, |topic| topic.keep);
            deliveries
                .retain(|delivery| !delivery.is_read || now.saturating_sub(delivery.delivered) + 1 < keep(delivery));
            if deliveries.is_empty() {
                *deliveries = VecDeque::new();
            }
            !deliveries.is_empty()
        });
    }

    /// Removes the message that an action is about, or with no such context every one of the topic.
    fn discard(&mut self, slot: Slot, topic: Entity, context: &Context) {
        let Some(deliveries) = self.inboxes.get_mut(slot) else { return };
        match deliveries.iter().position(|delivery| delivery.message == Message { topic, context: *context }) {
            Some(index) => drop(deliveries.remove(index)),
            None => deliveries.retain(|delivery| delivery.message.topic != topic),
        }
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], entities: &Entities) -> Result<(), String> {
        let (sent, inboxes): (_, Vec<(Entity, VecDeque<Delivery>)>) = decode(saved)?;
        self.sent = sent;
        for (agent, deliveries) in inboxes {
            let slot = entities.slot(agent).ok_or("it has messages for an entity that is not there")?;
            self.inboxes[slot] = deliveries;
            self.recipients.insert(agent, slot);
        }

        Ok(())
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !(self.sent.is_empty() && self.recipients.is_empty())
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot, entity: Entity) {
        self.inboxes.take(slot);
        self.recipients.remove(&entity);
    }

    /// How many messages wait for the next tick.
    pub fn queued(&self) -> usize {
        self.sent.len()
    }

    /// Drops the waiting messages to despawned entities. In the others, a despawned sender or subject becomes missing.
    pub fn drop_queued_references(&mut self, despawns: &Despawns, entities: &Entities) {
        let mut index = 0;
        self.sent.retain_mut(|(to, Message { context, .. })| {
            index += 1;
            let is_gone = |id| despawns.is_gone(id, entities, |queued| index <= queued.messages);
            [&mut context.target, &mut context.item]
                .into_iter()
                .filter(|id| is_gone(**id))
                .for_each(|id| *id = Entity::NONE);
            !is_gone(*to)
        });
    }

    /// Makes the despawned senders and subjects of an agent's messages missing.
    pub fn drop_references(&mut self, slot: Slot, scan: &mut ReferenceScan<'_>) {
        for delivery in self.inboxes.get_mut(slot).into_iter().flatten() {
            scan.clear_context(&mut delivery.message.context);
        }
    }

    /// Does what a handler asked for.
    pub fn apply(&mut self, InboxIntent(intent): InboxIntent) {
        match intent {
            InboxChange::Send { audience, message } => self.queue(audience, message),
            InboxChange::Discard { slot, topic, context } => self.discard(slot, topic, &context),
        }
    }
}

impl System for Inbox {
    fn id(&self) -> SystemId {
        SystemId::Inbox
    }

    fn save(&self) -> Vec<u8> {
        let inboxes: Vec<_> = self.recipients.iter().map(|(agent, &slot)| (agent, &self.inboxes[slot])).collect();
        encode(&(&self.sent, inboxes))
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&Some(&self.inboxes[slot]).filter(|deliveries| !deliveries.is_empty()))
    }

    fn inspect(&self, slot: Slot, _: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        crate::inspect::listing(self.messages(slot).map(|message| {
            let [from, about, place, amount] =
                Key::ALL.map(|key| crate::inspect::shown(message.context.get(key), reader));
            let topic = crate::inspect::label(message.topic, reader);
            json!({"topic": topic, "from": from, "about": about, "place": place, "amount": amount})
        }))
    }
}
