//! The `boxed-loop` baseline: a boxed function for each consideration, and a candidate dropped once it cannot win.

use warband_core::Entity;

use super::{DISTANCE_MARKS, Decision, MARKS, RuleCurve, RuleInput, ScoringWorld, Workload};

type BoxedConsideration = Box<dyn Fn(&ScoringWorld, usize, usize) -> f32>;

struct BoxedTemplate {
    priority: f32,
    targets: usize,
    considerations: Vec<BoxedConsideration>,
}

impl BoxedTemplate {
    fn consider(&self, world: &ScoringWorld, agent: usize, target: Entity, index: usize, best: &mut Decision) {
        let mut score = self.priority;
        for consideration in &self.considerations {
            if score <= best.score {
                return;
            }
            score *= consideration(world, agent, target.0 as usize);
        }
        best.consider(score, index, target);
    }
}

/// A workload's rules as boxed functions.
pub struct BoxedLoop<'w> {
    workload: &'w Workload,
    kinds: Vec<Vec<BoxedTemplate>>,
}

impl<'w> BoxedLoop<'w> {
    /// Boxes the rules.
    pub fn new(workload: &'w Workload) -> Self {
        let template = |rule: &super::ScoringRule| BoxedTemplate {
            priority: rule.priority,
            targets: rule.targets,
            considerations: rule.considerations.iter().map(|&(input, curve)| boxed(input, curve)).collect(),
        };
        Self { workload, kinds: workload.kinds.iter().map(|kind| kind.rules.iter().map(template).collect()).collect() }
    }

    /// Decides for every agent that is due, kind by kind.
    pub fn decide(&self, out: &mut [Decision]) {
        let kinds = self.workload.kinds.iter().zip(&self.kinds);
        let due = kinds.flat_map(|(kind, templates)| kind.due.iter().map(move |agent| (agent.index(), templates)));
        due.zip(out).for_each(|((agent, templates), out)| *out = best(&self.workload.world, agent, templates));
    }
}

fn best(world: &ScoringWorld, agent: usize, templates: &[BoxedTemplate]) -> Decision {
    let mut best = Decision::NONE;
    for (index, template) in templates.iter().enumerate() {
        if template.targets == 0 {
            template.consider(world, agent, Entity::NONE, index, &mut best);
        } else if template.priority > best.score {
            let targets = &world.targets(agent)[..template.targets];
            targets.iter().for_each(|&target| template.consider(world, agent, target, index, &mut best));
        }
    }
    best
}

fn boxed(input: RuleInput, curve: RuleCurve) -> BoxedConsideration {
    match input {
        RuleInput::Own(attribute) => {
            Box::new(move |world, agent, _| curve.factor(world.attributes[attribute][agent], MARKS))
        }
        RuleInput::Target(attribute) => {
            Box::new(move |world, _, target| curve.factor(world.attributes[attribute][target], MARKS))
        }
        RuleInput::Distance => Box::new(move |world, agent, target| {
            curve.factor(world.positions[agent].distance(world.positions[target]), DISTANCE_MARKS)
        }),
    }
}
