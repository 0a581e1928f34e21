//! The tree of a document. Copies share their children, so inheriting a value costs nothing.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Number;

use crate::render::printable;
use crate::source::SourceSpan;

pub(crate) type SharedStr = Arc<str>;
pub(crate) type ObjectMembers = IndexMap<SharedStr, Member, hashbrown::DefaultHashBuilder>;

/// The bytes of text that weigh as much as one value.
pub(crate) const BYTES_PER_VALUE: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) key: SourceSpan,
    pub(crate) value: JsonNode,
}

impl Member {
    /// The same key with another value.
    pub(crate) fn with_value(&self, value: JsonNode) -> Self {
        Self { key: self.key.clone(), value }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum JsonKind {
    Null,
    Bool(bool),
    Number(Number),
    /// A text, and its pieces if parameters were put into it.
    Text(SharedStr, Option<Arc<Vec<TextPiece>>>),
    List(Arc<Vec<JsonNode>>),
    Object(Arc<ObjectMembers>),
    /// A value whose error has been reported. Later stages report nothing more about it.
    Broken,
}

/// A stretch of a text that parameters were put into.
#[derive(Clone, Debug)]
pub(crate) struct TextPiece {
    /// Where it starts in the new text.
    pub(crate) start: usize,
    /// What it came from in the text as written.
    pub(crate) written: Range<usize>,
    /// The parameter's value and where that starts in the new text, unless the piece is a plain copy.
    pub(crate) value: Option<(JsonNode, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct JsonNode {
    pub(crate) span: SourceSpan,
    pub(crate) kind: JsonKind,
    /// The values in this one, counting shared ones each time.
    pub(crate) weight: u32,
    /// The levels below this one.
    pub(crate) height: u16,
    /// Whether a `$` or a `use` is in it, so that expansion has to look inside.
    pub(crate) needs_expansion: bool,
}

impl JsonNode {
    pub(crate) fn new(span: &SourceSpan, kind: JsonKind) -> Self {
        let mut weight = 1_usize;
        let mut height = 0;
        let mut needs_expansion = false;
        let mut add = |child: &Self, key: &str| {
            weight = weight.saturating_add(child.weight as usize).saturating_add(key.len() / BYTES_PER_VALUE);
            height = height.max(child.height.saturating_add(1));
            needs_expansion |= child.needs_expansion || key == "use" || key.contains('$');
        };
        match &kind {
            JsonKind::List(items) => items.iter().for_each(|item| add(item, "")),
            JsonKind::Object(members) => members.iter().for_each(|(key, member)| add(&member.value, key)),
            JsonKind::Text(text, pieces) => {
                let values = pieces.iter().flat_map(|pieces| pieces.iter()).filter_map(|piece| piece.value.as_ref());
                height = values.map(|(value, _)| value.height.saturating_add(1)).max().unwrap_or(0);
                weight += text.len() / BYTES_PER_VALUE;
                needs_expansion = text.contains('$');
            }
            _ => {}
        }
        Self { span: span.clone(), kind, weight: weight.try_into().unwrap_or(u32::MAX), height, needs_expansion }
    }

    pub(crate) fn broken(span: &SourceSpan) -> Self {
        Self::new(span, JsonKind::Broken)
    }

    pub(crate) fn list(span: &SourceSpan, items: Vec<Self>) -> Self {
        Self::new(span, JsonKind::List(Arc::new(items)))
    }

    pub(crate) fn object(span: &SourceSpan, members: ObjectMembers) -> Self {
        Self::new(span, JsonKind::Object(Arc::new(members)))
    }

    pub(crate) fn is_broken(&self) -> bool {
        matches!(self.kind, JsonKind::Broken)
    }

    pub(crate) fn text(&self) -> Option<&SharedStr> {
        if let JsonKind::Text(text, _) = &self.kind { Some(text) } else { None }
    }

    /// A text, or a number or boolean as it is written.
    pub(crate) fn plain_text(&self) -> Option<&str> {
        match &self.kind {
            JsonKind::Text(text, _) => Some(text),
            JsonKind::Bool(_) | JsonKind::Number(_) => Some(self.span.text()),
            _ => None,
        }
    }

    pub(crate) fn members(&self) -> Option<&ObjectMembers> {
        if let JsonKind::Object(members) = &self.kind { Some(members) } else { None }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.members()?.get(key).map(|member| &member.value)
    }

    /// Takes a member out of an object.
    pub(crate) fn remove(&mut self, key: &str) -> Option<Self> {
        let JsonKind::Object(members) = &mut self.kind else { return None };
        let index = members.get_index_of(key)?;
        Arc::make_mut(members).shift_remove_index(index).map(|(_, member)| member.value)
    }

    /// The items of a list, or else the value itself: a list may be written as its only item.
    pub(crate) fn items(&self) -> &[Self] {
        if let JsonKind::List(items) = &self.kind { items } else { std::slice::from_ref(self) }
    }

    /// The items of a list or the values of an object.
    pub(crate) fn children(&self) -> impl Iterator<Item = &Self> {
        let items = if let JsonKind::List(items) = &self.kind { items.as_slice() } else { &[] };
        items.iter().chain(self.members().into_iter().flat_map(ObjectMembers::values).map(|member| &member.value))
    }

    /// The name that this object says to `use`.
    pub(crate) fn used_name(&self) -> Option<&Self> {
        self.get("use").filter(|name| name.text().is_some())
    }

    /// The type, as a message names it.
    pub(crate) fn type_name(&self) -> &'static str {
        match self.kind {
            JsonKind::Null | JsonKind::Broken => "null",
            JsonKind::Bool(_) => "true or false",
            JsonKind::Number(_) => "a number",
            JsonKind::Text(..) => "a text",
            JsonKind::List(_) => "a list",
            JsonKind::Object(_) => "an object",
        }
    }

    /// The value, as a message names it.
    pub(crate) fn describe(&self) -> String {
        match &self.kind {
            JsonKind::Bool(value) => value.to_string(),
            JsonKind::Number(_) => format!("the number {}", printable(self.span.text(), 40)),
            JsonKind::Text(text, _) => format!("the text \"{}\"", printable(text, 40)),
            _ => self.type_name().to_owned(),
        }
    }

    /// The problem that this value is not what was `expected`.
    pub(crate) fn wrong_type(&self, expected: &str) -> warband_core::Problem {
        warband_core::Problem::new(format!("expected {expected}, found {}", self.describe()))
    }
}
