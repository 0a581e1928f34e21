//! Attention, needs, relations, memory, perception and the inbox.

use indexmap::{IndexMap, IndexSet};
use warband_brain::{Attention, Inbox, Memory, NeedDefs, Needs, Perception, Relations};
use warband_core::{Problem, Problems};
use warband_expr::Vocabulary;
use warband_world::Rules;

use super::SpecsDef;

/// Adds the needs' and traits' names. They come before the stock names, which give way to them.
pub(super) fn declare_own(specs: &SpecsDef, vocabulary: &mut Vocabulary, problems: &mut Problems) {
    for (index, name) in specs.needs.keys().enumerate() {
        problems.at("needs", |problems| problems.take(name, NeedDefs::declare_need(index, name, vocabulary)));
    }
    let mut traits = IndexSet::new();
    for kind in specs.kinds() {
        for name in kind.def.traits.keys() {
            if let (index, true) = traits.insert_full(name) {
                let declared = NeedDefs::declare_trait(index, name, vocabulary);
                kind.at(problems, |problems| problems.at("traits", |problems| problems.take(name, declared)));
            }
        }
    }
}

/// Adds the stock names. Every other system's attributes must be there by now, so that they can be `known`.
pub(super) fn declare_last(specs: &SpecsDef, vocabulary: &mut Vocabulary) {
    Attention::declare(vocabulary);
    Needs::declare(vocabulary);
    Relations::declare(&specs.sides, vocabulary);
    Perception::declare(&specs.senses, vocabulary);
    Inbox::declare(vocabulary);
    list_signals(specs, "topic", &specs.topics, ("send", "topic"), vocabulary);
    list_signals(specs, "noise", &specs.noises, ("noise", "name"), vocabulary);
    Memory::declare(vocabulary);
}

/// The topics or noises that there are: those of their section or, with none, those that specs give to their handler.
fn list_signals<T>(
    specs: &SpecsDef,
    category: &str,
    section: &IndexMap<String, T>,
    (handler, param): (&str, &str),
    vocabulary: &mut Vocabulary,
) {
    vocabulary.list(category, section.keys().map(String::as_str));
    if section.is_empty() {
        vocabulary.list(category, specs.bodies().flat_map(|body| body.names_given(handler, param)));
    }
}

pub(super) struct BrainSystems {
    pub(super) attention: Attention,
    pub(super) needs: Needs,
    pub(super) relations: Relations,
    pub(super) memory: Memory,
    pub(super) perception: Perception,
    pub(super) inbox: Inbox,
}

/// Memory can be laid out only later, once all expressions are compiled.
pub(super) fn compile(specs: &SpecsDef, rules: &mut Rules, problems: &mut Problems) -> BrainSystems {
    let mut attention = Attention::default();
    let mut memory = Memory::default();
    let mut needs = problems.at("needs", |problems| NeedDefs::new(&specs.needs, rules, problems));
    let mut relations = problems.at("sides", |problems| Relations::new(&specs.sides, rules, problems));
    let mut senses = problems.at("senses", |problems| Perception::new(&specs.senses, rules, problems));
    let mut inbox = problems.at("topics", |problems| Inbox::new(&specs.topics, rules, problems));
    specs.kit.iter().for_each(|(name, entry)| senses.depend_on(&(name, &*entry.gives, &*entry.blocks)));
    for kind in specs.kinds() {
        let id = kind.id;
        let def = kind.def;
        senses.depend_on(&def.kit);
        kind.at(problems, |problems| {
            if !kind.is_brain() && (def.pace.is_some() || def.impulses.is_some()) {
                problems.report(Problem::new("an object has no `pace` or `impulses`").help("move it to `brains`"));
            }
            attention.compile_kind(id, (def.pace.as_ref(), def.impulses.as_ref()), rules, problems);
            needs.compile_kind(id, &def.needs, &def.traits, problems);
            problems.at("attitudes", |problems| relations.compile_kind(id, &def.attitudes, rules, problems));
            problems.at("memory", |problems| memory.compile_kind(id, &def.memory, rules, problems));
            problems.at("senses", |problems| senses.compile_kind(id, &def.senses, rules, problems));
            problems.at("inbox", |problems| inbox.compile_kind(id, def.inbox, problems));
        });
    }
    for (name, def) in specs.actions.iter().filter(|(_, def)| !def.needs.is_empty()) {
        let path = vec!["actions".into(), name.into(), "needs".into()];
        problems.rooted(path, |problems| needs.compile_action(name, &def.needs, problems));
    }
    BrainSystems { attention, needs: Needs::new(needs), relations, memory, perception: senses, inbox }
}
