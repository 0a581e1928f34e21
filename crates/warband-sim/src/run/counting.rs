//! Counts a tick's events, and follows the squads that the engine makes so that theirs count for their sides.

use warband::{Entity, Event, Report};

use super::Simulation;
use crate::GameCommand;

impl Simulation {
    /// An entity's side, or [`Entity::NONE`]. A squad that the engine made has that of its nearest superior that is
    /// the game's, or else of its first unit.
    pub fn side(&self, of: Entity) -> Entity {
        if !of.is_made() {
            return self.world.side(of);
        }
        let side_along = |next: &dyn Fn(Entity) -> Option<Entity>| {
            let first = std::iter::successors(Some(of), |&entity| next(entity)).find(|entity| !entity.is_made())?;
            self.world.side(first).some()
        };
        side_along(&|squad| self.engine.owner(squad))
            .or_else(|| side_along(&|squad| self.engine.members(squad).first().copied()))
            .unwrap_or(Entity::NONE)
    }

    pub(super) fn count_events(&mut self, report: &Report<GameCommand>) {
        let mut disbanded = Vec::new();
        for event in report.events() {
            if event.agent().is_made() {
                self.track_squad(event.agent());
            }
            if let Event::Notice(notice) = event {
                match &*notice.what {
                    "squad_formed" if notice.agent.is_made() && !self.world.is_tracked(notice.agent) => {
                        // It has been disbanded already, in the tick in which it was formed.
                        self.world.track_squad(notice.agent, notice.subject, self.side(notice.context.target));
                    }
                    "squad_split" => self.track_squad(notice.context.target),
                    "squad_disbanded" => disbanded.push(notice.agent),
                    _ => {}
                }
            }
            self.world.count_event(event);
        }
        self.world.forget_departed(&disbanded);
    }

    /// A squad's side follows its superiors' and its members', so a change to any side may have changed it.
    pub(super) fn follow_changes_of_side(&mut self) {
        if std::mem::take(&mut self.world.have_sides_changed) {
            self.world.squads().collect::<Vec<_>>().into_iter().for_each(|squad| self.track_squad(squad));
        }
    }

    /// A squad that has been despawned keeps the side that it last had.
    pub(super) fn track_squad(&mut self, squad: Entity) {
        if let Some(kind) = self.engine.kind(squad).filter(|_| squad.is_made()) {
            self.world.track_squad(squad, Entity::named(kind), self.side(squad));
        }
    }
}
