//! Who owns whom, and the game's ways to organise squads.

use warband_core::{Entity, Problem, Vec2};
use warband_expr::World;
use warband_hierarchy::{HierarchyReader, Membership};
use warband_world::KindId;

use crate::recording::Call;
use crate::systems::Systems;
use crate::{Engine, Error};

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Gives an entity an owner in place of any that it had, or none. Its former superiors' orders are withdrawn.
    pub fn set_owner(&mut self, member: Entity, owner: Option<Entity>) -> Result<(), Error> {
        self.log(|| Call::SetOwner(member, owner));
        self.check_present([member].into_iter().chain(owner))?;
        Ok(self.state.commit_squads(|squads, commit| squads.set_owner(member, owner, commit))?)
    }

    /// Makes a squad of these members. The engine despawns it when its last member leaves.
    pub fn form_squad(&mut self, kind: &str, owner: Option<Entity>, members: &[Entity]) -> Result<Entity, Error> {
        self.log(|| Call::FormSquad(kind, owner, members.into()));
        let kind = self.state.entities.rules().find_kind(kind)?;
        self.check_present(members.iter().copied().chain(owner))?;
        let commands_owner = |&&member: &&Entity| owner.is_some_and(|owner| self.can_order(member, owner));
        if let Some(member) = members.iter().find(commands_owner) {
            return Err(Error::invalid(format!("{member} would be above its own squad")));
        }
        Ok(self.state.commit_squads(|squads, commit| squads.form(kind, owner, members.to_vec(), commit)))
    }

    /// Forms a squad by its kind's `composition` from an owner's members, near a place or anywhere, if there are enough.
    pub fn recruit(
        &mut self,
        world: &W::View<'_>,
        owner: Entity,
        kind: &str,
        near: Option<Vec2>,
    ) -> Result<Option<Entity>, Error> {
        let id = self.squad_kind(kind)?;
        self.check_present([owner])?;
        let recruitment = self.read_for_call(world, |Systems { squads, membership, .. }, world| {
            squads.find_squad(owner, id, near, &HierarchyReader { world, membership })
        });
        self.log(|| Call::Recruit(owner, kind, near));
        Ok(self.state.commit_squads(|squads, commit| squads.carry_out(recruitment, commit)).pop())
    }

    /// Fills what it can of the gaps in a squad's `composition`. Gives the new members.
    pub fn reinforce(&mut self, world: &W::View<'_>, squad: Entity) -> Result<Vec<Entity>, Error> {
        self.squad_kind(&self.state.entities.kind(self.state.slot(squad)?).name)?;
        let recruitment = self.read_for_call(world, |Systems { squads, membership, .. }, world| {
            squads.find_reinforcements(squad, &HierarchyReader { world, membership })
        });
        self.log(|| Call::Reinforce(squad));
        Ok(self.state.commit_squads(|squads, commit| squads.carry_out(recruitment, commit)))
    }

    /// Moves every member of one squad to another.
    pub fn merge(&mut self, from: Entity, into: Entity) -> Result<(), Error> {
        self.log(|| Call::Merge(from, into));
        self.check_present([from, into])?;
        Ok(self.state.commit_squads(|squads, commit| squads.merge(from, into, commit))?)
    }

    /// Makes a second squad of the same kind and owner, of these of a squad's members.
    pub fn split(&mut self, squad: Entity, members: &[Entity]) -> Result<Entity, Error> {
        self.log(|| Call::Split(squad, members.into()));
        self.check_present([squad])?;
        match members.iter().find(|&&member| self.owner(member) != Some(squad)) {
            Some(other) => Err(Error::invalid(format!("{other} is not a member of {squad}"))),
            None if members.is_empty() => Err(Error::invalid("name the members that split off")),
            None => Ok(self.state.commit_squads(|squads, commit| squads.split(squad, members.to_vec(), commit))),
        }
    }

    /// Returns a squad's members to its owner, and despawns it if the engine made it.
    pub fn disband(&mut self, squad: Entity) -> Result<(), Error> {
        self.log(|| Call::Disband(squad));
        self.check_present([squad])?;
        self.state.commit_squads(|squads, commit| squads.disband(squad, commit));
        Ok(())
    }

    /// Makes one of a squad's members its leader.
    pub fn set_leader(&mut self, squad: Entity, member: Entity) -> Result<(), Error> {
        self.log(|| Call::SetLeader(squad, member));
        self.check_present([squad, member])?;
        Ok(self.state.commit_squads(|squads, commit| squads.promote(squad, member, commit))?)
    }

    /// An entity's owner.
    pub fn owner(&self, of: Entity) -> Option<Entity> {
        self.membership().owner(of, &self.state.entities)
    }

    /// Whether `entity` is `commander` or is anywhere below it.
    pub fn can_order(&self, commander: Entity, entity: Entity) -> bool {
        self.membership().commands(commander, entity, &self.state.entities)
    }

    /// Those that an entity owns directly, in order of rank.
    pub fn members(&self, of: Entity) -> &[Entity] {
        self.membership().members(of, &self.state.entities)
    }

    /// A squad's leader.
    pub fn leader(&self, squad: Entity) -> Option<Entity> {
        self.membership().leader(squad, &self.state.entities)
    }

    /// The name of a member's role in its squad.
    pub fn role(&self, member: Entity) -> Option<&str> {
        self.membership().role(member, &self.state.entities).map(|role| self.text(role.id()))
    }

    /// The target that a member's squad has assigned to it.
    pub fn assigned(&self, member: Entity) -> Option<Entity> {
        self.membership().assigned(member, &self.state.entities)
    }

    pub(crate) fn check_present(&self, entities: impl IntoIterator<Item = Entity>) -> Result<(), Error> {
        entities.into_iter().try_for_each(|entity| self.state.slot(entity).map(drop))
    }

    fn membership(&self) -> &Membership {
        &self.state.systems.membership
    }

    fn squad_kind(&self, name: &str) -> Result<KindId, Problem> {
        let kind = self.state.entities.rules().find_kind(name)?;
        let lack = || Problem::new(format!("`{name}` has no `composition` in its `command`"));
        self.state.systems.squads.has_composition(kind).then_some(kind).ok_or_else(lack)
    }
}
