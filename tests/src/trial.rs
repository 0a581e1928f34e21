use warband::{Command, Config, Engine, Entity, Event, Reason, Registry, Report, Specs, Tick, Ticket, Vec2};

use crate::{Add, Field};

/// An engine over a [`Field`], with a record of what has happened.
#[derive(Clone)]
pub struct Trial {
    /// The world.
    pub field: Field,
    /// The engine.
    pub engine: Engine<Field, Add>,
    /// Every event so far, with its tick.
    pub events: Vec<(Tick, Event)>,
    /// The calls that have started and not stopped.
    pub open: Vec<Ticket>,
}

impl Trial {
    /// A trial of these specs, which must be sound.
    pub fn new(json: &str) -> Self {
        Self::with(json, &Field::registry(), Config::default())
    }

    /// The same, with another registry or configuration.
    pub fn with(json: &str, registry: &Registry<Field, Add>, config: Config) -> Self {
        let specs = Specs::parse(json, registry).unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
        Self { field: Field::default(), engine: Engine::new(specs, config), events: Vec::new(), open: Vec::new() }
    }

    /// What is wrong with these specs, which must not be sound.
    pub fn errors(json: &str) -> String {
        Specs::parse(json, &Field::registry()).expect_err("the specs were accepted").to_string()
    }

    /// Adds an entity to the field and the engine.
    pub fn spawn(&mut self, kind: &str, at: impl Into<Vec2>) -> Entity {
        let entity = self.field.add(at.into());
        self.engine.spawn(entity, kind).unwrap();
        entity
    }

    /// Runs a tick and obeys its commands. It panics if a call stops that is not open.
    pub fn tick(&mut self) -> Report<Add> {
        let report = self.engine.tick(&self.field);
        for command in report.commands() {
            match command {
                Command::Start(start) => self.open.push(start.ticket),
                Command::Stop(stop) => {
                    self.open.swap_remove(
                        self.open.iter().position(|&open| open == stop.ticket).expect("a stop with no start"),
                    );
                }
                Command::Issued(_, &Add { entity, name, amount }) => {
                    self.field.set(entity, name, self.field.get(entity, name) + amount)
                }
                Command::Steer(steer) => {
                    let (from, step) =
                        (self.field.positions[steer.agent], steer.velocity * self.engine.config().rate.seconds(1));
                    self.field.positions[steer.agent] =
                        self.engine.map().map_or(from + step, |map| map.foot().slide(from, step));
                }
            }
        }
        self.events.extend(report.events().map(|event| (report.tick(), event.clone())));
        report
    }

    /// Runs this many ticks.
    pub fn run(&mut self, ticks: Tick) {
        (0..ticks).for_each(|_| drop(self.tick()));
    }

    /// The names of an agent's running actions.
    pub fn doing(&self, agent: Entity) -> Vec<&str> {
        self.engine.running(agent).map(|running| running.action).collect()
    }

    /// The actions that an agent has started, with their ticks.
    pub fn starts(&self, agent: Entity) -> Vec<(Tick, &str)> {
        let start = |(tick, event): &(Tick, Event)| match event {
            Event::Started(started) if started.agent == agent => Some((*tick, self.engine.text(started.action))),
            _ => None,
        };
        self.events.iter().filter_map(start).collect()
    }

    /// The actions that an agent has stopped, with their ticks and reasons.
    pub fn stops(&self, agent: Entity) -> Vec<(Tick, &str, Reason)> {
        let stop = |(tick, event): &(Tick, Event)| match event {
            Event::Stopped(stopped) if stopped.agent == agent => {
                Some((*tick, self.engine.text(stopped.action), stopped.reason))
            }
            _ => None,
        };
        self.events.iter().filter_map(stop).collect()
    }

    /// How many notices of one kind there have been.
    pub fn notices(&self, what: &str) -> usize {
        self.events.iter().filter(|(_, event)| matches!(event, Event::Notice(notice) if notice.what == what)).count()
    }

    /// Runs on for `ticks` beside a twin that is saved and restored before every tick, and one that is cloned.
    /// `meddle` is applied to each before every tick. It panics if they ever differ.
    pub fn run_beside_restored(&mut self, ticks: Tick, meddle: impl Fn(&mut Self)) {
        let (mut restored, mut cloned) = (self.clone(), self.clone());
        for _ in 0..ticks {
            [&mut *self, &mut restored, &mut cloned].into_iter().for_each(&meddle);
            let saved = restored.engine.save();
            restored.engine = Engine::new(restored.engine.specs().clone(), Config::default());
            restored.engine.restore(&saved).unwrap();
            cloned.engine = cloned.engine.clone();
            let (now, seen) = (self.engine.now(), self.events.len());
            self.tick();
            for twin in [&mut restored, &mut cloned] {
                twin.tick();
                assert_eq!(twin.events[seen..], self.events[seen..], "events of tick {now}");
                assert_eq!(twin.open, self.open, "calls after tick {now}");
                assert_eq!(twin.engine.checksum(), self.engine.checksum(), "state after tick {now}");
            }
        }
    }
}

/// Runs `work` on a pool of this many threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
