//! Turns definitions into nodes.

mod bound;
mod form;
mod guard;
mod leaf;
mod machine;

use hashbrown::HashMap;
use indexmap::IndexSet;
use warband_core::{Name, Problem, Problems, Random, Type, Value};
use warband_expr::{Accepts, Address, Expr, Formula, Names, Reads};
use warband_world::Rules;

use self::form::NodeForm;
use self::guard::Guard;
use self::machine::MachineOutline;
use super::node::{
    BehaviorNode, CachedCondition, Flow, Lasts, Loop, NodeId, Op, Parallel, Quota, Switch, TimeSpan, WordId,
};
use super::shortcut::Shortcut;
use super::{Behavior, BodyDef, NodeDef};

/// How deep definitions may nest, which is as deep as a file can.
const MAX_DEPTH: usize = 128;
/// The most children of one node, and states or transitions of one state.
const MAX_CHILDREN: usize = 4096;

pub(crate) fn compile(
    def: &BodyDef,
    names: Names<'_>,
    rules: &mut Rules,
    columns: &mut IndexSet<Address>,
    problems: &mut Problems,
) -> Behavior {
    let mut compiler = BehaviorCompiler {
        behavior: Behavior::default(),
        rules,
        columns,
        context: names.context,
        aliases: names.aliases.to_vec(),
        finder: None,
        memos: HashMap::new(),
        machines: Vec::new(),
        depth: 0,
    };
    compiler.tree(def, problems);
    bound::set_gates(&mut compiler.behavior.nodes);
    let nodes = &compiler.behavior.nodes;
    let finds = (0..nodes.len()).filter(|&at| matches!(nodes[at].op, Op::Find(_))).collect();
    let call_labels = super::labels::of_calls(nodes, &compiler.behavior.labels);
    Behavior { call_labels, shortcut: Shortcut::new(nodes), finds, ..compiler.behavior }
}

struct BehaviorCompiler<'r> {
    behavior: Behavior,
    rules: &'r mut Rules,
    /// The game's attributes that any behaviour reads straight from its column.
    columns: &'r mut IndexSet<Address>,
    /// Whether there is a context here, and the other names of its target.
    context: bool,
    aliases: Vec<String>,
    /// The node that has given the context, if it is not the action's.
    finder: Option<NodeId>,
    memos: HashMap<(Expr, Option<NodeId>), u32>,
    /// The machines around what is being compiled, from the outside in.
    machines: Vec<MachineOutline>,
    depth: usize,
}

impl BehaviorCompiler<'_> {
    fn tree(&mut self, def: &BodyDef, problems: &mut Problems) -> NodeId {
        let node = &*def.node;
        let form = self.deeper(problems).then(|| NodeForm::of(node, problems)).flatten();
        let at = match (form, &node.otherwise) {
            (None, _) => self.add("", |_| Op::Succeed),
            (Some(NodeForm::Switch(_)), _) | (Some(_), None) => self.guarded_form(def, form, problems),
            (Some(_), Some(otherwise)) => self.add("", |this| {
                this.guarded_form(def, form, problems);
                this.child("else", otherwise, problems);
                Op::Either { memory: node.memory == Some(true) }
            }),
        };
        self.depth -= 1;
        self.name(at, node.name.as_deref())
    }

    fn guarded_form(&mut self, def: &BodyDef, form: Option<NodeForm<'_>>, problems: &mut Problems) -> NodeId {
        let node = &*def.node;
        self.guarded(Guard::of_node(node), problems, |this, problems| match form {
            Some(NodeForm::Handler(handler)) if node.resume => this.add("", |this| {
                this.handler(handler, node, problems);
                Op::ResumingPath(this.resuming_words())
            }),
            Some(NodeForm::Handler(handler)) => this.handler(handler, node, problems),
            Some(form) => this.rebound(&node.on, problems, |this, problems| this.form(form, def, problems)),
            None => this.add("", |_| Op::Succeed),
        })
    }

    fn form(&mut self, form: NodeForm<'_>, def: &BodyDef, problems: &mut Problems) -> NodeId {
        let node = &*def.node;
        match form {
            NodeForm::Condition | NodeForm::Handler(_) => self.add("", |_| Op::Succeed),
            NodeForm::Group(key, children) => self.add(key, |this| this.group(key, children, def, problems)),
            NodeForm::Wrapper(key, child) => {
                self.add(if key == "then" { "" } else { key }, |this| this.wrapper(key, child, node, problems))
            }
            NodeForm::Switch(value) => self.add("switch", |this| this.switch(value, node, problems)),
            NodeForm::Leaf(key) => self.leaf(key, node, problems),
            NodeForm::Machine => self.machine(node, problems),
        }
    }

    fn group(&mut self, key: &str, defs: &[BodyDef], def: &BodyDef, problems: &mut Problems) -> Op {
        let mut compile = |problems: &mut Problems| -> Vec<NodeId> {
            check_count(defs.len(), problems);
            defs.iter().enumerate().map(|(index, def)| problems.at(index, |p| self.tree(def, p))).collect()
        };
        let children = if def.is_list { compile(problems) } else { problems.at(key, compile) };
        let node = &*def.node;
        let count = children.len() as u32;
        let need =
            node.need.unwrap_or(if ["steps", "sequence", "do_all", "return_all"].contains(&key) { count } else { 1 });
        if node.need.is_some() {
            problems.in_range("need", need as f32, 1.0, count as f32);
        }
        let memory = node.memory.unwrap_or(!["sequence", "priority"].contains(&key));
        match key {
            "priority" => Op::Chain { go_on: Flow::Failed, memory },
            "steps" if node.resume => Op::ResumingSteps(self.resuming_words()),
            "steps" | "sequence" if need == count => Op::Chain { go_on: Flow::Done, memory },
            "steps" | "sequence" | "random" => self.quota(children, need, node, problems),
            "pushdown" => Op::Pushdown(self.words(children.len())),
            _ => {
                let spare = if key == "race" { 0 } else { count.saturating_sub(need) };
                let eager = !["do_all", "return_any"].contains(&key);
                Op::Parallel(Parallel { need, spare, eager, memory, words: self.words(2) })
            }
        }
    }

    fn quota(&mut self, children: Vec<NodeId>, need: u32, node: &NodeDef, problems: &mut Problems) -> Op {
        if node.memory == Some(false) {
            problems.report_at("memory", Problem::new("a random or partial sequence always has memory"));
        }
        let even = vec![Formula::from(1.0); children.len()];
        let weights = node.random.as_ref().map(|_| node.weights.as_ref().unwrap_or(&even)).map(|weights| {
            problems.at("weights", |problems| {
                if weights.len() != children.len() {
                    problems
                        .report(Problem::new(format!("give one weight for each of the {} children", children.len())));
                }
                let weights = weights.iter().enumerate();
                weights.map(|(index, weight)| self.expr(index, weight, Type::Number, problems)).collect::<Vec<_>>()
            })
        });
        let words = self.words(2 + weights.as_ref().map_or(0, Vec::len));
        Op::Quota(Box::new(Quota { children, need, weights, purpose: problems.purpose(), words }))
    }

    fn wrapper(&mut self, key: &str, child: &BodyDef, node: &NodeDef, problems: &mut Problems) -> Op {
        let child = self.child(key, child, problems);
        match key {
            "then" => Op::Pass,
            "look_ahead" => Op::LookAhead,
            "assert" => Op::Assert(self.rules.program.name(node.name.as_deref().unwrap_or("assert"))),
            "not" => {
                let asks = |op: &Op| matches!(op, Op::Succeed | Op::Pass | Op::Chain { .. } | Op::Not { .. });
                Op::Not { is_exact: self.behavior.nodes[child..].iter().all(|node| asks(&node.op)) }
            }
            "try" => {
                match &node.catch {
                    Some(catch) => self.child("catch", catch, problems),
                    None => self.add("", |_| Op::Succeed),
                };
                Op::Try
            }
            _ => Op::Loop(Box::new(Loop {
                times: node.times.as_ref().map(|times| self.amount("times", times, f32::INFINITY, problems)),
                condition: node.condition.as_ref().map(|test| self.condition("while", test, problems)),
                ends_on: Some(if key == "loop" { Flow::Failed } else { Flow::Done }),
                words: self.words(2),
            })),
        }
    }

    fn switch(&mut self, formula: &Formula, node: &NodeDef, problems: &mut Problems) -> Op {
        let value = self.expr("switch", formula, Accepts::Any, problems);
        let cases = problems.at("cases", |problems| {
            check_count(node.cases.len(), problems);
            let case = |(key, def): (&String, _)| {
                let matched = problems.take(key, self.case(value, formula, key)).unwrap_or_default();
                (matched, self.child(key, def, problems))
            };
            node.cases.iter().map(case).collect()
        });
        let otherwise = node.otherwise.as_ref().map(|def| self.child("else", def, problems));
        Op::Switch(Box::new(Switch { value, cases, otherwise, memory: node.memory == Some(true) }))
    }

    /// The value that the key of a case stands for.
    fn case(&mut self, value: Expr, formula: &Formula, key: &str) -> Result<Value, Problem> {
        let ty = self.rules.program.type_of(value);
        let mismatch = || Problem::new(format!("`{key}` is not {ty}, as the value of the switch is"));
        match ty {
            _ if value == Expr::MISSING => Ok(Value::Missing),
            Type::Number => key.trim().parse::<f32>().ok().and_then(|n| Value::from(n).some()).ok_or_else(mismatch),
            Type::Bool => key.trim().to_lowercase().parse::<bool>().map(Value::from).map_err(|_| mismatch()),
            Type::Position => Err(Problem::new("a switch cannot be on a position")),
            Type::Id => {
                // The comparison is checked only so that a name which the value can never be is reported.
                let name = key.trim_matches('\'');
                let mut problems = Problems::default();
                self.expr(key, &format!("({formula}) == '{name}'").into(), Type::Bool, &mut problems);
                let problem = problems.into_vec().into_iter().next();
                problem.map_or(Ok(Name::new(name).into()), |p| Err(Problem { path: Vec::new(), within: None, ..p }))
            }
        }
    }

    /// A node that runs its child again whenever it ends.
    fn forever(&mut self, child: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        self.add("", |this| {
            child(this);
            Op::Loop(Box::new(Loop { times: None, condition: None, ends_on: None, words: this.words(2) }))
        })
    }

    /// Adds a node. `build` adds its children.
    fn add(&mut self, label: &str, build: impl FnOnce(&mut Self) -> Op) -> NodeId {
        let at = self.behavior.nodes.len();
        self.behavior.nodes.push(BehaviorNode::default());
        self.behavior.labels.push(label.to_owned());
        let op = build(self);
        let end = self.behavior.nodes.len();
        self.shaped_by(Name::new(label).key() ^ end as u64);
        self.behavior.nodes[at] = BehaviorNode { op, end, ..BehaviorNode::default() };
        at
    }

    fn name(&mut self, at: NodeId, name: Option<&str>) -> NodeId {
        if let Some(name) = name {
            name.clone_into(&mut self.behavior.labels[at]);
        }
        at
    }

    fn child(&mut self, key: &str, def: &BodyDef, problems: &mut Problems) -> NodeId {
        problems.at(key, |problems| self.tree(def, problems))
    }

    /// Goes one level down, and gives whether that is allowed.
    fn deeper(&mut self, problems: &mut Problems) -> bool {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            problems.report(Problem::new(format!("a body may nest at most {MAX_DEPTH} deep")));
        }
        self.depth <= MAX_DEPTH
    }

    /// The words of a node that resumes. Its shape differs from that of any other node with as many.
    fn resuming_words(&mut self) -> WordId {
        self.shaped_by(Name::new("resume").key());
        self.words(2)
    }

    /// Sets aside words in each tracker.
    fn words(&mut self, count: usize) -> WordId {
        self.shaped_by(count as u64);
        self.behavior.bits += count;
        self.behavior.bits - count
    }

    fn shaped_by(&mut self, key: u64) {
        self.behavior.shape = Random::new(self.behavior.shape).with(key).bits();
    }

    /// Runs `compile` with the names that expressions may use here.
    fn with_names<T>(&mut self, compile: impl FnOnce(Names<'_>, &mut warband_expr::Program) -> T) -> T {
        compile(Names { context: self.context, aliases: &self.aliases, locals: true }, &mut self.rules.program)
    }

    fn expr(
        &mut self,
        step: impl Into<warband_core::Step>,
        formula: &Formula,
        wanted: impl Into<Accepts>,
        problems: &mut Problems,
    ) -> Expr {
        self.with_names(|names, program| program.compile(step, formula, wanted, names, problems))
    }

    /// A number that must be from 0 to `most`, which is checked now if it is constant.
    fn amount(&mut self, key: &str, formula: &Formula, most: f32, problems: &mut Problems) -> Expr {
        let expr = self.expr(key, formula, Type::Number, problems);
        if let Some(Value::Number(number)) = self.rules.program.as_constant(expr) {
            problems.in_range(key, number, 0.0, most);
        }
        expr
    }

    fn span(&mut self, key: &str, seconds: &Formula, variance: Option<&Formula>, problems: &mut Problems) -> TimeSpan {
        let text =
            Random::new(Name::new(&seconds.0).key()).with(variance.map_or(0, |it| Name::new(&it.0).key())).bits();
        self.behavior.times = Random::new(self.behavior.times).with(text).bits();
        let seconds = self.amount(key, seconds, Rules::MAX_SECONDS, problems);
        let variance = variance.map(|variance| self.amount("variance", variance, Rules::MAX_SECONDS, problems));
        let is_constant = variance.into_iter().chain([seconds]).all(|it| self.rules.program.as_constant(it).is_some());
        TimeSpan { text, seconds, variance, is_constant, purpose: problems.purpose() }
    }

    fn condition(&mut self, key: &str, formula: &Formula, problems: &mut Problems) -> CachedCondition {
        let expr = self.expr(key, formula, Type::Bool, problems);
        self.remembered(expr)
    }

    fn remembered(&mut self, expr: Expr) -> CachedCondition {
        let reads = self.rules.program.reads(expr);
        let finder = self.finder.filter(|_| reads.any(Reads::CONTEXT));
        let lasts = match finder {
            _ if reads.any(Reads::LOCALS) => Lasts::Blackboard,
            Some(_) => Lasts::Context,
            None => Lasts::Run,
        };
        let next = self.memos.len() as u32;
        let condition = CachedCondition {
            expr,
            is_of_agent: !reads.any(Reads::CONTEXT | Reads::LOCALS) && !self.rules.program.is_expensive(expr),
            bound: self.bound(expr),
            memo: *self.memos.entry((expr, finder)).or_insert(next),
            lasts,
        };
        self.behavior.conditions.extend((condition.memo == next).then_some(condition));
        condition
    }
}

fn check_count(count: usize, problems: &mut Problems) {
    if !(1..=MAX_CHILDREN).contains(&count) {
        problems.report(Problem::new(format!("there must be from 1 to {MAX_CHILDREN} of these, not {count}")));
    }
}
