//! A tick, its commands, and the game's answers to them.

use std::mem::offset_of;

use warband::{Command, Context, Engine, Entity, Error, Outcome, Report, Status, Steer};

use crate::border::{choice, items};
use crate::handles::{WbEngine, with};
use crate::host::{Host, give, remember};
use crate::result::{Fallible, WbResult, for_all};
use crate::tables::Tables;
use crate::values::{WB_NONE, WbContext, WbTicket, WbValue, WbVec2};

/// Whether a call of a handler begins or has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum WbCommandKind {
    /// It begins, and goes on until the game finishes it or it is stopped.
    Start = 0,
    /// It has ended. Every start has exactly one stop, before the next action starts on its channel.
    Stop = 1,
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
    /// Start or stop.
    pub kind: WbCommandKind,
    /// The code that the handler was declared with, or `UINT32_MAX` for the stop of a restored call of one that was not.
    pub handler: u32,
    /// Of a start: the name of the action that calls the handler.
    pub action: u64,
    /// Of a start: what it applies to.
    pub context: WbContext,
    /// Of a start: where its arguments begin among the report's.
    pub first_arg: u32,
    /// Of a start: how many arguments it has.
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
    /// Its value when the call started.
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

// The engine's own steering list is handed out as it is.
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
    /// The starts and stops, in the order in which to apply them.
    pub commands: *const WbCommand,
    /// How many there are.
    pub command_count: usize,
    /// The arguments of all the starts.
    pub args: *const WbArg,
    /// How many there are.
    pub arg_count: usize,
    /// The steering.
    pub steering: *const WbSteer,
    /// How many agents are steered.
    pub steering_count: usize,
}

impl Host {
    fn advance(
        &mut self,
        tick: impl FnOnce(&mut Engine<Tables>, &Tables) -> Result<Report, Error> + Send,
    ) -> Fallible<WbReport> {
        // Letting go of the last report has the engine reuse its buffers.
        self.lent.report = None;
        self.lent.events.clear();
        let report = self.run(tick)??;
        self.translate(&report);
        let lent = &mut self.lent;
        let report = lent.report.insert(report);
        Ok(WbReport {
            tick: report.tick(),
            decisions: report.decisions() as u32,
            commands: lent.commands.as_ptr(),
            command_count: lent.commands.len(),
            args: lent.args.as_ptr(),
            arg_count: lent.args.len(),
            steering: report.steering().as_ptr().cast(),
            steering_count: report.steering().len(),
        })
    }

    fn translate(&mut self, report: &Report) {
        let Self { core, lent } = self;
        lent.commands.clear();
        lent.args.clear();
        let code = |handler| core.codes.get(&Entity::named(handler)).copied().unwrap_or(u32::MAX);
        for command in report.commands() {
            let first_arg = lent.args.len() as u32;
            let (ticket, kind, handler, action, context, outcome) = match command {
                Command::Start(start) => {
                    let arg =
                        |(name, value)| WbArg { name: remember(&mut core.names, name), value: WbValue::from(value) };
                    lent.args.extend(start.args.iter().map(arg));
                    let action = Entity::named(start.action).0;
                    (start.ticket, WbCommandKind::Start, start.handler, action, start.context, WbOutcome::None)
                }
                Command::Stop(stop) => {
                    (stop.ticket, WbCommandKind::Stop, stop.handler, WB_NONE, Context::EMPTY, stop.outcome.into())
                }
                // Steering comes last, and no handler here issues anything.
                Command::Steer(_) | Command::Issued(..) => break,
            };
            let (ticket, handler, context) = (ticket.into(), code(handler), context.into());
            let arg_count = lent.args.len() as u32 - first_arg;
            lent.commands.push(WbCommand { ticket, kind, handler, action, context, first_arg, arg_count, outcome });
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
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_tick(engine: *mut WbEngine, report: *mut WbReport) -> WbResult {
    give(engine, report, "report", |host| host.advance(|engine, tables| Ok(engine.tick(tables))))
}

/// Runs one tick in which only these agents decide and act, and their searches run to the end: a turn of a turn-based
/// game. After a failure no tick has run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_think(
    engine: *mut WbEngine,
    agents: *const u64,
    count: usize,
    report: *mut WbReport,
) -> WbResult {
    give(engine, report, "report", |host| {
        let (engine, agents) = (host.engine()?, items::<Entity>(agents.cast(), count, "agents")?);
        // A refusal must leave the last report's arrays in place.
        agents.iter().try_for_each(|&agent| engine.kind(agent).map(drop).ok_or(Error::NotSpawned(agent)))?;
        host.advance(|engine, tables| engine.think(tables, agents))
    })
}

/// Ends calls, or reports their progress, with a `WbStatus`. Like every function that takes many, it does all that it
/// can and gives the first failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_finish(
    engine: *mut WbEngine,
    tickets: *const WbTicket,
    count: usize,
    status: i32,
) -> WbResult {
    with(engine, |host| {
        let (engine, status) =
            (host.engine()?, choice(status, &[Status::Running, Status::Done, Status::Failed], "status")?);
        for_all(items(tickets, count, "tickets")?, |ticket| engine.finish(ticket.into(), status))
    })
}

/// Refuses commands, which fails their actions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_reject(engine: *mut WbEngine, tickets: *const WbTicket, count: usize) -> WbResult {
    with(engine, |host| {
        let engine = host.engine()?;
        for_all(items(tickets, count, "tickets")?, |ticket| engine.reject(ticket.into()))
    })
}
