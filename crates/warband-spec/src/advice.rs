//! Help for the mistakes that are not misspellings.

use std::path::Path;

use warband_core::Problem;

use crate::{Document, SpecSet};

/// What other tools call a node, and what it is here.
const NODES: [(&str, &str); 7] = [
    ("selector", "`priority`"),
    ("fallback", "`priority`"),
    ("parallel", "`do_all`, `do_any`, `return_all`, `return_any` or `race`"),
    ("repeat", "`loop`"),
    ("inverter", "`not`"),
    ("condition", "`if`"),
    ("action", "`handler`"),
];

/// Keys that are often written on a kind, and the key of a kind that they belong in.
const NESTED: [(&str, &str); 5] = [
    ("speed", "motion"),
    ("composition", "command"),
    ("raises", "command"),
    ("roles", "command"),
    ("leader", "command"),
];

/// The problem of a key that is none of those `known` in its object.
pub(crate) fn unknown_key(name: &str, known: &[&str]) -> Problem {
    let problem = Problem::unknown("key", name, known.iter().copied());
    let lookup = |table: &[(&str, &'static str)]| table.iter().find(|(key, _)| *key == name).map(|&(_, found)| found);
    if let Some(outer) = lookup(&NESTED).filter(|outer| known.contains(outer)) {
        return problem.help(format!("it goes inside `{outer}`"));
    }
    let is_node = known.contains(&"steps");
    match lookup(&NODES) {
        Some(ours) if is_node => problem.help(format!("write {ours}")),
        None if is_node => also(problem, r#"a call is written {"handler": NAME, "args": {…}}"#),
        _ => problem,
    }
}

/// The problem of a path that cannot be read, which may be meant for the stock.
pub(crate) fn unreadable(path: &Path, error: &std::io::Error) -> Problem {
    let problem = Problem::new(format!("cannot read `{}`: {error}", path.display()));
    let stock = warband_stock::FILES.iter().flat_map(|(file, _)| file.split('/').take(1).chain([*file]));
    let meant = stock.into_iter().find(|known| path.ends_with(known));
    Problem { help: meant.map(|meant| format!("the built-in one is `{}{meant}`", SpecSet::STOCK)), ..problem }
}

impl Document {
    /// Says what an unknown name is instead, or where it would be defined.
    pub(crate) fn advise(&self, problem: Problem, (what, name): (&str, &str)) -> Problem {
        let is_action = || self.root.get("actions").is_some_and(|actions| actions.get(name).is_some());
        let by_game = |section| format!("if only the game's code makes it, list it in the section `{section}`");
        match what {
            "noise" => also(problem, &by_game("noises")),
            "topic" => also(problem, &by_game("topics")),
            "handler" if is_action() => problem.help(format!(r#"it is an action: run it with {{"choose": "{name}"}}"#)),
            "input" | "fetcher" | "key" => problem,
            _ if self.abstracts.contains(name) => {
                problem.help(format!("`{name}` is abstract: it can only be extended or used"))
            }
            _ => problem,
        }
    }
}

fn also(problem: Problem, advice: &str) -> Problem {
    let help = problem.help.iter().map(String::as_str).chain([advice]).collect::<Vec<_>>().join("\n");
    problem.help(help)
}
