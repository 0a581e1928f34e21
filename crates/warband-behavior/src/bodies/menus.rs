//! The sets that `choose` leaves are offering.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Slot, Tick};
use warband_expr::{Context, Reader};

use crate::{
    Bodies, Census, Event, Numbered, Offer, Offers, Origin, Outcome, Post, Reason, Renumbering, Request, Status, Ticket,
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
    set: Entity,
    context: Context,
    /// Since when nothing from it has been running.
    idle: Option<Tick>,
}

impl Menu {
    fn origin(&self) -> Origin {
        Origin { source: Bodies::SOURCE, key: self.ticket.serial.into() }
    }
}

impl Menus {
    pub(super) fn is_unused(&self) -> bool {
        self.open.is_empty()
    }

    pub(super) fn of(&self, slot: Slot) -> &[Menu] {
        self.open.get(slot.index()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn open(&mut self, ticket: Ticket, set: Entity, context: Context, post: &mut Post<'_>) {
        let Some(slot) = post.census.slot(ticket.agent) else { return };
        self.open.resize_with(self.open.len().max(slot.index() + 1), Vec::new);
        self.open[slot.index()].push(Menu { ticket, set, context, idle: Some(post.now) });
        self.ask(ticket, post);
    }

    /// A serial is enough to know a call by, and unlike a channel's number it is the same under new specs.
    pub(super) fn close(&mut self, ticket: Ticket, census: &Census) {
        if let Some(open) = census.slot(ticket.agent).and_then(|slot| self.open.get_mut(slot.index())) {
            open.retain(|menu| menu.ticket.serial != ticket.serial);
        }
    }

    pub(super) fn offer(&self, slot: Slot, reader: &Reader<'_>, offers: &mut Offers) {
        for menu in self.of(slot) {
            let actions = Census::of(reader).rules().group(menu.set).unwrap_or_default().iter();
            let channel = menu.ticket.channel.nested();
            offers
                .offered
                .extend(actions.map(|&action| Offer { channel, ..Offer::new(action, menu.context, menu.origin()) }));
        }
    }

    pub(super) fn hear(&mut self, event: &Event, post: &mut Post<'_>) {
        let (agent, origin, reason) = match event {
            Event::Started(started) => (started.agent, started.origin, None),
            Event::Stopped(stopped) => (stopped.agent, stopped.origin, Some(stopped.reason)),
            Event::Notice(_) => return,
        };
        let Some(menu) = self.find(agent, origin, post.census) else { return };
        menu.idle = reason.map(|_| post.now);
        let ticket = menu.ticket;
        match reason.map(Reason::outcome) {
            Some(Outcome::Done) => self.finish(ticket, Status::Done, post),
            Some(Outcome::Failed) => self.finish(ticket, Status::Failed, post),
            Some(Outcome::Cancelled) if reason != Some(Reason::Displaced) => self.ask(ticket, post),
            // A rival from another menu leaves this one waiting for its turn.
            _ => {}
        }
    }

    /// Fails the leaves whose agents have had a tick to choose, and have chosen nothing.
    pub(super) fn fail_unanswered(&mut self, post: &mut Post<'_>) {
        let mut unanswered = std::mem::take(&mut self.unanswered);
        let now = post.now;
        for (agent, serial, _) in unanswered.extract_if(.., |asked| asked.2 < now) {
            let menu = self.find(agent, Origin { source: Bodies::SOURCE, key: serial.into() }, post.census);
            if let Some(ticket) = menu.filter(|menu| menu.idle.is_some_and(|since| since < now)).map(|menu| menu.ticket)
            {
                self.finish(ticket, Status::Failed, post);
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

    fn ask(&mut self, ticket: Ticket, post: &mut Post<'_>) {
        self.unanswered.push((ticket.agent, ticket.serial, post.now));
        post.wake(ticket.agent);
    }

    fn finish(&mut self, ticket: Ticket, status: Status, post: &mut Post<'_>) {
        self.close(ticket, post.census);
        post.request(Request::Finish(ticket, status));
    }

    fn find(&mut self, agent: Entity, origin: Origin, census: &Census) -> Option<&mut Menu> {
        let slot = (origin.source == Bodies::SOURCE).then(|| census.slot(agent))??;
        self.open.get_mut(slot.index())?.iter_mut().find(|menu| menu.origin() == origin)
    }
}
