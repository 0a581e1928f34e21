//! Facts, goals and the steps that plans can take.

use warband_behavior::Behaviors;
use warband_brain::{Goals, KindPlanning, Planning, StepDef};
use warband_core::{Name, Problems};
use warband_objects::Adverts;
use warband_utility::{Curves, TemplateId};
use warband_world::Rules;

use super::{ActionDef, SpecsDef};

pub(super) fn compile(
    specs: &SpecsDef,
    adverts: &Adverts,
    behaviors: &Behaviors,
    curves: &Curves,
    rules: &mut Rules,
    problems: &mut Problems,
) -> Goals {
    let lent: Vec<_> = actions_named(specs.orders.values().flat_map(|order| &order.actions), rules).collect();
    let granted = granted(specs, behaviors, rules);
    let kinds = specs.kinds().map(|kind| {
        let standing = kind.def.adverts.iter().filter(|advert| !advert.carried);
        KindPlanning {
            id: kind.id,
            section: kind.section,
            goals: &kind.def.goals,
            advertised: adverts.reaching(kind.id).collect(),
            lent: if kind.is_brain() { lent.clone() } else { Vec::new() },
            advertises: actions_named(standing.flat_map(|advert| advert.actions.iter()), rules).collect(),
        }
    });
    let steps = specs.actions.iter().map(|(name, def)| (name.as_str(), def.step())).collect();
    Planning { facts: &specs.facts, goals: &specs.goals, steps, granted, kinds: kinds.collect() }
        .compile(rules, curves, problems)
}

/// The actions that kit entries give and that bodies grant by name.
fn granted(specs: &SpecsDef, behaviors: &Behaviors, rules: &Rules) -> Vec<TemplateId> {
    let calls = behaviors.all().iter().flat_map(|body| body.calls());
    let grants = calls.filter(|call| call.handler.name == Name::new("grant"));
    let names = grants.filter_map(|call| rules.program.as_constant(*call.args.exprs().first()?));
    let by_bodies = names.filter_map(|name| rules.group(name.name())).flatten().copied();
    actions_named(specs.kit.values().flat_map(|entry| entry.gives.iter()), rules).chain(by_bodies).collect()
}

fn actions_named<'a>(names: impl Iterator<Item = &'a String>, rules: &Rules) -> impl Iterator<Item = TemplateId> {
    names.filter_map(|name| rules.group(Name::new(name))).flatten().copied()
}

impl ActionDef {
    fn step(&self) -> StepDef<'_> {
        let Self { preconditions, effects, cost, min_cost, contexts, .. } = self;
        StepDef { preconditions, effects, cost: cost.as_ref(), min_cost: *min_cost, contexts }
    }
}
