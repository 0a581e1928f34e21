//! From the path of a problem to its place in a file.

use std::ops::Range;

use hashbrown::HashSet;
use warband_core::{Problem, Step, host};

use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::document::Document;
use crate::node::{JsonKind, JsonNode, TextPiece};
use crate::source::SourceSpan;

impl Document {
    /// Errors at the places that the problems' paths lead to.
    ///
    /// Problems that follow from an error which [`read`](Self::read) has reported, such as a reference to a
    /// definition that could not be read, are left out.
    pub fn locate(&self, problems: impl IntoIterator<Item = Problem>) -> Diagnostics {
        self.locate_as(Severity::Error, problems)
    }

    /// The same as [`locate`](Self::locate), as warnings.
    pub fn locate_warnings(&self, problems: impl IntoIterator<Item = Problem>) -> Diagnostics {
        self.locate_as(Severity::Warning, problems)
    }

    fn locate_as(&self, severity: Severity, problems: impl IntoIterator<Item = Problem>) -> Diagnostics {
        let mut lost = HashSet::new();
        if self.found.has_errors() {
            collect_lost_names(&self.root, &mut lost);
        }
        let mut located = Diagnostics::default();
        for mut problem in problems {
            if let Some((what, name)) = unknown(&problem) {
                if self.incomplete || lost.contains(name) || self.dropped.contains(name) {
                    continue;
                }
                problem = self.advise(problem.clone(), (what, name));
            }
            if let Some(span) = self.place(&problem) {
                located.push(Diagnostic { severity, ..Diagnostic::error(&span, problem) });
            }
            if located.cut_short {
                break;
            }
        }
        located
    }

    /// The deepest value on the problem's path, or `None` if that is or holds a value that could not be read.
    fn place(&self, problem: &Problem) -> Option<SourceSpan> {
        let damaged = self.found.has_errors();
        let (mut key, mut node) = (None, &self.root);
        for step in &problem.path {
            let child = match (step, &node.kind) {
                (Step::Key(name), JsonKind::Object(members)) => {
                    members.get(name.as_str()).map(|member| (Some((name.as_str(), &member.key)), &member.value))
                }
                (&Step::Index(index), JsonKind::List(items)) if damaged => {
                    items.iter().filter(|item| !item.is_broken()).nth(index).map(|item| (None, item))
                }
                (&Step::Index(index), JsonKind::List(items)) => items.get(index).map(|item| (None, item)),
                // A short form stands for the whole of the list or object.
                _ => continue,
            };
            let Some(child) = child else { break };
            (key, node) = child;
        }
        if damaged && (node.is_broken() || node.children().any(JsonNode::is_broken)) {
            return None;
        }
        Some(match (&problem.within, &node.kind, key) {
            (Some(bytes), JsonKind::Text(..), _) => span_within(node, bytes.clone()),
            (_, JsonKind::Object(_) | JsonKind::List(_), Some((_, span))) => span.clone(),
            (_, _, Some((name, span))) if unknown(problem).is_some_and(|(_, it)| it == name) => span.clone(),
            _ => node.span.clone(),
        })
    }
}

/// What was sought and its name, in a message made by `Problem::unknown`.
fn unknown(problem: &Problem) -> Option<(&str, &str)> {
    let mut parts = problem.message.strip_prefix("unknown ")?.split('`');
    Some((parts.next()?.trim_end(), parts.next()?))
}

fn collect_lost_names<'a>(node: &'a JsonNode, lost: &mut HashSet<&'a str>) {
    let members = node.members().into_iter().flatten();
    lost.extend(members.filter(|(_, member)| member.value.is_broken()).map(|(name, _)| &**name));
    node.children().for_each(|child| host::deeper(|| collect_lost_names(child, lost)));
}

/// Where these bytes of a text were written: in the text itself, or in a parameter that was put into it.
fn span_within(node: &JsonNode, bytes: Range<usize>) -> SourceSpan {
    let JsonKind::Text(_, Some(pieces)) = &node.kind else { return node.span.inside_quotes(bytes) };
    let piece_at = |offset| &pieces[pieces.partition_point(|piece| piece.start <= offset).saturating_sub(1)];
    let (first, last) = (piece_at(bytes.start), piece_at(bytes.end.saturating_sub(1).max(bytes.start)));
    if let Some((value, start)) = &first.value
        && value.text().is_some_and(|text| *start <= bytes.start && bytes.end <= start + text.len())
    {
        return host::deeper(|| span_within(value, bytes.start - start..bytes.end.saturating_sub(*start)));
    }
    let copied = |piece: &TextPiece, offset: usize| {
        piece.value.is_none().then(|| piece.written.start.saturating_add(offset.saturating_sub(piece.start)))
    };
    let start = copied(first, bytes.start).unwrap_or(first.written.start);
    node.span.inside_quotes(start..copied(last, bytes.end).unwrap_or(last.written.end))
}
