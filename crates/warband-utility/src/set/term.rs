use indexmap::IndexMap;
use warband_expr::Expr;

use crate::consideration::Factor;
use crate::curve::Shape;
use crate::response::{Marks, Response};

/// A lane of numbers in 0..=1 that terms are made from. It is computed once for all templates that share it.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// An input between its marks, with the curve left to each term.
    Scaled(Expr, Marks),
    /// A whole factor.
    Finished(Expr, Response),
}

/// What is left to do to a lane's value `x` to make it a factor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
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
pub(crate) struct Term {
    pub(crate) input: u32,
    pub(crate) form: Form,
    pub(crate) consideration: Option<u32>,
}

#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Marks([u32; 2]),
    /// A response's debug text, which shows every parameter in full.
    Response(String),
}

/// The distinct inputs of a set.
#[derive(Default)]
pub(super) struct Inputs(IndexMap<(Expr, Likeness), Input>);

impl Inputs {
    pub(super) fn term(&mut self, factor: &Factor) -> Term {
        let (expr, response) = (factor.input, &factor.response);
        let (marks, form) = (response.marks, form_of(response));
        let (likeness, input) = match form {
            Some(_) => (Likeness::Marks([marks.lo, marks.hi].map(f32::to_bits)), Input::Scaled(expr, marks)),
            None => (Likeness::Response(format!("{response:?}")), Input::Finished(expr, response.clone())),
        };
        let input = self.0.insert_full((expr, likeness), input).0 as u32;
        Term { input, form: form.unwrap_or(Form::Plain), consideration: factor.consideration() }
    }

    pub(super) fn into_vec(self) -> Vec<Input> {
        self.0.into_values().collect()
    }
}

/// The form that gives the same bits as `response`, if there is one.
fn form_of(response: &Response) -> Option<Form> {
    let &Response { ref shape, base, rise, makeup: 0.0, .. } = response else { return None };
    match (shape, base, rise) {
        (Shape::Line, 0.0, 1.0) => Some(Form::Plain),
        (Shape::Line, 1.0, -1.0) => Some(Form::Falling),
        (Shape::Line, ..) => Some(Form::Line { base, rise }),
        (Shape::Square, 0.0, 1.0) => Some(Form::Square),
        (Shape::Square, ..) => Some(Form::Parabola { base, rise }),
        _ => None,
    }
}
