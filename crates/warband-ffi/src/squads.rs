//! Who owns whom.

use std::ffi::c_char;

use warband::{Entity, Error, Vec2};

use crate::border::{items, optional, text};
use crate::handles::{WbEngine, with};
use crate::host::{give, give_ids};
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

/// Gives entities an owner in place of any that they had, or with `WB_NONE` none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_owner(
    engine: *mut WbEngine,
    members: *const u64,
    count: usize,
    owner: u64,
) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(members, count, "members")?, |member| engine.set_owner(Entity(member), Entity(owner).some()))
    })
}

/// Makes a squad of these members, under `owner` or `WB_NONE`. The engine despawns it when its last member leaves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_form_squad(
    engine: *mut WbEngine,
    kind: *const c_char,
    owner: u64,
    members: *const u64,
    count: usize,
    squad: *mut u64,
) -> WbResult {
    give(engine, squad, "squad", |host| {
        let members = items(members.cast(), count, "members")?;
        Ok(host.engine()?.form_squad(text(kind, "kind")?, Entity(owner).some(), members)?.0)
    })
}

/// Forms a squad by its kind's `composition` from an owner's members, around a place or with null anywhere.
/// It is `WB_NONE` if there are too few.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_recruit(
    engine: *mut WbEngine,
    kind: *const c_char,
    owner: u64,
    around: *const WbVec2,
    squad: *mut u64,
) -> WbResult {
    give(engine, squad, "squad", |host| {
        let (kind, around) = (text(kind, "kind")?, optional(around).map(Vec2::from));
        Ok(host.run(|engine, tables| engine.recruit(tables, Entity(owner), kind, around))??.unwrap_or_default().0)
    })
}

/// Fills what it can of the gaps in a squad's `composition`, and gives the new members.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_reinforce(
    engine: *mut WbEngine,
    squad: u64,
    ids: *mut *const u64,
    count: *mut usize,
) -> WbResult {
    give_ids(engine, ids, count, |host| Ok(host.run(|engine, tables| engine.reinforce(tables, Entity(squad)))??))
}

/// Moves every member of one squad to another.
#[unsafe(no_mangle)]
pub extern "C" fn wb_merge(engine: *mut WbEngine, from: u64, into: u64) -> WbResult {
    with(engine, |host| Ok(host.engine()?.merge(Entity(from), Entity(into))?))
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
    give(engine, second, "second", |host| {
        Ok(host.engine()?.split(Entity(squad), items(members.cast(), count, "members")?)?.0)
    })
}

/// Returns a squad's members to its owner, and despawns it if the engine made it.
#[unsafe(no_mangle)]
pub extern "C" fn wb_disband(engine: *mut WbEngine, squad: u64) -> WbResult {
    with(engine, |host| Ok(host.engine()?.disband(Entity(squad))?))
}

/// Makes one of a squad's members its leader.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_leader(engine: *mut WbEngine, squad: u64, member: u64) -> WbResult {
    with(engine, |host| Ok(host.engine()?.set_leader(Entity(squad), Entity(member))?))
}

/// An entity's place in the hierarchy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_membership(engine: *mut WbEngine, entity: u64, membership: *mut WbMembership) -> WbResult {
    give(engine, membership, "membership", |host| {
        let (engine, entity) = (host.engine()?, Entity(entity));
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

/// Those that an entity owns directly, in order of rank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_members(
    engine: *mut WbEngine,
    owner: u64,
    ids: *mut *const u64,
    count: *mut usize,
) -> WbResult {
    give_ids(engine, ids, count, |host| {
        let (engine, owner) = (host.engine()?, Entity(owner));
        engine.kind(owner).ok_or(Error::NotSpawned(owner))?;
        Ok(engine.members(owner).to_vec())
    })
}
