//! The values of parameters, and how they go into texts.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use warband_core::Problem;

use crate::diagnostic::Diagnostic;
use crate::expand::Expander;
use crate::node::{BYTES_PER_VALUE, JsonKind, JsonNode, ObjectMembers, SharedStr, TextPiece};
use crate::overrides::Overrides;
use crate::parse::insert_once;
use crate::source::SourceSpan;

/// The parameters of one definition, or the global ones while they are worked out.
pub(crate) struct ParamScope<'a> {
    declared: &'a ObjectMembers,
    /// The values worked out so far. `None` marks one that is being worked out.
    pub(crate) values: HashMap<SharedStr, Option<JsonNode>>,
    /// Where values from outside come from, strongest first.
    overrides: &'a [&'a Overrides],
}

impl<'a> ParamScope<'a> {
    pub(crate) fn new(declared: &'a ObjectMembers) -> Self {
        Self { declared, values: HashMap::new(), overrides: &[] }
    }
}

/// A `$name`, `${name}` or `$$` in a text.
struct ParamMention<'a> {
    bytes: Range<usize>,
    /// Empty for `$$`.
    name: &'a str,
    braced: bool,
}

fn next_mention(text: &str, from: usize) -> Option<ParamMention<'_>> {
    text[from..].match_indices('$').find_map(|(at, _)| {
        let start = from + at;
        let rest = &text[from + at + 1..];
        if rest.starts_with('$') {
            return Some(ParamMention { bytes: start..start + 2, name: "", braced: false });
        }
        let (rest, braced) = rest.strip_prefix('{').map_or((rest, false), |inside| (inside, true));
        let (name, after) = rest.split_at(name_length(rest));
        let end = start + 1 + name.len() + 2 * usize::from(braced);
        (!name.is_empty() && (!braced || after.starts_with('}'))).then_some(ParamMention {
            bytes: start..end,
            name,
            braced,
        })
    })
}

/// The bytes of the parameter's name that `text` starts with.
fn name_length(text: &str) -> usize {
    let length = text.find(|letter: char| !(letter.is_alphanumeric() || letter == '_')).unwrap_or(text.len());
    if text.starts_with(char::is_numeric) { 0 } else { length }
}

impl Expander {
    /// The members of a `"params"` or `"with"`.
    pub(crate) fn parameters<'a>(&mut self, node: Option<&'a JsonNode>) -> Option<&'a ObjectMembers> {
        let node = node.filter(|node| !node.is_broken())?;
        let Some(members) = node.members() else {
            self.fail(&node.span, node.wrong_type("an object of parameters"));
            return None;
        };
        for (name, member) in members.iter().filter(|(name, _)| name.is_empty() || name_length(name) != name.len()) {
            let problem = Problem::new(format!("`{name}` cannot name a parameter"));
            self.fail(&member.key, problem.help("use letters, digits and `_`, with no digit first and no `$`"));
        }
        Some(members)
    }

    /// Works out the global parameters. `overrides` must name declared ones; `shared` ones declare themselves.
    pub(crate) fn declare_globals(&mut self, params: Option<&JsonNode>, overrides: &Overrides, shared: &Overrides) {
        let mut declared = self.parameters(params).cloned().unwrap_or_default();
        for (name, given) in &shared.values {
            // A shared value is finished, so a `$` in it is only a character.
            let finished =
                || given.member.with_value(JsonNode { needs_expansion: false, ..given.member.value.clone() });
            declared.entry(name.clone()).or_insert_with(finished);
        }
        for (name, given) in overrides.values.iter().chain(&shared.values) {
            self.found.extend(given.found.clone());
            if !declared.contains_key(name) {
                self.unknown(&given.member.key, "parameter", name, declared.keys());
            }
        }
        let mut scope = ParamScope { overrides: &[overrides, shared], ..ParamScope::new(&declared) };
        let globals = declared.iter().map(|(name, member)| {
            let value = self.value_of(name, &|| member.key.clone(), &mut scope);
            (name.clone(), member.with_value(value.unwrap_or_else(|| JsonNode::broken(&member.key))))
        });
        self.globals = globals.collect();
    }

    /// The value of a parameter. In its own default, its name means the global one.
    fn value_of(&mut self, name: &str, place: &dyn Fn() -> SourceSpan, scope: &mut ParamScope<'_>) -> Option<JsonNode> {
        if !scope.values.contains_key(name)
            && let Some((name, default)) = scope.declared.get_key_value(name)
        {
            scope.values.insert(name.clone(), None);
            let value = self.expand(&default.value, scope);
            let value = self.overridden(name, value, scope);
            scope.values.insert(name.clone(), Some(value));
        }
        let global = || self.globals.get(name).map(|member| member.value.clone());
        if let Some(value) = scope.values.get(name).cloned().flatten().or_else(global) {
            return self.copy(&value).filter(|value| !value.is_broken());
        }
        if scope.values.contains_key(name) {
            self.fail(&place(), Problem::new(format!("the parameter `{name}` depends on itself")));
        } else {
            let globals = std::mem::take(&mut self.globals);
            self.unknown(&place(), "parameter", name, scope.declared.keys().chain(globals.keys()));
            self.globals = globals;
        }
        None
    }

    fn overridden(&mut self, name: &str, default: JsonNode, scope: &ParamScope<'_>) -> JsonNode {
        let Some(given) = scope.overrides.iter().find_map(|overrides| overrides.values.get(name)) else {
            return default;
        };
        given.replacing(name, &default).unwrap_or_else(|problem| {
            let error = Diagnostic::error(&given.member.value.span, problem);
            self.found.push(error.related(&default.span, "its default is here"));
            default
        })
    }

    /// The members of an object, with parameters put into their keys.
    pub(crate) fn expand_keys<'m>(
        &mut self,
        members: &'m ObjectMembers,
        scope: &mut ParamScope<'_>,
    ) -> Cow<'m, ObjectMembers> {
        if !members.keys().any(|key| key.contains('$')) {
            return Cow::Borrowed(members);
        }
        let mut renamed = ObjectMembers::default();
        for (key, member) in members {
            match self.expand_key(key, &member.key, scope) {
                Some(key) => insert_once(&mut renamed, key, member.clone(), &mut self.found),
                None => _ = renamed.insert(key.clone(), member.with_value(JsonNode::broken(&member.key))),
            }
        }
        Cow::Owned(renamed)
    }

    /// A key is a name, so no value is put in parentheses. A `$name` that is no parameter's stays as it is written.
    fn expand_key(&mut self, key: &str, span: &SourceSpan, scope: &mut ParamScope<'_>) -> Option<SharedStr> {
        let mut made = String::new();
        let mut done = 0;
        while let Some(mention) = next_mention(key, done) {
            let place = || span.inside_quotes(mention.bytes.clone());
            if mention.braced || scope.declared.contains_key(mention.name) || self.globals.contains_key(mention.name) {
                made += &key[done..mention.bytes.start];
                self.used_params.insert(mention.name.into());
                let value = self.value_of(mention.name, &place, scope)?;
                let Some(text) = value.plain_text() else {
                    let message = format!("`{}` is {}, which cannot go in a key", mention.name, value.describe());
                    self.fail(&place(), Problem::new(message));
                    return None;
                };
                made += text;
            } else {
                made += &key[done..mention.bytes.end];
            }
            done = mention.bytes.end;
        }
        made += &key[done..];
        self.spend(made.len() / BYTES_PER_VALUE, span)?;
        Some(made.into())
    }

    /// What a text with a `$` in it stands for.
    pub(crate) fn interpolate(&mut self, node: &JsonNode, text: &str, scope: &mut ParamScope<'_>) -> Option<JsonNode> {
        self.spend(node.weight as usize, &node.span)?;
        let mut made = String::new();
        let mut pieces = Vec::new();
        let mut done = 0;
        while let Some(mention) = next_mention(text, done) {
            let place = || node.span.inside_quotes(mention.bytes.clone());
            pieces.push(TextPiece { start: made.len(), written: done..mention.bytes.start, value: None });
            made += &text[done..mention.bytes.start];
            done = mention.bytes.end;
            if mention.name.is_empty() {
                made.push('$');
                continue;
            }
            self.used_params.insert(mention.name.into());
            let value = self.value_of(mention.name, &place, scope)?;
            if mention.bytes.len() == text.len() && !mention.braced {
                return Some(value);
            }
            pieces.push(
                splice(&mut made, &mention, value, &text[done..])
                    .map_err(|problem| self.fail(&place(), problem))
                    .ok()?,
            );
        }
        pieces.push(TextPiece { start: made.len(), written: done..text.len(), value: None });
        made += &text[done..];
        self.spend(pieces.len() + made.len() / BYTES_PER_VALUE, &node.span)?;
        Some(JsonNode::new(&node.span, JsonKind::Text(made.into(), Some(Arc::new(pieces)))))
    }
}

/// Appends a parameter's value to a text, which goes on with `rest`.
fn splice(made: &mut String, mention: &ParamMention<'_>, value: JsonNode, rest: &str) -> Result<TextPiece, Problem> {
    let start = made.len();
    // `^` is the one operator that binds more tightly than a minus sign.
    let is_negative_base = value.span.text().starts_with('-') && rest.trim_start().starts_with('^');
    let bracketed = (value.text().is_some() || is_negative_base) && !mention.braced;
    match &value.kind {
        JsonKind::Text(text, _) if bracketed => made.extend(["(", text, ")"]),
        JsonKind::Text(text, _) => made.push_str(text),
        JsonKind::Number(_) if bracketed => made.extend(["(", value.span.text(), ")"]),
        JsonKind::Bool(_) | JsonKind::Number(_) => made.push_str(value.span.text()),
        _ => {
            return Err(Problem::new(format!("`{}` is {}, which cannot go in a text", mention.name, value.describe())));
        }
    }
    Ok(TextPiece { start, written: mention.bytes.clone(), value: Some((value, start + usize::from(bracketed))) })
}
