use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Entity, OneOrMany, OrName, Problems, math};
use warband_expr::{Context, Contexts, ContextsDef, Expr, Fetch, Names, Program, Reader, Scope};

use crate::consideration::{Factor, Group, one};
use crate::{Breakdown, ConsiderationDef, Curves};

/// Names an ActionTemplate among its [`Templates`]. Ids are given out in order, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TemplateId(pub u32);

impl TemplateId {
    /// Its place in a list that has an item for each template.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// How an ActionTemplate finds its contexts and scores them.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TemplateDef {
    /// The score when every factor is 1; 0 or more. By convention 1 idle, 2 routine, 4 elevated, 8 combat, 16 emergency.
    pub priority: f32,
    /// Its ContextFetchers. With none, it is one action.
    pub contexts: OneOrMany<ContextsDef>,
    /// The factors of its score. A bare expression stands for `{"input": …}`.
    pub considerations: Vec<OrName<ConsiderationDef>>,
    /// Whether to raise each factor to make up for the number of considerations.
    pub compensate: bool,
    /// The most that chance takes off the score, as a fraction of it, 0..=1.
    pub noise: f32,
}

impl Default for TemplateDef {
    fn default() -> Self {
        Self {
            priority: one(),
            contexts: OneOrMany::default(),
            considerations: Vec::new(),
            compensate: false,
            noise: 0.0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledTemplate {
    name: String,
    pub(crate) priority: f32,
    pub(crate) fetches: Vec<Fetch>,
    /// In the order that they are multiplied.
    pub(crate) factors: Vec<Factor>,
    /// The same factors in the order that they are best read: with a fetcher the agent's first, and otherwise the
    /// expensive ones last. That keeps the order within each group, so the score is the same.
    pub(crate) cheapest_first: Vec<Factor>,
    /// The key of its random stream. It comes from the name, so that adding other templates changes none of its draws.
    pub(crate) purpose: u64,
}

impl CompiledTemplate {
    fn sort_factors(&mut self) {
        self.factors.sort_by_key(|factor| (factor.group, factor.expensive));
        self.cheapest_first.clone_from(&self.factors);
        let has_fetchers = !self.fetches.is_empty();
        self.cheapest_first.sort_by_key(|factor| (has_fetchers && factor.group != Group::Agent, factor.expensive));
    }

    /// Of a template with a fetcher: the factors that can be read before that runs, and the others.
    #[inline]
    pub(crate) fn around_fetching(&self) -> (&[Factor], &[Factor]) {
        let of_agent = self.cheapest_first.iter().take_while(|factor| factor.group == Group::Agent);
        self.cheapest_first.split_at(of_agent.count())
    }

    /// The cheap factors that are read first, and the others.
    #[inline]
    pub(crate) fn leading_cheap_factors(&self) -> (&[Factor], &[Factor]) {
        self.cheapest_first.split_at(self.cheapest_first.iter().take_while(|factor| !factor.expensive).count())
    }

    /// Each factor, with the value that it is latched at, if any.
    pub(crate) fn latched<'a>(&'a self, latched: &'a [f32]) -> impl Iterator<Item = (&'a Factor, Option<f32>)> {
        let mut latched = latched.iter().copied();
        self.factors.iter().map(move |factor| (factor, if factor.latch { latched.next() } else { None }))
    }
}

/// A partial score. Float multiplication is not associative, so every scorer must multiply in this one grouping.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Product {
    priority: f32,
    groups: [f32; 3],
}

impl Product {
    #[inline]
    pub(crate) fn new(priority: f32) -> Self {
        Self::of(priority, [1.0; 3])
    }

    /// Starts from these partial products of the agent's, the target's and the pair's factors.
    #[inline]
    pub(crate) fn of(priority: f32, groups: [f32; 3]) -> Self {
        Self { priority, groups }
    }

    #[inline]
    pub(crate) fn group(&self, group: Group) -> f32 {
        self.groups[group as usize]
    }

    #[inline]
    pub(crate) fn multiply(&mut self, group: Group, factor: f32) {
        // Indexing would keep the groups in memory. Multiplying by 1 changes no bit.
        let of = |own| if group == own { factor } else { 1.0 };
        let [agent, target, pair] = self.groups;
        self.groups = [agent * of(Group::Agent), target * of(Group::Target), pair * of(Group::Pair)];
    }

    /// The score so far. Further factors can only lower it.
    #[inline]
    pub(crate) fn score(&self) -> f32 {
        let [agent, target, pair] = self.groups;
        ((self.priority * agent) * target) * pair
    }
}

/// Every checked ActionTemplate, and plain scoring of one action at a time.
#[derive(Clone, Debug, Default)]
pub struct Templates(Vec<CompiledTemplate>);

impl Templates {
    /// Checks a template and adds it. `names` is what is known before its fetchers run.
    ///
    /// A template that had problems gets an id all the same, but is not fit to be scored.
    pub fn add(
        &mut self,
        name: &str,
        def: &TemplateDef,
        names: Names<'_>,
        program: &mut Program,
        curves: &Curves,
        problems: &mut Problems,
    ) -> TemplateId {
        let purpose = Entity::named(name).0;
        let priority = problems.in_range("priority", def.priority, 0.0, f32::INFINITY);
        let fetches =
            check_each(&def.contexts, "contexts", problems, |_, def, p| Fetch::compile(def, names, program, p));
        let aliases = names.aliases.iter().cloned().chain(def.contexts.iter().flat_map(ContextsDef::aliases));
        let aliases: Vec<String> = aliases.collect();
        let names = Names { context: names.context || !fetches.is_empty(), aliases: &aliases, ..names };
        let mut factors = check_each(&def.considerations, "considerations", problems, |index, def, problems| {
            Factor::compile(def, index, names, program, curves, problems)
        });
        if def.compensate {
            let compensation = 1.0 - 1.0 / factors.len() as f32;
            factors.iter_mut().for_each(|factor| factor.response.compensation = compensation);
        }
        if problems.in_range("noise", def.noise, 0.0, 1.0) > 0.0 {
            factors.push(Factor::noise(def.noise, purpose, program));
        }
        let mut template =
            CompiledTemplate { name: name.to_owned(), priority, fetches, factors, cheapest_first: Vec::new(), purpose };
        template.sort_factors();
        self.0.push(template);
        TemplateId(self.0.len() as u32 - 1)
    }

    /// Adds a latched boolean factor, which does not count for compensation. Add it before making an
    /// [`ActionSet`](crate::ActionSet) of the template.
    pub fn add_gate(&mut self, id: TemplateId, label: &str, gate: Expr, program: &Program) {
        let template = &mut self.0[id.index()];
        template.factors.push(Factor::gate(label, gate, program));
        template.sort_factors();
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A template's name.
    pub fn name(&self, id: TemplateId) -> &str {
        &self.get(id).name
    }

    /// A template's own priority.
    #[inline]
    pub fn priority(&self, id: TemplateId) -> f32 {
        self.get(id).priority
    }

    /// Whether a template has any ContextFetcher.
    #[inline]
    pub fn has_fetchers(&self, id: TemplateId) -> bool {
        !self.get(id).fetches.is_empty()
    }

    /// Adds the contexts of all its fetchers to `out`, in order. With no fetcher, that is the scope's own context.
    pub fn fetch(&self, id: TemplateId, reader: &Reader<'_>, scope: &Scope<'_>, out: &mut Contexts) {
        match &self.get(id).fetches[..] {
            [] => out.push(scope.context),
            fetches => fetches.iter().for_each(|fetch| fetch.run(reader, scope, out)),
        }
    }

    /// The score of one action. `latched` is what [`latch`](Self::latch) gave, or empty to read everything afresh.
    pub fn score(&self, id: TemplateId, priority: f32, reader: &Reader<'_>, scope: &Scope<'_>, latched: &[f32]) -> f32 {
        let mut product = Product::new(priority);
        for (factor, latched) in self.get(id).latched(latched) {
            product
                .multiply(factor.group, latched.unwrap_or_else(|| factor.response.factor(factor.read(reader, scope))));
        }
        product.score()
    }

    /// Scores each context that the template's fetchers make from the scope's, at priority 1. Gives whether one scores
    /// above 0 and is accepted by `accept`, which sees no more after that.
    pub fn any_scores(
        &self,
        id: TemplateId,
        reader: &Reader<'_>,
        scope: &Scope<'_>,
        mut accept: impl FnMut(f32, Context) -> bool,
    ) -> bool {
        let mut scores = |context| {
            let score = self.score(id, 1.0, reader, &Scope { context, ..*scope }, &[]);
            score > 0.0 && accept(score, context)
        };
        if !self.has_fetchers(id) {
            return scores(scope.context);
        }
        Contexts::with_spare(|contexts| {
            self.fetch(id, reader, scope, contexts);
            contexts.iter().any(|context| scores(context.or(&scope.context)))
        })
    }

    /// Whether a factor that does not read the context is 0, so that no context can score.
    pub fn is_vetoed_by_agent(&self, id: TemplateId, reader: &Reader<'_>, agent: Entity) -> bool {
        let mut of_agent = self.get(id).factors.iter().take_while(|factor| factor.group == Group::Agent);
        of_agent.any(|factor| factor.response.factor(factor.read(reader, &Scope::of(agent))) == 0.0)
    }

    /// A distance from the agent beyond which no target that is offered can score, or infinity.
    pub fn reach(&self, id: TemplateId, program: &Program) -> f32 {
        let CompiledTemplate { fetches, factors, .. } = self.get(id);
        let fades_out = |factor: &&Factor| {
            fetches.is_empty()
                && program.is_distance_to_target(factor.input)
                && factor.response.factor(f32::INFINITY) == 0.0
        };
        factors.iter().filter(fades_out).map(|factor| factor.response.marks.hi).fold(f32::INFINITY, math::min)
    }

    /// Adds to `out` the present value of each latched factor and gate. None is NaN.
    pub fn latch(&self, id: TemplateId, reader: &Reader<'_>, scope: &Scope<'_>, out: &mut Vec<f32>) {
        let latched = self.get(id).factors.iter().filter(|factor| factor.latch);
        out.extend(latched.map(|factor| factor.response.factor(factor.read(reader, scope))));
    }

    /// How [`score`](Self::score) computes its result, factor by factor.
    pub fn breakdown(
        &self,
        id: TemplateId,
        priority: f32,
        reader: &Reader<'_>,
        scope: &Scope<'_>,
        latched: &[f32],
    ) -> Breakdown {
        Breakdown::new(self.get(id), priority, reader, scope, latched)
    }

    #[inline]
    pub(crate) fn get(&self, id: TemplateId) -> &CompiledTemplate {
        &self.0[id.index()]
    }
}

/// Checks each item of the list at `key`.
fn check_each<D, T>(
    defs: &[D],
    key: &str,
    problems: &mut Problems,
    mut check: impl FnMut(usize, &D, &mut Problems) -> T,
) -> Vec<T> {
    problems.at(key, |problems| {
        defs.iter().enumerate().map(|(index, def)| problems.at(index, |problems| check(index, def, problems))).collect()
    })
}
