use indexmap::IndexMap;
use warband_expr::Expr;

use crate::consideration::Factor;
use crate::curve::CurveShape;
use crate::response::{Marks, Response};

/// A column of numbers in 0..=1 that terms are computed from. It is computed once for all templates that share it.
#[derive(Clone, Debug)]
pub(crate) enum InputColumn {
    /// An input between its marks, with the curve left to each term.
    Scaled(Expr, Marks),
    /// A whole factor.
    Finished(Expr, Response),
}

/// The formula that turns a column's value `x` into a factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TermFormula {
    /// `x`.
    Plain,
    /// `1 - x`.
    Falling,
    /// `x²`.
    Square,
    /// `base + rise × x`.
    Line { base: f32, rise: f32 },
    /// `base + rise × x²`.
    Parabola { base: f32, rise: f32 },
}

/// A factor that is computed by column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColumnTerm {
    pub(crate) input: u32,
    pub(crate) form: TermFormula,
    pub(crate) consideration: Option<u32>,
}

/// Two factors with the same expression share a column if they also have the same key.
#[derive(PartialEq, Eq, Hash)]
enum ColumnKey {
    Marks([u32; 2]),
    /// A response's debug text, which shows every parameter in full.
    Response(String),
}

/// The distinct inputs of a set.
#[derive(Default)]
pub(super) struct DistinctColumns(IndexMap<(Expr, ColumnKey), InputColumn>);

impl DistinctColumns {
    pub(super) fn term(&mut self, factor: &Factor) -> ColumnTerm {
        let expr = factor.input;
        let response = &factor.response;
        let marks = response.marks;
        let form = form_of(response);
        let (key, input) = match form {
            Some(_) => (ColumnKey::Marks([marks.lo, marks.hi].map(f32::to_bits)), InputColumn::Scaled(expr, marks)),
            None => (ColumnKey::Response(format!("{response:?}")), InputColumn::Finished(expr, response.clone())),
        };
        let input = self.0.insert_full((expr, key), input).0 as u32;
        ColumnTerm { input, form: form.unwrap_or(TermFormula::Plain), consideration: factor.consideration() }
    }

    pub(super) fn into_vec(self) -> Vec<InputColumn> {
        self.0.into_values().collect()
    }
}

/// The form that gives the same bits as `response`, if there is one.
fn form_of(response: &Response) -> Option<TermFormula> {
    let &Response { ref shape, base, rise, compensation: 0.0, .. } = response else { return None };
    match (shape, base, rise) {
        (CurveShape::Line, 0.0, 1.0) => Some(TermFormula::Plain),
        (CurveShape::Line, 1.0, -1.0) => Some(TermFormula::Falling),
        (CurveShape::Line, ..) => Some(TermFormula::Line { base, rise }),
        (CurveShape::Square, 0.0, 1.0) => Some(TermFormula::Square),
        (CurveShape::Square, ..) => Some(TermFormula::Parabola { base, rise }),
        _ => None,
    }
}
