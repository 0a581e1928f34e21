//! Gathers the names that a scenario adds to expressions: places, sides, entities and attributes.

use warband::def::{Formula, SpecsDef};
use warband::loader::{Problems, Vocabulary};
use warband::{Entity, Problem, Signature, Type};

use super::terrain::place;
use crate::def::{AttributesDef, EffectDef, ScenarioDef, SpawnDef};
use crate::game::{Ground, SymbolTable};

/// The most attributes that a scenario may have.
const MAX_ATTRIBUTES: usize = 1024;

/// The type to take for a value that does not show its own.
type Guess = fn(&Option<Formula>) -> Option<Type>;

struct SymbolCollector {
    symbols: SymbolTable,
    /// The names so far, to find the types of values with.
    vocabulary: Vocabulary,
    /// What the engine provides, which a place or an entity would hide.
    stock: Vocabulary,
}

pub(super) fn gather(
    def: &ScenarioDef,
    specs: &SpecsDef,
    ground: Option<&Ground>,
    problems: &mut Problems,
) -> SymbolTable {
    let vocabulary = SymbolTable::default().registry().vocabulary().clone();
    let stock = SpecsDef::default().vocabulary(&vocabulary, &mut Problems::default());
    let mut collector = SymbolCollector { symbols: SymbolTable::default(), vocabulary, stock };
    let kinds = def.kinds.keys().chain(specs.brains.keys()).chain(specs.objects.keys());
    collector.symbols.kinds = kinds.map(|name| (Entity::named(name), name.clone())).collect();
    for (name, &def) in &def.places {
        problems.rooted(vec!["places".into(), name.into()], |problems| {
            collector.declare_constant(name, Type::Position, problems);
            collector.symbols.places.insert(name.clone(), place(def, ground, problems));
        });
    }
    for name in def.sides.keys() {
        problems.rooted(vec!["sides".into(), name.into()], |problems| collector.name_entity(name, problems));
    }
    each_spawn(def, problems, |spawn, problems| {
        // Two spawns may give one name, which then passes to the later.
        let is_new = |name: &&String| def.sides.contains_key(*name) || !collector.symbols.names.contains(*name);
        spawn.name.as_ref().filter(is_new).inspect(|name| problems.at("name", |p| collector.name_entity(name, p)));
    });
    for (name, &ty) in &def.attributes {
        problems.rooted(vec!["attributes".into(), name.into()], |problems| collector.add(name, ty, problems));
    }
    // An attribute's type comes from a value whose type is known. Failing that, an expression is taken for a number,
    // and failing that, `null` for an id.
    let guesses: [Guess; 3] = [|_| None, |value| value.as_ref().map(|_| Type::Number), |_| Some(Type::Id)];
    for guess in guesses {
        each_attributes(def, problems, |attributes, problems| collector.infer(attributes, guess, problems));
    }
    // Saves refer to these by index, which must not depend on the order of keys in the file.
    collector.symbols.layout.sort();
    collector.symbols.names.sort();
    collector.symbols
}

impl SymbolCollector {
    fn declare_constant(&mut self, name: &str, ty: Type, problems: &mut Problems) {
        let signature = Signature { gives: Some(ty.into()), ..Signature::default() };
        let declared = self.stock.declare(name, signature.clone());
        declared
            .and_then(|()| self.vocabulary.declare(name, signature))
            .unwrap_or_else(|problem| problems.report(problem));
    }

    fn name_entity(&mut self, name: &str, problems: &mut Problems) {
        self.declare_constant(name, Type::Id, problems);
        self.symbols.names.insert(name.to_owned());
    }

    fn infer(&mut self, attributes: &AttributesDef, guess: Guess, problems: &mut Problems) {
        for (name, value) in attributes {
            if self.symbols.layout.find(name).is_none() && self.symbols.layout.iter().count() <= MAX_ATTRIBUTES {
                let plain = value.as_ref().and_then(|value| value.type_in(&self.vocabulary).ok());
                plain.or(guess(value)).inspect(|&ty| problems.at(name, |problems| self.add(name, ty, problems)));
            }
        }
    }

    fn add(&mut self, name: &str, ty: Type, problems: &mut Problems) {
        let declared = match self.symbols.layout.find(name) {
            Some((_, known)) if known == ty => Ok(()),
            Some((_, known)) => Err(Problem::new(format!("`{name}` is the game's own attribute, and is {known}"))),
            None if self.symbols.layout.iter().count() >= MAX_ATTRIBUTES => {
                Err(Problem::new(format!("a scenario has at most {MAX_ATTRIBUTES} attributes")))
            }
            None => self.vocabulary.declare(name, Signature::attribute(0, 0, ty)),
        };
        declared.unwrap_or_else(|problem| problems.report(problem));
        self.symbols.layout.add(name, ty);
    }
}

fn each_spawn(def: &ScenarioDef, problems: &mut Problems, mut visit: impl FnMut(&SpawnDef, &mut Problems)) {
    for (index, spawn) in def.spawns.iter().enumerate() {
        problems.rooted(vec!["spawns".into(), index.into()], |problems| visit(spawn, problems));
    }
    for (event, def) in def.events.iter().enumerate() {
        for (index, effect) in def.effects.iter().enumerate() {
            if let EffectDef::Spawn(spawn) = effect {
                let path = vec!["events".into(), event.into(), "do".into(), index.into(), "spawn".into()];
                problems.rooted(path, |problems| visit(spawn, problems));
            }
        }
    }
}

fn each_attributes(def: &ScenarioDef, problems: &mut Problems, mut visit: impl FnMut(&AttributesDef, &mut Problems)) {
    let kinds = def.kinds.iter().map(|(name, kind)| ("kinds", name, &kind.attributes));
    for (section, name, attributes) in
        kinds.chain(def.sides.iter().map(|(name, side)| ("sides", name, &side.attributes)))
    {
        problems.rooted(vec![section.into(), name.into(), "attributes".into()], |problems| visit(attributes, problems));
    }
    each_spawn(def, problems, |spawn, problems| {
        problems.at("attributes", |problems| visit(&spawn.attributes, problems))
    });
}
