//! Definitions that build on others: `extends`, `with`, `use` and `abstract`.

use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashSet;
use warband_core::Problem;

use crate::expand::Expander;
use crate::limits;
use crate::node::{Kind, Member, Members, Name, Node};
use crate::params::Scope;

/// The position of a section, and of a definition in it.
pub(crate) type Id = (usize, usize);

/// A definition before its parameters have values.
#[derive(Clone, Default)]
pub(crate) struct Template {
    /// The bodies of its ancestors, oldest first, and its own.
    layers: Vec<Node>,
    params: Members,
}

impl Expander {
    /// Every section with its definitions built, and the names of those left out for being abstract.
    pub(crate) fn build_sections(&mut self) -> (Members, HashSet<Name>) {
        let (mut sections, mut abstracts) = (Members::clone(&self.written()), HashSet::new());
        for (section, member) in sections.values_mut().enumerate() {
            let Some(written) = member.value.members() else { continue };
            let mut built = Members::with_capacity_and_hasher(written.len(), Default::default());
            for (position, (name, definition)) in written.iter().enumerate() {
                let id = (section, position);
                if self.is_abstract(&definition.value) {
                    self.template(id, &mut Vec::new());
                    abstracts.insert(name.clone());
                } else {
                    let value = self.build(id, Members::default()).unwrap_or_else(|| Node::broken(&definition.key));
                    built.insert(name.clone(), definition.holding(value));
                }
            }
            member.value = Node::object(&member.value.span, built);
        }
        (sections, abstracts)
    }

    fn written(&self) -> Arc<Members> {
        self.sections.clone().unwrap_or_default()
    }

    /// The section's name, the definition's name and the definition as written.
    fn definition(&self, (section, position): Id) -> Option<(&Name, &Name, &Node)> {
        let (section, definitions) = self.sections.as_ref()?.get_index(section)?;
        let (name, definition) = definitions.value.members()?.get_index(position)?;
        Some((section, name, &definition.value))
    }

    fn is_abstract(&mut self, definition: &Node) -> bool {
        let Some(flag) = definition.get("abstract") else { return false };
        if !matches!(flag.kind, Kind::Bool(_) | Kind::Broken) {
            self.fail(&flag.span, flag.is_not("true or false"));
        }
        !matches!(flag.kind, Kind::Bool(false))
    }

    /// The definition that `name` refers to from `section`. A `use` may name one `anywhere`, as `section.name`.
    fn resolve(&mut self, section: usize, name: &Node, anywhere: bool) -> Option<Id> {
        let Some(text) = name.text() else {
            return (!name.is_broken()).then(|| self.fail(&name.span, name.is_not("a definition's name"))).and(None);
        };
        let sections = self.written();
        let find = |section: usize, name: &str| Some((section, sections[section].value.members()?.get_index_of(name)?));
        let qualified = text.split_once('.').and_then(|(section, name)| Some((sections.get_index_of(section)?, name)));
        let (other, short) = qualified.filter(|&(other, _)| anywhere || other == section).unwrap_or((section, text));
        let Some(id) = find(section, text).or_else(|| find(other, short)) else {
            let known = sections[other].value.members().into_iter().flat_map(Members::keys);
            self.unknown(&name.span, &format!("definition in {}", sections.keys()[other]), short, known);
            return None;
        };
        let used = self.definition(id).map(|(section, name, _)| (section.clone(), name.clone()));
        self.used.extend(used);
        Some(id)
    }

    /// Reports, and gives `None`, if going on to `id` from the last of `chain` closes a cycle.
    fn refuse_cycle(&mut self, chain: &[Id], id: Id, name: &Node, key: &str) -> Option<()> {
        let Some(start) = chain.iter().position(|&link| link == id) else { return Some(()) };
        let links = chain[start..].iter().chain([&id]).filter_map(|&link| self.definition(link));
        let names: Vec<&str> = links.map(|(_, name, _)| &**name).collect();
        self.fail(&name.span, Problem::new(format!("`{key}` goes round in a cycle: {}", names.join(" → "))));
        None
    }

    /// The template of `id`, which `heirs` are waiting for.
    fn template(&mut self, id: Id, heirs: &mut Vec<Id>) -> Option<Rc<Template>> {
        if let Some(known) = self.templates.get(&id) {
            return known.clone();
        }
        heirs.push(id);
        let template = self.new_template(id, heirs).map(Rc::new);
        heirs.pop();
        self.templates.insert(id, template.clone());
        template
    }

    fn new_template(&mut self, id: Id, heirs: &mut Vec<Id>) -> Option<Template> {
        let mut body = self.definition(id)?.2.clone();
        let [parent, params, _] = ["extends", "params", "abstract"].map(|key| body.remove(key));
        // Otherwise the `with` belongs to the `use`.
        let with = if parent.is_some() || body.used_name().is_none() { body.remove("with") } else { None };
        let mut template = match &parent {
            Some(parent) => self.parent(id.0, parent, heirs)?,
            None => Template::default(),
        };
        template.params.extend(self.parameters(params.as_ref()).cloned().unwrap_or_default());
        let given = self.settings(with.as_ref(), &template.params);
        template.params.extend(given);
        self.spend(template.params.len() + template.layers.len(), &body.span)?;
        template.layers.push(body);
        Some(template)
    }

    fn parent(&mut self, section: usize, name: &Node, heirs: &mut Vec<Id>) -> Option<Template> {
        let id = self.resolve(section, name, false)?;
        self.refuse_cycle(heirs, id, name, "extends")?;
        let template = if heirs.len() < limits::ANCESTORS { Some(self.template(id, heirs)?) } else { None };
        let problem = match template.filter(|template| template.layers.len() < limits::ANCESTORS) {
            Some(template) if template.layers.iter().all(|layer| layer.members().is_some()) => {
                return Some(Template::clone(&template));
            }
            Some(_) => Problem::new("only a definition that is an object can be extended"),
            None => Problem::new(format!("a chain of `extends` is longer than the limit of {}", limits::ANCESTORS)),
        };
        self.fail(&name.span, problem);
        None
    }

    /// The members of a `"with"` that set a declared parameter. The others are reported.
    fn settings(&mut self, with: Option<&Node>, declared: &Members) -> Members {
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
    fn build(&mut self, id: Id, given: Members) -> Option<Node> {
        let template = self.template(id, &mut Vec::new())?;
        let mut scope = Scope::new(&template.params);
        scope.values.extend(given.into_iter().map(|(name, member)| (name, Some(member.value))));
        let (first, variants) = template.layers.split_first()?;
        self.active.push(id);
        let first = self.expand(first, &mut scope);
        let built = variants.iter().fold(first, |inherited, layer| self.overlay(Some(&inherited), layer, &mut scope));
        self.active.pop();
        Some(built)
    }

    /// The definition that an object says to `use`, changed by the object's other keys as a variant would change it.
    pub(crate) fn expand_use(&mut self, node: &Node, scope: &mut Scope<'_>) -> Option<Node> {
        self.spend(node.members()?.len(), &node.span)?;
        let mut changes = node.clone();
        let (name, with) = (self.expand(&changes.remove("use")?, scope), changes.remove("with"));
        let Some(&(section, _)) = self.active.last() else {
            return Some(self.fail(&name.span, Problem::new("`use` works only inside a definition")));
        };
        let id = self.resolve(section, &name, true)?;
        self.refuse_cycle(&self.active.clone(), id, &name, "use")?;
        let template = self.template(id, &mut Vec::new())?;
        let with = with.map(|with| self.expand(&with, scope));
        let given = self.settings(with.as_ref(), &template.params);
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
