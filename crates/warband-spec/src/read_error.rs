//! Serde's errors, in plain words.

use std::fmt;

use serde::de::{Error, Expected, Unexpected};
use warband_core::Problem;

use crate::render::printable;

/// Why one pass over a document stopped, and where.
#[derive(Debug)]
pub(crate) struct ReadError(pub(crate) Box<ReadErrorDetails>);

#[derive(Debug)]
pub(crate) struct ReadErrorDetails {
    pub(crate) problem: Problem,
    /// The positions of the children that lead to the value at fault, innermost first.
    pub(crate) path: Vec<usize>,
    /// Whether it is the value's key that is at fault.
    pub(crate) in_key: bool,
    /// The key that the object lacks, if that is the error.
    pub(crate) missing: Option<&'static str>,
}

impl ReadError {
    /// The same error, seen from the parent of the value at `position`.
    pub(crate) fn below(mut self, position: usize) -> Self {
        self.0.path.push(position);
        self
    }

    /// The same error, placed at the key at `position`.
    pub(crate) fn in_key(mut self, position: usize) -> Self {
        self.0.in_key = true;
        self.below(position)
    }
}

impl From<Problem> for ReadError {
    fn from(problem: Problem) -> Self {
        Self(Box::new(ReadErrorDetails { problem, path: Vec::new(), in_key: false, missing: None }))
    }
}

impl Error for ReadError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Problem::new(message.to_string()).into()
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::custom(format!("expected {}, found {}", expectation(expected, false), finding(found)))
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::custom(format!("expected {}, found {}", expectation(expected, true), finding(found)))
    }

    fn invalid_length(length: usize, expected: &dyn Expected) -> Self {
        Self::custom(format!("expected {}, found a list of {length}", expectation(expected, false)))
    }

    fn unknown_variant(name: &str, known: &'static [&'static str]) -> Self {
        Problem::unknown("choice", name, known.iter().copied()).into()
    }

    fn unknown_field(name: &str, known: &'static [&'static str]) -> Self {
        crate::advice::unknown_key(name, known).into()
    }

    fn missing_field(name: &'static str) -> Self {
        let mut error = Self::custom(format!("the key `{name}` is missing"));
        error.0.missing = Some(name);
        error
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::custom(format!("`{name}` is given twice, under different names"))
    }
}

/// What a visitor expects. Serde's own visitors say that with the names of Rust's types.
fn expectation(expected: &dyn Expected, with_range: bool) -> String {
    let words = expected.to_string();
    if let Some((lo, hi)) = whole_range(&words) {
        return if with_range { format!("a whole number from {lo} to {hi}") } else { "a whole number".to_owned() };
    }
    if let Some(length) = ["an array of length ", "a tuple of size "].iter().find_map(|lead| words.strip_prefix(lead)) {
        return format!("a list of {length}");
    }
    let plain = match words.as_str() {
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a string" | "path string" | "variant identifier" => "a text",
        "a sequence" => "a list",
        "a map" => "an object",
        "unit" => "null",
        other if other.starts_with("struct ") => "an object",
        other if other.starts_with("tuple ") => "a list",
        other if other.starts_with("enum ") => "a name, or an object with one key",
        other => other,
    };
    plain.to_owned()
}

fn whole_range(type_name: &str) -> Option<(i128, i128)> {
    let name = type_name.trim_start_matches("a nonzero ");
    let bits = match name.get(1..)? {
        "size" => usize::BITS,
        digits => digits.parse().ok().filter(|bits| (8..=64).contains(bits))?,
    };
    match name.get(..1)? {
        "u" => Some((i128::from(name != type_name), (1 << bits) - 1)),
        "i" => Some((-(1 << (bits - 1)), (1 << (bits - 1)) - 1)),
        _ => None,
    }
}

fn finding(found: Unexpected<'_>) -> String {
    match found {
        Unexpected::Bool(value) => value.to_string(),
        Unexpected::Unsigned(value) => format!("the number {value}"),
        Unexpected::Signed(value) => format!("the number {value}"),
        Unexpected::Float(value) => format!("the number {value:?}"),
        Unexpected::Str(text) => format!("the text \"{}\"", printable(text, 40)),
        Unexpected::Unit | Unexpected::Option => "null".to_owned(),
        Unexpected::Seq => "a list".to_owned(),
        Unexpected::Map => "an object".to_owned(),
        Unexpected::UnitVariant => "only its name".to_owned(),
        other => other.to_string(),
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.problem.fmt(f)
    }
}

impl std::error::Error for ReadError {}
