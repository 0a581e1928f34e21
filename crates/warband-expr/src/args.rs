use indexmap::IndexMap;
use warband_core::{Entity, Problem, Problems, Value};

use crate::{Accepts, Expr, Formula, Key, Names, Param, Program, Reader, Reads, Scope, Signature};

/// The arguments that a spec gives a fetcher or handler, by name.
pub type ArgsDef = IndexMap<String, Formula>;

/// Checked arguments: one for each parameter of the signature, in its order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arguments {
    names: Vec<String>,
    values: Vec<Expr>,
}

impl Arguments {
    /// Checks arguments against `params`. An unknown name is a problem, which may suggest one of `siblings`.
    pub fn compile(
        def: &ArgsDef,
        params: &[Param],
        siblings: &[&str],
        names: Names<'_>,
        program: &mut Program,
        problems: &mut Problems,
    ) -> Self {
        let known = || params.iter().map(|param| param.name.as_str());
        for name in def.keys().filter(|name| !known().any(|param| param == *name)) {
            problems.report_at(name, Problem::unknown("key", name, known().chain(siblings.iter().copied())));
        }
        let compile = |param: &Param| match (def.get(&param.name), param.default) {
            (Some(formula), _) => argument(param, formula, names, program, problems),
            (None, Some(default)) => program.constant(default),
            // The context's key of the same name supplies it.
            (None, None) if names.context && Key::named(&param.name).is_some() => Expr::MISSING,
            (None, None) => {
                problems.report(Problem::new(format!("`{}` is required here", param.name)));
                Expr::MISSING
            }
        };
        Self { values: params.iter().map(compile).collect(), names: known().map(str::to_owned).collect() }
    }

    pub(crate) fn positional(signature: &Signature, values: Vec<Expr>) -> Self {
        Self { names: signature.params.iter().map(|param| param.name.clone()).collect(), values }
    }

    /// The arguments' names, in order.
    #[inline]
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The arguments' expressions, in order.
    #[inline]
    pub fn exprs(&self) -> &[Expr] {
        &self.values
    }

    /// Runs `work` on the arguments' values.
    #[inline]
    pub(crate) fn with_values<T>(&self, reader: &Reader<'_>, scope: &Scope<'_>, work: impl FnOnce(Args<'_>) -> T) -> T {
        reader.with_values(&self.values, scope, |values| work(Args::new(self, values)))
    }

    /// What the expressions read.
    pub fn reads(&self, program: &Program) -> Reads {
        self.values.iter().fold(Reads::NOTHING, |reads, &expr| reads | program.reads(expr))
    }
}

fn argument(param: &Param, given: &Formula, names: Names<'_>, program: &mut Program, problems: &mut Problems) -> Expr {
    let Accepts::Name(category) = &param.accepts else {
        return program.compile(&param.name, given, param.accepts.clone(), names, problems);
    };
    if let Some(expression) = given.0.strip_prefix('=') {
        // A space in place of the `=` keeps the columns of diagnostics right.
        return program.compile(&param.name, &format!(" {expression}").into(), param.accepts.clone(), names, problems);
    }
    let text = given.0.trim_matches('\'');
    problems.take(&param.name, program.vocabulary().name(category, text));
    let name = program.name(text);
    program.constant(name.into())
}

/// The values of a call's arguments.
#[derive(Clone, Copy, Debug)]
pub struct Args<'a> {
    names: &'a [String],
    values: &'a [Value],
}

impl<'a> Args<'a> {
    /// `values`, named as in `arguments`.
    #[doc(hidden)]
    #[inline]
    pub fn new(arguments: &'a Arguments, values: &'a [Value]) -> Self {
        Self { names: &arguments.names, values }
    }

    /// The argument of this name, or missing.
    #[inline]
    pub fn get(&self, name: &str) -> Value {
        self.iter().find(|&(known, _)| known == name).map_or(Value::Missing, |(_, value)| value)
    }

    /// Whether the argument is this quoted name.
    pub fn is(&self, name: &str, text: &str) -> bool {
        self.get(name).id() == Entity::named(text)
    }

    /// The argument for the signature's parameter at `index`, or missing.
    #[inline]
    pub fn at(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or_default()
    }

    /// The values, in the order of the signature's parameters.
    #[inline]
    pub fn values(&self) -> &'a [Value] {
        self.values
    }

    /// Each name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, Value)> + use<'a> {
        self.names.iter().map(String::as_str).zip(self.values.iter().copied())
    }
}
