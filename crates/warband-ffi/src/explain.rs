//! Looking inside an engine. The answers are text, for tools and logs, and asking changes nothing.

use std::ffi::c_char;
use std::fmt::Display;

use serde::Serialize;
use serde_json::json;
use warband::Entity;

use crate::border::{self, choice};
use crate::handles::WbEngine;
use crate::host::{give, give_text};
use crate::result::{Failure, Fallible, WbResult};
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

pub(crate) fn json(value: &impl Serialize) -> Fallible<String> {
    serde_json::to_string(value).map_err(Failure::invalid)
}

fn written(value: &(impl Serialize + Display), format: i32) -> Fallible<String> {
    match choice(format, &[WbFormat::Json, WbFormat::Text], "format")? {
        WbFormat::Json => json(value),
        WbFormat::Text => Ok(value.to_string()),
    }
}

/// How an agent decides in the next tick, in a `WbFormat`: every candidate, factor by factor. It costs a clone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_explain(
    engine: *mut WbEngine,
    agent: u64,
    format: i32,
    text: *mut *const c_char,
) -> WbResult {
    give_text(engine, text, |host| written(&host.run(|engine, tables| engine.explain(tables, Entity(agent)))??, format))
}

/// Why an agent does not choose an action in the next tick, in a `WbFormat`. It costs a clone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_why_not(
    engine: *mut WbEngine,
    agent: u64,
    action: *const c_char,
    format: i32,
    text: *mut *const c_char,
) -> WbResult {
    give_text(engine, text, |host| {
        let action = border::text(action, "action")?;
        written(&host.run(|engine, tables| engine.why_not(tables, Entity(agent), action))??, format)
    })
}

/// An entity's `kind`, what it is `running`, its `states`, and what the engine's `parts` hold for it, such as its plan,
/// orders, claims and memory, as JSON. It is cheap.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_inspect(engine: *mut WbEngine, entity: u64, text: *mut *const c_char) -> WbResult {
    give_text(engine, text, |host| {
        let entity = Entity(entity);
        let parts = host.run(|engine, tables| engine.inspect(tables, entity))??;
        let engine = host.engine()?;
        let running = engine.running(entity).map(|it| {
            json!({
                "action": it.action, "channel": it.channel, "depth": it.depth,
                "context": it.context, "state": it.state, "started": it.started,
            })
        });
        let (running, states): (Vec<_>, Vec<_>) = (running.collect(), engine.states(entity).collect());
        json(&json!({"kind": engine.kind(entity), "running": running, "states": states, "parts": parts}))
    })
}

/// Each of an agent's goals, with its score, its standing and its plan or why it has none, as JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_goals(engine: *mut WbEngine, agent: u64, text: *mut *const c_char) -> WbResult {
    give_text(engine, text, |host| json(&host.run(|engine, tables| engine.goals(tables, Entity(agent)))??))
}

/// Every claim on a SmartObject's slots and quantities, as JSON: a list with `holder`, `owner`, `name` and `amount`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_claims(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    give_text(engine, text, |host| {
        let claims = host.engine()?.claims();
        let claims =
            claims.map(|it| json!({"holder": it.holder, "owner": it.owner, "name": it.name, "amount": it.amount}));
        json(&claims.collect::<Vec<_>>())
    })
}

/// The considerations that scored 0 for a missing input since this was last asked, as JSON. A column that the game
/// forgot to set shows here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_take_missing_inputs(engine: *mut WbEngine, text: *mut *const c_char) -> WbResult {
    give_text(engine, text, |host| json(&host.engine()?.take_missing_inputs()))
}

/// The value of one of the specs' `expressions`, with `agent`, which may be `WB_NONE`, as `self`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_evaluate(
    engine: *mut WbEngine,
    expression: *const c_char,
    agent: u64,
    value: *mut WbValue,
) -> WbResult {
    give(engine, value, "value", |host| {
        let name = border::text(expression, "expression")?;
        Ok(host.run(|engine, tables| engine.evaluate(tables, name, Entity(agent)))??.into())
    })
}
