use warband_expr::{Address, Expr, Key, Node, Program, Reads};

use super::term::{Inputs, Term};
use crate::consideration::Factor;
use crate::template::Template;
use crate::{Group, TemplateId};

/// A step's or an extra's place in the order that breaks ties. It is signed because vectors compare those faster.
pub(crate) type Rank = i32;

/// One template with one of its fetchers, its factors sorted by when and how they are computed.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) template: TemplateId,
    pub(crate) rank: Rank,
    pub(crate) priority: f32,
    /// The agent's cheap factors.
    pub(crate) agent: Vec<Term>,
    /// Every factor that is read before anything is fetched, starting with those of `agent`.
    pub(crate) before: Vec<Factor>,
    /// The target's cheap factors.
    pub(crate) target: Vec<Term>,
    /// The pair's cheap factors.
    pub(crate) pair: Vec<Term>,
    /// What is read last, for each candidate that can still win.
    pub(crate) late: Vec<Factor>,
    /// The attributes that `target` reads, if it knows the target by nothing else and nothing is late.
    pub(crate) attributes: Option<Vec<Address>>,
}

impl Step {
    pub(super) fn new(id: TemplateId, template: &Template, rank: Rank, inputs: &mut Inputs, program: &Program) -> Self {
        let is_early = |factor: &Factor| factor.group == Group::Agent || template.fetches.is_empty();
        let by_column = |factor: &&Factor| !factor.dear && (factor.group == Group::Agent || !is_early(factor));
        let cheap = |group| template.factors.iter().filter(by_column).filter(move |factor| factor.group == group);
        let [agent, target, pair] = [Group::Agent, Group::Target, Group::Pair]
            .map(|group| cheap(group).map(|factor| inputs.term(factor)).collect());
        let (before, mut late): (Vec<_>, Vec<_>) = template.factors.iter().cloned().partition(is_early);
        late.retain(|factor| factor.dear);
        let mut attributes = Vec::new();
        let only_attributes =
            cheap(Group::Target).all(|factor| list_attributes(factor.input, program, &mut attributes));
        let attributes = (only_attributes && late.is_empty()).then_some(attributes);
        Self { template: id, rank, priority: template.priority, agent, before, target, pair, late, attributes }
    }

    pub(crate) fn has_pair_terms_of(&self, other: &Self) -> bool {
        let factor = |term: &Term| (term.input, term.form);
        self.pair.iter().map(factor).eq(other.pair.iter().map(factor))
    }

    /// What is read after `agent` and before anything is fetched, for each agent that can still win.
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
