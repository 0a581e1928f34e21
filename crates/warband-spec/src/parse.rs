//! Text to a tree.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use indexmap::map::Entry;
use jsonc_parser::ast::{Object, ObjectPropName, StringLit, Value};
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};
use serde_json::Number;
use warband_core::{Problem, host};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::limits;
use crate::node::{JsonKind, JsonNode, Member, ObjectMembers};
use crate::source::{SourceSpan, SourceText};

const STRICT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The text of the file at `path`, which messages call `name`.
pub(crate) fn read_text(path: &Path, name: &str) -> Result<String, Diagnostics> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostics::in_file(name, format!("cannot read the file: {error}")))?;
    check_size(name, bytes.len())?;
    String::from_utf8(bytes).map_err(|error| {
        let source = SourceText::new(name, &String::from_utf8_lossy(error.as_bytes()));
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Diagnostic::error(&SourceSpan::new(&source, at..at + 1), not_utf8()).into()
    })
}

fn not_utf8() -> Problem {
    Problem::new("the file is not UTF-8 text").help("save it with the encoding UTF-8, not UTF-16 or a code page")
}

fn check_size(name: &str, bytes: usize) -> Result<(), Diagnostics> {
    if bytes > limits::FILE_BYTES {
        let message = format!("the file is larger than the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(Diagnostics::in_file(name, message));
    }
    Ok(())
}

pub(crate) fn too_deep() -> Problem {
    Problem::new(format!("values are nested deeper than the limit of {}", limits::NESTING))
}

/// The tree of `text`, and the errors that did not stop it from being built.
pub(crate) fn parse(name: &str, text: &str) -> Result<(JsonNode, Diagnostics), Diagnostics> {
    check_size(name, text.len())?;
    let source = SourceText::new(name, text);
    // A level of the parser takes much less stack than one of a tree.
    host::isolated(nesting(&source.text) / 2, || {
        let mut builder = TreeBuilder { source: &source, found: Diagnostics::default() };
        let parsed = jsonc_parser::parse_to_ast(&source.text, &CollectOptions::default(), &STRICT);
        let value = parsed.map_err(|error| builder.syntax_error(&error))?.value;
        let value = value.ok_or_else(|| Diagnostics::in_file(name, "the file is empty: expected a JSON value"))?;
        Ok((builder.node(value, 0), builder.found))
    })
}

/// How deep the parser will recurse for a text.
fn nesting(text: &str) -> usize {
    /// The parser itself refuses to go deeper.
    const DEEPEST: usize = 512;
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let depths = std::iter::from_fn(|| scanner.scan().ok()?).scan(0_usize, |depth, token| {
        match token {
            Token::OpenBrace | Token::OpenBracket => *depth += 1,
            Token::CloseBrace | Token::CloseBracket => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0).min(DEEPEST)
}

struct TreeBuilder<'a> {
    source: &'a Arc<SourceText>,
    found: Diagnostics,
}

impl TreeBuilder<'_> {
    fn span(&self, range: Range) -> SourceSpan {
        SourceSpan::new(self.source, range.start..range.end)
    }

    fn syntax_error(&self, error: &ParseError) -> Diagnostic {
        let span = self.span(error.range());
        let problem = match error.kind() {
            // UTF-16 with no byte-order mark passes for UTF-8 that is half zeros.
            _ if span.text().starts_with('\0') => not_utf8(),
            _ if span.text().starts_with(['“', '”']) => Problem::new("JSON needs straight quotes: \""),
            ParseErrorKind::NestingDepthExceeded => too_deep(),
            ParseErrorKind::ExpectedComma => Problem::new("expected a comma"),
            ParseErrorKind::ExpectedStringObjectProperty => Problem::new("expected a key in double quotes"),
            ParseErrorKind::UnterminatedObject => Problem::new("this object has no closing `}`"),
            ParseErrorKind::UnterminatedArray => Problem::new("this list has no closing `]`"),
            ParseErrorKind::UnexpectedWord => {
                Problem::new("unexpected word").help("texts go in double quotes; the only words are true, false, null")
            }
            other => {
                let mut message = other.to_string();
                message.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
                Problem::new(message)
            }
        };
        Diagnostic::error(&span, problem)
    }

    fn node(&mut self, value: Value<'_>, depth: usize) -> JsonNode {
        let span = self.span(value.range());
        let kind = match value {
            Value::Array(_) | Value::Object(_) if depth >= limits::NESTING => Err(too_deep()),
            Value::NullKeyword(_) => Ok(JsonKind::Null),
            Value::BooleanLit(literal) => Ok(JsonKind::Bool(literal.value)),
            Value::NumberLit(literal) => number(literal.value).map(JsonKind::Number),
            Value::StringLit(literal) => self.text(&literal).map(|text| JsonKind::Text(text, None)),
            Value::Array(list) => Ok(JsonKind::List(Arc::new(
                list.elements.into_iter().map(|item| host::deeper(|| self.node(item, depth + 1))).collect(),
            ))),
            Value::Object(object) => Ok(JsonKind::Object(Arc::new(host::deeper(|| self.members(object, depth + 1))))),
        };
        JsonNode::new(&span, kind.map_err(|problem| self.found.error(&span, problem)).unwrap_or(JsonKind::Broken))
    }

    fn text(&self, literal: &StringLit<'_>) -> Result<Arc<str>, Problem> {
        if self.source.text.as_bytes()[literal.range.start..literal.range.end].iter().any(|&byte| byte < b' ') {
            let problem = Problem::new("a text cannot hold a line break, tab or other control character");
            return Err(problem.help("close the quotes on the same line, or write \\n or \\t"));
        }
        Ok(literal.value.as_ref().into())
    }

    fn members(&mut self, object: Object<'_>, depth: usize) -> ObjectMembers {
        let mut members = ObjectMembers::with_capacity_and_hasher(object.properties.len(), Default::default());
        for property in object.properties {
            let key = self.span(property.name.range());
            if let ObjectPropName::String(literal) = &property.name
                && let Err(problem) = self.text(literal)
            {
                self.found.error(&key, problem);
            }
            let member = Member { key, value: self.node(property.value, depth) };
            insert_once(&mut members, property.name.as_str().into(), member, &mut self.found);
        }
        members
    }
}

/// Adds a member, or reports both places if its name is taken.
pub(crate) fn insert_once(members: &mut ObjectMembers, name: Arc<str>, member: Member, found: &mut Diagnostics) {
    match members.entry(name) {
        Entry::Vacant(entry) => drop(entry.insert(member)),
        Entry::Occupied(first) => {
            let problem = Problem::new(format!("`{}` is defined twice", first.key()));
            found.push(Diagnostic::error(&member.key, problem).related(&first.get().key, "first defined here"));
        }
    }
}

fn number(literal: &str) -> Result<Number, Problem> {
    let whole = literal.parse::<u64>().map(Number::from).or_else(|_| literal.parse::<i64>().map(Number::from));
    let fraction = || literal.parse().ok().filter(|&value: &f64| (value as f32).is_finite()).and_then(Number::from_f64);
    whole.ok().or_else(fraction).ok_or_else(|| Problem::new("the number is too large: the limit is ±3.4e38"))
}
