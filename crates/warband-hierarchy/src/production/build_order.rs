//! The wants that are to be met soonest: a review asks the build-order planner what to buy, and in which order.
//!
//! Each search starts from the world as it is and from the rest of the last order, which it repairs and improves.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use warband_core::{Name, OneOrMany, Tick, math};
use warband_goap::build_order::{
    BuildIncomeDef, BuildRequest, BuildRules, BuildRulesDef, BuildSearch, BuildStart, BuildUnderway,
};
use warband_world::Kind;

use super::economy::PurchaseStage;
use super::products::{ProductId, ResourceId};
use super::review::EconomyReview;
use super::schedule::{Motive, ScoredWant};
use super::{Recipe, text};

/// Seconds between searches.
const PERIOD: f32 = 2.0;
/// The work of one search, which takes about a millisecond.
const WORK: u64 = 100_000;
/// The most purchases that one want adds to the goal. The rest join it as these are made.
const MAX_LACKING: u32 = 64;
/// The least income in a tick that the planner takes, and the greatest.
const INCOME: (f64, f64) = (1e-6, 1e6);
const MAX_STOCK: f32 = 1e9;
const MAX_PLACES: f32 = 1e4;
/// The product that stands for all sources, and offers their places to workers.
const SOURCES: &str = "the sources";

/// The order that a commander follows.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct PlannedOrder {
    /// Each product, and how many of it there are to be once that step has started.
    pub steps: Vec<(ProductId, u32)>,
    /// When it is searched for again.
    pub due: Tick,
    /// Why there are no steps, if the last search found none.
    pub why_not: Option<String>,
}

impl<'a> EconomyReview<'a> {
    /// Schedules the next steps of the order. Gives `false` if there is none that can be followed.
    pub(super) fn follow_build_order(&mut self, motive: Motive) -> bool {
        if self.now >= self.economy.planned.due {
            self.list_sources();
            let (steps, why_not) = self.search().map_or_else(|why| (Vec::new(), Some(why)), |steps| (steps, None));
            let due = self.now.saturating_add(self.reader.world.rate.ticks(PERIOD));
            self.economy.planned = PlannedOrder { steps, due, why_not };
        }
        for at in 0..self.economy.planned.steps.len() {
            let (id, count) = self.economy.planned.steps[at];
            if self.scratch.products[id].expected < count {
                if self.scratch.products[id].is_closed || self.is_full() {
                    return !self.scratch.products[id].is_stalled;
                }
                self.schedule_purchase(id, motive);
            }
        }
        self.economy.planned.why_not.is_none()
    }

    fn search(&self) -> Result<Vec<(ProductId, u32)>, String> {
        let goal = self.goal();
        let mut counts: Vec<u32> = (0..self.table.products.len()).map(|id| self.economy.started(id)).collect();
        if goal.iter().all(|(&id, &count)| counts[id] >= count) {
            return Ok(Vec::new());
        }
        let rules = self.build_rules(&goal)?;
        let can_be_made = |name: &&str| rules.products[*name].time.is_some();
        let request = BuildRequest {
            start: self.build_start(&rules, &goal),
            goal: goal.iter().map(|(&id, &count)| (self.name(id).to_owned(), count)).collect(),
            order: self.economy.steps_left().map(|id| self.name(id)).filter(can_be_made).map(str::to_owned).collect(),
        };
        let search = BuildRules::new(&rules).and_then(|rules| BuildSearch::new(&rules, request));
        let mut search = search.map_err(|error| error.to_string())?;
        search.advance(WORK);
        let why_not = || search.explain().pop().unwrap_or_else(|| "the search ran out of work".to_owned());
        let steps = search.order().ok_or_else(why_not)?.steps;
        let ids = steps.iter().filter_map(|step| self.table.products.get_index_of(&Name::new(&step.product)));
        Ok(ids
            .map(|id| {
                counts[id] = counts[id].saturating_add(1);
                (id, counts[id])
            })
            .collect())
    }

    /// How many of each product the wants ask for in all.
    fn goal(&self) -> BTreeMap<ProductId, u32> {
        let mut goal = BTreeMap::new();
        let soonest = self.scratch.wants.iter().filter(|want| self.policy.wants[want.index].is_soonest);
        for &ScoredWant { index, count, .. } in soonest {
            let shares = self.policy.wants[index].shares.iter();
            let mut parts: Vec<_> =
                shares.map(|&(id, share)| (id, self.number(share), self.economy.started(id))).collect();
            let lacking = count - parts.iter().map(|&(.., have)| have as f32).sum::<f32>();
            parts.retain(|&(id, share, _)| share > 0.0 && self.scratch.products[id].is_possible);
            for _ in 0..(lacking as u32).min(MAX_LACKING) {
                let turn = |&(_, share, have): &(ProductId, f32, u32)| Self::turn(have, share);
                if let Some((.., have)) = parts.iter_mut().min_by(|a, b| turn(a).total_cmp(&turn(b))) {
                    *have = have.saturating_add(1);
                }
            }
            for (id, _, count) in parts.into_iter().filter(|&(.., count)| count > 0) {
                goal.insert(id, count.max(goal.get(&id).copied().unwrap_or(0)));
            }
        }
        goal
    }

    fn name(&self, id: ProductId) -> &'a str {
        self.text(self.product(id).name)
    }

    fn text(&self, name: Name) -> &'a str {
        text(name, self.reader.world.entities.rules())
    }

    /// What a resource brings in during a tick: for each worker if it is gathered, and otherwise in all.
    fn yield_of(&self, resource: ResourceId) -> f32 {
        let given = self.policy.resources[resource].as_ref().and_then(|rule| rule.yields);
        let in_a_second = given.map_or(self.economy.accounts[resource].income, |yields| self.number(yields));
        in_a_second * self.one_tick()
    }

    /// The resource under whose name the planner counts another, and what a unit of the other is worth there.
    ///
    /// Workers move to whatever is needed next, so all that the same workers gather is one resource: their time.
    fn pool(&self, resource: ResourceId) -> (ResourceId, f32) {
        let workers =
            |id: ResourceId| self.policy.gathering(id).filter(|_| self.yield_of(id) > 0.0).map(|it| it.workers);
        let first = workers(resource).and_then(|tag| (0..=resource).find(|&id| workers(id) == Some(tag)));
        first.map_or((resource, 1.0), |first| (first, self.yield_of(first) / self.yield_of(resource)))
    }

    /// How much of a resource is still to be spent: on the rest of the last order, or on the goal if that is more.
    fn bill(&self, resource: ResourceId, goal: &BTreeMap<ProductId, u32>) -> f32 {
        let price = |id: ProductId| self.product(id).recipe.price(resource);
        let lacking =
            |(&id, &count): (&ProductId, &u32)| count.saturating_sub(self.economy.started(id)) as f32 * price(id);
        math::max(self.economy.steps_left().map(price).sum(), goal.iter().map(lacking).sum())
    }

    /// How many workers a pool has a use for. Shared as the bill needs them, that many fill the sources of one resource.
    fn places(&self, pool: ResourceId, goal: &BTreeMap<ProductId, u32>) -> u32 {
        let pooled = || (0..self.table.resources.len()).filter(|&id| self.pool(id).0 == pool);
        let work = |id: ResourceId| self.bill(id, goal) * self.pool(id).1;
        let all_work: f32 = pooled().map(work).sum();
        let places = pooled().filter(|&id| work(id) > 0.0).map(|id| self.room(id) as f32 * (all_work / work(id)));
        places.fold(MAX_PLACES, math::min) as u32
    }

    fn build_rules(&self, goal: &BTreeMap<ProductId, u32>) -> Result<BuildRulesDef, String> {
        let world = self.reader.world;
        let resources = 0..self.table.resources.len();
        let products = (0..self.table.products.len()).filter(|&id| self.product(id).choice.is_none());
        let mut recipes: IndexMap<_, _> = products.map(|id| (self.name(id), self.recipe(id))).collect();
        for rule in resources.clone().filter_map(|id| self.policy.gathering(id)) {
            recipes.entry(self.text(rule.workers)).or_default();
        }
        recipes.entry(SOURCES).or_default();
        let tags = |name: &str| {
            let kind = world.entities.rules().kind_named(Name::new(name)).map(|id| world.entities.rules().kind(id));
            kind.into_iter().flat_map(|kind| &kind.tags).map(|&tag| self.text(tag).to_owned()).collect()
        };
        let names = self.table.resources.iter().map(|&name| self.text(name));
        let mut rules = Recipe::build_rules(&recipes, names, tags, world.rate).map_err(|it| it.to_string())?;
        for id in resources.filter(|&id| self.pool(id).0 == id && self.policy.has_stock(id)) {
            let (name, amount) = (self.text(self.table.resources[id]).to_owned(), f64::from(self.yield_of(id)));
            let places = self.policy.gathering(id).map(|_| self.places(id, goal));
            if amount >= INCOME.0 && places != Some(0) && rules.resources.contains(&name) {
                let worker = self.policy.gathering(id).map(|rule| self.text(rule.workers).to_owned());
                let yields = [(name, amount.min(INCOME.1))].into();
                let at = places.iter().map(|&places| (SOURCES.to_owned(), places)).collect();
                rules.income.push(BuildIncomeDef { yields, worker, at });
            }
        }
        Ok(rules)
    }

    /// A product's recipe by names. One that cannot be bought now has no maker.
    fn recipe(&self, id: ProductId) -> Recipe {
        let (recipe, outlook) = (&self.product(id).recipe, &self.scratch.products[id]);
        let resource = |id: ResourceId| self.text(self.table.resources[id]).to_owned();
        let mut cost = IndexMap::new();
        for &(id, amount) in &recipe.cost {
            let (pool, worth) = self.pool(id);
            *cost.entry(resource(pool)).or_default() += amount * worth;
        }
        let can_be_made = outlook.is_possible && self.now >= self.economy.records[id].retry || outlook.pending > 0;
        let makers = recipe.makers.iter().filter(|_| can_be_made).map(|&tag| self.text(tag).to_owned());
        Recipe {
            cost,
            time: recipe.time,
            maker: OneOrMany(makers.collect()),
            uses_up: recipe.uses_up,
            requires: OneOrMany(recipe.requires.iter().map(|&id| self.name(id).to_owned()).collect()),
            provides: recipe.provides.iter().map(|&(id, amount)| (resource(id), amount)).collect(),
            ..Recipe::default()
        }
    }

    fn build_start(&self, rules: &BuildRulesDef, goal: &BTreeMap<ProductId, u32>) -> BuildStart {
        let mut start = BuildStart { has: self.owned(rules), ..BuildStart::default() };
        start.has.insert(SOURCES.to_owned(), 1);
        let rate = self.reader.world.rate;
        for purchase in self.economy.purchases.iter().filter(|it| self.product(it.product).choice.is_none()) {
            let name = self.name(purchase.product);
            let product = &rules.products[name];
            let Some(time) = product.time.filter(|_| purchase.stage == PurchaseStage::Ordered) else {
                *start.has.entry(name.to_owned()).or_default() += 1;
                continue;
            };
            for used in product.uses_up.keys() {
                start.has.entry(used.clone()).and_modify(|count| *count = count.saturating_sub(1));
            }
            // One that is late, as a builder with a long walk is, may still take a while.
            let left = time.saturating_sub(self.now.saturating_sub(purchase.since)).max(rate.ticks(1.0).min(time));
            start.underway.push(BuildUnderway { product: name.to_owned(), left, maker: None });
        }
        start.stock = self.stocks(rules, &start, goal);
        start
    }

    /// How many of each of the planner's products there are. It adds those that stand in for others itself.
    fn owned(&self, rules: &BuildRulesDef) -> BTreeMap<String, u32> {
        let kinds = || self.reader.world.entities.rules().kinds.iter().zip(&self.scratch.kinds);
        let count = |name: &String| {
            let tag = Name::new(name);
            let counted = self.table.products.get_full(&tag).filter(|(.., product)| product.count.is_some());
            let is_counted =
                |kind: &Kind| kind.has_tag(tag) && (kind.name == *name || !rules.products.contains_key(&kind.name));
            let tagged = || kinds().filter(|(kind, _)| is_counted(kind)).map(|(_, &count)| count).sum();
            counted.map_or_else(tagged, |(id, ..)| self.economy.records[id].owned)
        };
        rules.products.keys().map(|name| (name.clone(), count(name))).collect()
    }

    fn stocks(
        &self,
        rules: &BuildRulesDef,
        start: &BuildStart,
        goal: &BTreeMap<ProductId, u32>,
    ) -> BTreeMap<String, f64> {
        let resources = || 0..self.table.resources.len();
        let free = |id: ResourceId| math::max(self.economy.accounts[id].free, 0.0);
        let bill = |resource: ResourceId| self.bill(resource, goal);
        let mut stocks = BTreeMap::new();
        for id in resources() {
            let (name, (pool, worth)) = (self.text(self.table.resources[id]), self.pool(id));
            let (name, amount) = if rules.supply.iter().any(|supply| supply == name) {
                (name, (self.economy.accounts[id].free - supply_of(start, name, rules)).floor())
            } else {
                // A heap of one resource of a pool is of use only as far as the others keep up with it.
                let needed = resources().filter(|&other| self.pool(other).0 == pool && bill(other) > 0.0);
                let times = needed.map(|other| free(other) / bill(other)).reduce(math::min).unwrap_or(1.0);
                (self.text(self.table.resources[pool]), math::min(free(id), bill(id) * math::max(times, 1.0)) * worth)
            };
            *stocks.entry(name.to_owned()).or_default() += f64::from(math::clamp(amount, 0.0, MAX_STOCK));
        }
        stocks
    }
}

/// How much of a kind of supply the planner finds free in a start with no stock of it.
fn supply_of(start: &BuildStart, name: &str, rules: &BuildRulesDef) -> f32 {
    let amount = |amounts: &BTreeMap<String, u32>| amounts.get(name).map_or(0.0, |&amount| amount as f32);
    let net = |product: &String| amount(&rules.products[product].provides) - amount(&rules.products[product].cost);
    let owned: f32 = start.has.iter().map(|(product, &count)| net(product) * count as f32).sum();
    owned - start.underway.iter().map(|it| amount(&rules.products[&it.product].cost)).sum::<f32>()
}
