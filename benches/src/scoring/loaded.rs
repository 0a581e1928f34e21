//! Warband's side: a workload's rules loaded from JSON at run time, and scored through the public API.

use std::hint::black_box;

use warband_core::Problems;
use warband_expr::{Inputs, Names, Program, Reader};
use warband_utility::{ActionSet, Choices, Curves, Round, Scorer, Templates};

use super::{Decision, ScoringRule, ScoringWorld, Workload};

/// How the scorer is used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// Whether attributes are closures and not columns.
    pub closures: bool,
    /// The most agents of a round, if there is a limit.
    pub round: Option<usize>,
    /// Whether to use the current rayon pool.
    pub parallel: bool,
}

/// A workload's rules, checked and prepared.
pub struct LoadedRules<'w> {
    workload: &'w Workload,
    usage: Usage,
    inputs: Inputs<ScoringWorld>,
    program: Program,
    templates: Templates,
    sets: Vec<ActionSet>,
    scorer: Scorer,
}

impl<'w> LoadedRules<'w> {
    /// Loads the rules.
    pub fn new(workload: &'w Workload, usage: Usage) -> Self {
        let mut inputs = Inputs::new();
        ScoringWorld::register(&mut inputs);
        if usage.closures {
            ScoringWorld::register_closures(&mut inputs);
        }
        let mut program = Program::new(inputs.vocabulary().clone());
        let mut templates = Templates::default();
        let mut problems = Problems::default();
        let mut add = |rule: &ScoringRule| {
            let def = serde_json::from_value(rule.json()).expect("a rule is a valid definition");
            templates.add("rule", &def, Names::AGENT, &mut program, &Curves::default(), &mut problems)
        };
        let ids: Vec<Vec<_>> = workload.kinds.iter().map(|kind| kind.rules.iter().map(&mut add).collect()).collect();
        assert_eq!(problems.into_vec(), []);
        let sets = ids.iter().map(|ids| ActionSet::new(&templates, &program, ids, 0.0)).collect();
        Self { workload, usage, inputs, program, templates, sets, scorer: Scorer::default() }
    }

    /// Decides for every agent that is due.
    pub fn decide(&mut self) {
        self.each_round(|_, choices| _ = black_box(choices));
    }

    /// The same, giving the answers as the baselines do.
    pub fn decisions(&mut self) -> Vec<Decision> {
        let mut decisions = Vec::new();
        self.each_round(|set, choices| {
            decisions.extend(choices.iter().map(|choice| {
                choice.map_or(Decision::NONE, |choice| Decision {
                    score: choice.score,
                    template: choice.template.0 - set.templates()[0].0,
                    target: choice.context.target,
                })
            }));
        });
        decisions
    }

    fn each_round(&mut self, mut take: impl FnMut(&ActionSet, &Choices)) {
        let source = self.inputs.over(&self.workload.world);
        let sources = [&source as _];
        let reader = Reader::new(&self.program, &sources);
        let decide = if self.usage.parallel { Scorer::decide_in_parallel } else { Scorer::decide };
        for (kind, set) in self.workload.kinds.iter().zip(&self.sets) {
            for agents in kind.due.chunks(self.usage.round.unwrap_or(usize::MAX)) {
                take(set, decide(&mut self.scorer, set, &self.templates, &reader, Round::of(agents)));
            }
        }
    }
}
