use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use warband_behavior::{CallStart, Outbox, Signal, Steer};
use warband_core::{Entity, Tick};
use warband_expr::{Args, Context};
use warband_world::{Event, FailureTexts, Outcome, Rules, Ticket};

use crate::compile::Compiled;

/// What a tick produced. It does not borrow the engine; drop it before the next tick, and its buffers are reused.
pub struct Report<C = ()> {
    pub(crate) output: Arc<TickOutput>,
    pub(crate) names: NameTable,
    pub(crate) commands: PhantomData<fn() -> C>,
}

#[derive(Default)]
pub(crate) struct TickOutput {
    pub(crate) tick: Tick,
    pub(crate) decisions: usize,
    /// Of what happened since the last tick, or in this one before Act.
    pub(crate) stops: Vec<warband_behavior::CallStop>,
    pub(crate) early_events: Vec<Event>,
    #[expect(clippy::vec_box, reason = "an outbox is large, and is swapped in and out")]
    pub(crate) outboxes: Vec<Box<Outbox>>,
    pub(crate) late_events: Vec<Event>,
    pub(crate) steering: Vec<Steer>,
}

impl TickOutput {
    pub(crate) fn clear<C: Send + Sync + 'static>(&mut self) {
        self.stops.clear();
        self.early_events.clear();
        self.late_events.clear();
        for outbox in &mut self.outboxes {
            outbox.signals.clear();
            outbox.starts.clear();
            outbox.values.clear();
            outbox.updates.clear();
            outbox.events.clear();
            outbox.intents[0].list::<C>().clear();
        }
    }
}

/// Turns names back into text.
pub(crate) struct NameTable {
    pub(crate) compiled: Arc<Compiled>,
    pub(crate) old_names: Arc<BTreeMap<Entity, String>>,
    pub(crate) failure_texts: FailureTexts,
}

#[inline]
pub(crate) fn text<'a>(
    rules: &'a Rules,
    old_names: &'a BTreeMap<Entity, String>,
    failure_texts: &'a FailureTexts,
    name: Entity,
) -> &'a str {
    let of_specs = rules.program.text(name).or_else(|| old_names.get(&name).map(String::as_str));
    of_specs.or_else(|| failure_texts.get(name)).unwrap_or_default()
}

/// Something that the engine asks of the game.
#[derive(Clone, Copy, Debug)]
pub enum Command<'a, C = ()> {
    /// A call of one of the game's handlers begins.
    Start(Start<'a>),
    /// It has ended. Every start has exactly one stop, before the next action starts on its channel.
    Stop(Stop<'a>),
    /// A handler issued a command. [`Engine::reject`](crate::Engine::reject) refuses it.
    Issued(Ticket, &'a C),
    /// An agent that a stock motion is moving wants this velocity.
    Steer(Steer),
}

/// A call of one of the game's handlers begins.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Start<'a> {
    /// The call, and whose it is.
    pub ticket: Ticket,
    /// The handler's name.
    pub handler: &'a str,
    /// The name of the action that calls it.
    pub action: &'a str,
    /// What it applies to.
    pub context: Context,
    /// Its arguments.
    pub args: Args<'a>,
}

/// The arguments of a running call have changed. See [`Registry::request_updates`](crate::Registry::request_updates).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Update<'a> {
    /// The call, and whose it is.
    pub ticket: Ticket,
    /// The handler's name.
    pub handler: &'a str,
    /// What it applies to, which is as it was at the start.
    pub context: Context,
    /// All its arguments, as they are now.
    pub args: Args<'a>,
}

/// A call of one of the game's handlers has ended.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stop<'a> {
    /// The call, and whose it was.
    pub ticket: Ticket,
    /// The handler's name.
    pub handler: &'a str,
    /// How it ended.
    pub outcome: Outcome,
}

impl<C: 'static> Report<C> {
    /// The tick that this is about. The first is 0.
    pub fn tick(&self) -> Tick {
        self.output.tick
    }

    /// How many agents made a decision.
    pub fn decisions(&self) -> usize {
        self.output.decisions
    }

    /// The commands: stops left from between ticks, then each agent's own in order, then steering.
    pub fn commands(&self) -> impl Iterator<Item = Command<'_, C>> {
        let TickOutput { stops, outboxes, steering, .. } = &*self.output;
        let acted = outboxes
            .iter()
            .flat_map(move |outbox| outbox.signals.iter().map(move |signal| self.command(signal, outbox)));
        stops.iter().map(|stop| self.stop(stop)).chain(acted).chain(steering.iter().copied().map(Command::Steer))
    }

    /// New arguments for calls that began in an earlier tick and are still running. Apply them after the commands.
    pub fn updates(&self) -> impl Iterator<Item = Update<'_>> {
        self.output.outboxes.iter().flat_map(|outbox| &outbox.updates).map(|update| {
            let call = &self.names.compiled.behaviors.get(update.template).calls()[update.call as usize];
            let handler = self.text(call.handler.name.id());
            Update {
                ticket: update.ticket,
                handler,
                context: update.context,
                args: Args::new(&call.args, &update.values),
            }
        })
    }

    /// Only the commands that handlers issued.
    pub fn issued(&self) -> impl Iterator<Item = &C> {
        self.output.outboxes.iter().flat_map(|outbox| outbox.intents[0].as_slice())
    }

    /// Only the steering commands.
    pub fn steering(&self) -> &[Steer] {
        &self.output.steering
    }

    /// What happened, in order.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        let TickOutput { early_events, outboxes, late_events, .. } = &*self.output;
        early_events.iter().chain(outboxes.iter().flat_map(|outbox| &outbox.events)).chain(late_events)
    }

    /// The text of a name in an event or an argument, or nothing if it is no name.
    pub fn text(&self, name: Entity) -> &str {
        text(&self.names.compiled.rules, &self.names.old_names, &self.names.failure_texts, name)
    }

    #[inline]
    fn command<'a>(&'a self, signal: &Signal, outbox: &'a Outbox) -> Command<'a, C> {
        match *signal {
            Signal::Start(ticket, index) => {
                let CallStart { template, call, context, values } = outbox.starts[index as usize];
                let Compiled { rules, behaviors, .. } = &*self.names.compiled;
                let call = &behaviors.get(template).calls()[call as usize];
                let args = Args::new(&call.args, &outbox.values[values as usize..][..call.args.exprs().len()]);
                let handler = self.text(call.handler.name.id());
                let action = rules.templates.name(template);
                Command::Start(Start { ticket, handler, action, context, args })
            }
            Signal::Stop(stop) => self.stop(&stop),
            Signal::Issued(ticket, index) => Command::Issued(ticket, &outbox.intents[0].as_slice()[index as usize]),
        }
    }

    fn stop(&self, stop: &warband_behavior::CallStop) -> Command<'_, C> {
        Command::Stop(Stop { ticket: stop.ticket, handler: self.text(stop.handler.id()), outcome: stop.outcome })
    }
}
