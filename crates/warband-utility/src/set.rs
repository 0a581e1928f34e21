mod term;
mod variant;

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexSet;
use warband_core::math;
use warband_expr::{Fetch, Program};

use self::term::DistinctColumns;
pub(crate) use self::term::{ColumnTerm, InputColumn, TermFormula};
pub(crate) use self::variant::{Rank, TemplateVariant};
use crate::{TemplateId, Templates};

/// The most variants that are scored in one pass over a list of contexts.
pub(crate) const MAX_GROUP_LEN: usize = 8;

/// The templates that a kind of agent chooses among, prepared for batch scoring.
#[derive(Clone, Debug)]
pub struct ActionSet {
    ids: Vec<TemplateId>,
    near_best: f32,
    /// What each rank stands for: a template, and whether it comes with a context.
    pub(crate) ranks: Arc<[(TemplateId, bool)]>,
    pub(crate) inputs: Vec<InputColumn>,
    /// Templates with no fetcher and no expensive factor, highest priority first. They set the score to beat.
    pub(crate) quick: Vec<TemplateVariant>,
    /// The rest, highest priority first.
    pub(crate) groups: Vec<FetchGroup>,
    /// How many fetchers are used by more than one group, and so have their results cached.
    pub(crate) cache_slots: usize,
}

/// Variants with the same priority and the same fetcher, which are scored over one list of contexts.
#[derive(Clone, Debug)]
pub(crate) struct FetchGroup {
    pub(crate) priority: f32,
    pub(crate) fetch: Option<Fetch>,
    /// Its slot in the fetch cache, if another group has the same fetcher.
    pub(crate) cache_slot: Option<usize>,
    pub(crate) variants: Vec<TemplateVariant>,
}

impl ActionSet {
    /// Prepares `ids`, of which the earlier wins a tie.
    ///
    /// `near_best` is 0..=1. At 0 the best is chosen. At 0.1 chance decides among those within 10% of the best, in
    /// proportion to their scores.
    pub fn new(templates: &Templates, program: &Program, ids: &[TemplateId], near_best: f32) -> Self {
        let mut inputs = DistinctColumns::default();
        let mut fetches = IndexSet::new();
        let mut ranks = Vec::new();
        let mut variants = Vec::new();
        for &id in ids {
            let template = templates.get(id);
            let lists = template.fetches.iter().map(|fetch| Some(fetches.insert_full(fetch).0));
            for list in lists.chain(template.fetches.is_empty().then_some(None)) {
                variants.push((list, TemplateVariant::new(id, template, ranks.len() as Rank, &mut inputs, program)));
                ranks.push((id, list.is_some()));
            }
        }
        variants.retain(|(_, variant)| variant.priority > 0.0);
        variants.sort_by_key(|(list, variant)| (Reverse(variant.priority.to_bits()), *list));
        let (quick, rest): (Vec<_>, _) =
            variants.into_iter().partition(|(list, variant)| list.is_none() && variant.early().is_empty());
        let (groups, cache_slots) = into_groups(rest, &fetches);
        let quick = quick.into_iter().map(|(_, variant)| variant).collect();
        let near_best = math::clamp(near_best, 0.0, 1.0);
        Self {
            ids: ids.to_vec(),
            near_best,
            ranks: ranks.into(),
            inputs: inputs.into_vec(),
            quick,
            groups,
            cache_slots,
        }
    }

    /// Its templates, in the order given.
    pub fn templates(&self) -> &[TemplateId] {
        &self.ids
    }

    /// The fraction of the best score that a candidate needs to take part in the weighted random choice, or `None` if
    /// the best always wins.
    #[inline]
    pub(crate) fn share_of_best(&self) -> Option<f32> {
        (self.near_best > 0.0).then_some(1.0 - self.near_best)
    }
}

/// Gathers sorted variants into fetch groups, and counts the cache slots that they need.
fn into_groups(
    variants: Vec<(Option<usize>, TemplateVariant)>,
    fetches: &IndexSet<&Fetch>,
) -> (Vec<FetchGroup>, usize) {
    let mut groups: Vec<FetchGroup> = Vec::new();
    let mut last_group = vec![None::<usize>; fetches.len()];
    let mut cache_slots = 0;
    for (list, variant) in variants {
        let earlier = list.and_then(|list| last_group[list]);
        if let Some([group]) = earlier.map(|index| &mut groups[index..])
            && group.priority == variant.priority
            && group.variants.len() < MAX_GROUP_LEN
        {
            group.variants.push(variant);
            continue;
        }
        let cache_slot = earlier.map(|earlier| {
            *groups[earlier].cache_slot.get_or_insert_with(|| {
                cache_slots += 1;
                cache_slots - 1
            })
        });
        list.inspect(|&list| last_group[list] = Some(groups.len()));
        let fetch = list.map(|list| fetches[list].clone());
        groups.push(FetchGroup { priority: variant.priority, fetch, cache_slot, variants: vec![variant] });
    }
    (groups, cache_slots)
}
