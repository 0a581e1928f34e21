//! The language's own functions.

use warband_core::{Problem, Type, Vec2};

use super::{CheckResult, MAX_AGGREGATES, TypeChecker, too_many_aggregates};
use crate::parse::{Syntax, SyntaxKind};
use crate::{Accepts, Aggregate, Arguments, Binary, Builtin, Expr, Fetch, Node, Unary, Word};

#[derive(Clone, Copy)]
enum FunctionKind {
    Unary(Unary),
    /// An operator, the types of its operands, and its own.
    Builtin(Builtin, &'static [Type], Type),
    /// `min` and `max`, of numbers or over a list.
    Extreme(Binary, Aggregate),
    Aggregate(Aggregate),
    Fight,
    Distance,
    Clamp,
    Exists,
    If,
    Roll,
}

const FUNCTIONS: [(&str, FunctionKind); 31] = {
    use Type::{Number, Position};
    [
        ("distance", FunctionKind::Distance),
        ("fight_outcome", FunctionKind::Fight),
        ("roll", FunctionKind::Roll),
        ("exists", FunctionKind::Exists),
        ("if", FunctionKind::If),
        ("clamp", FunctionKind::Clamp),
        ("min", FunctionKind::Extreme(Binary::Min, Aggregate::Min)),
        ("max", FunctionKind::Extreme(Binary::Max, Aggregate::Max)),
        ("abs", FunctionKind::Unary(Unary::Abs)),
        ("floor", FunctionKind::Unary(Unary::Floor)),
        ("ceil", FunctionKind::Unary(Unary::Ceil)),
        ("round", FunctionKind::Unary(Unary::Round)),
        ("sqrt", FunctionKind::Unary(Unary::Sqrt)),
        ("sin", FunctionKind::Unary(Unary::Sin)),
        ("cos", FunctionKind::Unary(Unary::Cos)),
        ("point", FunctionKind::Builtin(Builtin::Point, &[Number, Number], Position)),
        ("x", FunctionKind::Builtin(Builtin::X, &[Position], Number)),
        ("y", FunctionKind::Builtin(Builtin::Y, &[Position], Number)),
        ("length", FunctionKind::Builtin(Builtin::Length, &[Position], Number)),
        ("unit", FunctionKind::Builtin(Builtin::Unit, &[Position], Position)),
        ("dot", FunctionKind::Builtin(Builtin::Dot, &[Position, Position], Number)),
        ("rotate", FunctionKind::Builtin(Builtin::Rotate, &[Position, Number], Position)),
        ("angle", FunctionKind::Builtin(Builtin::Angle, &[Position], Number)),
        ("count", FunctionKind::Aggregate(Aggregate::Count)),
        ("sum", FunctionKind::Aggregate(Aggregate::Sum)),
        ("mean", FunctionKind::Aggregate(Aggregate::Mean)),
        ("centre", FunctionKind::Aggregate(Aggregate::Centre)),
        ("any", FunctionKind::Aggregate(Aggregate::Any)),
        ("all", FunctionKind::Aggregate(Aggregate::All)),
        ("best", FunctionKind::Aggregate(Aggregate::Best)),
        ("nearest", FunctionKind::Aggregate(Aggregate::Nearest)),
    ]
};

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|&(name, _)| name)
}

impl TypeChecker<'_, '_> {
    /// A call of the function `name`, if there is one.
    pub(super) fn function(&mut self, name: &str, args: &[&Syntax<'_>]) -> Option<CheckResult> {
        let &(_, function) = FUNCTIONS.iter().find(|&&(known, _)| known == name)?;
        Some(self.apply(name, function, args))
    }

    fn apply(&mut self, name: &str, function: FunctionKind, args: &[&Syntax<'_>]) -> CheckResult {
        let (node, ty) = match (function, args) {
            (FunctionKind::Unary(operator), [x]) => (Node::Unary(operator, self.typed(x, Type::Number)?), Type::Number),
            (FunctionKind::Builtin(builtin, operands, ty), _) if args.len() == operands.len() => {
                let second = args.get(1).map_or(Ok(Expr::MISSING), |b| self.typed(b, operands[1]))?;
                (Node::Builtin(builtin, self.typed(args[0], operands[0])?, second), ty)
            }
            (FunctionKind::Extreme(_, aggregate), [list, each]) if self.is_list(list) => {
                return self.aggregate(aggregate, list, Some(each));
            }
            (FunctionKind::Extreme(operator, _), [_, _, ..]) => return self.extreme(operator, args),
            (FunctionKind::Aggregate(aggregate), [list] | [list, _]) => {
                return self.aggregate(aggregate, list, args.get(1).copied());
            }
            (FunctionKind::Fight, [ours, theirs]) => return self.fight([(ours, None), (theirs, None)]),
            (FunctionKind::Fight, [ours, our_weight, theirs, their_weight]) => {
                return self.fight([(ours, Some(our_weight)), (theirs, Some(their_weight))]);
            }
            (FunctionKind::Distance, [to]) => (self.distance(None, to)?, Type::Number),
            (FunctionKind::Distance, [from, to]) => (self.distance(Some(from), to)?, Type::Number),
            (FunctionKind::Clamp, [x, lo, hi]) => {
                let raised = self.extreme(Binary::Max, &[x, lo])?;
                (Node::Binary(Binary::Min, raised, self.typed(hi, Type::Number)?), Type::Number)
            }
            (FunctionKind::Exists, [x]) => (Node::Builtin(Builtin::Exists, self.any(x)?, Expr::MISSING), Type::Bool),
            (FunctionKind::If, [test, then, otherwise]) => {
                let (test, (then, otherwise, ty)) = (self.typed(test, Type::Bool)?, self.of_one_type(then, otherwise)?);
                (Node::If(test, then, otherwise), ty)
            }
            (FunctionKind::Roll, [] | [_]) => {
                let key = args.first().map_or(Ok(Expr::MISSING), |key| self.any(key))?;
                return self.roll(key);
            }
            _ => {
                return Err(Problem::new(format!(
                    "wrong number of arguments: `{name}` takes {}",
                    arity_in_words(function)
                )));
            }
        };
        Ok(self.program.add(node, ty))
    }

    fn roll(&mut self, mut key: Expr) -> CheckResult {
        self.purpose = self.purpose.with(0);
        let purpose = self.purpose.bits();
        if let Some(subject) = self.subject().transpose()? {
            // Each subject gets a number of its own, as each agent does.
            let [of_subject, of_key] =
                [subject, key].map(|by| self.program.add(Node::Roll(!purpose, by), Type::Number));
            key = self.program.add(Node::Builtin(Builtin::Point, of_subject, of_key), Type::Position);
        }
        Ok(self.program.add(Node::Roll(purpose, key), Type::Number))
    }

    /// The distance to a place from another, or from the agent.
    fn distance(&mut self, from: Option<&Syntax<'_>>, to: &Syntax<'_>) -> Result<Node, Problem> {
        let from = match from {
            Some(from) => self.accept(from, &Accepts::Place)?,
            None => self.agent()?,
        };
        let ends = [from, self.accept(to, &Accepts::Place)?];
        let are_entities = ends.map(|end| self.program.type_of(end) == Type::Id);
        let sizes = self.program.footprint().filter(|_| are_entities.contains(&true)).map(|footprint| {
            ends.map(|end| match self.program.type_of(end) {
                Type::Id => self.program.add(Node::Attribute(footprint, end), Type::Position),
                _ => self.program.constant(Vec2::ZERO.into()),
            })
        });
        Ok(Node::Distance(self.convert(ends[0], Type::Position)?, self.convert(ends[1], Type::Position)?, sizes))
    }

    /// `min` or `max` of many numbers, as a balanced tree, so that a long list does not make a deep expression.
    fn extreme(&mut self, operator: Binary, args: &[&Syntax<'_>]) -> CheckResult {
        if let [only] = args {
            return self.typed(only, Type::Number);
        }
        let (first, second) = args.split_at(args.len() / 2);
        let node = Node::Binary(operator, self.extreme(operator, first)?, self.extreme(operator, second)?);
        Ok(self.program.add(node, Type::Number))
    }

    fn is_list(&self, syntax: &Syntax<'_>) -> bool {
        let is = |word, name| self.program.vocabulary().get(word, name).is_some();
        matches!(syntax.form, SyntaxKind::Name { name, .. } if is(Word::Fetcher, name) && !is(Word::Input, name))
    }

    fn aggregate(&mut self, aggregate: Aggregate, list: &Syntax<'_>, each: Option<&Syntax<'_>>) -> CheckResult {
        if self.aggregates == MAX_AGGREGATES {
            return Err(too_many_aggregates());
        }
        let mut fetch = self.list(list)?;
        if aggregate == Aggregate::Nearest && each.is_none() {
            fetch.limit_to_nearest();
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
        let (aggregate, each) = match aggregate {
            Aggregate::Nearest => self.nearness_to_subject(each)?.map_or((aggregate, each), |it| (Aggregate::Best, it)),
            _ => (aggregate, each),
        };
        self.aggregates -= 1;
        Ok(self.program.add(Node::Aggregate(aggregate, Box::new(fetch), each), ty))
    }

    /// Where `self` is not the agent: a number that is greatest for the member nearest to it that passes `test`.
    fn nearness_to_subject(&mut self, test: Expr) -> Result<Option<Expr>, Problem> {
        let Some(subject) = self.subject().transpose()? else { return Ok(None) };
        let it = self.program.add(Node::It, Type::Id);
        let offset =
            Node::Builtin(Builtin::Minus, self.convert(subject, Type::Position)?, self.convert(it, Type::Position)?);
        let offset = self.program.add(offset, Type::Position);
        let squared = self.program.add(Node::Builtin(Builtin::Dot, offset, offset), Type::Number);
        let nearness = self.program.add(Node::Unary(Unary::Negate, squared), Type::Number);
        Ok(Some(self.program.add(Node::If(test, nearness, Expr::MISSING), Type::Number)))
    }

    /// A fetcher as a list: `name`, `name(args)`, or `whose.name(args)` to ask it for another entity.
    pub(super) fn list(&mut self, syntax: &Syntax<'_>) -> Result<Fetch, Problem> {
        let place =
            |problem: Problem| Problem { within: problem.within.clone().or(Some(syntax.at.clone())), ..problem };
        let SyntaxKind::Name { of, name, args } = &syntax.form else {
            return Err(place(Problem::new("expected the name of a fetcher")));
        };
        let signature = self.program.vocabulary().find(Word::Fetcher, name).map_err(place)?.clone();
        let whose = of.as_ref().map(|of| self.typed(of, Type::Id)).or_else(|| self.subject()).transpose()?;
        let values = self.positional(name, &signature.params, &args.iter().collect::<Vec<_>>()).map_err(place)?;
        self.program.note_use(Word::Fetcher, signature.address);
        Ok(Fetch::plain(signature.address, whose, Arguments::positional(&signature, values)))
    }
}

fn arity_in_words(function: FunctionKind) -> &'static str {
    match function {
        FunctionKind::Unary(_) | FunctionKind::Exists | FunctionKind::Builtin(_, [_], _) => "one",
        FunctionKind::Builtin(..) => "two",
        FunctionKind::Extreme(..) => "two or more",
        FunctionKind::Aggregate(_) | FunctionKind::Distance => "one or two",
        FunctionKind::Clamp | FunctionKind::If => "three",
        FunctionKind::Fight => "two or four",
        FunctionKind::Roll => "none or one",
    }
}
