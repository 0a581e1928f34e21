//! What can be learnt from a formula without a world: its type, its value if that is fixed, and the terms that it is made of.

use std::fmt;

use warband_core::{Entity, Problem, Type, Value, host};

use crate::parse::{Syntax, SyntaxKind, parse};
use crate::{Accepts, Expr, Formula, Node, Program, Reader, Scope, Vocabulary};

impl Formula {
    /// Its type, given these names.
    pub fn type_in(&self, vocabulary: &Vocabulary) -> Result<Type, Problem> {
        let mut program = Program::new(vocabulary.clone());
        program.parse(&self.0, Accepts::Any).map(|expr| program.type_of(expr))
    }

    /// Its value, if it is made of nothing but literals, operators and functions of those.
    pub fn constant(&self) -> Result<Value, Problem> {
        let mut program = Program::new(Vocabulary::default());
        let expr = host::isolated(0, || program.parse(&self.0, Accepts::Any))?;
        host::isolated(program.depth(), || {
            if !is_fixed(&program, expr) {
                return Err(Problem::new("this is worked out once, so it cannot read the time, an entity or a roll"));
            }
            Ok(Reader::new(&program, &[]).value(expr, &Scope::of(Entity::NONE)))
        })
    }

    /// What its operators work on, literals aside: `a.b` and `count(c)` for `a.b > 2 * count(c)`. Each is given once.
    pub fn terms(&self) -> Vec<Self> {
        let mut terms = Vec::new();
        parse(&self.0).iter().for_each(|syntax| collect_terms(syntax, &mut terms));
        terms
    }

    /// The conditions that `and` joins at its top, or else the whole.
    pub fn conjuncts(&self) -> Vec<Self> {
        let Ok(whole) = parse(&self.0) else { return Vec::new() };
        let mut parts = Vec::new();
        let mut rest = vec![&whole];
        while let Some(syntax) = rest.pop() {
            match &syntax.form {
                SyntaxKind::Operator("and", operands) => rest.extend(operands.iter().rev()),
                _ => parts.push(Self(syntax.to_string())),
            }
        }
        if parts.len() == 1 { vec![self.clone()] } else { parts }
    }
}

fn is_fixed(program: &Program, expr: Expr) -> bool {
    let node = program.node(expr);
    !matches!(node, Node::Agent | Node::Key(_) | Node::Time | Node::Roll(..))
        && node.operands().into_iter().all(|operand| is_fixed(program, operand))
}

fn collect_terms(syntax: &Syntax<'_>, terms: &mut Vec<Formula>) {
    match &syntax.form {
        SyntaxKind::Number(_) | SyntaxKind::Quoted(_) | SyntaxKind::Name { of: None, name: "true" | "false", .. } => {}
        SyntaxKind::Operator(_, operands) => operands.iter().for_each(|operand| collect_terms(operand, terms)),
        SyntaxKind::Name { .. } => {
            let term = Formula(syntax.to_string());
            if !terms.contains(&term) {
                terms.push(term);
            }
        }
    }
}

/// An operand, in parentheses if it has an operator of its own.
struct Operand<'s, 't>(&'s Syntax<'t>);

impl fmt::Display for Operand<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        host::deeper(|| {
            if matches!(self.0.form, SyntaxKind::Operator(..)) { write!(f, "({})", self.0) } else { self.0.fmt(f) }
        })
    }
}

impl fmt::Display for Syntax<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.form {
            SyntaxKind::Number(number) => number.fmt(f),
            SyntaxKind::Quoted(text) => write!(f, "'{text}'"),
            SyntaxKind::Operator(operator, operands) => match &operands[..] {
                [a, b] => write!(f, "{} {operator} {}", Operand(a), Operand(b)),
                _ => write!(f, "{operator}{}{}", if *operator == "not" { " " } else { "" }, Operand(&operands[0])),
            },
            SyntaxKind::Name { of, name, args } => {
                of.iter().try_for_each(|of| write!(f, "{}.", Operand(of)))?;
                let args: Vec<String> = args.iter().map(|arg| host::deeper(|| arg.to_string())).collect();
                if args.is_empty() { f.write_str(name) } else { write!(f, "{name}({})", args.join(", ")) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_the_operands_that_are_not_literals() {
        let formula = Formula::from("a.b > 2 * count(c('d'), not (it.e + 1) * 2 < 3) or a.b == 1 or true");
        assert_eq!(formula.terms(), ["a.b", "count(c('d'), not (((it.e + 1) * 2) < 3))"].map(Formula::from));
    }

    #[test]
    fn only_arithmetic_on_literals_is_constant() {
        assert_eq!(Formula::from("if(2 > 1, sqrt(16) * 4, 0)").constant(), Ok(Value::Number(16.0)));
        assert!(["time + 1", "roll()", "self", "health"].iter().all(|&text| Formula::from(text).constant().is_err()));
    }
}
