//! How systems read the world, and how expressions read systems.

use std::ops::Deref;

use warband_core::{Entity, Value};
use warband_expr::{Address, Contexts, Filtered, Lane, Queries, Query, Reader, Source};

use crate::{Entities, Kit, Proximity, ProximityIndex, SOURCES, SystemId, WorldMap};

/// What every system may read, on any thread: expressions, through the [`Reader`] that it derefs to, and the world's
/// own systems. A system that reads any other takes it as a further argument.
#[derive(Clone, Copy)]
pub struct WorldReader<'a> {
    /// Evaluates expressions.
    pub expressions: &'a Reader<'a>,
    /// Who is present, and the rules.
    pub entities: &'a Entities,
    /// What each entity has.
    pub kit: &'a Kit,
    /// Who is near.
    pub proximity: &'a Proximity,
    /// Where its index of this state of the world is kept.
    pub index: &'a ProximityIndex,
    /// The map.
    pub map: &'a WorldMap,
}

impl<'a> WorldReader<'a> {
    /// Its systems.
    pub fn systems(&self) -> WorldSystems<'a> {
        let Self { entities, kit, proximity, index, map, .. } = *self;
        WorldSystems { entities, kit, proximity, index, map }
    }

    /// Runs `read` with another source in place of a system's own, to ask what would be if that system were otherwise.
    pub fn with_source<T>(&self, of: SystemId, source: &dyn Source, read: impl FnOnce(&WorldReader<'_>) -> T) -> T {
        let mut sources = [source; SOURCES];
        sources.copy_from_slice(self.sources);
        sources[of as usize] = source;
        read(&WorldReader { expressions: &Reader { sources: &sources, ..**self }, ..*self })
    }
}

impl<'a> Deref for WorldReader<'a> {
    type Target = Reader<'a>;

    #[inline(always)]
    fn deref(&self) -> &Reader<'a> {
        self.expressions
    }
}

/// The systems of a [`WorldReader`], which exist before the [`Reader`] that they help to serve.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the fields are those of `WorldReader`")]
pub struct WorldSystems<'a> {
    pub entities: &'a Entities,
    pub kit: &'a Kit,
    pub proximity: &'a Proximity,
    pub index: &'a ProximityIndex,
    pub map: &'a WorldMap,
}

impl<'a> WorldSystems<'a> {
    /// These systems together with an evaluator of expressions.
    #[inline(always)]
    pub fn reader(self, expressions: &'a Reader<'a>) -> WorldReader<'a> {
        let Self { entities, kit, proximity, index, map } = self;
        WorldReader { expressions, entities, kit, proximity, index, map }
    }

    /// A system's inputs and fetchers, as a source for expressions.
    #[inline]
    pub fn serve<S: SystemInputs>(&'a self, system: &'a S) -> impl Source + 'a {
        SystemSource { system, world: self }
    }
}

/// The inputs and fetchers of a system. Each method is that of [`Source`], with the world to read.
#[allow(unused_variables)]
pub trait SystemInputs: Sync {
    /// See [`Source::attribute`].
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        self.input(index, &[of.into()], reader)
    }

    /// See [`Source::input`].
    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        Value::Missing
    }

    /// See [`Source::stand_in`].
    fn stand_in(&self, attribute: Address, of: Entity, reader: &WorldReader<'_>) -> Value {
        Value::Missing
    }

    /// See [`Source::fetch`].
    fn fetch(&self, index: u32, query: &Query<'_>, reader: &WorldReader<'_>, out: &mut Contexts) -> Filtered {
        Filtered::No
    }

    /// See [`Source::fetch_each`].
    fn fetch_each(&self, index: u32, queries: Queries<'_>, reader: &WorldReader<'_>) {
        queries.answer_each(|_, query, out| self.fetch(index, query, reader, out));
    }

    /// See [`Source::relations`].
    fn relations(&self, index: u32, from: &[Entity], to: &[Entity], reader: &WorldReader<'_>, out: Lane<'_>) {
        out.fill(from.iter().zip(to).map(|(&from, &to)| self.input(index, &[from.into(), to.into()], reader)));
    }
}

struct SystemSource<'a, S> {
    system: &'a S,
    world: &'a WorldSystems<'a>,
}

impl<S: SystemInputs> Source for SystemSource<'_, S> {
    #[inline]
    fn attribute(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Value {
        self.system.attribute(index, of, &self.world.reader(reader))
    }

    fn input(&self, index: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        self.system.input(index, args, &self.world.reader(reader))
    }

    fn stand_in(&self, attribute: Address, of: Entity, reader: &Reader<'_>) -> Value {
        self.system.stand_in(attribute, of, &self.world.reader(reader))
    }

    fn fetch(&self, index: u32, query: &Query<'_>, out: &mut Contexts) -> Filtered {
        self.system.fetch(index, query, &self.world.reader(query.reader()), out)
    }

    fn fetch_each(&self, index: u32, queries: Queries<'_>) {
        let reader = self.world.reader(queries.pattern().query().reader());
        self.system.fetch_each(index, queries, &reader);
    }

    fn attributes(&self, index: u32, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        let reader = &self.world.reader(reader);
        out.fill(of.iter().map(|&entity| self.system.attribute(index, entity, reader)));
    }

    fn relations(&self, index: u32, from: &[Entity], to: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        self.system.relations(index, from, to, &self.world.reader(reader), out);
    }
}
