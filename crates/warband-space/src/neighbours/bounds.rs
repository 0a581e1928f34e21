//! The box around some positions, and the grid that fits it.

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
        const LANES: usize = 8;
        let mut min = [f32::INFINITY; LANES];
        let mut max = [f32::NEG_INFINITY; LANES];
        let mut counts = [0_u32; LANES];
        let (fours, rest) = positions.as_chunks::<4>();
        let last = [std::array::from_fn(|at| rest.get(at).copied().unwrap_or(Vec2::MISSING))];
        for fours in [fours, &last] {
            for [a, b, c, d] in fours {
                for (lane, at) in [a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y].into_iter().enumerate() {
                    // This turns an infinity into NaN, which `min` and `max` then ignore.
                    let at = at * 0.0 + at;
                    (min[lane], max[lane]) = (math::min(at, min[lane]), math::max(at, max[lane]));
                    counts[lane] += u32::from(!at.is_nan());
                }
            }
        }
        let pair = |lanes: [f32; LANES], x: usize| Vec2::new(lanes[x], lanes[x + 1]);
        let lane = |x| Self { min: pair(min, x), max: pair(max, x), count: counts[x] as usize };
        (0..LANES).step_by(2).map(lane).fold(Self::default(), Self::union)
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: Vec2::new(math::min(self.min.x, other.min.x), math::min(self.min.y, other.min.y)),
            max: Vec2::new(math::max(self.max.x, other.max.x), math::max(self.max.y, other.max.y)),
            count: self.count + other.count,
        }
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
