//! The operations that checked expressions are made of.

use smallvec::{SmallVec, smallvec};
use warband_core::{Entity, Name, Type};

use crate::{Address, Aggregate, Binary, Builtin, Expr, Fetch, Fight, Key, Unary};

/// One operation, with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A number or boolean, as the bits of an `f32`.
    Number(u32),
    /// A quoted name.
    Name(Entity),
    /// `self`.
    Agent,
    /// `it`: the member that an aggregate is looking at.
    It,
    /// The `it` of the aggregate around that one, which only a named expression can be given.
    OuterIt,
    /// A key of the context.
    Key(Key),
    /// A value of the running action, by name, if it is of this type.
    Local(Name, Type),
    /// Seconds since the first tick.
    Time,
    /// A number in `0..1`, keyed by the agent, the tick, this purpose and the operand.
    Roll(u64, Expr),
    /// An input of one id.
    Attribute(Address, Expr),
    /// An input of two ids.
    Relation(Address, Expr, Expr),
    /// Any other input.
    Input(Address, Box<[Expr]>),
    /// An operator on a number.
    Unary(Unary, Expr),
    /// An operator on two numbers.
    Binary(Binary, Expr, Expr),
    /// The distance between two positions. If either is an entity's and the game has footprints, it also holds the
    /// size of each end, and measures from edge to edge.
    Distance(Expr, Expr, Option<[Expr; 2]>),
    /// An operator on other types.
    Builtin(Builtin, Expr, Expr),
    /// The second operand if the first holds, the third if it does not, and missing if it is missing.
    If(Expr, Expr, Expr),
    /// The first operand, or the second if that is missing.
    Default(Expr, Expr),
    /// The operand for each context that a fetcher lists, combined.
    Aggregate(Aggregate, Box<Fetch>, Expr),
    /// Who would win a fight between two lists.
    Fight(Box<Fight>),
}

impl Node {
    /// The operands that are read in the node's own scope, which leaves out an aggregate's.
    pub fn operands(&self) -> SmallVec<[Expr; 3]> {
        let mut operands = SmallVec::new();
        if !matches!(self, Self::Aggregate(..) | Self::Fight(_)) {
            self.clone().map_operands(|operand| {
                operands.push(operand);
                operand
            });
        }
        operands
    }

    /// The [operands](Self::operands), with the expressions of its lists and those that it reads for their members.
    pub(crate) fn parts(&self) -> SmallVec<[Expr; 3]> {
        match self {
            Self::Aggregate(_, fetch, each) => fetch.operands().chain([*each]).collect(),
            Self::Fight(fight) => fight.lists().flat_map(Fetch::operands).chain(fight.inner()).collect(),
            _ => self.operands(),
        }
    }

    /// The same operation on other [operands](Self::operands).
    pub(crate) fn map_operands(mut self, mut map: impl FnMut(Expr) -> Expr) -> Self {
        let operands: SmallVec<[&mut Expr; 3]> = match &mut self {
            Self::Number(_) | Self::Name(_) | Self::Agent | Self::It | Self::Key(_) | Self::Local(..) => smallvec![],
            Self::OuterIt | Self::Time | Self::Aggregate(..) | Self::Fight(_) => smallvec![],
            Self::Roll(_, x) | Self::Attribute(_, x) | Self::Unary(_, x) => smallvec![x],
            Self::Relation(_, a, b)
            | Self::Binary(_, a, b)
            | Self::Distance(a, b, _)
            | Self::Builtin(_, a, b)
            | Self::Default(a, b) => smallvec![a, b],
            Self::If(test, then, otherwise) => smallvec![test, then, otherwise],
            Self::Input(_, args) => args.iter_mut().collect(),
        };
        operands.into_iter().for_each(|operand| *operand = map(*operand));
        self
    }
}
