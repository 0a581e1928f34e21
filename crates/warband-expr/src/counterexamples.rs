//! Which members of a list make a condition come out as it does.

use hashbrown::HashSet;
use warband_core::Entity;

use crate::{Aggregate, Binary, Expr, Node, Reader, Scope, Unary};

impl Reader<'_> {
    /// Who keeps a condition from being `wanted`: those for whom an `all` in it is false, or a negated `any` is true.
    pub fn counterexamples(&self, condition: Expr, wanted: bool, scope: &Scope<'_>) -> Vec<Entity> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut rest = vec![(condition, wanted)];
        while let Some((expr, wanted)) = rest.pop() {
            let unwanted = if wanted { 0.0 } else { 1.0 };
            if !seen.insert((expr, wanted)) {
                continue;
            }
            let is_unwanted = || self.number(expr, scope) == unwanted;
            match *self.program.node(expr) {
                Node::Unary(Unary::Not, inner) => rest.push((inner, !wanted)),
                Node::Unary(Unary::Count, inner) => rest.push((inner, wanted)),
                Node::Binary(Binary::And | Binary::Or, a, b) if is_unwanted() => {
                    rest.extend([(b, wanted), (a, wanted)])
                }
                Node::Aggregate(kind, ref fetch, each)
                    if kind == if wanted { Aggregate::All } else { Aggregate::Any } =>
                {
                    found.extend(Aggregate::members_giving(unwanted, fetch, each, self, scope));
                }
                _ => {}
            }
        }
        let mut listed = HashSet::new();
        found.retain(|&member| listed.insert(member));
        found
    }
}
