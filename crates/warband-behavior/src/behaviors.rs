//! The compiled behaviour of every action.

use indexmap::IndexSet;
use warband_core::Problems;
use warband_expr::{Address, Names};
use warband_utility::TemplateId;
use warband_world::Rules;

use crate::{Behavior, BodyDef};

/// What each action runs. All agents share it.
#[derive(Default)]
pub struct Behaviors {
    /// By [`TemplateId`].
    behaviors: Vec<Behavior>,
    columns: IndexSet<Address>,
    has_waits: bool,
    has_trees: bool,
}

impl Behaviors {
    /// Checks the behaviour of the next action. One that has none gets an empty behaviour.
    pub fn add(
        &mut self,
        def: Option<&BodyDef>,
        names: Names<'_>,
        rules: &mut Rules,
        problems: &mut Problems,
    ) -> &Behavior {
        let behavior = def.map(|def| crate::behavior::compile(def, names, rules, &mut self.columns, problems));
        self.has_waits |= behavior.as_ref().is_some_and(|behavior| !behavior.waits.is_empty());
        self.has_trees |= behavior.as_ref().is_some_and(|it| it.nodes.len() > 1 || it.has_questions());
        self.behaviors.push(behavior.unwrap_or_default());
        &self.behaviors[self.behaviors.len() - 1]
    }

    /// What an action runs.
    #[inline]
    pub fn get(&self, action: TemplateId) -> &Behavior {
        &self.behaviors[action.index()]
    }

    /// Whether any has a `wait` with a duration.
    #[inline]
    pub fn has_waits(&self) -> bool {
        self.has_waits
    }

    /// Whether any is more than a plain call, so that a [`SteadyRun`](crate::SteadyRun) is worth keeping.
    #[inline]
    pub fn has_trees(&self) -> bool {
        self.has_trees
    }

    /// How deep the nodes of the deepest behaviour nest.
    pub fn depth(&self) -> usize {
        let depths = self.behaviors.iter().flat_map(|behavior| {
            behavior.nodes.iter().enumerate().scan(Vec::new(), |ends_of_ancestors, (at, node)| {
                ends_of_ancestors.retain(|&end| end > at);
                ends_of_ancestors.push(node.end);
                Some(ends_of_ancestors.len())
            })
        });
        depths.max().unwrap_or(0)
    }

    /// Every behaviour, in order of action.
    pub fn all(&self) -> &[Behavior] {
        &self.behaviors
    }

    /// The game's attributes that behaviours read straight from their columns.
    pub fn columns(&self) -> impl Iterator<Item = Address> {
        self.columns.iter().copied()
    }
}
