//! Membership's turn in the tick, which finds the centres of squads, and its saved state.

use serde_json::json;
use warband_core::{BySlot, Entity, Schedule, Slot, Vec2, parallel};
use warband_expr::Word;
use warband_world::{Commit, Entities, Rules, System, SystemId, WorldReader, decode, encode};

use super::{Assignment, MemberGroup, Membership, OwnerLink, OwnerTree};

/// Seconds between updates of a squad's centre.
const CENTRE_PERIOD: f32 = 0.2;
/// The fewest squads that are worth a thread.
const LEAST_SHARE: usize = 128;

type Centre = Option<Vec2>;
type SavedMembership =
    (Vec<(Slot, Option<OwnerLink>)>, Vec<(Slot, Assignment)>, Vec<(Slot, Option<Box<MemberGroup>>)>, Schedule);

/// The centres of squads that were found in this tick.
#[derive(Default)]
pub struct SquadCentres {
    due: Vec<Slot>,
    found: Vec<Vec<(Slot, Centre)>>,
}

impl Membership {
    /// Has a squad's centre found at the next chance, if the engine made it.
    pub(crate) fn update_centre_soon(&mut self, slot: Slot, commit: &Commit<'_>) {
        if commit.entities.entity(slot).is_made() {
            self.tree.centre_updates.hasten(slot, commit.now);
        }
    }

    /// A squad's centre as it was last found, or as it is now if the squad is too new to have one.
    pub(super) fn position(&self, squad: Entity, reader: &WorldReader<'_>) -> Centre {
        let slot = reader.entities.slot(squad)?;
        let known = self.tree.groups[slot].as_ref()?.centre;
        known.or_else(|| (self.tree.centre_updates.get(slot) <= reader.now).then(|| self.centre(squad, reader))?)
    }

    fn centre(&self, squad: Entity, reader: &WorldReader<'_>) -> Centre {
        let entities = reader.entities;
        let units = self.below(squad, entities).filter(|it| it.is_games()).map(|it| reader.position_of(it));
        let (x, y, count) = units
            .filter(|at| at.x.is_finite() && at.y.is_finite())
            .fold((0.0, 0.0, 0), |(x, y, count), at| (x + f64::from(at.x), y + f64::from(at.y), count + 1));
        (count > 0).then(|| Vec2::new((x / f64::from(count)) as f32, (y / f64::from(count)) as f32))
    }

    /// Whether owners and members name each other, and every chain of owners ends.
    fn is_a_forest(&self, entities: &Entities) -> bool {
        let OwnerTree { links, groups, centre_updates, .. } = &self.tree;
        let members = |owner: Slot| groups[owner].as_ref().map_or(&[][..], |group| &group.members);
        let is_listed = |(slot, link): (Slot, &Option<OwnerLink>)| {
            link.is_some_and(|link| members(link.owner).get(link.rank() as usize) == Some(&entities.entity(slot)))
        };
        let is_named = |owner: Slot| {
            let names_it =
                |(rank, &member)| entities.slot(member).and_then(|it| links[it]) == Some(OwnerLink::new(owner, rank));
            let leader = groups[owner].as_ref().and_then(|group| group.leader.some());
            (0..).zip(members(owner)).all(names_it) && leader.is_none_or(|it| members(owner).first() == Some(&it))
        };
        let tops = entities.roster().iter().filter(|&(slot, _)| links[slot].is_none());
        centre_updates.slots() <= entities.roster().entities().len()
            && links.filled().all(is_listed)
            && groups.filled().all(|(owner, _)| is_named(owner))
            && tops.map(|(_, top)| 1 + self.below(top, entities).count()).sum::<usize>() == entities.roster().len()
    }

    /// Takes on what [`System::save`] wrote.
    pub fn restore(&mut self, saved: &[u8], commit: &mut Commit<'_>) -> Result<(), String> {
        let entities = commit.entities;
        let ((links, assignments, groups, centre_updates), roster) =
            (decode::<SavedMembership>(saved)?, entities.roster());
        let links = BySlot::restore(links, roster)?;
        let assignments = BySlot::restore(assignments, roster)?;
        self.tree = OwnerTree { links, assignments, groups: BySlot::restore(groups, roster)?, centre_updates, made: 0 };
        for (slot, entity) in roster.iter() {
            self.tree.made += usize::from(entity.is_made());
            self.owner_slot(slot).into_iter().for_each(|owner| self.tally(slot, owner, 1, entities));
        }
        if self.is_a_forest(entities) { Ok(()) } else { Err("its owners and members do not match".to_owned()) }
    }

    /// Finds the game's attribute `side`, once every spec is compiled.
    pub fn prepare(&mut self, rules: &Rules) {
        self.side = rules.program.vocabulary().get(Word::Input, "side").map(|signature| signature.address);
    }

    /// Gives a squad that the engine has made its group.
    pub fn spawned(&mut self, slot: Slot, entity: Entity, commit: &mut Commit<'_>) {
        if entity.is_made() {
            self.tree.made += 1;
            self.change_group(slot);
            self.update_centre_soon(slot, commit);
        }
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot, entity: Entity) {
        self.tree.made -= usize::from(entity.is_made());
        self.tree.centre_updates.set(slot, Schedule::NEVER);
        self.tree.assignments.take(slot);
        self.tree.groups.take(slot);
    }

    /// Frees its spare memory.
    pub fn shed(&mut self) {
        self.tree.groups.iter_mut().flat_map(|(_, group)| group).for_each(|group| group.members.shrink_to_fit());
    }

    /// Finds the centre of each squad that is due.
    pub fn find_centres(&self, reader: &WorldReader<'_>, SquadCentres { due, found }: &mut SquadCentres) {
        let entities = reader.entities;
        self.tree.centre_updates.due(reader.now, due);
        parallel::map(due, LEAST_SHARE, found, |due, found| {
            found.extend(due.iter().map(|&slot| (slot, self.centre(entities.entity(slot), reader))));
        });
    }

    /// Takes on those centres.
    pub fn set_centres(&mut self, centres: &mut SquadCentres, commit: &Commit<'_>) {
        let period = commit.rules().config.rate.ticks(CENTRE_PERIOD);
        for (slot, centre) in centres.found.iter_mut().flat_map(|found| found.drain(..)) {
            if let Some(Some(group)) = self.tree.groups.get_mut(slot) {
                group.centre = centre;
            }
            self.tree.centre_updates.set(slot, Schedule::staggered(slot, commit.now, period));
        }
    }
}

impl System for Membership {
    fn id(&self) -> SystemId {
        SystemId::Membership
    }

    fn save(&self) -> Vec<u8> {
        encode(&self.tree)
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        let OwnerTree { links, assignments, groups, centre_updates, .. } = &self.tree;
        encode(&(links[slot], assignments[slot], &groups[slot], centre_updates.get(slot)))
    }

    fn inspect(&self, slot: Slot, entity: Entity, reader: &WorldReader<'_>) -> serde_json::Value {
        let entities = reader.entities;
        let text = |id: Entity| id.some().map(|id| id.to_string());
        let link = self.tree.links[slot];
        let Assignment { role, assigned } = self.tree.assignments[slot];
        if link.is_none() && self.tree.groups[slot].is_none() {
            return serde_json::Value::Null;
        }
        json!({
            "owner": self.owner(entity, entities).and_then(text),
            "rank": link.map(OwnerLink::rank),
            "role": reader.program.text(role),
            "assigned": text(assigned),
            "leader": self.leader(entity, entities).and_then(text),
            "members": self.members(entity, entities).iter().copied().map(text).collect::<Vec<_>>(),
        })
    }
}
