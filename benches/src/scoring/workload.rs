//! The scoring workloads as plain data, from which Warband and each baseline make their own rules.

use serde_json::{Value, json};
use warband_core::{Entity, Random, Vec2};
use warband_expr::Inputs;

/// How many attributes an agent has.
pub const ATTRIBUTES: usize = 8;
/// The marks of every attribute.
pub const MARKS: [f32; 2] = [0.05, 0.95];
/// The marks of the distance.
pub const DISTANCE_MARKS: [f32; 2] = [0.0, 1.5];

/// The agents. Each one's id is its index.
pub struct ScoringWorld {
    /// A column for each attribute, uniform in 0..1.
    pub attributes: [Vec<f32>; ATTRIBUTES],
    /// Uniform in the unit square.
    pub positions: Vec<Vec2>,
    /// How many targets each agent has.
    pub width: usize,
    targets: Vec<Entity>,
}

impl ScoringWorld {
    fn new(agents: usize, width: usize) -> Self {
        let draws =
            |purpose: usize, count: usize| (0..count as u64).map(move |at| Random::new(purpose as u64).with(at));
        Self {
            attributes: std::array::from_fn(|attribute| draws(attribute, agents).map(Random::unit).collect()),
            positions: draws(ATTRIBUTES, agents).map(|at| Vec2::new(at.unit(), at.with(0).unit())).collect(),
            width,
            targets: draws(ATTRIBUTES + 1, agents * width).map(|at| Entity(at.below(agents as u32).into())).collect(),
        }
    }

    /// An agent's given list of random targets.
    #[inline]
    pub fn targets(&self, agent: usize) -> &[Entity] {
        &self.targets[agent * self.width..][..self.width]
    }

    /// Registers the columns `a0` to `a7`, the positions, and the fetchers `targets` and `first_targets(count)`.
    pub fn register(inputs: &mut Inputs<Self>) {
        inputs.positions(|world| &world.positions);
        for attribute in 0..ATTRIBUTES {
            inputs.column(&format!("a{attribute}"), move |world| &world.attributes[attribute]);
        }
        inputs.fetcher("targets", |world, agent, _, out| out.extend_from_slice(world.targets(agent.index())));
        let fetcher = inputs.fetcher("first_targets", |world, agent, query, out| {
            out.extend_from_slice(&world.targets(agent.index())[..query.args().at(0).number() as usize]);
        });
        fetcher.param("count", warband_core::Type::Number);
    }

    /// Puts closures in the place of the columns that [`register`](Self::register) gave.
    pub fn register_closures(inputs: &mut Inputs<Self>) {
        inputs.attribute("position", |world, agent| world.positions[agent]);
        for attribute in 0..ATTRIBUTES {
            inputs.attribute(&format!("a{attribute}"), move |world, agent| world.attributes[attribute][agent]);
        }
    }
}

/// What a consideration reads.
#[derive(Clone, Copy, Debug)]
pub enum RuleInput {
    /// This attribute of the agent.
    Own(usize),
    /// This attribute of the target.
    Target(usize),
    /// The distance between them.
    Distance,
}

/// A consideration's curve.
#[derive(Clone, Copy, Debug)]
pub enum RuleCurve {
    /// `x`.
    Linear,
    /// `1 - x`.
    Antilinear,
    /// `x²`.
    Square,
}

impl RuleCurve {
    /// The curve of a template's consideration at this place.
    #[inline(always)]
    pub const fn cycling(place: usize) -> Self {
        [Self::Linear, Self::Antilinear, Self::Square][place % 3]
    }

    /// The factor for a raw input.
    #[inline(always)]
    pub fn factor(self, input: f32, [lo, hi]: [f32; 2]) -> f32 {
        let x = ((input - lo) * (1.0 / (hi - lo))).clamp(0.0, 1.0);
        match self {
            Self::Linear => x,
            Self::Antilinear => 1.0 - x,
            Self::Square => x * x,
        }
    }
}

/// An ActionTemplate.
#[derive(Clone, Debug)]
pub struct ScoringRule {
    /// Its priority.
    pub priority: f32,
    /// How many of the agent's targets it applies to. With 0 it has no fetcher.
    pub targets: usize,
    /// Whether those are all that the agent has.
    pub whole_list: bool,
    /// Its considerations, those of the agent first.
    pub considerations: Vec<(RuleInput, RuleCurve)>,
}

impl ScoringRule {
    /// The `k`th template of the flat workload, or of the targeted one if it has targets.
    fn numbered(k: usize, targets: usize) -> Self {
        let [first, second, third] = [k, k + 3, k + 5].map(|attribute| attribute % ATTRIBUTES);
        let other = if targets == 0 { RuleInput::Own } else { RuleInput::Target };
        let attributes =
            [RuleInput::Own(first), other(second), other(third)].into_iter().zip((0..).map(RuleCurve::cycling));
        let distance = (targets > 0).then_some((RuleInput::Distance, RuleCurve::Antilinear));
        Self { priority: 1.0, targets, whole_list: true, considerations: attributes.chain(distance).collect() }
    }

    fn random(random: Random) -> Self {
        let pick = |purpose: usize, count: usize| random.with(purpose as u64).below(count as u32) as usize;
        let targets = [0, 0, 1, 2, 4, 8, 16, 32, 64][pick(0, 9)];
        let count = 2 + pick(1, 7);
        let own = if targets == 0 { count } else { 1 + pick(2, count - 1) };
        let input = |place: usize| match pick(4 + place, ATTRIBUTES) {
            attribute if place < own => RuleInput::Own(attribute),
            _ if place + 1 == count => RuleInput::Distance,
            attribute => RuleInput::Target(attribute),
        };
        let considerations = (0..count).map(|place| (input(place), RuleCurve::cycling(place))).collect();
        Self { priority: [1.0, 2.0, 4.0, 8.0, 16.0][pick(3, 5)], targets, whole_list: false, considerations }
    }

    /// The scoring keys of an action in a spec.
    pub fn json(&self) -> Value {
        let considerations = self.considerations.iter().map(|&(input, curve)| {
            let (input, [lo, hi]) = match input {
                RuleInput::Own(attribute) => (format!("self.a{attribute}"), MARKS),
                RuleInput::Target(attribute) => (format!("target.a{attribute}"), MARKS),
                RuleInput::Distance => ("distance(target)".to_owned(), DISTANCE_MARKS),
            };
            json!({"input": input, "lo_mark": lo, "hi_mark": hi, "curve": format!("{curve:?}").to_lowercase()})
        });
        let contexts = (self.targets > 0).then(|| match self.whole_list {
            true => json!("targets"),
            false => json!({"fetch": "first_targets", "count": self.targets}),
        });
        json!({"priority": self.priority, "contexts": Vec::from_iter(contexts), "considerations": Vec::from_iter(considerations)})
    }
}

/// A kind of agent.
pub struct WorkloadKind {
    /// Its templates.
    pub rules: Vec<ScoringRule>,
    /// The agents of this kind that decide.
    pub due: Vec<Entity>,
}

/// A world, and who decides in it by which rules.
pub struct Workload {
    /// The world.
    pub world: ScoringWorld,
    /// The kinds of agent.
    pub kinds: Vec<WorkloadKind>,
}

impl Workload {
    /// 8 templates without targets. Every agent is due.
    pub fn flat(agents: usize) -> Self {
        Self::of_one_kind(ScoringWorld::new(agents, 0), (0..8).map(|k| ScoringRule::numbered(k, 0)).collect())
    }

    /// 4 templates without targets, and 4 over 16 targets. Every agent is due.
    pub fn targeted(agents: usize) -> Self {
        Self::of_one_kind(
            ScoringWorld::new(agents, 16),
            (0..8).map(|k| ScoringRule::numbered(k, if k < 4 { 0 } else { 16 })).collect(),
        )
    }

    /// 12 kinds with 40 random templates each. A scattered tenth of the agents is due.
    pub fn wide(agents: usize) -> Self {
        Self::random(agents, 12, 40).thinned(10)
    }

    /// Kinds with random templates: mixed priorities, 2 to 8 considerations, 0 to 64 contexts. Every agent is due.
    pub fn random(agents: usize, kinds: u64, templates: u64) -> Self {
        let kind = |kind| WorkloadKind {
            rules: (0..templates).map(|template| ScoringRule::random(Random::new(100 + kind).with(template))).collect(),
            due: (kind..agents as u64).step_by(kinds as usize).map(Entity).collect(),
        };
        Self { world: ScoringWorld::new(agents, 64), kinds: (0..kinds).map(kind).collect() }
    }

    /// The same with a scattered one in `every` of the agents due.
    #[must_use]
    pub fn thinned(mut self, every: u32) -> Self {
        self.kinds.iter_mut().for_each(|kind| kind.due.retain(|agent| Random::new(99).with(agent.0).below(every) == 0));
        self
    }

    /// How many agents are due.
    pub fn decisions(&self) -> usize {
        self.kinds.iter().map(|kind| kind.due.len()).sum()
    }

    fn of_one_kind(world: ScoringWorld, rules: Vec<ScoringRule>) -> Self {
        let due = (0..world.positions.len() as u64).map(Entity).collect();
        Self { world, kinds: vec![WorkloadKind { rules, due }] }
    }
}
