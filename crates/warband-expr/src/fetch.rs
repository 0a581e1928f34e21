mod def;
mod each;
mod queries;
mod query;

use std::cell::Cell;

use warband_core::{Entity, Name, Problem, Problems, Step, Type};

pub use self::def::ContextsDef;
use self::each::InnerList;
pub use self::each::OversizeLists;
pub use self::queries::{ContextLists, Queries, QueryPattern};
pub use self::query::Query;
use crate::{
    Address, Arguments, Binding, Context, Contexts, Expr, Filtered, Formula, Key, Names, Program, Reader, Reads, Scope,
    Signature, Word,
};

/// A checked [`ContextsDef`]. Templates with equal ones can share one list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fetch {
    fetcher: Option<Address>,
    whose: Option<Expr>,
    args: Arguments,
    around: Option<Expr>,
    within: Option<Expr>,
    filter: Option<Expr>,
    nearest: Option<u32>,
    as_item: bool,
    /// Whether it is an aggregate's list, which may depend on nothing but what the expression shows.
    in_expression: bool,
    binding: Binding,
    each: Option<Box<InnerList>>,
}

impl Fetch {
    /// Checks a definition. `names` is what is known before the fetcher runs.
    pub fn compile(def: &ContextsDef, names: Names<'_>, program: &mut Program, problems: &mut Problems) -> Self {
        let fetched = Names { context: true, ..names };
        let found = def
            .fetch
            .as_ref()
            .filter(|&name| name != "self")
            .map(|name| problems.take("fetch", program.vocabulary().find(Word::Fetcher, name).cloned()));
        let args = match &found {
            Some(None) => Arguments::default(),
            _ => {
                let params = found.iter().flatten().next().map_or(&[][..], |signature| &signature.params);
                Arguments::compile(&def.args, params, def::KEYS, names, program, problems)
            }
        };
        let fetcher = found.flatten().map(|signature| signature.address);
        fetcher.inspect(|&address| program.note_use(Word::Fetcher, address));
        check_options(def, program, problems);
        let mut compile = |key, formula: &Option<Formula>, ty: Type, names| {
            formula.as_ref().map(|formula| program.compile(key, formula, ty, names, problems))
        };
        let agent = (def.fetch.as_deref() == Some("self")).then(|| "self".into());
        Self {
            fetcher,
            args,
            whose: compile("of", &def.of.clone().or(agent), Type::Id, names),
            around: compile("around", &def.around, Type::Position, names),
            within: compile("within", &def.within, Type::Number, names),
            filter: compile("where", &def.filter, Type::Bool, fetched),
            nearest: def.nearest,
            as_item: def.alias.as_deref() == Some(Key::Item.name()),
            in_expression: false,
            binding: Binding::compile(
                &def.keys,
                Names { context: names.context || def.fetch.is_some(), ..names },
                program,
                problems,
            ),
            each: def.each.as_ref().map(|each| {
                let definition = match problems.path().get(1) {
                    Some(Step::Key(name)) => program.name(name),
                    _ => Name::NONE,
                };
                Box::new(InnerList {
                    definition,
                    fetch: problems.at("each", |p| Self::compile(each, fetched, program, p)),
                })
            }),
        }
    }

    pub(crate) fn plain(fetcher: Address, whose: Option<Expr>, args: Arguments) -> Self {
        Self { fetcher: Some(fetcher), whose, args, in_expression: true, ..Self::default() }
    }

    /// The `count` nearest contexts of a fetcher that pass a filter, given an argument for each of its parameters.
    pub fn nearest(fetcher: &Signature, args: Vec<Expr>, filter: Option<Expr>, count: u32) -> Self {
        let args = Arguments::positional(fetcher, args);
        Self { fetcher: Some(fetcher.address), args, filter, nearest: Some(count), ..Self::default() }
    }

    /// Lets a fetcher with an index stop at the first that it finds, where distances are from the agent anyway.
    pub(crate) fn limit_to_nearest(&mut self) {
        self.nearest = self.whose.is_none().then_some(1);
    }

    /// Adds the contexts to `out`. The scope's own context is there for the expressions to read.
    #[inline]
    pub fn run(&self, reader: &Reader<'_>, scope: &Scope<'_>, out: &mut Contexts) {
        if self.rebinds() {
            self.run_rebinding(reader, scope, out);
        } else {
            self.list(reader, scope, out);
        }
    }

    /// Runs this for each agent in turn, with no context, until `out` has `enough` contexts, or for a few agents more.
    /// Adds to `ends` the length of `out` after each agent served.
    pub fn run_each(
        &self,
        reader: &Reader<'_>,
        agents: &[Entity],
        enough: usize,
        out: &mut Contexts,
        ends: &mut Vec<u32>,
    ) {
        let is_plain = !self.rebinds() && self.whose.is_none() && self.around.is_none();
        if let (Some(fetcher), Some(&first), true) = (self.fetcher, agents.first(), is_plain) {
            let is_shared = self.operands().chain(self.within).all(|expr| reader.program.reads(expr) == Reads::NOTHING);
            return self.with_query(reader, &Scope::of(first), |query| {
                let queries = Queries { first: QueryPattern { query, is_shared }, agents, enough, out, ends };
                reader.source(fetcher).fetch_each(fetcher.index, queries);
            });
        }
        for &agent in agents {
            self.run(reader, &Scope::of(agent), out);
            ends.push(out.len() as u32);
            if out.len() >= enough {
                break;
            }
        }
    }

    #[inline]
    fn rebinds(&self) -> bool {
        self.as_item || !self.binding.is_empty() || self.each.is_some()
    }

    #[inline]
    fn filters(&self) -> bool {
        self.within.is_some() || self.nearest.is_some() || self.filter.is_some()
    }

    /// The expressions of the list, if it is a plain one.
    pub(crate) fn operands(&self) -> impl Iterator<Item = Expr> {
        self.args.exprs().iter().copied().chain(self.whose)
    }

    /// What the list depends on, if it is a plain one.
    pub(crate) fn reads(&self, program: &Program) -> Reads {
        self.args.reads(program) | self.whose.map_or(Reads::AGENT, |whose| program.reads(whose))
    }

    fn bind(&self, mut context: Context, reader: &Reader<'_>, scope: &Scope<'_>) -> Option<Context> {
        if self.as_item {
            (context.item, context.target) = (context.target, Entity::NONE);
        }
        self.binding.apply(reader, &Scope { context, ..*scope })
    }

    /// Adds the fetcher's contexts that pass the filters. Returns how many it examined.
    fn list(&self, reader: &Reader<'_>, scope: &Scope<'_>, out: &mut Contexts) -> usize {
        self.with_query(reader, scope, |query| self.run_query(query, out))
    }

    /// Runs `work` on the query that the fetcher is asked in a scope.
    #[inline(always)]
    fn with_query<T>(&self, reader: &Reader<'_>, scope: &Scope<'_>, work: impl FnOnce(&Query<'_>) -> T) -> T {
        let agent = self.whose.map_or(scope.agent, |whose| reader.id(whose, scope));
        let within = self.within.map_or(f32::INFINITY, |within| reader.number(within, scope));
        self.args.with_values(reader, scope, |args| {
            work(&Query { fetch: self, reader, scope, agent, args, within, rejected: Cell::new(0) })
        })
    }

    #[inline]
    fn run_query(&self, query: &Query<'_>, out: &mut Contexts) -> usize {
        let start = out.len();
        let filtered = match self.fetcher {
            Some(fetcher) => query.reader.source(fetcher).fetch(fetcher.index, query, out),
            None => {
                out.push(if self.whose.is_some() { query.agent.into() } else { query.scope.context });
                Filtered::No
            }
        };
        let examined = out.len() - start + query.rejected.get();
        if filtered == Filtered::No && self.filters() {
            query.filter(start, out);
        }
        examined
    }
}

fn check_options(def: &ContextsDef, program: &Program, problems: &mut Problems) {
    if def.fetch.is_none() && def.keys == Default::default() {
        problems.report(Problem::new("name a fetcher in `fetch`, or compute a key such as `target` or `place`"));
    }
    if def.nearest == Some(0) {
        problems.report_at("nearest", Problem::new("`nearest` must be 1 or more"));
    }
    if (def.within.is_some() || def.nearest.is_some()) && program.position().is_none() {
        problems.report(Problem::new("`within` and `nearest` need positions, and the game registers none"));
    }
    let is_taken = |name: &str| crate::check::is_reserved(name) && !["target", "item"].contains(&name);
    if let Some(alias) = def.alias.as_deref().filter(|name| is_taken(name) || !crate::parse::is_name(name)) {
        problems.report_at("as", Problem::new(format!("`{alias}` cannot name a target")));
    }
}
