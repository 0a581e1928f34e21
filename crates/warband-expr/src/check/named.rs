//! Named expressions. Each use is checked as if the text were written there, so nothing is left of it at run time.

use std::sync::Arc;

use indexmap::IndexMap;
use warband_core::{Name, Problem, Problems, Step, Type, host};

use super::{CheckResult, MAX_AGGREGATES, TypeChecker, is_reserved};
use crate::parse::{Syntax, is_name};
use crate::{Accepts, Expr, Formula, Names, Node, Param, Program, Reads, Word};

/// How deep named expressions may be used inside one another.
const MAX_NESTING: usize = 32;
/// The most that named expressions may add to one expression, in bytes of text written out.
const MAX_ADDED: usize = 64 << 10;
/// The most that they may add to all the expressions of a program.
const MAX_ADDED_IN_ALL: usize = 8 << 20;
/// How deep an expression may nest once its named expressions are written out.
const MAX_DEPTH: u16 = 1000;

/// An expression that others can use by its name.
#[derive(Clone, Debug, Default)]
pub struct NamedExpression {
    /// Its text.
    pub value: Formula,
    /// The name and type of each argument, in order.
    pub args: IndexMap<String, Type>,
    /// The type that it must have, if any.
    pub ty: Option<Type>,
    /// Where its definition is, which has the keys `value` and `args`.
    pub path: Vec<Step>,
}

/// The named expressions of a program.
#[derive(Clone, Debug, Default)]
pub(crate) struct NamedExpressions {
    /// Each definition, and the result of checking it on its own once that is done.
    all: IndexMap<String, (Arc<NamedExpression>, Option<CheckResult>)>,
    /// Those whose text is being checked, outermost first.
    active: Vec<usize>,
    added_in_all: usize,
}

impl NamedExpressions {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.all.keys().map(String::as_str).filter(|name| is_name(name))
    }
}

/// What `self` and the arguments stand for, in the text of a named expression at one use.
#[derive(Default)]
pub(super) struct Substitution {
    /// What stands for `self`, unless it is the agent.
    subject: Option<Expr>,
    pub(super) args: Vec<(String, Expr)>,
    /// How many aggregates enclose the use.
    pub(super) aggregates: usize,
}

impl Substitution {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.args.iter().map(|(name, _)| name.as_str())
    }
}

/// What a use gives if the definition is at fault. It is not reported, since the definition's own problem is.
fn reported_at_the_definition() -> Problem {
    Problem::default()
}

pub(crate) fn is_reported_elsewhere(problem: &Problem) -> bool {
    problem.message.is_empty()
}

impl Program {
    /// Lets the expressions that are checked from now on use this one by its name. Any other meaning of the name comes
    /// first. [`compile_named`](Self::compile_named) must follow, to report what is wrong with it.
    pub fn define(&mut self, name: &str, expression: NamedExpression) {
        self.named.all.insert(name.to_owned(), (Arc::new(expression), None));
    }

    /// Checks a [defined](Self::define) expression on its own. Its arguments are [locals](Reads::LOCALS) there.
    pub fn compile_named(&mut self, name: &str, problems: &mut Problems) -> Expr {
        let Some((index, _, (definition, _))) = self.named.all.get_full(name) else { return Expr::MISSING };
        let definition = definition.clone();
        problems.rooted(definition.path.clone(), |problems| {
            for arg in definition.args.keys().filter(|arg| !is_name(arg) || is_reserved(arg)) {
                let problem = Problem::new(format!("`{arg}` cannot name an argument")).help("choose another name");
                problems.at("args", |problems| problems.report_at(arg, problem));
            }
            let vocabulary = self.vocabulary();
            let is_taken = is_reserved(name) || vocabulary.get(Word::Input, name).is_some() || !is_name(name);
            if is_taken && !definition.args.is_empty() {
                let message = format!("`{name}` cannot name an expression with arguments");
                problems.report(Problem::new(message).help("choose a name that means nothing else in expressions"));
            }
            let checked = self.validate(index);
            problems.at("value", |problems| super::report(checked, problems))
        })
    }

    /// Checks a named expression on its own, once.
    fn validate(&mut self, index: usize) -> CheckResult {
        let (name, (definition, result)) = self.named.all.get_index(index).expect("the index is of this map");
        if let Some(checked) = result {
            return checked.clone();
        }
        let definition = definition.clone();
        // One that no other expression can name is only ever evaluated for an agent.
        let names = if is_name(name) { Names { locals: true, ..Names::CONTEXT } } else { Names::AGENT };
        let placeholder = |(arg, &ty): (&String, &Type)| (arg.clone(), self.add(Node::Local(Name::new(arg), ty), ty));
        let args = definition.args.iter().map(placeholder).collect();
        let purpose =
            Problems::default().rooted(definition.path.clone(), |problems| problems.at("value", |at| at.purpose()));
        let mut checker = TypeChecker::new(self, names, purpose);
        let checked = checker.substituted(index, Substitution { args, ..Substitution::default() });
        self.named.all[index].1 = Some(checked.clone());
        checked
    }
}

impl TypeChecker<'_, '_> {
    /// A use of the named expression `name`, if there is one. `of.name` reads it with `of` as `self`, unless `of` is
    /// needed as its first argument.
    pub(super) fn named(&mut self, name: &str, given: &[&Syntax<'_>]) -> Option<CheckResult> {
        let index = self.program.named.all.get_index_of(name)?;
        Some(self.use_named(name, index, given))
    }

    fn use_named(&mut self, name: &str, index: usize, given: &[&Syntax<'_>]) -> CheckResult {
        self.refuse_recursion(index)?;
        self.program.validate(index).map_err(|_| reported_at_the_definition())?;
        let definition = self.program.named.all[index].0.clone();
        let (subject, given) = match given {
            [of, rest @ ..] if rest.len() == definition.args.len() => (Some(self.typed(of, Type::Id)?), rest),
            _ if self.substitution.subject.is_some() => (Some(self.agent()?), given),
            _ => (None, given),
        };
        let param = |(name, &ty): (&String, &Type)| Param { name: name.clone(), accepts: ty.into(), default: None };
        let values = self.positional(name, &definition.args.iter().map(param).collect::<Vec<_>>(), given)?;
        let substitution = Substitution {
            subject: subject.filter(|&subject| *self.program.node(subject) != Node::Agent),
            args: definition.args.keys().cloned().zip(values).collect(),
            aggregates: self.aggregates,
        };
        self.charge(definition.value.0.len())?;
        self.uses_around += 1;
        let checked = self.substituted(index, substitution);
        self.uses_around -= 1;
        // The text is sound on its own, so a problem is the fault of the outermost use, and is placed there.
        checked.map_err(|problem| {
            let names_use = self.uses_around == 0 && !is_reported_elsewhere(&problem);
            let message = if names_use { format!("in `{name}`: {}", problem.message) } else { problem.message };
            Problem { message, within: None, ..problem }
        })
    }

    fn refuse_recursion(&self, index: usize) -> Result<(), Problem> {
        let NamedExpressions { all, active, .. } = &self.program.named;
        if let Some(start) = active.iter().position(|&other| other == index) {
            let cycle: Vec<&str> =
                active[start..].iter().chain([&index]).filter_map(|&at| Some(&**all.get_index(at)?.0)).collect();
            return Err(Problem::new(format!("named expressions go round in a cycle: {}", cycle.join(" → "))));
        }
        if active.len() >= MAX_NESTING {
            return Err(Problem::new(format!("named expressions may nest at most {MAX_NESTING} deep")));
        }
        Ok(())
    }

    /// Checks the text of a named expression, which does not see the `it`, aliases or arguments of its user.
    fn substituted(&mut self, index: usize, substitution: Substitution) -> CheckResult {
        let definition = self.program.named.all[index].0.clone();
        let outer = std::mem::replace(&mut self.substitution, substitution);
        let aliases = std::mem::take(&mut self.names.aliases);
        self.program.named.active.push(index);
        let checked = self.text(&definition.value.0, &definition.ty.map_or(Accepts::Any, Accepts::from));
        self.program.named.active.pop();
        self.names.aliases = aliases;
        self.substitution = outer;
        checked
    }

    /// Refuses an expression that its named expressions have made too deep.
    pub(super) fn limit_depth(&self, expr: Expr) -> CheckResult {
        if self.added > 0 && self.program.size(expr).depth > MAX_DEPTH {
            let message = format!("with its named expressions written out, this nests more than {MAX_DEPTH} deep");
            return Err(Problem::new(message));
        }
        Ok(expr)
    }

    /// The argument of this name, inside a named expression that has one.
    pub(super) fn argument(&mut self, name: &str) -> Option<CheckResult> {
        let &(_, value) = self.substitution.args.iter().find(|(arg, _)| arg == name)?;
        Some(self.moved_here(value))
    }

    /// `self`.
    pub(super) fn agent(&mut self) -> CheckResult {
        self.subject().unwrap_or_else(|| Ok(self.program.add(Node::Agent, Type::Id)))
    }

    /// What stands for `self`, unless it is the agent.
    pub(super) fn subject(&mut self) -> Option<CheckResult> {
        self.substitution.subject.map(|subject| self.moved_here(subject))
    }

    /// An expression that was checked where the named expression is used, as it reads at this place in its text.
    fn moved_here(&mut self, expr: Expr) -> CheckResult {
        let size = self.program.size(expr);
        self.charge(size.operations as usize)?;
        if self.aggregates + usize::from(size.aggregates) > MAX_AGGREGATES {
            return Err(super::too_many_aggregates());
        }
        Ok(if self.aggregates > self.substitution.aggregates { self.with_outer_it(expr) } else { expr })
    }

    /// `expr` inside a further aggregate, where its `it` must still mean the member of the outer one.
    fn with_outer_it(&mut self, expr: Expr) -> Expr {
        if !self.program.reads(expr).any(Reads::IT) {
            return expr;
        }
        let node = match self.program.node(expr).clone() {
            Node::It => Node::OuterIt,
            node => node.map_operands(|operand| host::deeper(|| self.with_outer_it(operand))),
        };
        self.program.add(node, self.program.type_of(expr))
    }

    fn charge(&mut self, bytes: usize) -> Result<(), Problem> {
        self.added += bytes;
        if self.added > MAX_ADDED {
            let message = format!("written out, named expressions add more than {MAX_ADDED} bytes to one expression");
            return Err(Problem::new(message).help("look for expressions that each repeat the one before"));
        }
        let in_all = &mut self.program.named.added_in_all;
        *in_all = in_all.saturating_add(bytes);
        if *in_all > MAX_ADDED_IN_ALL {
            let limit = MAX_ADDED_IN_ALL >> 20;
            return Err(Problem::new(format!("written out, named expressions add more than {limit} MiB to the specs")));
        }
        Ok(())
    }
}
