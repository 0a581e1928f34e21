//! Which kind of node a definition's keys make.

use warband_core::{Problem, Problems};
use warband_expr::Formula;

use super::guard::Guard;
use crate::{BodyDef, NodeDef};

#[derive(Clone, Copy)]
pub(super) enum NodeForm<'d> {
    /// Only guards.
    Condition,
    Handler(&'d str),
    Group(&'static str, &'d [BodyDef]),
    Wrapper(&'static str, &'d BodyDef),
    Switch(&'d Formula),
    Leaf(&'static str),
    Machine,
}

impl<'d> NodeForm<'d> {
    /// The form, if the keys agree on one.
    pub(super) fn of(node: &'d NodeDef, problems: &mut Problems) -> Option<Self> {
        let is_guarded = !Guard::of_node(node).is_empty();
        let (key, form) = match forms(node)[..] {
            [] if is_guarded => ("if", Self::Condition),
            [only] => only,
            [] => {
                let help = "give it one key such as `handler`, `steps`, `priority`, `if`, `states` or `instructions`";
                problems.report(Problem::new("this node does nothing").help(help));
                return None;
            }
            [(first, _), (second, _), ..] => {
                let problem = Problem::new(format!("a node cannot be both `{first}` and `{second}`"));
                problems.report_at(second, problem.help("put them in a list to run them in turn"));
                return None;
            }
        };
        for (option, _, with) in options(node).into_iter().filter(|(_, given, with)| *given && !with.contains(&key)) {
            let is_for_guard = is_guarded && ["else", "memory"].contains(&option);
            if !is_for_guard {
                problems.report_at(option, Problem::new(format!("`{option}` goes with `{}`", with.join("` or `"))));
            }
        }
        let can_resume = match form {
            Self::Group(key, _) => key == "steps" && node.need.is_none() && node.memory != Some(false),
            Self::Handler(handler) => handler == "path",
            _ => false,
        };
        if node.resume && !can_resume {
            let message =
                "`resume` goes with the handler `path`, or with `steps` that has no `need` and keeps its memory";
            problems.report_at("resume", Problem::new(message));
        }
        Some(form)
    }
}

fn forms(node: &NodeDef) -> Vec<(&'static str, NodeForm<'_>)> {
    let groups = node.groups();
    let wrappers = node.wrappers();
    let leaves = [
        ("wait", node.wait.is_some()),
        ("store", node.store.is_some()),
        ("clear", node.clear.is_some()),
        ("grant", node.grant.is_some()),
        ("revoke", node.revoke.is_some()),
        ("choose", node.choose.is_some()),
        ("pursue", node.pursue.is_some()),
        ("goto", node.goto.is_some()),
    ];
    let machine = [("states", !node.states.is_empty()), ("instructions", !node.instructions.is_empty())];
    (node.handler.iter().map(|handler| ("handler", NodeForm::Handler(handler))))
        .chain(groups.into_iter().filter_map(|(key, children)| Some((key, NodeForm::Group(key, children?)))))
        .chain(wrappers.into_iter().filter_map(|(key, child)| Some((key, NodeForm::Wrapper(key, child?)))))
        .chain(leaves.into_iter().filter(|leaf| leaf.1).map(|(key, _)| (key, NodeForm::Leaf(key))))
        .chain(node.switch.iter().map(|value| ("switch", NodeForm::Switch(value))))
        .chain(machine.into_iter().find(|key| key.1).map(|(key, _)| (key, NodeForm::Machine)))
        .collect()
}

/// The keys that belong to some forms only: each one's name, whether it is given, and those forms.
fn options(node: &NodeDef) -> [(&'static str, bool, &'static [&'static str]); 15] {
    const COUNTING: &[&str] = &["steps", "sequence", "random", "do_all", "do_any", "return_all", "return_any"];
    const REMEMBERING: &[&str] =
        &["if", "switch", "priority", "steps", "sequence", "random", "do_all", "do_any", "return_all", "return_any"];
    [
        ("args", !node.args.is_empty(), &["handler"]),
        ("else", node.otherwise.is_some(), &["if", "switch"]),
        ("memory", node.memory.is_some(), REMEMBERING),
        ("need", node.need.is_some(), COUNTING),
        ("weights", node.weights.is_some(), &["random"]),
        ("catch", node.catch.is_some(), &["try"]),
        ("cases", !node.cases.is_empty(), &["switch"]),
        ("times", node.times.is_some(), &["loop", "retry"]),
        ("while", node.condition.is_some(), &["loop", "retry"]),
        ("variance", node.variance.is_some(), &["wait"]),
        ("count", node.count.is_some(), &["grant", "revoke"]),
        ("seconds", node.seconds.is_some(), &["grant", "revoke"]),
        ("of", node.of.is_some(), &["store", "clear", "grant", "revoke"]),
        ("start", node.start.is_some(), &["states"]),
        ("transitions", !node.transitions.is_empty(), &["states"]),
    ]
}
