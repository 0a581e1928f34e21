//! Components as the engine reads them: gathered into columns once a tick, so that scoring runs over plain arrays.

use bevy_ecs::prelude::*;
use warband::{Borrowed, Lend, Type, Value, Vec2};

use crate::Id;
use crate::ids::IdMap;

/// What a Bevy game offers its specs. Its closures are given a [`View`].
pub type Registry = warband::Registry<Borrowed<View<'static>>>;

/// What the engine sees of a Bevy world.
pub struct View<'w> {
    /// The world, without the [`Warband`](crate::Warband) resource during a tick.
    pub world: &'w World,
    pub(crate) ids: &'w IdMap,
    pub(crate) columns: &'w [InputColumn],
}

impl Lend for View<'static> {
    type View<'w> = View<'w>;
}

impl<'w> View<'w> {
    /// The entity that has an id.
    pub fn entity(&self, id: Id) -> Option<Entity> {
        self.ids.entity(id)
    }

    /// The id that an entity has.
    pub fn id(&self, entity: Entity) -> Option<Id> {
        self.ids.id(entity)
    }

    /// A component of the entity that has an id.
    pub fn get<C: Component>(&self, id: Id) -> Option<&'w C> {
        self.world.get(self.entity(id)?)
    }
}

/// What an input may be: a number, a `bool`, a position as `[f32; 2]`, an `Entity`, a name as `&'static str`, or an
/// `Option` of one.
pub trait Datum: 'static {
    #[doc(hidden)]
    const TYPE: Type;

    #[doc(hidden)]
    fn value(self, ids: &IdMap) -> Value;
}

macro_rules! data {
    ($($($rust:ty),+ => $ty:ident, |$it:ident, $ids:pat_param| $value:expr;)*) => {$($(
        impl Datum for $rust {
            const TYPE: Type = Type::$ty;

            #[inline(always)]
            fn value(self, $ids: &IdMap) -> Value {
                let $it = self;
                $value.into()
            }
        }
    )+)*};
}

data! {
    f32 => Number, |number, _| number;
    f64, u8, u16, u32, usize, i8, i16, i32 => Number, |number, _| number as f32;
    bool => Bool, |holds, _| holds;
    [f32; 2], Vec2 => Position, |position, _| Into::<Vec2>::into(position);
    Entity => Id, |entity, ids| ids.id(entity);
    Id => Id, |id, _| id;
    &'static str => Id, |name, _| Id::named(name);
}

impl<T: Datum> Datum for Option<T> {
    const TYPE: Type = T::TYPE;

    #[inline(always)]
    fn value(self, ids: &IdMap) -> Value {
        self.map_or(Value::Missing, |datum| datum.value(ids))
    }
}

/// One input's value for every entity. Only the list of its type is used. Booleans are stored as numbers, so that NaN
/// can mean missing.
#[derive(Clone, Default)]
pub(crate) struct InputColumn {
    numbers: Vec<f32>,
    ids: Vec<Id>,
    positions: Vec<Vec2>,
}

impl InputColumn {
    pub(crate) fn register(registry: &mut Registry, name: &str, of: Type, index: usize) {
        match of {
            Type::Number => registry.column(name, move |view| &view.columns[index].numbers),
            Type::Id => registry.column(name, move |view| &view.columns[index].ids),
            Type::Position => registry.column(name, move |view| &view.columns[index].positions),
            Type::Bool => registry.attribute(name, move |view, id| {
                let number = view.columns[index].numbers.get(view.ids.row(id)?)?;
                (!number.is_nan()).then_some(*number != 0.0)
            }),
        }
    }

    /// Refills the whole column. That costs about as much as change detection would, and removals need no tracking.
    #[inline(always)]
    pub(crate) fn gather<T: Datum>(&mut self, ids: &IdMap, default: Value, data: impl Iterator<Item = (Id, T)>) {
        let values = data.filter_map(|(id, datum)| Some((ids.row(id)?, datum.value(ids))));
        let rows = ids.row_ids().len();
        match T::TYPE {
            Type::Number | Type::Bool => scatter(&mut self.numbers, rows, default, values, Value::number),
            Type::Id => scatter(&mut self.ids, rows, default, values, Value::id),
            Type::Position => scatter(&mut self.positions, rows, default, values, Value::position),
        }
    }
}

#[inline(always)]
fn scatter<T: Copy>(
    column: &mut Vec<T>,
    rows: usize,
    default: Value,
    values: impl Iterator<Item = (usize, Value)>,
    convert: impl Fn(Value) -> T,
) {
    column.clear();
    column.resize(rows, convert(default));
    let column = column.as_mut_slice();
    values.for_each(|(row, value)| {
        if let Some(cell) = column.get_mut(row) {
            *cell = convert(value);
        }
    });
}

/// Registers an input that belongs to the world and not to an entity.
pub(crate) fn register_global<T: Datum>(
    registry: &mut Registry,
    name: &str,
    read: impl Fn(&World) -> Option<T> + Send + Sync + 'static,
) {
    let value = move |view: &View<'_>| read(view.world).value(view.ids);
    match T::TYPE {
        Type::Number => registry.input(name, move |view, _| value(view).number()),
        Type::Bool => registry.input(name, move |view, _| value(view).some().map(Value::holds)),
        Type::Id => registry.input(name, move |view, _| value(view).id()),
        Type::Position => registry.input(name, move |view, _| value(view).position()),
    };
}
