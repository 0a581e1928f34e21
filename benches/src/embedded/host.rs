//! What the games ask of an engine, whether they reach it from Rust or from C.

use std::ops::Range;

use warband::prelude::*;
use warband::{Issue, Ticket};

use super::world::Game;

pub(super) trait Host {
    type Ticket: Copy;

    fn spawn(&mut self, ids: Range<usize>, kind: &str);

    fn despawn(&mut self, id: Entity);

    fn form_squad(&mut self, kind: &str, members: &[Entity]) -> Entity;

    fn order(&mut self, squad: Entity, order: &str, place: Vec2);

    /// Ends a call as done. Gives whether it was still running.
    fn finish(&mut self, ticket: Self::Ticket) -> bool;

    /// Runs a tick, and shows `started` the agent, ticket and target of each call that starts. Gives their number.
    fn tick(&mut self, game: &Game, started: impl FnMut(Entity, Self::Ticket, Entity)) -> usize;
}

impl Host for Engine<Game> {
    type Ticket = Ticket;

    fn spawn(&mut self, ids: Range<usize>, kind: &str) {
        ids.for_each(|id| self.spawn(Entity(id as u64), kind).expect("each entity is new"));
    }

    fn despawn(&mut self, id: Entity) {
        self.despawn(id).expect("it is present");
    }

    fn form_squad(&mut self, kind: &str, members: &[Entity]) -> Entity {
        self.form_squad(kind, None, members).expect("it forms")
    }

    fn order(&mut self, squad: Entity, order: &str, place: Vec2) {
        self.order(&[squad], order, Issue { context: place.into(), ..Issue::default() }).expect("it is defined");
    }

    fn finish(&mut self, ticket: Ticket) -> bool {
        self.finish(ticket, Status::Done).is_ok()
    }

    fn tick(&mut self, game: &Game, mut started: impl FnMut(Entity, Ticket, Entity)) -> usize {
        let report = self.tick(game);
        let starts = report.commands().filter_map(|it| if let Command::Start(start) = it { Some(start) } else { None });
        starts.map(|start| started(start.ticket.agent, start.ticket, start.context.target)).count()
    }
}
