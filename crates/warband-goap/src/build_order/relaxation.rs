//! Lower bounds on times, from a world in which nothing is ever spent and any income is enough.

use super::rules::{CompiledBuildRules, Counter, IncomeSource, NEVER, Prerequisites, ProductIndex, amount_of};
use super::state::BuildState;

/// How soon each product can be finished from a state.
#[derive(Clone, Debug, Default)]
pub(super) struct EarliestTimes {
    now: i64,
    eventual: Vec<i64>,
    /// For each counter, the soonest that a new step can raise it.
    raised: Vec<i64>,
    finishes: Vec<i64>,
}

impl EarliestTimes {
    /// Finds the times for a state, and gives the work that it took.
    pub(super) fn update(&mut self, rules: &CompiledBuildRules, state: &BuildState) -> u64 {
        self.now = state.now;
        state.eventual_counters(rules, &mut self.eventual);
        self.raised.clear();
        self.raised.resize(rules.counters(), NEVER);
        self.finishes.clear();
        self.finishes.resize(rules.recipes.len(), NEVER);
        let mut work = 0;
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            work += 2 * rules.recipes.len() as u64;
            for (product, recipe) in rules.recipes.iter().enumerate() {
                let start = self.ready_at(rules, &recipe.needs);
                if start + recipe.duration() >= self.finishes[product] {
                    continue;
                }
                has_changed = true;
                self.finishes[product] = start + recipe.duration();
                for (changes, time) in [(&recipe.at_start, start), (&recipe.net, self.finishes[product])] {
                    for &(counter, _) in changes.iter().filter(|change| change.1 > 0) {
                        self.raised[counter] = self.raised[counter].min(time);
                    }
                }
            }
        }
        work
    }

    pub(super) fn finish(&self, product: ProductIndex) -> i64 {
        self.finishes[product]
    }

    /// A time before which the needs cannot be met.
    pub(super) fn ready_at(&self, rules: &CompiledBuildRules, needs: &Prerequisites) -> i64 {
        let mut time = needs.makers.iter().map(|&maker| self.counted_at(maker, 1)).min().unwrap_or(self.now);
        for &(counter, least) in &needs.counts {
            time = time.max(self.counted_at(counter, least));
        }
        if time < NEVER {
            for &(resource, price) in &needs.price {
                time = time.max(self.affordable_at(rules, resource, price));
            }
        }
        time
    }

    fn counted_at(&self, counter: Counter, least: i64) -> i64 {
        if self.eventual[counter] >= least { self.now } else { self.raised[counter] }
    }

    fn affordable_at(&self, rules: &CompiledBuildRules, resource: Counter, price: i64) -> i64 {
        rules.sources_of(resource).map(|source| self.worked_at(source)).fold(self.counted_at(resource, price), i64::min)
    }

    fn worked_at(&self, source: &IncomeSource) -> i64 {
        let has_place = source.places.iter().map(|&(place, _)| self.counted_at(place, 1)).min();
        let has_worker = source.worker.map(|worker| self.counted_at(worker, 1));
        has_place.max(has_worker).unwrap_or(self.now)
    }

    /// Whether more of a counter must be made before there can be so much of it.
    pub(super) fn lacks(&self, rules: &CompiledBuildRules, counter: Counter, least: i64) -> bool {
        self.affordable_at(rules, counter, least) > self.now
    }

    /// A need that can never be met.
    fn unmet(&self, rules: &CompiledBuildRules, needs: &Prerequisites) -> Option<Counter> {
        let unmet = needs.amounts().find(|&(counter, least)| self.affordable_at(rules, counter, least) >= NEVER);
        let has_no_maker = needs.makers.iter().all(|&maker| self.counted_at(maker, 1) >= NEVER);
        unmet.map(|need| need.0).or(needs.makers.first().copied().filter(|_| has_no_maker))
    }

    /// The chain from a part of the goal that can never be met down to its cause. It is empty if there is none.
    pub(super) fn explain(&self, rules: &CompiledBuildRules, goal: &Prerequisites) -> Vec<String> {
        let mut lines = Vec::new();
        let mut seen = Vec::new();
        let mut next = self.unmet(rules, goal);
        while let Some(counter) = next.take() {
            let name = rules.counter_name(counter);
            if seen.contains(&name) {
                lines.push(format!("so there must be more `{name}` before there can be more"));
                break;
            }
            seen.push(name);
            let quoted = |counter| format!("`{}`", rules.counter_name(counter));
            if let Some(source) = rules.sources_of(counter).next() {
                let worker = source.worker.filter(|&worker| self.counted_at(worker, 1) >= NEVER);
                next = worker.or(source.places.first().map(|place| place.0));
                lines.extend(next.map(|lacking| format!("income of `{name}` needs {}", quoted(lacking))));
            } else if let Some(&product) = rules.providers[counter].first() {
                let provider = rules.product_name(product);
                let subject = match provider == name {
                    true => format!("`{name}`"),
                    false => format!("`{name}` comes from `{provider}`, which"),
                };
                next = self.unmet(rules, &rules.recipes[product].needs);
                let cause = next.map_or("takes too long".to_owned(), |lacking| format!("needs {}", quoted(lacking)));
                lines.push(format!("{subject} {cause}"));
            } else {
                lines.push(format!("there is too little `{name}`, and nothing provides it"));
            }
        }
        lines
    }

    /// The providers of each counter that can ever be made, soonest first. Those that only give back supply are last.
    pub(super) fn ranked_providers(&self, rules: &CompiledBuildRules, counter: Counter) -> Vec<ProductIndex> {
        let mut providers = rules.providers[counter].clone();
        providers.retain(|&product| self.finishes[product] < NEVER);
        let gives_back = |product: ProductIndex| amount_of(&rules.recipes[product].at_start, counter) > 0;
        providers.sort_by_key(|&product| (gives_back(product), self.finishes[product]));
        providers
    }
}
