//! The sets that `choose` leaves are offering.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Slot, Tick};
use warband_expr::Context;
use warband_world::{
    Commit, Entities, Event, Offer, Offers, Origin, Outcome, Reason, Renumbering, Request, Status, SystemId, Ticket,
    WorldReader,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Menus {
    /// By slot, as far as the last that has had one.
    open: Vec<Vec<Menu>>,
    /// The menus that nothing had been chosen from at some tick.
    unanswered: Vec<(Entity, u32, Tick)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Menu {
    ticket: Ticket,
    set: Name,
    context: Context,
    /// Since when nothing from it has been running.
    idle: Option<Tick>,
}

impl Menu {
    fn origin(&self) -> Origin {
        Origin { source: SystemId::BehaviorStates.source(), key: self.ticket.serial.into() }
    }
}

impl Menus {
    pub(super) fn is_unused(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn of(&self, slot: Slot) -> &[Menu] {
        self.open.get(slot.index()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn open(&mut self, ticket: Ticket, set: Name, context: Context, commit: &mut Commit<'_>) {
        let Some(slot) = commit.entities.slot(ticket.agent) else { return };
        self.open.resize_with(self.open.len().max(slot.index() + 1), Vec::new);
        self.open[slot.index()].push(Menu { ticket, set, context, idle: Some(commit.now) });
        self.ask(ticket, commit);
    }

    /// A serial is enough to know a call by, and unlike a channel's number it is the same under new specs.
    pub(super) fn close(&mut self, ticket: Ticket, entities: &Entities) {
        if let Some(open) = entities.slot(ticket.agent).and_then(|slot| self.open.get_mut(slot.index())) {
            open.retain(|menu| menu.ticket.serial != ticket.serial);
        }
    }

    pub(super) fn offer(&self, slot: Slot, reader: &WorldReader<'_>, offers: &mut Offers) {
        for menu in self.of(slot) {
            let actions = reader.entities.rules().group(menu.set).unwrap_or_default().iter();
            let channel = menu.ticket.channel.nested();
            offers
                .offered
                .extend(actions.map(|&action| Offer { channel, ..Offer::new(action, menu.context, menu.origin()) }));
        }
    }

    pub(super) fn hear(&mut self, event: &Event, commit: &mut Commit<'_>) {
        let (agent, origin, reason) = match event {
            Event::Started(started) => (started.agent, started.origin, None),
            Event::Stopped(stopped) => (stopped.agent, stopped.origin, Some(stopped.reason)),
            Event::Notice(_) => return,
        };
        let Some(menu) = self.find(agent, origin, commit.entities) else { return };
        menu.idle = reason.map(|_| commit.now);
        let ticket = menu.ticket;
        match reason.map(Reason::outcome) {
            Some(Outcome::Done) => self.finish(ticket, Status::Done, commit),
            Some(Outcome::Failed) => self.finish(ticket, Status::Failed, commit),
            Some(Outcome::Cancelled) if reason != Some(Reason::Displaced) => self.ask(ticket, commit),
            // A rival from another menu leaves this one waiting for its turn.
            _ => {}
        }
    }

    /// Fails the leaves whose agents have had a tick to choose, and have chosen nothing.
    pub(super) fn fail_unanswered(&mut self, commit: &mut Commit<'_>) {
        let mut unanswered = std::mem::take(&mut self.unanswered);
        let now = commit.now;
        for (agent, serial, _) in unanswered.extract_if(.., |asked| asked.2 < now) {
            let menu = self.find(
                agent,
                Origin { source: SystemId::BehaviorStates.source(), key: serial.into() },
                commit.entities,
            );
            if let Some(ticket) = menu.filter(|menu| menu.idle.is_some_and(|since| since < now)).map(|menu| menu.ticket)
            {
                self.finish(ticket, Status::Failed, commit);
            }
        }
        self.unanswered = unanswered;
    }

    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        for open in &mut self.open {
            open.retain_mut(|menu| {
                renumbering.channel(menu.ticket.channel).map(|new| menu.ticket.channel = new).is_some()
            });
        }
    }

    fn ask(&mut self, ticket: Ticket, commit: &mut Commit<'_>) {
        self.unanswered.push((ticket.agent, ticket.serial, commit.now));
        commit.wake(ticket.agent);
    }

    fn finish(&mut self, ticket: Ticket, status: Status, commit: &mut Commit<'_>) {
        self.close(ticket, commit.entities);
        commit.request(Request::Finish(ticket, status));
    }

    fn find(&mut self, agent: Entity, origin: Origin, entities: &Entities) -> Option<&mut Menu> {
        let slot = (origin.source == SystemId::BehaviorStates.source()).then(|| entities.slot(agent))??;
        self.open.get_mut(slot.index())?.iter_mut().find(|menu| menu.origin() == origin)
    }
}
