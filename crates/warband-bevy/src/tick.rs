//! Runs a tick, and writes its report as messages.

use bevy_ecs::prelude::*;
use warband::{Command, Event, Report};

use crate::{Call, Id, Notice, Start, Steer, Stop, UpdateCall, View, Warband};

pub(crate) fn tick(world: &mut World) {
    world.resource_scope(|world, warband: Mut<Warband>| {
        let warband = warband.into_inner();
        // Dropping the last report lets the engine reuse its buffers.
        warband.report = None;
        let report = warband.engine.tick(&View { world, ids: &warband.ids, columns: &warband.columns });
        world.write_message_batch(warband.calls(&report));
        world.write_message_batch(warband.updates(&report));
        world.write_message_batch(warband.steering(&report));
        world.write_message_batch(warband.notices(&report));
        warband.update_regrouped_members(world, &report);
        warband.ids.tick_ended();
        warband.report = Some(report);
    });
}

impl Warband {
    fn calls(&self, report: &Report) -> impl Iterator<Item = Call> {
        let calls = report.commands().take_while(|command| !matches!(command, Command::Steer(_)));
        calls.filter_map(|command| match command {
            Command::Start(start) => Some(Call::Start(Start {
                agent: self.ids.entity(start.ticket.agent).unwrap_or(Entity::PLACEHOLDER),
                ticket: start.ticket,
                handler: self.handler(start.handler)?,
                action: Id::named(start.action),
                target: self.ids.entity(start.context.target),
                context: start.context,
                args: start.args.iter().map(|(name, value)| (Id::named(name), value)).collect(),
            })),
            Command::Stop(warband::Stop { ticket, handler, outcome, .. }) => {
                let agent = self.ids.entity_or_removed(ticket.agent).unwrap_or(Entity::PLACEHOLDER);
                Some(Call::Stop(Stop { agent, ticket, handler: self.handler(handler)?, outcome }))
            }
            Command::Issued(..) | Command::Steer(_) => None,
        })
    }

    fn updates(&self, report: &Report) -> impl Iterator<Item = UpdateCall> {
        report.updates().filter_map(|update| {
            Some(UpdateCall {
                agent: self.ids.entity(update.ticket.agent).unwrap_or(Entity::PLACEHOLDER),
                ticket: update.ticket,
                handler: self.handler(update.handler)?,
                args: update.args.iter().map(|(name, value)| (Id::named(name), value)).collect(),
            })
        })
    }

    fn steering(&self, report: &Report) -> impl Iterator<Item = Steer> {
        report.steering().iter().filter_map(|steer| {
            let agent = self.ids.entity(steer.agent)?;
            Some(Steer { agent, velocity: steer.velocity.into(), facing: steer.facing.into() })
        })
    }

    fn notices(&self, report: &Report) -> impl Iterator<Item = Notice> {
        report.events().filter_map(|event| match event {
            Event::Notice(notice) => {
                Some(Notice { agent: self.ids.entity_or_removed(notice.agent), notice: notice.clone() })
            }
            Event::Started(_) | Event::Stopped(_) => None,
        })
    }

    fn handler(&self, name: &str) -> Option<&'static str> {
        self.handlers.iter().copied().find(|&known| known == name)
    }
}
