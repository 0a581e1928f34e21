//! Named expressions, which other expressions use and a game evaluates for its own purposes.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Problems, Type};
use warband_expr::{Accepts, Expr, Formula, NamedExpression, Program, Reads};

use super::SpecsDef;

/// An expression that other expressions can use, and the game can evaluate, by its name.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpressionDef {
    /// The expression. `self` is the entity that it is asked about.
    pub value: Formula,
    /// The name and type of each argument, in the order that they are given.
    #[serde(default)]
    pub args: IndexMap<String, Type>,
    /// The type that it must have. Any by default.
    #[serde(default, rename = "type")]
    pub ty: Option<Type>,
}

impl From<&str> for ExpressionDef {
    fn from(text: &str) -> Self {
        Self { value: text.into(), ..Self::default() }
    }
}

/// A checked [`ExpressionDef`].
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    /// The whole of it.
    pub(crate) whole: Expr,
    /// Its [terms](Formula::terms).
    pub(crate) terms: Vec<(Formula, Expr)>,
    /// Whether it has a value for an agent alone, with no arguments, context or running action.
    pub(crate) needs_only_an_agent: bool,
}

/// Lets every expression that is checked afterwards use the named ones.
pub(super) fn define_all(specs: &SpecsDef, program: &mut Program) {
    for (name, def) in &specs.expressions {
        let ExpressionDef { value, args, ty } = def.0.clone();
        program.define(name, NamedExpression { value, args, ty, path: vec!["expressions".into(), name.into()] });
    }
}

pub(super) fn compile_all(
    specs: &SpecsDef,
    program: &mut Program,
    problems: &mut Problems,
) -> IndexMap<String, Expression> {
    let mut compile = |name: &String, def: &ExpressionDef| {
        let whole = program.compile_named(name, problems);
        let needs_only_an_agent = def.args.is_empty() && !program.reads(whole).any(Reads::CONTEXT | Reads::LOCALS);
        let terms = if needs_only_an_agent && problems.is_empty() { def.value.terms() } else { Vec::new() };
        let checked = |term: Formula| program.parse(&term.0, Accepts::Any).ok().map(|expr| (term, expr));
        Expression { whole, terms: terms.into_iter().filter_map(checked).collect(), needs_only_an_agent }
    };
    specs.expressions.iter().map(|(name, def)| (name.clone(), compile(name, def))).collect()
}
