use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Random, Schedule, Tick, TickRate, Value};
use warband_expr::{Context, Key, Locals, Scope};
use warband_world::{NewFailureTexts, Origin, Status, Ticket, WorldReader};

use crate::tracker::{ActiveCall, Blackboard};
use crate::{CallStop, Choice, HandlerCall, Intents};

/// Where an ActionTracker is in its life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrackerState {
    /// Chosen, and its handler has not yet answered.
    Pending,
    /// Under way.
    Running,
    /// Finished.
    Done,
    /// Failed, timed out or rejected.
    Failed,
    /// Stopped from outside.
    Cancelled,
}

/// Runs the handlers of one system, each known by the index in its address.
#[allow(unused_variables)]
pub trait Handlers: Sync {
    /// What its handlers leave for the system to do once all trackers have run.
    type Intent: Send + Sync + 'static;

    /// Runs one, at its start and then every period.
    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<Self::Intent>) -> Status;

    /// What must be done when a call has ended, in whatever way. It is asked exactly once for each call.
    fn stop(stop: &CallStop) -> Option<Self::Intent> {
        None
    }
}

/// [`Handlers`] with their type of intent hidden, so that a behaviour can call any system's by its number.
#[allow(unused_variables)]
pub trait AnyHandlers: Sync {
    /// See [`Handlers::handle`].
    fn run(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Intents) -> Status {
        Status::Failed
    }

    /// See [`Handlers::stop`].
    fn end(&self, stop: &CallStop, intents: &mut Intents) {}
}

impl<H: Handlers> AnyHandlers for H {
    fn run(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Intents) -> Status {
        self.handle(index, tracker, intents.list())
    }

    fn end(&self, stop: &CallStop, intents: &mut Intents) {
        if let Some(intent) = H::stop(stop) {
            intents.list().push(intent);
        }
    }
}

/// A handler's view of the action that it is carrying out.
pub struct ActionTracker<'a> {
    pub(crate) reader: &'a WorldReader<'a>,
    pub(crate) call: &'a HandlerCall,
    pub(crate) blackboard: &'a mut Blackboard,
    pub(crate) ticket: Ticket,
    pub(crate) leaf: &'a ActiveCall,
    pub(crate) choice: &'a Choice,
    pub(crate) is_pending: bool,
    pub(crate) progressed: bool,
    pub(crate) stored_id: bool,
    pub(crate) wanted: Option<Tick>,
    pub(crate) updates: &'a mut Vec<crate::CallUpdate>,
    pub(crate) failure_texts: &'a mut NewFailureTexts,
    /// Whether the last text written there is this run's reason for failing.
    pub(crate) has_reason: bool,
    pub(crate) issued: std::ops::Range<u32>,
}

impl<'a> ActionTracker<'a> {
    /// Who is acting.
    #[inline]
    pub fn agent(&self) -> Entity {
        self.ticket.agent
    }

    /// This call.
    #[inline]
    pub fn ticket(&self) -> Ticket {
        self.ticket
    }

    /// What the action applies to.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.leaf.context
    }

    /// The context's target.
    #[inline]
    pub fn target(&self) -> Entity {
        self.leaf.context.target
    }

    /// `Pending` the first time that the handler is run for this call, and then `Running`.
    #[inline]
    pub fn state(&self) -> TrackerState {
        if self.is_pending { TrackerState::Pending } else { TrackerState::Running }
    }

    /// Whether this is the first time that the handler is run for this call.
    #[inline]
    pub fn is_pending(&self) -> bool {
        self.is_pending
    }

    /// The action.
    #[doc(hidden)]
    pub fn template(&self) -> warband_utility::TemplateId {
        self.choice.template
    }

    /// What offered the action.
    pub fn origin(&self) -> Origin {
        self.choice.origin
    }

    /// The priority that the action runs at.
    pub fn priority(&self) -> f32 {
        self.choice.priority
    }

    /// The present value of an argument, or of a key of the context, which overrides an argument of its name.
    pub fn arg(&self, name: &str) -> Value {
        match Key::named(name) {
            Some(key) => self.leaf.context.get(key),
            None => self
                .call
                .args
                .names()
                .iter()
                .position(|known| known == name)
                .map_or(Value::Missing, |at| self.arg_at(at)),
        }
    }

    /// The present value of the argument for the handler's parameter at `index`.
    #[inline]
    pub fn arg_at(&self, index: usize) -> Value {
        self.call.arg(
            index,
            self.reader,
            &Scope { locals: self.blackboard, ..Scope::new(self.agent(), self.leaf.context) },
        )
    }

    /// The same, for a parameter that is [read for each](warband_expr::Accepts::Each) of several entities.
    #[inline]
    pub fn arg_for(&self, index: usize, it: Entity) -> Value {
        self.call.arg(
            index,
            self.reader,
            &Scope { agent: self.agent(), context: self.leaf.context, it, locals: self.blackboard },
        )
    }

    /// Whether the spec gives an argument for the parameter at `index`, or that has a default.
    #[inline]
    pub fn is_given(&self, index: usize) -> bool {
        self.call.args.exprs().get(index).is_some_and(|&expr| expr != warband_expr::Expr::MISSING)
    }

    /// The names of this call's arguments, by index: the handler's parameters, and then the extras that it was given.
    #[inline]
    pub fn arg_names(&self) -> &'a [String] {
        self.call.args.names()
    }

    /// Seconds since this call started.
    #[inline]
    pub fn elapsed(&self) -> f32 {
        self.reader.rate.seconds(self.elapsed_ticks())
    }

    /// Ticks since this call started.
    #[inline]
    pub fn elapsed_ticks(&self) -> Tick {
        self.reader.now.saturating_sub(self.leaf.started)
    }

    /// A value on the action's blackboard, which lasts until the action stops.
    pub fn get(&self, name: &str) -> Value {
        self.blackboard.get(Name::new(name))
    }

    /// Writes to the action's blackboard.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        let value = value.into();
        self.stored_id |= matches!(value, Value::Id(_));
        self.blackboard.set(Name::new(name), value);
    }

    /// Gives [`Status::Failed`], with a reason for a designer to read: `return tracker.fail("out of range")`.
    #[cold]
    #[must_use = "the handler must return this status"]
    pub fn fail(&mut self, why: impl std::fmt::Display) -> Status {
        self.failure_texts.write(why);
        self.has_reason = true;
        Status::Failed
    }

    /// Reports progress, which renews the action's timeout.
    #[inline]
    pub fn progress(&mut self) {
        self.progressed = true;
    }

    /// Asks to be run next in this many seconds, instead of after the action's period.
    #[inline]
    pub fn run_in(&mut self, seconds: f32) {
        self.run_in_ticks(self.reader.rate.ticks(seconds));
    }

    /// Like [`run_in`](Self::run_in), in ticks.
    #[inline]
    pub fn run_in_ticks(&mut self, ticks: Tick) {
        self.wanted = Some(self.reader.now.saturating_add(ticks.max(1)));
    }

    /// Asks not to be run again: the call will be finished from outside, by its ticket.
    #[inline]
    pub fn sleep(&mut self) {
        self.wanted = Some(Schedule::NEVER);
    }

    /// Notes which of the game's commands this run of its handler issued.
    #[doc(hidden)]
    #[inline]
    pub fn issued(&mut self, commands: std::ops::Range<u32>) {
        self.issued = commands;
    }

    /// The tick that is running.
    #[inline]
    pub fn now(&self) -> Tick {
        self.reader.now
    }

    /// The engine's ticks a second.
    #[inline]
    pub fn rate(&self) -> TickRate {
        self.reader.rate
    }

    /// A random number that depends only on the seed, the agent, the tick and `purpose`.
    pub fn random(&self, purpose: &str) -> Random {
        self.reader.random(self.agent(), Name::new(purpose).key())
    }

    /// The world as expressions see it, for the engine's own handlers.
    #[doc(hidden)]
    #[inline]
    pub fn reader(&self) -> &'a WorldReader<'a> {
        self.reader
    }
}
