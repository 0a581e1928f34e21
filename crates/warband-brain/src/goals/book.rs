//! The checked facts, goals, steps and planning domains of a set of specs.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use warband_world::{Channel, KindId};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use warband_core::{Name, Tick};
use warband_expr::Expr;
use warband_goap::{ActionId, Budget, Domain, FactBound, FactId};
use warband_utility::{TemplateId, Templates};

use super::fact::{Change, Fact};

/// A goal, by its place in the specs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct GoalId(pub u32);

#[derive(Default)]
pub(super) struct Book {
    pub facts: Vec<Fact>,
    pub goals: Vec<Goal>,
    pub goal_ids: HashMap<Name, GoalId>,
    /// How each goal is scored.
    pub templates: Templates,
    /// By action. One with no effects has an empty step.
    pub steps: Vec<Step>,
    /// The actions that the specs grant to anyone.
    pub granted: BTreeSet<TemplateId>,
    /// By kind.
    pub kinds: Vec<Repertoire>,
    /// One with every step, and then one for each other set of steps that a kind has.
    pub fields: Vec<Field>,
    pub budget: Budget,
    /// A hash of all that a saved request's meaning depends on.
    pub fingerprint: u64,
}

pub(super) struct Goal {
    pub name: Name,
    pub channel: Channel,
    pub wants: warband_goap::Goal,
    /// `wants`, [opened](Fact::opened).
    pub conditions: Vec<FactBound>,
    /// Each fact's expression, with this goal's aliases meaning its target.
    pub senses: Arc<[Option<Expr>]>,
    /// The inputs that stand for its target.
    pub aliases: Vec<u32>,
    /// What its score is multiplied by for a rival to beat.
    pub hold: f32,
    pub step_priority: f32,
    pub grace: Tick,
    pub retry: Tick,
    pub factor: f32,
    pub boredom: Option<Boredom>,
    pub fallback: Vec<TemplateId>,
}

pub(super) struct Boredom {
    pub after: Expr,
    pub per_task: Expr,
    pub recovery: Option<f32>,
}

#[derive(Clone, Default)]
pub(super) struct Step {
    /// With the room that its additions need.
    pub preconditions: Vec<FactBound>,
    pub effects: Vec<(FactId, Change)>,
    /// Its cost, if that is sampled from the world.
    pub cost: Option<Expr>,
}

/// What one kind can plan with.
#[derive(Clone, Default)]
pub(super) struct Repertoire {
    /// Its own goals, in the order that breaks ties.
    pub goals: Vec<GoalId>,
    /// The channels of those goals.
    pub channels: Vec<Channel>,
    pub gets_bored: bool,
    /// Its place in [`Book::fields`].
    pub field: u32,
    /// The steps that it always has, in order.
    pub own: Vec<TemplateId>,
    /// The steps that objects may advertise to it without being carried, in order.
    pub standing: Vec<TemplateId>,
    /// The steps that orders may offer it, in order.
    pub lent: Vec<TemplateId>,
    /// What it advertises to others, in order.
    pub advertises: Vec<TemplateId>,
}

/// A planning domain, which has every fact.
pub(super) struct Field {
    pub domain: Domain,
    /// By [`ActionId`].
    pub steps: Vec<TemplateId>,
    /// By goal, worked out on first use. They are in pages, since a field meets few of the goals of many kinds.
    matters: Vec<OnceLock<Box<Page>>>,
}

const PAGE: usize = 64;
type Page = [OnceLock<Box<Matter>>; PAGE];

impl Field {
    pub(super) fn new(domain: Domain, steps: Vec<TemplateId>, goals: usize) -> Self {
        Self { domain, steps, matters: (0..goals.div_ceil(PAGE)).map(|_| OnceLock::new()).collect() }
    }
}

/// All that can make a difference to a goal's plan.
pub(super) struct Matter {
    pub facts: Vec<FactId>,
    pub actions: Vec<ActionId>,
    /// The same actions, as the engine numbers them.
    pub steps: Vec<TemplateId>,
    /// The counters in the world that they add to.
    pub counters: Vec<FactId>,
}

impl GoalId {
    #[inline]
    pub(super) fn template(self) -> TemplateId {
        TemplateId(self.0)
    }
}

impl Book {
    /// The field that has every step.
    pub(super) const WHOLE: u32 = 0;

    #[inline]
    pub(super) fn goal(&self, goal: GoalId) -> &Goal {
        &self.goals[goal.0 as usize]
    }

    #[inline]
    pub(super) fn fact(&self, fact: FactId) -> &Fact {
        &self.facts[fact.0 as usize]
    }

    #[inline]
    pub(super) fn step(&self, step: TemplateId) -> &Step {
        &self.steps[step.index()]
    }

    #[inline]
    pub(super) fn kind(&self, kind: KindId) -> &Repertoire {
        &self.kinds[kind.index()]
    }

    #[inline]
    pub(super) fn field(&self, field: u32) -> &Field {
        &self.fields[field as usize]
    }

    pub(super) fn matter(&self, field: u32, goal: GoalId) -> &Matter {
        let Field { domain, steps, matters } = self.field(field);
        let page = matters[goal.0 as usize / PAGE].get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        page[goal.0 as usize % PAGE].get_or_init(|| {
            let facts = domain.facts_that_matter(&self.goal(goal).wants);
            let matters = |&action: &ActionId| domain.changed_by(action).any(|fact| facts.binary_search(&fact).is_ok());
            let actions: Vec<_> = domain.actions().filter(matters).collect();
            let steps: Vec<_> = actions.iter().map(|action| steps[action.0 as usize]).collect();
            let counters: BTreeSet<_> = steps.iter().flat_map(|&step| self.counters(step)).collect();
            Box::new(Matter { facts, actions, steps, counters: counters.into_iter().collect() })
        })
    }

    /// The counters in the world that a step adds to.
    pub(super) fn counters(&self, step: TemplateId) -> impl Iterator<Item = FactId> {
        let adds = self.step(step).effects.iter().filter(|(_, change)| matches!(change, Change::Add(_)));
        adds.map(|&(id, _)| id).filter(|&id| self.fact(id).is_sensed)
    }
}

impl Step {
    pub(super) fn changes(&self, fact: FactId) -> bool {
        self.effects.iter().any(|&(changed, _)| changed == fact)
    }

    /// Every fact that it needs or changes.
    pub(super) fn facts(&self) -> impl Iterator<Item = FactId> + '_ {
        self.preconditions.iter().map(|bound| bound.fact).chain(self.effects.iter().map(|&(fact, _)| fact))
    }
}
