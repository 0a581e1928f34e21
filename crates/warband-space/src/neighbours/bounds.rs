//! The box around some positions, and the grid that fits it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16, i32x16};
use warband_core::{Vec2, math};

use super::GridAxis;

/// The entries that a bucket holds on average.
const LOAD: f64 = 4.0;

/// The range of the finite coordinates along each axis, and how many positions have a finite `x`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    min: Vec2,
    max: Vec2,
    count: usize,
}

impl Default for Bounds {
    fn default() -> Self {
        let far = Vec2::new(f32::INFINITY, f32::INFINITY);
        Self { min: far, max: -far, count: 0 }
    }
}

impl Bounds {
    pub(super) fn of(positions: &[Vec2]) -> Self {
        dispatch!(Level::new(), simd => Self::of_with(simd, positions))
    }

    #[inline(always)]
    fn of_with<S: Simd>(simd: S, positions: &[Vec2]) -> Self {
        let mut min = f32x16::splat(simd, f32::INFINITY);
        let mut max = -min;
        let mut counts = i32x16::splat(simd, 0);
        let (eights, rest) = positions.as_chunks::<8>();
        let last = [std::array::from_fn(|at| rest.get(at).copied().unwrap_or(Vec2::MISSING))];
        for eights in [eights, &last] {
            for eight in eights {
                let mut lanes = [0.0; 16];
                for (lanes, at) in lanes.as_chunks_mut().0.iter_mut().zip(eight) {
                    *lanes = [at.x, at.y];
                }
                let at = f32x16::load_array(simd, lanes);
                let is_finite = at.is_finite();
                min = (is_finite & at.simd_lt(min)).select(at, min);
                max = (is_finite & at.simd_gt(max)).select(at, max);
                counts -= is_finite.to_vector();
            }
        }
        let mut all = Self::default();
        for x in (0..16).step_by(2) {
            let (min, max) = (Vec2::new(min[x], min[x + 1]), Vec2::new(max[x], max[x + 1]));
            all = all.union(Self { min, max, count: counts[x] as usize });
        }
        all
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: Vec2::new(math::min(self.min.x, other.min.x), math::min(self.min.y, other.min.y)),
            max: Vec2::new(math::max(self.max.x, other.max.x), math::max(self.max.y, other.max.y)),
            count: self.count + other.count,
        }
    }

    /// Wider by at most a thirty-second at each end, and the same for as long as things only move about within it.
    pub(super) fn rounded(self) -> Self {
        const EXPONENT: u64 = 0x7FF << 52;
        let widen = |min: f32, max: f32| {
            let step = f64::from_bits((f64::from(max) - f64::from(min)).to_bits() & EXPONENT) / 32.0;
            let wider = [(f64::from(min) / step).floor(), (f64::from(max) / step).ceil()].map(|it| (it * step) as f32);
            if min < max && wider.iter().all(|it| it.is_finite()) { wider } else { [min, max] }
        };
        let ([left, right], [top, bottom]) = (widen(self.min.x, self.max.x), widen(self.min.y, self.max.y));
        Self { min: Vec2::new(left, top), max: Vec2::new(right, bottom), ..self }
    }

    /// Axes whose buckets are about square, or `None` if there are no positions.
    pub(super) fn axes(self) -> Option<(GridAxis, GridAxis)> {
        let Self { min, max, count } = self;
        let span = |min: f32, max: f32| f64::from(max) - f64::from(min);
        let buckets = count as f64 / LOAD;
        let axis = |min, max, other_span: f64| {
            let span = span(min, max);
            let slices = ((buckets * span / other_span).sqrt() as u32).min(buckets as u32).max(1);
            let per_unit = if span > 0.0 { f64::from(slices) / span } else { 0.0 };
            GridAxis { min, max, slices, per_unit, width: span / f64::from(slices) }
        };
        (min.x <= max.x && min.y <= max.y)
            .then(|| (axis(min.x, max.x, span(min.y, max.y)), axis(min.y, max.y, span(min.x, max.x))))
    }
}
