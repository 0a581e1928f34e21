//! The systems that add to what an agent may choose, or take from it. Ties go to the earlier offer.

use warband_behavior::Tracker;
use warband_brain::OtherOffers;
use warband_core::{Entity, Slot};
use warband_objects::AdvertRow;
use warband_utility::{Exclusion, TemplateId};
use warband_world::{Offers, SystemId, WorldReader};

use crate::systems::Systems;

impl Systems {
    /// Whether any system could offer or forbid anything in this tick.
    pub(crate) fn may_offer(&self) -> bool {
        self.states.is_active()
            || self.kit.is_active()
            || self.adverts.is_active()
            || self.attention.is_active()
            || self.goals.is_active()
            || self.orders.is_active()
    }

    /// Adds all that is offered and forbidden to an agent that is deciding, and may not start `bars`.
    #[inline]
    pub(crate) fn offer(
        &self,
        slot: Slot,
        agent: Entity,
        (found, bars): (AdvertRow<'_>, &[Exclusion]),
        reader: &WorldReader<'_>,
        offers: &mut Offers,
    ) {
        self.gather_offers(slot, agent, Some((found, bars)), reader, offers);
    }

    /// Whether an action that was once offered, and was not offered this time, may go on.
    pub(crate) fn upholds(&self, agent: Entity, running: &Tracker, reader: &WorldReader<'_>) -> bool {
        let is_from = |system: SystemId| running.origin().source == system.source();
        is_from(SystemId::Adverts) && self.adverts.upholds(agent, running.template(), running.origin(), reader)
            || is_from(SystemId::Attention) && self.attention.upholds(agent, running.template(), reader)
            || is_from(SystemId::Goals) && self.goals.upholds(agent, running, &self.step_sources(), reader)
    }

    /// The priority of a running action that was not offered this time, if that may have changed since it started.
    #[inline]
    pub(crate) fn present_priority(&self, agent: Entity, running: &Tracker, reader: &WorldReader<'_>) -> Option<f32> {
        let is_step = running.origin().source == SystemId::Goals.source();
        is_step.then(|| self.goals.present_priority(agent, running, &self.step_sources(), reader))?
    }

    /// Why each system that could offer an action does not, as sentences for a designer.
    pub(crate) fn why_not_offered(
        &self,
        slot: Slot,
        agent: Entity,
        action: TemplateId,
        reader: &WorldReader<'_>,
    ) -> Vec<String> {
        self.reasons(slot, agent, action, self.goals.why_not(slot, action, &self.step_sources(), reader), reader)
    }

    /// Why each system that forbids an action does.
    pub(crate) fn why_forbidden(&self, slot: Slot, action: TemplateId, reader: &WorldReader<'_>) -> Vec<String> {
        let mut of_orders = Offers::default();
        self.orders.offer(slot, &mut of_orders);
        let by_kit = self.kit.forbids(slot, action, reader.entities).then(|| self.kit.why_not(slot, action, reader));
        let by_order = of_orders.forbidden.contains(&action).then(|| self.orders.why_not(slot, action, reader));
        [by_kit, by_order].into_iter().flatten().flatten().collect()
    }

    /// Without `deciding`, it is for a plan, which asks adverts itself for just the steps that it needs.
    #[inline(always)]
    fn gather_offers(
        &self,
        slot: Slot,
        agent: Entity,
        deciding: Option<(AdvertRow<'_>, &[Exclusion])>,
        reader: &WorldReader<'_>,
        offers: &mut Offers,
    ) {
        if self.states.is_active() {
            self.states.offer(slot, reader, offers);
        }
        if self.kit.is_active() {
            self.kit.offer(slot, reader, offers);
        }
        if let Some((found, bars)) = deciding
            && self.adverts.is_active()
        {
            self.adverts.offer((slot, agent), found, bars, reader, offers);
        }
        if self.attention.is_active() {
            self.attention.offer(slot, agent, reader, offers);
        }
        if deciding.is_some() && self.goals.is_active() {
            self.goals.offer(slot, &self.step_sources(), reader, offers);
        }
        if self.orders.is_active() {
            self.orders.offer(slot, offers);
        }
    }

    fn reasons(
        &self,
        slot: Slot,
        agent: Entity,
        action: TemplateId,
        of_goals: Option<String>,
        reader: &WorldReader<'_>,
    ) -> Vec<String> {
        let of_adverts = self.adverts.why_not(slot, agent, action, reader);
        let all =
            [self.kit.why_not(slot, action, reader), of_adverts, of_goals, self.orders.why_not(slot, action, reader)];
        all.into_iter().flatten().collect()
    }
}

impl OtherOffers for Systems {
    fn offer(&self, slot: Slot, agent: Entity, reader: &WorldReader<'_>, offers: &mut Offers) {
        self.gather_offers(slot, agent, None, reader, offers);
    }

    fn why_not(&self, slot: Slot, agent: Entity, action: TemplateId, reader: &WorldReader<'_>) -> Vec<String> {
        self.reasons(slot, agent, action, None, reader)
    }

    fn ordered_goal(&self, slot: Slot) -> Option<warband_brain::Imposition> {
        self.orders.goal_of(slot)
    }
}
