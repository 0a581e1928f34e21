//! The `tick/*` cases: a whole engine tick on a scoring workload, trackers included, with every agent deciding.

use serde_json::json;
use warband::prelude::*;
use warband_sim::{Options, Scenario, Simulation};

use crate::scoring::{ATTRIBUTES, ScoringWorld, Workload};

/// One agent in this many has its attributes changed before each tick, so that actions keep starting and stopping.
const CHANGED_ONE_IN: usize = 32;

/// Changes the world as the game would before the tick of this number.
pub fn change_attributes(world: &mut ScoringWorld, tick: usize) {
    let [first, rest @ ..] = &mut world.attributes;
    for agent in (tick % CHANGED_ONE_IN..first.len()).step_by(CHANGED_ONE_IN) {
        std::mem::swap(&mut first[agent], &mut rest[(tick / CHANGED_ONE_IN + agent) % (ATTRIBUTES - 1)][agent]);
    }
}

/// `scenarios/border-war.json` with this many agents, before its first tick.
pub fn border_war(agents: u32) -> Simulation {
    let options = Options { sets: vec![("agents".to_owned(), agents.to_string())], ..Options::default() };
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenarios/border-war.json");
    Simulation::new(&Scenario::load(path, &options).expect("it loads")).expect("it starts")
}

/// An engine whose agents think in every tick and take the best action at once, as with no margin.
pub struct Ticking {
    engine: Engine<ScoringWorld>,
    world: ScoringWorld,
}

impl Ticking {
    /// Loads a workload of one kind of agent.
    pub fn new(Workload { world, kinds }: Workload) -> Self {
        let mut registry = Registry::<ScoringWorld>::new();
        ScoringWorld::register(&mut registry);
        registry.handler("work", |_, tracker, _| {
            tracker.progress();
            Status::Running
        });
        let action = |(index, rule): (usize, &crate::scoring::ScoringRule)| {
            let mut action = rule.json();
            (action["do"], action["margin"]) = (json!("work"), json!(0));
            (index.to_string(), action)
        };
        let actions: serde_json::Map<_, _> = kinds[0].rules.iter().enumerate().map(action).collect();
        let brain = json!({"think": 0, "actions": actions.keys().collect::<Vec<_>>()});
        let specs = json!({"actions": actions, "brains": {"agent": brain}}).to_string();
        let mut engine =
            Engine::new(Specs::parse(&specs, &registry).expect("the workload is sound"), Config::default());
        kinds[0].due.iter().for_each(|&agent| engine.spawn(agent, "agent").expect("each agent is new"));
        Self { engine, world }
    }

    /// Changes the world and runs a tick. Gives the number of commands.
    pub fn tick(&mut self) -> usize {
        change_attributes(&mut self.world, self.engine.now() as usize);
        self.engine.tick(&self.world).commands().count()
    }

    /// The template that each agent is running.
    pub fn running(&self) -> Vec<Option<usize>> {
        self.engine.entities().map(|agent| self.engine.running(agent).next()?.action.parse().ok()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scoring::{Decision, HardCoded};

    #[test]
    fn agents_run_what_the_hard_coded_rules_choose() {
        let mut ticking = Ticking::new(Workload::targeted(300));
        assert!((0..40).map(|_| ticking.tick()).skip(1).sum::<usize>() > 100, "the world is too still");
        let mut expected = vec![Decision::NONE; 300];
        HardCoded::new(&ticking.world).targeted(&mut expected);
        let expected: Vec<_> = expected.iter().map(|it| (it.score > 0.0).then_some(it.template as usize)).collect();
        assert_eq!(ticking.running(), expected);
    }
}
