//! Diagnostics as compiler-style snippets.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::diagnostic::{Diagnostic, Diagnostics, Location, Severity};
use crate::source::SourceSpan;

/// Characters shown of a line, of which up to `LEAD` come before the fault.
const WIDTH: usize = 130;
const LEAD: usize = 90;
/// Characters shown of a message or a file's name.
const MESSAGE: usize = 600;

pub(crate) fn all(diagnostics: &Diagnostics, renderer: &Renderer) -> String {
    let mut reports: Vec<String> = diagnostics.iter().map(|diagnostic| renderer.render(&groups(diagnostic))).collect();
    if diagnostics.cut_short {
        reports.push("note: there may be more; fix these first".to_owned());
    }
    reports.join("\n\n")
}

fn groups(diagnostic: &Diagnostic) -> Vec<Group<'static>> {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let place = match &diagnostic.place {
        Location::Span(span) => excerpt(span),
        Location::File(name, position) => vec![origin(name, *position)],
    };
    let mut group = level.primary_title(printable(&diagnostic.message, MESSAGE)).elements(place);
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(printable(help, MESSAGE)));
    }
    let related =
        diagnostic.related.iter().map(|(span, label)| Level::NOTE.secondary_title(*label).elements(excerpt(span)));
    std::iter::once(group).chain(related).collect()
}

fn origin(file: &str, position: Option<(usize, usize)>) -> Element<'static> {
    let origin = Origin::path(printable(file, MESSAGE));
    match position {
        Some((line, column)) => origin.line(line).char_column(column).into(),
        None => origin.into(),
    }
}

/// The first line of `span`, trimmed around it.
fn excerpt(span: &SourceSpan) -> Vec<Element<'static>> {
    let (text, bytes, (number, line)) = (&span.source.text, span.bytes(), span.line());
    let skipped = text[line.start..bytes.start].char_indices().nth_back(LEAD);
    let mut shown = match skipped {
        Some((at, _)) => format!("…{}", printable(&text[line.start + at..bytes.start], WIDTH)),
        None => printable(&text[line.start..bytes.start], WIDTH),
    };
    let start = shown.len();
    let end = bytes.end.min(line.end);
    shown += &printable(&text[bytes.start..end], WIDTH - shown.chars().count());
    let marked = start..shown.len();
    if let Some(room) = WIDTH.checked_sub(shown.chars().count()) {
        shown += &printable(&text[end..line.end], room);
    }
    let snippet = Snippet::source(shown).line_start(number).annotation(AnnotationKind::Primary.span(marked));
    match skipped {
        // The renderer would count the column in what is left of the line.
        Some(_) => vec![origin(&span.source.name, Some(span.position())), snippet.into()],
        None => vec![snippet.path(printable(&span.source.name, MESSAGE)).into()],
    }
}

/// Up to `longest` characters of `text`, with none that a terminal would obey.
pub(crate) fn printable(text: &str, longest: usize) -> String {
    let mut characters = text.chars().map(|character| match character {
        '\t' | '\n' => ' ',
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    });
    let mut shown: String = characters.by_ref().take(longest).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}
