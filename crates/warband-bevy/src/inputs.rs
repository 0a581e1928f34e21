//! Components as the engine reads them: gathered into columns once a tick, so that scoring runs over plain arrays.

use bevy_ecs::prelude::*;
use warband::{Borrowed, Lend, Type, Value, Vec2};

use crate::Id;
use crate::ids::Ids;

/// What a Bevy game offers its specs. Its closures are given a [`View`].
pub type Registry = warband::Registry<Borrowed<View<'static>>>;

/// What the engine sees of a Bevy world.
pub struct View<'w> {
    /// The world, without the [`Warband`](crate::Warband) resource during a tick.
    pub world: &'w World,
    pub(crate) ids: &'w Ids,
    pub(crate) columns: &'w [Column],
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

    /// An id can outlive its entity, in a variable for example, and must not then read the row's next holder.
    #[inline(always)]
    fn cell<T: Copy>(&self, column: &[T], id: Id) -> Option<T> {
        column.get(id.index()).copied().filter(|_| self.ids.is_held(id))
    }
}

/// What an input may be: a number, a `bool`, a position as `[f32; 2]`, an `Entity`, a name as `&'static str`, or an
/// `Option` of one.
pub trait Datum: 'static {
    #[doc(hidden)]
    const TYPE: Type;

    #[doc(hidden)]
    fn value(self, ids: &Ids) -> Value;
}

macro_rules! data {
    ($($($rust:ty),+ => $ty:ident, |$it:ident, $ids:pat_param| $value:expr;)*) => {$($(
        impl Datum for $rust {
            const TYPE: Type = Type::$ty;

            #[inline(always)]
            fn value(self, $ids: &Ids) -> Value {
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
    fn value(self, ids: &Ids) -> Value {
        self.map_or(Value::Missing, |datum| datum.value(ids))
    }
}

/// One input of every entity, in the list for its type. Booleans are numbers, so that they can be missing.
#[derive(Clone, Default)]
pub(crate) struct Column {
    numbers: Vec<f32>,
    ids: Vec<Id>,
    positions: Vec<Vec2>,
}

impl Column {
    pub(crate) fn register(registry: &mut Registry, name: &str, of: Type, index: usize) {
        let number = move |view: &View<'_>, id| view.cell(&view.columns[index].numbers, id);
        match of {
            Type::Number => registry.attribute(name, number),
            Type::Id => registry.attribute(name, move |view, id| view.cell(&view.columns[index].ids, id)),
            Type::Position => registry.attribute(name, move |view, id| view.cell(&view.columns[index].positions, id)),
            Type::Bool => {
                registry.attribute(name, move |view, id| number(view, id).filter(|it| !it.is_nan()).map(|it| it != 0.0))
            }
        }
    }

    /// Reading everyone costs about what asking who has changed would, and needs no watch on removals.
    #[inline(always)]
    pub(crate) fn gather<T: Datum>(&mut self, ids: &Ids, otherwise: Value, data: impl Iterator<Item = (Id, T)>) {
        let values = data.map(|(id, datum)| (id.index(), datum.value(ids)));
        match T::TYPE {
            Type::Number | Type::Bool => scatter(&mut self.numbers, ids.rows(), otherwise, values, Value::number),
            Type::Id => scatter(&mut self.ids, ids.rows(), otherwise, values, Value::id),
            Type::Position => scatter(&mut self.positions, ids.rows(), otherwise, values, Value::position),
        }
    }
}

#[inline(always)]
fn scatter<T: Copy>(
    column: &mut Vec<T>,
    rows: usize,
    otherwise: Value,
    values: impl Iterator<Item = (usize, Value)>,
    convert: impl Fn(Value) -> T,
) {
    column.clear();
    column.resize(rows, convert(otherwise));
    let column = column.as_mut_slice();
    values.for_each(|(row, value)| {
        if let Some(cell) = column.get_mut(row) {
            *cell = convert(value);
        }
    });
}

/// Registers an input that is no entity's.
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
