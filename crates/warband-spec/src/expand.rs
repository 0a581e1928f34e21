//! The walk that builds a value from what is written and what it inherits, within a budget.

use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use warband_core::{Problem, host};

use crate::diagnostic::Diagnostics;
use crate::document::Document;
use crate::inherit::{DefinitionId, UnboundDefinition};
use crate::limits;
use crate::node::{JsonKind, JsonNode, Member, ObjectMembers, SharedStr};
use crate::params::ParamScope;
use crate::parse::too_deep;
use crate::source::SourceSpan;

/// The most names compared for all of a load's "did you mean"s, which would otherwise take quadratic time.
const COMPARISONS: usize = 1_000_000;

pub(crate) struct Expander {
    /// The definitions as written. `None` in a plain document, where `use` means nothing.
    pub(crate) sections: Option<Arc<ObjectMembers>>,
    pub(crate) unbound: HashMap<DefinitionId, Option<Rc<UnboundDefinition>>>,
    /// The definitions being built, outermost first.
    pub(crate) active: Vec<DefinitionId>,
    pub(crate) globals: ObjectMembers,
    pub(crate) used: HashSet<(SharedStr, SharedStr)>,
    /// The names of the parameters that a text or a key has mentioned.
    pub(crate) used_params: HashSet<SharedStr>,
    pub(crate) found: Diagnostics,
    incomplete: bool,
    reported_unknown: HashSet<SourceSpan>,
    comparisons: usize,
    /// The values that may still be made, or `None` once there were too many.
    budget: Option<usize>,
    depth: usize,
}

impl Expander {
    pub(crate) fn new(document: &Document) -> Self {
        let (unbound, active, globals, used, reported_unknown) = Default::default();
        let found = document.found.clone();
        let incomplete = document.incomplete;
        let budget = Some(limits::expansion(document.written));
        Self {
            sections: None,
            used_params: HashSet::new(),
            unbound,
            active,
            globals,
            used,
            found,
            incomplete,
            reported_unknown,
            comparisons: 0,
            budget,
            depth: 0,
        }
    }

    pub(crate) fn finish(self, document: &mut Document) {
        (document.found, document.params, document.used) = (self.found, self.globals, self.used);
        if self.budget.is_none() {
            // What was made before the budget ran out is large, and is not worth reading for further errors.
            document.root = JsonNode::broken(&document.root.span);
            document.incomplete = true;
        }
    }

    /// `node` with the global parameters put in.
    pub(crate) fn plain(&mut self, node: &JsonNode) -> JsonNode {
        self.expand(node, &mut ParamScope::new(&ObjectMembers::default()))
    }

    /// Reports a problem, and gives the value that stands for the one at fault.
    pub(crate) fn fail(&mut self, span: &SourceSpan, problem: Problem) -> JsonNode {
        self.found.error(span, problem);
        JsonNode::broken(span)
    }

    /// Reports that `name` is none of `known`, once for each place however many definitions inherit it.
    pub(crate) fn unknown<'a>(
        &mut self,
        span: &SourceSpan,
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a SharedStr>,
    ) {
        if !self.incomplete && self.reported_unknown.insert(span.clone()) {
            let compared = if self.comparisons < COMPARISONS { usize::MAX } else { 0 };
            let known = known.take(compared).inspect(|_| self.comparisons += 1).map(|name| &**name);
            self.found.error(span, Problem::unknown(what, name, known));
        }
    }

    /// Takes `values` from the budget, or gives `None` if it has run out.
    pub(crate) fn spend(&mut self, values: usize, span: &SourceSpan) -> Option<()> {
        self.budget = self.budget?.checked_sub(values);
        if self.budget.is_none() {
            let problem = Problem::new("`extends`, `use` and parameters expand to more values than the limit");
            self.fail(span, problem.help("look for definitions or parameters that each repeat the one before"));
        }
        self.budget.map(drop)
    }

    /// Runs one level of the walk, unless it or its result is too deep.
    pub(crate) fn deeper(&mut self, span: &SourceSpan, build: impl FnOnce(&mut Self) -> Option<JsonNode>) -> JsonNode {
        // `use` and parameters take levels of the walk that leave none in the result.
        if self.depth >= 2 * limits::NESTING {
            return self.fail(span, too_deep());
        }
        self.depth += 1;
        let built = self.spend(1, span).and_then(|()| host::deeper(|| build(self)));
        self.depth -= 1;
        match built {
            Some(node) if usize::from(node.height) > limits::NESTING => self.fail(span, too_deep()),
            Some(node) => node,
            None => JsonNode::broken(span),
        }
    }

    /// Another copy of a finished value.
    pub(crate) fn copy(&mut self, node: &JsonNode) -> Option<JsonNode> {
        self.spend(node.weight as usize, &node.span).map(|()| node.clone())
    }

    /// `node` with its parameters and `use`s put in.
    pub(crate) fn expand(&mut self, node: &JsonNode, scope: &mut ParamScope<'_>) -> JsonNode {
        if !node.needs_expansion {
            return self.copy(node).unwrap_or_else(|| JsonNode::broken(&node.span));
        }
        self.deeper(&node.span, |this| match &node.kind {
            JsonKind::Text(text, _) => this.interpolate(node, text, scope),
            JsonKind::List(items) => {
                Some(JsonNode::list(&node.span, items.iter().map(|it| this.expand(it, scope)).collect()))
            }
            JsonKind::Object(_) if this.sections.is_some() && node.used_name().is_some() => {
                this.expand_use(node, scope)
            }
            JsonKind::Object(members) => {
                let mut members = this.expand_keys(members, scope).into_owned();
                members.values_mut().for_each(|member| member.value = this.expand(&member.value, scope));
                Some(JsonNode::object(&node.span, members))
            }
            _ => Some(node.clone()),
        })
    }

    /// What a variant that writes `node` makes of the value that it inherits.
    pub(crate) fn overlay(
        &mut self,
        inherited: Option<&JsonNode>,
        node: &JsonNode,
        scope: &mut ParamScope<'_>,
    ) -> JsonNode {
        let Some(changes) = node.members().filter(|_| node.used_name().is_none()) else {
            return self.expand(node, scope);
        };
        self.deeper(&node.span, |this| {
            if inherited.is_some_and(JsonNode::is_broken) {
                return None;
            }
            let mut members = inherited.and_then(JsonNode::members).cloned().unwrap_or_default();
            this.spend(members.len(), &node.span)?;
            let changes = this.expand_keys(changes, scope);
            this.change_members(&mut members, &changes, scope)?;
            Some(JsonNode::object(&node.span, members))
        })
    }

    fn change_members(
        &mut self,
        members: &mut ObjectMembers,
        changes: &ObjectMembers,
        scope: &mut ParamScope<'_>,
    ) -> Option<()> {
        let mut removed = HashSet::new();
        for (key, change) in changes.iter().filter(|(key, _)| list_change(key).is_none()) {
            let inherited = members.get(key).map(|member| &member.value);
            let value = self.overlay(inherited, &change.value, scope);
            if inherited.is_some() && matches!(value.kind, JsonKind::Null) {
                removed.insert(key);
            }
            members.insert(key.clone(), change.with_value(value));
        }
        if !removed.is_empty() {
            members.retain(|key, _| !removed.contains(key));
        }
        for (key, change) in changes {
            if let Some((name, at_end)) = list_change(key) {
                let added = self.expand(&change.value, scope);
                let joined = join(members.get(name), &added, at_end);
                self.spend(joined.items().len(), &change.key)?;
                members.insert(name.into(), change.with_value(joined));
            }
        }
        Some(())
    }
}

/// For `"name+"` or `"+name"`: the name, and whether the items go at the end.
fn list_change(key: &str) -> Option<(&str, bool)> {
    key.strip_suffix('+').map(|name| (name, true)).or_else(|| key.strip_prefix('+').map(|name| (name, false)))
}

fn join(inherited: Option<&Member>, added: &JsonNode, at_end: bool) -> JsonNode {
    let inherited = inherited.map_or(&[][..], |member| member.value.items());
    let parts = if at_end { [inherited, added.items()] } else { [added.items(), inherited] };
    JsonNode::list(&added.span, parts.concat())
}
