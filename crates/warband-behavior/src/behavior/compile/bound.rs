//! Finds the conditions that only compare an agent's own number with a constant, which most do.

use warband_expr::{Binary, Expr, Node as Operation};

use super::BehaviorCompiler;
use crate::behavior::node::{BehaviorNode, Bound, Flow, Gate, GuardTest, Op};

impl BehaviorCompiler<'_> {
    pub(super) fn bound(&mut self, expr: Expr) -> Option<Bound> {
        let program = &self.rules.program;
        let Operation::Binary(operator, a, b) = *program.node(expr) else { return None };
        let own = |expr| match *program.node(expr) {
            Operation::Attribute(address, of) if address.source == 0 && *program.node(of) == Operation::Agent => {
                Some(address)
            }
            _ => None,
        };
        let constant = |expr| program.as_constant(expr).map(|value| value.number()).filter(|number| number.is_finite());
        let (address, least, most) = match (operator, own(a).zip(constant(b)), own(b).zip(constant(a))) {
            (Binary::Less, Some((own, limit)), _) => (own, f32::NEG_INFINITY, limit.next_down()),
            (Binary::Less, _, Some((own, limit))) => (own, limit.next_up(), f32::INFINITY),
            (Binary::LessOrEqual, Some((own, limit)), _) => (own, f32::NEG_INFINITY, limit),
            (Binary::LessOrEqual, _, Some((own, limit))) => (own, limit, f32::INFINITY),
            (Binary::Equal, Some((own, limit)), _) | (Binary::Equal, _, Some((own, limit))) => (own, limit, limit),
            _ => return None,
        };
        Some(Bound { column: self.columns.insert_full(address).0 as u32, least, most })
    }
}

/// Gives each node the first bound that it would ask about, where failing that fails the node.
pub(super) fn set_gates(nodes: &mut [BehaviorNode]) {
    for at in (0..nodes.len()).rev() {
        nodes[at].gate = match (nodes[at].tests.first(), &nodes[at].op) {
            (Some(GuardTest::Holds(condition)), _) => condition.bound.map(|bound| Gate { bound, memo: condition.memo }),
            (None, Op::Chain { go_on: Flow::Done, .. } | Op::Pass) if at + 1 < nodes[at].end => nodes[at + 1].gate,
            _ => None,
        };
    }
}
