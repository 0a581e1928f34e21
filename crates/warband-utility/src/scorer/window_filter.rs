//! Filters a window down to the agents for which a variant can still win.

use warband_core::Entity;
use warband_expr::Contexts;

use super::best::{BestCandidates, Products, RowSet, TILE, bits};
use super::fetch::ContextWindow;
use crate::set::TemplateVariant;

#[derive(Debug, Default)]
pub(super) struct WindowFilter {
    /// The indices of the remaining agents in the unfiltered window.
    viable_rows: RowSet,
    rows: Vec<u32>,
    agents: Vec<Entity>,
    ends: Vec<u32>,
    contexts: Contexts,
}

/// How much of a window is left after filtering.
pub(super) enum FilteredWindow<'a> {
    None,
    /// So few contexts are left that scoring this copy is faster than sharing columns with the other variants.
    Some(ContextWindow<'a>),
    /// So many are left that it is faster to score the whole window.
    Most,
}

impl WindowFilter {
    pub(super) fn apply(
        &mut self,
        variant: &TemplateVariant,
        products: &Products,
        window: ContextWindow<'_>,
        best: &BestCandidates,
    ) -> FilteredWindow<'_> {
        let mut contexts = 0;
        for (tile, word) in self.viable_rows.0[..window.rows.len().div_ceil(TILE)].iter_mut().enumerate() {
            let mut viable_rows = 0;
            for (bit, (row, span)) in (0..TILE).zip(window.lists_from(tile * TILE)) {
                let is_viable = best.is_beaten_by(row, variant.priority * products.0[row], variant.rank);
                viable_rows |= u64::from(is_viable) << bit;
                contexts += usize::from(is_viable) * span.len();
            }
            *word = viable_rows;
        }
        match contexts {
            0 => FilteredWindow::None,
            _ if contexts * 3 >= window.len() * 2 => FilteredWindow::Most,
            _ => FilteredWindow::Some(self.copy(window)),
        }
    }

    fn copy(&mut self, window: ContextWindow<'_>) -> ContextWindow<'_> {
        self.rows.clear();
        self.agents.clear();
        self.ends.clear();
        self.contexts.clear();
        let tiles = self.viable_rows.0[..window.rows.len().div_ceil(TILE)].iter().enumerate();
        for index in tiles.flat_map(|(tile, &word)| bits(word).map(move |bit| tile * TILE + bit)) {
            let span = window.span(index);
            self.contexts.extend_from(window.contexts, window.first + span.start..window.first + span.end);
            self.rows.push(window.rows[index]);
            self.agents.push(window.agents[index]);
            self.ends.push(self.contexts.len() as u32);
        }
        ContextWindow { rows: &self.rows, agents: &self.agents, ends: &self.ends, contexts: &self.contexts, first: 0 }
    }
}
