//! The `hard-coded` baseline: the rules of the flat and targeted workloads as constants in a loop over agents.

use warband_core::{Entity, Vec2};

use super::{ATTRIBUTES, DISTANCE_MARKS, Decision, MARKS, RuleCurve, ScoringWorld};

/// An agent as one record, so that all of a target is in one or two cache lines.
#[derive(Clone, Copy)]
struct AgentRecord {
    attributes: [f32; ATTRIBUTES],
    position: Vec2,
}

impl AgentRecord {
    /// The factor of template `k`'s consideration at `place`.
    #[inline(always)]
    fn factor(&self, k: usize, place: usize) -> f32 {
        RuleCurve::cycling(place).factor(self.attributes[(k + [0, 3, 5][place]) % ATTRIBUTES], MARKS)
    }

    #[inline(always)]
    fn best_alone<const TEMPLATES: usize>(&self) -> Decision {
        let mut best = Decision::NONE;
        for k in 0..TEMPLATES {
            best.consider(self.factor(k, 0) * self.factor(k, 1) * self.factor(k, 2), k, Entity::NONE);
        }
        best
    }
}

/// The world in the layout that suits the baseline.
pub struct HardCoded<'w> {
    world: &'w ScoringWorld,
    agents: Vec<AgentRecord>,
}

impl<'w> HardCoded<'w> {
    /// Copies the agents.
    pub fn new(world: &'w ScoringWorld) -> Self {
        let agent = |(index, &position): (usize, _)| AgentRecord {
            attributes: world.attributes.each_ref().map(|column| column[index]),
            position,
        };
        Self { world, agents: world.positions.iter().enumerate().map(agent).collect() }
    }

    /// Decides for every agent of the flat workload.
    pub fn flat(&self, out: &mut [Decision]) {
        for (agent, out) in self.agents.iter().zip(out) {
            *out = agent.best_alone::<8>();
        }
    }

    /// Decides for every agent of the targeted workload.
    pub fn targeted(&self, out: &mut [Decision]) {
        for (index, (agent, out)) in self.agents.iter().zip(out).enumerate() {
            let mut best = agent.best_alone::<4>();
            let targets = self.world.targets(index);
            self.aim::<4>(agent, targets, &mut best);
            self.aim::<5>(agent, targets, &mut best);
            self.aim::<6>(agent, targets, &mut best);
            self.aim::<7>(agent, targets, &mut best);
            *out = best;
        }
    }

    #[inline(always)]
    fn aim<const K: usize>(&self, agent: &AgentRecord, targets: &[Entity], best: &mut Decision) {
        let own = agent.factor(K, 0);
        if own <= best.score {
            return;
        }
        for &id in targets {
            let target = &self.agents[id.0 as usize];
            let nearness = RuleCurve::Antilinear.factor(agent.position.distance(target.position), DISTANCE_MARKS);
            best.consider(own * (target.factor(K, 1) * target.factor(K, 2)) * nearness, K, id);
        }
    }
}
