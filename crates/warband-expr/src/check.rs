//! Gives each name in a syntax tree its meaning, and checks types.

mod fight;
mod functions;
mod named;

use warband_core::{Problem, Problems, Random, Type, Value, host};

pub use self::named::NamedExpression;
pub(crate) use self::named::NamedExpressions;
use self::named::Substitution;
use crate::parse::{Syntax, SyntaxKind, parse};
use crate::program::MAX_OPERATIONS;
use crate::{Accepts, Binary, Builtin, Expr, Key, Names, Node, Param, Program, Signature, Unary, Word};

type CheckResult = Result<Expr, Problem>;

/// How deep aggregates may nest. Each level multiplies the work by the length of its list.
const MAX_AGGREGATES: usize = 2;

const KEYWORDS: [&str; 9] = ["self", "it", "true", "false", "and", "or", "not", "time", "known"];

/// Whether the language itself gives this name a meaning.
pub(crate) fn is_reserved(name: &str) -> bool {
    KEYWORDS.contains(&name) || Key::named(name).is_some() || functions::names().any(|function| function == name)
}

/// The expression, or else [`Expr::MISSING`] with the problem noted.
pub(crate) fn report(checked: CheckResult, problems: &mut Problems) -> Expr {
    checked.unwrap_or_else(|problem| {
        if !named::is_reported_elsewhere(&problem) {
            problems.report(problem);
        }
        Expr::MISSING
    })
}

fn too_many_aggregates() -> Problem {
    Problem::new(format!("aggregates may nest at most {MAX_AGGREGATES} deep"))
}

pub(crate) struct TypeChecker<'p, 'n> {
    program: &'p mut Program,
    names: Names<'n>,
    /// The key of the next `roll` in this expression.
    purpose: Random,
    /// How many aggregates enclose what is being checked.
    aggregates: usize,
    substitution: Substitution,
    /// How many uses of named expressions enclose what is being checked.
    uses_around: usize,
    /// The bytes that named expressions have added.
    added: usize,
}

impl<'p, 'n> TypeChecker<'p, 'n> {
    pub(crate) fn new(program: &'p mut Program, names: Names<'n>, purpose: u64) -> Self {
        let substitution = Substitution::default();
        Self { program, names, purpose: Random::new(purpose), aggregates: 0, substitution, uses_around: 0, added: 0 }
    }

    pub(crate) fn text(&mut self, text: &str, wanted: &Accepts) -> CheckResult {
        self.aggregates += usize::from(matches!(wanted, Accepts::Each(_)));
        if self.program.is_full() {
            return Err(Problem::new(format!("the specs have more than {MAX_OPERATIONS} different operations")));
        }
        let expr = self.accept(&parse(text)?, wanted)?;
        self.limit_depth(expr)
    }

    fn accept(&mut self, syntax: &Syntax<'_>, wanted: &Accepts) -> CheckResult {
        let expr = match wanted.type_of() {
            None if *wanted == Accepts::Place => {
                let place = self.any(syntax)?;
                self.convert_at(place, Type::Position, syntax).map(|_| place)
            }
            Some(ty) => self.typed(syntax, ty),
            None => self.any(syntax),
        }?;
        self.check_category(expr, wanted, syntax)
    }

    /// Refuses a quoted name that is not of the category wanted. It may have come through a named expression.
    fn check_category(&self, expr: Expr, wanted: &Accepts, syntax: &Syntax<'_>) -> CheckResult {
        if let (Accepts::Name(category), &Node::Name(name)) = (wanted, self.program.node(expr))
            && let Some(name) = self.program.text(name)
        {
            self.program.vocabulary().name(category, name).map_err(|problem| problem.within(syntax.at.clone()))?;
        }
        Ok(expr)
    }

    fn typed(&mut self, syntax: &Syntax<'_>, wanted: Type) -> CheckResult {
        let expr = self.any(syntax)?;
        self.convert_at(expr, wanted, syntax)
    }

    fn convert_at(&mut self, expr: Expr, wanted: Type, syntax: &Syntax<'_>) -> CheckResult {
        self.convert(expr, wanted).map_err(|problem| problem.within(syntax.at.clone()))
    }

    fn convert(&mut self, expr: Expr, wanted: Type) -> CheckResult {
        match (self.program.type_of(expr), wanted) {
            (found, _) if found == wanted => Ok(expr),
            (Type::Bool, Type::Number) => Ok(self.program.add(Node::Unary(Unary::Count, expr), wanted)),
            (Type::Id, Type::Position) => {
                let lack = || Problem::new("this needs positions, and the game registers none");
                let position = self.program.position().ok_or_else(lack)?;
                Ok(self.program.add(Node::Attribute(position, expr), wanted))
            }
            (Type::Number, Type::Bool) => {
                Err(Problem::new("expected a boolean, found a number").help("compare it, as in `… > 0`"))
            }
            (found, _) => Err(Problem::new(format!("expected {wanted}, found {found}"))),
        }
    }

    /// Checks two operands that must have one type, converting one if that makes them agree.
    fn of_one_type(&mut self, a: &Syntax<'_>, b: &Syntax<'_>) -> Result<(Expr, Expr, Type), Problem> {
        let mut first = self.operand(a, b)?;
        let second = self.operand(b, a)?;
        first = self.convert(first, self.program.type_of(second)).unwrap_or(first);
        let ty = self.program.type_of(first);
        Ok((first, self.convert_at(second, ty, b)?, ty))
    }

    /// Checks one of two operands. A quoted name must be one that the other can give.
    fn operand(&mut self, syntax: &Syntax<'_>, other: &Syntax<'_>) -> CheckResult {
        let vocabulary = self.program.vocabulary();
        let gives = match &other.form {
            SyntaxKind::Name { of: None, name, .. } if self.substitution.names().any(|arg| arg == *name) => None,
            SyntaxKind::Name { of, name, .. } => match self.input(of.as_deref(), name) {
                Some((_, signature)) => signature.gives,
                None => vocabulary.locals().get(*name).cloned(),
            },
            _ => None,
        };
        let expr = self.any(syntax)?;
        gives.map_or(Ok(expr), |gives| self.check_category(expr, &gives, syntax))
    }

    fn any(&mut self, syntax: &Syntax<'_>) -> CheckResult {
        let checked = host::deeper(|| match &syntax.form {
            SyntaxKind::Number(number) => Ok(self.program.constant(Value::Number(*number))),
            SyntaxKind::Quoted(text) => {
                let name = self.program.name(text);
                Ok(self.program.constant(name.into()))
            }
            SyntaxKind::Operator(operator, operands) => match &operands[..] {
                [a, b] => self.infix(operator, a, b),
                _ => self.prefix(operator, &operands[0]),
            },
            SyntaxKind::Name { of, name, args } => self.name(of.as_deref(), name, args),
        });
        checked.map_err(|problem| if problem.within.is_some() { problem } else { problem.within(syntax.at.clone()) })
    }

    fn prefix(&mut self, operator: &str, operand: &Syntax<'_>) -> CheckResult {
        if operator == "not" {
            let x = self.typed(operand, Type::Bool)?;
            return Ok(self.program.add(Node::Unary(Unary::Not, x), Type::Bool));
        }
        let x = self.any(operand)?;
        if self.program.type_of(x) == Type::Position {
            let factor = self.program.constant(Value::Number(-1.0));
            return Ok(self.program.add(Node::Builtin(Builtin::Scale, x, factor), Type::Position));
        }
        let x = self.convert(x, Type::Number)?;
        Ok(self.program.add(Node::Unary(Unary::Negate, x), Type::Number))
    }

    fn infix(&mut self, operator: &str, a: &Syntax<'_>, b: &Syntax<'_>) -> CheckResult {
        let (operator, a, b, operands) = match operator {
            "and" => (Binary::And, a, b, Type::Bool),
            "or" => (Binary::Or, a, b, Type::Bool),
            "<" => (Binary::Less, a, b, Type::Number),
            ">" => (Binary::Less, b, a, Type::Number),
            "<=" => (Binary::LessOrEqual, a, b, Type::Number),
            ">=" => (Binary::LessOrEqual, b, a, Type::Number),
            "==" | "!=" => return self.equality(a, b, operator == "!="),
            "??" => return self.of_one_type(a, b).map(|(a, b, ty)| self.program.add(Node::Default(a, b), ty)),
            _ => return self.arithmetic(operator, a, b),
        };
        let node = Node::Binary(operator, self.typed(a, operands)?, self.typed(b, operands)?);
        Ok(self.program.add(node, Type::Bool))
    }

    fn equality(&mut self, a: &Syntax<'_>, b: &Syntax<'_>, negated: bool) -> CheckResult {
        let node = match self.of_one_type(a, b)? {
            (a, b, Type::Number | Type::Bool) => Node::Binary(Binary::Equal, a, b),
            (a, b, _) => Node::Builtin(Builtin::Same, a, b),
        };
        let equal = self.program.add(node, Type::Bool);
        Ok(if negated { self.program.add(Node::Unary(Unary::Not, equal), Type::Bool) } else { equal })
    }

    fn arithmetic(&mut self, operator: &str, a: &Syntax<'_>, b: &Syntax<'_>) -> CheckResult {
        let (mut a, mut b) = ((self.any(a)?, a), (self.any(b)?, b));
        let (on_numbers, on_positions) = match operator {
            "+" => (Binary::Add, Some((Builtin::Plus, Type::Position))),
            "-" => (Binary::Subtract, Some((Builtin::Minus, Type::Position))),
            "*" => (Binary::Multiply, Some((Builtin::Scale, Type::Number))),
            "/" => (Binary::Divide, Some((Builtin::Shrink, Type::Number))),
            "%" => (Binary::Modulo, None),
            _ => (Binary::Power, None),
        };
        if operator == "*" && self.program.type_of(b.0) == Type::Position {
            (a, b) = (b, a);
        }
        if let (Type::Position, Some((builtin, second))) = (self.program.type_of(a.0), on_positions) {
            let node = Node::Builtin(builtin, a.0, self.convert_at(b.0, second, b.1)?);
            return Ok(self.program.add(node, Type::Position));
        }
        let node = Node::Binary(
            on_numbers,
            self.convert_at(a.0, Type::Number, a.1)?,
            self.convert_at(b.0, Type::Number, b.1)?,
        );
        Ok(self.program.add(node, Type::Number))
    }

    fn name(&mut self, of: Option<&Syntax<'_>>, name: &str, args: &[Syntax<'_>]) -> CheckResult {
        if let (None, []) = (of, args)
            && let Some(word) = self.argument(name).or_else(|| self.word(name))
        {
            return word;
        }
        if let Some(Syntax { form: SyntaxKind::Name { of: None, name: "known", args: whom }, .. }) = of {
            return self.known(whom, name);
        }
        let operands: Vec<_> = of.into_iter().chain(args).collect();
        match self.input(of, name) {
            // A game's attribute named like a function, such as `length`, still leaves `length(v)` to the function.
            Some((of, signature)) if args.is_empty() || !is_reserved(name) => {
                self.call(name, &signature, &of.into_iter().chain(args).collect::<Vec<_>>())
            }
            _ => self
                .function(name, &operands)
                .or_else(|| self.named(name, &operands))
                .unwrap_or_else(|| Err(self.unknown(of, name))),
        }
    }

    /// A name that stands alone.
    fn word(&mut self, name: &str) -> Option<CheckResult> {
        let alias = self.names.aliases.iter().any(|alias| alias == name).then_some(Key::Target);
        let refusal = |why: &str, help: &str| Some(Err(Problem::new(format!("`{name}` {why}")).help(help)));
        let (node, ty) = match (name, alias.or(Key::named(name))) {
            (_, Some(_)) if !self.names.context => {
                return refusal("is a key of a context, and there is none here", "give the action `contexts`");
            }
            (_, Some(key)) => (Node::Key(key), key.type_of()),
            ("self", _) => return Some(self.agent()),
            ("it", _) if self.aggregates == self.substitution.aggregates => {
                return refusal("is only known inside an aggregate", "as in `mean(members, it.health)`");
            }
            ("it", _) => (Node::It, Type::Id),
            ("time", _) => (Node::Time, Type::Number),
            _ if name.eq_ignore_ascii_case("true") => return Some(Ok(self.program.constant(true.into()))),
            _ if name.eq_ignore_ascii_case("false") => return Some(Ok(self.program.constant(false.into()))),
            _ => {
                let ty = self.program.vocabulary().locals().get(name)?.type_of()?;
                if !self.names.locals {
                    return refusal("belongs to a running action", "it can be read only under `do`");
                }
                (Node::Local(self.program.name(name), ty), ty)
            }
        };
        Some(Ok(self.program.add(node, ty)))
    }

    /// The input that `of.name` means, and what it is asked of. Its own name may have a dot, as `order.place` has.
    fn input<'s, 't>(&self, of: Option<&'s Syntax<'t>>, name: &str) -> Option<(Option<&'s Syntax<'t>>, Signature)> {
        let find = |name: &str| self.program.vocabulary().get(Word::Input, name).cloned();
        if let Some(Syntax { form: SyntaxKind::Name { of, name: first, args }, .. }) = of
            && args.is_empty()
            && let Some(signature) = find(&format!("{first}.{name}"))
        {
            return Some((of.as_deref(), signature));
        }
        Some((of, find(name)?))
    }

    /// `known(whom).attribute`, which is served by the input `known.attribute` of the agent and `whom`.
    fn known(&mut self, whom: &[Syntax<'_>], attribute: &str) -> CheckResult {
        let vocabulary = self.program.vocabulary();
        let Some(signature) = vocabulary.get(Word::Input, &format!("known.{attribute}")).cloned() else {
            let remembered = vocabulary.all(Word::Input).filter_map(|(name, _)| name.strip_prefix("known."));
            return Err(Problem::unknown("remembered attribute", attribute, remembered));
        };
        self.call("known", &signature, &whom.iter().collect::<Vec<_>>())
    }

    fn call(&mut self, name: &str, signature: &Signature, given: &[&Syntax<'_>]) -> CheckResult {
        let of_entity = signature.params.first().is_some_and(|param| param.accepts == Type::Id.into());
        let required = signature.params.iter().filter(|param| param.default.is_none()).count();
        let agent = (of_entity && given.len() < required).then(|| self.agent()).transpose()?;
        let rest = self.positional(name, &signature.params[usize::from(agent.is_some())..], given)?;
        let args: Vec<Expr> = agent.into_iter().chain(rest).collect();
        let all_ids = signature.params.iter().all(|param| param.accepts.type_of() == Some(Type::Id));
        let node = match args[..] {
            [of] if all_ids => Node::Attribute(signature.address, of),
            [from, to] if all_ids => Node::Relation(signature.address, from, to),
            _ => Node::Input(signature.address, args.into()),
        };
        Ok(self.program.add(node, signature.gives.as_ref().and_then(Accepts::type_of).unwrap_or(Type::Number)))
    }

    /// One expression for each parameter: what was given, then the defaults.
    fn positional(&mut self, name: &str, params: &[Param], given: &[&Syntax<'_>]) -> Result<Vec<Expr>, Problem> {
        let wrong_count = || {
            let wanted: Vec<&str> = params.iter().map(|param| param.name.as_str()).collect();
            Problem::new(format!("wrong number of arguments: write `{name}({})`", wanted.join(", ")))
        };
        if given.len() > params.len() {
            return Err(wrong_count());
        }
        let check = |(index, param): (usize, &Param)| match given.get(index) {
            Some(syntax) => self.accept(syntax, &param.accepts),
            None => param.default.map(|value| self.program.constant(value)).ok_or_else(wrong_count),
        };
        params.iter().enumerate().map(check).collect()
    }

    fn unknown(&self, of: Option<&Syntax<'_>>, name: &str) -> Problem {
        let vocabulary = self.program.vocabulary();
        let inputs = vocabulary.all(Word::Input).map(|(name, _)| name).filter(|name| !name.starts_with("known."));
        let mut known: Vec<&str> = inputs.flat_map(|name| name.split('.')).collect();
        known.extend(functions::names().map(|name| -> &str { name }));
        known.extend(self.program.named.names());
        if of.is_none() {
            known.extend(self.substitution.names());
            known.extend(KEYWORDS.into_iter().chain(Key::ALL.map(Key::name)).map(|name| -> &str { name }));
            known.extend(self.names.aliases.iter().chain(vocabulary.locals().keys()).map(String::as_str));
        }
        let mut problem = Problem::unknown("input", name, known.into_iter().filter(|&other| other != name));
        if of.is_none() {
            problem.help.get_or_insert_with(|| format!("if it is a plain name, quote it: '{name}'"));
        }
        problem
    }
}
