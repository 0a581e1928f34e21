//! The language's own functions.

use warband_core::{Problem, Type};

use super::{Checked, Checker};
use crate::parse::{Form, Syntax};
use crate::{Aggregate, Arguments, Binary, Builtin, Expr, Fetch, Node, Unary, Word};

/// How deep aggregates may nest. Each level multiplies the work by the length of its list.
const MAX_AGGREGATES: usize = 2;

#[derive(Clone, Copy)]
enum Function {
    Unary(Unary),
    /// An operator, the types of its operands, and its own.
    Builtin(Builtin, &'static [Type], Type),
    /// `min` and `max`, of numbers or over a list.
    Extreme(Binary, Aggregate),
    Aggregate(Aggregate),
    Distance,
    Clamp,
    Exists,
    If,
    Roll,
}

const FUNCTIONS: [(&str, Function); 30] = {
    use Type::{Number, Position};
    [
        ("distance", Function::Distance),
        ("roll", Function::Roll),
        ("exists", Function::Exists),
        ("if", Function::If),
        ("clamp", Function::Clamp),
        ("min", Function::Extreme(Binary::Min, Aggregate::Min)),
        ("max", Function::Extreme(Binary::Max, Aggregate::Max)),
        ("abs", Function::Unary(Unary::Abs)),
        ("floor", Function::Unary(Unary::Floor)),
        ("ceil", Function::Unary(Unary::Ceil)),
        ("round", Function::Unary(Unary::Round)),
        ("sqrt", Function::Unary(Unary::Sqrt)),
        ("sin", Function::Unary(Unary::Sin)),
        ("cos", Function::Unary(Unary::Cos)),
        ("point", Function::Builtin(Builtin::Point, &[Number, Number], Position)),
        ("x", Function::Builtin(Builtin::X, &[Position], Number)),
        ("y", Function::Builtin(Builtin::Y, &[Position], Number)),
        ("length", Function::Builtin(Builtin::Length, &[Position], Number)),
        ("unit", Function::Builtin(Builtin::Unit, &[Position], Position)),
        ("dot", Function::Builtin(Builtin::Dot, &[Position, Position], Number)),
        ("rotate", Function::Builtin(Builtin::Rotate, &[Position, Number], Position)),
        ("angle", Function::Builtin(Builtin::Angle, &[Position], Number)),
        ("count", Function::Aggregate(Aggregate::Count)),
        ("sum", Function::Aggregate(Aggregate::Sum)),
        ("mean", Function::Aggregate(Aggregate::Mean)),
        ("centre", Function::Aggregate(Aggregate::Centre)),
        ("any", Function::Aggregate(Aggregate::Any)),
        ("all", Function::Aggregate(Aggregate::All)),
        ("best", Function::Aggregate(Aggregate::Best)),
        ("nearest", Function::Aggregate(Aggregate::Nearest)),
    ]
};

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|&(name, _)| name)
}

impl Checker<'_, '_> {
    /// A call of the function `name`, if there is one.
    pub(super) fn function(&mut self, name: &str, args: &[&Syntax<'_>]) -> Option<Checked> {
        let &(_, function) = FUNCTIONS.iter().find(|&&(known, _)| known == name)?;
        Some(self.apply(name, function, args))
    }

    fn apply(&mut self, name: &str, function: Function, args: &[&Syntax<'_>]) -> Checked {
        let (node, ty) = match (function, args) {
            (Function::Unary(operator), [x]) => (Node::Unary(operator, self.typed(x, Type::Number)?), Type::Number),
            (Function::Builtin(builtin, operands, ty), _) if args.len() == operands.len() => {
                let second = args.get(1).map_or(Ok(Expr::MISSING), |b| self.typed(b, operands[1]))?;
                (Node::Builtin(builtin, self.typed(args[0], operands[0])?, second), ty)
            }
            (Function::Extreme(_, aggregate), [list, each]) if self.is_list(list) => {
                return self.aggregate(aggregate, list, Some(each));
            }
            (Function::Extreme(operator, _), [_, _, ..]) => return self.extreme(operator, args),
            (Function::Aggregate(aggregate), [list] | [list, _]) => {
                return self.aggregate(aggregate, list, args.get(1).copied());
            }
            (Function::Distance, [to]) => {
                let agent = self.program.add(Node::Agent, Type::Id);
                (Node::Distance(self.convert(agent, Type::Position)?, self.typed(to, Type::Position)?), Type::Number)
            }
            (Function::Distance, [from, to]) => {
                (Node::Distance(self.typed(from, Type::Position)?, self.typed(to, Type::Position)?), Type::Number)
            }
            (Function::Clamp, [x, lo, hi]) => {
                let raised = self.extreme(Binary::Max, &[x, lo])?;
                (Node::Binary(Binary::Min, raised, self.typed(hi, Type::Number)?), Type::Number)
            }
            (Function::Exists, [x]) => (Node::Builtin(Builtin::Exists, self.any(x)?, Expr::MISSING), Type::Bool),
            (Function::If, [test, then, otherwise]) => {
                let (test, (then, otherwise, ty)) = (self.typed(test, Type::Bool)?, self.alike(then, otherwise)?);
                (Node::If(test, then, otherwise), ty)
            }
            (Function::Roll, [] | [_]) => {
                let key = args.first().map_or(Ok(Expr::MISSING), |key| self.any(key))?;
                self.purpose = self.purpose.with(0);
                (Node::Roll(self.purpose.bits(), key), Type::Number)
            }
            _ => return Err(Problem::new(format!("wrong number of arguments: `{name}` takes {}", takes(function)))),
        };
        Ok(self.program.add(node, ty))
    }

    /// Halves the list, so that a long one makes no deep expression.
    fn extreme(&mut self, operator: Binary, args: &[&Syntax<'_>]) -> Checked {
        if let [only] = args {
            return self.typed(only, Type::Number);
        }
        let (first, second) = args.split_at(args.len() / 2);
        let node = Node::Binary(operator, self.extreme(operator, first)?, self.extreme(operator, second)?);
        Ok(self.program.add(node, Type::Number))
    }

    fn is_list(&self, syntax: &Syntax<'_>) -> bool {
        let is = |word, name| self.program.vocabulary().get(word, name).is_some();
        matches!(syntax.form, Form::Name { name, .. } if is(Word::Fetcher, name) && !is(Word::Input, name))
    }

    fn aggregate(&mut self, aggregate: Aggregate, list: &Syntax<'_>, each: Option<&Syntax<'_>>) -> Checked {
        if self.aggregates == MAX_AGGREGATES {
            return Err(Problem::new(format!("aggregates may nest at most {MAX_AGGREGATES} deep")));
        }
        let mut fetch = self.list(list)?;
        if aggregate == Aggregate::Nearest && each.is_none() {
            fetch.want_only_the_nearest();
        }
        let (wanted, ty) = aggregate.types();
        self.aggregates += 1;
        let each = match (each, wanted) {
            (Some(each), _) => self.typed(each, wanted)?,
            (None, Type::Bool) => self.program.constant(true.into()),
            (None, Type::Position) => {
                let it = self.program.add(Node::It, Type::Id);
                self.convert(it, wanted)?
            }
            (None, _) => return Err(Problem::new("say what to combine, as in `sum(members, it.health)`")),
        };
        self.aggregates -= 1;
        Ok(self.program.add(Node::Aggregate(aggregate, Box::new(fetch), each), ty))
    }

    /// A fetcher as a list: `name`, `name(args)`, or `whose.name(args)` to ask it for another entity.
    fn list(&mut self, syntax: &Syntax<'_>) -> Result<Fetch, Problem> {
        let place =
            |problem: Problem| Problem { within: problem.within.clone().or(Some(syntax.at.clone())), ..problem };
        let Form::Name { of, name, args } = &syntax.form else {
            return Err(place(Problem::new("expected the name of a fetcher")));
        };
        let signature = self.program.vocabulary().find(Word::Fetcher, name).map_err(place)?.clone();
        let whose = of.as_ref().map(|of| self.typed(of, Type::Id)).transpose()?;
        let values = self.positional(name, &signature.params, &args.iter().collect::<Vec<_>>()).map_err(place)?;
        self.program.note_use(Word::Fetcher, signature.address);
        Ok(Fetch::plain(signature.address, whose, Arguments::positional(&signature, values)))
    }
}

fn takes(function: Function) -> &'static str {
    match function {
        Function::Unary(_) | Function::Exists | Function::Builtin(_, [_], _) => "one",
        Function::Builtin(..) => "two",
        Function::Extreme(..) => "two or more",
        Function::Aggregate(_) | Function::Distance => "one or two",
        Function::Clamp | Function::If => "three",
        Function::Roll => "none or one",
    }
}
