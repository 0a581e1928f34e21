//! The agents of a window that a step can still win for.

use std::ops::Range;

use warband_core::Entity;
use warband_expr::Contexts;

use super::best::Contender;
use super::lists::Window;
use super::standings::{Aligned, BLOCK, Products, RowSet, Standings};
use super::vectors::hopefuls;
use crate::set::Step;

#[derive(Debug, Default)]
pub(super) struct Contenders {
    /// Where the contexts of each row of the block are in the window.
    spans: Aligned<[u32; 2], BLOCK>,
    /// The stretch of the block that the window's agents are in.
    rows: Range<usize>,
    listed: Aligned<Contender, BLOCK>,
}

impl Contenders {
    pub(super) fn start(&mut self, window: Window<'_>) {
        let mut start = 0;
        for (&row, &end) in window.rows.iter().zip(window.ends) {
            self.spans.0[row as usize % BLOCK] = [start, end];
            start = end;
        }
        self.rows = window.rows[0] as usize..window.rows[window.rows.len() - 1] as usize + 1;
    }

    /// Their rows. Bars only rise, so each of them was fetched for.
    pub(super) fn rows(&self, step: &Step, products: &Products, standings: &Standings) -> RowSet {
        hopefuls(step, products, self.rows.clone(), standings)
    }

    /// The contenders in these rows, and how many contexts they have.
    pub(super) fn list(&mut self, rows: RowSet) -> (&mut [Contender], usize) {
        let (mut count, mut contexts) = (0, 0);
        rows.for_each(|row| {
            let [start, end] = self.spans.0[row % BLOCK];
            self.listed.0[count % BLOCK] = Contender { row: row as u32, start, end };
            (count, contexts) = (count + 1, contexts + (end - start));
        });
        (&mut self.listed.0[..count], contexts as usize)
    }
}

/// A window of only the contenders of another.
#[derive(Debug, Default)]
pub(super) struct Narrow {
    rows: Vec<u32>,
    agents: Vec<Entity>,
    ends: Vec<u32>,
    contexts: Contexts,
}

impl Narrow {
    /// Copies the contenders' contexts, and points the contenders at the copies.
    pub(super) fn copy(&mut self, agents: &[Entity], window: Window<'_>, contenders: &mut [Contender]) -> Window<'_> {
        self.rows.clear();
        self.agents.clear();
        self.ends.clear();
        self.contexts.clear();
        for contender in contenders {
            let [from, to] = [contender.start, contender.end].map(|at| window.first + at as usize);
            contender.start = self.contexts.len() as u32;
            self.contexts.extend_from(window.contexts, from..to);
            contender.end = self.contexts.len() as u32;
            self.rows.push(contender.row);
            self.agents.push(agents[contender.row as usize]);
            self.ends.push(contender.end);
        }
        Window { rows: &self.rows, agents: &self.agents, ends: &self.ends, contexts: &self.contexts, first: 0 }
    }
}
