//! Which steps an agent can take now, on what, and the request for a plan that follows from that.

use smallvec::SmallVec;
use warband_core::{Entity, Name, Vec2};
use warband_expr::{Context, Contexts, Reads, Scope};
use warband_goap::{ActionId, Request};
use warband_utility::TemplateId;
use warband_world::{Channel, Offer, Offers, Origin, SystemId};

use super::view::GoalView;
use crate::goals::definitions::FactValues;
use crate::goals::state::{FailedSteps, GoalAgenda, Pursuit, PursuitStage, RequestHashes, Task};

/// A request for a plan.
pub(crate) struct PlanRequest {
    pub request: Request,
    pub hashes: RequestHashes,
    /// Whether a step was left out only because it has just failed.
    pub awaits_retry: bool,
}

impl GoalView<'_> {
    /// Adds what a pursuit offers.
    #[inline]
    pub(crate) fn offer(&self, pursuit: &Pursuit, failed_steps: &FailedSteps, offers: &mut Offers) {
        let task = &pursuit.task;
        let offer = |template, context, priority| Offer {
            priority: Some(priority),
            channel: Some(self.channel_for(task, template)),
            ..Offer::new(template, context, Origin { source: SystemId::Goals.source(), key: task.key })
        };
        match (pursuit.stage, pursuit.step()) {
            (PursuitStage::Fallback, _) => {
                let fallback = &self.defs.goal(task.goal).fallback;
                let templates = &self.entities.rules().templates;
                offers.offered.extend(fallback.iter().map(|&id| offer(id, Context::EMPTY, templates.priority(id))));
            }
            // A step that has started keeps its context, so there is nothing to fetch.
            (PursuitStage::Ready, Some(step)) if !(pursuit.is_running() && self.can_keep(step)) => {
                let own = self.own_context(task, step);
                let priority = self.step_priority(task);
                offers.offered.extend(own.map(|context| offer(step, context, priority)));
                let mut kept = offers.offered.len();
                let theirs = kept..self.gather(task, failed_steps, |id| id == step, self.is_lent(step), offers);
                for index in theirs {
                    if let Some(context) = self.lent_context(task, step, &offers.offered[index]) {
                        offers.offered[kept] = offer(step, context, priority);
                        kept += 1;
                    }
                }
                offers.offered.truncate(kept);
                offers.barred.extend(failed_steps.barred_contexts(step, self.reader.now).map(|barred| (step, barred)));
            }
            _ => {}
        }
    }

    /// Whether a step may go on without being on offer, as when its object has left the range.
    #[inline]
    pub(crate) fn can_keep(&self, step: TemplateId) -> bool {
        self.is_own(step) || self.kind.standing.binary_search(&step).is_ok()
    }

    #[inline]
    pub(crate) fn is_lent(&self, step: TemplateId) -> bool {
        self.kind.lent.binary_search(&step).is_ok() || self.has_custom_kit()
    }

    #[inline]
    fn is_own(&self, step: TemplateId) -> bool {
        self.kind.own.binary_search(&step).is_ok()
    }

    /// A context with which a step could start: the best if `wants_best`, and otherwise the first.
    pub(crate) fn context_for(
        &self,
        (task, step): (&Task, TemplateId),
        agenda: &GoalAgenda,
        others: &Offers,
        wants_best: bool,
    ) -> Option<Context> {
        if others.forbidden.contains(&step) || agenda.would_recurse(task, step) {
            return None;
        }
        let mut best = None::<(f32, Context)>;
        self.offered_contexts(task, step, others).any(|offered| {
            self.any_scores(step, offered, |score, context| {
                if score > best.map_or(0.0, |best| best.0)
                    && !agenda.failed_steps.is_barred(step, &context, self.reader.now)
                {
                    best = Some((score, context));
                }
                !wants_best && best.is_some()
            })
        });
        best.map(|(_, context)| context)
    }

    /// Whether an offer of an action makes any context that scores above 0 and that `accept` accepts.
    pub(crate) fn any_scores(
        &self,
        action: TemplateId,
        offered: Context,
        accept: impl FnMut(f32, Context) -> bool,
    ) -> bool {
        self.entities.rules().templates.any_scores(action, self.reader, &Scope::new(self.agent, offered), accept)
    }

    /// Reads the facts that matter to a pursuit, and gives their hash.
    pub(crate) fn read_relevant_facts(&self, pursuit: &Pursuit, values: &mut FactValues) -> u64 {
        let Task { goal, context, .. } = &pursuit.task;
        let facts = &self.defs.relevance(self.domain_index(), *goal).facts;
        self.read((*goal, context), &pursuit.plan_only_facts, facts.iter().copied(), values);
        self.assume(&pursuit.pending, values);
        let value = |&id| values[id].clamp(self.defs.fact(id).min, self.defs.fact(id).max);
        RequestHashes::of_facts(self.defs, facts.iter().map(value))
    }

    /// What a pursuit would ask of the planner now.
    pub(crate) fn plan_request(
        &self,
        pursuit: &Pursuit,
        agenda: &GoalAgenda,
        others: &mut Offers,
        values: &mut FactValues,
    ) -> PlanRequest {
        let task = &pursuit.task;
        let step_domain = self.defs.step_domain(self.domain_index());
        let goal = self.defs.goal(pursuit.task.goal);
        let domain = &step_domain.domain;
        let relevance = self.defs.relevance(self.domain_index(), task.goal);
        let facts = self.read_relevant_facts(pursuit, values);
        let mut start = domain.default_state();
        relevance.facts.iter().for_each(|&fact| domain.set(&mut start, fact, values[fact]));
        let mut request =
            Request::new(start, goal.wants.clone()).with_factor(goal.factor.into()).with_budget(self.defs.budget);
        let mut awaits_retry = false;
        self.each_relevant_step(pursuit, agenda, others, |action, step, cost| {
            match cost {
                Some(cost) if self.defs.step(step).cost.is_some() => request.set_cost(action, cost),
                Some(_) => {}
                None => request.switch_off(action),
            }
            if cost.is_none() {
                awaits_retry |= agenda.failed_steps.will_retry(step, self.reader.now);
            }
        });
        let steps = relevance.actions.iter().zip(&relevance.steps);
        let on = steps.filter(|&(&action, _)| request.offers(action)).map(|(_, &step)| step);
        let hashes = RequestHashes { facts, offers: RequestHashes::of_offers(on, awaits_retry) };
        PlanRequest { request, hashes, awaits_retry }
    }

    /// Visits each step that can matter to a pursuit, with its sampled cost: 0 if its cost is a constant, and `None` if
    /// it cannot be taken.
    pub(crate) fn each_relevant_step(
        &self,
        pursuit: &Pursuit,
        agenda: &GoalAgenda,
        others: &mut Offers,
        mut visit: impl FnMut(ActionId, TemplateId, Option<f64>),
    ) {
        let task = &pursuit.task;
        let relevance = self.defs.relevance(self.domain_index(), task.goal);
        self.supposing(pursuit, |view| {
            others.clear();
            view.gather(task, &agenda.failed_steps, |step| relevance.steps.binary_search(&step).is_ok(), true, others);
            for (&action, &step) in relevance.actions.iter().zip(&relevance.steps) {
                let cost = view.defs.step(step).cost;
                let context = |view: &GoalView<'_>| view.context_for((task, step), agenda, others, cost.is_some());
                let sample = |context| {
                    cost.map_or(0.0, |cost| quantised(view.reader.number(cost, &Scope::new(view.agent, context))))
                };
                let cost = context(view).or_else(|| view.with_stocks_waived(pursuit, step, context)).map(sample);
                visit(action, step, cost.filter(|cost| cost.is_finite()).map(f64::from));
            }
        });
    }

    /// Runs `look` with a step's claims on the agent's own stocks waived, where a stock has the name of one of the
    /// step's facts. Earlier steps of the plan can provide those.
    ///
    /// While the step lacks a prerequisite, all its claims on the agent are waived, since that may provide them too.
    fn with_stocks_waived<T>(
        &self,
        pursuit: &Pursuit,
        step: TemplateId,
        look: impl FnOnce(&GoalView<'_>) -> Option<T>,
    ) -> Option<T> {
        let claims = Some(self.sources.claims).filter(|claims| claims.is_contested(step))?;
        let domain = &self.defs.step_domain(self.domain_index()).domain;
        let names: SmallVec<[_; 8]> = self.defs.step(step).facts().map(|id| Name::new(domain.fact_name(id))).collect();
        let is_premature = self.lacks_a_prerequisite(pursuit, step);
        let waived = claims.with_waived(|name| is_premature || names.contains(&name));
        let world = self.reader.systems();
        self.reader.with_source(SystemId::Claims, &world.serve(&waived), |reader| look(&GoalView { reader, ..*self }))
    }

    /// Whether a precondition of a step does not hold, on a fact that the step itself leaves alone.
    fn lacks_a_prerequisite(&self, pursuit: &Pursuit, step: TemplateId) -> bool {
        let step = self.defs.step(step);
        step.preconditions.iter().filter(|bound| !step.changes(bound.fact)).any(|&bound| {
            let mut values = FactValues::new(self.defs.facts.len());
            self.read((pursuit.task.goal, &pursuit.task.context), &pursuit.plan_only_facts, [bound.fact], &mut values);
            !values.meet(&[self.defs.fact(bound.fact).widened(bound)])
        })
    }

    /// Adds the adverts of the `wanted` actions, and if `is_thorough` all that other systems offer and forbid.
    /// Gives how many offers there then are.
    pub(crate) fn gather(
        &self,
        task: &Task,
        failed_steps: &FailedSteps,
        wanted: impl Fn(TemplateId) -> bool,
        is_thorough: bool,
        offers: &mut Offers,
    ) -> usize {
        let is_usable = |offer: &Offer| {
            let step = offer.template;
            let is_allowed = |_, context| !failed_steps.is_barred(step, &context, self.reader.now);
            self.lent_context(task, step, offer).is_some_and(|offered| self.any_scores(step, offered, is_allowed))
        };
        self.sources.adverts.offer_some(
            (self.slot, self.agent),
            None,
            self.reader,
            wanted,
            is_usable,
            &mut offers.offered,
        );
        if is_thorough {
            self.sources.others.offer(self.slot, self.agent, self.reader, offers);
        }
        offers.offered.len()
    }

    /// Why a step cannot be taken, to follow its name in a sentence.
    pub(crate) fn why_off(&self, task: &Task, step: TemplateId, agenda: &GoalAgenda, others: &Offers) -> String {
        let mut is_offered = false;
        let mut zero = None;
        for offered in self.offered_contexts(task, step, others) {
            is_offered = true;
            let templates = &self.entities.rules().templates;
            let mut contexts = Contexts::default();
            templates.fetch(step, self.reader, &Scope::new(self.agent, offered), &mut contexts);
            let scopes = contexts.iter().map(|context| Scope::new(self.agent, context.or(&offered)));
            let mut factors = scopes.flat_map(|scope| {
                let factors = templates.breakdown(step, 1.0, self.reader, &scope, &[]).factors;
                factors.into_iter().map(move |factor| (factor, scope.context))
            });
            zero = zero.or_else(|| factors.find(|(factor, _)| factor.output == 0.0));
        }
        match zero {
            _ if others.forbidden.contains(&step) => "is forbidden".to_owned(),
            _ if agenda.failed_steps.barred_contexts(step, self.reader.now).next().is_some() => {
                "has failed lately".to_owned()
            }
            _ if agenda.would_recurse(task, step) => "is what opened this goal".to_owned(),
            _ if !is_offered => {
                let reasons = self.sources.others.why_not(self.slot, self.agent, step, self.reader).into_iter();
                reasons.fold("is not on offer".to_owned(), |text, reason| format!("{text}: {reason}"))
            }
            Some((factor, context)) => match context.target.some().or(context.item.some()) {
                Some(object) => format!("scores 0 on: {}, with #{object}", factor.text),
                None => format!("scores 0 on: {}", factor.text),
            },
            None if self.context_for((task, step), agenda, others, false).is_some() => "costs too much".to_owned(),
            None => "has no context".to_owned(),
        }
    }

    fn offered_contexts(&self, task: &Task, step: TemplateId, others: &Offers) -> impl Iterator<Item = Context> {
        let lent = others.offered.iter().filter_map(move |offer| self.lent_context(task, step, offer));
        self.own_context(task, step).into_iter().chain(lent)
    }

    /// A step runs on its goal's channel, unless it names one of its own.
    pub(crate) fn channel_for(&self, task: &Task, step: TemplateId) -> Channel {
        match self.entities.rules().action(step).channel {
            Channel::MAIN => task.channel,
            own => Channel { depth: task.channel.depth, ..own },
        }
    }

    fn own_context(&self, task: &Task, step: TemplateId) -> Option<Context> {
        self.is_own(step).then(|| self.joined(task, step, Context::EMPTY))
    }

    /// An offer's context, with the goal's keys for those that it lacks.
    fn joined(&self, task: &Task, step: TemplateId, offered: Context) -> Context {
        // Movement prefers a place to a target, so the goal's place would send a step away from its own target.
        let has_its_own = offered.target != Entity::NONE || self.entities.rules().templates.has_fetchers(step);
        offered.or(&Context { place: if has_its_own { Vec2::MISSING } else { task.context.place }, ..task.context })
    }

    /// The context with which another system's offer serves as this step, if it does.
    #[inline]
    fn lent_context(&self, task: &Task, step: TemplateId, offer: &Offer) -> Option<Context> {
        let serves = offer.template == step
            && (offer.origin.source == SystemId::Adverts.source() || self.is_lent(step))
            && (offer.context.target.some().is_none_or(|target| target == task.context.target)
                || !self.is_tied(task, step));
        serves.then(|| self.joined(task, step, offer.context))
    }

    /// Whether a step is about the goal's target and advertised by its kind, so that no other object's will do.
    fn is_tied(&self, task: &Task, step: TemplateId) -> bool {
        let fact_exprs = &self.defs.goal(task.goal).fact_exprs;
        let is_about = |expr| self.reader.program.reads(expr).any(Reads::TARGET);
        let kind = self.entities.slot(task.context.target).map(|slot| self.defs.kind(self.entities.kind_id(slot)));
        kind.is_some_and(|kind| kind.advertises.binary_search(&step).is_ok())
            && self.defs.step(step).facts().any(|fact| fact_exprs[fact.0 as usize].is_some_and(is_about))
    }
}

/// Rounds a cost to one of four values for each doubling, so that agents in much the same position make equal requests.
fn quantised(cost: f32) -> f32 {
    const DROPPED: u32 = (1 << 21) - 1;
    if cost > 0.0 { f32::from_bits((cost.to_bits() + DROPPED / 2) & !DROPPED) } else { 0.0 }
}
