//! What agents sense, remember, need, feel and are told.

use std::ffi::c_char;

use warband::Entity;

use crate::border::{items, text};
use crate::handles::{WbEngine, with};
use crate::host::give;
use crate::result::{WbResult, for_all};
use crate::values::{WbContext, WbVec2, context_or_empty, unless_zero};

/// A noise that the game made.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbNoise {
    /// Who made it, or `WB_NONE`.
    pub source: u64,
    /// Where.
    pub place: WbVec2,
    /// How far it carries, in world units.
    pub range: f32,
}

/// Damage that the game dealt.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbHit {
    /// Who took it.
    pub victim: u64,
    /// Who dealt it, or `WB_NONE`.
    pub attacker: u64,
    /// How much, from 0.
    pub amount: f32,
}

/// Makes noises of one name. Those with a sense of hearing hear them in the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_noise(
    engine: *mut WbEngine,
    name: *const c_char,
    noises: *const WbNoise,
    count: usize,
) -> WbResult {
    with(engine, |host| {
        let (engine, name) = (host.engine()?, text(name, "name")?);
        for_all(items(noises, count, "noises")?, |it| engine.noise(name, Entity(it.source), it.place.into(), it.range))
    })
}

/// Reports damage. Victims with a sense of damage feel it in the next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_hurt(engine: *mut WbEngine, hits: *const WbHit, count: usize) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(hits, count, "hits")?, |hit| engine.hurt(Entity(hit.victim), Entity(hit.attacker), hit.amount))
    })
}

/// Sends a message, which is read in the next tick. `sender` may be `WB_NONE`, and `about` null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_send(
    engine: *mut WbEngine,
    sender: u64,
    receivers: *const u64,
    count: usize,
    topic: *const c_char,
    about: *const WbContext,
) -> WbResult {
    with(engine, |host| {
        let (engine, topic, about) = (host.engine()?, text(topic, "topic")?, context_or_empty(about));
        for_all(items(receivers, count, "receivers")?, |to| engine.send(Entity(sender), Entity(to), topic, about))
    })
}

/// Tells one agent all that another remembers.
#[unsafe(no_mangle)]
pub extern "C" fn wb_share_memories(engine: *mut WbEngine, from: u64, to: u64) -> WbResult {
    with(engine, |host| Ok(host.engine()?.share_memories(Entity(from), Entity(to))?))
}

/// Has an agent forget an entity, if it knew of it.
#[unsafe(no_mangle)]
pub extern "C" fn wb_forget(engine: *mut WbEngine, agent: u64, entity: u64) -> WbResult {
    with(engine, |host| Ok(host.engine()?.forget(Entity(agent), Entity(entity)).map(drop)?))
}

/// Adds stress, from 0 to 1, to an agent whose kind has a `pace`, and has it think in the next tick.
#[unsafe(no_mangle)]
pub extern "C" fn wb_startle(engine: *mut WbEngine, agent: u64, stress: f32) -> WbResult {
    with(engine, |host| Ok(host.engine()?.startle(Entity(agent), stress)?))
}

/// The level of one of an agent's needs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_need(engine: *mut WbEngine, agent: u64, name: *const c_char, level: *mut f32) -> WbResult {
    give(engine, level, "level", |host| Ok(host.engine()?.need(Entity(agent), text(name, "name")?)?))
}

/// Sets one of an agent's needs, which is held within its `min` and `max`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_need(engine: *mut WbEngine, agent: u64, name: *const c_char, level: f32) -> WbResult {
    with(engine, |host| Ok(host.engine()?.set_need(Entity(agent), text(name, "name")?, level)?))
}

/// One of an agent's traits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_trait_of(
    engine: *mut WbEngine,
    agent: u64,
    name: *const c_char,
    value: *mut f32,
) -> WbResult {
    give(engine, value, "value", |host| Ok(host.engine()?.trait_of(Entity(agent), text(name, "name")?)?))
}

/// Replaces a trait that an agent rolled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_trait(engine: *mut WbEngine, agent: u64, name: *const c_char, value: f32) -> WbResult {
    with(engine, |host| Ok(host.engine()?.set_trait(Entity(agent), text(name, "name")?, value)?))
}

/// How an entity or side regards another, from -1 to 1. A side is a faction's id, or a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_attitude(engine: *mut WbEngine, of: u64, to: u64, attitude: *mut f32) -> WbResult {
    give(engine, attitude, "attitude", |host| {
        host.run(|engine, tables| engine.attitude(tables, Entity(of), Entity(to)))
    })
}

/// Overrides how one entity regards another or a side, from -1 to 1, for some seconds or with 0 for good.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_attitude(engine: *mut WbEngine, of: u64, to: u64, attitude: f32, seconds: f32) -> WbResult {
    with(engine, |host| Ok(host.engine()?.set_attitude(Entity(of), Entity(to), attitude, unless_zero(seconds))?))
}

/// Removes such an override.
#[unsafe(no_mangle)]
pub extern "C" fn wb_reset_attitude(engine: *mut WbEngine, of: u64, to: u64) -> WbResult {
    with(engine, |host| Ok(host.engine()?.reset_attitude(Entity(of), Entity(to))?))
}

/// Sets how two sides regard each other, from -1 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_sides(engine: *mut WbEngine, side: u64, other: u64, attitude: f32) -> WbResult {
    with(engine, |host| Ok(host.engine()?.set_sides(Entity(side), Entity(other), attitude)?))
}

/// Sets how one side regards another, from -1 to 1, and leaves the other's view as it is.
#[unsafe(no_mangle)]
pub extern "C" fn wb_set_sides_one_way(engine: *mut WbEngine, side: u64, other: u64, attitude: f32) -> WbResult {
    with(engine, |host| Ok(host.engine()?.set_sides_one_way(Entity(side), Entity(other), attitude)?))
}

/// Returns two sides to what the specs say of them.
#[unsafe(no_mangle)]
pub extern "C" fn wb_reset_sides(engine: *mut WbEngine, side: u64, other: u64) -> WbResult {
    with(engine, |host| host.engine().map(|engine| engine.reset_sides(Entity(side), Entity(other))))
}
