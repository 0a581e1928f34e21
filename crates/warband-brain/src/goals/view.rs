//! What one agent can tell of its goals by reading the world.

use super::Goals;
use warband_core::{Entity, Slot};
use warband_expr::{Context, Contexts, Scope};
use warband_goap::FactId;
use warband_objects::{Adverts, Claims};
use warband_utility::TemplateId;
use warband_world::Offers;
use warband_world::{Entities, WorldReader};

use super::agenda::{Owed, Pursuit, Task};
use super::book::{Book, GoalId, Repertoire};
use super::fact::{Change, Values};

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
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub goals: &'a Goals,
    pub sources: &'a StepSources<'a>,
    pub book: &'a Book,
    pub reader: &'a WorldReader<'a>,
    pub entities: &'a Entities,
    pub kind: &'a Repertoire,
    pub slot: Slot,
    pub agent: Entity,
}

impl<'a> View<'a> {
    #[inline]
    pub(super) fn new(goals: &'a Goals, sources: &'a StepSources<'a>, reader: &'a WorldReader<'a>, slot: Slot) -> Self {
        let (book, entities) = (&*goals.book, reader.entities);
        Self {
            goals,
            sources,
            book,
            reader,
            entities,
            kind: book.kind(entities.kind_id(slot)),
            slot,
            agent: entities.entity(slot),
        }
    }

    /// Whether its kit differs from its kind's actions, so that it may have been granted any step.
    #[inline]
    pub(super) fn is_equipped(&self) -> bool {
        !self.reader.kit.is_plain(self.slot, self.entities)
    }

    /// The field that it plans in.
    pub(super) fn field(&self) -> u32 {
        if self.is_equipped() { Book::WHOLE } else { self.kind.field }
    }

    /// Visits the contexts that a goal's fetchers list.
    #[inline]
    pub(super) fn tasks(&self, goal: GoalId, mut visit: impl FnMut(Context)) {
        if !self.book.templates.has_fetchers(goal.template()) {
            return visit(Context::EMPTY);
        }
        Contexts::with_spare(|contexts| {
            self.book.templates.fetch(goal.template(), self.reader, &Scope::of(self.agent), contexts);
            contexts.iter().for_each(visit);
        });
    }

    #[inline]
    pub(super) fn score(&self, goal: GoalId, context: &Context, latched: &[f32]) -> f32 {
        let (templates, id) = (&self.book.templates, goal.template());
        templates.score(id, templates.priority(id), self.reader, &Scope::new(self.agent, *context), latched)
    }

    /// What a pursuit is worth now. One that was imposed is worth its priority.
    #[inline]
    pub(super) fn worth(&self, pursuit: &Pursuit) -> f32 {
        let Task { goal, context, priority, is_imposed, .. } = &pursuit.task;
        if *is_imposed { *priority } else { self.score(*goal, context, &pursuit.latched) }
    }

    #[inline]
    pub(super) fn has_lost_its_target(&self, task: &Task) -> bool {
        task.watch.is_gone(task.context.target, self.entities)
    }

    /// Reads these facts for a goal with this context.
    #[inline]
    pub(super) fn read(
        &self,
        (goal, context): (GoalId, &Context),
        imagined: &[(FactId, i64)],
        facts: impl IntoIterator<Item = FactId>,
        values: &mut Values,
    ) {
        let (senses, scope) = (&self.book.goal(goal).senses, Scope::new(self.agent, *context));
        for id in facts {
            let fact = self.book.fact(id);
            values[id] = match senses[id.0 as usize] {
                Some(expr) => fact.number(self.reader.value(expr, &scope)),
                None => imagined.iter().find(|(known, _)| *known == id).map_or(fact.default, |&(_, value)| value),
            };
        }
    }

    /// Whether a goal holds in the world.
    pub(super) fn holds(
        &self,
        goal: GoalId,
        context: &Context,
        imagined: &[(FactId, i64)],
        values: &mut Values,
    ) -> bool {
        self.book.goal(goal).conditions.iter().all(|bound| {
            self.read((goal, context), imagined, [bound.fact], values);
            values.meet(std::slice::from_ref(bound))
        })
    }

    /// Adds to `values` the effects that have yet to show.
    pub(super) fn assume(&self, owed: &[Owed], values: &mut Values) {
        for owed in owed {
            for (id, change, _) in self.book.awaited(owed) {
                values[id] = self.book.fact(id).after(change, values[id]);
            }
        }
    }
}

impl Book {
    /// Each effect that has yet to show, with its fact's value as the step began.
    pub(super) fn awaited(&self, owed: &Owed) -> impl Iterator<Item = (FactId, Change, i64)> {
        self.step(owed.step).effects.iter().filter_map(|&(id, change)| {
            owed.facts.iter().find(|(fact, _)| *fact == id).map(|&(_, before)| (id, change, before))
        })
    }
}
