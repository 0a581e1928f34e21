//! How specs read memory and forget: its inputs, fetchers and handler.

use smallvec::SmallVec;
use warband_behavior::{ActionTracker, Handlers};
use warband_core::{Entity, Type, Value, Vec2};
use warband_expr::{Accepts, Context, Contexts, Filtered, Key, Query, Signature, Vocabulary, Word};
use warband_world::{Status, SystemId, SystemInputs, WorldReader};

use super::def::FIRST_KNOWN;
use super::{Memory, Record, SenseMask, is_gone, is_replaced};
use crate::{Attitude, Relations};

const SEES: u32 = 0;
const REMEMBERS: u32 = 1;
const MEMORY_AGE: u32 = 2;
const CONFIDENCE: u32 = 3;

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    let inputs =
        [("sees", Type::Bool), ("remembers", Type::Bool), ("memory_age", Type::Number), ("confidence", Type::Number)];
    for (index, (name, gives)) in (SEES..).zip(inputs) {
        vocabulary.stock(
            Word::Input,
            name,
            Signature::attribute(SystemId::Memory.source(), index, gives),
            |signature| {
                signature.param("whom", Type::Id);
            },
        );
    }
    vocabulary.list("attitude or `any`", Attitude::ALL.map(Attitude::name).into_iter().chain(["any"]));
    vocabulary.stock(Word::Fetcher, "remembered", Signature::new(SystemId::Memory.source(), 0), Memory::list_params);
    vocabulary.stock(Word::Handler, "forget", Signature::new(SystemId::Memory.source(), 0), |signature| {
        signature.param("target", Type::Id);
    });
}

impl Memory {
    /// The parameters that [`list`](Self::list) reads.
    pub(crate) fn list_params(signature: &mut Signature) {
        signature.optional("only", Accepts::name("attitude or `any`"), Value::Missing);
        signature.optional("tag", Accepts::name("tag"), Value::Missing);
    }

    /// Lists what the senses in the mask perceive, or with none all that is remembered, measured by believed positions.
    pub(crate) fn list(
        &self,
        query: &Query<'_>,
        senses: Option<SenseMask>,
        relations: &Relations,
        reader: &WorldReader<'_>,
        out: &mut Contexts,
    ) -> Filtered {
        let entities = reader.entities;
        let Some(slot) = entities.slot(query.agent()).filter(|&slot| !self.store(slot).words.is_empty()) else {
            return Filtered::Yes;
        };
        let within = query.within();
        let tag = query.args().at(1).name().some();
        let wanted = Attitude::named(query.args().at(0).name());
        let wanted = wanted.map(|attitude| (attitude, relations.outlook(query.agent(), reader)));
        let is_measured = within != f32::INFINITY || query.nearest().is_some();
        let centre = if is_measured { query.centre() } else { Vec2::ZERO };
        let believes_in_ghosts = senses.is_none() && self.retention(entities, slot).ghosts;
        let context = |record: Record<'_>| match senses {
            // With no place, an action follows a target that is in view as it moves.
            Some(_) => Context::from(record.entity()),
            None => Context::from(record.entity()).with(Key::Place, record.position()),
        };
        let passing = self.store(slot).iter().filter_map(|record| {
            let entity = record.entity();
            let distance = if is_measured { centre.distance(record.position()) } else { 0.0 };
            let passes = senses.is_none_or(|senses| record.senses() & senses != 0)
                && distance <= within
                && wanted.as_ref().is_none_or(|(wanted, outlook)| Attitude::of(outlook.towards(entity)) == *wanted)
                && if believes_in_ghosts { !is_replaced(record, entities) } else { !is_gone(record, entities) }
                && tag.is_none_or(|tag| entities.slot(entity).is_some_and(|slot| entities.kind(slot).has_tag(tag)))
                && query.accepts(context(record));
            passes.then_some((distance.to_bits(), record))
        });
        let Some(count) = query.nearest() else {
            passing.for_each(|(_, record)| out.push(context(record)));
            return Filtered::Yes;
        };
        let mut nearest: SmallVec<[_; 32]> = passing.collect();
        let rank = |&(distance, record): &(u32, Record<'_>)| (distance, record.entity());
        if nearest.len() > count {
            nearest.select_nth_unstable_by_key(count, rank);
            nearest.truncate(count);
        }
        nearest.sort_unstable_by_key(rank);
        out.extend(nearest.into_iter().map(|(_, record)| context(record)));
        Filtered::Yes
    }
}

/// What serves memory's inputs and fetcher.
pub struct MemoryInputs<'a> {
    /// The memories.
    pub memory: &'a Memory,
    /// Tells friends from enemies.
    pub relations: &'a Relations,
}

/// What a call of `forget` asks for.
pub struct Forget {
    pub(super) agent: Entity,
    pub(super) entity: Entity,
}

impl SystemInputs for MemoryInputs<'_> {
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        let entities = reader.entities;
        let Some((slot, whom)) = entities.slot(args[0].id()).zip(args[1].id().some()) else { return Value::Missing };
        let retention = self.memory.retention(entities, slot);
        let record = self.memory.store(slot).get(whom).filter(|&record| retention.believes(record, entities));
        match (index, record) {
            (SEES, _) => record.is_some_and(|record| record.senses() != 0 && !is_gone(record, entities)).into(),
            (REMEMBERS, _) => record.is_some().into(),
            (CONFIDENCE, _) => record.map_or(0.0, |record| retention.confidence(record, reader.now)).into(),
            (_, None) => Value::Missing,
            (MEMORY_AGE, Some(record)) => reader.rate.seconds(reader.now.saturating_sub(record.tick())).into(),
            (_, Some(record)) => match self.memory.layout.by_input.get((index - FIRST_KNOWN) as usize) {
                Some(Some(field)) => Some(record.get(field))
                    .filter(|value| !entities.was_spawned_after(value.id(), record.tick()))
                    .into(),
                _ => Value::Missing,
            },
        }
    }

    fn fetch(&self, _: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        self.memory.list(query, None, self.relations, reader, out)
    }
}

impl Handlers for Memory {
    type Intent = Forget;

    fn handle(&self, _: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<Forget>) -> Status {
        intents.push(Forget { agent: tracker.agent(), entity: tracker.target() });
        Status::Done
    }
}
