//! The inputs and fetchers that a game registers, and the source that serves them.

mod closures;
mod datum;

use std::marker::PhantomData;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use warband_core::{Entity, GroundPlane, Type, Value, Vec2};

use self::closures::{AttributeInput, ClosureFetcher, ColumnInput, ComputedInput, Fetcher, Input, VectorInput};
pub use self::datum::{ColumnItem, Datum};
use crate::row_owners::RowIndex;
use crate::{
    Column, Contexts, Filtered, Lane, Queries, Query, Reader, Signature, Source, Unknowns, Vocabulary, Word, World,
};

type RowIds<W> = dyn for<'a, 'w> Fn(&'a <W as World>::View<'w>) -> &'a [Entity] + Send + Sync;

/// What a game can tell expressions: its inputs and ContextFetchers, over its own world `W`.
///
/// Attribute, relation and fetcher closures are called only with the game's own ids, never with a missing one. An id
/// can outlive its entity, in a memory for example: return `None` for it. A name given twice keeps its last meaning.
pub struct Inputs<W: World + ?Sized> {
    vocabulary: Vocabulary,
    inputs: Vec<Arc<dyn Input<W>>>,
    fetchers: Vec<Arc<dyn Fetcher<W>>>,
    /// Whether any column or list is registered.
    has_rows: bool,
    row_ids: Option<Arc<RowIds<W>>>,
    /// Made for the last world that had an id away from its index, and brought up to date for the next.
    row_index: Mutex<Arc<RowIndex>>,
    unknowns: Option<Arc<Unknowns>>,
}

impl<W: World + ?Sized> Inputs<W> {
    /// None yet.
    pub fn new() -> Self {
        Self {
            vocabulary: Vocabulary::default(),
            inputs: Vec::new(),
            fetchers: Vec::new(),
            has_rows: false,
            row_ids: None,
            unknowns: None,
            row_index: Mutex::default(),
        }
    }

    /// Where entities are: the attribute `position`, which gives `distance`, `within` and `nearest`.
    pub fn positions(&mut self, column: impl for<'a> Fn(&'a W::View<'_>) -> &'a [Vec2] + Send + Sync + 'static) {
        self.column("position", column);
    }

    /// An attribute that the game stores as a column, with a [row](Self::row_ids) for each entity. It is read with no copy.
    pub fn column<T: ColumnItem>(
        &mut self,
        name: &str,
        column: impl for<'a> Fn(&'a W::View<'_>) -> &'a [T] + Send + Sync + 'static,
    ) {
        self.has_rows = true;
        self.add(name, T::TYPE, ColumnInput(column, PhantomData)).param("of", Type::Id);
    }

    /// A column of a 3D game's own vectors, such as `position`, by [row](Self::row_ids). Each is read where it
    /// lies and put on the ground plane, so the game keeps no second column.
    pub fn vectors<V: Copy + Into<[f32; 3]> + 'static>(
        &mut self,
        name: &str,
        plane: GroundPlane,
        column: impl for<'a> Fn(&'a W::View<'_>) -> &'a [V] + Send + Sync + 'static,
    ) {
        self.has_rows = true;
        self.add(name, Type::Position, VectorInput(column, plane, PhantomData)).param("of", Type::Id);
    }

    /// Says which id each row of the columns and lists belongs to, with [`Entity::NONE`] in a free row. Ids can then be any
    /// values, rows can move between ticks, and an id that is not listed reads as missing. Ids whose [`Entity::index`] is
    /// their row are still read in place, and the others through a hash table.
    ///
    /// Without this, an id's row is its [`Entity::index`].
    pub fn row_ids(&mut self, ids: impl for<'a> Fn(&'a W::View<'_>) -> &'a [Entity] + Send + Sync + 'static) {
        self.row_ids = Some(Arc::new(ids));
    }

    /// Whether any column or list is read at an id's [`Entity::index`], since no [`row_ids`](Self::row_ids) are given.
    pub fn indexes_rows_by_id(&self) -> bool {
        self.has_rows && self.row_ids.is_none()
    }

    /// A value of one entity, read as `target.name`.
    pub fn attribute<T: Datum>(
        &mut self,
        name: &str,
        read: impl Fn(&W::View<'_>, Entity) -> T + Send + Sync + 'static,
    ) {
        self.add(name, T::TYPE, AttributeInput(read)).param("of", Type::Id);
    }

    /// A value of two entities, read as `name(a, b)`, or as `name(target)` from the agent itself.
    pub fn relation<T: Datum>(
        &mut self,
        name: &str,
        read: impl Fn(&W::View<'_>, Entity, Entity) -> T + Send + Sync + 'static,
    ) {
        let read = move |world: &W::View<'_>, args: &[Value]| {
            let (from, to) = (args[0].id(), args[1].id());
            (from.is_games() && to.is_games()).then(|| read(world, from, to)).value()
        };
        self.add(name, T::TYPE, ComputedInput(read)).param("from", Type::Id).param("to", Type::Id);
    }

    /// Any other input, such as the time of day. Add its parameters to the signature; their values may be missing.
    pub fn input<T: Datum>(
        &mut self,
        name: &str,
        read: impl Fn(&W::View<'_>, &[Value]) -> T + Send + Sync + 'static,
    ) -> &mut Signature {
        self.add(name, T::TYPE, ComputedInput(move |world: &W::View<'_>, args: &[Value]| read(world, args).value()))
    }

    /// The same as [`input`](Self::input), for a type that is known only at run time, as in a script's. A value of
    /// another type is missing.
    pub fn typed_input(
        &mut self,
        name: &str,
        gives: Type,
        read: impl Fn(&W::View<'_>, &[Value]) -> Value + Send + Sync + 'static,
    ) -> &mut Signature {
        let checked = move |world: &W::View<'_>, args: &[Value]| match read(world, args) {
            value if value.type_of() == Some(gives) => value,
            _ => Value::Missing,
        };
        self.add(name, gives, ComputedInput(checked))
    }

    /// A ContextFetcher: lists what an agent's action could apply to, in an order that is the same on every machine.
    /// Add the parameters that specs may give it to the signature.
    pub fn fetcher(
        &mut self,
        name: &str,
        fetch: impl Fn(&W::View<'_>, Entity, &Query<'_>, &mut Contexts) + Send + Sync + 'static,
    ) -> &mut Signature {
        self.fetchers.push(Arc::new(ClosureFetcher(fetch)));
        self.vocabulary.define(Word::Fetcher, name, Signature::new(0, self.fetchers.len() as u32 - 1))
    }

    /// A ContextFetcher whose targets the game has listed for each agent, at the agent's [row](Self::row_ids).
    pub fn lists<L: AsRef<[Entity]> + 'static>(
        &mut self,
        name: &str,
        lists: impl for<'a> Fn(&'a W::View<'_>) -> &'a [L] + Send + Sync + 'static,
    ) {
        self.has_rows = true;
        self.fetcher(name, move |world, agent, query, out| {
            out.extend_from_slice(lists(world).get(query.reader().row(agent)).map_or(&[], L::as_ref));
        });
    }

    /// Says that these inputs read a recording, and where they note what it lacks.
    #[doc(hidden)]
    pub fn set_unknowns(&mut self, unknowns: Arc<Unknowns>) {
        self.unknowns = Some(unknowns);
    }

    /// The names registered so far.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    /// The names registered so far, to add to.
    pub fn vocabulary_mut(&mut self) -> &mut Vocabulary {
        &mut self.vocabulary
    }

    /// These inputs over one world: the first source of a [`Reader`].
    pub fn over<'a, 'w>(&'a self, world: &'a W::View<'w>) -> impl Source + use<'a, 'w, W> {
        InputSource {
            inputs: self,
            world,
            row_ids: self.row_ids.as_ref().map(|ids| ids(world)),
            row_index: OnceLock::new(),
        }
    }

    fn add(&mut self, name: &str, gives: Type, input: impl Input<W> + 'static) -> &mut Signature {
        let signature = Signature { gives: Some(gives.into()), ..Signature::new(0, self.inputs.len() as u32) };
        self.inputs.push(Arc::new(input));
        self.vocabulary.define(Word::Input, name, signature)
    }
}

impl<W: World + ?Sized> Default for Inputs<W> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W: World + ?Sized> Clone for Inputs<W> {
    fn clone(&self) -> Self {
        Self {
            vocabulary: self.vocabulary.clone(),
            inputs: self.inputs.clone(),
            fetchers: self.fetchers.clone(),
            has_rows: self.has_rows,
            row_ids: self.row_ids.clone(),
            unknowns: self.unknowns.clone(),
            row_index: Mutex::default(),
        }
    }
}

struct InputSource<'a, 'w, W: World + ?Sized> {
    inputs: &'a Inputs<W>,
    world: &'a W::View<'w>,
    row_ids: Option<&'a [Entity]>,
    row_index: OnceLock<Arc<RowIndex>>,
}

impl<W: World + ?Sized> Source for InputSource<'_, '_, W> {
    fn attribute(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Value {
        self.inputs.inputs[index as usize].attribute(self.world, of, reader)
    }

    fn number(&self, index: u32, of: Entity, reader: &Reader<'_>) -> f32 {
        self.inputs.inputs[index as usize].number(self.world, of, reader)
    }

    fn id(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Entity {
        self.inputs.inputs[index as usize].id(self.world, of, reader)
    }

    fn position(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Vec2 {
        self.inputs.inputs[index as usize].position(self.world, of, reader)
    }

    fn input(&self, index: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        self.inputs.inputs[index as usize].value(self.world, args, reader)
    }

    fn fetch(&self, index: u32, query: &Query<'_>, out: &mut Contexts) -> Filtered {
        self.inputs.fetchers[index as usize].fetch(self.world, query, out);
        Filtered::No
    }

    fn fetch_each(&self, index: u32, queries: Queries<'_>) {
        self.inputs.fetchers[index as usize].fetch_each(self.world, queries);
    }

    fn column(&self, index: u32) -> Option<Column<'_>> {
        self.inputs.inputs[index as usize].column(self.world)
    }

    fn row_ids(&self) -> Option<&[Entity]> {
        self.row_ids
    }

    fn unknowns(&self) -> Option<&Unknowns> {
        self.inputs.unknowns.as_deref()
    }

    fn row_index(&self) -> Option<&RowIndex> {
        let ids = self.row_ids?;
        let index = self.row_index.get_or_init(|| {
            let mut kept = self.inputs.row_index.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::make_mut(&mut kept).update(ids);
            kept.clone()
        });
        Some(index)
    }

    fn attributes(&self, index: u32, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        self.inputs.inputs[index as usize].attributes(self.world, of, reader, out);
    }

    fn relations(&self, index: u32, from: &[Entity], to: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        self.inputs.inputs[index as usize].relations(self.world, from, to, reader, out);
    }
}
