use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use warband_behavior::{ActionTracker, AnyHandlers, Intents, Motion};
use warband_expr::{Inputs, Signature, Word, World};
use warband_utility::Curves;
use warband_world::Status;

use crate::Error;
use crate::recording::CurveLog;

type HandlerFn<W, C> =
    dyn Fn(&<W as World>::View<'_>, &mut ActionTracker<'_>, &mut Commands<'_, C>) -> Status + Send + Sync;

/// Everything that a game offers its specs: [`Inputs`], whose methods it has, and handlers and curves.
///
/// `W` is the game's world, and `C` the type of the commands that its handlers issue.
pub struct Registry<W: World + ?Sized, C = ()> {
    inputs: Inputs<W>,
    handlers: Vec<Option<Arc<HandlerFn<W, C>>>>,
    pub(crate) curves: Curves,
    /// The same curves, as a recording sees them.
    pub(crate) curve_logs: Vec<CurveLog>,
}

impl<W: World + ?Sized, C> Registry<W, C> {
    /// Nothing yet.
    pub fn new() -> Self {
        Self { inputs: Inputs::new(), handlers: Vec::new(), curves: Curves::default(), curve_logs: Vec::new() }
    }

    /// A handler that the engine runs when an action starts and then every period, on any thread.
    ///
    /// With no parameters added to its signature, it takes any arguments.
    pub fn handler(
        &mut self,
        name: &str,
        run: impl Fn(&W::View<'_>, &mut ActionTracker<'_>, &mut Commands<'_, C>) -> Status + Send + Sync + 'static,
    ) -> &mut Signature {
        self.add_handler(name, Some(Arc::new(run)))
    }

    /// A handler with no callback. The game sees its [`Start`](crate::Start) and [`Stop`](crate::Stop) commands, and
    /// ends it with [`Engine::finish`](crate::Engine::finish).
    pub fn declare_handler(&mut self, name: &str) -> &mut Signature {
        self.add_handler(name, None)
    }

    /// Has the engine evaluate the arguments of a [declared](Self::declare_handler) handler's calls again in every
    /// period of their action, and list those that have changed in [`Report::updates`](crate::Report::updates).
    pub fn request_updates(&mut self, handler: &str) -> Result<(), Error> {
        let index = self.inputs.vocabulary().find(Word::Handler, handler)?.address.index;
        match self.handlers.get_mut(index as usize) {
            Some(run @ None) => *run = Some(Arc::new(|_, tracker, _| send_updates(tracker))),
            _ => return Err(Error::invalid(format!("`{handler}` has a callback, or gets updates already"))),
        }
        Ok(())
    }

    /// Declares `move`, for a game that moves its units itself, as over a navmesh. It has the parameters of the stock
    /// `move`, so that the stock squads and factions work with it, and gets [updates](Self::request_updates).
    pub fn declare_move(&mut self) -> &mut Signature {
        Motion::add_move_params(self.handler("move", |_, tracker, _| send_updates(tracker)))
    }

    /// A response curve, from `0..=1` to `0..=1`.
    pub fn curve(&mut self, name: &str, curve: impl Fn(f32) -> f32 + Send + Sync + 'static) {
        let curve = CurveLog::new(name, curve);
        self.curve_logs.push(curve.clone());
        self.curves.add(name, move |x| curve.at(x));
    }

    pub(crate) fn handlers_over<'a, 'w>(&'a self, world: &'a W::View<'w>) -> impl AnyHandlers + use<'a, 'w, W, C>
    where
        C: Send + Sync + 'static,
    {
        GameHandlers { registry: self, world }
    }

    fn add_handler(&mut self, name: &str, run: Option<Arc<HandlerFn<W, C>>>) -> &mut Signature {
        self.handlers.push(run);
        self.inputs.vocabulary_mut().define(Word::Handler, name, Signature::new(0, self.handlers.len() as u32 - 1))
    }
}

fn send_updates(tracker: &mut ActionTracker<'_>) -> Status {
    tracker.send_update_if_changed();
    Status::Running
}

impl<W: World + ?Sized, C> Default for Registry<W, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<W: World + ?Sized, C> Clone for Registry<W, C> {
    fn clone(&self) -> Self {
        Self {
            inputs: self.inputs.clone(),
            handlers: self.handlers.clone(),
            curves: self.curves.clone(),
            curve_logs: self.curve_logs.clone(),
        }
    }
}

impl<W: World + ?Sized, C> Deref for Registry<W, C> {
    type Target = Inputs<W>;

    fn deref(&self) -> &Inputs<W> {
        &self.inputs
    }
}

impl<W: World + ?Sized, C> DerefMut for Registry<W, C> {
    fn deref_mut(&mut self) -> &mut Inputs<W> {
        &mut self.inputs
    }
}

/// Where a handler puts its commands to the game.
pub struct Commands<'a, C>(&'a mut Vec<C>);

impl<C> Commands<'_, C> {
    /// Issues a command, which the tick returns as [`Command::Issued`](crate::Command::Issued).
    #[inline]
    pub fn push(&mut self, command: C) {
        self.0.push(command);
    }
}

struct GameHandlers<'a, 'w, W: World + ?Sized, C> {
    registry: &'a Registry<W, C>,
    world: &'a W::View<'w>,
}

impl<W: World + ?Sized, C: Send + Sync + 'static> AnyHandlers for GameHandlers<'_, '_, W, C> {
    fn run(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Intents) -> Status {
        let Some(run) = &self.registry.handlers[index as usize] else {
            tracker.sleep();
            return Status::Running;
        };
        let commands = intents.list::<C>();
        let first = commands.len() as u32;
        let status = run(self.world, tracker, &mut Commands(commands));
        tracker.issued(first..commands.len() as u32);
        status
    }
}
