mod approximate;
mod def;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;
use warband_core::{Problem, Problems, math};

use self::approximate::{exp, pow};
pub use self::def::CurveDef;

/// The game's own curves, by name.
#[derive(Clone, Debug, Default)]
pub struct Curves(IndexMap<String, CustomCurve>);

impl Curves {
    /// Adds a curve from 0..1 to 0..1. What it gives is clamped to that range, and NaN counts as 0.
    ///
    /// It takes the place of any curve of that name. For results that are the same on every machine, compute it with
    /// [`warband_core::math`].
    pub fn add(&mut self, name: &str, curve: impl Fn(f32) -> f32 + Send + Sync + 'static) {
        self.0.insert(name.to_owned(), CustomCurve(Arc::new(curve)));
    }

    /// The names of the curves that were added, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Checks and compiles a definition. Errors are reported at the current path of `problems`.
    pub(crate) fn compile(&self, def: &CurveDef, problems: &mut Problems) -> CompiledCurve {
        let CurveDef::Named(name) = def else {
            return problems.at(def.name(), |problems| CompiledCurve::stock(def, problems));
        };
        if let Some(custom) = self.0.get(name) {
            return CurveShape::CustomCurve(custom.clone()).into();
        }
        if let Some((_, stock)) = CurveDef::STOCK.iter().find(|(stock, _)| stock == name) {
            return CompiledCurve::stock(stock, problems);
        }
        problems.report(match name.as_str() {
            "points" => Problem::new("`points` needs its points").help(r#"write {"points": [[0, 0], [1, 1]]}"#),
            _ => Problem::unknown("curve", name, CurveDef::STOCK.map(|(name, _)| name).into_iter().chain(self.names())),
        });
        CurveShape::Line.into()
    }
}

#[derive(Clone)]
pub(crate) struct CustomCurve(Arc<dyn Fn(f32) -> f32 + Send + Sync>);

impl fmt::Debug for CustomCurve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:p}", Arc::as_ptr(&self.0))
    }
}

/// A shape, with its output rescaled from 0..1 to `from`..`to`.
pub(crate) struct CompiledCurve {
    pub(crate) shape: CurveShape,
    pub(crate) from: f32,
    pub(crate) to: f32,
}

impl From<CurveShape> for CompiledCurve {
    fn from(shape: CurveShape) -> Self {
        Self { shape, from: 0.0, to: 1.0 }
    }
}

impl CompiledCurve {
    fn stock(def: &CurveDef, problems: &mut Problems) -> Self {
        let mut unit = |key, value| problems.in_range(key, value, 0.0, 1.0);
        match *def {
            CurveDef::Linear { from, to } | CurveDef::Antilinear { from, to } => {
                Self { shape: CurveShape::Line, from: unit("from", from), to: unit("to", to) }
            }
            CurveDef::Square { from, to } => {
                Self { shape: CurveShape::Square, from: unit("from", from), to: unit("to", to) }
            }
            CurveDef::Power { exponent } => {
                CurveShape::Power(problems.in_range("exponent", exponent, 0.01, 100.0)).into()
            }
            CurveDef::Logistic { midpoint, steepness } => {
                let midpoint = unit("midpoint", midpoint);
                let steepness = problems.in_range("steepness", steepness, 0.1, 1000.0);
                let [lo, hi] = [0.0, 1.0].map(|x| sigmoid(x, midpoint, steepness));
                CurveShape::Logistic { midpoint, steepness, lo, span: hi - lo }.into()
            }
            CurveDef::Exponential { rate } => {
                let (lo, hi) = if rate < 0.0 { (-80.0, -0.01) } else { (0.01, 80.0) };
                CurveShape::Exponential { rate: problems.in_range("rate", rate, lo, hi), span: exp(rate) - 1.0 }.into()
            }
            CurveDef::Bell { centre, width } => CurveShape::Bell {
                centre: unit("centre", centre),
                width: problems.in_range("width", width, 0.001, 10.0),
            }
            .into(),
            CurveDef::Triangle { peak } => CurveShape::Triangle(unit("peak", peak)).into(),
            CurveDef::Step { at } => CurveShape::Step(unit("at", at)).into(),
            CurveDef::Points(ref points) => piecewise_linear(points, problems).into(),
            CurveDef::Named(_) => unreachable!("names are looked up first"),
        }
    }
}

fn piecewise_linear(points: &[[f32; 2]], problems: &mut Problems) -> CurveShape {
    if points.len() < 2 {
        problems.report(Problem::new("a curve needs at least two points"));
        return CurveShape::Line;
    }
    for (index, point) in points.iter().enumerate() {
        if !point.iter().all(|part| (0.0..=1.0).contains(part)) {
            let help = "x is the fraction of the way from `lo_mark` to `hi_mark`";
            problems.report_at(index, Problem::new("both parts of a point must be from 0 to 1").help(help));
        } else if index > 0 && point[0] < points[index - 1][0] {
            problems.report_at(index, Problem::new("points must be in order of x"));
        }
    }
    CurveShape::Points(points.into())
}

/// A function from 0..1 to 0..1.
#[derive(Clone, Debug)]
pub(crate) enum CurveShape {
    Line,
    Square,
    Power(f32),
    Logistic { midpoint: f32, steepness: f32, lo: f32, span: f32 },
    Exponential { rate: f32, span: f32 },
    Bell { centre: f32, width: f32 },
    Triangle(f32),
    Step(f32),
    Points(Arc<[[f32; 2]]>),
    CustomCurve(CustomCurve),
}

impl CurveShape {
    /// The height at `x`, which is in 0..=1.
    #[inline(always)]
    pub(crate) fn at(&self, x: f32) -> f32 {
        let y = match *self {
            Self::Line => return x,
            Self::Square => return x * x,
            Self::Power(exponent) => pow(x, exponent),
            Self::Logistic { midpoint, steepness, lo, span } => (sigmoid(x, midpoint, steepness) - lo) / span,
            Self::Exponential { rate, span } => (exp(rate * x) - 1.0) / span,
            Self::Bell { centre, width } => {
                let deviations = (x - centre) / width;
                exp(-0.5 * deviations * deviations)
            }
            Self::Triangle(peak) if x == peak => 1.0,
            Self::Triangle(peak) if x < peak => x / peak,
            Self::Triangle(peak) => (1.0 - x) / (1.0 - peak),
            Self::Step(at) => f32::from(x >= at),
            Self::Points(ref points) => interpolate(points, x),
            Self::CustomCurve(ref custom) => custom.0(x),
        };
        math::min(math::max(y, 0.0), 1.0)
    }
}

/// Expands `$body` once for each variant of `$shape`, so that a loop in it does not branch on the variant.
macro_rules! with_constant_shape {
    ($name:ident = $shape:expr => $body:expr) => {
        with_constant_shape!(@match $name, $shape, $body, Line Square; Power Triangle Step;
            Logistic { midpoint steepness lo span } Exponential { rate span } Bell { centre width })
    };
    (@match $name:ident, $shape:expr, $body:expr, $($bare:ident)*; $($single:ident)*; $($many:ident { $($field:ident)* })*) => {{
        // These copies own nothing. If one were dropped, the compiler would keep it in memory and not vectorise.
        use std::mem::ManuallyDrop;

        use $crate::curve::CurveShape;
        match $shape {
            $(CurveShape::$bare => { let $name = &*ManuallyDrop::new(CurveShape::$bare); $body })*
            $(&CurveShape::$single(it) => { let $name = &*ManuallyDrop::new(CurveShape::$single(it)); $body })*
            $(&CurveShape::$many { $($field),* } => {
                let $name = &*ManuallyDrop::new(CurveShape::$many { $($field),* });
                $body
            })*
            $name => $body,
        }
    }};
}
pub(crate) use with_constant_shape;

#[inline(always)]
fn sigmoid(x: f32, midpoint: f32, steepness: f32) -> f32 {
    1.0 / (1.0 + exp(steepness * (midpoint - x)))
}

fn interpolate(points: &[[f32; 2]], x: f32) -> f32 {
    let after = points.partition_point(|point| point[0] <= x);
    let [x0, y0] = points[after.saturating_sub(1)];
    let [x1, y1] = points[after.min(points.len() - 1)];
    if x0 == x1 { y0 } else { y0 + (y1 - y0) * ((x - x0) / (x1 - x0)) }
}
