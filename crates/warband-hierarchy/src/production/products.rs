//! The checked products, and the names of the resources that they cost.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use warband_core::{Name, Problem, Problems, Type};
use warband_expr::{Expr, Names};
use warband_world::{ByKind, KindId, Rules};

use super::handlers::MakerChoice;
use super::sites::SiteRule;
use super::{ProductDef, Recipe, text};

/// A product's place in the specs.
pub(super) type ProductId = usize;
/// A resource's place among those of all brains.
pub(super) type ResourceId = usize;

/// It bounds the work of a review, and how deep prerequisites nest.
const MAX_PRODUCTS: usize = 1024;
/// The greatest price.
const MAX_AMOUNT: f32 = (1 << 28) as f32;

#[derive(Clone, Default)]
pub(super) struct ProductTable {
    pub products: IndexMap<Name, CompiledProduct>,
    pub resources: IndexSet<Name>,
    /// Whether a kind has been the maker of any recipe. A review passes over the members of other kinds.
    pub may_make: ByKind<bool>,
}

#[derive(Clone, Default)]
pub(super) struct CompiledProduct {
    pub name: Name,
    pub recipe: CheckedRecipe,
    pub count: Option<Expr>,
    pub when: Option<Expr>,
    pub site: Option<SiteRule>,
    pub order: Name,
    /// The kinds that have its name as a tag.
    pub kinds: Vec<KindId>,
    pub maker_kinds: Vec<KindId>,
    /// The products that can make it.
    pub maker_products: Vec<ProductId>,
    /// Only an action's own product has this. Nothing counts it, and its price is the action's claims.
    pub choice: Option<MakerChoice>,
}

/// A checked [`Recipe`]. It lists no amount of 0.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct CheckedRecipe {
    pub cost: Vec<(ResourceId, f32)>,
    pub time: f32,
    pub makers: Vec<Name>,
    pub uses_up: bool,
    pub requires: Vec<ProductId>,
    pub provides: Vec<(ResourceId, f32)>,
    pub income: Vec<ResourceId>,
}

impl CheckedRecipe {
    pub(super) fn price(&self, resource: ResourceId) -> f32 {
        amount_of(&self.cost, resource)
    }

    pub(super) fn provided(&self, resource: ResourceId) -> f32 {
        amount_of(&self.provides, resource)
    }

    /// The same recipe under other specs, unless they lack something that it names.
    pub(super) fn renumbered(
        &self,
        product: impl Fn(ProductId) -> Option<ProductId>,
        resource: impl Fn(ResourceId) -> Option<ResourceId>,
    ) -> Option<Self> {
        let amounts = |list: &[(ResourceId, f32)]| -> Option<_> {
            list.iter().map(|&(id, amount)| Some((resource(id)?, amount))).collect()
        };
        Some(Self {
            cost: amounts(&self.cost)?,
            provides: amounts(&self.provides)?,
            requires: self.requires.iter().map(|&id| product(id)).collect::<Option<_>>()?,
            income: self.income.iter().map(|&id| resource(id)).collect::<Option<_>>()?,
            ..self.clone()
        })
    }

    pub(super) fn is_sound(&self) -> bool {
        let mut amounts = self.cost.iter().chain(&self.provides);
        (0.0..=Rules::MAX_SECONDS).contains(&self.time) && amounts.all(|&(_, it)| it > 0.0 && it <= MAX_AMOUNT)
    }
}

fn amount_of(amounts: &[(ResourceId, f32)], resource: ResourceId) -> f32 {
    amounts.iter().find(|&&(id, _)| id == resource).map_or(0.0, |&(_, amount)| amount)
}

impl ProductTable {
    pub(super) fn compile<'a>(
        defs: &IndexMap<String, ProductDef>,
        resources: impl Iterator<Item = &'a String>,
        rules: &mut Rules,
        problems: &mut Problems,
    ) -> Self {
        let mut table = Self { resources: resources.map(|name| rules.lasting_name(name)).collect(), ..Self::default() };
        let at = |name: &String| vec!["products".into(), name.into()];
        if let Some((name, _)) = defs.get_index(MAX_PRODUCTS) {
            let problem = Problem::new(format!("there are more than {MAX_PRODUCTS} products"));
            problems.rooted(at(name), |problems| problems.report(problem));
            return table;
        }
        for (name, def) in defs {
            let product = problems.rooted(at(name), |problems| CompiledProduct::compile(name, def, rules, problems));
            table.products.insert(product.name, product);
        }
        for (id, (name, def)) in defs.iter().enumerate() {
            let recipe = problems.rooted(at(name), |problems| table.check_recipe(&def.recipe(), rules, problems));
            table.set_recipe(id, recipe, rules);
        }
        table
    }

    /// Adds what an action's call of `production.purchase` describes, under the action's name.
    pub(super) fn add_own_product(
        &mut self,
        name: Name,
        order: Name,
        maker: Name,
        choice: MakerChoice,
        rules: &Rules,
    ) -> Result<(), Problem> {
        let product = CompiledProduct { name, order, choice: Some(choice), ..CompiledProduct::default() };
        let (id, earlier) = self.products.insert_full(name, product);
        self.set_recipe(id, CheckedRecipe { makers: vec![maker], ..CheckedRecipe::default() }, rules);
        earlier.map_or(Ok(()), |_| {
            let problem =
                Problem::new(format!("what this buys takes the name `{}`, which a product has", text(name, rules)));
            Err(problem
                .help("name a `product` in place of `order` and `maker`, or give each purchase an action of its own"))
        })
    }

    pub(super) fn find_product(&self, name: &str, rules: &Rules) -> Result<ProductId, Problem> {
        let known = self.products.values().filter(|it| it.choice.is_none()).map(|it| text(it.name, rules));
        let found = self.products.get_index_of(&Name::new(name)).filter(|&id| self.products[id].choice.is_none());
        found.ok_or_else(|| Problem::unknown("product", name, known))
    }

    fn find_resource(&self, name: &str, rules: &Rules) -> Result<ResourceId, Problem> {
        let known = self.resources.iter().map(|&name| text(name, rules));
        self.resources.get_index_of(&Name::new(name)).ok_or_else(|| match self.resources.is_empty() {
            true => {
                Problem::new(format!("unknown resource `{name}`")).help("list it in a brain's `production.resources`")
            }
            false => Problem::unknown("resource", name, known),
        })
    }

    pub(super) fn check_recipe(&self, recipe: &Recipe, rules: &Rules, problems: &mut Problems) -> CheckedRecipe {
        let mut amounts = |key: &str, amounts: &IndexMap<String, f32>| {
            let mut check = |(name, &amount): (&String, &f32)| {
                problems.at(key, |problems| {
                    let id = problems.take(name, self.find_resource(name, rules))?;
                    Some((id, problems.in_range(name, amount, 0.0, MAX_AMOUNT))).filter(|_| amount > 0.0)
                })
            };
            amounts.iter().filter_map(&mut check).collect()
        };
        CheckedRecipe {
            cost: amounts("cost", &recipe.cost),
            provides: amounts("provides", &recipe.provides),
            time: problems.in_range("time", recipe.time, 0.0, Rules::MAX_SECONDS),
            makers: find_each("maker", &recipe.maker, problems, |tag| rules.program.vocabulary().name("tag", tag)),
            uses_up: recipe.uses_up,
            requires: find_each("requires", &recipe.requires, problems, |name| self.find_product(name, rules)),
            income: find_each("income", &recipe.income, problems, |name| self.find_resource(name, rules)),
        }
    }

    pub(super) fn set_recipe(&mut self, id: ProductId, recipe: CheckedRecipe, rules: &Rules) {
        let maker_kinds = kinds_with(&recipe.makers, rules);
        maker_kinds.iter().for_each(|&kind| self.may_make[kind] = true);
        let can_make = |&name: &Name| {
            recipe.makers.contains(&name) || rules.kind_named(name).is_some_and(|kind| maker_kinds.contains(&kind))
        };
        let maker_products = self.products.keys().enumerate().filter(|(_, name)| can_make(name)).map(|(id, _)| id);
        self.products[id].maker_products = maker_products.collect();
        self.products[id].maker_kinds = maker_kinds;
        self.products[id].recipe = recipe;
    }
}

impl CompiledProduct {
    /// All but its recipe, which may name later products.
    fn compile(name: &str, def: &ProductDef, rules: &mut Rules, problems: &mut Problems) -> Self {
        let kinds = kinds_with(&[Name::new(name)], rules);
        if kinds.is_empty() && def.count.is_none() {
            let help = "give it a `count`, or define a brain or object with that name or tag";
            problems.report(Problem::new(format!("nothing tells how many of `{name}` a faction has")).help(help));
        }
        let name = rules.lasting_name(name);
        let program = &mut rules.program;
        Self {
            name,
            count: def.count.as_ref().map(|it| program.compile("count", it, Type::Number, Names::AGENT, problems)),
            when: def.when.as_ref().map(|it| program.compile("when", it, Type::Bool, Names::AGENT, problems)),
            site: def.site.as_ref().map(|it| problems.at("site", |problems| SiteRule::compile(it, program, problems))),
            order: find_order(def.order.as_deref(), "produce", rules, problems),
            kinds,
            ..Self::default()
        }
    }
}

/// The order that a definition names, or else the stock's.
pub(super) fn find_order(given: Option<&str>, stock: &str, rules: &Rules, problems: &mut Problems) -> Name {
    let found = rules.program.vocabulary().name("order", given.unwrap_or(stock));
    match (found, given) {
        (Ok(name), _) => return name,
        (Err(problem), Some(_)) => problems.report_at("order", problem),
        (Err(problem), None) => problems.report(problem.help("include `stock:production`, or name another `order`")),
    }
    Name::NONE
}

pub(super) fn kinds_with(tags: &[Name], rules: &Rules) -> Vec<KindId> {
    let kinds = (0..).map(KindId).zip(&rules.kinds);
    kinds.filter(|(_, kind)| tags.iter().any(|&tag| kind.has_tag(tag))).map(|(id, _)| id).collect()
}

fn find_each<T>(
    key: &str,
    names: &[String],
    problems: &mut Problems,
    find: impl Fn(&str) -> Result<T, Problem>,
) -> Vec<T> {
    problems.at(key, |problems| names.iter().enumerate().filter_map(|(at, it)| problems.take(at, find(it))).collect())
}
