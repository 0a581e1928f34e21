//! Checks facts, goals and steps, and prepares a planning domain for each kind of brain.

use std::sync::Arc;

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use warband_core::{Problem, Problems, Step as PathStep, Type};
use warband_expr::{ContextsDef, Expr, Names, Word};
use warband_goap::{ActionDef, ActionId, Budget, Domain, DomainDef, Effect, FactDef as Range};
use warband_objects::ClaimList;
use warband_utility::{Curves, TemplateDef, TemplateId};
use warband_world::{KindId, Rules, SystemId};

use super::compiled::{CompiledBoredom, CompiledGoal, CompiledStep, GoalDefs, GoalId, KindGoals, StepDomain};
use super::fact::{Fact, StepEffect};
use super::fingerprint::fingerprint;
use super::spec::{BoredomDef, FactDef, FactForm, GoalDef, StepDef};

/// The value of a symbol whose expression gives none of its names.
const OTHER: &str = "(other)";
/// Bytes that one search may use for each unit of its limit, beyond a mebibyte.
const BYTES_PER_WORK: u64 = 8;

/// The parts of a set of specs that are about planning.
pub struct Planning<'d> {
    /// The `facts` section.
    pub facts: &'d IndexMap<String, FactForm>,
    /// The `goals` section.
    pub goals: &'d IndexMap<String, GoalDef>,
    /// The `actions` section, in order of [`TemplateId`].
    pub steps: Vec<(&'d str, StepDef<'d>)>,
    /// The actions that the specs grant to anyone.
    pub granted: Vec<TemplateId>,
    /// Each kind.
    pub kinds: Vec<KindPlanning<'d>>,
}

/// What one kind wants, and what may be offered to it or by it.
pub struct KindPlanning<'d> {
    /// The kind.
    pub id: KindId,
    /// The section that defines it.
    pub section: &'static str,
    /// The names of its goals.
    pub goals: &'d [String],
    /// What objects may advertise to it.
    pub advertised: Vec<TemplateId>,
    /// What orders may offer it.
    pub lent: Vec<TemplateId>,
    /// What it advertises to others without being carried.
    pub advertises: Vec<TemplateId>,
}

impl Planning<'_> {
    /// Checks everything. `rules` has its kinds and actions already.
    pub(crate) fn check(&self, rules: &mut Rules, curves: &Curves, problems: &mut Problems) -> GoalDefs {
        let work = rules.config.planning.search_limit.into();
        let budget = Budget { work, memory: (1 << 20) + BYTES_PER_WORK * work };
        let mut defs = GoalDefs { budget, granted: self.granted.iter().copied().collect(), ..GoalDefs::default() };
        let mut def = DomainDef::default();
        for (name, fact) in self.facts {
            let range = at(problems, "facts", name, |problems| fact.0.range(problems));
            def.facts.0.push((name.clone(), range));
        }
        defs.steps.resize(rules.actions.len(), CompiledStep::default());
        let mut templates = Vec::new();
        for (template, (name, step)) in (0..).map(TemplateId).zip(&self.steps) {
            let action = at(problems, "actions", name, |p| step.compile(template, name, &mut defs, rules, p));
            templates.extend(action.as_ref().map(|_| template));
            def.actions.extend(action);
        }
        let Some(whole) = prepare(&def, problems) else { return GoalDefs::default() };
        defs.facts = self.describe_facts(&whole, rules);
        for ((action, &template), def) in whole.actions().zip(&templates).zip(&def.actions) {
            defs.steps[template.index()].take_from(&whole, action, def);
        }
        self.compile_goals(&mut defs, &whole, rules, curves, problems);
        self.compile_kinds(&mut defs, &def, &templates, rules, problems);
        defs.fingerprint = fingerprint(&def, &defs);
        defs
    }

    fn describe_facts(&self, domain: &Domain, rules: &mut Rules) -> Vec<Fact> {
        let describe = |(id, (name, FactForm(def))): (_, (&String, &FactForm))| Fact {
            name: rules.program.name(name),
            min: domain.range(id).0,
            max: domain.range(id).1,
            default: domain.get(&domain.default_state(), id),
            symbols: def.values.iter().flatten().map(|name| rules.program.name(name)).collect(),
            is_sensed: def.is.is_some(),
        };
        domain.facts().zip(self.facts).map(describe).collect()
    }

    /// Compiles each fact's expression, with these aliases meaning the target.
    fn fact_exprs(&self, aliases: &[String], rules: &mut Rules, problems: &mut Problems) -> Arc<[Option<Expr>]> {
        let names = Names { aliases, ..Names::CONTEXT };
        let compile = |(name, FactForm(def)): (&String, &FactForm)| {
            let formula = def.is.as_ref()?;
            let ty = def.type_of();
            Some(at(problems, "facts", name, |problems| rules.program.compile("is", formula, ty, names, problems)))
        };
        self.facts.iter().map(compile).collect()
    }

    fn compile_goals(&self, defs: &mut GoalDefs, whole: &Domain, rules: &mut Rules, curves: &Curves, p: &mut Problems) {
        let mut fact_exprs = HashMap::<Vec<String>, _>::from_iter([(Vec::new(), self.fact_exprs(&[], rules, p))]);
        let mut channels = HashMap::new();
        for (name, def) in self.goals {
            let aliases = def.aliases();
            let fact_exprs =
                fact_exprs.entry(aliases.clone()).or_insert_with(|| self.fact_exprs(&aliases, rules, p)).clone();
            at(p, "goals", name, |problems| {
                for alias in
                    aliases.iter().filter(|&a| *channels.entry(a.clone()).or_insert(&def.channel) != &def.channel)
                {
                    let message = format!("a goal on another channel also calls its target `{alias}`");
                    problems.report_at("contexts", Problem::new(message).help("steps could not tell them apart"));
                }
                defs.templates.add(name, &def.template(), Names::AGENT, &mut rules.program, curves, problems);
                let goal = def.compile(name, fact_exprs, defs, whole, rules, problems);
                defs.goal_ids.insert(goal.name, GoalId(defs.goals.len() as u32));
                defs.has_claims |= !goal.claims.is_empty();
                defs.goals.push(goal);
            });
        }
    }

    fn compile_kinds(
        &self,
        defs: &mut GoalDefs,
        whole: &DomainDef,
        all: &[TemplateId],
        rules: &Rules,
        p: &mut Problems,
    ) {
        let mut sets = IndexSet::from([all.to_vec()]);
        let standing: IndexSet<_> = self.kinds.iter().flat_map(|kind| &kind.advertises).collect();
        defs.kinds.resize(rules.kinds.len(), KindGoals::default());
        for kind in &self.kinds {
            let goals = at(p, kind.section, &rules.kind(kind.id).name, |problems| self.goals_of(kind, problems));
            let steps_among = |lists: &[&[TemplateId]]| {
                let mut steps: Vec<_> = lists.concat().into_iter().filter(|t| all.binary_search(t).is_ok()).collect();
                steps.sort();
                steps.dedup();
                steps
            };
            let own = &rules.kind(kind.id).actions;
            let channels: IndexSet<_> = goals.iter().map(|&goal| defs.goal(goal).channel).collect();
            defs.kinds[kind.id.index()] = KindGoals {
                channels: channels.into_iter().collect(),
                gets_bored: goals.iter().any(|&goal| defs.goal(goal).boredom.is_some()),
                domain_index: sets.insert_full(steps_among(&[own, &kind.advertised, &kind.lent])).0 as u32,
                own: steps_among(&[own]),
                standing: steps_among(&[&kind.advertised]).into_iter().filter(|step| standing.contains(step)).collect(),
                lent: steps_among(&[&kind.lent]),
                advertises: steps_among(&[&kind.advertises]),
                goals,
            };
        }
        let step_domain = |steps: Vec<TemplateId>| {
            let actions = steps.iter().flat_map(|step| all.binary_search(step)).map(|at| whole.actions[at].clone());
            let domain = Domain::new(&DomainDef { facts: whole.facts.clone(), actions: actions.collect() });
            StepDomain::new(domain.expect("a part of a sound domain is sound"), steps, self.goals.len())
        };
        defs.domains = sets.into_iter().map(step_domain).collect();
    }

    fn goals_of(&self, kind: &KindPlanning<'_>, problems: &mut Problems) -> Vec<GoalId> {
        if kind.section != "brains" && !kind.goals.is_empty() {
            problems.report_at("goals", Problem::new("an object has no goals").help("move it to `brains`"));
        }
        let unknown = |name| Problem::unknown("goal", name, self.goals.keys().map(String::as_str));
        let found = kind.goals.iter().enumerate().filter_map(|(index, name)| {
            problems.at("goals", |problems| {
                problems.take(index, self.goals.get_index_of(name).ok_or_else(|| unknown(name)))
            })
        });
        found.map(|index| GoalId(index as u32)).collect::<IndexSet<_>>().into_iter().collect()
    }
}

fn at<T>(problems: &mut Problems, section: &str, name: &str, check: impl FnOnce(&mut Problems) -> T) -> T {
    problems.rooted(vec![section.into(), name.into()], check)
}

/// The domain, or else its problems, with actions named as specs name them.
fn prepare(def: &DomainDef, problems: &mut Problems) -> Option<Domain> {
    let rename = |mut problem: Problem| {
        if let [_, place @ PathStep::Index(_), ..] = &mut problem.path[..]
            && let PathStep::Index(index) = *place
        {
            *place = (&def.actions[index].name).into();
        }
        problem
    };
    Domain::new(def).map_err(|error| error.0.into_iter().for_each(|problem| problems.report(rename(problem)))).ok()
}

impl FactDef {
    fn type_of(&self) -> Type {
        match (&self.values, self.max.or(self.min)) {
            (Some(_), _) => Type::Id,
            (None, Some(_)) => Type::Number,
            (None, None) => Type::Bool,
        }
    }

    fn range(&self, problems: &mut Problems) -> Range {
        let is_counter = self.min.is_some() || self.max.is_some() || self.clamp;
        match (&self.values, self.max) {
            (Some(_), _) if is_counter => problems.report(Problem::new("a symbol has no `min`, `max` or `clamp`")),
            (None, None) if is_counter => problems.report(Problem::new("a counter needs a `max`")),
            _ => {}
        }
        match &self.values {
            Some(names) => Range::symbol(names.iter().map(String::as_str).chain(self.is.as_ref().map(|_| OTHER))),
            None if is_counter => Range::Counter {
                min: self.min.unwrap_or(0),
                max: self.max.unwrap_or(i32::MAX.into()),
                clamp: self.clamp,
            },
            None => Range::Flag,
        }
    }
}

impl StepDef<'_> {
    /// The planner's action, if it has effects.
    fn compile(
        &self,
        template: TemplateId,
        name: &str,
        defs: &mut GoalDefs,
        rules: &mut Rules,
        problems: &mut Problems,
    ) -> Option<ActionDef> {
        if self.effects.is_empty() {
            if !self.preconditions.is_empty() || self.cost.is_some() || self.min_cost.is_some() {
                let help = "give it `effects`, or use considerations to say when it can be chosen";
                problems.report(Problem::new(format!("`{name}` has no effects, so no plan can use it")).help(help));
            }
            return None;
        }
        let aliases: Vec<String> = self.contexts.iter().flat_map(ContextsDef::aliases).collect();
        let names = Names { aliases: &aliases, ..Names::CONTEXT };
        let expr = self.cost.map(|cost| rules.program.compile("cost", cost, Type::Number, names, problems));
        let constant = expr.and_then(|expr| rules.program.as_constant(expr)).and_then(|cost| cost.some());
        defs.steps[template.index()].cost = expr.filter(|_| constant.is_none());
        let least = self.min_cost.map(|least| problems.in_range("min_cost", least, 0.0, f32::INFINITY));
        let declared = constant.map(|cost| cost.number()).filter(|&cost| least.is_none_or(|least| cost > least));
        if rules.action(template).step_only {
            aliases.iter().for_each(|alias| tie_to_goal(template, alias, rules));
        }
        let preconditions = self.preconditions.clone();
        let effects = self.effects.clone();
        Some(ActionDef {
            preconditions,
            effects,
            ..ActionDef::new(name).cost(declared.or(least).unwrap_or(1.0).into())
        })
    }
}

/// A step that fetches a `door` while its goal has a `door` means the same one.
fn tie_to_goal(template: TemplateId, alias: &str, rules: &mut Rules) {
    let input = rules.program.vocabulary().get(Word::Input, alias);
    if input.is_some_and(|input| input.address.source == SystemId::Goals.source())
        && let Ok(gate) = rules.program.parse(&format!("target == ({alias} ?? target)"), Type::Bool)
    {
        rules.templates.add_gate(template, &format!("it is the goal's `{alias}`"), gate, &rules.program);
    }
}

impl CompiledStep {
    fn take_from(&mut self, domain: &Domain, action: ActionId, def: &ActionDef) {
        let mut after = domain.default_state();
        domain.apply(action, &mut after);
        let effect = |fact| match def.effects.iter().find(|(name, _)| name == domain.fact_name(fact)) {
            Some(&(_, Effect::Add(amount))) => (fact, StepEffect::Add(amount)),
            _ => (fact, StepEffect::Set(domain.get(&after, fact))),
        };
        self.effects = domain.changed_by(action).map(effect).collect();
        self.preconditions = domain.preconditions(action).to_vec();
    }
}

impl GoalDef {
    fn template(&self) -> TemplateDef {
        let Self { priority, compensate, noise, .. } = *self;
        let contexts = self.contexts.clone();
        let considerations = self.considerations.clone();
        TemplateDef { priority, contexts, considerations, compensate, noise }
    }

    fn compile(
        &self,
        name: &str,
        fact_exprs: Arc<[Option<Expr>]>,
        defs: &GoalDefs,
        whole: &Domain,
        rules: &mut Rules,
        problems: &mut Problems,
    ) -> CompiledGoal {
        if self.wants.is_empty() && self.fallback.is_empty() {
            problems.report(Problem::new(format!("`{name}` wants nothing")).help("give it `wants` or a `fallback`"));
        }
        let wants = whole.goal(self.wants.iter().cloned());
        let wants = wants.map_err(|error| problems.at("wants", |problems| error.report(problems))).unwrap_or_default();
        let aliases = self.aliases();
        let names = Names { aliases: &aliases, ..Names::CONTEXT };
        let claims = problems.at("claims", |problems| ClaimList::compile(&self.claims, names, rules, problems));
        let step_priority_expr = self
            .step_priority_expression
            .as_ref()
            .map(|formula| rules.program.compile("step_priority", formula, Type::Number, names, problems));
        let input = |alias: &String| Some(rules.program.vocabulary().get(Word::Input, alias)?.address.index);
        let goal = CompiledGoal {
            aliases: aliases.iter().filter_map(input).collect(),
            name: rules.lasting_name(name),
            channel: problems.take("channel", rules.channel(&self.channel)).unwrap_or_default(),
            conditions: wants.conditions().iter().map(|&bound| defs.fact(bound.fact).widened(bound)).collect(),
            margin_factor: 1.0 + problems.in_range("margin", self.margin, 0.0, f32::INFINITY),
            step_priority: if step_priority_expr.is_some() {
                0.0
            } else {
                positive("step_priority", self.step_priority, problems)
            },
            step_priority_expr,
            claims,
            grace: rules.ticks("grace", self.grace, problems),
            retry: rules.ticks("retry", self.retry, problems).max(1),
            factor: problems.in_range("factor", self.factor, 1.0, 1000.0),
            boredom: self.boredom.as_ref().map(|def| problems.at("boredom", |problems| def.compile(rules, problems))),
            fallback: rules.resolve("fallback", &self.fallback, problems),
            wants,
            fact_exprs,
        };
        rules.keep_time(goal.name, "retry", goal.retry.into());
        goal
    }
}

impl BoredomDef {
    fn compile(&self, rules: &mut Rules, problems: &mut Problems) -> CompiledBoredom {
        let mut seconds = |key, formula| {
            let expr = rules.program.compile(key, formula, Type::Number, Names::AGENT, problems);
            if let Some(seconds) = rules.program.as_constant(expr).and_then(|value| value.some()) {
                rules.ticks(key, seconds.number(), problems);
            }
            expr
        };
        let after = seconds("after", &self.after);
        let per_task = seconds("per_task", &self.per_task);
        CompiledBoredom { after, per_task, recovery: self.recovery.map(|rate| positive("recovery", rate, problems)) }
    }
}

fn positive(key: &str, value: f32, problems: &mut Problems) -> f32 {
    if !(value.is_finite() && value > 0.0) {
        problems.report_at(key, Problem::new(format!("`{key}` must be above 0, not {value}")));
    }
    value
}
