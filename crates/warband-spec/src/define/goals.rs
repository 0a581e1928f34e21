use hashbrown::HashSet;
use warband_behavior::Rules;
use warband_brain::{Goals, KindPlanning, Planning, StepDef};
use warband_core::{Entity, Problems};
use warband_objects::Adverts;
use warband_utility::{Curves, TemplateId};

use super::{ActionDef, SpecsDef};

pub(super) fn compile(
    specs: &SpecsDef,
    adverts: &Adverts,
    curves: &Curves,
    rules: &mut Rules,
    problems: &mut Problems,
) -> Goals {
    let lent: Vec<_> = actions_named(specs.orders.values().flat_map(|order| &order.actions), rules).collect();
    let loose = loose(specs, adverts, &lent, rules);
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
    Planning { facts: &specs.facts, goals: &specs.goals, steps, loose, kinds: kinds.collect() }
        .compile(rules, curves, problems)
}

/// The steps that no brain has and nothing offers to one.
fn loose(specs: &SpecsDef, adverts: &Adverts, lent: &[TemplateId], rules: &Rules) -> Vec<TemplateId> {
    let placed =
        |kind: super::kind::Entry<'_>| rules.kind(kind.id).actions.iter().copied().chain(adverts.reaching(kind.id));
    let placed: HashSet<_> = specs.kinds().flat_map(placed).chain(lent.iter().copied()).collect();
    let steps = (0..).map(TemplateId).zip(specs.actions.values()).filter(|(_, def)| !def.effects.is_empty());
    steps.map(|(step, _)| step).filter(|step| !placed.contains(step)).collect()
}

fn actions_named<'a>(names: impl Iterator<Item = &'a String>, rules: &Rules) -> impl Iterator<Item = TemplateId> {
    names.filter_map(|name| rules.group(Entity::named(name))).flatten().copied()
}

impl ActionDef {
    fn step(&self) -> StepDef<'_> {
        let Self { preconditions, effects, cost, min_cost, contexts, .. } = self;
        StepDef { preconditions, effects, cost: cost.as_ref(), min_cost: *min_cost, contexts }
    }
}
