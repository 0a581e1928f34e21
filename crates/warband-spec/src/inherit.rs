//! Definitions that build on others: `extends`, `with`, `use` and `abstract`.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashSet;
use warband_core::{Problem, host};

use crate::expand::Expander;
use crate::limits;
use crate::node::{JsonKind, JsonNode, Member, ObjectMembers, SharedStr};
use crate::params::ParamScope;

/// The position of a section, and of a definition in it.
pub(crate) type DefinitionId = (usize, usize);

/// A definition before its parameters have values.
#[derive(Clone, Default)]
pub(crate) struct UnboundDefinition {
    /// The bodies of its ancestors, oldest first, and its own.
    layers: Vec<JsonNode>,
    params: ObjectMembers,
}

impl Expander {
    /// Every section with its definitions built, and the names of those left out for being abstract.
    pub(crate) fn build_sections(&mut self, mut sections: ObjectMembers) -> (ObjectMembers, HashSet<SharedStr>) {
        for Member { value: section, .. } in sections.values_mut() {
            let no_params = ObjectMembers::default();
            let renamed = section.members().map(|all| self.expand_keys(all, &mut ParamScope::new(&no_params)));
            if let Some(Cow::Owned(renamed)) = renamed {
                *section = JsonNode::object(&section.span, renamed);
            }
        }
        self.sections = Some(Arc::new(sections.clone()));
        let mut abstracts = HashSet::new();
        for (section, member) in sections.values_mut().enumerate() {
            let Some(written) = member.value.members() else { continue };
            let mut built = ObjectMembers::with_capacity_and_hasher(written.len(), Default::default());
            for (position, (name, definition)) in written.iter().enumerate() {
                let id = (section, position);
                if self.is_abstract(&definition.value) {
                    self.unbound(id, &mut Vec::new());
                    abstracts.insert(name.clone());
                } else {
                    let value =
                        self.build(id, ObjectMembers::default()).unwrap_or_else(|| JsonNode::broken(&definition.key));
                    built.insert(name.clone(), definition.with_value(value));
                }
            }
            member.value = JsonNode::object(&member.value.span, built);
        }
        (sections, abstracts)
    }

    fn written(&self) -> Arc<ObjectMembers> {
        self.sections.clone().unwrap_or_default()
    }

    /// The section's name, the definition's name and the definition as written.
    fn definition(&self, (section, position): DefinitionId) -> Option<(&SharedStr, &SharedStr, &JsonNode)> {
        let (section, definitions) = self.sections.as_ref()?.get_index(section)?;
        let (name, definition) = definitions.value.members()?.get_index(position)?;
        Some((section, name, &definition.value))
    }

    fn is_abstract(&mut self, definition: &JsonNode) -> bool {
        let Some(flag) = definition.get("abstract") else { return false };
        if !matches!(flag.kind, JsonKind::Bool(_) | JsonKind::Broken) {
            self.fail(&flag.span, flag.wrong_type("true or false"));
        }
        !matches!(flag.kind, JsonKind::Bool(false))
    }

    /// The definition that `name` refers to from `section`. A `use` may name one `anywhere`, as `section.name`.
    fn resolve(&mut self, section: usize, name: &JsonNode, anywhere: bool) -> Option<DefinitionId> {
        let Some(text) = name.text() else {
            return (!name.is_broken())
                .then(|| self.fail(&name.span, name.wrong_type("a definition's name")))
                .and(None);
        };
        let sections = self.written();
        let find = |section: usize, name: &str| Some((section, sections[section].value.members()?.get_index_of(name)?));
        let qualified = text.split_once('.').and_then(|(section, name)| Some((sections.get_index_of(section)?, name)));
        let (other, short) = qualified.filter(|&(other, _)| anywhere || other == section).unwrap_or((section, text));
        let Some(id) = find(section, text).or_else(|| find(other, short)) else {
            let known = sections[other].value.members().into_iter().flat_map(ObjectMembers::keys);
            self.unknown(&name.span, &format!("definition in {}", sections.keys()[other]), short, known);
            return None;
        };
        let used = self.definition(id).map(|(section, name, _)| (section.clone(), name.clone()));
        self.used.extend(used);
        Some(id)
    }

    /// Reports, and gives `None`, if going on to `id` from the last of `chain` closes a cycle.
    fn refuse_cycle(&mut self, chain: &[DefinitionId], id: DefinitionId, name: &JsonNode, key: &str) -> Option<()> {
        let Some(start) = chain.iter().position(|&link| link == id) else { return Some(()) };
        let links = chain[start..].iter().chain([&id]).filter_map(|&link| self.definition(link));
        let names: Vec<&str> = links.map(|(_, name, _)| &**name).collect();
        self.fail(&name.span, Problem::new(format!("`{key}` goes round in a cycle: {}", names.join(" → "))));
        None
    }

    /// The definition `id` with its ancestors. `descendants` is the chain of `extends` that led to it.
    fn unbound(&mut self, id: DefinitionId, descendants: &mut Vec<DefinitionId>) -> Option<Rc<UnboundDefinition>> {
        if let Some(known) = self.unbound.get(&id) {
            return known.clone();
        }
        descendants.push(id);
        let unbound = host::deeper(|| self.new_unbound(id, descendants)).map(Rc::new);
        descendants.pop();
        self.unbound.insert(id, unbound.clone());
        unbound
    }

    fn new_unbound(&mut self, id: DefinitionId, descendants: &mut Vec<DefinitionId>) -> Option<UnboundDefinition> {
        let mut body = self.definition(id)?.2.clone();
        let [parent, params, _] = ["extends", "params", "abstract"].map(|key| body.remove(key));
        // Otherwise the `with` belongs to the `use`.
        let with = if parent.is_some() || body.used_name().is_none() { body.remove("with") } else { None };
        let mut unbound = match &parent {
            Some(parent) => self.parent(id.0, parent, descendants)?,
            None => UnboundDefinition::default(),
        };
        unbound.params.extend(self.parameters(params.as_ref()).cloned().unwrap_or_default());
        let given = self.settings(with.as_ref(), &unbound.params);
        unbound.params.extend(given);
        self.spend(unbound.params.len() + unbound.layers.len(), &body.span)?;
        unbound.layers.push(body);
        Some(unbound)
    }

    fn parent(
        &mut self,
        section: usize,
        name: &JsonNode,
        descendants: &mut Vec<DefinitionId>,
    ) -> Option<UnboundDefinition> {
        let id = self.resolve(section, name, false)?;
        self.refuse_cycle(descendants, id, name, "extends")?;
        let unbound = if descendants.len() < limits::ANCESTORS { Some(self.unbound(id, descendants)?) } else { None };
        let problem = match unbound.filter(|unbound| unbound.layers.len() < limits::ANCESTORS) {
            Some(unbound) if unbound.layers.iter().all(|layer| layer.members().is_some()) => {
                return Some(UnboundDefinition::clone(&unbound));
            }
            Some(_) => Problem::new("only a definition that is an object can be extended"),
            None => Problem::new(format!("a chain of `extends` is longer than the limit of {}", limits::ANCESTORS)),
        };
        self.fail(&name.span, problem);
        None
    }

    /// The members of a `"with"` that set a declared parameter. The others are reported.
    fn settings(&mut self, with: Option<&JsonNode>, declared: &ObjectMembers) -> ObjectMembers {
        let mut given = self.parameters(with).cloned().unwrap_or_default();
        given.retain(|name, Member { key, .. }| {
            let known = declared.contains_key(name);
            if !known {
                self.unknown(key, "parameter", name, declared.keys());
            }
            known
        });
        given
    }

    /// The finished definition, with the finished values `given` for some of its parameters.
    fn build(&mut self, id: DefinitionId, given: ObjectMembers) -> Option<JsonNode> {
        let unbound = self.unbound(id, &mut Vec::new())?;
        let mut scope = ParamScope::new(&unbound.params);
        scope.values.extend(given.into_iter().map(|(name, member)| (name, Some(member.value))));
        let (first, variants) = unbound.layers.split_first()?;
        self.active.push(id);
        let first = self.expand(first, &mut scope);
        let built = variants.iter().fold(first, |inherited, layer| self.overlay(Some(&inherited), layer, &mut scope));
        self.active.pop();
        Some(built)
    }

    /// The definition that an object says to `use`, changed by the object's other keys as a variant would change it.
    pub(crate) fn expand_use(&mut self, node: &JsonNode, scope: &mut ParamScope<'_>) -> Option<JsonNode> {
        self.spend(node.members()?.len(), &node.span)?;
        let mut changes = node.clone();
        let name = self.expand(&changes.remove("use")?, scope);
        let with = changes.remove("with");
        let Some(&(section, _)) = self.active.last() else {
            return Some(self.fail(&name.span, Problem::new("`use` works only inside a definition")));
        };
        let id = self.resolve(section, &name, true)?;
        self.refuse_cycle(&self.active.clone(), id, &name, "use")?;
        let unbound = self.unbound(id, &mut Vec::new())?;
        let with = with.map(|with| self.expand(&with, scope));
        let given = self.settings(with.as_ref(), &unbound.params);
        let built = self.build(id, given)?;
        match changes.members()?.first() {
            None => Some(built),
            Some(_) if built.members().is_some() || built.is_broken() => {
                Some(self.overlay(Some(&built), &changes, scope))
            }
            Some((key, change)) => {
                Some(self.fail(&change.key, Problem::new(format!("`{key}` cannot be added to {}", built.type_name()))))
            }
        }
    }
}
