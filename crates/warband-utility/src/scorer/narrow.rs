//! A window of only those agents of another that a step can still win for.

use warband_core::Entity;
use warband_expr::Contexts;

use super::lists::Window;
use super::standings::{Aligned, BLOCK, Products, Standings};
use crate::set::Step;

#[derive(Debug, Default)]
pub(super) struct Narrow {
    /// The places of those agents in the wider window.
    hopefuls: Aligned<u32, BLOCK>,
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
        let (mut agents, mut contexts) = (0, 0);
        for (index, (row, span)) in window.lists().enumerate() {
            let is_hopeful = usize::from(standings.yields_to(row, step.priority * products.0[row], step.rank));
            self.hopefuls.0[agents % BLOCK] = index as u32;
            (agents, contexts) = (agents + is_hopeful, contexts + is_hopeful * span.len());
        }
        match contexts {
            0 => Hope::None,
            _ if contexts * 3 >= window.len() * 2 => Hope::Most,
            _ => Hope::Some(self.copy(window, agents)),
        }
    }

    fn copy(&mut self, window: Window<'_>, count: usize) -> Window<'_> {
        self.rows.clear();
        self.agents.clear();
        self.ends.clear();
        self.contexts.clear();
        for index in self.hopefuls.0[..count].iter().map(|&index| index as usize) {
            let span = window.span(index);
            self.contexts.extend_from(window.contexts, window.first + span.start..window.first + span.end);
            self.rows.push(window.rows[index]);
            self.agents.push(window.agents[index]);
            self.ends.push(self.contexts.len() as u32);
        }
        Window { rows: &self.rows, agents: &self.agents, ends: &self.ends, contexts: &self.contexts, first: 0 }
    }
}
