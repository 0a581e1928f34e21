use hashbrown::HashMap;
use warband_core::Entity;

use crate::{Batch, Binary, Expr, Node, Reader, Reads, Rows, Scope};

/// How many results are kept before all are dropped, which bounds the memory.
const RESULTS_KEPT: usize = 1 << 13;

/// Reads numbers one at a time, and remembers their [expensive](crate::Program::is_expensive) parts.
///
/// So `count(enemies) > 0` and `count(enemies) > 3` count once for an agent, and `count(target.guards)` once for a
/// target, whoever asks. [Clear](Self::clear) it when the reader changes.
#[derive(Debug, Default)]
pub struct Memo {
    results: HashMap<(Expr, Entity, Entity), f32>,
    batch: Batch,
    agents: Vec<Entity>,
}

impl Memo {
    /// Forgets everything.
    #[inline]
    pub fn clear(&mut self) {
        self.results.clear();
    }

    /// The same as [`Reader::number`].
    #[inline]
    pub fn number(&mut self, reader: &Reader<'_>, expr: Expr, scope: &Scope<'_>) -> f32 {
        if reader.program.is_expensive(expr) {
            self.expensive_number(reader, expr, scope)
        } else {
            reader.number(expr, scope)
        }
    }

    /// Prepares for an expression to be read for each of these agents, by computing its aggregates for them together.
    pub fn read_ahead(&mut self, reader: &Reader<'_>, expr: Expr, agents: &(impl Iterator<Item = Entity> + Clone)) {
        match *reader.program.node(expr) {
            _ if reader.program.size(expr).aggregates == 0 => {}
            Node::Unary(_, first) | Node::Binary(Binary::And | Binary::Or, first, _) => {
                self.read_ahead(reader, first, agents);
            }
            Node::Binary(_, a, b) => [a, b].into_iter().for_each(|operand| self.read_ahead(reader, operand, agents)),
            _ if reader.program.reads(expr) == Reads::AGENT => {
                if self.results.len() >= RESULTS_KEPT {
                    self.clear();
                }
                let key = |agent| (expr, agent, Entity::NONE);
                self.agents.clear();
                self.agents.extend(agents.clone().filter(|&agent| !self.results.contains_key(&key(agent))));
                if !self.agents.is_empty() {
                    let mut evaluation = self.batch.over(reader, Rows::of(&self.agents));
                    let numbers = evaluation.numbers(expr).iter().copied();
                    self.results.extend(self.agents.iter().copied().map(key).zip(numbers));
                }
            }
            _ => {}
        }
    }

    fn expensive_number(&mut self, reader: &Reader<'_>, expr: Expr, scope: &Scope<'_>) -> f32 {
        let reads = reader.program.reads(expr);
        match *reader.program.node(expr) {
            Node::Unary(operator, x) => operator.apply(self.number(reader, x, scope)),
            Node::Binary(operator, a, b) => {
                operator.apply_lazily(self.number(reader, a, scope), || self.number(reader, b, scope))
            }
            _ if reads.any(Reads::OTHER_KEYS | Reads::LOCALS | Reads::IT | Reads::OUTER_IT) => {
                reader.number(expr, scope)
            }
            _ => {
                if self.results.len() >= RESULTS_KEPT {
                    self.clear();
                }
                let read = |what, entity| if reads.any(what) { entity } else { Entity::NONE };
                let key = (expr, read(Reads::AGENT, scope.agent), read(Reads::TARGET, scope.context.target));
                *self.results.entry(key).or_insert_with(|| reader.number(expr, scope))
            }
        }
    }
}
