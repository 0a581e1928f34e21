use indexmap::IndexMap;
use warband_core::Problem;

use crate::diagnostic::Diagnostics;
use crate::document::Document;
use crate::node::{JsonKind, JsonNode, Member, ObjectMembers, SharedStr};
use crate::parse::parse;
use crate::source::{SourceSpan, SourceText};

/// Values for top-level parameters, given from outside the files that declare them.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub(crate) values: IndexMap<SharedStr, Override>,
}

#[derive(Clone, Debug)]
pub(crate) struct Override {
    pub(crate) member: Member,
    /// What was typed, for a parameter that is a text: `--set name=12` is then no number.
    as_text: Option<JsonNode>,
    /// What was wrong with the value.
    pub(crate) found: Diagnostics,
}

impl Overrides {
    /// No overrides.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a parameter as a command line does: `value` is JSON, or else a bare text.
    #[must_use]
    pub fn set(mut self, name: &str, value: &str) -> Self {
        let text = Override::parse(name, &serde_json::Value::from(value).to_string());
        let json = Override::parse(name, value);
        let chosen = if json.found.has_errors() {
            text
        } else {
            Override { as_text: json.member.value.text().is_none().then_some(text.member.value), ..json }
        };
        self.values.insert(name.into(), chosen);
        self
    }

    /// Sets a parameter to a JSON value.
    #[must_use]
    pub fn set_json(mut self, name: &str, value: impl Into<serde_json::Value>) -> Self {
        self.values.insert(name.into(), Override::parse(name, &value.into().to_string()));
        self
    }

    /// The members of a document that is an object, which keep their places. Fails if it is anything else.
    pub fn from_document(document: &Document) -> Result<Self, Diagnostics> {
        document.root.members().map(Self::from_members).ok_or_else(|| {
            let mut found = document.found.clone();
            found.error(&document.root.span, document.root.wrong_type("an object of parameters"));
            found
        })
    }

    pub(crate) fn from_members(members: &ObjectMembers) -> Self {
        let value = |member: &Member| Override { member: member.clone(), as_text: None, found: Diagnostics::default() };
        Self { values: members.iter().map(|(name, member)| (name.clone(), value(member))).collect() }
    }

    /// The names of the parameters, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(|name| &**name)
    }

    /// A parameter's value, if that is a number.
    pub fn number(&self, name: &str) -> Option<f64> {
        if let JsonKind::Number(number) = &self.values.get(name)?.member.value.kind { number.as_f64() } else { None }
    }

    /// The file that declares a parameter, as diagnostics name it.
    pub fn file(&self, name: &str) -> Option<&str> {
        Some(&self.values.get(name)?.member.key.source.name)
    }

    /// Those that `document` declares in its `"params"`, and the rest, which may be meant for its spec set.
    pub fn partition(&self, document: &Document) -> (Self, Self) {
        let declared = |name: &str| document.root.get("params").is_some_and(|params| params.get(name).is_some());
        let (own, rest) = self.values.clone().into_iter().partition(|(name, _)| declared(name));
        (Self { values: own }, Self { values: rest })
    }
}

impl Override {
    fn parse(name: &str, json: &str) -> Self {
        let source_name = format!("<set {name}>");
        let key = SourceSpan::new(&SourceText::new(&source_name, name), 0..name.len());
        let (value, found) = parse(&source_name, json).unwrap_or_else(|found| (JsonNode::broken(&key), found));
        Self { member: Member { key, value }, as_text: None, found }
    }

    /// The value, if it has the type of the parameter's default. A default of `null` takes any.
    pub(crate) fn replacing(&self, name: &str, default: &JsonNode) -> Result<JsonNode, Problem> {
        let given = self.as_text.as_ref().filter(|_| default.text().is_some()).unwrap_or(&self.member.value);
        let untyped = matches!(default.kind, JsonKind::Null | JsonKind::Broken) || given.is_broken();
        if untyped || given.type_name() == default.type_name() {
            return Ok(given.clone());
        }
        Err(given.wrong_type(&format!("{} for the parameter `{name}`", default.type_name())))
    }
}
