//! From a raw input to a factor: marks, curve, inversion, floor and compensation.

use warband_core::math;

use crate::curve::{CompiledCurve, CurveShape};

/// The range of an input that matters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Marks {
    pub(crate) lo: f32,
    pub(crate) hi: f32,
    /// The reciprocal of the range, rounded so that `hi` scales to 1.
    pub(crate) scale: f32,
}

impl Marks {
    pub(crate) const UNIT: Self = Self { lo: 0.0, hi: 1.0, scale: 1.0 };

    /// The marks, unless they are out of order, or too near or far apart for an `f32`.
    pub(crate) fn new(lo: f32, hi: f32) -> Option<Self> {
        let range = hi - lo;
        let scale = 1.0 / (hi - lo);
        let scale = if range * scale < 1.0 { scale.next_up() } else { scale };
        (lo < hi && scale.is_normal()).then_some(Self { lo, hi, scale })
    }

    /// How far `input` is from `lo` to `hi`, in 0..=1. NaN stays NaN.
    #[inline(always)]
    pub(crate) fn scaled(self, input: f32) -> f32 {
        math::clamp((input - self.lo) * self.scale, 0.0, 1.0)
    }

    /// Like [`scaled`](Self::scaled), but correctly rounded, so that 30 of 100 reaches a step at 0.3. Lines and
    /// parabolas have no such edges, so they use the faster multiplication.
    #[inline(always)]
    fn divided(self, input: f32) -> f32 {
        math::clamp((input - self.lo) / (self.hi - self.lo), 0.0, 1.0)
    }
}

/// Everything that turns a consideration's raw input into its factor.
#[derive(Clone, Debug)]
pub(crate) struct Response {
    pub(crate) marks: Marks,
    pub(crate) shape: CurveShape,
    /// The factor where the shape is 0.
    pub(crate) base: f32,
    /// What is added to it where the shape is 1.
    pub(crate) rise: f32,
    /// The fraction of a factor's distance from 1 that compensation restores, 0..1.
    pub(crate) compensation: f32,
}

impl Response {
    pub(crate) fn new(marks: Marks, curve: CompiledCurve, invert: bool, floor: f32) -> Self {
        let [from, to] = [curve.from, curve.to].map(|y| floor + (1.0 - floor) * if invert { 1.0 - y } else { y });
        Self { marks, shape: curve.shape, base: from, rise: to - from, compensation: 0.0 }
    }

    /// A straight line from `from` to 1 as the input goes from 0 to 1.
    pub(crate) fn rising(from: f32) -> Self {
        Self::new(Marks::UNIT, CurveShape::Line.into(), false, from)
    }

    /// The factor, in 0..=1. A missing input gives 0.
    #[inline]
    pub(crate) fn factor(&self, input: f32) -> f32 {
        let plain = ResponseParams { compensation: 0.0, ..self.params() };
        match self.shape {
            _ if input.is_nan() => 0.0,
            CurveShape::Line if self.compensation == 0.0 => plain.apply(&CurveShape::Line, input),
            CurveShape::Square if self.compensation == 0.0 => plain.apply(&CurveShape::Square, input),
            _ => self.curved(input),
        }
    }

    #[inline(never)]
    fn curved(&self, input: f32) -> f32 {
        self.params().apply(&self.shape, input)
    }

    #[inline(always)]
    pub(crate) fn params(&self) -> ResponseParams {
        ResponseParams { marks: self.marks, base: self.base, rise: self.rise, compensation: self.compensation }
    }
}

/// A copy of a response's numbers, which a loop can keep in registers.
#[derive(Clone, Copy)]
pub(crate) struct ResponseParams {
    marks: Marks,
    base: f32,
    rise: f32,
    compensation: f32,
}

impl ResponseParams {
    /// The factor for an input that is not missing.
    #[inline(always)]
    pub(crate) fn apply(self, shape: &CurveShape, input: f32) -> f32 {
        let x = match shape {
            CurveShape::Line | CurveShape::Square => self.marks.scaled(input),
            _ => self.marks.divided(input),
        };
        let y = self.base + self.rise * shape.at(x);
        math::min(if self.compensation == 0.0 { y } else { y + (1.0 - y) * self.compensation * y }, 1.0)
    }
}
