//! The ground that a thing covers.

use serde::{Deserialize, Serialize};

use crate::Vec2;

/// The box on the ground that a thing covers, with its sides along the axes. A thing with no size is a point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    /// Its middle.
    pub centre: Vec2,
    /// Half its width and half its height, each from 0.
    pub half_size: Vec2,
}

impl Footprint {
    /// A box of this width and height. A side that is missing or negative counts as 0.
    #[inline(always)]
    pub fn new(centre: Vec2, size: Vec2) -> Self {
        let half = |side: f32| if side > 0.0 { side * 0.5 } else { 0.0 };
        Self { centre, half_size: Vec2::new(half(size.x), half(size.y)) }
    }

    /// Whether it is larger than a point.
    #[inline(always)]
    pub fn has_size(self) -> bool {
        self.half_size != Vec2::ZERO
    }

    /// The shortest vector from this box to `other`. It is zero if they touch, and missing if either is.
    #[inline(always)]
    pub fn offset_to(self, other: impl Into<Self>) -> Vec2 {
        let other = other.into();
        let between = other.centre - self.centre;
        let covered = self.half_size + other.half_size;
        let gap = |between: f32, covered: f32| {
            if between.abs() < covered { 0.0 } else { between - covered.copysign(between) }
        };
        Vec2::new(gap(between.x, covered.x), gap(between.y, covered.y))
    }

    /// The distance from edge to edge. For two points it is [`Vec2::distance`], to the bit.
    #[inline(always)]
    pub fn distance(self, other: impl Into<Self>) -> f32 {
        self.offset_to(other).length()
    }

    /// The square of the distance, which orders alike and needs no root.
    #[inline(always)]
    pub fn distance_squared(self, other: impl Into<Self>) -> f32 {
        let offset = self.offset_to(other);
        offset.dot(offset)
    }

    /// The box that the middle of `body` is in when the two touch. Its distance from that middle is theirs.
    #[inline(always)]
    #[must_use]
    pub fn grown_by(self, body: Self) -> Self {
        Self { half_size: self.half_size + body.half_size, ..self }
    }
}

impl From<Vec2> for Footprint {
    #[inline(always)]
    fn from(centre: Vec2) -> Self {
        Self { centre, half_size: Vec2::ZERO }
    }
}
