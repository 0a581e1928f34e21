//! The workload of `tree/*`: a tree of 25 nodes, run by every agent in every tick.
//!
//! Each tick shows another frame of the world. In `tree/instant` every attribute is drawn afresh and each action ends
//! at once; in `tree/running` actions go on until another displaces them, and a tenth of the agents changes a tick.

use serde_json::json;
use warband::{Config, Engine, Entity, Random, Registry, Specs, Status};

/// How many agents there are.
pub const AGENTS: usize = 10_000;
/// The cases, each with whether its actions go on.
pub const CASES: [(&str, bool); 2] = [("tree/instant/10000", false), ("tree/running/10000", true)];

const ATTRIBUTES: usize = 8;
const ACTIONS: u8 = 7;
const FRAMES: usize = 16;

/// How Warband's side reads and writes its conditions.
#[derive(Clone, Copy, PartialEq)]
pub enum Conditions {
    /// `a < 0.3`, from a column.
    Plain,
    /// `a * 2 < 0.6`, from a column.
    Computed,
    /// `a < 0.3`, through a closure.
    Closures,
}

/// A tree, as every side builds its own from.
pub enum BenchTree {
    /// The first child that does not fail.
    Priority(Vec<BenchTree>),
    /// Each child until one fails.
    Sequence(Vec<BenchTree>),
    /// Swaps success and failure.
    Not(Box<BenchTree>),
    /// Whether an attribute is below a bound.
    Below(usize, f32),
    /// An action, which tells the game its number.
    Act(u8),
}

impl BenchTree {
    /// The tree of the benchmark.
    pub fn standard() -> Self {
        use BenchTree::{Act, Below, Not, Priority, Sequence};
        let fight = vec![Sequence(vec![Below(1, 0.3), Act(0)]), Sequence(vec![Below(2, 0.5), Act(1)]), Act(2)];
        Priority(vec![
            Sequence(vec![Below(0, 0.3), Priority(fight)]),
            Sequence(vec![Below(3, 0.5), Below(4, 0.4), Act(3)]),
            Sequence(vec![Below(5, 0.5), Not(Box::new(Below(6, 0.5))), Act(4)]),
            Sequence(vec![Below(7, 0.6), Below(1, 0.6), Act(5)]),
            Act(6),
        ])
    }

    /// How many nodes it has.
    pub fn nodes(&self) -> usize {
        1 + match self {
            Self::Priority(children) | Self::Sequence(children) => children.iter().map(Self::nodes).sum(),
            Self::Not(child) => child.nodes(),
            Self::Below(..) | Self::Act(_) => 0,
        }
    }

    /// Runs it plainly for one agent, and gives whether it succeeds.
    pub fn run(&self, frame: &TreeFrame, agent: usize, chosen: &mut u8) -> bool {
        match self {
            Self::Priority(children) => children.iter().any(|child| child.run(frame, agent, chosen)),
            Self::Sequence(children) => children.iter().all(|child| child.run(frame, agent, chosen)),
            Self::Not(child) => !child.run(frame, agent, chosen),
            Self::Below(attribute, bound) => frame.0[*attribute][agent] < *bound,
            Self::Act(action) => {
                *chosen = *action;
                true
            }
        }
    }

    fn json(&self, conditions: Conditions) -> serde_json::Value {
        let all = |children: &[Self]| children.iter().map(|child| child.json(conditions)).collect::<Vec<_>>();
        match self {
            Self::Priority(children) => json!({"priority": all(children)}),
            Self::Sequence(children) => json!({"sequence": all(children)}),
            Self::Not(child) => json!({"not": child.json(conditions)}),
            Self::Below(attribute, bound) if conditions == Conditions::Computed => {
                json!({"if": format!("self.a{attribute} * 2 < {}", bound * 2.0)})
            }
            Self::Below(attribute, bound) => json!({"if": format!("self.a{attribute} < {bound}")}),
            Self::Act(action) => json!(format!("act{action}")),
        }
    }
}

/// The world in one tick: a column for each attribute.
pub struct TreeFrame(pub [Vec<f32>; ATTRIBUTES]);

impl TreeFrame {
    /// The frames that a case cycles through.
    pub fn all(agents: usize, goes_on: bool) -> Vec<Self> {
        let value = |frame: usize, attribute: usize, agent: usize| {
            let epoch = if goes_on { (frame + agent) / 10 } else { frame };
            Random::new(epoch as u64).with(attribute as u64).with(agent as u64).unit()
        };
        let column = |frame, attribute| (0..agents).map(|agent| value(frame, attribute, agent)).collect();
        (0..FRAMES).map(|frame| Self(std::array::from_fn(|attribute| column(frame, attribute)))).collect()
    }
}

/// Warband's side: the tree is loaded from JSON as a brain, and each tick's commands are read.
pub struct Ours {
    engine: Engine<TreeFrame, (u32, u8)>,
    /// What each agent did in the last tick.
    pub chosen: Vec<u8>,
}

impl Ours {
    /// An engine with this many agents.
    pub fn new(tree: &BenchTree, agents: usize, goes_on: bool, conditions: Conditions) -> Self {
        let mut registry = Registry::<TreeFrame, (u32, u8)>::new();
        for attribute in 0..ATTRIBUTES {
            let name = &format!("a{attribute}");
            match conditions {
                Conditions::Closures => registry.attribute(name, move |frame, id| frame.0[attribute][id]),
                _ => registry.column(name, move |frame| &frame.0[attribute]),
            }
        }
        for action in 0..ACTIONS {
            registry.handler(&format!("act{action}"), move |_, tracker, commands| {
                commands.push((tracker.agent().0 as u32, action));
                if goes_on { Status::Running } else { Status::Done }
            });
        }
        let json = json!({"brains": {"agent": {"do": tree.json(conditions)}}}).to_string();
        let mut engine = Engine::new(Specs::parse(&json, &registry).expect("the tree is sound"), Config::default());
        (0..agents as u64).for_each(|agent| engine.spawn(Entity(agent), "agent").expect("the kind is defined"));
        let mut ours = Self { engine, chosen: vec![u8::MAX; agents] };
        // So many agents start their trees over half a second.
        TreeFrame::all(agents, goes_on).iter().for_each(|frame| ours.tick(frame));
        ours
    }

    /// Runs a tick.
    pub fn tick(&mut self, frame: &TreeFrame) {
        self.engine.tick(frame).issued().for_each(|&(agent, action)| self.chosen[agent as usize] = action);
    }
}

/// Checks on every frame that another side chooses as Warband does, and then times both on one thread.
pub fn compare(case: (&str, bool), against: &str, mut theirs: impl FnMut(&TreeFrame, &mut [u8]) + Send) {
    let frames = TreeFrame::all(AGENTS, case.1);
    let mut chosen = vec![u8::MAX; AGENTS];
    let mut ours = Ours::new(&BenchTree::standard(), AGENTS, case.1, Conditions::Plain);
    crate::compare::on_one_thread(|| {
        for frame in &frames {
            ours.tick(frame);
            theirs(frame, &mut chosen);
            assert!(ours.chosen == chosen, "{against} disagrees in {}", case.0);
        }
        // A call is a whole cycle of frames, so that it includes the ticks in which the brains think.
        let ours = || frames.iter().for_each(|frame| ours.tick(frame));
        let theirs = || frames.iter().for_each(|frame| theirs(frame, &mut chosen));
        crate::compare::compare(case.0, against, AGENTS * FRAMES, ours, theirs);
    });
}

/// Compares with a plain shared tree, which has no running state, tickets or commands.
pub fn run(filter: &crate::compare::Filter) {
    let tree = BenchTree::standard();
    for case in CASES.into_iter().filter(|case| filter.wants(case.0)) {
        compare(case, "plain-tree", |frame, chosen| {
            chosen.iter_mut().enumerate().for_each(|(agent, chosen)| _ = tree.run(frame, agent, chosen));
        });
    }
    for (case, goes_on) in CASES {
        for (name, conditions) in [("computed", Conditions::Computed), ("closures", Conditions::Closures)] {
            let case = format!("{case}/{name}");
            if filter.wants(&case) {
                crate::compare::on_one_thread(|| compare_conditions(&case, goes_on, conditions));
            }
        }
    }
}

/// Compares with the same tree in the engine, with plain conditions on columns.
fn compare_conditions(case: &str, goes_on: bool, conditions: Conditions) {
    let frames = TreeFrame::all(AGENTS, goes_on);
    let [mut ours, mut plain] =
        [conditions, Conditions::Plain].map(|it| Ours::new(&BenchTree::standard(), AGENTS, goes_on, it));
    let cycle = |side: &mut Ours| frames.iter().for_each(|frame| side.tick(frame));
    crate::compare::compare(case, "column-and-constant", AGENTS * FRAMES, || cycle(&mut ours), || cycle(&mut plain));
    assert!(ours.chosen == plain.chosen, "the two disagree in {case}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_has_25_nodes_and_the_engine_runs_it_as_a_plain_walk_does() {
        let tree = BenchTree::standard();
        assert_eq!(tree.nodes(), 25);
        let all = [Conditions::Plain, Conditions::Computed, Conditions::Closures];
        for (goes_on, conditions) in [false, true].into_iter().flat_map(|goes_on| all.map(|it| (goes_on, it))) {
            let mut ours = Ours::new(&tree, 300, goes_on, conditions);
            let mut plain = vec![0; 300];
            for frame in TreeFrame::all(300, goes_on) {
                ours.tick(&frame);
                plain.iter_mut().enumerate().for_each(|(agent, chosen)| assert!(tree.run(&frame, agent, chosen)));
                assert_eq!(ours.chosen, plain);
            }
            assert!((0..ACTIONS).all(|action| plain.contains(&action)));
        }
    }
}
