//! How specs send and read messages: the inbox's inputs, fetcher and handlers.

use warband_behavior::{ActionTracker, Handlers};
use warband_core::{Entity, Name, Slot, Type, Value};
use warband_expr::{Accepts, Context, Contexts, Filtered, Key, Query, Signature, Vocabulary, Word};
use warband_world::{Status, SystemId, SystemInputs, WorldReader};

use super::broadcast::Audience;
use super::{Inbox, Message};
use crate::Attitude;

/// The inputs that read the latest message of a topic, by index. `received` follows them.
const READERS: [(&str, Key); 4] = [
    ("sender", Key::Target),
    ("message_about", Key::Item),
    ("message_place", Key::Place),
    ("message_amount", Key::Amount),
];

const SEND: u32 = 0;
const DISCARD: u32 = 1;

const TOPIC: usize = 0;
const TO: usize = 1;
const WITHIN: usize = 2;
const ONLY: usize = 3;
const TAG: usize = 4;
const ABOUT: usize = 5;

/// What a call of `send` or `discard` asks for.
pub struct InboxIntent(pub(super) InboxChange);

pub(super) enum InboxChange {
    Send { audience: Audience, message: Message },
    Discard { slot: Slot, topic: Entity, context: Context },
}

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    let topic = || Accepts::name("topic");
    let inputs = READERS.into_iter().map(|(name, key)| (name, key.type_of())).chain([("received", Type::Bool)]);
    for (index, (name, gives)) in (0..).zip(inputs) {
        vocabulary.stock(
            Word::Input,
            name,
            Signature::attribute(SystemId::Inbox.source(), index, gives),
            |signature| {
                signature.param("topic", topic());
            },
        );
    }
    vocabulary.stock(Word::Fetcher, "inbox", Signature::new(SystemId::Inbox.source(), 0), |signature| {
        signature.optional("topic", topic(), Value::Missing);
    });
    vocabulary.stock(Word::Handler, "send", Signature::new(SystemId::Inbox.source(), SEND), |signature| {
        signature
            .param("topic", topic())
            .optional("to", Type::Id, Value::Missing)
            .optional("within", Type::Number, Value::Missing)
            .optional("only", Accepts::name("attitude or `any`"), Name::new(Attitude::Friendly.name()))
            .optional("tag", Accepts::name("tag"), Value::Missing)
            .optional("about", Type::Id, Value::Missing)
            .optional("place", Type::Position, Value::Missing)
            .optional("amount", Type::Number, Value::Missing);
    });
    vocabulary.stock(Word::Handler, "discard", Signature::new(SystemId::Inbox.source(), DISCARD), |signature| {
        signature.param("topic", topic());
    });
}

impl SystemInputs for Inbox {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let slot = reader.entities.slot(args[0].id());
        let latest = slot.and_then(|slot| self.messages(slot).rfind(|message| message.topic == args[1].id()));
        match READERS.get(index as usize) {
            Some(&(_, key)) => latest.map(|message| message.context.get(key)).into(),
            None => args[0].some().map(|_| latest.is_some()).into(),
        }
    }

    fn fetch(&self, _: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        let Some(slot) = reader.entities.slot(query.agent()) else { return Filtered::No };
        let topic = query.args().at(0).id().some();
        let wanted = self.messages(slot).filter(|message| topic.is_none_or(|topic| topic == message.topic));
        out.extend(wanted.map(|message| message.context));
        Filtered::No
    }
}

impl Handlers for Inbox {
    type Intent = InboxIntent;

    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<InboxIntent>) -> Status {
        let agent = tracker.agent();
        let context = *tracker.context();
        let Some(topic) = tracker.arg_at(TOPIC).id().some() else { return tracker.fail("its topic is missing") };
        if index == DISCARD {
            let slot = tracker.reader().entities.slot(agent);
            intents.extend(slot.map(|slot| InboxIntent(InboxChange::Discard { slot, topic, context })));
            return Status::Done;
        }
        let message =
            Message { topic, context: Context { target: agent, item: tracker.arg_at(ABOUT).id(), ..context } };
        if tracker.is_given(WITHIN) {
            let audience = Audience::Nearby {
                area: (tracker.reader().footprint_of(agent), tracker.arg_at(WITHIN).number()),
                tag: tracker.arg_at(TAG).name(),
                only: Attitude::named(tracker.arg_at(ONLY).name()),
                except: tracker.arg_at(TO).id(),
            };
            intents.push(InboxIntent(InboxChange::Send { audience, message }));
            if !tracker.is_given(TO) {
                return Status::Done;
            }
        }
        let to = if tracker.is_given(TO) { tracker.arg_at(TO).id() } else { context.target };
        if tracker.reader().entities.slot(to).is_none() {
            return tracker.fail("its receiver is missing or gone");
        }
        intents.push(InboxIntent(InboxChange::Send { audience: Audience::One(to), message }));
        Status::Done
    }
}
