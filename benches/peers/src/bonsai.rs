//! `bonsai-bt`, which gives each agent a tree of its own.

use bonsai_bt::{ActionArgs, BT, Behavior, Event, Status, UpdateArgs};
use warband_benches::compare::Filter;
use warband_benches::trees::{AGENTS, BenchTree, CASES, compare};

#[derive(Clone, Copy, Debug)]
enum Leaf {
    Below(usize, f32),
    Act(u8),
}

/// Actions that go on can be displaced only under nodes without memory. Those that end at once run under either kind,
/// so both are timed.
pub fn run(filter: &Filter) {
    for case @ (_, goes_on) in CASES.into_iter().filter(|case| filter.wants(case.0)) {
        let forms = [("bonsai-bt", !goes_on), ("bonsai-bt, memoryless", false)];
        for (against, memory) in forms.into_iter().take(if goes_on { 1 } else { 2 }) {
            let mut agents = vec![BT::new(behavior(&BenchTree::standard(), memory), ()); AGENTS];
            let event = Event::from(UpdateArgs { dt: 1.0 / 30.0 });
            compare(case, against, |frame, chosen| {
                for (agent, (tree, chosen)) in agents.iter_mut().zip(chosen).enumerate() {
                    tree.tick(&event, &mut |args: ActionArgs<'_, Event, Leaf>, ()| match *args.action {
                        Leaf::Below(attribute, bound) if frame.0[attribute][agent] < bound => {
                            (Status::Success, args.dt)
                        }
                        Leaf::Below(..) => (Status::Failure, args.dt),
                        Leaf::Act(action) => {
                            *chosen = action;
                            if goes_on { (Status::Running, 0.0) } else { (Status::Success, args.dt) }
                        }
                    });
                    if tree.is_finished() {
                        tree.reset_bt();
                    }
                }
            });
        }
    }
}

fn behavior(tree: &BenchTree, memory: bool) -> Behavior<Leaf> {
    let all = |children: &[BenchTree]| children.iter().map(|child| behavior(child, memory)).collect();
    match tree {
        BenchTree::Priority(children) => Behavior::Select(all(children)).memory(memory),
        BenchTree::Sequence(children) => Behavior::Sequence(all(children)).memory(memory),
        BenchTree::Not(child) => Behavior::Invert(Box::new(behavior(child, memory))),
        &BenchTree::Below(attribute, bound) => Behavior::Action(Leaf::Below(attribute, bound)),
        &BenchTree::Act(action) => Behavior::Action(Leaf::Act(action)),
    }
}
