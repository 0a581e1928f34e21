//! Goals and orders from the game or a player.

use std::ffi::c_char;

use warband::{Context, Entity, Issue, OrderId};

use crate::border::{items, optional, text};
use crate::handles::{WbEngine, with};
use crate::host::give;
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

/// An order from the game, about nothing, at its own priority, in place of any others.
#[unsafe(no_mangle)]
pub extern "C" fn wb_default_issue() -> WbIssue {
    WbIssue { context: Context::EMPTY.into(), issuer: Entity::NONE.0, priority: 0.0, queue: 0 }
}

/// Gives an order of the specs to every receiver, or after a failure to none; a null `issue` is the default.
/// Notices such as `order_done` then tell of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_order(
    engine: *mut WbEngine,
    receivers: *const u64,
    count: usize,
    order: *const c_char,
    issue: *const WbIssue,
    order_id: *mut u64,
) -> WbResult {
    give(engine, order_id, "order_id", |host| {
        let WbIssue { context, issuer, priority, queue } = optional(issue).unwrap_or_else(|| wb_default_issue());
        let (issuer, priority) = (Entity(issuer).some(), unless_zero(priority));
        let issue = Issue { context: context.into(), issuer, priority, queue: queue != 0 };
        Ok(host.engine()?.order(items(receivers.cast(), count, "receivers")?, text(order, "order")?, issue)?.0)
    })
}

/// Takes an order back from all who still hold it.
#[unsafe(no_mangle)]
pub extern "C" fn wb_withdraw(engine: *mut WbEngine, order_id: u64) -> WbResult {
    with(engine, |host| host.engine().map(|engine| engine.withdraw(OrderId(order_id))))
}

/// Takes back every order that these receivers hold, whoever gave it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_withdraw_all(engine: *mut WbEngine, receivers: *const u64, count: usize) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(receivers, count, "receivers")?, |receiver| engine.withdraw_all(Entity(receiver)))
    })
}

/// Gives agents a goal of the specs to plan for, in place of the last that was set. With a null `context`, a goal that
/// has fetchers takes the one that it scores best. `priority` is above 0, or 0 for the goal's `step_priority`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_goal(
    engine: *mut WbEngine,
    agents: *const u64,
    count: usize,
    goal: *const c_char,
    context: *const WbContext,
    priority: f32,
) -> WbResult {
    with(engine, |host| {
        let (engine, goal, context) = (host.engine()?, text(goal, "goal")?, context_or_empty(context));
        for_all(items(agents, count, "agents")?, |agent| {
            engine.set_goal(Entity(agent), goal, context, unless_zero(priority))
        })
    })
}

/// Takes back the goals that were set, if they are still in force.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_clear_goal(engine: *mut WbEngine, agents: *const u64, count: usize) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(agents, count, "agents")?, |agent| engine.clear_goal(Entity(agent)).map(drop))
    })
}
