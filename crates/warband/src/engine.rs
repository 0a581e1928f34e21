use std::marker::PhantomData;
use std::sync::Arc;

use warband_behavior::TrackerState;
use warband_core::{Config, Entity, Scratch, Tick, host};
use warband_expr::{Context, OversizeLists, World};
use warband_world::{Channel, Event, FailureTexts, Notice, Reason, Request, Status, Ticket, WorldReader};

use crate::profile::ProfileProbe;
use crate::recording::{Call, Capture};
use crate::report::{self, NameTable, TickOutput};
use crate::state::{EngineState, GameAccess, Trackers};
use crate::systems::Systems;
use crate::tick::TickBuffers;
use crate::{Error, Report, Specs};

/// Decides for a game's agents. It reads the game's world `W` and never writes it.
///
/// A clone has the same future, which is all that rollback needs.
pub struct Engine<W: World + ?Sized, C = ()> {
    pub(crate) specs: Specs<W, C>,
    pub(crate) state: EngineState,
    pub(crate) buffers: Scratch<TickBuffers>,
    output: Scratch<Arc<TickOutput>>,
    /// There while it is being recorded.
    pub(crate) capture: Scratch<Option<Box<Capture>>>,
}

/// An action that an agent is carrying out.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Running<'a> {
    /// The action's name.
    pub action: &'a str,
    /// The name of its channel.
    pub channel: &'a str,
    /// 0, or how many actions it runs inside.
    pub depth: u8,
    /// What it applies to.
    pub context: Context,
    /// Its tracker's state.
    pub state: TrackerState,
    /// The tick in which it started.
    pub started: Tick,
}

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// An engine with nobody in it. A tick rate outside 1 to 1,000 is taken as the nearer of those.
    pub fn new(specs: Specs<W, C>, mut config: Config) -> Self {
        config.rate.0 = config.rate.0.clamp(1, 1000);
        let state = EngineState::new(specs.compiled(&config), config);
        Self { specs, state, buffers: Scratch::default(), output: Scratch::default(), capture: Scratch::default() }
    }

    /// Runs one tick on the current rayon pool.
    pub fn tick(&mut self, world: &W::View<'_>) -> Report<C> {
        self.tick_for(world, None, None)
    }

    /// Runs one tick, for everyone or for `only` some.
    pub(crate) fn tick_for(
        &mut self,
        world: &W::View<'_>,
        only: Option<&[Entity]>,
        probe: Option<&ProfileProbe>,
    ) -> Report<C> {
        self.shed();
        if Arc::get_mut(&mut self.output).is_none() {
            *self.output = Arc::default();
        }
        let output = Arc::get_mut(&mut self.output).expect("no report shares it");
        output.clear::<C>();
        let registry = self.specs.registry();
        let oversize_lists = OversizeLists::default();
        let game = GameAccess {
            source: &registry.over(world),
            handlers: &registry.handlers_over(world),
            index: None,
            probe,
            oversize_lists: Some(&oversize_lists),
        };
        self.capture.take_if(|capture| !capture.is_wanted());
        self.state.isolated(|state| match &mut *self.capture {
            None => state.tick(game, only, &mut self.buffers, output),
            Some(capture) => capture.tick((state, output), (self.specs.view(), game), only, &mut self.buffers),
        });
        output.late_events.extend(oversize_lists.into_vec().into_iter().map(|(agent, definition)| {
            Event::Notice(Notice::new(agent, OversizeLists::NOTICE, definition.id(), Context::EMPTY))
        }));
        self.buffers.bursts.note(output);
        let Trackers { old_names, failure_texts, .. } = &self.state.trackers;
        let compiled = self.state.compiled.clone();
        let names = NameTable { compiled, old_names: old_names.clone(), failure_texts: failure_texts.clone() };
        Report { output: self.output.0.clone(), names, commands: PhantomData }
    }

    /// Adds one of the game's entities as a brain or object of the specs. A brain thinks in the next tick, unless more
    /// than 1,024 are spawned before it. Each of those first thinks in its usual turn, and within a second.
    pub fn spawn(&mut self, entity: Entity, kind: &str) -> Result<(), Error> {
        self.state.check_new_id(entity, self.specs.registry().indexes_rows_by_id())?;
        self.log(|| Call::Spawn(entity, kind));
        self.request(Request::Spawn(entity, self.state.entities.rules().find_kind(kind)?))
    }

    /// Removes an entity. Its actions stop and its claims are released now; the next report says so.
    pub fn despawn(&mut self, entity: Entity) -> Result<(), Error> {
        self.log(|| Call::Despawn(entity));
        self.request(Request::Despawn(entity))
    }

    /// Ends a call of a handler as done or failed. `Running` reports progress, which renews the action's timeout.
    pub fn finish(&mut self, ticket: Ticket, status: Status) -> Result<(), Error> {
        self.log(|| Call::Finish(ticket, status));
        self.request(Request::Finish(ticket, status))
    }

    /// Refuses a command, which fails its action. An action that ended as it issued the command backs off.
    pub fn reject(&mut self, ticket: Ticket) -> Result<(), Error> {
        self.reject_because(ticket, FailureTexts::REJECTED)
    }

    /// Has an agent think in the next tick, whatever its period.
    pub fn interrupt(&mut self, agent: Entity) -> Result<(), Error> {
        self.log(|| Call::Interrupt(agent));
        self.request(Request::Wake(agent))
    }

    /// Stops all of an agent's actions in the next tick. It then chooses afresh.
    pub fn cancel(&mut self, agent: Entity) -> Result<(), Error> {
        self.log(|| Call::Cancel(agent));
        self.state.nudge(self.state.slot(agent)?, Some(Reason::Cancelled));
        Ok(())
    }

    /// Sets an agent's level of detail: what its think period is multiplied by, above 0. Events still interrupt it.
    pub fn set_detail(&mut self, agent: Entity, period_factor: f32) -> Result<(), Error> {
        self.log(|| Call::SetDetail(agent, period_factor));
        if !(period_factor.is_finite() && period_factor > 0.0) {
            return Err(Error::invalid(format!("a level of detail must be above 0, not {period_factor}")));
        }
        let slot = self.state.slot(agent)?;
        self.state.isolated(|state| state.set_pace(slot, |pace| pace.detail = period_factor));
        Ok(())
    }

    /// The next tick to run. The first is 0.
    pub fn now(&self) -> Tick {
        self.state.trackers.now
    }

    /// How it was configured.
    pub fn config(&self) -> &Config {
        &self.state.config
    }

    /// The specs in force.
    pub fn specs(&self) -> &Specs<W, C> {
        &self.specs
    }

    /// Every entity in the engine, in an order that is the same on every machine.
    pub fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.state.entities.roster().iter().map(|(_, entity)| entity)
    }

    /// The name of an entity's brain or object, if it is in the engine.
    pub fn kind(&self, entity: Entity) -> Option<&str> {
        Some(&self.state.entities.kind(self.state.entities.slot(entity)?).name)
    }

    /// What an agent is doing, in order of channel.
    pub fn running(&self, agent: Entity) -> impl Iterator<Item = Running<'_>> {
        let rules = self.state.entities.rules();
        let slot = self.state.entities.slot(agent);
        let trackers = slot.into_iter().flat_map(|slot| self.state.trackers.agents[slot].trackers());
        trackers.filter(|tracker| tracker.is_live()).map(|tracker| Running {
            action: rules.templates.name(tracker.template()),
            channel: self.channel_name(tracker.channel()),
            depth: tracker.channel().depth,
            context: *tracker.context(),
            state: tracker.state(),
            started: tracker.started(),
        })
    }

    /// The text of a name in an event or an argument, or nothing if it is no name.
    pub fn text(&self, name: Entity) -> &str {
        let Trackers { old_names, failure_texts, .. } = &self.state.trackers;
        report::text(self.state.entities.rules(), old_names, failure_texts, name)
    }

    /// The name of a channel.
    pub fn channel_name(&self, channel: Channel) -> &str {
        self.state.entities.rules().channels.get(usize::from(channel.index)).map_or("", String::as_str)
    }

    /// Runs `read` over the engine and a world.
    pub(crate) fn read<T>(&self, world: &W::View<'_>, read: impl FnOnce(GameAccess<'_>, &WorldReader<'_>) -> T) -> T {
        let registry = self.specs.registry();
        let (source, handlers) = (registry.over(world), registry.handlers_over(world));
        let game = GameAccess::between_ticks(&source, &handlers);
        host::isolated(self.state.compiled.levels, || self.state.read_between_ticks(game, |reader| read(game, reader)))
    }

    /// The same for a call that changes the engine by what it reads, which a recording must therefore hold.
    pub(crate) fn read_for_call<T>(
        &mut self,
        world: &W::View<'_>,
        read: impl FnOnce(&Systems, &WorldReader<'_>) -> T,
    ) -> T {
        let registry = self.specs.registry();
        let (source, handlers) = (registry.over(world), registry.handlers_over(world));
        let game = GameAccess::between_ticks(&source, &handlers);
        let state = &self.state;
        let read = |game: GameAccess<'_>| state.read_between_ticks(game, |reader| read(&state.systems, reader));
        host::isolated(state.compiled.levels, || match &mut *self.capture {
            None => read(game),
            Some(capture) => capture.read(state, game, read),
        })
    }

    /// Frees every buffer, if they were sized by a burst that has passed.
    fn shed(&mut self) {
        if let Some(bursts) = self.buffers.bursts.after_shedding() {
            self.buffers.shed();
            self.buffers.bursts = bursts;
            self.output.shed();
            self.state.shed();
        }
    }

    fn request(&mut self, request: Request) -> Result<(), Error> {
        self.state.isolated(|state| state.grant(request).inspect(|()| state.deliver()))
    }
}

impl<W: World + ?Sized, C> Clone for Engine<W, C> {
    fn clone(&self) -> Self {
        Self {
            specs: self.specs.clone(),
            state: self.state.clone(),
            buffers: Scratch::default(),
            output: Scratch::default(),
            capture: Scratch::default(),
        }
    }

    /// Takes on the other's specs and state, and keeps its own recorders.
    fn clone_from(&mut self, other: &Self) {
        if let Some(capture) = &mut *self.capture {
            capture.break_off(!self.specs.is(&other.specs));
        }
        self.specs = other.specs.clone();
        self.state = other.state.clone();
    }
}
