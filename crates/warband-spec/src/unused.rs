//! Finds the definitions that nothing names.

use hashbrown::HashMap;
use warband_core::{Problem, host};

use crate::document::Document;
use crate::node::JsonNode;
use crate::set::SpecSet;

/// The sections whose definitions do nothing unless specs name them, and what one is called.
const OF_SPECS: [(&str, &str); 7] = [
    ("actions", "action"),
    ("sets", "set"),
    ("trees", "tree"),
    ("senses", "sense"),
    ("needs", "need"),
    ("facts", "fact"),
    ("paths", "path"),
];
/// The same for the sections whose definitions a game's own code may well name.
const OF_GAMES: [(&str, &str); 7] = [
    ("goals", "goal"),
    ("orders", "order"),
    ("kit", "kit entry"),
    ("variables", "variable"),
    ("topics", "topic"),
    ("noises", "noise"),
    ("influence", "influence layer"),
];

/// A definition's section and name.
type DefinitionName<'a> = (&'a str, &'a str);

/// For each word, the one definition that has it, or `None` if it is found anywhere else too.
#[derive(Default)]
struct Mentions<'a>(HashMap<&'a str, Option<DefinitionName<'a>>>);

impl Document {
    /// A problem for each definition of a spec set that no other extends, uses or names, those of the stock apart.
    ///
    /// `user` is all else that can name them, such as a scenario. With none, a game is taken to name its goals,
    /// orders, kit, variables, topics, noises and influence in its code.
    pub fn unused(&self, user: Option<&Self>) -> Vec<Problem> {
        let mut mentions = Mentions::default();
        for (section, definitions) in members(&self.root) {
            members(definitions).for_each(|(name, node)| mentions.gather(node, Some((section, name))));
        }
        user.inspect(|user| mentions.gather(&user.root, None));
        let mut problems = Vec::new();
        for &(section, noun) in OF_SPECS.iter().chain(OF_GAMES.iter().filter(|_| user.is_some())) {
            for (name, node) in self.root.get(section).into_iter().flat_map(members) {
                let is_named = mentions.0.get(name).is_some_and(|&owner| owner != Some((section, name)));
                if !is_named && !node.span.source.name.starts_with(SpecSet::STOCK) && !self.is_used(section, name) {
                    let path = vec![section.into(), name.into()];
                    problems.push(Problem { path, ..Problem::new(format!("nothing uses the {noun} `{name}`")) });
                }
            }
        }
        problems
    }
}

impl<'a> Mentions<'a> {
    fn gather(&mut self, node: &'a JsonNode, owner: Option<DefinitionName<'a>>) {
        for text in node.text().map(|text| &**text).into_iter().chain(members(node).map(|(key, _)| key)) {
            let words = text.split(|letter: char| !(letter.is_alphanumeric() || letter == '_'));
            for word in words.chain(text.split(['\'', '"'])).chain([text]) {
                self.0.entry(word).and_modify(|known| *known = known.filter(|_| *known == owner)).or_insert(owner);
            }
        }
        node.children().for_each(|child| host::deeper(|| self.gather(child, owner)));
    }
}

fn members(node: &JsonNode) -> impl Iterator<Item = (&str, &JsonNode)> {
    node.members().into_iter().flatten().map(|(key, member)| (&**key, &member.value))
}
