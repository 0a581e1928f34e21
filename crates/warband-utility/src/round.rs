use warband_core::Entity;
use warband_expr::Context;

use crate::TemplateId;

/// The agents that decide together, with the exclusions and extra candidates of single agents. An agent's row is its
/// index in `agents`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Round<'a> {
    /// Who decides.
    pub agents: &'a [Entity],
    /// What may not be chosen, sorted by row.
    pub bars: &'a [Exclusion],
    /// Further candidates, sorted by row.
    pub extras: &'a [ExtraCandidate],
}

impl<'a> Round<'a> {
    /// These agents, with no bars and no extras.
    pub fn of(agents: &'a [Entity]) -> Self {
        Self { agents, ..Self::default() }
    }

    /// The bars of one row.
    pub(crate) fn bars_of(&self, row: usize) -> &'a [Exclusion] {
        let from = &self.bars[self.first_bar(row)..];
        &from[..from.iter().take_while(|bar| bar.row as usize == row).count()]
    }

    /// The index of the first bar whose row is `row` or later.
    pub(crate) fn first_bar(&self, row: usize) -> usize {
        self.bars.partition_point(|bar| (bar.row as usize) < row)
    }

    pub(crate) fn is_in_order(&self) -> bool {
        let fits = |last: Option<u32>| last.is_none_or(|row| (row as usize) < self.agents.len());
        (self.bars.is_sorted_by_key(|bar| bar.row) && fits(self.bars.last().map(|bar| bar.row)))
            && (self.extras.is_sorted_by_key(|extra| extra.row) && fits(self.extras.last().map(|extra| extra.row)))
    }

    /// The index of the first extra whose row is `row` or later.
    pub(crate) fn first_extra(&self, row: usize) -> usize {
        self.extras.partition_point(|extra| (extra.row as usize) < row)
    }
}

/// Something that one agent may not choose, as during a cooldown. It applies to extras too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exclusion {
    /// The agent's row.
    pub row: u32,
    /// The template.
    pub template: TemplateId,
    /// The one context that is barred, or `None` for all of them.
    pub context: Option<Context>,
}

impl Exclusion {
    /// Whether it rules out this action.
    #[inline]
    pub fn forbids(&self, template: TemplateId, context: &Context) -> bool {
        self.template == template && self.context.is_none_or(|barred| barred == *context)
    }
}

/// One more candidate for one agent, as from a SmartObject, an order or a plan. The template's fetchers are not run.
///
/// Ties go to the set's own templates, then to the earlier extra.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExtraCandidate {
    /// The agent's row.
    pub row: u32,
    /// The template, which need not be in the set.
    pub template: TemplateId,
    /// The priority to score it at, 0 or more.
    pub priority: f32,
    /// The context to score it with.
    pub context: Context,
}

/// The action that an agent chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChosenAction {
    /// Its template.
    pub template: TemplateId,
    /// Its score, which is above 0.
    pub score: f32,
    /// Its context.
    pub context: Context,
    /// Its place in the round's `extras`, if it is one of them.
    pub extra: Option<u32>,
}
