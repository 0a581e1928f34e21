//! Squads and factions: who is a member of what.

use std::ffi::c_char;

use warband::{Entity, Error, Vec2};

use crate::handles::{WbEngine, with_engine};
use crate::outputs::{with_ids_output, with_output};
use crate::pointers::{optional, slice, text};
use crate::result::{WbResult, for_all};
use crate::values::WbVec2;

/// An entity's place in the hierarchy. What it lacks is `WB_NONE`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbMembership {
    /// The squad or faction that it belongs to.
    pub owner: u64,
    /// The name of its role there.
    pub role: u64,
    /// The target that its squad has assigned to it.
    pub assigned: u64,
    /// The leader of its own members.
    pub leader: u64,
}

/// Gives entities an owner in place of any that they had. `WB_NONE` leaves them with no owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_owner(
    engine: *mut WbEngine,
    members: *const u64,
    count: usize,
    owner: u64,
) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(members, count, "members")?, |member| engine.set_owner(Entity(member), Entity(owner).some()))
    })
}

/// Makes a squad of these members, under `owner` or `WB_NONE`. The engine despawns it when its last member leaves.
#[cfg_attr(false, csharp = "(kind, members, owner = Ids.None)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_form_squad(
    engine: *mut WbEngine,
    kind: *const c_char,
    owner: u64,
    members: *const u64,
    count: usize,
    squad: *mut u64,
) -> WbResult {
    with_output(engine, squad, "squad", |instance| {
        let members = slice(members.cast(), count, "members")?;
        Ok(instance.engine()?.form_squad(text(kind, "kind")?, Entity(owner).some(), members)?.0)
    })
}

/// Forms a squad by its kind's `composition` from an owner's members, near `around`, or anywhere if that is null.
/// If there are too few members, no squad is formed.
///
/// `squad` is then `WB_NONE`.
#[cfg_attr(false, csharp = "(kind, owner, around = null) -> ulong?")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_recruit(
    engine: *mut WbEngine,
    kind: *const c_char,
    owner: u64,
    around: *const WbVec2,
    squad: *mut u64,
) -> WbResult {
    with_output(engine, squad, "squad", |instance| {
        let kind = text(kind, "kind")?;
        let around = optional(around).map(Vec2::from);
        Ok(instance.run(|engine, world| engine.recruit(world, Entity(owner), kind, around))??.unwrap_or_default().0)
    })
}

/// Fills what it can of the gaps in a squad's `composition`, and returns the new members.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_reinforce(
    engine: *mut WbEngine,
    squad: u64,
    ids: *mut *const u64,
    count: *mut usize,
) -> WbResult {
    with_ids_output(engine, ids, count, |instance| {
        Ok(instance.run(|engine, world| engine.reinforce(world, Entity(squad)))??)
    })
}

/// Moves every member of the squad `from` to the squad `into`.
#[cfg_attr(false, csharp = "(from as squad, into as other)")]
#[unsafe(no_mangle)]
pub extern "C" fn wb_merge(engine: *mut WbEngine, from: u64, into: u64) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.merge(Entity(from), Entity(into))?))
}

/// Makes a second squad of the same kind and owner, of these of a squad's members.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_split(
    engine: *mut WbEngine,
    squad: u64,
    members: *const u64,
    count: usize,
    second: *mut u64,
) -> WbResult {
    with_output(engine, second, "second", |instance| {
        Ok(instance.engine()?.split(Entity(squad), slice(members.cast(), count, "members")?)?.0)
    })
}

/// Returns a squad's members to its owner, and despawns it if the engine made it.
#[unsafe(no_mangle)]
pub extern "C" fn wb_disband(engine: *mut WbEngine, squad: u64) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.disband(Entity(squad))?))
}

/// Makes one of a squad's members its leader.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_leader(engine: *mut WbEngine, squad: u64, member: u64) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.set_leader(Entity(squad), Entity(member))?))
}

/// An entity's owner, the name of its role there, the target assigned to it, and the leader of its own members.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_membership(engine: *mut WbEngine, entity: u64, membership: *mut WbMembership) -> WbResult {
    with_output(engine, membership, "membership", |instance| {
        let engine = instance.engine()?;
        let entity = Entity(entity);
        engine.kind(entity).ok_or(Error::NotSpawned(entity))?;
        let all = [
            engine.owner(entity),
            engine.role(entity).map(Entity::named),
            engine.assigned(entity),
            engine.leader(entity),
        ];
        let [owner, role, assigned, leader] = all.map(|id| id.unwrap_or_default().0);
        Ok(WbMembership { owner, role, assigned, leader })
    })
}

/// An entity's direct members, in order of rank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_members(
    engine: *mut WbEngine,
    owner: u64,
    ids: *mut *const u64,
    count: *mut usize,
) -> WbResult {
    with_ids_output(engine, ids, count, |instance| {
        let engine = instance.engine()?;
        let owner = Entity(owner);
        engine.kind(owner).ok_or(Error::NotSpawned(owner))?;
        Ok(engine.members(owner).to_vec())
    })
}
