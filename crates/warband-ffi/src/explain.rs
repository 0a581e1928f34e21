//! Looking inside an engine. The answers are text, for tools and logs, and asking changes nothing.

use std::ffi::c_char;
use std::fmt::Display;

use serde::Serialize;
use serde_json::json;
use warband::Entity;

use crate::handles::WbEngine;
use crate::outputs::{with_output, with_text_output};
use crate::pointers::{self, enum_value};
use crate::result::{CallError, CallResult, WbResult};
use crate::values::WbValue;

/// The form of an explanation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbFormat {
    /// For programs.
    Json = 0,
    /// For people.
    Text = 1,
}

pub(crate) fn json(value: &impl Serialize) -> CallResult<String> {
    serde_json::to_string(value).map_err(CallError::invalid)
}

fn formatted(value: &(impl Serialize + Display), format: i32) -> CallResult<String> {
    match enum_value(format, &[WbFormat::Json, WbFormat::Text], "format")? {
        WbFormat::Json => json(value),
        WbFormat::Text => Ok(value.to_string()),
    }
}

/// How an agent decides in the next tick, in a `WbFormat`: every candidate, factor by factor. It costs as much
/// as cloning the engine.
#[cfg_attr(false, csharp = "(agent, format = Format.Text)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_explain(
    engine: *mut WbEngine,
    agent: u64,
    format: i32,
    text: *mut *const c_char,
) -> WbResult {
    with_text_output(engine, text, |instance| {
        formatted(&instance.run(|engine, world| engine.explain(world, Entity(agent)))??, format)
    })
}

/// Why an agent does not choose an action in the next tick, in a `WbFormat`. It costs as much as cloning the engine.
#[cfg_attr(false, csharp = "(agent, action, format = Format.Text)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_why_not(
    engine: *mut WbEngine,
    agent: u64,
    action: *const c_char,
    format: i32,
    text: *mut *const c_char,
) -> WbResult {
    with_text_output(engine, text, |instance| {
        let action = pointers::text(action, "action")?;
        formatted(&instance.run(|engine, world| engine.why_not(world, Entity(agent), action))??, format)
    })
}

/// An entity's state, as JSON: its `kind`, what it is `running`, its `states`, and under `parts` its plan, orders,
/// claims, memory and so on. It is cheap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_inspect(engine: *mut WbEngine, entity: u64, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| {
        let entity = Entity(entity);
        let parts = instance.run(|engine, world| engine.inspect(world, entity))??;
        let engine = instance.engine()?;
        let running = engine.running(entity).map(|it| {
            json!({
                "action": it.action, "channel": it.channel, "depth": it.depth,
                "context": it.context, "state": it.state, "started": it.started,
            })
        });
        let running: Vec<_> = running.collect();
        let states: Vec<_> = engine.states(entity).collect();
        json(&json!({"kind": engine.kind(entity), "running": running, "states": states, "parts": parts}))
    })
}

/// Each of an agent's goals, with its score, its standing and its plan or why it has none, as JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_goals(engine: *mut WbEngine, agent: u64, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| json(&instance.run(|engine, world| engine.goals(world, Entity(agent)))??))
}

/// Every claim on a SmartObject's slots and quantities, as JSON: a list with `holder`, `owner`, `name` and `amount`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_claims(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| {
        let claims = instance.engine()?.claims();
        let claims =
            claims.map(|it| json!({"holder": it.holder, "owner": it.owner, "name": it.name, "amount": it.amount}));
        json(&claims.collect::<Vec<_>>())
    })
}

/// The considerations that scored 0 for a missing input since this was last asked, as JSON. A column that the game
/// forgot to set shows here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_take_missing_inputs(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| json(&instance.engine()?.take_missing_inputs()))
}

/// The value of one of the specs' `expressions`, with `agent`, which may be `WB_NONE`, as `self`.
#[cfg_attr(false, csharp = "(expression, agent = Ids.None)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_evaluate(
    engine: *mut WbEngine,
    expression: *const c_char,
    agent: u64,
    value: *mut WbValue,
) -> WbResult {
    with_output(engine, value, "value", |instance| {
        let name = pointers::text(expression, "expression")?;
        Ok(instance.run(|engine, world| engine.evaluate(world, name, Entity(agent)))??.into())
    })
}
