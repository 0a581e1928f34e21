//! Workers that plan to fell a tree and haul it to a depot, among ten still trees each. A tree takes one worker at a time.

use warband::prelude::*;

use super::grid::Grid;
use super::host::Host;
use super::world::Game;
use super::{Embedded, THINK, Twin};

const SPECS: &str = r#"{
  "facts": {"has_wood": "self.loaded", "delivered": "bool"},
  "goals": {"deliver": {"wants": {"delivered": true}}},
  "actions": {
    "fell": {"contexts": {"fetch": "within", "tag": "tree", "range": 3, "nearest": 4}, "claims": "tree",
             "considerations": [{"input": "distance(target)", "hi_mark": 6, "curve": "antilinear"}],
             "effects": {"has_wood": true}, "timeout": 1000, "do": "act"},
    "haul": {"contexts": {"fetch": "within", "tag": "depot", "range": 40, "nearest": 1},
             "preconditions": {"has_wood": true}, "effects": {"has_wood": false, "delivered": true}, "timeout": 1000, "do": "act"},
    "rest": {"priority": 8, "considerations": ["self.health < 0.1"], "timeout": 1000, "do": "act"}
  },
  "brains": {"worker": {"actions": ["fell", "haul", "rest"], "goals": ["deliver"]}},
  "objects": {"tree": {"still": true}, "depot": {"still": true}}
}"#;

const TREES_EACH: usize = 10;
const WORKERS_PER_DEPOT: usize = 50;
/// Longer than any job.
const CALENDAR: usize = 128;

/// How many ticks an agent's jobs take.
fn job_ticks(agent: usize) -> usize {
    45 + agent % 61
}

fn first_depot(game: &Game) -> usize {
    game.agents * (1 + TREES_EACH)
}

/// The jobs that end in each of the next ticks.
pub(super) struct Workers<H: Host>(Vec<Vec<(Entity, H::Ticket)>>);

impl<H: Host> Embedded<H> for Workers<H> {
    const SPECS: &str = SPECS;
    const KIND: &str = "worker";
    type Twin = ByHand;

    fn objects(agents: usize) -> usize {
        agents * TREES_EACH + agents / WORKERS_PER_DEPOT
    }

    fn new(game: &Game, host: &mut H) -> Self {
        host.spawn(game.agents..first_depot(game), "tree");
        host.spawn(first_depot(game)..game.units.len(), "depot");
        Self(vec![Vec::new(); CALENDAR])
    }

    fn tick(&mut self, game: &mut Game, host: &mut H, tick: usize) -> usize {
        for (agent, ticket) in self.0[tick % CALENDAR].drain(..) {
            if host.finish(ticket) {
                game.set_loaded(agent.index(), !game.units[agent].is_loaded);
            }
        }
        host.tick(game, |agent, ticket, target| {
            if target != Entity::NONE {
                self.0[(tick + job_ticks(agent.index())) % CALENDAR].push((agent, ticket));
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Job {
    None,
    Rest,
    Fell(u32),
    Haul(u32),
}

pub(super) struct ByHand {
    trees: Grid,
    depots: Grid,
    is_claimed: Vec<bool>,
    /// Each worker's job, and the tick in which it ends.
    jobs: Vec<(Job, usize)>,
    calendar: Vec<Vec<u32>>,
    started: Vec<(u32, Job)>,
}

impl ByHand {
    fn stop(&mut self, agent: usize) {
        if let Job::Fell(tree) = std::mem::replace(&mut self.jobs[agent].0, Job::None) {
            self.is_claimed[tree as usize] = false;
        }
    }

    fn think(&mut self, game: &Game, agent: usize, tick: usize) {
        let me = &game.units[agent];
        let job = match self.jobs[agent].0 {
            Job::Rest if me.health < 0.1 => return,
            _ if me.health < 0.1 => Job::Rest,
            Job::Fell(_) | Job::Haul(_) => return,
            _ if me.is_loaded => self.depots.nearest(me.at, |_, _| true).map_or(Job::None, |it| Job::Haul(it.0)),
            _ => {
                let free = self.trees.nearest(me.at, |tree, _| !self.is_claimed[tree as usize]);
                free.map_or(Job::None, |it| Job::Fell(it.0))
            }
        };
        self.stop(agent);
        self.jobs[agent] = (job, tick + job_ticks(agent));
        if let Job::Fell(tree) = job {
            self.is_claimed[tree as usize] = true;
        }
        if matches!(job, Job::Fell(_) | Job::Haul(_)) {
            self.calendar[self.jobs[agent].1 % CALENDAR].push(agent as u32);
        }
        self.started.extend((job != Job::None).then_some((agent as u32, job)));
    }
}

impl Twin for ByHand {
    fn new(game: &Game) -> Self {
        let (mut trees, mut depots) = (Grid::default(), Grid::default());
        trees.fill(game, game.agents..first_depot(game), 3.0);
        depots.fill(game, first_depot(game)..game.units.len(), 40.0);
        let is_claimed = vec![false; game.units.len()];
        let jobs = vec![(Job::None, 0); game.agents];
        Self { trees, depots, is_claimed, jobs, calendar: vec![Vec::new(); CALENDAR], started: Vec::new() }
    }

    fn tick(&mut self, game: &mut Game, tick: usize) -> usize {
        self.started.clear();
        let mut ending = std::mem::take(&mut self.calendar[tick % CALENDAR]);
        for agent in ending.drain(..).map(|agent| agent as usize) {
            if matches!(self.jobs[agent], (Job::Fell(_) | Job::Haul(_), end) if end == tick) {
                game.set_loaded(agent, !game.units[agent].is_loaded);
                self.stop(agent);
                self.think(game, agent, tick);
            }
        }
        self.calendar[tick % CALENDAR] = ending;
        (tick % THINK..game.agents).step_by(THINK).for_each(|agent| self.think(game, agent, tick));
        self.started.len()
    }
}
