//! Carries out one tick's commands, so that no side is favoured.

use warband::{Command, Error, Report, Status, Ticket};

use super::Simulation;
use crate::game::{Attribute, Deed, Intent, Tallied};

impl Simulation {
    /// Commands that can conflict are tried in an order drawn anew each tick, and those that no longer can be done are
    /// rejected. Nobody dies until all are through, so attacks are simultaneous.
    pub(super) fn resolve(&mut self, report: &Report<Intent>) -> Result<(), Error> {
        if report.issued().next().is_none() {
            return Ok(());
        }
        let acted = report.commands().take_while(|command| !matches!(command, Command::Steer(_)));
        let issued =
            acted.filter_map(
                |command| if let Command::Issued(ticket, intent) = command { Some((ticket, intent)) } else { None },
            );
        let (hits, mut contested): (Vec<_>, Vec<_>) =
            issued.partition(|(_, intent)| intent.hit().is_some() && intent.changes.is_empty());
        contested.sort_by_cached_key(|(ticket, _)| self.random(ticket.agent, "precedence").bits());
        let mut landed = Vec::new();
        for (ticket, intent) in hits.into_iter().chain(contested) {
            // A ticket is stale, and needs no answer, if its action stopped or its agent went in this same tick.
            let _ = match (self.carry_out(ticket, intent)?, &intent.deed) {
                (false, _) => self.engine.reject(ticket),
                (true, &Deed::Hit { target, once: false, .. }) => {
                    landed.push((ticket, target));
                    Ok(())
                }
                (true, _) => self.engine.finish(ticket, Status::Done),
            };
        }
        for (ticket, _) in landed.into_iter().filter(|&(_, target)| self.world.is_spent(target)) {
            let _ = self.engine.finish(ticket, Status::Done);
        }
        Ok(())
    }

    /// Does all of a command, or gives `false` and does nothing.
    fn carry_out(&mut self, ticket: Ticket, Intent { deed, changes }: &Intent) -> Result<bool, Error> {
        let (world, agent) = (&mut self.world, ticket.agent);
        let is_done = world.can_add(changes)
            && match *deed {
                Deed::Use => true,
                Deed::Hit { target, damage, reloaded, .. } => {
                    world.contains(target) && {
                        world.hurt(target, damage);
                        world.reload(agent, reloaded);
                        world.count(Tallied::Hits, agent, 1);
                        // Healing is no damage, and a side with no kind has no senses.
                        let _ = self.engine.hurt(target, agent, damage);
                        true
                    }
                }
                Deed::Transfer { from, to, attribute, most } => {
                    return Ok(world.transfer([from, to], attribute, most, changes));
                }
                Deed::Pass { item, from, to } => {
                    let can = world.contains(item)
                        && world.get(item, Attribute::HOLDER).id() == from
                        && to.some().is_none_or(|to| world.contains(to));
                    can.then(|| world.set(item, Attribute::HOLDER, to.into())).is_some()
                }
                Deed::Set(ref values) => {
                    let can = values.iter().all(|change| world.contains(change.of));
                    can.then(|| {
                        values.iter().for_each(|change| world.assign(change.of, change.attribute, change.value))
                    })
                    .is_some()
                }
                Deed::Spawn { kind, at, ref attributes } => self.build(agent, kind, at, attributes)?,
                Deed::Despawn(entity) => world.contains(entity),
            }
            && self.world.add(changes);
        if let (true, &Deed::Despawn(entity)) = (is_done, deed) {
            self.despawn(entity);
        }
        Ok(is_done)
    }
}
