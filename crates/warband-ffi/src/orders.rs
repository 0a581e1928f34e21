//! Goals and orders from the game or a player.

use std::ffi::c_char;

use warband::{Context, Entity, Issue, OrderId};

use crate::handles::{WbEngine, with_engine};
use crate::outputs::with_output;
use crate::pointers::{optional, slice, text};
use crate::result::{WbResult, for_all};
use crate::values::{WbContext, context_or_empty, unless_zero};

/// How an order is given.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbIssue {
    /// What it applies to.
    pub context: WbContext,
    /// The commander that gives it and hears the reports, or `WB_NONE` for the game or a player.
    pub issuer: u64,
    /// A priority above 0, or 0 for the order's own.
    pub priority: f32,
    /// Not 0 if it waits for the receiver's other orders to end, instead of replacing them.
    pub queue: u32,
}

/// The default way to give an order: from the game, with an empty context, at its own priority, replacing any others.
#[unsafe(no_mangle)]
pub extern "C" fn wb_default_issue() -> WbIssue {
    WbIssue { context: Context::EMPTY.into(), issuer: Entity::NONE.0, priority: 0.0, queue: 0 }
}

/// Gives an order of the specs to every receiver, and returns its id. If it fails, nobody gets the order. Priority 0 is
/// the order's own. Notices such as `order_done` report its progress.
///
/// A null `issue` is the default.
#[cfg_attr(
    false,
    csharp = "(receivers, order, context = default, issuer = Ids.None, priority = 0, queue: bool = false)"
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_order(
    engine: *mut WbEngine,
    receivers: *const u64,
    count: usize,
    order: *const c_char,
    issue: *const WbIssue,
    order_id: *mut u64,
) -> WbResult {
    with_output(engine, order_id, "order_id", |instance| {
        let WbIssue { context, issuer, priority, queue } = optional(issue).unwrap_or_else(|| wb_default_issue());
        let issuer = Entity(issuer).some();
        let priority = unless_zero(priority);
        let issue = Issue { context: context.into(), issuer, priority, queue: queue != 0 };
        Ok(instance.engine()?.order(slice(receivers.cast(), count, "receivers")?, text(order, "order")?, issue)?.0)
    })
}

/// Takes an order back from all who still hold it.
#[unsafe(no_mangle)]
pub extern "C" fn wb_withdraw(engine: *mut WbEngine, order_id: u64) -> WbResult {
    with_engine(engine, |instance| instance.engine().map(|engine| engine.withdraw(OrderId(order_id))))
}

/// Takes back every order that these receivers hold, whoever gave it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_withdraw_all(engine: *mut WbEngine, receivers: *const u64, count: usize) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(receivers, count, "receivers")?, |receiver| engine.withdraw_all(Entity(receiver)))
    })
}

/// Gives agents a goal of the specs to plan for, in place of the last that was set. With an empty `context`, a goal
/// that has fetchers takes the context that scores best. `priority` is above 0, or 0 for the goal's `step_priority`.
///
/// A null `context` is an empty one.
#[cfg_attr(false, csharp = "(agents, goal, context = default, priority = 0)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_goal(
    engine: *mut WbEngine,
    agents: *const u64,
    count: usize,
    goal: *const c_char,
    context: *const WbContext,
    priority: f32,
) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        let goal = text(goal, "goal")?;
        let context = context_or_empty(context);
        for_all(slice(agents, count, "agents")?, |agent| {
            engine.set_goal(Entity(agent), goal, context, unless_zero(priority))
        })
    })
}

/// Takes back the goals that were set, if they are still active.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_clear_goal(engine: *mut WbEngine, agents: *const u64, count: usize) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(agents, count, "agents")?, |agent| engine.clear_goal(Entity(agent)).map(drop))
    })
}
