mod step;
mod term;

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexSet;
use warband_core::math;
use warband_expr::{Fetch, Program};

pub(crate) use self::step::{Rank, Step};
use self::term::Inputs;
pub(crate) use self::term::{Form, Input, Term};
use crate::{TemplateId, Templates};

/// The most templates that are scored on one pass over a list.
pub(crate) const RUN_LENGTH: usize = 8;

/// The templates that a kind of agent chooses among, prepared for batch scoring.
#[derive(Clone, Debug)]
pub struct ActionSet {
    ids: Vec<TemplateId>,
    near_best: f32,
    /// What each rank stands for: a template, and whether it comes with a context.
    pub(crate) ranks: Arc<[(TemplateId, bool)]>,
    pub(crate) inputs: Vec<Input>,
    /// Templates with no fetcher and no dear factor, highest priority first. They set the score to beat.
    pub(crate) quick: Vec<Step>,
    /// The rest, highest priority first.
    pub(crate) runs: Vec<Run>,
    /// How many fetches are used by more than one run.
    pub(crate) shelves: usize,
}

/// Steps of one priority that have the same contexts.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub(crate) priority: f32,
    pub(crate) fetch: Option<Fetch>,
    /// Where its lists are kept, if another run needs them too.
    pub(crate) shelf: Option<usize>,
    /// Whether a later run needs them.
    pub(crate) keeps: bool,
    pub(crate) steps: Vec<Step>,
}

impl ActionSet {
    /// Prepares `ids`, of which the earlier wins a tie.
    ///
    /// `near_best` is 0..=1. At 0 the best is chosen. At 0.1 chance decides among those within 10% of the best, in
    /// proportion to their scores.
    pub fn new(templates: &Templates, program: &Program, ids: &[TemplateId], near_best: f32) -> Self {
        let (mut inputs, mut fetches) = (Inputs::default(), IndexSet::new());
        let (mut ranks, mut steps) = (Vec::new(), Vec::new());
        for &id in ids {
            let template = templates.get(id);
            let lists = template.fetches.iter().map(|fetch| Some(fetches.insert_full(fetch).0));
            for list in lists.chain(template.fetches.is_empty().then_some(None)) {
                steps.push((list, Step::new(id, template, ranks.len() as Rank, &mut inputs, program)));
                ranks.push((id, list.is_some()));
            }
        }
        steps.retain(|(_, step)| step.priority > 0.0);
        steps.sort_by_key(|(list, step)| (Reverse(step.priority.to_bits()), *list));
        let (quick, rest): (Vec<_>, _) =
            steps.into_iter().partition(|(list, step)| list.is_none() && step.early().is_empty());
        let (runs, shelves) = into_runs(rest, &fetches);
        let quick = quick.into_iter().map(|(_, step)| step).collect();
        let near_best = math::clamp(near_best, 0.0, 1.0);
        Self { ids: ids.to_vec(), near_best, ranks: ranks.into(), inputs: inputs.into_vec(), quick, runs, shelves }
    }

    /// Its templates, in the order given.
    pub fn templates(&self) -> &[TemplateId] {
        &self.ids
    }

    /// The share of the best score that a candidate needs to be in the draw, if there is one.
    #[inline]
    pub(crate) fn share_of_best(&self) -> Option<f32> {
        (self.near_best > 0.0).then_some(1.0 - self.near_best)
    }
}

/// Groups sorted steps into runs, and counts the shelves that they need.
fn into_runs(steps: Vec<(Option<usize>, Step)>, fetches: &IndexSet<&Fetch>) -> (Vec<Run>, usize) {
    let mut runs: Vec<Run> = Vec::new();
    let mut last_run = vec![None::<usize>; fetches.len()];
    let mut shelves = 0;
    for (list, step) in steps {
        let earlier = list.and_then(|list| last_run[list]);
        if let Some([run]) = earlier.map(|index| &mut runs[index..])
            && run.priority == step.priority
            && run.steps.len() < RUN_LENGTH
        {
            run.steps.push(step);
            continue;
        }
        let shelf = earlier.map(|earlier| {
            runs[earlier].keeps = true;
            *runs[earlier].shelf.get_or_insert_with(|| {
                shelves += 1;
                shelves - 1
            })
        });
        list.inspect(|&list| last_run[list] = Some(runs.len()));
        let fetch = list.map(|list| fetches[list].clone());
        runs.push(Run { priority: step.priority, fetch, shelf, keeps: false, steps: vec![step] });
    }
    (runs, shelves)
}
