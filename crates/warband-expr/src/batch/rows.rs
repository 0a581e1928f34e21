use warband_core::Entity;

use crate::{Contexts, Key, Node, Scope};

/// Whether a lane has one value for each agent or for each context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Granularity {
    Agent,
    Context,
}

/// What a [`Batch`](crate::Batch) is evaluated for.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    pub(super) agents: &'a [Entity],
    layout: RowLayout<'a>,
}

#[derive(Clone, Copy, Debug)]
enum RowLayout<'a> {
    Agents,
    Targets,
    Pairs { ends: &'a [u32], contexts: &'a Contexts, first: usize },
}

impl<'a> Rows<'a> {
    /// A row for each agent, with no context.
    #[inline]
    pub fn of(agents: &'a [Entity]) -> Self {
        Self { agents, layout: RowLayout::Agents }
    }

    /// A row for each target, with no agent.
    #[inline]
    pub fn targets(targets: &'a [Entity]) -> Self {
        Self { agents: targets, layout: RowLayout::Targets }
    }

    /// A row for each context from `first` on. The rows of `agents[i]` end before `ends[i]`, where the next one's begin.
    ///
    /// # Panics
    /// If there is not one end for each agent, in order and within the contexts.
    #[inline]
    pub fn pairs(agents: &'a [Entity], ends: &'a [u32], contexts: &'a Contexts, first: usize) -> Self {
        let rows = Self { agents, layout: RowLayout::Pairs { ends, contexts, first } };
        assert!(agents.len() == ends.len() && first + rows.len() <= contexts.len(), "the ends do not fit the lists");
        rows
    }

    /// How many rows there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.len_at(self.granularity())
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub(super) fn granularity(&self) -> Granularity {
        if matches!(self.layout, RowLayout::Pairs { .. }) { Granularity::Context } else { Granularity::Agent }
    }

    #[inline]
    pub(super) fn len_at(&self, granularity: Granularity) -> usize {
        match granularity {
            Granularity::Agent => self.agents.len(),
            Granularity::Context => self.ends().last().map_or(0, |&end| end as usize),
        }
    }

    /// Whether `agents` holds the values of this node.
    #[inline]
    pub(super) fn agents_are(&self, node: &Node) -> bool {
        match self.layout {
            RowLayout::Targets => matches!(node, Node::Key(Key::Target)),
            _ => matches!(node, Node::Agent),
        }
    }

    #[inline]
    pub(super) fn ends(&self) -> &'a [u32] {
        if let RowLayout::Pairs { ends, .. } = self.layout { ends } else { &[] }
    }

    /// The target of each context.
    #[inline]
    pub(super) fn context_targets(&self) -> &'a [Entity] {
        match self.layout {
            RowLayout::Pairs { contexts, first, .. } => &contexts.targets()[first..][..self.len()],
            _ => &[],
        }
    }

    pub(super) fn scopes(self, granularity: Granularity) -> impl Iterator<Item = Scope<'a>> {
        let mut owner = 0;
        (0..self.len_at(granularity)).map(move |row| match (self.layout, granularity) {
            (RowLayout::Pairs { ends, contexts, first }, Granularity::Context) => {
                while ends[owner] as usize <= row {
                    owner += 1;
                }
                Scope::new(self.agents[owner], contexts.get(first + row))
            }
            (RowLayout::Targets, _) => Scope::new(Entity::NONE, self.agents[row].into()),
            _ => Scope::of(self.agents[row]),
        })
    }
}
