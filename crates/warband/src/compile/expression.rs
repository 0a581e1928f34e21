//! Named expressions, which a game evaluates for ends of its own, such as victory conditions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Problems, Type};
use warband_expr::{Accepts, Expr, Formula, Names, Program};

use super::SpecsDef;

/// An expression that the game can evaluate by name.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpressionDef {
    /// The expression. `self` is the entity that the game asks about.
    pub value: Formula,
    /// The type that it must have. Any by default.
    #[serde(default, rename = "type")]
    pub ty: Option<Type>,
}

impl From<&str> for ExpressionDef {
    fn from(text: &str) -> Self {
        Self { value: text.into(), ty: None }
    }
}

/// A checked [`ExpressionDef`].
#[derive(Clone, Debug)]
pub(crate) struct Expression {
    /// The whole of it.
    pub(crate) whole: Expr,
    /// Its [terms](Formula::terms).
    pub(crate) terms: Vec<(Formula, Expr)>,
}

pub(super) fn compile_all(
    specs: &SpecsDef,
    program: &mut Program,
    problems: &mut Problems,
) -> IndexMap<String, Expression> {
    let mut compile = |name: &String, def: &ExpressionDef| {
        let whole = problems.rooted(vec!["expressions".into(), name.into()], |problems| {
            program.compile("value", &def.value, def.ty.map_or(Accepts::Any, Accepts::from), Names::AGENT, problems)
        });
        let checked = |term: Formula| program.parse(&term.0, Accepts::Any).ok().map(|expr| (term, expr));
        Expression { whole, terms: def.value.terms().into_iter().filter_map(checked).collect() }
    };
    specs.expressions.iter().map(|(name, def)| (name.clone(), compile(name, def))).collect()
}
