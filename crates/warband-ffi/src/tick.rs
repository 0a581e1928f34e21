//! A tick, its commands, and the game's answers to them.

use std::mem::offset_of;

use std::ffi::c_char;

use warband::{
    Args, Command, Context, Engine, Entity, Error, Outcome, Report, Start, Status, Steer, Stop, Ticket, Update,
};

use crate::handles::{WbEngine, with_engine};
use crate::instance::Instance;
use crate::names::intern;
use crate::outputs::with_output;
use crate::pointers::{enum_value, slice, text};
use crate::result::{CallResult, WbResult, for_all};
use crate::values::{WB_NONE, WbContext, WbTicket, WbValue, WbVec2};
use crate::world::WorldData;

/// Whether a call of a handler begins, changes or has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbCommandKind {
    /// It begins, and goes on until the game finishes it or it is stopped.
    Start = 0,
    /// It has ended. Every start has exactly one stop, before the next action starts on its channel.
    Stop = 1,
    /// Its arguments have changed. Only a handler that asked with `wb_request_updates` or `wb_declare_move` gets this.
    Update = 2,
}

/// How a call of a handler ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbOutcome {
    /// It has not.
    None = 0,
    /// It did what it was for.
    Done = 1,
    /// It could not.
    Failed = 2,
    /// It was stopped from outside.
    Cancelled = 3,
}

/// What the game says of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
#[allow(dead_code, reason = "C passes it as a number, which is checked")]
pub enum WbStatus {
    /// It is making progress, which renews its timeout.
    Running = 0,
    /// It is done.
    Done = 1,
    /// It cannot be done.
    Failed = 2,
}

/// Something that the engine asks of the game.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbCommand {
    /// The call, and whose it is.
    pub ticket: WbTicket,
    /// Start, stop or update.
    pub kind: WbCommandKind,
    /// The code that the handler was declared with. It is `UINT32_MAX` in the stop of a call that was restored from a
    /// snapshot, if this engine has no such handler.
    pub handler: u32,
    /// Of a start: the name of the action that calls the handler.
    pub action: u64,
    /// Of a start or an update: what it applies to.
    pub context: WbContext,
    /// Of a start or an update: where its arguments begin among the report's.
    pub first_arg: u32,
    /// Of a start or an update: how many arguments it has.
    pub arg_count: u32,
    /// Of a stop: how the call ended.
    pub outcome: WbOutcome,
}

/// An argument of a command.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbArg {
    /// Its name.
    pub name: u64,
    /// Its value in the tick of the command.
    pub value: WbValue,
}

/// How an agent that a stock motion is moving wants to move in this tick.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbSteer {
    /// Who.
    pub agent: u64,
    /// World units a second. It is zero once when the agent comes to rest.
    pub velocity: WbVec2,
    /// The unit vector along which it wants to look.
    pub facing: WbVec2,
}

// The engine's own steering list is returned without a copy, so the two layouts must be the same.
const _: () = assert!(
    size_of::<WbSteer>() == size_of::<Steer>()
        && offset_of!(WbSteer, velocity) == offset_of!(Steer, velocity)
        && offset_of!(WbSteer, facing) == offset_of!(Steer, facing)
);

/// What a tick produced. Its arrays last until the engine's next tick, whatever else is called.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct WbReport {
    /// The tick. The first is 0.
    pub tick: u32,
    /// How many agents made a decision.
    pub decisions: u32,
    /// The starts, stops and updates, in the order in which to apply them.
    pub commands: *const WbCommand,
    /// How many there are.
    pub command_count: usize,
    /// The arguments of all the starts and updates.
    pub args: *const WbArg,
    /// How many there are.
    pub arg_count: usize,
    /// The steering.
    pub steering: *const WbSteer,
    /// How many agents are steered.
    pub steering_count: usize,
}

impl Instance {
    pub(crate) fn advance(
        &mut self,
        tick: impl FnOnce(&mut Engine<WorldData>, &WorldData) -> Result<Report, Error> + Send,
    ) -> CallResult<WbReport> {
        // Dropping the last report lets the engine reuse its buffers.
        self.outputs.report = None;
        self.outputs.events.clear();
        let report = self.run(tick)??;
        self.translate(&report);
        let outputs = &mut self.outputs;
        let report = outputs.report.insert(report);
        Ok(WbReport {
            tick: report.tick(),
            decisions: report.decisions() as u32,
            commands: outputs.commands.as_ptr(),
            command_count: outputs.commands.len(),
            args: outputs.args.as_ptr(),
            arg_count: outputs.args.len(),
            steering: report.steering().as_ptr().cast(),
            steering_count: report.steering().len(),
        })
    }

    fn translate(&mut self, report: &Report) {
        let Self { state, outputs } = self;
        outputs.commands.clear();
        outputs.args.clear();
        let code = |handler| state.codes.get(&Entity::named(handler)).copied().unwrap_or(u32::MAX);
        let mut push = |kind, ticket: Ticket, handler, action, context: Context, args: Option<Args<'_>>, outcome| {
            let first_arg = outputs.args.len() as u32;
            let arg = |(name, value)| WbArg { name: intern(&mut state.names, name), value: WbValue::from(value) };
            outputs.args.extend(args.iter().flat_map(|args| args.iter()).map(arg));
            outputs.commands.push(WbCommand {
                ticket: ticket.into(),
                kind,
                handler: code(handler),
                action,
                context: context.into(),
                first_arg,
                arg_count: outputs.args.len() as u32 - first_arg,
                outcome,
            });
        };
        for command in report.commands() {
            match command {
                Command::Start(Start { ticket, handler, action, context, args, .. }) => {
                    let action = Entity::named(action).0;
                    push(WbCommandKind::Start, ticket, handler, action, context, Some(args), WbOutcome::None);
                }
                Command::Stop(Stop { ticket, handler, outcome, .. }) => {
                    push(WbCommandKind::Stop, ticket, handler, WB_NONE, Context::EMPTY, None, outcome.into());
                }
                // Steering comes last and has its own array. Only handlers written in Rust produce `Issued`.
                Command::Steer(_) | Command::Issued(..) => break,
            }
        }
        for Update { ticket, handler, context, args, .. } in report.updates() {
            push(WbCommandKind::Update, ticket, handler, WB_NONE, context, Some(args), WbOutcome::None);
        }
    }
}

impl From<Outcome> for WbOutcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done => Self::Done,
            Outcome::Failed => Self::Failed,
            Outcome::Cancelled => Self::Cancelled,
        }
    }
}

/// Runs one tick over the columns as they were last set.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_tick(engine: *mut WbEngine, report: *mut WbReport) -> WbResult {
    with_output(engine, report, "report", |instance| instance.advance(|engine, world| Ok(engine.tick(world))))
}

/// Runs one tick in which only these agents decide and act, and their searches run to the end: a turn of a turn-based
/// game. After a failure no tick has run.
#[cfg_attr(false, csharp = "by hand")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_think(
    engine: *mut WbEngine,
    agents: *const u64,
    count: usize,
    report: *mut WbReport,
) -> WbResult {
    with_output(engine, report, "report", |instance| {
        let engine = instance.engine()?;
        let agents = slice::<Entity>(agents.cast(), count, "agents")?;
        // Check first, because `advance` drops the last report, whose arrays must stay valid if this call fails.
        agents.iter().try_for_each(|&agent| engine.kind(agent).map(drop).ok_or(Error::NotSpawned(agent)))?;
        instance.advance(|engine, world| engine.think(world, agents))
    })
}

/// Ends calls, or reports their progress, with a `WbStatus`. A stale ticket is an error, but the other tickets are
/// still processed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_finish(
    engine: *mut WbEngine,
    tickets: *const WbTicket,
    count: usize,
    status: i32,
) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        let status = enum_value(status, &[Status::Running, Status::Done, Status::Failed], "status")?;
        for_all(slice(tickets, count, "tickets")?, |ticket| engine.finish(ticket.into(), status))
    })
}

/// Ends calls as failed, with a reason for a designer to read, such as `out of ammunition`. A stale ticket is an error,
/// but the other tickets are still processed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_fail(
    engine: *mut WbEngine,
    tickets: *const WbTicket,
    count: usize,
    why: *const c_char,
) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        let why = text(why, "why")?;
        for_all(slice(tickets, count, "tickets")?, |ticket| engine.fail(ticket.into(), why))
    })
}

/// Refuses commands, which fails their actions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_reject(engine: *mut WbEngine, tickets: *const WbTicket, count: usize) -> WbResult {
    with_engine(engine, |instance| {
        let engine = instance.engine()?;
        for_all(slice(tickets, count, "tickets")?, |ticket| engine.reject(ticket.into()))
    })
}
