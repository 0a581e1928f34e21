//! State names, variables and kit.

use warband_behavior::{BehaviorStates, BodyDef, KitChange};
use warband_core::{Problem, Problems};
use warband_expr::Vocabulary;
use warband_utility::TemplateId;
use warband_world::{Kit, Rules, Variables};

use super::SpecsDef;

impl SpecsDef {
    /// The `do` of every action and kind.
    pub(super) fn bodies(&self) -> impl Iterator<Item = &BodyDef> {
        let of_kinds = self.kinds().filter_map(|kind| kind.def.body.as_ref());
        self.actions.values().filter_map(|action| action.body.as_ref()).chain(of_kinds)
    }
}

pub(super) fn declare(specs: &SpecsDef, vocabulary: &mut Vocabulary, problems: &mut Problems) {
    vocabulary.list("state", specs.bodies().flat_map(BodyDef::state_names).chain(["none"]));
    BehaviorStates::declare(vocabulary);
    let names = specs.actions.keys().chain(specs.sets.keys()).chain(specs.kit.keys()).chain(specs.senses.keys());
    Kit::declare(names.map(String::as_str), vocabulary);
    KitChange::declare(vocabulary);
    problems.at("variables", |problems| Variables::declare(&specs.variables, vocabulary, problems));
}

pub(super) fn compile(specs: &SpecsDef, rules: &mut Rules, problems: &mut Problems) -> (Variables, Kit) {
    let mut kit = problems.at("kit", |problems| Kit::compile(&specs.kit, rules, problems));
    specs.variables.keys().for_each(|name| _ = rules.lasting_name(name));
    let program = &mut rules.program;
    let mut variables = problems.at("variables", |problems| Variables::compile(&specs.variables, program, problems));
    for kind in specs.kinds() {
        kit.equip(kind.id, &kind.def.kit);
        kind.at(problems, |problems| {
            problems
                .at("variables", |problems| variables.compile_kind(kind.id, &kind.def.variables, program, problems));
            for name in kind.def.kit.keys().filter(|&name| !specs.kit.contains_key(name)) {
                let unknown = Problem::unknown("kit entry", name, specs.kit.keys().map(String::as_str));
                problems.at("kit", |problems| problems.report_at(name, unknown));
            }
        });
    }
    for (template, (name, def)) in (0..).map(TemplateId).zip(&specs.actions) {
        let gates =
            problems.rooted(vec!["actions".into(), name.into()], |p| Kit::requirements(&def.requires, program, p));
        for (required, gate) in def.requires.iter().zip(gates) {
            rules.templates.add_gate(template, &format!("has `{required}`"), gate, program);
        }
    }
    (variables, kit)
}
