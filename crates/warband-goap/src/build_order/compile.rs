//! Checks rules, and turns each product into changes of counters.

use std::collections::BTreeMap;
use std::sync::Arc;

use warband_core::{Problem, Problems};

use super::rules::{
    Amounts, BuildRecipe, CompiledBuildRules, Counter, IncomeSource, MAX_COUNT, ProductIndex, SpawnRule, amount_of,
    parts_within, within,
};
use super::{BuildIncomeDef, BuildProductDef, BuildRules, BuildRulesDef, BuildSpawnDef};
use crate::DefinitionError;
use crate::compile::checked;

const MAX_PRODUCTS: usize = 1000;
/// The most resources, kinds of supply, sources of income, and entries in one field of a product.
const MAX_ENTRIES: usize = 64;
/// The most spawned products that one spawner holds, and that the spawners added by one step hold.
const MAX_SPAWNED: u32 = 100;

/// Amounts of counters while they are being summed.
#[derive(Clone, Default)]
struct CounterSums(BTreeMap<Counter, i64>);

impl CounterSums {
    fn add(&mut self, amounts: &[(Counter, i64)], times: i64) {
        for &(counter, amount) in amounts {
            *self.0.entry(counter).or_default() += amount * times;
        }
    }

    fn amounts(&self) -> Amounts {
        self.0.iter().map(|(&counter, &amount)| (counter, amount)).filter(|&(_, amount)| amount != 0).collect()
    }
}

/// A product whose names have been looked up.
struct ResolvedProduct {
    price: Amounts,
    holds_supply: Amounts,
    maker: Vec<ProductIndex>,
    requires: Vec<ProductIndex>,
    occupies: Vec<(ProductIndex, i64)>,
    uses_up: Vec<(ProductIndex, i64)>,
    provides_resources: Amounts,
    provides_products: Vec<(ProductIndex, i64)>,
    /// What lasts as long as it does: the supply that it provides, and the counters of all that it counts as.
    lasting: Amounts,
}

impl BuildRules {
    /// Checks and prepares rules. A problem's path is such as `products.knight.cost.gold`.
    pub fn new(definition: &BuildRulesDef) -> Result<Self, DefinitionError> {
        checked((), check_sizes(definition))?;
        let mut problems = Problems::default();
        let mut rules = CompiledBuildRules::default();
        rules.declare_names(definition, &mut problems);
        for (spawner, (name, product)) in definition.products.iter().enumerate() {
            let Some(spawn) = &product.spawns else { continue };
            let compile = |problems: &mut Problems| rules.spawn_rule(spawner, spawn, definition, problems);
            let rule = at_product(&mut problems, name, |problems| problems.at("spawns", compile));
            rules.spawns.extend(rule);
        }
        problems.at("income", |problems| rules.declare_income(&definition.income, problems));
        let resolve = |(index, (name, product)): (usize, (&String, _))| {
            at_product(&mut problems, name, |problems| rules.resolve(index, product, problems))
        };
        let products: Vec<_> = definition.products.iter().enumerate().map(resolve).collect();
        for (index, (name, product)) in definition.products.iter().enumerate() {
            let mut recipe = rules.recipe(index, &products);
            recipe.time = product.time.map(i64::from);
            at_product(&mut problems, name, |problems| rules.add_spawners(&mut recipe, problems));
            rules.recipes.push(recipe);
        }
        rules.index_providers();
        checked(Self(Arc::new(rules)), problems)
    }
}

fn at_product<T>(problems: &mut Problems, name: &str, check: impl FnOnce(&mut Problems) -> T) -> T {
    problems.at("products", |problems| problems.at(name, check))
}

/// Reports a list that has more than `most` entries, and says whether it is short enough.
pub(super) fn check_size(problems: &mut Problems, key: &str, size: usize, most: usize) -> bool {
    if size > most {
        problems.report_at(key, Problem::new(format!("`{key}` has {size} entries, and the limit is {most}")));
    }
    size <= most
}

fn check_sizes(definition: &BuildRulesDef) -> Problems {
    let mut problems = Problems::default();
    let mut check = |sizes: &[(&str, usize)], path: Vec<_>| {
        for &(key, size) in sizes.iter().filter(|&&(_, size)| size > MAX_ENTRIES) {
            problems.rooted(path.clone(), |problems| check_size(problems, key, size, MAX_ENTRIES));
        }
    };
    let BuildRulesDef { resources, supply, products, income } = definition;
    check(&[("resources", resources.len()), ("supply", supply.len()), ("income", income.len())], Vec::new());
    for (place, source) in income.iter().enumerate() {
        check(&[("yields", source.yields.len()), ("at", source.at.len())], vec!["income".into(), place.into()]);
    }
    for (name, product) in products {
        let sizes = [
            ("cost", product.cost.len()),
            ("maker", product.maker.len()),
            ("requires", product.requires.len()),
            ("occupies", product.occupies.len()),
            ("uses_up", product.uses_up.len()),
            ("provides", product.provides.len()),
            ("counts_as", product.counts_as.len()),
        ];
        check(&sizes, vec!["products".into(), name.into()]);
    }
    check_size(&mut problems, "products", products.len(), MAX_PRODUCTS);
    problems
}

/// Converts each entry of the object at `key`, and reports those that are wrong.
pub(super) fn convert_entries<V: Copy, T>(
    problems: &mut Problems,
    key: &str,
    entries: &BTreeMap<String, V>,
    mut convert: impl FnMut(&str, V) -> Result<T, Problem>,
) -> Vec<T> {
    problems.at(key, |problems| {
        entries.iter().filter_map(|(name, &value)| problems.take(name, convert(name, value))).collect()
    })
}

/// Converts each item of the list at `key`, and reports those that are wrong.
pub(super) fn convert_items<V, T>(
    problems: &mut Problems,
    key: &str,
    items: &[V],
    mut convert: impl FnMut(&V) -> Result<T, Problem>,
) -> Vec<T> {
    problems.at(key, |problems| {
        items.iter().enumerate().filter_map(|(place, item)| problems.take(place, convert(item))).collect()
    })
}

impl CompiledBuildRules {
    fn declare_names(&mut self, definition: &BuildRulesDef, problems: &mut Problems) {
        let mut declare = |name: &String| {
            let repeated = || Problem::new(format!("`{name}` is already the name of a resource or of supply"));
            self.names.push(0, name).then_some(()).ok_or_else(repeated)
        };
        convert_items(problems, "resources", &definition.resources, &mut declare);
        convert_items(problems, "supply", &definition.supply, &mut declare);
        for name in definition.products.keys() {
            problems.at("products", |problems| problems.take(name, declare(name)));
        }
        self.resources = definition.resources.len();
        self.first_product = self.resources + definition.supply.len();
    }

    fn spawn_rule(
        &self,
        spawner: ProductIndex,
        spawn: &BuildSpawnDef,
        definition: &BuildRulesDef,
        problems: &mut Problems,
    ) -> Option<SpawnRule> {
        let name = &spawn.product;
        if definition.products.get(name).is_some_and(|spawned| *spawned != BuildProductDef::default()) {
            problems.report_at("product", Problem::new(format!("`{name}` is spawned, so it can have no fields")));
        }
        let spawned = problems.take("product", self.product(name));
        let every = problems.take("every", within(spawn.every, 1, u32::MAX));
        let up_to = problems.take("up_to", within(spawn.up_to, 1, MAX_SPAWNED));
        let first = spawn.first_after.map_or(every, |time| problems.take("first_after", within(time, 1, u32::MAX)));
        Some(SpawnRule { spawner, spawned: self.free(spawned?), every: every?, up_to: up_to?, first_after: first? })
    }

    fn declare_income(&mut self, sources: &[BuildIncomeDef], problems: &mut Problems) {
        for (place, definition) in sources.iter().enumerate() {
            let source = problems.at(place, |problems| self.income_source(definition, problems));
            self.income.push(source);
        }
        self.income.sort_by_key(|source| source.worker.unwrap_or(Counter::MAX));
    }

    fn income_source(&self, source: &BuildIncomeDef, problems: &mut Problems) -> IncomeSource {
        let worker = source.worker.as_ref().and_then(|name| problems.take("worker", self.lasting_product(name)));
        let worker = worker.map(|worker| self.free(worker));
        let last_choice = self.income.iter().rfind(|earlier| worker.is_some() && earlier.worker == worker);
        if last_choice.is_some_and(|earlier| earlier.places.is_empty()) {
            let problem = Problem::new("nobody would work here, as an earlier source has room for every such worker");
            problems.report_at("worker", problem.help("give that source an `at`, or this one another worker"));
        }
        let yields = convert_entries(problems, "yields", &source.yields, |name, rate| {
            Ok((self.resource(name)?, parts_within(rate, 1e-6, 1e6)?))
        });
        let places = convert_entries(problems, "at", &source.at, |name, places| {
            Ok((self.owned(self.lasting_product(name)?), within(places, 1, MAX_COUNT)?))
        });
        IncomeSource { yields, worker, places, is_first_choice: last_choice.is_none() }
    }

    fn resolve(&self, index: ProductIndex, product: &BuildProductDef, problems: &mut Problems) -> ResolvedProduct {
        let cost = convert_entries(problems, "cost", &product.cost, |name, amount| {
            self.resource_or_supply(name).and_then(|_| self.amount(name, amount))
        });
        let provides = convert_entries(problems, "provides", &product.provides, |name, n| self.amount(name, n));
        let mut products = |key, names| convert_items(problems, key, names, |name: &String| self.lasting_product(name));
        let maker = products("maker", &product.maker);
        let requires = products("requires", &product.requires);
        let mut classes = products("counts_as", &product.counts_as);
        classes.push(index);
        classes.sort_unstable();
        classes.dedup();
        let occupies = convert_entries(problems, "occupies", &product.occupies, |name, count| {
            Ok((self.lasting_product(name)?, within(count, 1, MAX_COUNT)?))
        });
        let uses_up = convert_entries(problems, "uses_up", &product.uses_up, |name, count| {
            Ok((self.product(name)?, within(count, 1, MAX_COUNT)?))
        });
        check_time(product, problems);
        let part = |amounts: &Amounts, counters: std::ops::Range<Counter>| -> Amounts {
            amounts.iter().copied().filter(|(counter, amount)| counters.contains(counter) && *amount > 0).collect()
        };
        let supply = self.resources..self.first_product;
        let mut lasting = part(&provides, supply.clone());
        lasting.extend(classes.into_iter().map(|class| (self.owned(class), 1)));
        let provided = part(&provides, self.first_product..Counter::MAX).into_iter();
        ResolvedProduct {
            price: part(&cost, 0..self.resources),
            holds_supply: part(&cost, supply),
            provides_resources: part(&provides, 0..self.resources),
            provides_products: provided.map(|(owned, count)| ((owned - self.first_product) / 2, count)).collect(),
            maker,
            requires,
            occupies,
            uses_up,
            lasting,
        }
    }

    fn recipe(&self, index: ProductIndex, products: &[ResolvedProduct]) -> BuildRecipe {
        let product = &products[index];
        let [mut taken, mut at_start, mut at_finish, mut lasting]: [CounterSums; 4] = Default::default();
        taken.add(&product.price, 1);
        at_finish.add(&product.provides_resources, 1);
        for &(result, count) in product.provides_products.iter().chain(&[(index, 1)]) {
            taken.add(&products[result].holds_supply, count);
            lasting.add(&products[result].lasting, count);
            at_finish.add(&[(self.free(result), count)], 1);
        }
        for &(used, count) in &product.uses_up {
            taken.add(&[(self.free(used), count)], 1);
            taken.add(&products[used].holds_supply, -count);
            lasting.add(&products[used].lasting, -count * i64::from(!self.is_spawned(used)));
        }
        for &(busy, count) in &product.occupies {
            taken.add(&[(self.free(busy), count)], 1);
            at_finish.add(&[(self.free(busy), count)], 1);
        }
        // An upgrade goes on providing whatever both the old and the new product provide.
        for change in lasting.amounts() {
            if change.1 < 0 { &mut at_start } else { &mut at_finish }.add(&[change], 1);
        }
        at_start.add(&taken.amounts(), -1);
        let mut recipe = BuildRecipe { at_start: at_start.amounts(), at_finish: at_finish.amounts(), ..<_>::default() };
        taken.0.extend(product.requires.iter().map(|&required| (self.owned(required), 1)));
        let needed = taken.amounts().into_iter().filter(|&(_, amount)| amount > 0);
        (recipe.needs.price, recipe.needs.counts) = needed.partition(|&(counter, _)| counter < self.resources);
        recipe.needs.makers = self.makers(product, products);
        // A maker that is also occupied or used up is one unit, not two.
        if recipe.needs.makers.iter().any(|&maker| amount_of(&recipe.needs.counts, maker) > 0) {
            recipe.needs.makers.clear();
        }
        for &(used, count) in &product.uses_up {
            if self.is_spawned(used) {
                recipe.uses_spawned.push((self.free(used), count));
            } else {
                recipe.uses_up.push((used, count));
            }
        }
        let mut when_owned = CounterSums::default();
        when_owned.add(&product.lasting, 1);
        when_owned.add(&product.holds_supply, -1);
        when_owned.add(&[(self.free(index), 1)], 1);
        recipe.when_owned = when_owned.amounts();
        recipe.start_changes_income = self.changes_income(&recipe.at_start, &recipe.needs.makers);
        recipe.finish_changes_income = self.changes_income(&recipe.at_finish, &recipe.needs.makers);
        recipe
    }

    /// The makers that are named, and then all that counts as one of them.
    fn makers(&self, product: &ResolvedProduct, products: &[ResolvedProduct]) -> Vec<Counter> {
        let named: Vec<Counter> = product.maker.iter().map(|&maker| self.owned(maker)).collect();
        let stands_in = |&other: &ProductIndex| {
            !product.maker.contains(&other) && products[other].lasting.iter().any(|(class, _)| named.contains(class))
        };
        let makers = product.maker.iter().copied().chain((0..products.len()).filter(stands_in));
        makers.map(|maker| self.free(maker)).collect()
    }

    fn changes_income(&self, changes: &Amounts, makers: &[Counter]) -> bool {
        let changed = changes.iter().map(|change| change.0).chain(makers.iter().copied());
        let matters =
            |counter, source: &IncomeSource| source.worker == Some(counter) || amount_of(&source.places, counter) > 0;
        changed.into_iter().any(|counter| self.income.iter().any(|source| matters(counter, source)))
    }

    /// Finds the spawners that a recipe adds, and with them its net change.
    fn add_spawners(&self, recipe: &mut BuildRecipe, problems: &mut Problems) {
        let mut net = CounterSums::default();
        net.add(&recipe.at_start, 1);
        net.add(&recipe.at_finish, 1);
        net.add(&recipe.uses_spawned, 1);
        let mut spawned = 0;
        for (index, rule) in self.spawns.iter().enumerate() {
            let spawner = self.owned(rule.spawner);
            if amount_of(&recipe.at_start, spawner) < 0 {
                let problem = format!("`{}` spawns, so it can only be upgraded", self.product_name(rule.spawner));
                problems.report_at("uses_up", Problem::new(problem).help("add it to `counts_as`"));
            }
            let added = amount_of(&recipe.at_finish, spawner);
            spawned += added * rule.up_to;
            if spawned > MAX_SPAWNED.into() {
                return problems.report(Problem::new(format!("its spawners would hold more than {MAX_SPAWNED}")));
            }
            recipe.spawners.extend((0..added).map(|_| index));
            net.add(&[(rule.spawned, rule.up_to)], added);
        }
        recipe.net = net.amounts();
    }

    fn index_providers(&mut self) {
        self.providers = vec![Vec::new(); self.counters()];
        for (product, recipe) in self.recipes.iter().enumerate().filter(|(_, recipe)| recipe.time.is_some()) {
            for &(counter, _) in recipe.net.iter().filter(|&&(_, amount)| amount > 0) {
                self.providers[counter].push(product);
            }
        }
    }
}

fn check_time(product: &BuildProductDef, problems: &mut Problems) {
    let takes_products = !(product.maker.is_empty() && product.occupies.is_empty() && product.uses_up.is_empty());
    match product.time {
        Some(time) => drop(problems.take("time", within(time, 1, u32::MAX))),
        None if takes_products || !product.requires.is_empty() => {
            problems.report(Problem::new("it says how it is made, but has no `time`"));
        }
        None => {}
    }
}
