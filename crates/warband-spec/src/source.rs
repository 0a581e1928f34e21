//! Texts, and places in them.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A named text, with no byte-order mark and with `\n` for every line ending.
pub(crate) struct SourceText {
    pub(crate) name: String,
    pub(crate) text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceText {
    pub(crate) fn new(name: &str, text: &str) -> Arc<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Arc::new(Self { name: name.to_owned(), text, line_starts: OnceLock::new() })
    }

    fn line_starts(&self) -> &[usize] {
        let after_breaks = || self.text.match_indices('\n').map(|(at, _)| at + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_breaks()).collect())
    }

    /// The bytes of a line, counted from 1, without its ending.
    pub(crate) fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = *self.line_starts().get(number.checked_sub(1)?)?;
        Some(start..self.line_starts().get(number).map_or(self.text.len(), |next| next - 1))
    }
}

/// Whole characters of a source.
#[derive(Clone)]
pub(crate) struct SourceSpan {
    pub(crate) source: Arc<SourceText>,
    start: u32,
    end: u32,
}

impl SourceSpan {
    pub(crate) fn new(source: &Arc<SourceText>, bytes: Range<usize>) -> Self {
        let start = source.text.floor_char_boundary(bytes.start);
        let end = source.text.ceil_char_boundary(bytes.end.max(start));
        Self { source: Arc::clone(source), start: start as u32, end: end as u32 }
    }

    pub(crate) fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text[self.bytes()]
    }

    /// The number of the line where the span starts, and that line's bytes.
    pub(crate) fn line(&self) -> (usize, Range<usize>) {
        let number = self.source.line_starts().partition_point(|&start| start <= self.start as usize);
        (number, self.source.line(number).unwrap_or_default())
    }

    /// Line and column from 1. Columns count characters.
    pub(crate) fn position(&self) -> (usize, usize) {
        let (number, line) = self.line();
        (number, self.source.text[line.start..self.start as usize].chars().count() + 1)
    }

    /// For the span of a quoted string: where these bytes of its value are written.
    pub(crate) fn inside_quotes(&self, bytes: Range<usize>) -> Self {
        let written = self.text().get(1..self.text().len().saturating_sub(1)).unwrap_or_default();
        let place = |offset| self.start as usize + 1 + written_offset(written, offset);
        Self::new(&self.source, place(bytes.start)..place(bytes.end))
    }
}

/// The offset in `written`, which has escapes, of byte `offset` of the text that it stands for.
fn written_offset(written: &str, offset: usize) -> usize {
    let (mut at, mut decoded) = (0, 0);
    while decoded < offset && at < written.len() {
        let (taken, made) = match written.as_bytes()[at..] {
            [b'\\', b'u', ..] => {
                let code = written.get(at + 2..at + 6).and_then(|hex| u32::from_str_radix(hex, 16).ok());
                // A code that is not a character by itself is the first half of a surrogate pair.
                code.and_then(char::from_u32).map_or((12, 4), |character| (6, character.len_utf8()))
            }
            [b'\\', ..] => (2, 1),
            _ => (1, 1),
        };
        at += taken;
        decoded += made;
    }
    at.min(written.len())
}

impl PartialEq for SourceSpan {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes() && self.source.name == other.source.name
    }
}

impl Eq for SourceSpan {}

impl Hash for SourceSpan {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.source.name, self.start, self.end).hash(state);
    }
}

impl fmt::Debug for SourceSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.position();
        write!(f, "{}:{line}:{column}", self.source.name)
    }
}
