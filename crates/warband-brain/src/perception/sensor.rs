//! What one sense of one agent can notice at this moment.

use warband_core::{Entity, Footprint, Name, Slot, Vec2};
use warband_expr::{Address, Context, Contexts, Key, Scope};
use warband_space::Found;
use warband_world::{Among, Entities, WorldMap};

use super::PerceptionReader;
use super::def::{Sense, Whom};
use crate::Outlook;

/// An agent, as its senses need it.
pub(super) struct Observer<'a> {
    pub(super) agent: Entity,
    footprint: Footprint,
    pub(super) outlook: Outlook<'a>,
    pub(super) entities: &'a Entities,
    pub(super) reader: &'a PerceptionReader<'a>,
    facing: Option<Address>,
}

impl<'a> Observer<'a> {
    #[inline]
    pub(super) fn new(slot: Slot, facing: Option<Address>, reader: &'a PerceptionReader<'a>) -> Self {
        let entities = reader.entities;
        let agent = entities.entity(slot);
        let outlook = reader.relations.outlook(agent, reader);
        Self { agent, footprint: reader.footprint_of(agent), outlook, entities, reader, facing }
    }

    #[inline]
    pub(super) fn counts(&self, entity: Entity, whom: Whom) -> bool {
        match whom {
            Whom::Any => true,
            Whom::Strangers => self.outlook.is_stranger(entity),
            Whom::Hostile => self.outlook.is_hostile(entity),
            Whom::Nobody => false,
        }
    }

    #[inline]
    pub(super) fn sensor(&'a self, sense: &'a Sense) -> Sensor<'a> {
        let range = sense.range.map(|range| self.reader.number(range, &Scope::of(self.agent)));
        let facing = sense.cone.and(self.facing).map(|facing| self.reader.position_attribute(facing, self.agent));
        // An agent that has never faced any way sees all round.
        let cone = facing.filter(|facing| facing.length() > 0.0).map(Vec2::normalized).zip(sense.cone);
        Sensor { observer: self, sense, range, cone, map: sense.is_blocked.then(|| self.reader.map) }
    }
}

pub(super) struct Sensor<'a> {
    observer: &'a Observer<'a>,
    sense: &'a Sense,
    range: Option<f32>,
    /// The way that it faces, and the cosine of the angle to either side.
    cone: Option<(Vec2, f32)>,
    map: Option<&'a WorldMap>,
}

impl Sensor<'_> {
    /// Whether a place is within its range, its field of view and its line of sight.
    pub(super) fn covers(&self, place: Vec2) -> bool {
        self.covers_entity(Entity::NONE, place)
    }

    fn covers_entity(&self, entity: Entity, place: Vec2) -> bool {
        let is_near = |range: f32| range >= 0.0 && self.distance_squared(entity, place) <= range * range;
        self.range.is_none_or(is_near) && self.faces(place) && self.is_clear(entity, place)
    }

    fn distance_squared(&self, entity: Entity, place: Vec2) -> f32 {
        self.observer.footprint.distance_squared(self.observer.reader.footprint_at(entity, place))
    }

    /// Whether it notices an entity at a place.
    pub(super) fn notices(&self, entity: Entity, place: Vec2) -> bool {
        self.has_tag(entity)
            && self.observer.counts(entity, self.sense.only)
            && self.covers_entity(entity, place)
            && self.passes(entity, place)
    }

    /// Replaces `out` with all that it notices, or if they are more than `room`, the nearest with enemies first. Gives
    /// how many it left out for lack of room.
    #[inline]
    pub(super) fn look(&self, room: usize, out: &mut Vec<Found>) -> usize {
        match &self.sense.fetch {
            None => self.search(out),
            Some(fetch) => Contexts::with_spare(|contexts| {
                fetch.run(self.observer.reader, &Scope::of(self.observer.agent), contexts);
                out.clear();
                out.extend(contexts.iter().filter_map(|context| self.fetched(&context)));
                self.sense.nearest.inspect(|&count| keep_least(out, count, |_| false));
            }),
        }
        let left_out = out.len().saturating_sub(room);
        keep_least(out, room, |entity| !self.observer.outlook.is_hostile(entity));
        left_out
    }

    #[inline]
    fn search(&self, out: &mut Vec<Found>) {
        let Observer { agent, footprint, outlook, reader, .. } = self.observer;
        let sense = self.sense;
        let by_side = sense.only == Whom::Strangers || (sense.only == Whom::Hostile && outlook.hates_only_strangers());
        let tag = if let [tag] = sense.tags[..] { tag } else { Name::NONE };
        let among = Among { tag, not_side: by_side.then(|| outlook.side()), except: *agent, is_choosy: true };
        // The cheapest tests come first.
        let passes = |entity, place| {
            self.faces(place)
                && (sense.only == Whom::Strangers || self.observer.counts(entity, sense.only))
                && (sense.tags.len() == 1 || self.has_tag(entity))
                && self.is_clear(entity, place)
                && self.passes(entity, place)
        };
        reader.proximity.find(reader, (*footprint, self.range.unwrap_or(0.0)), sense.nearest, among, passes, out);
    }

    /// A context that names no entity is remembered under the sense's own name.
    fn fetched(&self, context: &Context) -> Option<Found> {
        let id = context.target.some().or(context.item.some()).unwrap_or(self.sense.name.id());
        let position = self.observer.reader.locate(&context.with(Key::Target, id));
        let distance_squared = warband_core::math::canonical(self.distance_squared(id, position));
        self.notices(id, position).then_some(Found { id, position, distance_squared })
    }

    #[inline]
    fn faces(&self, place: Vec2) -> bool {
        let offset = place - self.observer.footprint.centre;
        self.cone.is_none_or(|(facing, cosine)| offset.dot(facing) >= cosine * offset.length())
    }

    #[inline]
    fn is_clear(&self, entity: Entity, place: Vec2) -> bool {
        self.map.is_none_or(|map| map.sees(self.observer.footprint, entity, place, self.observer.reader))
    }

    #[inline]
    fn has_tag(&self, entity: Entity) -> bool {
        let entities = self.observer.entities;
        let tags = &self.sense.tags;
        tags.is_empty()
            || entities.slot(entity).is_some_and(|slot| tags.iter().any(|&tag| entities.kind(slot).has_tag(tag)))
    }

    #[inline]
    fn passes(&self, entity: Entity, place: Vec2) -> bool {
        let scope = || Scope::new(self.observer.agent, Context::from(entity).with(Key::Place, place));
        self.sense.filter.is_none_or(|filter| self.observer.reader.holds(filter, &scope()))
    }
}

/// Keeps the `count` nearest. Those for which `can_wait` holds are dropped first.
#[inline]
fn keep_least(found: &mut Vec<Found>, count: usize, can_wait: impl Fn(Entity) -> bool) {
    if found.len() > count {
        // The sign bit marks those that can wait, so that each is asked about once.
        found.iter_mut().filter(|it| can_wait(it.id)).for_each(|it| it.distance_squared = -it.distance_squared);
        let rank =
            |it: &Found| (it.distance_squared.to_bits(), it.id, it.position.x.to_bits(), it.position.y.to_bits());
        found.select_nth_unstable_by_key(count, rank);
        found.truncate(count);
        found.iter_mut().for_each(|it| it.distance_squared = it.distance_squared.abs());
    }
}
