//! What a block of agents may choose from, and whether a choice displaces what is running.

use warband_behavior::{Agent, Choice, Tracker};
use warband_core::{Entity, Slot, Tick};
use warband_expr::{Contexts, Scope};
use warband_objects::{AdvertRow, Advertisers};
use warband_utility::{Exclusion, ExtraCandidate, Round, TemplateId};
use warband_world::{Channel, KindId, Offer, Offers, Origin, Reason};

use super::{DecisionView, rows_of};
use crate::state::Trackers;

/// What a block of agents of one kind may choose from. Each list is in order of row.
#[derive(Default)]
pub(crate) struct DecisionBlock {
    pub(super) agents: Vec<Entity>,
    offers: Offers,
    advertisers: Advertisers,
    pub(crate) offered: Vec<(u32, Offer)>,
    pub(crate) forbidden: Vec<(u32, TemplateId)>,
    pub(crate) bars: Vec<Exclusion>,
    pub(crate) channels: Vec<Channel>,
    /// The candidates that the offers make on one channel, and where each comes from.
    extras: Vec<ExtraCandidate>,
    origins: Vec<Origin>,
}

impl DecisionBlock {
    /// Collects the agents' offers and bars, and the channels on which anything could happen.
    pub(crate) fn gather(&mut self, view: &DecisionView<'_>, kind_id: KindId, slots: &[Slot]) {
        let reader = view.reader;
        let kind = reader.entities.rules().kind(kind_id);
        let Trackers { agents, digests, .. } = &view.state.trackers;
        let runs_on_main = |&slot: &Slot| agents[slot].running(Channel::MAIN).is_some();
        self.agents.clear();
        let entities = reader.entities.roster().entities();
        self.agents.extend(slots.iter().map(|slot| entities[slot.index()]));
        self.offered.clear();
        self.forbidden.clear();
        self.bars.clear();
        self.channels.clear();
        self.channels.extend(kind.sets.iter().map(|&(channel, _)| channel));
        if !self.channels.contains(&Channel::MAIN) && slots.iter().any(runs_on_main) {
            self.channels.push(Channel::MAIN);
        }
        if !view.has_offers && view.losses.is_empty() && !slots.iter().any(|&slot| digests[slot].is_involved()) {
            return;
        }
        view.state.systems.adverts.find_advertisers(kind_id, &self.agents, reader, &mut self.advertisers);
        for (row, &slot) in (0..).zip(slots) {
            if digests[slot].is_involved() {
                self.gather_channels_and_cooldowns(&agents[slot], row, reader.now);
            }
            if !view.losses.is_empty() {
                let lost = rows_of(view.losses, slot, |loss| loss.0).iter();
                self.bars.extend(lost.map(|&(_, template, context)| Exclusion {
                    row,
                    template,
                    context: Some(context),
                }));
            }
            if view.has_offers {
                self.gather_offers(view, row, slot);
            }
        }
    }

    fn gather_channels_and_cooldowns(&mut self, agent: &Agent, row: u32, now: Tick) {
        agent.trackers().iter().filter(|tracker| tracker.is_live()).for_each(|tracker| self.open(tracker.channel()));
        self.bars.extend(agent.cooldowns(now).map(|(template, context, _)| Exclusion { row, template, context }));
    }

    fn gather_offers(&mut self, view: &DecisionView<'_>, row: u32, slot: Slot) {
        let reader = view.reader;
        let rules = view.reader.entities.rules();
        let bars = rows_of(&self.bars, row, |bar| bar.row);
        let found = AdvertRow { advertisers: &self.advertisers, row: row as usize };
        view.state.systems.offer(slot, self.agents[row as usize], (found, bars), reader, &mut self.offers);
        for index in 0..self.offers.offered.len() {
            let offer = self.offers.offered[index];
            let action = rules.action(offer.template);
            if offer.priority.is_some() || !action.step_only {
                let channel = offer.channel.unwrap_or(action.channel);
                self.open(channel);
                self.offered.push((row, Offer { channel: Some(channel), ..offer }));
            }
        }
        self.offers.offered.clear();
        self.bars.extend(self.offers.barred.drain(..).map(|(template, context)| Exclusion { row, template, context }));
        for template in self.offers.forbidden.drain(..) {
            self.forbidden.push((row, template));
            self.bars.push(Exclusion { row, template, context: None });
        }
    }

    #[inline]
    fn open(&mut self, channel: Channel) {
        if self.channels.first() != Some(&channel) && !self.channels.contains(&channel) {
            self.channels.push(channel);
        }
    }

    /// Makes the offers on one channel the extras of the [round](Self::round).
    pub(crate) fn list_offers(&mut self, view: &DecisionView<'_>, channel: Channel) {
        let templates = &view.reader.entities.rules().templates;
        self.extras.clear();
        self.origins.clear();
        for &(row, offer) in self.offered.iter().filter(|(_, offer)| offer.channel == Some(channel)) {
            let priority = offer.priority.unwrap_or_else(|| templates.priority(offer.template));
            self.extras.push(ExtraCandidate { row, template: offer.template, priority, context: offer.context });
            self.origins.push(offer.origin);
        }
    }

    /// Replaces each of those extras with one for each context that its fetchers make, whether it can win or not.
    pub(crate) fn fetch_offers(&mut self, view: &DecisionView<'_>) {
        let templates = &view.reader.entities.rules().templates;
        for (offer, origin) in std::mem::take(&mut self.extras).into_iter().zip(std::mem::take(&mut self.origins)) {
            let mut contexts = Contexts::default();
            let scope = Scope::new(self.agents[offer.row as usize], offer.context);
            templates.fetch(offer.template, view.reader, &scope, &mut contexts);
            self.extras.extend(contexts.iter().map(|it| ExtraCandidate { context: it.or(&offer.context), ..offer }));
            self.origins.resize(self.extras.len(), origin);
        }
    }

    pub(crate) fn round(&self) -> Round<'_> {
        Round { agents: &self.agents, bars: &self.bars, extras: &self.extras }
    }

    #[inline]
    pub(crate) fn choice(&self, view: &DecisionView<'_>, won: warband_utility::ChosenAction) -> Choice {
        let (priority, origin) = match won.extra {
            Some(index) => (self.extras[index as usize].priority, self.origins[index as usize]),
            None => (view.reader.entities.rules().templates.priority(won.template), Origin::OWN),
        };
        Choice { template: won.template, priority, context: won.context, origin, score: won.score }
    }

    /// Whether anything changes on a channel, and if so why the running action, if there is one, gives way.
    #[inline]
    pub(crate) fn review(
        &self,
        view: &DecisionView<'_>,
        row: u32,
        running: Option<&Tracker>,
        rival: Option<&Choice>,
    ) -> Option<Reason> {
        let Some(running) = running else { return rival.map(|_| Reason::Displaced) };
        let is_same = |rival: &Choice| {
            rival.template == running.template()
                && rival.origin == running.origin()
                && rival.context == *running.context()
        };
        if running.has_lost_its_target() {
            return Some(Reason::TargetGone);
        }
        if rival.is_some_and(is_same) { None } else { self.challenge(view, row, running, rival) }
    }

    /// The priority that a running action now has.
    pub(crate) fn priority_of(&self, view: &DecisionView<'_>, row: u32, running: &Tracker) -> f32 {
        match running.origin() {
            Origin::OWN => view.reader.entities.rules().templates.priority(running.template()),
            _ => self
                .offer_of(row, running)
                .and_then(|offer| offer.priority)
                .or_else(|| view.state.systems.present_priority(self.agents[row as usize], running, view.reader))
                .unwrap_or(running.priority()),
        }
    }

    fn offer_of(&self, row: u32, running: &Tracker) -> Option<&Offer> {
        let mut offers = rows_of(&self.offered, row, |offer| offer.0).iter().map(|(_, offer)| offer);
        offers.find(|offer| offer.template == running.template() && offer.origin == running.origin())
    }

    fn challenge(
        &self,
        view: &DecisionView<'_>,
        row: u32,
        running: &Tracker,
        rival: Option<&Choice>,
    ) -> Option<Reason> {
        let reader = view.reader;
        let rules = view.reader.entities.rules();
        let agent = self.agents[row as usize];
        let template = running.template();
        let origin = running.origin();

        let is_offered = origin == Origin::OWN
            || self.offer_of(row, running).is_some()
            || view.state.systems.upholds(agent, running, reader);
        if !is_offered || rows_of(&self.forbidden, row, |forbidden| forbidden.0).contains(&(row, template)) {
            return Some(Reason::Withdrawn);
        }
        let priority = self.priority_of(view, row, running);
        let score = rules.templates.score(
            template,
            priority,
            reader,
            &Scope::new(agent, *running.context()),
            running.latched(),
        );
        if score == 0.0 {
            return Some(Reason::Pointless);
        }
        rival.filter(|rival| rival.score > score * rules.action(template).hold).map(|_| Reason::Displaced)
    }
}
