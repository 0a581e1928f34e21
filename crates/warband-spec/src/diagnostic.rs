//! Errors and warnings that know their place.

use std::fmt;

use indexmap::IndexSet;
use serde::{Serialize, Serializer};
use serde_json::json;
use warband_core::Problem;

use crate::source::{SourceSpan, SourceText};
use crate::{limits, render};

/// Whether a diagnostic stops a load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The file cannot be used.
    Error,
    /// The file can be used, but may not say what was meant.
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Location {
    Span(SourceSpan),
    /// A file whose text is not at hand, and perhaps a line and column in it.
    File(String, Option<(usize, usize)>),
}

impl From<&SourceSpan> for Location {
    fn from(span: &SourceSpan) -> Self {
        Self::Span(span.clone())
    }
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    pub(crate) severity: Severity,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) place: Location,
    /// A second place, and what it has to do with the first.
    pub(crate) related: Option<(SourceSpan, &'static str)>,
}

impl Diagnostic {
    pub(crate) fn error(place: impl Into<Location>, Problem { message, help, .. }: Problem) -> Self {
        Self { severity: Severity::Error, message, help, place: place.into(), related: None }
    }

    pub(crate) fn related(self, span: &SourceSpan, label: &'static str) -> Self {
        Self { related: Some((span.clone(), label)), ..self }
    }

    /// Error or warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The file's path as it was reached, or the name that its text was given.
    pub fn file(&self) -> &str {
        match &self.place {
            Location::Span(span) => &span.source.name,
            Location::File(name, _) => name,
        }
    }

    /// Line and column, from 1 and in characters. `None` if the file as a whole is at fault.
    pub fn position(&self) -> Option<(usize, usize)> {
        match &self.place {
            Location::Span(span) => Some(span.position()),
            Location::File(_, position) => *position,
        }
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (line, column) = self.position().unzip();
        let related = self.related.as_ref().map(|(span, label)| {
            let (line, column) = span.position();
            json!({"file": span.source.name, "line": line, "column": column, "message": label})
        });
        let fields = json!({
            "severity": self.severity, "file": self.file(), "line": line, "column": column,
            "message": self.message, "help": self.help, "related": related,
        });
        fields.serialize(serializer)
    }
}

/// Errors and warnings in the order found, each once. Displays as compiler-style snippets; serializes as a list.
#[derive(Clone, Default)]
pub struct Diagnostics {
    found: IndexSet<Diagnostic>,
    errors: usize,
    /// Whether there were more than are kept.
    pub(crate) cut_short: bool,
}

impl Diagnostics {
    /// An error about a file as a whole, such as that it cannot be opened.
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Diagnostic::error(Location::File(file.to_owned(), None), Problem::new(message)).into()
    }

    /// An error at a line and column, from 1, of any text file. The line is shown if `text` has it.
    pub fn in_text(file: &str, text: &str, line: usize, column: usize, message: impl Into<String>) -> Self {
        let source = SourceText::new(file, text);
        let start = source.line(line).filter(|_| !text.is_empty()).and_then(|bytes| {
            let starts = source.text[bytes.clone()].char_indices().map(|(at, _)| bytes.start + at);
            starts.chain([bytes.end]).nth(column.saturating_sub(1))
        });
        let place = match start {
            Some(start) => Location::Span(SourceSpan::new(&source, start..start + 1)),
            None => Location::File(file.to_owned(), Some((line, column))),
        };
        Diagnostic::error(place, Problem::new(message)).into()
    }

    pub(crate) fn push(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity == Severity::Error;
        if (if is_error { self.errors() } else { self.warnings() }) >= limits::DIAGNOSTICS {
            self.cut_short |= !self.found.contains(&diagnostic);
        } else if self.found.insert(diagnostic) {
            self.errors += usize::from(is_error);
        }
    }

    pub(crate) fn error(&mut self, place: impl Into<Location>, problem: Problem) {
        self.push(Diagnostic::error(place, problem));
    }

    /// Adds those of `more` that are not here yet.
    pub fn extend(&mut self, more: Self) {
        self.cut_short |= more.cut_short;
        more.found.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }

    /// Keeps only those that `keep` accepts.
    pub fn retain(&mut self, keep: impl FnMut(&Diagnostic) -> bool) {
        self.found.retain(keep);
        self.errors = self.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
    }

    /// Each error and warning.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Diagnostic> {
        self.found.iter()
    }

    /// How many are errors.
    pub fn errors(&self) -> usize {
        self.errors
    }

    /// How many are warnings.
    pub fn warnings(&self) -> usize {
        self.found.len() - self.errors
    }

    /// Whether there were more than are kept, or checking stopped early.
    pub fn is_cut_short(&self) -> bool {
        self.cut_short
    }

    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    /// What `Display` gives, with colours for a terminal.
    pub fn coloured(&self) -> String {
        render::all(self, &annotate_snippets::Renderer::styled())
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        let mut diagnostics = Self::default();
        diagnostics.push(diagnostic);
        diagnostics
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render::all(self, &annotate_snippets::Renderer::plain()))
    }
}

/// The same as `Display`, since this is what `unwrap` and a `main` that returns an error print.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}

impl Serialize for Diagnostics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
