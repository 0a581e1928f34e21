//! The checked form of each kind's `production`.

use warband_core::{Name, Problem, Problems, Tick, Type};
use warband_expr::{ContextsDef, Expr, Fetch, Formula, Names, Program};
use warband_utility::{Curves, TemplateDef, TemplateId, Templates};
use warband_world::{ByKind, KindId, Rules};

use super::products::{ProductId, ProductTable, ResourceId, find_order, kinds_with};
use super::{ProductionDef, ResourceDef, WantDef};

#[derive(Default)]
pub(super) struct Policies {
    pub by_kind: ByKind<Option<ProductionPolicy>>,
    /// For the other kinds, once they call one of production's handlers. It is `None` if no action does.
    pub implied: Option<ProductionPolicy>,
    /// How each want is scored.
    pub scores: Templates,
}

#[derive(Default)]
pub(super) struct ProductionPolicy {
    /// By resource. It is `None` for those that only other kinds have.
    pub resources: Vec<Option<ResourceRule>>,
    /// Whether a kind gathers any of them.
    pub is_worker: ByKind<bool>,
    pub wants: Vec<CompiledWant>,
    pub paid: Option<Expr>,
    pub period: Tick,
}

#[derive(Default)]
pub(super) struct ResourceRule {
    pub stock: Option<Expr>,
    pub yields: Option<Expr>,
    pub gathering: Option<GatherRule>,
}

pub(super) struct GatherRule {
    pub workers: Name,
    pub sources: Vec<Fetch>,
    pub capacity: Option<Expr>,
    pub order: Name,
}

pub(super) struct CompiledWant {
    pub name: Name,
    pub score: TemplateId,
    pub count: Expr,
    pub shares: Vec<(ProductId, Expr)>,
    pub is_soonest: bool,
}

impl Policies {
    pub(super) fn of(&self, kind: KindId) -> Option<&ProductionPolicy> {
        self.by_kind[kind].as_ref().or(self.implied.as_ref())
    }

    /// Makes sure that a kind with no `production` has a policy, with no wants.
    pub(super) fn imply(&mut self, table: &ProductTable, rules: &Rules) {
        self.implied.get_or_insert_with(|| ProductionPolicy {
            resources: table.resources.iter().map(|_| None).collect(),
            period: rules.config.rate.ticks(ProductionDef::default().period).max(1),
            ..ProductionPolicy::default()
        });
    }

    /// Gives the resource that an action saves to the kinds that have the action and do not list it themselves.
    pub(super) fn add_stock(&mut self, resource: ResourceId, stock: Expr, action: TemplateId, rules: &Rules) {
        let add = |policy: &mut ProductionPolicy, saves: bool| {
            policy.resources.resize_with(policy.resources.len().max(resource + 1), || None);
            if saves {
                policy.resources[resource].get_or_insert(ResourceRule { stock: Some(stock), ..Default::default() });
            }
        };
        self.implied.iter_mut().for_each(|policy| add(policy, true));
        for (id, kind) in (0..).map(KindId).zip(&rules.kinds) {
            if self.by_kind[id].is_some() {
                self.by_kind[id].iter_mut().for_each(|policy| add(policy, kind.actions.contains(&action)));
            }
        }
    }

    pub(super) fn add(
        &mut self,
        kind: KindId,
        def: &ProductionDef,
        table: &ProductTable,
        rules: &mut Rules,
        curves: &Curves,
        problems: &mut Problems,
    ) {
        let mut resources: Vec<_> = table.resources.iter().map(|_| None).collect();
        let mut is_worker = ByKind::default();
        for (name, def) in &def.resources {
            let rule = problems.at("resources", |p| p.at(name, |problems| ResourceRule::compile(def, rules, problems)));
            let workers = rule.gathering.as_ref().map(|gathering| gathering.workers);
            kinds_with(workers.as_slice(), rules).into_iter().for_each(|kind| is_worker[kind] = true);
            let id = table.resources.get_index_of(&Name::new(name)).expect("the table has every kind's resources");
            resources[id] = Some(rule);
        }
        if def.wants.values().any(|want| want.soonest) {
            for (name, _) in def.resources.iter().filter(|(_, it)| it.workers.is_some() && it.yields.is_none()) {
                let problem = Problem::new(format!("a want is `soonest`, so `{name}` needs `yields`"))
                    .help("give it what one worker brings in a second");
                problems.at("resources", |problems| problems.report_at(name, problem));
            }
        }
        let want = |(name, def): (&String, &WantDef)| {
            problems
                .at("wants", |p| p.at(name, |problems| self.compile_want(name, def, table, rules, curves, problems)))
        };
        let wants = def.wants.iter().map(want).collect();
        let paid = def.paid.as_ref().map(|it| rules.program.compile("paid", it, Type::Bool, Names::CONTEXT, problems));
        let period = rules.ticks("period", def.period, problems).max(1);
        self.by_kind[kind] = Some(ProductionPolicy { resources, is_worker, wants, paid, period });
    }

    fn compile_want(
        &mut self,
        name: &str,
        def: &WantDef,
        table: &ProductTable,
        rules: &mut Rules,
        curves: &Curves,
        problems: &mut Problems,
    ) -> CompiledWant {
        if def.products.0.0.is_empty() {
            problems.report_at("products", Problem::new("name at least one product"));
        }
        let share = |(product, share): (&String, &Formula)| {
            problems.at("products", |problems| {
                let share = rules.program.compile(product, share, Type::Number, Names::AGENT, problems);
                Some((problems.take(product, table.find_product(product, rules))?, share))
            })
        };
        let shares = def.products.0.0.iter().filter_map(share).collect();
        let scored = TemplateDef {
            priority: def.priority.unwrap_or(1.0),
            considerations: def.considerations.clone(),
            ..TemplateDef::default()
        };
        let count = def.count.clone().unwrap_or(1.0.into());
        let program = &mut rules.program;
        CompiledWant {
            name: program.name(name),
            score: self.scores.add(name, &scored, Names::AGENT, program, curves, problems),
            count: program.compile("count", &count, Type::Number, Names::AGENT, problems),
            shares,
            is_soonest: def.soonest,
        }
    }
}

impl ProductionPolicy {
    pub(super) fn gathering(&self, resource: ResourceId) -> Option<&GatherRule> {
        self.resources[resource].as_ref()?.gathering.as_ref()
    }

    /// Whether the game tells a resource's stock. Otherwise it follows from the products.
    pub(super) fn has_stock(&self, resource: ResourceId) -> bool {
        self.resources[resource].as_ref().is_some_and(|rule| rule.stock.is_some())
    }
}

impl ResourceRule {
    fn compile(def: &ResourceDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        let is_gathered =
            def.workers.is_some() || !def.sources.is_empty() || def.capacity.is_some() || def.order.is_some();
        let is_complete = def.workers.is_some() && !def.sources.is_empty() && def.stock.is_some();
        if is_gathered && !is_complete {
            problems.report(Problem::new("a resource that is gathered needs `stock`, `workers` and `sources`"));
        }
        let [stock, yields] = [("stock", &def.stock), ("yields", &def.yields)].map(|(key, formula)| {
            formula.as_ref().map(|it| rules.program.compile(key, it, Type::Number, Names::AGENT, problems))
        });
        let gathering = def.workers.as_ref().map(|workers| GatherRule {
            order: find_order(def.order.as_deref(), "gather", rules, problems),
            workers: problems.take("workers", rules.program.vocabulary().name("tag", workers)).unwrap_or_default(),
            sources: compile_fetchers("sources", &def.sources, &mut rules.program, problems),
            capacity: (def.capacity.as_ref())
                .map(|it| rules.program.compile("capacity", it, Type::Number, Names::CONTEXT, problems)),
        });
        Self { stock, yields, gathering }
    }
}

pub(super) fn compile_fetchers(
    key: &str,
    defs: &[ContextsDef],
    program: &mut Program,
    problems: &mut Problems,
) -> Vec<Fetch> {
    let mut compile = |(index, def): (usize, _)| {
        problems.at(key, |p| p.at(index, |problems| Fetch::compile(def, Names::AGENT, program, problems)))
    };
    defs.iter().enumerate().map(&mut compile).collect()
}
