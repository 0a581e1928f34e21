//! Text to a syntax tree. What the names mean is for `check`.

use std::ops::Range;

use warband_core::{Problem, host};

/// The longest expression, in bytes.
const MAX_LENGTH: usize = 16 * 1024;
/// How deep operators, calls and parentheses may nest. Each link of a chain such as `a + b + c` is a level.
const MAX_DEPTH: usize = 100;

/// Operators of two operands, with how tightly each binds.
const INFIX: [(&str, u8); 15] = [
    ("or", 1),
    ("and", 2),
    ("<=", 4),
    (">=", 4),
    ("==", 4),
    ("!=", 4),
    ("<", 4),
    (">", 4),
    ("??", 5),
    ("+", 6),
    ("-", 6),
    ("*", 7),
    ("/", 7),
    ("%", 7),
    ("^", 9),
];
const NOT: u8 = 3;
const COMPARISON: u8 = 4;
const NEGATE: u8 = 8;

/// Other languages' operators, and ours.
const FOREIGN: [(&str, &str); 6] = [("&&", "and"), ("||", "or"), ("&", "and"), ("|", "or"), ("!", "not"), ("=", "==")];

#[derive(Debug)]
pub(crate) struct Syntax<'t> {
    pub(crate) form: SyntaxKind<'t>,
    /// The bytes of the name, operator or literal.
    pub(crate) at: Range<usize>,
    depth: usize,
}

#[derive(Debug)]
pub(crate) enum SyntaxKind<'t> {
    Number(f32),
    Quoted(&'t str),
    Operator(&'static str, Vec<Syntax<'t>>),
    /// `name`, `name(args)`, `of.name` or `of.name(args)`.
    Name {
        of: Option<Box<Syntax<'t>>>,
        name: &'t str,
        args: Vec<Syntax<'t>>,
    },
}

pub(crate) fn parse(text: &str) -> Result<Syntax<'_>, Problem> {
    if text.len() > MAX_LENGTH {
        return Err(Problem::new(format!("an expression may be at most {MAX_LENGTH} bytes long")));
    }
    let mut parser = Parser { text, at: 0, depth: 0 };
    let syntax = parser.expression(0)?;
    if parser.rest().is_empty() { Ok(syntax) } else { Err(parser.expected("an operator")) }
}

pub(crate) fn is_name(text: &str) -> bool {
    !text.is_empty() && name_at(text) == text
}

/// The name that `text` starts with, or nothing.
fn name_at(text: &str) -> &str {
    // Whatever is not ASCII counts as a letter, so that scripts with combining marks work.
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '_' || !(c.is_ascii() || c.is_whitespace());
    let length = text.find(|c: char| !(is_letter(c) || c.is_ascii_digit())).unwrap_or(text.len());
    if text.starts_with(is_letter) { &text[..length] } else { "" }
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn expression(&mut self, least: u8) -> Result<Syntax<'t>, Problem> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(too_deep(self.at..self.at));
        }
        let mut left = host::deeper(|| self.prefixed())?;
        let mut compared = false;
        while let Some(&(operator, binding)) = INFIX.iter().find(|(operator, _)| self.sees(operator)) {
            if binding < least {
                break;
            }
            let at = self.advance(operator.len());
            if compared && binding == COMPARISON {
                return Err(Problem::new("comparisons cannot be chained").help("join them with `and`").within(at));
            }
            compared = binding == COMPARISON;
            let right = host::deeper(|| self.expression(if operator == "^" { NEGATE } else { binding + 1 }))?;
            left = node(SyntaxKind::Operator(operator, vec![left, right]), at)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn prefixed(&mut self) -> Result<Syntax<'t>, Problem> {
        for (operator, binding) in [("not", NOT), ("-", NEGATE)] {
            if let Some(at) = self.eat(operator) {
                return node(SyntaxKind::Operator(operator, vec![self.expression(binding)?]), at);
            }
        }
        let mut syntax = self.atom()?;
        while self.eat(".").is_some() {
            syntax = self.name(Some(Box::new(syntax)))?;
        }
        Ok(syntax)
    }

    fn atom(&mut self) -> Result<Syntax<'t>, Problem> {
        let rest = self.rest();
        if self.eat("(").is_some() {
            let inner = self.expression(0)?;
            return self.eat(")").map(|_| inner).ok_or_else(|| self.expected("`)`"));
        }
        match rest.as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [quote @ (b'\'' | b'"'), ..] => {
                let unclosed = || Problem::new("this quote is never closed").within(self.at..self.at + 1);
                let length = rest[1..].find(char::from(*quote)).ok_or_else(unclosed)?;
                node(SyntaxKind::Quoted(&rest[1..=length]), self.advance(length + 2))
            }
            _ => self.name(None),
        }
    }

    fn number(&mut self) -> Result<Syntax<'t>, Problem> {
        let rest = self.rest().as_bytes();
        let continues = |i: &usize| match rest[*i] {
            b'+' | b'-' => matches!(rest[i - 1], b'e' | b'E'),
            byte => byte.is_ascii_alphanumeric() || byte == b'.',
        };
        let at = self.advance((0..rest.len()).take_while(continues).count());
        let written = &self.text[at.clone()];
        match written.parse::<f32>() {
            Ok(number) if number.is_finite() => node(SyntaxKind::Number(number), at),
            Ok(_) => Err(Problem::new("this number is too large").within(at)),
            Err(_) => Err(Problem::new(format!("`{written}` is not a number")).within(at)),
        }
    }

    fn name(&mut self, of: Option<Box<Syntax<'t>>>) -> Result<Syntax<'t>, Problem> {
        let name = name_at(self.rest());
        if name.is_empty() {
            return Err(self.expected(if of.is_some() { "a name" } else { "a value" }));
        }
        let at = self.advance(name.len());
        let mut args = Vec::new();
        if self.eat("(").is_some() {
            while self.eat(")").is_none() {
                args.push(self.expression(0)?);
                if self.eat(",").is_none() && !self.sees(")") {
                    return Err(self.expected("`,` or `)`"));
                }
            }
        }
        node(SyntaxKind::Name { of, name, args }, at)
    }

    /// The text from the next token on.
    fn rest(&mut self) -> &'t str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn sees(&mut self, token: &str) -> bool {
        let rest = self.rest();
        if is_name(token) { name_at(rest).eq_ignore_ascii_case(token) } else { rest.starts_with(token) }
    }

    fn eat(&mut self, token: &str) -> Option<Range<usize>> {
        self.sees(token).then(|| self.advance(token.len()))
    }

    fn advance(&mut self, bytes: usize) -> Range<usize> {
        self.at += bytes;
        self.at - bytes..self.at
    }

    fn expected(&mut self, what: &str) -> Problem {
        let rest = self.rest();
        let Some(next) = rest.chars().next() else {
            return Problem::new(format!("expected {what}, but the expression ends")).within(self.at..self.at);
        };
        let found = &rest[..name_at(rest).len().max(next.len_utf8())];
        let foreign = FOREIGN.iter().find(|(theirs, _)| rest.starts_with(theirs));
        let help = foreign.map(|(_, ours)| format!("did you mean `{ours}`?"));
        Problem { help, ..Problem::new(format!("expected {what}, found `{found}`")) }
            .within(self.at..self.at + found.len())
    }
}

fn node(form: SyntaxKind<'_>, at: Range<usize>) -> Result<Syntax<'_>, Problem> {
    let below = match &form {
        SyntaxKind::Number(_) | SyntaxKind::Quoted(_) => None,
        SyntaxKind::Operator(_, operands) => operands.iter().map(|operand| operand.depth).max(),
        SyntaxKind::Name { of, args, .. } => of.as_deref().into_iter().chain(args).map(|arg| arg.depth).max(),
    };
    let depth = below.unwrap_or(0) + 1;
    if depth > MAX_DEPTH { Err(too_deep(at)) } else { Ok(Syntax { form, at, depth }) }
}

fn too_deep(at: Range<usize>) -> Problem {
    Problem::new(format!("an expression may nest at most {MAX_DEPTH} deep")).within(at)
}
