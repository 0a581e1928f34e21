//! Each form of a game's closure, with the loops that are compiled around it.

use std::marker::PhantomData;

use warband_core::{Entity, GroundPlane, Type, Value, Vec2};

use super::{ColumnItem, Datum};
use crate::batch::plain_range;
use crate::{Column, Contexts, Lane, Queries, Query, Reader, World};

/// One input of a game. The loops over batches are compiled around the game's closure.
pub(super) trait Input<W: World + ?Sized>: Send + Sync {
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

pub(super) struct ComputedInput<F>(pub(super) F);

impl<W: World + ?Sized, F: Fn(&W::View<'_>, &[Value]) -> Value + Send + Sync> Input<W> for ComputedInput<F> {
    #[inline(always)]
    fn value(&self, world: &W::View<'_>, args: &[Value], _: &Reader<'_>) -> Value {
        self.0(world, args)
    }
}

pub(super) struct AttributeInput<F>(pub(super) F);

impl<W: World + ?Sized, T: Datum, F: Fn(&W::View<'_>, Entity) -> T + Send + Sync> Input<W> for AttributeInput<F> {
    #[inline(always)]
    fn value(&self, world: &W::View<'_>, args: &[Value], _: &Reader<'_>) -> Value {
        let of = args[0].id();
        of.is_games().then(|| self.0(world, of)).value()
    }

    fn number(&self, world: &W::View<'_>, of: Entity, _: &Reader<'_>) -> f32 {
        if of.is_games() { self.0(world, of).number() } else { f32::NAN }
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
                fill(of, rows, |entity| self.0(world, entity).number(), |entity| any(entity).number());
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

pub(super) struct ColumnInput<F, T>(pub(super) F, pub(super) PhantomData<fn() -> T>);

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

pub(super) struct VectorInput<F, V>(pub(super) F, pub(super) GroundPlane, pub(super) PhantomData<fn() -> V>);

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
pub(super) trait Fetcher<W: World + ?Sized>: Send + Sync {
    fn fetch(&self, world: &W::View<'_>, query: &Query<'_>, out: &mut Contexts);

    fn fetch_each(&self, world: &W::View<'_>, queries: Queries<'_>) {
        queries.answer(|query, out| self.fetch(world, query, out));
    }
}

pub(super) struct ClosureFetcher<F>(pub(super) F);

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
