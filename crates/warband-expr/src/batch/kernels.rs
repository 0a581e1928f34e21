//! The loops of batch evaluation. Each picks its operator first, and is compiled for every width of vector.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u64x4};
use warband_core::{Entity, Footprint, Vec2};

use super::Rows;
use super::lanes::LaneView;
use crate::operator::choose as pick;
use crate::{Binary, Builtin, Column, Lane, Unary};

/// Runs `$body` with `$operator` made a constant, so that the loop in it has no branch.
macro_rules! with_constant {
    ($operator:ident: $ty:ident [$($variant:ident)*] => $body:expr) => {
        match $operator {
            $($ty::$variant => {
                let $operator = $ty::$variant;
                $body
            })*
        }
    };
}

#[inline(always)]
fn map2<A: Copy, B: Copy, T>(a: &[A], b: &[B], out: &mut [T], result: impl Fn(A, B) -> T) {
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = result(a, b);
    }
}

#[inline(always)]
fn map<A: Copy, T>(a: &[A], out: &mut [T], result: impl Fn(A) -> T) {
    map2(a, a, out, |a, _| result(a));
}

/// The index of the first entity, if each of the others has the next, and the bitwise or of their ids.
#[inline]
fn consecutive(level: Level, entities: &[Entity]) -> Option<(usize, Entity)> {
    let first = entities.first()?.index();
    if entities.last()?.index().wrapping_sub(first) != entities.len() - 1 {
        return None;
    }
    let (differences, all) = dispatch!(level, _ => {
        let each = entities.iter().zip(first as u64..);
        each.fold((0, 0), |(differences, all), (entity, expected)| (differences | (entity.0 ^ expected), all | entity.0))
    });
    (differences as u32 == 0 && Entity(all).is_indexable()).then_some((first, Entity(all)))
}

/// The index of the first entity, if each of the others has the next.
#[inline]
pub(super) fn first_of_consecutive(level: Level, entities: &[Entity]) -> Option<usize> {
    consecutive(level, entities).map(|(first, _)| first)
}

/// The ids as a range, if they are one and have no bits but their indices.
#[inline(never)]
pub(crate) fn plain_range(entities: &[Entity]) -> Option<Range<u32>> {
    let (first, all) = consecutive(Level::new(), entities)?;
    u32::try_from(all.0).ok().and(Some(first as u32..u32::try_from(first + entities.len()).ok()?))
}

pub(super) fn copy(numbers: &[f32], out: Lane<'_>) {
    match out {
        Lane::Numbers(out) => out.copy_from_slice(numbers),
        other => other.fill(numbers.iter().map(|&number| number.into())),
    }
}

pub(super) fn read_column(column: Column<'_>, of: &[Entity], out: Lane<'_>) {
    match (column, out) {
        (Column::Numbers(column), Lane::Numbers(out)) => gather(column, of, out, f32::NAN),
        (Column::Ids(column), Lane::Ids(out)) => gather(column, of, out, Entity::NONE),
        (Column::Positions(column), Lane::Positions(out)) => gather(column, of, out, Vec2::MISSING),
        (Column::Bools(column), Lane::Numbers(out)) => {
            map(of, out, |entity| column.get(entity.index()).map_or(f32::NAN, |&holds| holds.into()));
        }
        (_, out) => out.fill(of.iter().map(|&entity| column.get(entity))),
    }
}

/// Copies each entity's item of `column` to `out`, or `missing` if it has none.
#[inline]
fn gather<T: Copy>(column: &[T], of: &[Entity], out: &mut [T], missing: T) {
    if let Some(run) = first_of_consecutive(Level::new(), of).and_then(|first| column.get(first..)?.get(..of.len())) {
        return out[..of.len()].copy_from_slice(run);
    }
    let gather_checked = |of: &[Entity], out: &mut [T]| {
        of.iter().zip(out).for_each(|(entity, out)| *out = *column.get(entity.index()).unwrap_or(&missing));
    };
    let ((eights, rest), (out_eights, out_rest)) = (of.as_chunks::<8>(), out[..of.len()].as_chunks_mut::<8>());
    for (of, out) in eights.iter().zip(out_eights) {
        // An id that is its own index, as most are, takes one comparison.
        let plain = |entity: &Entity| column.get(usize::try_from(entity.0).ok()?);
        if of.iter().zip(&mut *out).try_for_each(|(entity, out)| plain(entity).map(|&item| *out = item)).is_none() {
            gather_checked(of, out);
        }
    }
    gather_checked(rest, out_rest);
}

/// Calls `write` with each agent's item and the index of every eighth of its rows. It may write eight rows from there,
/// since the next agent overwrites any that are its own.
#[inline(always)]
fn in_eights<T: Copy>(each: &[T], ends: &[u32], mut write: impl FnMut(T, usize)) {
    let mut at = 0;
    for (&item, &end) in each.iter().zip(ends) {
        while at < end as usize {
            write(item, at);
            at += 8;
        }
        at = end as usize;
    }
}

/// Repeats each agent's value for each of its contexts.
pub(super) fn broadcast(level: Level, each: LaneView<'_>, ends: &[u32], out: Lane<'_>) {
    #[inline(always)]
    fn items<T: Copy>(each: &[T], ends: &[u32], out: &mut [T]) {
        in_eights(
            each,
            ends,
            #[inline(always)]
            move |item, at| match out[at..].first_chunk_mut::<8>() {
                Some(vector) => *vector = [item; 8],
                None => out[at..].fill(item),
            },
        );
    }
    dispatch!(level, _ => match out {
        Lane::Numbers(out) => items(each.numbers(), ends, out),
        Lane::Ids(out) => items(each.ids(), ends, out),
        Lane::Positions(out) => items(each.positions(), ends, out),
    });
}

pub(super) fn unary(level: Level, operator: Unary, x: LaneView<'_>, out: Lane<'_>) {
    let Lane::Numbers(out) = out else { return };
    dispatch!(level, _ => with_constant!(operator: Unary [Negate Not Abs Floor Ceil Round Sqrt Sin Cos Count] => {
        map(x.numbers(), out, #[inline(always)] |x| operator.apply(x));
    }));
}

pub(super) fn binary(level: Level, operator: Binary, a: LaneView<'_>, b: LaneView<'_>, out: Lane<'_>) {
    let Lane::Numbers(out) = out else { return };
    dispatch!(level, _ => with_constant!(
        operator: Binary [Add Subtract Multiply Divide Modulo Power Min Max Less LessOrEqual Equal And Or] => {
            map2(a.numbers(), b.numbers(), out, #[inline(always)] |a, b| operator.apply(a, b));
        }
    ));
}

pub(super) fn distance(level: Level, a: LaneView<'_>, b: LaneView<'_>, out: Lane<'_>) {
    let Lane::Numbers(out) = out else { return };
    dispatch!(level, _ => map2(a.positions(), b.positions(), out, Vec2::distance));
}

pub(super) fn distance_between_edges(level: Level, views: [LaneView<'_>; 4], out: Lane<'_>) {
    let Lane::Numbers(out) = out else { return };
    let [from, from_size, to, to_size] = views.map(|view| &view.positions()[..out.len()]);
    dispatch!(level, _ => for (row, out) in out.iter_mut().enumerate() {
        *out = Footprint::new(from[row], from_size[row]).distance(Footprint::new(to[row], to_size[row]));
    });
}

/// The distance from each agent's position to each of its targets. Reading the column in the same loop hides the time
/// that the roots take.
pub(super) fn distance_to_targets(level: Level, each: LaneView<'_>, rows: Rows<'_>, column: &[Vec2], out: Lane<'_>) {
    let Lane::Numbers(out) = out else { return };
    dispatch!(level, simd => {
        let (targets, column, out) = (rows.context_targets(), column, out);
        let position = move |target: Entity| *column.get(target.index()).unwrap_or(&Vec2::MISSING);
        in_eights(each.positions(), rows.ends(), #[inline(always)] move |from, at| {
            let (Some(eight), Some(out)) = (targets[at..].first_chunk::<8>(), out[at..].first_chunk_mut()) else {
                return map(&targets[at..], &mut out[at..], |target| from.distance(position(target)));
            };
            if eight.iter().all(|target| target.0 < column.len() as u64) {
                distances(simd, from, #[inline(always)] |lane| column[eight[lane].0 as usize]).store_array(out);
            } else {
                distances(simd, from, #[inline(always)] |lane| position(eight[lane])).store_array(out);
            }
        });
    });
}

/// The distance from each agent's position to those that `xs` and `ys` have in its rows.
pub(super) fn distance_to_coordinates(
    level: Level,
    each: LaneView<'_>,
    ends: &[u32],
    [xs, ys]: [&[f32]; 2],
    out: Lane<'_>,
) {
    let Lane::Numbers(out) = out else { return };
    dispatch!(level, simd => {
        let (xs, ys, out) = (xs, &ys[..xs.len()], out);
        in_eights(each.positions(), ends, #[inline(always)] move |from, at| {
            let across = f32x8::from_slice(simd, &xs[at..at + 8]) - from.x;
            let down = f32x8::from_slice(simd, &ys[at..at + 8]) - from.y;
            let distances = (across * across + down * down).sqrt();
            match out.get_mut(at..at + 8) {
                Some(vector) => distances.store_slice(vector),
                None => write_tail(distances.to_array(), &mut out[at..]),
            }
        });
    });
}

#[cold]
#[inline(never)]
fn write_tail(eight: [f32; 8], out: &mut [f32]) {
    map(&eight, out, |number| number);
}

/// [`Vec2::distance`] to eight positions.
#[inline(always)]
fn distances<S: Simd>(simd: S, from: Vec2, to: impl Fn(usize) -> Vec2) -> f32x8<S> {
    let from = interleaved(simd, [from; 4]);
    let first = from - interleaved(simd, [to(0), to(1), to(2), to(3)]);
    let second = from - interleaved(simd, [to(4), to(5), to(6), to(7)]);
    let (across, down) = (first * first).deinterleave(second * second);
    (across + down).sqrt()
}

/// The coordinates of four positions. Each position is loaded as one 64-bit lane.
#[inline(always)]
fn interleaved<S: Simd>(simd: S, at: [Vec2; 4]) -> f32x8<S> {
    let whole = |at: Vec2| u64::from(at.x.to_bits()) | u64::from(at.y.to_bits()) << 32;
    u64x4::load_array(simd, [whole(at[0]), whole(at[1]), whole(at[2]), whole(at[3])]).bitcast()
}

pub(super) fn builtin(builtin: Builtin, a: LaneView<'_>, b: LaneView<'_>, out: Lane<'_>) {
    let rows = 0..out.len();
    with_constant!(builtin: Builtin [Exists Same Point X Y Plus Minus Scale Shrink Length Unit Dot Rotate Angle] => {
        out.fill(rows.map(|row| builtin.apply(a.get(row), b.get(row))));
    });
}

pub(super) fn choose(level: Level, [test, then, otherwise]: [LaneView<'_>; 3], out: Lane<'_>) {
    let test = test.numbers();
    match out {
        Lane::Numbers(out) => dispatch!(level, _ => {
            for (((out, &test), &then), &otherwise) in out.iter_mut().zip(test).zip(then.numbers()).zip(otherwise.numbers()) {
                *out = pick(test, then, otherwise).unwrap_or(f32::NAN);
            }
        }),
        other => other.fill(
            test.iter().enumerate().map(|(row, &test)| pick(test, then, otherwise).map(|side| side.get(row)).into()),
        ),
    }
}

pub(super) fn default(level: Level, a: LaneView<'_>, b: LaneView<'_>, out: Lane<'_>) {
    let rows = 0..out.len();
    match out {
        Lane::Numbers(out) => {
            dispatch!(level, _ => map2(a.numbers(), b.numbers(), out, |a, b| if a.is_nan() { b } else { a }))
        }
        other => other.fill(rows.map(|row| a.get(row).some().unwrap_or_else(|| b.get(row)))),
    }
}
