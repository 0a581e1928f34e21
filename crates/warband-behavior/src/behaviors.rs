//! The compiled body of every action.

use indexmap::IndexSet;
use warband_core::Problems;
use warband_expr::{Address, Names};
use warband_utility::TemplateId;
use warband_world::Rules;

use crate::{Body, BodyDef};

/// What each action runs. All agents share it.
#[derive(Default)]
pub struct Behaviors {
    /// By [`TemplateId`].
    bodies: Vec<Body>,
    columns: IndexSet<Address>,
}

impl Behaviors {
    /// Checks the body of the next action. One that has none gets an empty body.
    pub fn add(
        &mut self,
        def: Option<&BodyDef>,
        names: Names<'_>,
        rules: &mut Rules,
        problems: &mut Problems,
    ) -> &Body {
        let body = def.map(|def| crate::body::compile(def, names, rules, &mut self.columns, problems));
        self.bodies.push(body.unwrap_or_default());
        &self.bodies[self.bodies.len() - 1]
    }

    /// What an action runs.
    #[inline]
    pub fn body(&self, action: TemplateId) -> &Body {
        &self.bodies[action.index()]
    }

    /// Every body, in order of action.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The game's attributes that bodies read straight from their columns.
    pub fn columns(&self) -> impl Iterator<Item = Address> {
        self.columns.iter().copied()
    }
}
