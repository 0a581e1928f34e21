use hashbrown::HashMap;
use warband_core::Entity;

use crate::{Expr, Node, Reader, Reads, Scope};

/// How many results are kept before all are dropped, which bounds the memory.
const RESULTS_KEPT: usize = 1 << 13;

/// Reads numbers one at a time, and remembers their [expensive](crate::Program::is_expensive) parts.
///
/// So `count(enemies) > 0` and `count(enemies) > 3` count once for an agent, and `count(target.guards)` once for a
/// target, whoever asks. [Clear](Self::clear) it when the reader changes.
#[derive(Debug, Default)]
pub struct Memo(HashMap<(Expr, Entity, Entity), f32>);

impl Memo {
    /// Forgets everything.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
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
                if self.0.len() >= RESULTS_KEPT {
                    self.clear();
                }
                let read = |what, entity| if reads.any(what) { entity } else { Entity::NONE };
                let key = (expr, read(Reads::AGENT, scope.agent), read(Reads::TARGET, scope.context.target));
                *self.0.entry(key).or_insert_with(|| reader.number(expr, scope))
            }
        }
    }
}
