//! Carries out one tick's commands, so that no side is favoured.

use warband::{Command, Error, Report, Status, Ticket};

use super::Simulation;
use crate::game::{Attribute, GameCommand, WorldEdit};

impl Simulation {
    /// Commands that can conflict are tried in an order drawn anew each tick, and those that no longer can be done are
    /// rejected. Nobody dies until all are through, so attacks are simultaneous.
    pub(super) fn apply_commands(&mut self, report: &Report<GameCommand>) -> Result<(), Error> {
        if report.issued().next().is_none() {
            return Ok(());
        }
        let acted = report.commands().take_while(|command| !matches!(command, Command::Steer(_)));
        let issued = acted
            .filter_map(|command| if let Command::Issued(ticket, it) = command { Some((ticket, it)) } else { None });
        let (hits, mut contested): (Vec<_>, Vec<_>) =
            issued.partition(|(_, it)| it.hit().is_some() && it.changes.is_empty());
        contested.sort_by_cached_key(|(ticket, _)| self.random(ticket.agent, "precedence").bits());
        let mut landed = Vec::new();
        for (ticket, command) in hits.into_iter().chain(contested) {
            // A ticket is stale, and needs no answer, if its action stopped or its agent was despawned in this tick.
            let _ = match (self.apply_command(ticket, command)?, &command.edit) {
                (false, _) => self.engine.reject_because(ticket, self.why_refused(command)),
                (true, &WorldEdit::Hit { target, once: false, .. }) => {
                    landed.push((ticket, target));
                    Ok(())
                }
                (true, _) => self.engine.finish(ticket, Status::Done),
            };
        }
        for (ticket, _) in landed.into_iter().filter(|&(_, target)| self.world.is_out_of_health(target)) {
            let _ = self.engine.finish(ticket, Status::Done);
        }
        Ok(())
    }

    fn why_refused(&self, GameCommand { edit, changes }: &GameCommand) -> &'static str {
        match edit {
            _ if !self.world.can_add(changes) => "another took what it costs first",
            WorldEdit::Transfer { .. } => "the giver has none, or the receiver has no room",
            WorldEdit::Pass { .. } => "someone else holds the item, or it is gone",
            WorldEdit::Spawn { .. } => "its owner is gone, or the world is full",
            _ => "its target is gone",
        }
    }

    /// Does all of a command, or gives `false` and does nothing.
    fn apply_command(&mut self, ticket: Ticket, GameCommand { edit, changes }: &GameCommand) -> Result<bool, Error> {
        let world = &mut self.world;
        let agent = ticket.agent;
        let is_done = world.can_add(changes)
            && match *edit {
                WorldEdit::Use => true,
                WorldEdit::Hit { target, damage, next_attack, .. } => {
                    world.contains(target) && {
                        world.hurt(target, damage);
                        world.set_next_attack(agent, next_attack);
                        world.count_hit(agent);
                        // The engine refuses negative damage, and a victim that it lacks. Neither can be sensed.
                        let _ = self.engine.hurt(target, agent, damage);
                        true
                    }
                }
                WorldEdit::Transfer { from, to, attribute, most } => {
                    return Ok(world.transfer([from, to], attribute, most, changes));
                }
                WorldEdit::Pass { item, from, to } => {
                    let can = world.contains(item)
                        && world.get(item, Attribute::HOLDER).id() == from
                        && to.some().is_none_or(|to| world.contains(to));
                    can.then(|| world.set(item, Attribute::HOLDER, to.into())).is_some()
                }
                WorldEdit::Set(ref values) => {
                    let can = values.iter().all(|change| world.contains(change.of));
                    can.then(|| {
                        values.iter().for_each(|change| world.assign(change.of, change.attribute, change.value))
                    })
                    .is_some()
                }
                WorldEdit::Spawn { kind, at, owner, ref attributes } => {
                    self.spawn_for_agent(agent, kind, at, owner, attributes)?
                }
                WorldEdit::Despawn(entity) => world.contains(entity),
            }
            && self.world.add(changes);
        if let (true, &WorldEdit::Despawn(entity)) = (is_done, edit) {
            self.despawn(entity);
        }
        Ok(is_done)
    }
}
