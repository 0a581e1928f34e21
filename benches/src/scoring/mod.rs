//! The `score/*` cases: the batch scorer against the same rules written in Rust.

mod boxed_loop;
mod hard_coded;
mod loaded;
mod workload;

use std::hint::black_box;

use warband_core::Entity;

pub use self::boxed_loop::BoxedLoop;
pub use self::hard_coded::HardCoded;
pub use self::loaded::{LoadedRules, Usage};
pub use self::workload::{
    ATTRIBUTES, DISTANCE_MARKS, MARKS, RuleCurve, RuleInput, ScoringRule, ScoringWorld, Workload, WorkloadKind,
};
use crate::compare::{Filter, compare};

/// The numbers of agents that each workload is timed at.
pub const SIZES: [usize; 3] = [1_000, 10_000, 100_000];

/// What one agent chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    /// The score, or 0 if there is no choice.
    pub score: f32,
    /// The template's place among its kind's.
    pub template: u32,
    /// The target, if any.
    pub target: Entity,
}

impl Decision {
    /// No choice.
    pub const NONE: Self = Self { score: 0.0, template: u32::MAX, target: Entity::NONE };

    #[inline(always)]
    fn consider(&mut self, score: f32, template: usize, target: Entity) {
        if score > self.score {
            *self = Self { score, template: template as u32, target };
        }
    }
}

/// Panics unless two sides chose alike. They round differently, so a rare near-tie may go either way.
pub fn assert_agree(ours: &[Decision], theirs: &[Decision]) {
    assert_eq!(ours.len(), theirs.len());
    let mut near_ties = 0;
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert!((ours.score - theirs.score).abs() <= 1e-5 * (1.0 + ours.score), "{ours:?} against {theirs:?}");
        near_ties += usize::from((ours.template, ours.target) != (theirs.template, theirs.target));
    }
    assert!(near_ties <= ours.len() / 1000, "{near_ties} of {} choices differ", ours.len());
}

/// Runs the cases that were asked for.
pub fn run(filter: &Filter) {
    let case = |name: &str, size: usize, run: &dyn Fn(&str)| {
        Some(format!("score/{name}/{size}")).filter(|case| filter.wants(case)).inspect(|case| run(case));
    };
    for agents in SIZES {
        case("flat", agents, &|case| against_both(case, &Workload::flat(agents), |rules, out| rules.flat(out)));
        case("targeted", agents, &|case| {
            let workload = Workload::targeted(agents);
            against_both(case, &workload, |rules, out| rules.targeted(out));
            if agents == 100_000 {
                against_one_thread(case, &workload);
            }
        });
        case("wide", agents, &|case| against_boxed_loop(case, &Workload::wide(agents), Usage::default()));
    }
    // As in a game: a scattered fifteenth is due, in rounds of this size, and attributes are closures.
    for round in [1, 10, 1_000] {
        let usage = Usage { closures: true, round: Some(round), ..Usage::default() };
        case("scattered", round, &|case| against_boxed_loop(case, &Workload::targeted(15_000).thinned(15), usage));
    }
    case("templates", 5_000, &|case| against_boxed_loop(case, &Workload::random(1_000, 1, 5_000), Usage::default()));
}

fn against_both(case: &str, workload: &Workload, hard_coded: fn(&HardCoded<'_>, &mut [Decision])) {
    let rules = HardCoded::new(&workload.world);
    against(case, "hard-coded", LoadedRules::new(workload, Usage::default()), |out| hard_coded(&rules, out));
    against_boxed_loop(case, workload, Usage::default());
}

fn against_boxed_loop(case: &str, workload: &Workload, usage: Usage) {
    let rules = BoxedLoop::new(workload);
    against(case, "boxed-loop", LoadedRules::new(workload, usage), |out| rules.decide(out));
}

fn against(case: &str, name: &str, mut ours: LoadedRules<'_>, theirs: impl Fn(&mut [Decision])) {
    let expected = ours.decisions();
    let mut out = vec![Decision::NONE; expected.len()];
    theirs(&mut out);
    assert_agree(&expected, &out);
    compare(case, name, expected.len(), || ours.decide(), || theirs(black_box(&mut out)));
}

fn against_one_thread(case: &str, workload: &Workload) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("two threads can be started");
    let [mut two, mut one] =
        [true, false].map(|parallel| LoadedRules::new(workload, Usage { parallel, ..Usage::default() }));
    pool.install(|| {
        assert_eq!(two.decisions(), one.decisions());
        compare(case, "one-thread", workload.decisions(), || two.decide(), || one.decide());
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warband_and_the_baselines_choose_alike() {
        let workloads = [Workload::flat(1_000), Workload::targeted(1_000), Workload::wide(10_000)];
        for (index, workload) in workloads.iter().enumerate() {
            let ours = LoadedRules::new(workload, Usage::default()).decisions();
            let mut theirs = vec![Decision::NONE; ours.len()];
            BoxedLoop::new(workload).decide(&mut theirs);
            assert_agree(&ours, &theirs);
            if let Some(hard_coded) = [HardCoded::flat, HardCoded::targeted].get(index) {
                theirs.fill(Decision::NONE);
                hard_coded(&HardCoded::new(&workload.world), &mut theirs);
                assert_agree(&ours, &theirs);
            }
        }
    }
}
