//! Runs of a scenario with and without a mutation, and how they compare.

use hashbrown::HashSet;
use serde::Serialize;
use warband::def::SpecsDef;
use warband::{Entity, Error, Event, Problem, Random, Tick};
use warband_sim::{Scenario, Simulation, Standing};

use super::mutation::{MutatedSection, Mutation};

/// Ticks between looks at the expectations. A mutant's run stops once one has failed.
const CHECK_PERIOD: Tick = 32;

/// What one run showed.
pub(super) struct Trial {
    pub(super) seed: u64,
    /// The first expectation that failed.
    pub(super) failure: Option<String>,
    /// A hash of who started what, on what and when. A checksum will not do, since it covers scores.
    choices: Random,
    /// The outcome and the metrics, as text.
    results: Vec<(String, String)>,
}

/// The actions that a run started, the goals that it took up, and the kinds of those who did anything.
#[derive(Default)]
pub(super) struct Usage {
    actions: HashSet<Entity>,
    goals: HashSet<Entity>,
    kinds: HashSet<Entity>,
}

impl Usage {
    pub(super) fn has(&self, mutation: &Mutation) -> bool {
        let names = match (mutation.section, mutation.input()) {
            (MutatedSection::Goals, _) => &self.goals,
            (MutatedSection::Brains | MutatedSection::Objects, Some(_)) => &self.kinds,
            _ => &self.actions,
        };
        names.contains(&Entity::named(&mutation.name))
    }

    /// A goal that only offers its `fallback` makes no plan, so its actions show that it was used.
    fn add_fallbacks(&mut self, specs: &SpecsDef) {
        let mut started = self.actions.clone();
        let has_any =
            |started: &HashSet<_>, names: &[String]| names.iter().any(|it| started.contains(&Entity::named(it)));
        // A set lists only earlier sets.
        for (set, members) in &specs.sets {
            if has_any(&started, members) {
                started.insert(Entity::named(set));
            }
        }
        let used = specs.goals.iter().filter(|(_, goal)| has_any(&started, &goal.fallback));
        self.goals.extend(used.map(|(name, _)| Entity::named(name)));
    }

    fn add(&mut self, simulation: &Simulation, event: &Event) {
        let engine = simulation.engine();
        let agent = event.agent();
        // A commander's considerations are at work even if only its members act.
        let chain = std::iter::successors(Some(agent), |&member| engine.owner(member));
        self.kinds.extend(chain.filter_map(|entity| engine.kind(entity)).map(Entity::named));
        match event {
            Event::Started(started) => _ = self.actions.insert(started.action),
            Event::Notice(notice) if notice.what == "plan_found" => _ = self.goals.insert(notice.subject),
            _ => {}
        }
    }
}

impl Trial {
    pub(super) fn unbroken(scenario: &Scenario) -> Result<(Self, Usage), Error> {
        let mut usage = Usage::default();
        let trial = Self::run(scenario, |simulation, event| usage.add(simulation, event))?;
        usage.add_fallbacks(scenario.specs().definitions());
        Ok((trial, usage))
    }

    fn run(scenario: &Scenario, mut observe: impl FnMut(&Simulation, &Event)) -> Result<Self, Error> {
        let mut simulation = Simulation::new(scenario)?;
        let mut choices = Random::new(0);
        while !simulation.is_over() && (simulation.now() % CHECK_PERIOD > 0 || first_failure(&simulation).is_none()) {
            for event in simulation.step()?.events() {
                observe(&simulation, event);
                if let Event::Started(it) = event {
                    let place = [it.context.place.x, it.context.place.y].map(|part| part.to_bits().into());
                    let ids = [it.agent, it.action, it.context.target, it.context.item].map(|id| id.0);
                    choices = ids.into_iter().chain(place).fold(choices.with(simulation.now().into()), Random::with);
                }
            }
        }
        let outcome = ("outcome".to_owned(), simulation.outcome().unwrap_or("none").to_owned());
        let metrics =
            simulation.metrics().map(|(name, value)| (name.to_owned(), warband::Value::from(value).to_string()));
        let results = [outcome].into_iter().chain(metrics).collect();
        Ok(Self { seed: scenario.config().seed, failure: first_failure(&simulation), choices, results })
    }
}

fn first_failure(simulation: &Simulation) -> Option<String> {
    let failed = simulation.verdicts().into_iter().filter(|verdict| verdict.standing == Standing::Failed);
    failed.min_by_key(|verdict| verdict.tick).map(|verdict| verdict.name)
}

/// What a mutation did to the runs.
#[derive(Serialize)]
#[serde(tag = "effect", rename_all = "snake_case")]
pub(super) enum MutationEffect {
    /// An expectation failed, or the run could not go on.
    Noticed { seed: u64, by: String },
    /// Agents acted otherwise, and every expectation held.
    Unnoticed { seed: u64, changes: Vec<ResultChange> },
    /// Every agent chose as before, so no expectation could notice.
    None,
}

#[derive(Serialize)]
pub(super) struct ResultChange {
    pub(super) name: String,
    pub(super) from: String,
    pub(super) to: String,
}

impl MutationEffect {
    /// Runs the mutant on the seeds that used what it breaks, until one notices.
    pub(super) fn of(mutation: &Mutation, scenario: &Scenario, originals: &[(Trial, Usage)]) -> Result<Self, Problem> {
        let mutant = scenario.with_definitions(mutation.applied_to(scenario.specs().definitions()));
        let mutant = mutant.map_err(|errors| Problem::new(format!("`{mutation}` cannot be broken:\n{errors}")))?;
        let mut effect = Self::None;
        for (original, _) in originals.iter().filter(|(_, usage)| usage.has(mutation)) {
            let seed = original.seed;
            let broken = match Trial::run(&mutant.with_seed(seed), |_, _| {}) {
                Err(error) => return Ok(Self::Noticed { seed, by: error.to_string() }),
                Ok(Trial { failure: Some(by), .. }) => return Ok(Self::Noticed { seed, by }),
                Ok(broken) => broken,
            };
            let pairs = original.results.iter().cloned().zip(broken.results);
            let changed = pairs.filter(|(before, after)| before != after);
            let changes: Vec<_> = changed.map(|((name, from), (_, to))| ResultChange { name, from, to }).collect();
            // The `do` of a kind is started even when it is broken, so only a consideration can have no effect.
            let has_effect = mutation.input().is_none() || broken.choices != original.choices || !changes.is_empty();
            if has_effect && matches!(effect, Self::None) {
                effect = Self::Unnoticed { seed, changes };
            }
        }
        Ok(effect)
    }
}
