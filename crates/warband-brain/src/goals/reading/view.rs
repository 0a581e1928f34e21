//! What one agent can tell of its goals by reading the world.

use smallvec::SmallVec;
use warband_core::{Entity, Slot, math};
use warband_expr::{Context, Contexts, Scope};
use warband_goap::FactId;
use warband_objects::{Adverts, Claims, Want};
use warband_utility::TemplateId;
use warband_world::{Entities, Offers, SystemId, WorldReader};

use super::inputs::{GoalInputs, SupposedInputs};
use crate::goals::definitions::{FactValues, GoalDefs, GoalId, KindGoals};
use crate::goals::state::{Agendas, PendingEffects, Pursuit, Task};

/// The other systems that decide which steps an agent can take.
#[derive(Clone, Copy)]
pub struct StepSources<'a> {
    /// Offers the steps of SmartObjects.
    pub adverts: &'a Adverts,
    /// Rules out the steps whose claims cannot be had.
    pub claims: &'a Claims,
    /// All else that offers or forbids actions.
    pub others: &'a dyn OtherOffers,
}

/// The systems besides goals and adverts that offer or forbid actions. Some are in later crates, so the engine provides it.
pub trait OtherOffers: Sync {
    /// Adds what they offer an agent, and what they forbid.
    fn offer(&self, slot: Slot, agent: Entity, reader: &WorldReader<'_>, offers: &mut Offers);

    /// Why they, and adverts, do not offer an action, as sentences for a designer.
    fn why_not(&self, slot: Slot, agent: Entity, action: TemplateId, reader: &WorldReader<'_>) -> Vec<String>;

    /// The goal that an order keeps giving the agent, which it drops each time that it finds no plan.
    fn ordered_goal(&self, slot: Slot) -> Option<crate::Imposition>;
}

#[derive(Clone, Copy)]
pub(crate) struct GoalView<'a> {
    pub agendas: &'a Agendas,
    pub sources: &'a StepSources<'a>,
    pub defs: &'a GoalDefs,
    pub reader: &'a WorldReader<'a>,
    pub entities: &'a Entities,
    pub kind: &'a KindGoals,
    pub slot: Slot,
    pub agent: Entity,
}

impl<'a> GoalView<'a> {
    #[inline]
    pub(crate) fn new(
        GoalInputs { defs, agendas }: GoalInputs<'a>,
        sources: &'a StepSources<'a>,
        reader: &'a WorldReader<'a>,
        slot: Slot,
    ) -> Self {
        let entities = reader.entities;
        Self {
            agendas,
            sources,
            defs,
            reader,
            entities,
            kind: defs.kind(entities.kind_id(slot)),
            slot,
            agent: entities.entity(slot),
        }
    }

    /// Whether its kit differs from its kind's actions, so that it may have been granted any step.
    #[inline]
    pub(crate) fn has_custom_kit(&self) -> bool {
        !self.reader.kit.is_plain(self.slot, self.entities)
    }

    /// The index of the domain that the agent plans in.
    pub(crate) fn domain_index(&self) -> u32 {
        if self.has_custom_kit() { GoalDefs::FULL_DOMAIN } else { self.kind.domain_index }
    }

    /// Visits the contexts that a goal's fetchers list.
    #[inline]
    pub(crate) fn tasks(&self, goal: GoalId, mut visit: impl FnMut(Context)) {
        if !self.defs.templates.has_fetchers(goal.template()) {
            return visit(Context::EMPTY);
        }
        Contexts::with_spare(|contexts| {
            self.defs.templates.fetch(goal.template(), self.reader, &Scope::of(self.agent), contexts);
            contexts.iter().for_each(visit);
        });
    }

    #[inline]
    pub(crate) fn score(&self, goal: GoalId, context: &Context, latched: &[f32]) -> f32 {
        let templates = &self.defs.templates;
        let id = goal.template();
        if self.defs.goal(goal).step_priority_expr.is_some() && self.priority_of_goal(goal, context) == 0.0 {
            return 0.0;
        }
        templates.score(id, templates.priority(id), self.reader, &Scope::new(self.agent, *context), latched)
    }

    /// The priority of a task's steps.
    #[inline]
    pub(crate) fn step_priority(&self, task: &Task) -> f32 {
        if task.priority > 0.0 { task.priority } else { self.priority_of_goal(task.goal, &task.context) }
    }

    /// What a goal's `step_priority` expression gives, or 0 if that is missing or less.
    fn priority_of_goal(&self, goal: GoalId, context: &Context) -> f32 {
        let expr = self.defs.goal(goal).step_priority_expr;
        let priority = expr.map_or(0.0, |expr| self.reader.number(expr, &Scope::new(self.agent, *context)));
        if priority > 0.0 { math::min(priority, f32::MAX) } else { 0.0 }
    }

    /// What a task would claim.
    pub(crate) fn wants(&self, task: &Task) -> SmallVec<[Want; 2]> {
        self.defs.goal(task.goal).claims.wants(self.reader, &Scope::new(self.agent, task.context)).collect()
    }

    /// The first of a task's claims that cannot be had.
    #[inline]
    pub(crate) fn refused_claim(&self, task: &Task) -> Option<Want> {
        if self.defs.goal(task.goal).claims.is_empty() {
            return None;
        }
        self.sources.claims.first_refused(self.slot, task.purpose(), &self.wants(task)).copied()
    }

    /// A pursuit's score now. An imposed one scores its priority.
    #[inline]
    pub(crate) fn current_score(&self, pursuit: &Pursuit) -> f32 {
        let Task { goal, context, is_imposed, .. } = &pursuit.task;
        if *is_imposed { self.step_priority(&pursuit.task) } else { self.score(*goal, context, &pursuit.latched) }
    }

    /// Reads these facts for a goal with this context.
    #[inline]
    pub(crate) fn read(
        &self,
        (goal, context): (GoalId, &Context),
        plan_only_facts: &[(FactId, i64)],
        facts: impl IntoIterator<Item = FactId>,
        values: &mut FactValues,
    ) {
        let fact_exprs = &self.defs.goal(goal).fact_exprs;
        let scope = Scope::new(self.agent, *context);
        for id in facts {
            let fact = self.defs.fact(id);
            values[id] = match fact_exprs[id.0 as usize] {
                Some(expr) => fact.number(self.reader.value(expr, &scope)),
                None => {
                    plan_only_facts.iter().find(|(known, _)| *known == id).map_or(fact.default, |&(_, value)| value)
                }
            };
        }
    }

    /// Whether a goal holds in the world.
    pub(crate) fn holds(
        &self,
        goal: GoalId,
        context: &Context,
        plan_only_facts: &[(FactId, i64)],
        values: &mut FactValues,
    ) -> bool {
        self.defs.goal(goal).conditions.iter().all(|bound| {
            self.read((goal, context), plan_only_facts, [bound.fact], values);
            values.meet(std::slice::from_ref(bound))
        })
    }

    /// Adds to `values` the effects that have yet to show.
    pub(crate) fn assume(&self, pending: &[PendingEffects], values: &mut FactValues) {
        for pending in pending {
            for (id, effect, _) in pending.awaited(self.defs) {
                values[id] = self.defs.fact(id).after(effect, values[id]);
            }
        }
    }

    /// Runs `look` with `goal.*` and the aliases referring to a pursuit, which may not have been taken up yet.
    pub(crate) fn supposing<T>(&self, pursuit: &Pursuit, look: impl FnOnce(&GoalView<'_>) -> T) -> T {
        let supposed = SupposedInputs {
            actual: GoalInputs { defs: self.defs, agendas: self.agendas },
            agent: self.agent,
            pursuit,
        };
        let world = self.reader.systems();
        let inputs = world.serve(&supposed);
        self.reader.with_source(SystemId::Goals, &inputs, |reader| look(&GoalView { reader, ..*self }))
    }
}
