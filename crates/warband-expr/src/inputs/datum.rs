//! The Rust types that a game's inputs may have.

use warband_core::{Entity, Type, Value, Vec2};

use crate::Column;

/// What an input's closure may return. `None` and NaN are missing values.
pub trait Datum: 'static {
    /// The type that expressions see.
    const TYPE: Type;

    /// The value that expressions see.
    fn value(self) -> Value;

    /// That value as a number, which may be any NaN if it is missing.
    #[doc(hidden)]
    #[inline(always)]
    fn number(self) -> f32
    where
        Self: Sized,
    {
        self.value().number()
    }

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
    bool => Bool as bool, Bools;
    Entity => Id as Entity, Ids;
    f64 => Number as f32;
    i32 => Number as f32;
    u32 => Number as f32;
    usize => Number as f32;
}

impl Datum for f32 {
    const TYPE: Type = Type::Number;

    #[inline(always)]
    fn value(self) -> Value {
        self.into()
    }

    #[inline(always)]
    fn number(self) -> f32 {
        self
    }
}

impl ColumnItem for f32 {
    #[inline(always)]
    fn column(items: &[Self]) -> Column<'_> {
        Column::Numbers(items)
    }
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
