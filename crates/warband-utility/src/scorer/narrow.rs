//! A window of only those agents of another that a step can still win for.

use warband_core::Entity;
use warband_expr::Contexts;

use super::lists::Window;
use super::standings::{Products, RowSet, Standings, TILE, bits};
use crate::set::Step;

#[derive(Debug, Default)]
pub(super) struct Narrow {
    /// The places of those agents in the wider window.
    hopefuls: RowSet,
    rows: Vec<u32>,
    agents: Vec<Entity>,
    ends: Vec<u32>,
    contexts: Contexts,
}

/// How much of a window a step can still win for.
pub(super) enum Hope<'a> {
    None,
    /// So little that it is faster to score this copy than to share lanes with the other steps.
    Some(Window<'a>),
    Most,
}

impl Narrow {
    pub(super) fn hope(
        &mut self,
        step: &Step,
        products: &Products,
        window: Window<'_>,
        standings: &Standings,
    ) -> Hope<'_> {
        let mut contexts = 0;
        for (tile, word) in self.hopefuls.0[..window.rows.len().div_ceil(TILE)].iter_mut().enumerate() {
            let mut hopefuls = 0;
            for (bit, (row, span)) in (0..TILE).zip(window.lists_from(tile * TILE)) {
                let is_hopeful = standings.yields_to(row, step.priority * products.0[row], step.rank);
                hopefuls |= u64::from(is_hopeful) << bit;
                contexts += usize::from(is_hopeful) * span.len();
            }
            *word = hopefuls;
        }
        match contexts {
            0 => Hope::None,
            _ if contexts * 3 >= window.len() * 2 => Hope::Most,
            _ => Hope::Some(self.copy(window)),
        }
    }

    fn copy(&mut self, window: Window<'_>) -> Window<'_> {
        self.rows.clear();
        self.agents.clear();
        self.ends.clear();
        self.contexts.clear();
        let tiles = self.hopefuls.0[..window.rows.len().div_ceil(TILE)].iter().enumerate();
        for index in tiles.flat_map(|(tile, &word)| bits(word).map(move |bit| tile * TILE + bit)) {
            let span = window.span(index);
            self.contexts.extend_from(window.contexts, window.first + span.start..window.first + span.end);
            self.rows.push(window.rows[index]);
            self.agents.push(window.agents[index]);
            self.ends.push(self.contexts.len() as u32);
        }
        Window { rows: &self.rows, agents: &self.agents, ends: &self.ends, contexts: &self.contexts, first: 0 }
    }
}
