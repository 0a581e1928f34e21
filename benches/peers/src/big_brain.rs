//! `tick/*` against big-brain, with each template's considerations fused by hand into one scorer.
//!
//! It is spared some of what Warband does: it keeps no target, and so does not start over when the best one changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bevy::ecs::schedule::{ExecutorKind, ScheduleLabel};
use bevy::ecs::system::SystemId;
use bevy::prelude::*;
use big_brain::choices::Choice;
use big_brain::prelude::*;
use warband_benches::compare::{Filter, compare};
use warband_benches::scoring::{self, ATTRIBUTES, DISTANCE_MARKS, MARKS, RuleCurve, SIZES, Workload};
use warband_benches::tick::{Ticking, change_attributes};

#[derive(Resource)]
struct Game(scoring::ScoringWorld);

/// An agent's row in the game.
#[derive(Component)]
struct Row(usize);

#[derive(Clone, Component, Debug, ScorerBuilder)]
struct Scoring {
    template: usize,
    has_targets: bool,
}

#[derive(Clone, Component, Debug, ActionBuilder)]
struct Work(usize);

/// The plugin's own systems go here and are never run: its thinker gives up after 10 ms, and ours is run until done.
#[derive(Clone, Debug, PartialEq, Eq, Hash, ScheduleLabel)]
struct Unused;

#[derive(Debug)]
struct Counting(Arc<AtomicUsize>);

impl Picker for Counting {
    fn pick<'a>(&self, choices: &'a [Choice], scores: &Query<&Score>) -> Option<&'a Choice> {
        self.0.store(self.0.load(Relaxed) + 1, Relaxed);
        Highest.pick(choices, scores)
    }
}

fn score(game: Res<Game>, rows: Query<&Row>, mut scorers: Query<(&Actor, &Scoring, &mut Score)>) {
    let world = &game.0;
    for (Actor(actor), &Scoring { template, has_targets }, mut score) in &mut scorers {
        let agent = rows.get(*actor).expect("each actor has a row").0;
        let factor = |place: usize, of: usize| {
            RuleCurve::cycling(place).factor(world.attributes[(template + [0, 3, 5][place]) % ATTRIBUTES][of], MARKS)
        };
        let of_target = |target: usize| {
            let distance = world.positions[agent].distance(world.positions[target]);
            factor(1, target) * factor(2, target) * RuleCurve::Antilinear.factor(distance, DISTANCE_MARKS)
        };
        let rest = match has_targets {
            true => world
                .targets(agent)
                .iter()
                .map(|target| of_target(target.index()))
                .fold(0.0, |best: f32, next| if next > best { next } else { best }),
            false => factor(1, agent) * factor(2, agent),
        };
        score.set(factor(0, agent) * rest);
    }
}

fn work(mut actions: Query<&mut ActionState, With<Work>>) {
    for mut state in &mut actions {
        match *state {
            ActionState::Requested => *state = ActionState::Executing,
            ActionState::Cancelled => *state = ActionState::Failure,
            _ => {}
        }
    }
}

struct Peer {
    app: App,
    think: SystemId,
    picks: Arc<AtomicUsize>,
    agents: usize,
    now: usize,
}

impl Peer {
    fn new(Workload { world, kinds }: Workload) -> Self {
        let mut app = App::new();
        let picks = Arc::new(AtomicUsize::new(0));
        let agents = world.positions.len();
        app.add_plugins(BigBrainPlugin::new(Unused)).insert_resource(Game(world));
        app.add_systems(PreUpdate, score).add_systems(PostUpdate, work);
        for label in [PreUpdate.intern(), PostUpdate.intern(), Last.intern()] {
            app.edit_schedule(label, |schedule| _ = schedule.set_executor_kind(ExecutorKind::SingleThreaded));
        }
        for row in 0..agents {
            let when = |thinker: ThinkerBuilder, (template, rule): (usize, &scoring::ScoringRule)| {
                thinker.when(Scoring { template, has_targets: rule.targets > 0 }, Work(template))
            };
            let thinker =
                kinds[0].rules.iter().enumerate().fold(Thinker::build().picker(Counting(picks.clone())), when);
            app.world_mut().spawn((Row(row), thinker));
        }
        let think = app.world_mut().register_system(big_brain::thinker::thinker_system);
        app.world_mut().run_schedule(Last);
        Self { app, think, picks, agents, now: 0 }
    }

    fn tick(&mut self) {
        change_attributes(&mut self.app.world_mut().resource_mut::<Game>().0, self.now);
        self.now += 1;
        self.decide();
    }

    fn decide(&mut self) {
        let world = self.app.world_mut();
        world.run_schedule(PreUpdate);
        self.picks.store(0, Relaxed);
        while self.picks.load(Relaxed) < self.agents {
            world.run_system(self.think).expect("the thinker is registered");
        }
        world.run_schedule(PostUpdate);
        world.run_schedule(Last);
    }

    /// What each agent runs once it has caught up with the world, which takes it a few frames.
    fn running(&mut self) -> Vec<Option<usize>> {
        (0..6).for_each(|_| self.decide());
        let world = self.app.world_mut();
        let mut running = vec![None; self.agents];
        for (Actor(actor), work) in world.query::<(&Actor, &Work)>().iter(world) {
            running[world.get::<Row>(*actor).expect("each actor has a row").0] = Some(work.0);
        }
        running
    }
}

pub(crate) fn run(filter: &Filter) {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    for (name, make) in [("flat", Workload::flat as fn(usize) -> Workload), ("targeted", Workload::targeted)] {
        for (case, agents) in SIZES.map(|agents| (format!("tick/{name}/{agents}"), agents)) {
            if filter.wants(&case) {
                one_thread.install(|| time(&case, agents, Ticking::new(make(agents)), Peer::new(make(agents))));
            }
        }
    }
}

fn time(case: &str, agents: usize, mut ours: Ticking, mut theirs: Peer) {
    for _ in 0..5 {
        ours.tick();
        theirs.tick();
    }
    // The two round differently, and big-brain goes on with an action when nothing scores above 0.
    let pairs: Vec<_> = ours.running().into_iter().zip(theirs.running()).filter(|(ours, _)| ours.is_some()).collect();
    let differing = pairs.iter().filter(|(ours, theirs)| ours != theirs).count();
    assert!(pairs.len() >= agents * 9 / 10, "only {} of {agents} agents run anything", pairs.len());
    assert!(differing <= agents / 1000, "{differing} of {agents} agents run another action");
    compare(case, "big-brain", agents, || _ = std::hint::black_box(ours.tick()), || theirs.tick());
}
