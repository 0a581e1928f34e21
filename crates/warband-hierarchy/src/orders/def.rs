use schemars::JsonSchema;
use serde::Deserialize;
use warband_core::{Name, Problem, Problems, Schedule, Tick, Type, Value};
use warband_expr::{Binding, BindingDef, Expr, Formula, Names, Program};
use warband_utility::TemplateId;
use warband_world::Rules;

/// An order: what it offers its receiver, and when it is over. In its expressions, `self` is the receiver.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OrderDef {
    /// The actions and sets that it offers, with its context.
    pub actions: Vec<String>,
    /// The goal that its receiver plans for, with its context.
    pub goal: Option<String>,
    /// The priority that they, the goal and its steps compete at, above 0, so that an emergency can outrank it. 6 by
    /// default.
    pub priority: f32,
    /// The actions and sets that the receiver may not choose meanwhile.
    pub forbid: Vec<String>,
    /// Keys computed for each receiver from the context that was given, such as its slot in a formation.
    /// If one comes out missing, the order is refused.
    pub context: BindingDef,
    /// Seconds between computing `context` afresh. By default it is computed once.
    pub refresh: Option<f32>,
    /// How far a refreshed `place` must have moved to count as changed, in cells. 1 by default.
    pub tolerance: f32,
    /// The receiver refuses it if this holds when its turn comes.
    pub refuse: Formula,
    /// It is done when this holds. `false` makes a standing order. By default it is done when one of its actions is,
    /// or its goal holds.
    pub done: Option<Formula>,
    /// It has failed when this holds.
    pub failed: Formula,
    /// It has failed when its actions or its goal have this many times in a row. 0 is no limit. 3 by default.
    pub attempts: u32,
    /// Seconds after it is issued at which it expires. Never by default.
    pub expires: Option<f32>,
    /// Seconds that it takes to arrive, and that each report of it takes.
    pub delay: f32,
    /// Seconds between checks of `done` and `failed`. 0 is every tick. 0.5 by default.
    pub period: f32,
    /// Whether the issuer thinks at once when it hears that the order is over.
    pub alert: bool,
}

impl Default for OrderDef {
    fn default() -> Self {
        Self {
            actions: Vec::new(),
            goal: None,
            priority: 6.0,
            forbid: Vec::new(),
            context: BindingDef::default(),
            refresh: None,
            tolerance: 1.0,
            refuse: false.into(),
            done: None,
            failed: false.into(),
            attempts: 3,
            expires: None,
            delay: 0.0,
            period: 0.5,
            alert: false,
        }
    }
}

/// A checked [`OrderDef`].
pub(crate) struct CompiledOrder {
    pub(crate) name: Name,
    pub(crate) actions: Vec<TemplateId>,
    pub(crate) goal: Name,
    pub(crate) priority: f32,
    pub(crate) forbid: Vec<TemplateId>,
    pub(crate) context: Binding,
    pub(crate) refresh: Tick,
    pub(crate) tolerance: f32,
    pub(crate) refuse: Expr,
    pub(crate) done: Option<Expr>,
    pub(crate) is_standing: bool,
    pub(crate) failed: Expr,
    pub(crate) attempts: u16,
    pub(crate) reasons: FailureReasons,
    pub(crate) expires: Tick,
    pub(crate) delay: Tick,
    pub(crate) period: Tick,
    pub(crate) alert: bool,
}

/// What a notice says for each way in which an order can fail.
pub(crate) struct FailureReasons {
    pub(crate) condition: Name,
    pub(crate) attempts: Name,
    pub(crate) receiver_gone: Name,
}

impl FailureReasons {
    fn of(def: &OrderDef, program: &mut Program) -> Self {
        let tried = def.goal.as_ref().map_or("its actions".to_owned(), |goal| format!("its goal `{goal}`"));
        Self {
            condition: program.name(&format!("`{}` holds", def.failed)),
            attempts: program.name(&format!("{tried} failed in {} of {0} attempts", def.attempts)),
            receiver_gone: program.name("its receiver is gone"),
        }
    }
}

impl CompiledOrder {
    pub(crate) fn compile(name: &str, def: &OrderDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        if def.actions.is_empty() && def.goal.is_none() && def.done.is_none() && def.expires.is_none() {
            let help = "give it `actions` or a `goal`, or say when it is `done`";
            problems.report(Problem::new(format!("`{name}` offers nothing and never ends")).help(help));
        }
        if def.priority == 0.0 {
            problems.report_at("priority", Problem::new("`priority` must be above 0"));
        }
        let program = &mut rules.program;
        let goal = def.goal.as_ref().and_then(|goal| problems.take("goal", program.vocabulary().name("goal", goal)));
        let context = problems.at("context", |p| Binding::compile(&def.context, Names::CONTEXT, program, p));
        let mut condition = |key, formula| program.compile(key, formula, Type::Bool, Names::CONTEXT, problems);
        let refuse = condition("refuse", &def.refuse);
        let failed = condition("failed", &def.failed);
        let done = def.done.as_ref().map(|done| condition("done", done));
        let is_standing = done.is_some_and(|done| rules.program.as_constant(done) == Some(Value::Bool(false)));
        let mut ticks = |key, seconds: Option<f32>| seconds.map_or(Schedule::NEVER, |s| rules.ticks(key, s, problems));
        Self {
            refresh: ticks("refresh", def.refresh).max(1),
            expires: ticks("expires", def.expires),
            delay: ticks("delay", Some(def.delay)),
            period: ticks("period", Some(def.period)).max(1),
            name: rules.program.name(name),
            actions: rules.resolve("actions", &def.actions, problems),
            priority: problems.in_range("priority", def.priority, 0.0, f32::INFINITY),
            forbid: rules.resolve("forbid", &def.forbid, problems),
            tolerance: problems.in_range("tolerance", def.tolerance, 0.0, f32::INFINITY),
            goal: goal.unwrap_or_default(),
            attempts: problems.in_range("attempts", def.attempts as f32, 0.0, u16::MAX.into()) as u16,
            reasons: FailureReasons::of(def, &mut rules.program),
            alert: def.alert,
            context,
            refuse,
            done,
            is_standing,
            failed,
        }
    }
}
