use std::marker::PhantomData;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use warband_core::{Entity, GroundPlane, Type, Value, Vec2};

use crate::batch::plain_range;
use crate::row_owners::RowIndex;
use crate::{
    Column, Contexts, Filtered, Lane, Queries, Query, Reader, Signature, Source, Unknowns, Vocabulary, Word, World,
};

/// What an input's closure may return. `None` and NaN are missing values.
pub trait Datum: 'static {
    /// The type that expressions see.
    const TYPE: Type;

    /// The value that expressions see.
    fn value(self) -> Value;

    /// That value as a row of a batch holds it. As in a column, one part may be NaN and the other not.
    #[doc(hidden)]
    #[inline(always)]
    fn position(self) -> Vec2
    where
        Self: Sized,
    {
        self.value().position()
    }
}

/// What a column may hold.
pub trait ColumnItem: Datum + Copy {
    /// The slice as a column.
    #[doc(hidden)]
    fn column(items: &[Self]) -> Column<'_>;
}

macro_rules! data {
    ($($rust:ty => $ty:ident as $via:ty $(, $column:ident)?;)*) => {$(
        impl Datum for $rust {
            const TYPE: Type = Type::$ty;

            #[inline(always)]
            fn value(self) -> Value {
                Value::from(self as $via)
            }
        }

        $(impl ColumnItem for $rust {
            #[inline(always)]
            fn column(items: &[Self]) -> Column<'_> {
                Column::$column(items)
            }
        })?
    )*};
}

data! {
    f32 => Number as f32, Numbers;
    bool => Bool as bool, Bools;
    Entity => Id as Entity, Ids;
    f64 => Number as f32;
    i32 => Number as f32;
    u32 => Number as f32;
    usize => Number as f32;
}

impl Datum for Vec2 {
    const TYPE: Type = Type::Position;

    #[inline(always)]
    fn value(self) -> Value {
        self.into()
    }

    #[inline(always)]
    fn position(self) -> Vec2 {
        self
    }
}

impl ColumnItem for Vec2 {
    #[inline(always)]
    fn column(items: &[Self]) -> Column<'_> {
        Column::Positions(items)
    }
}

impl Datum for [f32; 2] {
    const TYPE: Type = Type::Position;

    #[inline(always)]
    fn value(self) -> Value {
        Vec2::from(self).into()
    }
}

impl<T: Datum> Datum for Option<T> {
    const TYPE: Type = T::TYPE;

    #[inline(always)]
    fn value(self) -> Value {
        self.map_or(Value::Missing, T::value)
    }
}

/// One input of a game. The loops over batches are compiled around the game's closure.
trait Input<W: World + ?Sized>: Send + Sync {
    fn value(&self, world: &W::View<'_>, args: &[Value], reader: &Reader<'_>) -> Value;

    #[inline(always)]
    fn attribute(&self, world: &W::View<'_>, of: Entity, reader: &Reader<'_>) -> Value {
        self.value(world, &[of.into()], reader)
    }

    fn number(&self, world: &W::View<'_>, of: Entity, reader: &Reader<'_>) -> f32 {
        self.attribute(world, of, reader).number()
    }

    fn id(&self, world: &W::View<'_>, of: Entity, reader: &Reader<'_>) -> Entity {
        self.attribute(world, of, reader).id()
    }

    fn position(&self, world: &W::View<'_>, of: Entity, reader: &Reader<'_>) -> Vec2 {
        self.attribute(world, of, reader).position()
    }

    fn column<'a>(&self, _: &'a W::View<'_>) -> Option<Column<'a>> {
        None
    }

    fn attributes(&self, world: &W::View<'_>, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        out.fill(of.iter().map(|&entity| self.attribute(world, entity, reader)));
    }

    fn relations(&self, world: &W::View<'_>, from: &[Entity], to: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        out.fill(from.iter().zip(to).map(|(&from, &to)| self.value(world, &[Value::Id(from), Value::Id(to)], reader)));
    }
}

struct ComputedInput<F>(F);

impl<W: World + ?Sized, F: Fn(&W::View<'_>, &[Value]) -> Value + Send + Sync> Input<W> for ComputedInput<F> {
    #[inline(always)]
    fn value(&self, world: &W::View<'_>, args: &[Value], _: &Reader<'_>) -> Value {
        self.0(world, args)
    }
}

struct AttributeInput<F>(F);

impl<W: World + ?Sized, T: Datum, F: Fn(&W::View<'_>, Entity) -> T + Send + Sync> Input<W> for AttributeInput<F> {
    #[inline(always)]
    fn value(&self, world: &W::View<'_>, args: &[Value], _: &Reader<'_>) -> Value {
        let of = args[0].id();
        of.is_games().then(|| self.0(world, of)).value()
    }

    fn attributes(&self, world: &W::View<'_>, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        #[inline(always)]
        fn fill<R>(of: &[Entity], rows: &mut [R], plain: impl Fn(Entity) -> R, any: impl Fn(Entity) -> R) {
            // A loop over a range of ids reads no list, and lets the compiler check the game's bounds once.
            if let Some(indices) = plain_range(of) {
                return rows.iter_mut().zip(indices).for_each(|(row, index)| *row = plain(Entity(index.into())));
            }
            let (fours, rest) = of.as_chunks::<4>();
            let (four_rows, other_rows) = rows[..of.len()].as_chunks_mut::<4>();
            for (rows, &[a, b, c, d]) in four_rows.iter_mut().zip(fours) {
                // If the ids are plain indices, little but the game's own code is left in the loop.
                if u32::try_from(a.0 | b.0 | c.0 | d.0).is_ok() {
                    let plain = |id: Entity| plain(Entity((id.0 as u32).into()));
                    *rows = [plain(a), plain(b), plain(c), plain(d)];
                } else {
                    rows.iter_mut().zip([a, b, c, d]).for_each(|(row, id)| *row = any(id));
                }
            }
            other_rows.iter_mut().zip(rest).for_each(|(row, &id)| *row = any(id));
        }
        let any = |entity| Input::<W>::attribute(self, world, entity, reader);
        match (out, T::TYPE) {
            (Lane::Numbers(rows), Type::Number | Type::Bool) => {
                fill(of, rows, |entity| self.0(world, entity).value().number(), |entity| any(entity).number());
            }
            (Lane::Ids(rows), Type::Id) => {
                fill(of, rows, |entity| self.0(world, entity).value().id(), |entity| any(entity).id());
            }
            (Lane::Positions(rows), Type::Position) => {
                fill(of, rows, |entity| self.0(world, entity).position(), |entity| any(entity).position());
            }
            (out, _) => out.fill(std::iter::repeat(Value::Missing)),
        }
    }
}

struct ColumnInput<F, T>(F, PhantomData<fn() -> T>);

impl<W, F, T> Input<W> for ColumnInput<F, T>
where
    W: World + ?Sized,
    F: for<'a> Fn(&'a W::View<'_>) -> &'a [T] + Send + Sync,
    T: ColumnItem,
{
    #[inline(always)]
    fn value(&self, world: &W::View<'_>, args: &[Value], reader: &Reader<'_>) -> Value {
        self.0(world).get(reader.row(args[0].id())).copied().value()
    }

    fn column<'a>(&self, world: &'a W::View<'_>) -> Option<Column<'a>> {
        Some(T::column(self.0(world)))
    }

    fn attributes(&self, world: &W::View<'_>, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        let column = self.0(world);
        out.fill(reader.rows(of).map(|row| column.get(row).copied().value()));
    }
}

struct VectorInput<F, V>(F, GroundPlane, PhantomData<fn() -> V>);

impl<W, F, V> Input<W> for VectorInput<F, V>
where
    W: World + ?Sized,
    F: for<'a> Fn(&'a W::View<'_>) -> &'a [V] + Send + Sync,
    V: Copy + Into<[f32; 3]>,
{
    #[inline(always)]
    fn value(&self, world: &W::View<'_>, args: &[Value], reader: &Reader<'_>) -> Value {
        self.0(world).get(reader.row(args[0].id())).map(|&vector| self.1.project(vector)).into()
    }

    fn attributes(&self, world: &W::View<'_>, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        let column = self.0(world);
        out.fill(reader.rows(of).map(|row| column.get(row).map(|&vector| self.1.project(vector)).into()));
    }
}

/// One ContextFetcher of a game. The loop over many agents is compiled around the game's closure.
trait Fetcher<W: World + ?Sized>: Send + Sync {
    fn fetch(&self, world: &W::View<'_>, query: &Query<'_>, out: &mut Contexts);

    fn fetch_each(&self, world: &W::View<'_>, queries: Queries<'_>) {
        queries.answer(|query, out| self.fetch(world, query, out));
    }
}

struct ClosureFetcher<F>(F);

impl<W: World + ?Sized, F: Fn(&W::View<'_>, Entity, &Query<'_>, &mut Contexts) + Send + Sync> Fetcher<W>
    for ClosureFetcher<F>
{
    #[inline(always)]
    fn fetch(&self, world: &W::View<'_>, query: &Query<'_>, out: &mut Contexts) {
        if query.agent().is_games() {
            out.with_existing_hidden(|out| self.0(world, query.agent(), query, out));
        }
    }
}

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
