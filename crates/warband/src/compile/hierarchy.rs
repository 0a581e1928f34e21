//! Orders, products, and the kinds that command.

use warband_core::{Problem, Problems};
use warband_expr::Vocabulary;
use warband_hierarchy::{CommandDef, Membership, Orders, Production, Squads};
use warband_utility::Curves;
use warband_world::Rules;

use super::SpecsDef;

pub(super) fn declare(specs: &SpecsDef, vocabulary: &mut Vocabulary) {
    let commands = || specs.kinds().filter_map(|kind| Some((kind.name, kind.def.command.as_ref()?)));
    vocabulary.list("squad", commands().filter(|(_, def)| !def.composition.is_empty()).map(|(name, _)| name));
    Membership::declare(vocabulary);
    Orders::declare(specs.orders.keys().map(String::as_str), vocabulary);
    Squads::declare(commands().map(|(_, def)| def), vocabulary);
    Production::declare(&specs.products, specs.kinds().filter_map(|kind| kind.def.production.as_ref()), vocabulary);
}

pub(super) fn compile(
    specs: &SpecsDef,
    curves: &Curves,
    rules: &mut Rules,
    problems: &mut Problems,
) -> (Orders, Squads) {
    let mut orders = Orders::default();
    let mut squads = Squads::default();
    for (name, def) in &specs.orders {
        problems.rooted(vec!["orders".into(), name.into()], |problems| orders.compile(name, def, rules, problems));
    }
    for (kind, def) in specs.kinds().filter_map(|kind| Some((kind, kind.def.command.as_ref()?))) {
        kind.at(problems, |problems| {
            problems.at("command", |problems| {
                squads.compile(kind.id, def, rules, curves, problems);
                problems.at("raises", |problems| check_raises(specs, def, problems));
            });
        });
    }
    (orders, squads)
}

pub(super) fn compile_production(
    specs: &SpecsDef,
    curves: &Curves,
    rules: &mut Rules,
    problems: &mut Problems,
) -> Production {
    let producers = || specs.kinds().filter_map(|kind| Some((kind, kind.def.production.as_ref()?)));
    let mut production = Production::new(&specs.products, producers().map(|(_, def)| def), rules, problems);
    for (kind, def) in producers() {
        kind.at(problems, |problems| {
            problems.at("production", |problems| production.compile(kind.id, def, rules, curves, problems));
        });
    }
    production
}

/// Each kind that is raised must say whom it is made of, and must not be made of its own like, level upon level.
fn check_raises(specs: &SpecsDef, def: &CommandDef, problems: &mut Problems) {
    for (index, name) in def.raises.iter().map(|raise| &raise.kind).enumerate() {
        let Some(kind) = specs.brains.get(name).or(specs.objects.get(name)) else { continue };
        let posts = kind.command.as_ref().map_or(&[][..], |command| &command.composition);
        if posts.is_empty() {
            let problem = Problem::new(format!("`{name}` cannot be raised")).help("give its `command` a `composition`");
            problems.report_at(index, problem);
        } else if let Some(post) = posts.iter().find(|post| post.tag == *name || kind.tags.contains(&post.tag)) {
            let message =
                format!("`{name}` has the tag `{}` that it recruits, so it would recruit its own like", post.tag);
            problems.report_at(index, Problem::new(message));
        }
    }
}
