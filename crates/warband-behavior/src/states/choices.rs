//! The sets of actions that running `choose` nodes offer.

use serde::{Deserialize, Serialize};
use warband_core::{BySlot, Entity, Name, Slot, Tick};
use warband_expr::Context;
use warband_world::{
    Commit, Entities, Event, Offer, Offers, Origin, Outcome, Reason, Renumbering, Request, Status, SystemId, Ticket,
    WorldReader,
};

/// An agent, the serial of its `choose`, and a tick at which nothing had been chosen for it.
type Unanswered = (Entity, u32, Tick);

#[derive(Clone, Default)]
pub(super) struct OpenChoices {
    open: BySlot<Vec<OpenChoice>>,
    unanswered: Vec<Unanswered>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct OpenChoice {
    ticket: Ticket,
    set: Name,
    context: Context,
    /// Since when nothing from it has been running.
    idle: Option<Tick>,
}

impl OpenChoice {
    fn origin(&self) -> Origin {
        Origin { source: SystemId::BehaviorStates.source(), key: self.ticket.serial.into() }
    }
}

impl OpenChoices {
    pub(super) fn from_saved((open, unanswered): (Vec<Vec<OpenChoice>>, Vec<Unanswered>)) -> Self {
        Self { open: BySlot::from_list(open), unanswered }
    }

    pub(super) fn saved(&self) -> impl Serialize {
        (self.open.as_list(), &self.unanswered)
    }

    pub(super) fn is_unused(&self) -> bool {
        self.open.is_unused()
    }

    pub(super) fn of(&self, slot: Slot) -> &[OpenChoice] {
        &self.open[slot]
    }

    pub(super) fn open(&mut self, ticket: Ticket, set: Name, context: Context, commit: &mut Commit<'_>) {
        let Some(slot) = commit.entities.slot(ticket.agent) else { return };
        self.open[slot].push(OpenChoice { ticket, set, context, idle: Some(commit.now) });
        self.ask(ticket, commit);
    }

    /// A serial is enough to know a call by, and unlike a channel's number it is the same under new specs.
    pub(super) fn close(&mut self, ticket: Ticket, entities: &Entities) {
        if let Some(open) = entities.slot(ticket.agent).and_then(|slot| self.open.get_mut(slot)) {
            open.retain(|choice| choice.ticket.serial != ticket.serial);
        }
    }

    pub(super) fn offer(&self, slot: Slot, reader: &WorldReader<'_>, offers: &mut Offers) {
        for choice in self.of(slot) {
            let actions = reader.entities.rules().group(choice.set).unwrap_or_default().iter();
            let channel = choice.ticket.channel.nested();
            offers.offered.extend(
                actions.map(|&action| Offer { channel, ..Offer::new(action, choice.context, choice.origin()) }),
            );
        }
    }

    pub(super) fn hear(&mut self, event: &Event, commit: &mut Commit<'_>) {
        let (agent, origin, reason, failure) = match event {
            Event::Started(started) => (started.agent, started.origin, None, None),
            Event::Stopped(stopped) => (stopped.agent, stopped.origin, Some(stopped.reason), stopped.failure),
            Event::Notice(_) => return,
        };
        let Some(choice) = self.find(agent, origin, commit.entities) else { return };
        choice.idle = reason.map(|_| commit.now);
        let ticket = choice.ticket;
        match reason.map(Reason::outcome) {
            Some(Outcome::Done) => self.finish(ticket, Request::Finish(ticket, Status::Done), commit),
            Some(Outcome::Failed) => {
                let request = failure.map_or(Request::Finish(ticket, Status::Failed), |it| Request::FailAs(ticket, it));
                self.finish(ticket, request, commit);
            }
            Some(Outcome::Cancelled) if reason != Some(Reason::Displaced) => self.ask(ticket, commit),
            // An action from another `choose` has displaced it, so this one waits for its turn.
            _ => {}
        }
    }

    /// Fails each `choose` whose agent has had a tick to choose, and has chosen nothing.
    pub(super) fn fail_unanswered(&mut self, commit: &mut Commit<'_>) {
        let mut unanswered = std::mem::take(&mut self.unanswered);
        let now = commit.now;
        for (agent, serial, _) in unanswered.extract_if(.., |asked| asked.2 < now) {
            let choice = self.find(
                agent,
                Origin { source: SystemId::BehaviorStates.source(), key: serial.into() },
                commit.entities,
            );
            if let Some(ticket) =
                choice.filter(|choice| choice.idle.is_some_and(|since| since < now)).map(|choice| choice.ticket)
            {
                self.finish(ticket, Request::Fail(ticket, "no action of its set was chosen"), commit);
            }
        }
        self.unanswered = unanswered;
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        for (_, open) in self.open.iter_mut() {
            open.retain_mut(|choice| {
                renumbering.channel(choice.ticket.channel).map(|new| choice.ticket.channel = new).is_some()
            });
        }
    }

    fn ask(&mut self, ticket: Ticket, commit: &mut Commit<'_>) {
        self.unanswered.push((ticket.agent, ticket.serial, commit.now));
        commit.wake(ticket.agent);
    }

    fn finish(&mut self, ticket: Ticket, request: Request, commit: &mut Commit<'_>) {
        self.close(ticket, commit.entities);
        commit.request(request);
    }

    fn find(&mut self, agent: Entity, origin: Origin, entities: &Entities) -> Option<&mut OpenChoice> {
        let slot = (origin.source == SystemId::BehaviorStates.source()).then(|| entities.slot(agent))??;
        self.open.get_mut(slot)?.iter_mut().find(|choice| choice.origin() == origin)
    }
}
