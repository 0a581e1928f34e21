use warband_expr::{Address, Expr, Key, Node, Program, Reads};

use super::term::{ColumnTerm, DistinctColumns};
use crate::consideration::Factor;
use crate::template::CompiledTemplate;
use crate::{Group, TemplateId};

/// A variant's or an extra's position in the order that breaks ties. It is signed because SIMD compares signed integers
/// faster.
pub(crate) type Rank = i32;

/// One template paired with one of its fetchers. Its factors are sorted by when and how they are computed.
#[derive(Clone, Debug)]
pub(crate) struct TemplateVariant {
    pub(crate) template: TemplateId,
    pub(crate) rank: Rank,
    pub(crate) priority: f32,
    /// The agent's cheap factors.
    pub(crate) agent: Vec<ColumnTerm>,
    /// Every factor that is read before anything is fetched, starting with those of `agent`.
    pub(crate) before: Vec<Factor>,
    /// The target's cheap factors.
    pub(crate) target: Vec<ColumnTerm>,
    /// The pair's cheap factors.
    pub(crate) pair: Vec<ColumnTerm>,
    /// The expensive factors that read the context. They are read last, for each candidate that can still win.
    pub(crate) late: Vec<Factor>,
    /// The attributes that `target` reads, if a target table can serve this variant: `target` must use the context in
    /// no other way, and `late` must be empty.
    pub(crate) attributes: Option<Vec<Address>>,
}

impl TemplateVariant {
    pub(super) fn new(
        id: TemplateId,
        template: &CompiledTemplate,
        rank: Rank,
        inputs: &mut DistinctColumns,
        program: &Program,
    ) -> Self {
        let is_early = |factor: &Factor| factor.group == Group::Agent || template.fetches.is_empty();
        let by_column = |factor: &&Factor| !factor.expensive && (factor.group == Group::Agent || !is_early(factor));
        let cheap = |group| template.factors.iter().filter(by_column).filter(move |factor| factor.group == group);
        let [agent, target, pair] = [Group::Agent, Group::Target, Group::Pair]
            .map(|group| cheap(group).map(|factor| inputs.term(factor)).collect());
        let (before, mut late): (Vec<_>, Vec<_>) = template.factors.iter().cloned().partition(is_early);
        late.retain(|factor| factor.expensive);
        let mut attributes = Vec::new();
        let only_attributes =
            cheap(Group::Target).all(|factor| list_attributes(factor.input, program, &mut attributes));
        let attributes = (only_attributes && late.is_empty()).then_some(attributes);
        Self { template: id, rank, priority: template.priority, agent, before, target, pair, late, attributes }
    }

    pub(crate) fn has_pair_terms_of(&self, other: &Self) -> bool {
        let factor = |term: &ColumnTerm| (term.input, term.form);
        self.pair.iter().map(factor).eq(other.pair.iter().map(factor))
    }

    /// The factors that are read after `agent` and before anything is fetched, for each agent that can still win.
    #[inline]
    pub(crate) fn early(&self) -> &[Factor] {
        &self.before[self.agent.len()..]
    }
}

/// Adds the attributes of the target that `expr` reads, and tells whether it uses the context in no other way.
fn list_attributes(expr: Expr, program: &Program, found: &mut Vec<Address>) -> bool {
    match *program.node(expr) {
        _ if program.reads(expr) == Reads::NOTHING => true,
        Node::Attribute(address, of) => {
            found.push(address);
            *program.node(of) == Node::Key(Key::Target)
        }
        Node::Key(_) => false,
        ref node => node.operands().into_iter().all(|operand| list_attributes(operand, program, found)),
    }
}
