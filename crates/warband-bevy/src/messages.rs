//! The Bevy messages that the plugin writes.

use std::fmt;

use bevy_ecs::prelude::*;
use smallvec::SmallVec;
use warband::{Context, Diagnostics, Outcome, Ticket, Value};

use crate::Id;

/// A call of one of the game's handlers begins or ends. One message for both keeps them in order.
#[derive(Message, Clone, Debug)]
pub enum Call {
    /// It begins, and goes on until the game [finishes](warband::Engine::finish) its ticket or it is stopped.
    Start(Start),
    /// It has ended. Every start has exactly one stop, before the next action starts on its channel.
    Stop(Stop),
}

/// A call of one of the game's handlers begins.
#[derive(Clone, Debug)]
pub struct Start {
    /// Who is to act. A squad that the engine made has no entity: this is then `Entity::PLACEHOLDER`.
    pub agent: Entity,
    /// The call.
    pub ticket: Ticket,
    /// The handler's name.
    pub handler: &'static str,
    /// The name of the action that calls it: compare it with `Id::named`, or ask the engine for its `text`.
    pub action: Id,
    /// The context's target, if that is an entity.
    pub target: Option<Entity>,
    /// What it applies to, in the engine's ids.
    pub context: Context,
    pub(crate) args: SmallVec<[(Id, Value); 2]>,
}

impl Start {
    /// The argument of this name, or missing.
    pub fn arg(&self, name: &str) -> Value {
        find_arg(&self.args, name)
    }
}

/// The arguments of a running call have changed. It is sent only for handlers that asked for it, after the tick's
/// [`Call`] messages.
#[derive(Message, Clone, Debug)]
pub struct UpdateCall {
    /// Who is acting, or `Entity::PLACEHOLDER` as in a start.
    pub agent: Entity,
    /// The call.
    pub ticket: Ticket,
    /// The handler's name.
    pub handler: &'static str,
    pub(crate) args: SmallVec<[(Id, Value); 2]>,
}

impl UpdateCall {
    /// The present value of the argument of this name, or missing.
    pub fn arg(&self, name: &str) -> Value {
        find_arg(&self.args, name)
    }
}

fn find_arg(args: &[(Id, Value)], name: &str) -> Value {
    let name = Id::named(name);
    args.iter().find(|arg| arg.0 == name).map_or(Value::Missing, |arg| arg.1)
}

/// A call of one of the game's handlers has ended.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// Who was acting. It may have been despawned, or be `Entity::PLACEHOLDER` as in a start.
    pub agent: Entity,
    /// The call.
    pub ticket: Ticket,
    /// The handler's name.
    pub handler: &'static str,
    /// How it ended.
    pub outcome: Outcome,
}

/// How an agent that a stock motion is moving wants to move. It is sent every tick while it moves.
#[derive(Message, Clone, Copy, Debug)]
pub struct Steer {
    /// Who.
    pub agent: Entity,
    /// World units a second. It is zero once when the agent comes to rest.
    pub velocity: [f32; 2],
    /// The unit vector along which it wants to look.
    pub facing: [f32; 2],
}

/// Something that the engine reports, such as a plan found or an order done.
#[derive(Message, Clone, Debug)]
pub struct Notice {
    /// Whom it happened to, unless that is a squad that the engine made.
    pub agent: Option<Entity>,
    /// What happened.
    pub notice: warband::Notice,
}

/// Something that the plugin could not do. It is also logged as an error.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// The specs cannot be read, or have errors. The current specs, if any, stay in use.
    Specs(Diagnostics),
    /// An entity's components cannot be applied, for this reason. It is tried again when they or the specs change.
    Entity(Entity, String),
    /// The engine cannot run as it was set up, for this reason.
    Engine(String),
}

impl Fault {
    pub(crate) fn report(self, world: &mut World) {
        log::error!("{self}");
        world.write_message(self);
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Specs(diagnostics) => diagnostics.fmt(f),
            Self::Entity(entity, reason) => write!(f, "entity {entity}: {reason}"),
            Self::Engine(reason) => f.write_str(reason),
        }
    }
}
