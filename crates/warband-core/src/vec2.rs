use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::math;

/// A position or direction on the ground, in the game's units. Written `[x, y]` in files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
#[repr(C)]
pub struct Vec2 {
    /// Along the first axis.
    pub x: f32,
    /// Along the second axis.
    pub y: f32,
}

impl Vec2 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0);
    /// A position that is not known.
    pub const MISSING: Self = Self::new(f32::NAN, f32::NAN);

    /// A vector from its parts.
    #[inline(always)]
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The unit vector at this angle from the x axis, in radians.
    pub fn from_angle(radians: f32) -> Self {
        Self::new(math::cos(radians), math::sin(radians))
    }

    /// The angle from the x axis, in radians, in `-π..=π`.
    pub fn angle(self) -> f32 {
        math::atan2(self.y, self.x)
    }

    /// Whether either part is NaN.
    #[inline(always)]
    pub fn is_missing(self) -> bool {
        self.x.is_nan() | self.y.is_nan()
    }

    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// The straight-line distance to `other`.
    #[inline(always)]
    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    /// The square of the distance, which orders alike and needs no root.
    #[inline(always)]
    pub fn distance_squared(self, other: Self) -> f32 {
        (self - other).dot(self - other)
    }

    /// The same direction at length 1, or zero for the zero vector.
    #[inline]
    pub fn normalized(self) -> Self {
        let length = self.length();
        if length == 0.0 { Self::ZERO } else { self / length }
    }

    /// This vector, shortened to `limit` if it is longer.
    #[inline]
    pub fn limited(self, limit: f32) -> Self {
        if self.dot(self) > limit * limit { self * (limit / self.length()) } else { self }
    }

    /// This vector turned a quarter turn, from the x axis towards the y axis.
    #[inline]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }
}

impl From<[f32; 2]> for Vec2 {
    #[inline(always)]
    fn from([x, y]: [f32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Vec2> for [f32; 2] {
    #[inline(always)]
    fn from(v: Vec2) -> Self {
        [v.x, v.y]
    }
}

impl Add for Vec2 {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Vec2 {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec2 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f32> for Vec2 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: f32) -> Self {
        Self::new(self.x * scale, self.y * scale)
    }
}

impl Div<f32> for Vec2 {
    type Output = Self;
    #[inline(always)]
    fn div(self, scale: f32) -> Self {
        Self::new(self.x / scale, self.y / scale)
    }
}

impl Neg for Vec2 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}
