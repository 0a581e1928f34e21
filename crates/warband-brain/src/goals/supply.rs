//! Which steps an agent can take now, on what, and the request for a plan that follows from that.

use smallvec::SmallVec;
use warband_core::{Entity, Name, Random, Vec2};
use warband_expr::{Context, Contexts, Reads, Scope, Source};
use warband_goap::Request;
use warband_utility::TemplateId;
use warband_world::{Channel, Offer, Offers, Origin, SystemId};

use super::agenda::{Agenda, Pursuit, Stage, Task};
use super::fact::Values;
use super::inputs::supposing;
use super::setback::Setbacks;
use super::shelf::Prints;
use super::view::View;

/// A request for a plan.
pub(super) struct Question {
    pub request: Request,
    pub prints: Prints,
    /// Whether a step was left out only because it has just failed.
    pub is_hopeful: bool,
}

impl View<'_> {
    /// Adds what a pursuit offers.
    #[inline]
    pub(super) fn offer(&self, pursuit: &Pursuit, setbacks: &Setbacks, offers: &mut Offers) {
        let task = &pursuit.task;
        let offer = |template, context, priority| Offer {
            priority: Some(priority),
            channel: Some(self.channel_for(task, template)),
            ..Offer::new(template, context, Origin { source: SystemId::Goals.source(), key: task.key })
        };
        match (pursuit.stage, pursuit.step()) {
            (Stage::Fallback, _) => {
                let (fallback, templates) = (&self.book.goal(task.goal).fallback, &self.entities.rules().templates);
                offers.offered.extend(fallback.iter().map(|&id| offer(id, Context::EMPTY, templates.priority(id))));
            }
            // A step that has started keeps its context, so there is nothing to fetch.
            (Stage::Ready, Some(step)) if !(pursuit.is_running() && self.can_keep(step)) => {
                let own = self.own_context(task, step);
                offers.offered.extend(own.map(|context| offer(step, context, task.priority)));
                let mut kept = offers.offered.len();
                let theirs = kept..self.gather(|id| id == step, self.is_lent(step), offers);
                for index in theirs {
                    if let Some(context) = self.lent_context(task, step, &offers.offered[index]) {
                        offers.offered[kept] = offer(step, context, task.priority);
                        kept += 1;
                    }
                }
                offers.offered.truncate(kept);
                offers.barred.extend(setbacks.bars(step, self.reader.now).map(|bar| (step, bar)));
            }
            _ => {}
        }
    }

    /// Whether a step may go on without being on offer, as when its object has left the range.
    #[inline]
    pub(super) fn can_keep(&self, step: TemplateId) -> bool {
        self.is_own(step) || self.kind.standing.binary_search(&step).is_ok()
    }

    #[inline]
    pub(super) fn is_lent(&self, step: TemplateId) -> bool {
        self.kind.lent.binary_search(&step).is_ok() || self.is_equipped()
    }

    #[inline]
    fn is_own(&self, step: TemplateId) -> bool {
        self.kind.own.binary_search(&step).is_ok()
    }

    /// A context with which a step could start: the best if `wants_best`, and otherwise the first.
    pub(super) fn context_for(
        &self,
        (task, step): (&Task, TemplateId),
        agenda: &Agenda,
        others: &Offers,
        wants_best: bool,
    ) -> Option<Context> {
        if others.forbidden.contains(&step) || agenda.runs_around(task, step) {
            return None;
        }
        let (setbacks, mut best) = (&agenda.setbacks, None::<(f32, Context)>);
        for offered in self.offered_contexts(task, step, others) {
            self.score_each(step, offered, |score, context| {
                let is_barred = || setbacks.bars(step, self.reader.now).any(|bar| bar.is_none_or(|bar| bar == context));
                if score > best.map_or(0.0, |best| best.0) && !is_barred() {
                    best = Some((score, context));
                }
                wants_best || best.is_none()
            });
            if best.is_some() && !wants_best {
                break;
            }
        }
        best.map(|(_, context)| context)
    }

    /// Scores an action with each context that an offer of it makes, for as long as `visit` says to go on.
    pub(super) fn score_each(&self, action: TemplateId, offered: Context, mut visit: impl FnMut(f32, Context) -> bool) {
        let templates = &self.entities.rules().templates;
        Contexts::with_spare(|contexts| {
            templates.fetch(action, self.reader, &Scope::new(self.agent, offered), contexts);
            contexts.iter().map(|context| context.or(&offered)).all(|context| {
                visit(templates.score(action, 1.0, self.reader, &Scope::new(self.agent, context), &[]), context)
            });
        });
    }

    /// Reads the facts that matter to a pursuit, and gives their hash.
    pub(super) fn survey(&self, pursuit: &Pursuit, values: &mut Values) -> u64 {
        let Task { goal, context, .. } = &pursuit.task;
        let facts = &self.book.matter(self.field(), *goal).facts;
        self.read((*goal, context), &pursuit.imagined, facts.iter().copied(), values);
        self.assume(&pursuit.owed, values);
        let value = |&id| values[id].clamp(self.book.fact(id).min, self.book.fact(id).max) as u64;
        facts.iter().map(value).fold(Random::new(self.book.fingerprint), Random::with).bits()
    }

    /// What a pursuit would ask of the planner now.
    pub(super) fn question(
        &self,
        pursuit: &Pursuit,
        agenda: &Agenda,
        others: &mut Offers,
        values: &mut Values,
    ) -> Question {
        let (task, field, goal) = (&pursuit.task, self.book.field(self.field()), self.book.goal(pursuit.task.goal));
        let (domain, matter, facts) =
            (&field.domain, self.book.matter(self.field(), task.goal), self.survey(pursuit, values));
        let mut start = domain.default_state();
        matter.facts.iter().for_each(|&fact| domain.set(&mut start, fact, values[fact]));
        let mut request =
            Request::new(start, goal.wants.clone()).with_factor(goal.factor.into()).with_budget(self.book.budget);
        let (mut offers, mut is_hopeful) = (Random::new(0), false);
        supposing(self, pursuit, |view| {
            others.clear();
            view.gather(|step| matter.steps.binary_search(&step).is_ok(), true, others);
            for (&action, &step) in matter.actions.iter().zip(&matter.steps) {
                let cost = view.book.step(step).cost;
                let context = |view: &View<'_>| view.context_for((task, step), agenda, others, cost.is_some());
                match (context(view).or_else(|| view.once_saved_up(step, context)), cost) {
                    (Some(context), Some(cost)) => {
                        let cost = view.reader.number(cost, &Scope::new(view.agent, context));
                        request.set_cost(action, quantised(cost).into());
                    }
                    (Some(_), None) => {}
                    (None, _) => request.switch_off(action),
                }
                if request.offers(action) {
                    offers = offers.with(step.0.into());
                } else {
                    is_hopeful |= agenda.setbacks.is_passing(step, view.reader.now);
                }
            }
        });
        Question { request, prints: Prints { facts, offers: offers.with(is_hopeful.into()).bits() }, is_hopeful }
    }

    /// Runs `look` as if the agent had enough of what a step claims of it under the name of one of the step's facts,
    /// since earlier steps can provide that.
    fn once_saved_up<T>(&self, step: TemplateId, look: impl FnOnce(&View<'_>) -> Option<T>) -> Option<T> {
        let claims = Some(self.sources.claims).filter(|claims| claims.is_contested(step))?;
        let domain = &self.book.field(self.field()).domain;
        let names: SmallVec<[_; 8]> = self.book.step(step).facts().map(|id| Name::new(domain.fact_name(id))).collect();
        let plenty = claims.with_plenty(|name| names.contains(&name));
        self.reader.with_source(SystemId::Claims, &plenty, |reader| look(&View { reader, ..*self }))
    }

    /// Adds what objects advertise of the `wanted` actions, and if `is_thorough` all that other parts offer and forbid.
    /// Gives how many offers there then are.
    pub(super) fn gather(&self, wanted: impl Fn(TemplateId) -> bool, is_thorough: bool, offers: &mut Offers) -> usize {
        self.sources.adverts.offer_some(self.slot, self.agent, self.reader, wanted, &mut offers.offered);
        if is_thorough {
            self.sources.others.offer(self.slot, self.agent, self.reader, offers);
        }
        offers.offered.len()
    }

    /// Why a step cannot be taken, to follow its name in a sentence.
    pub(super) fn why_off(&self, task: &Task, step: TemplateId, agenda: &Agenda, others: &Offers) -> String {
        let (mut is_offered, mut zero) = (false, None);
        for offered in self.offered_contexts(task, step, others) {
            is_offered = true;
            self.score_each(step, offered, |_, context| {
                let scope = Scope::new(self.agent, context);
                let factors = self.entities.rules().templates.breakdown(step, 1.0, self.reader, &scope, &[]).factors;
                zero = zero.take().or(factors.into_iter().find(|factor| factor.output == 0.0));
                zero.is_none()
            });
        }
        match zero {
            _ if others.forbidden.contains(&step) => "is forbidden".to_owned(),
            _ if agenda.setbacks.bars(step, self.reader.now).next().is_some() => "has failed lately".to_owned(),
            _ if agenda.runs_around(task, step) => "is what opened this goal".to_owned(),
            _ if !is_offered => {
                let reasons = self.sources.others.why_not(self.slot, self.agent, step, self.reader).into_iter();
                reasons.fold("is not on offer".to_owned(), |text, reason| format!("{text}: {reason}"))
            }
            Some(factor) => format!("scores 0 on: {}", factor.text),
            None if self.context_for((task, step), agenda, others, false).is_some() => "costs too much".to_owned(),
            None => "has no context".to_owned(),
        }
    }

    fn offered_contexts(&self, task: &Task, step: TemplateId, others: &Offers) -> impl Iterator<Item = Context> {
        let lent = others.offered.iter().filter_map(move |offer| self.lent_context(task, step, offer));
        self.own_context(task, step).into_iter().chain(lent)
    }

    /// A step runs on its goal's channel, unless it names one of its own.
    fn channel_for(&self, task: &Task, step: TemplateId) -> Channel {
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
        // A place comes before a target, so the goal's would send a step away from what it found.
        let has_its_own = offered.target != Entity::NONE || self.entities.rules().templates.has_fetchers(step);
        offered.or(&Context { place: if has_its_own { Vec2::MISSING } else { task.context.place }, ..task.context })
    }

    /// The context with which another part's offer serves as this step, if it does.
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
        let senses = &self.book.goal(task.goal).senses;
        let is_about = |expr| self.reader.program.reads(expr).any(Reads::TARGET);
        let kind = self.entities.slot(task.context.target).map(|slot| self.book.kind(self.entities.kind_id(slot)));
        kind.is_some_and(|kind| kind.advertises.binary_search(&step).is_ok())
            && self.book.step(step).facts().any(|fact| senses[fact.0 as usize].is_some_and(is_about))
    }
}

/// The nearest of four values to each doubling, so that agents in much the same position ask the same thing.
fn quantised(cost: f32) -> f32 {
    const DROPPED: u32 = (1 << 21) - 1;
    if cost > 0.0 { f32::from_bits((cost.to_bits() + DROPPED / 2) & !DROPPED) } else { 0.0 }
}
