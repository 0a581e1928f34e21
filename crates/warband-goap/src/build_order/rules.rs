//! The prepared rules, in which everything that a player has is a counter.
//!
//! The resources come first, in millionths, and then the kinds of supply, as what is free. Each product then has two
//! counters: how many things count as it, and how many of exactly it are free.

use std::sync::Arc;

use warband_core::Problem;

use crate::names::NameTable;

/// Resources are counted in this many parts, so that income is exact in whole numbers.
pub(super) const PARTS: i64 = 1_000_000;
/// The most steps in an order.
pub(super) const MAX_STEPS: usize = 1000;
/// The greatest amount of a resource or of supply that can be written.
pub(super) const MAX_AMOUNT: u32 = 1_000_000_000;
/// The greatest count of a product that can be written.
pub(super) const MAX_COUNT: u32 = 10_000;
/// Later than any time in an order.
pub(super) const NEVER: i64 = u32::MAX as i64;

/// An index into the counters.
pub(super) type Counter = usize;
/// An index into the products.
pub(super) type ProductIndex = usize;
/// Amounts of counters, each counter once.
pub(super) type Amounts = Vec<(Counter, i64)>;

/// Checked and prepared rules. A clone shares them.
#[derive(Clone, Debug)]
pub struct BuildRules(pub(super) Arc<CompiledBuildRules>);

#[derive(Debug, Default)]
pub(super) struct CompiledBuildRules {
    /// The resources, the kinds of supply and the products, in that order.
    pub(super) names: NameTable,
    pub(super) resources: usize,
    pub(super) first_product: usize,
    pub(super) recipes: Vec<BuildRecipe>,
    pub(super) income: Vec<IncomeSource>,
    pub(super) spawns: Vec<SpawnRule>,
    /// For each counter, the products that can be ordered and leave more of it.
    pub(super) providers: Vec<Vec<ProductIndex>>,
}

/// What must be there for a step to start, or for a goal to hold.
#[derive(Clone, Debug, Default)]
pub(super) struct Prerequisites {
    /// The least of each resource.
    pub(super) price: Amounts,
    /// The least of each other counter.
    pub(super) counts: Amounts,
    /// Unless it is empty, one of these counters must be above 0.
    pub(super) makers: Vec<Counter>,
}

/// What making a product does to the counters. Its maker is taken and given back apart from these changes.
#[derive(Debug, Default)]
pub(super) struct BuildRecipe {
    /// `None` if it cannot be ordered.
    pub(super) time: Option<i64>,
    pub(super) needs: Prerequisites,
    pub(super) at_start: Amounts,
    pub(super) at_finish: Amounts,
    /// The change once it has finished and all spawners have filled up.
    pub(super) net: Amounts,
    /// What one finished product adds to the counters of a start.
    pub(super) when_owned: Amounts,
    /// The products that it uses up, spawned ones apart.
    pub(super) uses_up: Vec<(ProductIndex, i64)>,
    /// The spawned products that it uses up.
    pub(super) uses_spawned: Amounts,
    /// The rule of each spawner that it adds.
    pub(super) spawners: Vec<usize>,
    pub(super) start_changes_income: bool,
    pub(super) finish_changes_income: bool,
}

#[derive(Debug)]
pub(super) struct IncomeSource {
    pub(super) yields: Amounts,
    /// The counter of free workers.
    pub(super) worker: Option<Counter>,
    /// The places that each unit of a counter offers.
    pub(super) places: Amounts,
    /// Whether it is the first source of its worker. Sources of one worker stand together.
    pub(super) is_first_choice: bool,
}

#[derive(Debug)]
pub(super) struct SpawnRule {
    pub(super) spawner: ProductIndex,
    /// The counter of free spawned products.
    pub(super) spawned: Counter,
    pub(super) every: i64,
    pub(super) up_to: i64,
    pub(super) first_after: i64,
}

impl Prerequisites {
    /// The counts and then the price.
    pub(super) fn amounts(&self) -> impl Iterator<Item = (Counter, i64)> {
        self.counts.iter().chain(&self.price).copied()
    }

    /// The maker that would be taken.
    pub(super) fn free_maker(&self, counters: &[i64]) -> Option<Counter> {
        self.makers.iter().copied().find(|&maker| counters[maker] > 0)
    }

    pub(super) fn lacks_maker(&self, counters: &[i64]) -> bool {
        !self.makers.is_empty() && self.free_maker(counters).is_none()
    }
}

impl BuildRecipe {
    /// The time of a product that can be ordered.
    pub(super) fn duration(&self) -> i64 {
        self.time.unwrap_or(NEVER)
    }
}

impl IncomeSource {
    /// How many workers fit.
    pub(super) fn room(&self, counters: &[i64]) -> i64 {
        match (&self.places[..], self.worker) {
            ([], Some(_)) => i64::MAX,
            ([], None) => 1,
            (places, _) => places.iter().map(|&(counter, each)| counters[counter] * each).sum(),
        }
    }
}

impl CompiledBuildRules {
    pub(super) fn counters(&self) -> usize {
        self.owned(self.recipes.len())
    }

    /// The counter of all that counts as a product, busy or not.
    pub(super) fn owned(&self, product: ProductIndex) -> Counter {
        self.first_product + 2 * product
    }

    /// The counter of the free units of exactly this product.
    pub(super) fn free(&self, product: ProductIndex) -> Counter {
        self.owned(product) + 1
    }

    pub(super) fn is_spawned(&self, product: ProductIndex) -> bool {
        self.spawns.iter().any(|rule| rule.spawned == self.free(product))
    }

    pub(super) fn product_name(&self, product: ProductIndex) -> &str {
        self.names.get((self.first_product + product) as u32)
    }

    pub(super) fn counter_name(&self, counter: Counter) -> &str {
        match counter.checked_sub(self.first_product) {
            Some(offset) => self.product_name(offset / 2),
            None => self.names.get(counter as u32),
        }
    }

    /// The number of a name, which must lie in `among`.
    fn find(&self, what: &str, name: &str, among: std::ops::Range<usize>) -> Result<usize, Problem> {
        let found = self.names.find(0, name).map(|number| number as usize).filter(|number| among.contains(number));
        found.ok_or_else(|| Problem::unknown(what, name, among.map(|number| self.names.get(number as u32))))
    }

    pub(super) fn product(&self, name: &str) -> Result<ProductIndex, Problem> {
        Ok(self.find("product", name, self.first_product..self.names.len() as usize)? - self.first_product)
    }

    /// A product that is not spawned.
    pub(super) fn lasting_product(&self, name: &str) -> Result<ProductIndex, Problem> {
        let product = self.product(name)?;
        if self.is_spawned(product) {
            return Err(Problem::new(format!("`{name}` is spawned, so it can only be named in `uses_up`")));
        }
        Ok(product)
    }

    /// A product that can be ordered.
    pub(super) fn orderable_product(&self, name: &str) -> Result<ProductIndex, Problem> {
        let product = self.product(name)?;
        let untimed = || Problem::new(format!("`{name}` has no `time`, so it cannot be made"));
        self.recipes[product].time.map(|_| product).ok_or_else(untimed)
    }

    pub(super) fn resource(&self, name: &str) -> Result<Counter, Problem> {
        self.find("resource", name, 0..self.resources)
    }

    pub(super) fn resource_or_supply(&self, name: &str) -> Result<Counter, Problem> {
        self.find("resource or supply", name, 0..self.first_product)
    }

    /// The counter and its amount for so much of a resource, a kind of supply or a product.
    pub(super) fn amount(&self, name: &str, amount: u32) -> Result<(Counter, i64), Problem> {
        let number = self.find("product, resource or supply", name, 0..self.names.len() as usize)?;
        if number >= self.first_product {
            return Ok((self.owned(self.lasting_product(name)?), within(amount, 0, MAX_COUNT)?));
        }
        Ok((number, within(amount, 0, MAX_AMOUNT)? * if number < self.resources { PARTS } else { 1 }))
    }

    /// Sets `rates` to what comes in of each resource in one unit of time.
    pub(super) fn income_rates(&self, counters: &[i64], rates: &mut [i64]) {
        rates.fill(0);
        let mut idle = 0;
        for source in &self.income {
            if source.is_first_choice {
                idle = source.worker.map_or(i64::MAX, |worker| counters[worker]);
            }
            let working = idle.min(source.room(counters));
            idle -= working;
            for &(resource, each) in &source.yields {
                rates[resource] = rates[resource].saturating_add(each.saturating_mul(working));
            }
        }
    }

    /// The sources that yield a resource.
    pub(super) fn sources_of(&self, resource: Counter) -> impl Iterator<Item = &IncomeSource> {
        self.income.iter().filter(move |source| amount_of(&source.yields, resource) > 0)
    }
}

pub(super) fn within(number: u32, least: u32, most: u32) -> Result<i64, Problem> {
    let out_of_range = || Problem::new(format!("expected a number from {least} to {most}, not {number}"));
    (least..=most).contains(&number).then_some(number.into()).ok_or_else(out_of_range)
}

/// A decimal in millionths.
pub(super) fn parts_within(number: f64, least: f64, most: f64) -> Result<i64, Problem> {
    let out_of_range = || Problem::new(format!("expected a number from {least} to {most}, not {number}"));
    (least..=most).contains(&number).then(|| (number * PARTS as f64).round() as i64).ok_or_else(out_of_range)
}

pub(super) fn amount_of(amounts: &[(Counter, i64)], counter: Counter) -> i64 {
    amounts.iter().find(|entry| entry.0 == counter).map_or(0, |entry| entry.1)
}

pub(super) fn add_to(counters: &mut [i64], amounts: &[(Counter, i64)], times: i64) {
    for &(counter, amount) in amounts {
        counters[counter] += amount * times;
    }
}
