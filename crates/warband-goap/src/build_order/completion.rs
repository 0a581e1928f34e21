//! Makes a list of products into an order that can work, by putting whatever a step lacks before it.
//!
//! Time plays no part here: each step is taken to be finished before the next, and any income to be enough.

use super::relaxation::EarliestTimes;
use super::rules::{CompiledBuildRules, Counter, MAX_STEPS, NEVER, Prerequisites, ProductIndex, add_to};
use super::task::BuildTask;

/// How many providers one completion may try and take back, which keeps it from taking exponential time.
const MAX_FAILURES: u32 = 200;
/// The longest chain of prerequisites that is followed, which bounds the recursion.
const MAX_CHAIN: usize = 200;

#[derive(Clone, Debug, Default)]
pub(super) struct OrderCompleter {
    /// For each counter, the products that raise it, the most promising first.
    providers: Vec<Vec<ProductIndex>>,
    /// For each counter, the soonest that its first provider can be finished.
    soonest: Vec<i64>,
    counters: Vec<i64>,
    rates: Vec<i64>,
    /// The steps that are still to be placed, last first.
    waiting: Vec<ProductIndex>,
    placed: Vec<ProductIndex>,
    /// The products whose needs are being provided.
    chain: Vec<ProductIndex>,
    /// How many steps ahead of need supply is placed.
    lead: usize,
    failures: u32,
    work: u64,
}

impl OrderCompleter {
    pub(super) fn new(rules: &CompiledBuildRules, times: &EarliestTimes) -> Self {
        let providers: Vec<_> = (0..rules.counters()).map(|counter| times.ranked_providers(rules, counter)).collect();
        let soonest = providers.iter().map(|all| all.first().map_or(NEVER, |&first| times.finish(first))).collect();
        Self { providers, soonest, rates: vec![0; rules.resources], ..Self::default() }
    }

    pub(super) fn providers(&self, counter: Counter) -> &[ProductIndex] {
        &self.providers[counter]
    }

    /// The maker that is quickest to get.
    pub(super) fn soonest_maker(&self, needs: &Prerequisites) -> Option<Counter> {
        needs.makers.iter().copied().min_by_key(|&maker| self.soonest[maker])
    }

    /// The work done since this was last asked.
    pub(super) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// Completes `steps`, which follow a state with these eventual counters, and drops those that cannot be made.
    /// Returns false if it finds no way to the goal.
    pub(super) fn complete(
        &mut self,
        task: &BuildTask,
        eventual: &[i64],
        steps: &mut Vec<ProductIndex>,
        lead: usize,
    ) -> bool {
        let rules = task.rules();
        self.counters.clear();
        self.counters.extend(eventual);
        self.waiting.clear();
        self.waiting.extend(steps.iter().rev());
        self.placed.clear();
        self.lead = lead;
        self.failures = 0;
        self.work += 3 + eventual.len() as u64 / 64;
        while let Some(product) = self.waiting.pop() {
            self.place(rules, product);
        }
        let reaches_goal = self.meet(rules, &task.goal);
        std::mem::swap(steps, &mut self.placed);
        reaches_goal
    }

    /// Places a product after all that it needs, or changes nothing and returns false.
    fn place(&mut self, rules: &CompiledBuildRules, product: ProductIndex) -> bool {
        self.work += 2;
        if self.chain.contains(&product) || self.chain.len() >= MAX_CHAIN || self.failures > MAX_FAILURES {
            return false;
        }
        let before = self.placed.len();
        self.chain.push(product);
        let is_met = self.meet(rules, &rules.recipes[product].needs) && self.placed.len() < MAX_STEPS;
        self.chain.pop();
        if is_met {
            add_to(&mut self.counters, &rules.recipes[product].net, 1);
            self.placed.push(product);
        } else {
            self.failures += 1;
            for undone in self.placed.drain(before..) {
                add_to(&mut self.counters, &rules.recipes[undone].net, -1);
            }
        }
        is_met
    }

    /// Providing for one need can use up another, so this goes on until all are met at once.
    fn meet(&mut self, rules: &CompiledBuildRules, needs: &Prerequisites) -> bool {
        loop {
            let lacking = needs.counts.iter().find(|&&(counter, least)| self.counters[counter] < least);
            let is_provided = if needs.lacks_maker(&self.counters) {
                let mut makers = self.soonest_maker(needs).into_iter().chain(needs.makers.iter().copied());
                makers.any(|maker| self.provide(rules, maker))
            } else if let Some(&(counter, _)) = lacking {
                self.provide(rules, counter)
            } else if let Some(resource) = self.unaffordable(rules, needs) {
                self.provide_income(rules, resource) || self.provide(rules, resource)
            } else {
                return true;
            };
            if !is_provided {
                return false;
            }
        }
    }

    /// A resource of which there is too little, and no income.
    fn unaffordable(&mut self, rules: &CompiledBuildRules, needs: &Prerequisites) -> Option<Counter> {
        rules.income_rates(&self.counters, &mut self.rates);
        let lacks =
            |&&(resource, price): &&(Counter, i64)| self.rates[resource] == 0 && self.counters[resource] < price;
        needs.price.iter().find(lacks).map(|need| need.0)
    }

    fn provide_income(&mut self, rules: &CompiledBuildRules, resource: Counter) -> bool {
        rules.sources_of(resource).any(|source| match source.worker {
            Some(worker) if source.room(&self.counters) > 0 => self.provide(rules, worker),
            _ => source.places.iter().any(|&(place, _)| self.provide(rules, place)),
        })
    }

    /// Raises a counter, by a step that was to come later if there is one.
    fn provide(&mut self, rules: &CompiledBuildRules, counter: Counter) -> bool {
        let before = self.placed.len();
        let is_supply = (rules.resources..rules.first_product).contains(&counter);
        for rank in 0..self.providers[counter].len() {
            let provider = self.providers[counter][rank];
            if !self.place(rules, provider) {
                continue;
            }
            if let Some(later) = self.waiting.iter().rposition(|&product| product == provider) {
                self.waiting.remove(later);
            }
            if is_supply && self.chain.len() <= 1 && self.placed.len() == before + 1 {
                self.placed[before.saturating_sub(self.lead)..].rotate_right(1);
            }
            return true;
        }
        false
    }
}
