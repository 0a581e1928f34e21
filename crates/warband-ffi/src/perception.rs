//! Perception: noises, damage, messages and memory.

use std::ffi::c_char;

use warband::Entity;

use crate::handles::{WbEngine, with_engine};
use crate::pointers::{slice, text};
use crate::result::{WbResult, for_all};
use crate::values::{WbContext, WbVec2, context_or_empty};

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

/// Reports noise of one name. Agents with a sense of hearing perceive it in the next tick.
#[cfg_attr(false, csharp = "(name, place, range, source = Ids.None)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_noise(
    engine: *mut WbEngine,
    name: *const c_char,
    noises: *const WbNoise,
    count: usize,
) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        let name = text(name, "name")?;
        for_all(slice(noises, count, "noises")?, |it| engine.noise(name, Entity(it.source), it.place.into(), it.range))
    })
}

/// Reports damage. A victim with a sense of damage perceives it in the next tick.
#[cfg_attr(false, csharp = "(victim, amount, attacker = Ids.None)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_hurt(engine: *mut WbEngine, hits: *const WbHit, count: usize) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(hits, count, "hits")?, |hit| engine.hurt(Entity(hit.victim), Entity(hit.attacker), hit.amount))
    })
}

/// Sends a message, which is read in the next tick. `sender` may be `WB_NONE`.
///
/// `about` may be null.
#[cfg_attr(false, csharp = "(receivers, topic, about = default, sender = Ids.None)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_send(
    engine: *mut WbEngine,
    sender: u64,
    receivers: *const u64,
    count: usize,
    topic: *const c_char,
    about: *const WbContext,
) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        let topic = text(topic, "topic")?;
        let about = context_or_empty(about);
        for_all(slice(receivers, count, "receivers")?, |to| engine.send(Entity(sender), Entity(to), topic, about))
    })
}

/// Tells the agent `to` all that the agent `from` remembers.
#[cfg_attr(false, csharp = "(from as teller, to as listener)")]
#[unsafe(no_mangle)]
pub extern "C" fn wb_share_memories(engine: *mut WbEngine, from: u64, to: u64) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.share_memories(Entity(from), Entity(to))?))
}

/// Has an agent forget an entity, if it knew of it.
#[unsafe(no_mangle)]
pub extern "C" fn wb_forget(engine: *mut WbEngine, agent: u64, entity: u64) -> WbResult {
    with_engine(engine, |instance| Ok(instance.engine()?.forget(Entity(agent), Entity(entity)).map(drop)?))
}
