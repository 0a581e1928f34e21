//! The checked facts, goals, steps and planning domains of a set of specs.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use warband_core::{Name, Tick};
use warband_expr::Expr;
use warband_goap::{ActionId, Budget, Domain, FactBound, FactId};
use warband_objects::ClaimList;
use warband_utility::{TemplateId, Templates};
use warband_world::{Channel, KindId};

use super::fact::{Fact, StepEffect};

/// A goal, by its place in the specs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct GoalId(pub u32);

#[derive(Default)]
pub(crate) struct GoalDefs {
    pub facts: Vec<Fact>,
    pub goals: Vec<CompiledGoal>,
    pub goal_ids: HashMap<Name, GoalId>,
    /// The considerations and fetchers of each goal.
    pub templates: Templates,
    /// By action. An action with no effects has an empty step.
    pub steps: Vec<CompiledStep>,
    /// The actions that the specs grant to anyone.
    pub granted: BTreeSet<TemplateId>,
    /// By kind.
    pub kinds: Vec<KindGoals>,
    /// The first domain has every step. There is one more for each other set of steps that a kind has.
    pub domains: Vec<StepDomain>,
    /// Whether any goal claims anything.
    pub has_claims: bool,
    pub budget: Budget,
    /// A hash of all that a saved request's meaning depends on.
    pub fingerprint: u64,
}

pub(crate) struct CompiledGoal {
    pub name: Name,
    pub channel: Channel,
    pub wants: warband_goap::Goal,
    /// The conditions of `wants`, [widened](Fact::widened) to admit values past a counter's limits.
    pub conditions: Vec<FactBound>,
    /// Each fact's expression, with this goal's aliases meaning its target.
    pub fact_exprs: Arc<[Option<Expr>]>,
    /// The inputs that stand for its target.
    pub aliases: Vec<u32>,
    /// One plus its `margin`. A rival must beat its score times this.
    pub margin_factor: f32,
    /// 0 if it is an expression.
    pub step_priority: f32,
    pub step_priority_expr: Option<Expr>,
    pub claims: ClaimList,
    pub grace: Tick,
    pub retry: Tick,
    pub factor: f32,
    pub boredom: Option<CompiledBoredom>,
    pub fallback: Vec<TemplateId>,
}

pub(crate) struct CompiledBoredom {
    pub after: Expr,
    pub per_task: Expr,
    pub recovery: Option<f32>,
}

#[derive(Clone, Default)]
pub(crate) struct CompiledStep {
    /// These include the room below a counter's limits that the step's additions need.
    pub preconditions: Vec<FactBound>,
    pub effects: Vec<(FactId, StepEffect)>,
    /// Its cost, if that is sampled from the world.
    pub cost: Option<Expr>,
}

/// What one kind can plan with.
#[derive(Clone, Default)]
pub(crate) struct KindGoals {
    /// Its own goals, in the order that breaks ties.
    pub goals: Vec<GoalId>,
    /// The channels of those goals.
    pub channels: Vec<Channel>,
    pub gets_bored: bool,
    /// The index of its domain in [`GoalDefs::domains`].
    pub domain_index: u32,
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
pub(crate) struct StepDomain {
    pub domain: Domain,
    /// By [`ActionId`].
    pub steps: Vec<TemplateId>,
    /// By goal, computed on first use. They are in pages, since one domain is used with few of all the goals.
    relevant: Vec<OnceLock<Box<RelevancePage>>>,
}

const PAGE: usize = 64;
type RelevancePage = [OnceLock<Box<GoalRelevance>>; PAGE];

impl StepDomain {
    pub(crate) fn new(domain: Domain, steps: Vec<TemplateId>, goals: usize) -> Self {
        Self { domain, steps, relevant: (0..goals.div_ceil(PAGE)).map(|_| OnceLock::new()).collect() }
    }
}

/// The facts and actions that can make a difference to a goal's plan.
pub(crate) struct GoalRelevance {
    pub facts: Vec<FactId>,
    pub actions: Vec<ActionId>,
    /// The same actions, as the engine numbers them.
    pub steps: Vec<TemplateId>,
    /// The counters in the world that they add to.
    pub counters: Vec<FactId>,
}

impl GoalId {
    #[inline]
    pub(crate) fn template(self) -> TemplateId {
        TemplateId(self.0)
    }
}

impl GoalDefs {
    /// The index of the domain that has every step.
    pub(crate) const FULL_DOMAIN: u32 = 0;

    #[inline]
    pub(crate) fn goal(&self, goal: GoalId) -> &CompiledGoal {
        &self.goals[goal.0 as usize]
    }

    #[inline]
    pub(crate) fn fact(&self, fact: FactId) -> &Fact {
        &self.facts[fact.0 as usize]
    }

    #[inline]
    pub(crate) fn step(&self, step: TemplateId) -> &CompiledStep {
        &self.steps[step.index()]
    }

    #[inline]
    pub(crate) fn kind(&self, kind: KindId) -> &KindGoals {
        &self.kinds[kind.index()]
    }

    #[inline]
    pub(crate) fn step_domain(&self, domain_index: u32) -> &StepDomain {
        &self.domains[domain_index as usize]
    }

    pub(crate) fn relevance(&self, domain_index: u32, goal: GoalId) -> &GoalRelevance {
        let StepDomain { domain, steps, relevant } = self.step_domain(domain_index);
        let page = relevant[goal.0 as usize / PAGE].get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        page[goal.0 as usize % PAGE].get_or_init(|| {
            let facts = domain.facts_that_matter(&self.goal(goal).wants);
            let relevant =
                |&action: &ActionId| domain.changed_by(action).any(|fact| facts.binary_search(&fact).is_ok());
            let actions: Vec<_> = domain.actions().filter(relevant).collect();
            let steps: Vec<_> = actions.iter().map(|action| steps[action.0 as usize]).collect();
            let counters: BTreeSet<_> = steps.iter().flat_map(|&step| self.counters(step)).collect();
            Box::new(GoalRelevance { facts, actions, steps, counters: counters.into_iter().collect() })
        })
    }

    /// Whether a step spends from a counter in the world, and gains something else there.
    pub(crate) fn is_purchase(&self, step: TemplateId) -> bool {
        let sensed = || self.step(step).effects.iter().filter(|&&(id, _)| self.fact(id).is_sensed);
        let spends = |(_, effect): &(FactId, StepEffect)| matches!(effect, StepEffect::Add(..=0));
        sensed().any(spends) && !sensed().all(spends)
    }

    /// How much a step takes from the counter of this name.
    pub(crate) fn spending(&self, step: TemplateId, counter: Name) -> f32 {
        match self.step(step).effects.iter().find(|&&(id, _)| self.fact(id).name == counter) {
            Some(&(_, StepEffect::Add(amount @ ..0))) => -(amount as f32),
            _ => 0.0,
        }
    }

    /// The counters in the world that a step adds to.
    pub(crate) fn counters(&self, step: TemplateId) -> impl Iterator<Item = FactId> {
        let adds = self.step(step).effects.iter().filter(|(_, effect)| matches!(effect, StepEffect::Add(_)));
        adds.map(|&(id, _)| id).filter(|&id| self.fact(id).is_sensed)
    }
}

impl CompiledStep {
    pub(crate) fn changes(&self, fact: FactId) -> bool {
        self.effects.iter().any(|&(changed, _)| changed == fact)
    }

    /// Every fact that it needs or changes.
    pub(crate) fn facts(&self) -> impl Iterator<Item = FactId> + '_ {
        self.preconditions.iter().map(|bound| bound.fact).chain(self.effects.iter().map(|&(fact, _)| fact))
    }
}
