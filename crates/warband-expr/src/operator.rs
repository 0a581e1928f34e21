//! What each operator computes, written once for single values and for batches.
//!
//! Booleans are 0 and 1, and a missing number or boolean is NaN.

use warband_core::{Value, Vec2, math};

/// An operator on one number or boolean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Sin,
    Cos,
    /// A boolean as a number.
    Count,
}

impl Unary {
    /// The result.
    #[inline(always)]
    pub(crate) fn apply(self, x: f32) -> f32 {
        match self {
            Self::Negate => -x,
            Self::Not => 1.0 - x,
            Self::Abs => x.abs(),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Round => x.round(),
            Self::Sqrt => x.sqrt(),
            Self::Sin => math::sin(x.to_radians()),
            Self::Cos => math::cos(x.to_radians()),
            Self::Count => x,
        }
    }
}

/// An operator on two numbers or booleans.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Min,
    Max,
    Less,
    LessOrEqual,
    Equal,
    And,
    Or,
}

impl Binary {
    /// The result. It is missing if an operand is, unless the other settles an `and` or an `or`.
    #[inline(always)]
    pub(crate) fn apply(self, a: f32, b: f32) -> f32 {
        let known = |result: f32| if a.is_nan() | b.is_nan() { f32::NAN } else { result };
        let truth = |holds: bool| known(if holds { 1.0 } else { 0.0 });
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Modulo => a - b * (a / b).floor(),
            Self::Power => known(math::pow(a, b)),
            Self::Min => known(math::min(a, b)),
            Self::Max => known(math::max(a, b)),
            Self::Less => truth(a < b),
            Self::LessOrEqual => truth(a <= b),
            Self::Equal => truth(a == b),
            Self::And if (a == 0.0) | (b == 0.0) => 0.0,
            Self::And => known(1.0),
            Self::Or if (a == 1.0) | (b == 1.0) => 1.0,
            Self::Or => known(0.0),
        }
    }

    /// The result, with the second operand read only if it is needed.
    #[inline(always)]
    pub(crate) fn apply_lazily(self, a: f32, b: impl FnOnce() -> f32) -> f32 {
        let is_settled = (self == Self::And && a == 0.0) || (self == Self::Or && a == 1.0);
        if is_settled { a } else { self.apply(a, b()) }
    }
}

/// The side of an `if` that its test picks, unless that is missing.
#[inline(always)]
pub(crate) fn choose<T>(test: f32, then: T, otherwise: T) -> Option<T> {
    (!test.is_nan()).then_some(if test == 0.0 { otherwise } else { then })
}

/// An operator on ids or positions, or on values of any type. It takes one operand or two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Builtin {
    Exists,
    Same,
    Point,
    X,
    Y,
    Plus,
    Minus,
    Scale,
    Shrink,
    Length,
    Unit,
    Dot,
    Rotate,
    Angle,
}

impl Builtin {
    /// The result. An operator of one operand ignores `b`.
    #[inline(always)]
    pub fn apply(self, a: Value, b: Value) -> Value {
        let (p, q) = (a.position(), b.position());
        match self {
            Self::Exists => a.some().is_some().into(),
            Self::Same => a.some().zip(b.some()).map(|(a, b)| a == b).into(),
            Self::Point => Vec2::new(a.number(), b.number()).into(),
            Self::X => p.x.into(),
            Self::Y => p.y.into(),
            Self::Plus => (p + q).into(),
            Self::Minus => (p - q).into(),
            Self::Scale => (p * b.number()).into(),
            Self::Shrink => (p / b.number()).into(),
            Self::Length => p.length().into(),
            Self::Unit => p.normalized().into(),
            Self::Dot => p.dot(q).into(),
            Self::Rotate => {
                let turn = Vec2::from_angle(b.number().to_radians());
                (p * turn.x + p.perpendicular() * turn.y).into()
            }
            Self::Angle => p.angle().to_degrees().into(),
        }
    }
}
