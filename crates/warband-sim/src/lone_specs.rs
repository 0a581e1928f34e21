//! Checking specs that no scenario uses, and whose attributes are therefore not declared anywhere.

use warband::def::SpecsDef;
use warband::loader::{Document, Problems, Word};
use warband::{Diagnostics, Problem, SpecSet, Specs, Type};

use crate::game::SymbolTable;

/// The most unknown names that are taken for attributes. Each costs a few passes over the specs.
const MAX_ASSUMED: usize = 200;
/// A name shorter than this is not taken for a misspelling of one that differs by a letter.
const SHORTEST_MISSPELLING: usize = 5;

/// Checks specs against the reference game. A name that they read and nothing defines is taken for a scenario's
/// attribute, with a warning, unless it is one letter away from a name that is defined.
pub fn check_lone_specs(set: &SpecSet) -> Diagnostics {
    let mut document: Document = set.load();
    let reading = document.read::<SpecsDef>();
    let (mut found, Some(def)) = (reading.diagnostics, reading.value) else { return document.diagnostics().clone() };
    let mut symbols = SymbolTable::default();
    let mut assumed = Vec::new();
    let mut problems = check(&def, &symbols);
    while let Some((name, problem)) = next_unknown(&def, &symbols, &problems).filter(|_| assumed.len() < MAX_ASSUMED) {
        let warning = format!("nothing declares `{name}`, so it is taken to be an attribute");
        assumed
            .push(Problem { message: warning, ..problem }.help("to be sure, check a scenario that uses these specs"));
        (symbols, problems) = assume(&name, &def, &symbols);
    }
    if let Ok(specs) = Specs::check(def, Vec::new(), &symbols.registry()) {
        assumed.extend(specs.warnings());
    }
    found.extend(document.locate(problems));
    found.extend(document.locate_warnings(assumed));
    found
}

fn check(def: &SpecsDef, symbols: &SymbolTable) -> Vec<Problem> {
    Specs::check(def.clone(), Vec::new(), &symbols.registry()).err().unwrap_or_default()
}

/// Adds an attribute with the type that suits the specs best, and gives the problems that are left.
fn assume(name: &str, def: &SpecsDef, symbols: &SymbolTable) -> (SymbolTable, Vec<Problem>) {
    let attempts = [Type::Number, Type::Bool, Type::Id, Type::Position].into_iter().map(|ty| {
        let mut symbols = symbols.clone();
        symbols.layout.add(name, ty);
        let problems = check(def, &symbols);
        (symbols, problems)
    });
    let errors = |problems: &[Problem]| problems.iter().filter(|problem| unknown_name(problem).is_none()).count();
    attempts.min_by_key(|(_, problems)| errors(problems)).expect("there are types to try")
}

fn next_unknown(def: &SpecsDef, symbols: &SymbolTable, problems: &[Problem]) -> Option<(String, Problem)> {
    let vocabulary = def.vocabulary(symbols.registry().vocabulary(), &mut Problems::default());
    let is_misspelling = |name: &str| {
        let known = vocabulary.all(Word::Input).map(|(known, _)| known).chain(["distance", "target", "self"]);
        known.into_iter().any(|known| {
            strsim::osa_distance(known, name) <= usize::from(known.len().max(name.len()) >= SHORTEST_MISSPELLING)
        })
    };
    problems.iter().find_map(|problem| {
        unknown_name(problem).filter(|name| !is_misspelling(name)).map(|name| (name.to_owned(), problem.clone()))
    })
}

/// The attribute that would make this problem go away, if there were one.
fn unknown_name(problem: &Problem) -> Option<&str> {
    let (what, name) = problem.message.strip_prefix("unknown ")?.strip_suffix('`')?.split_once(" `")?;
    match what {
        "input" | "number attribute" | "remembered attribute" => Some(name),
        "key" => name.split_once('.').map(|(_, attribute)| attribute),
        _ => None,
    }
}
