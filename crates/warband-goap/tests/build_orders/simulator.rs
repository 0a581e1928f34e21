//! A plain game that follows the manual: unit by unit and one unit of time after another. It shares no code with the
//! planner, and reads the definitions by name.

use std::collections::BTreeMap;

use warband_goap::build_order::*;

const MILLION: i64 = 1_000_000;

#[derive(Clone)]
struct Making<'a> {
    product: &'a str,
    maker: Option<&'a str>,
    finish: u32,
}

#[derive(Clone)]
struct Nest<'a> {
    product: &'a str,
    rule: &'a BuildSpawnDef,
    /// When each that it holds appeared.
    held: Vec<u32>,
    next: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct PlainGame<'a> {
    rules: &'a BuildRulesDef,
    pub(crate) now: u32,
    /// In millionths.
    stock: BTreeMap<&'a str, i64>,
    units: Vec<&'a str>,
    making: Vec<Making<'a>>,
    nests: Vec<Nest<'a>>,
    last_finish: u32,
}

fn each(counts: &BTreeMap<String, u32>) -> impl Iterator<Item = &str> {
    counts.iter().flat_map(|(name, &count)| std::iter::repeat_n(name.as_str(), count as usize))
}

fn get(amounts: &BTreeMap<String, u32>, name: &str) -> i64 {
    amounts.get(name).map_or(0, |&amount| amount.into())
}

impl<'a> PlainGame<'a> {
    pub(crate) fn new(rules: &'a BuildRulesDef, start: &'a BuildStart) -> Self {
        let stock = start.stock.iter().map(|(name, amount)| (name.as_str(), (amount * 1e6).round() as i64)).collect();
        let making = start.underway.iter().map(|underway| Making {
            product: &underway.product,
            maker: underway.maker.as_deref(),
            finish: underway.left,
        });
        let units = each(&start.has).collect();
        let mut game =
            Self { rules, now: 0, stock, units, making: making.collect(), nests: Vec::new(), last_finish: 0 };
        for (product, rule) in game.spawn_rules() {
            let listed: Vec<_> = start.spawners.iter().filter(|spawner| spawner.product == product).collect();
            let full = std::iter::repeat_n((rule.up_to, 0), game.amount(product) as usize - listed.len());
            for (holds, next_in) in full.chain(listed.iter().map(|spawner| (spawner.holds, spawner.next_in))) {
                let next = (holds < rule.up_to).then_some(next_in);
                game.nests.push(Nest { product, rule, held: vec![0; holds as usize], next });
            }
        }
        game
    }

    /// The game as a planner is told of it.
    pub(crate) fn observe(&self) -> BuildStart {
        let mut start = BuildStart::default();
        start.stock.extend(self.stock.iter().map(|(&name, &amount)| (name.to_owned(), amount as f64 / 1e6)));
        self.units.iter().for_each(|&unit| *start.has.entry(unit.to_owned()).or_default() += 1);
        start.underway.extend(self.making.iter().map(|making| BuildUnderway {
            product: making.product.to_owned(),
            left: making.finish - self.now,
            maker: making.maker.map(str::to_owned),
        }));
        start.spawners.extend(self.nests.iter().map(|nest| BuildSpawner {
            product: nest.product.to_owned(),
            holds: nest.held.len() as u32,
            next_in: nest.next.map_or(0, |next| next - self.now),
        }));
        start
    }

    fn spawn_rules(&self) -> Vec<(&'a str, &'a BuildSpawnDef)> {
        self.rules.products.iter().filter_map(|(name, def)| Some((name.as_str(), def.spawns.as_ref()?))).collect()
    }

    fn def(&self, product: &str) -> &'a BuildProductDef {
        &self.rules.products[product]
    }

    fn results(&self, product: &'a str) -> impl Iterator<Item = &'a str> {
        each(&self.def(product).provides).filter(|name| self.rules.products.contains_key(*name)).chain([product])
    }

    /// How much these units give of a kind of supply, or how many of them count as a product.
    fn given(&self, units: impl Iterator<Item = &'a str>, name: &str) -> i64 {
        let is_supply = self.rules.supply.iter().any(|supply| supply == name);
        let counts = |unit: &str| unit == name || self.def(unit).counts_as.iter().any(|class| class == name);
        units.map(|unit| if is_supply { get(&self.def(unit).provides, name) } else { counts(unit).into() }).sum()
    }

    fn held(&self, units: impl Iterator<Item = &'a str>, name: &str) -> i64 {
        units.map(|unit| get(&self.def(unit).cost, name)).sum()
    }

    /// The whole units of a resource, the free supply, or the number that count as a product.
    fn amount(&self, name: &str) -> i64 {
        let stock = self.stock.get(name).map_or(0, |stock| stock / MILLION);
        if self.rules.resources.iter().any(|resource| resource == name) {
            return stock;
        }
        let being_made = self.making.iter().map(|&Making { product, .. }| {
            let kept = self.given(each(&self.def(product).uses_up), name).min(self.given(self.results(product), name));
            kept - self.held(self.results(product), name)
        });
        let units = || self.units.iter().copied();
        stock + self.given(units(), name) - self.held(units(), name) + being_made.sum::<i64>()
    }

    fn free(&self, product: &str) -> i64 {
        let busy = |making: &Making| {
            get(&self.def(making.product).occupies, product) + i64::from(making.maker == Some(product))
        };
        let nests = self.nests.iter().filter(|nest| nest.rule.product == product);
        let all = self.units.iter().filter(|&&unit| unit == product).count()
            + nests.map(|nest| nest.held.len()).sum::<usize>();
        all as i64 - self.making.iter().map(busy).sum::<i64>()
    }

    pub(crate) fn tick(&mut self) {
        let mut employed: BTreeMap<&str, i64> = BTreeMap::new();
        for source in &self.rules.income {
            let places = source.at.iter().map(|(place, &each)| self.amount(place) * i64::from(each)).sum();
            let mut working = if source.at.is_empty() { 1 } else { places };
            if let Some(worker) = &source.worker {
                let idle = self.free(worker) - *employed.entry(worker).or_default();
                working = if source.at.is_empty() { idle } else { idle.min(places) };
                *employed.entry(worker).or_default() += working;
            }
            for (resource, rate) in &source.yields {
                *self.stock.entry(resource).or_default() += working * (rate * 1e6).round() as i64;
            }
        }
        self.now += 1;
        while let Some(done) = self.making.iter().position(|making| making.finish == self.now) {
            let product = self.making.remove(done).product;
            self.finish(product);
        }
        for nest in self.nests.iter_mut().filter(|nest| nest.next == Some(self.now)) {
            nest.held.push(self.now);
            nest.next = (nest.held.len() < nest.rule.up_to as usize).then_some(self.now + nest.rule.every);
        }
    }

    fn finish(&mut self, product: &'a str) {
        self.units.extend(self.results(product).collect::<Vec<_>>());
        for resource in &self.rules.resources {
            *self.stock.entry(resource).or_default() += get(&self.rules.products[product].provides, resource) * MILLION;
        }
        for (spawner, rule) in self.spawn_rules() {
            let next = Some(self.now + rule.first_after.unwrap_or(rule.every));
            for _ in self.given(each(&self.def(product).uses_up), spawner)..self.given(self.results(product), spawner) {
                self.nests.push(Nest { product: spawner, rule, held: Vec::new(), next });
            }
        }
    }

    /// Starts a product now if the rules allow it, and gives the step.
    pub(crate) fn try_start(&mut self, product: &str) -> Option<BuildStep> {
        let (product, def) = self.rules.products.get_key_value(product)?;
        let finish = self.now + def.time?;
        let taken = |name: &str| get(&def.occupies, name) + get(&def.uses_up, name);
        let has_supply = |supply: &String| {
            let more = self.held(self.results(product), supply) - self.held(each(&def.uses_up), supply);
            more <= 0 || more <= self.amount(supply)
        };
        let is_ready = self.rules.resources.iter().all(|name| self.amount(name) >= get(&def.cost, name))
            && def.requires.iter().all(|name| self.amount(name) > 0)
            && def.occupies.keys().chain(def.uses_up.keys()).all(|name| self.free(name) >= taken(name))
            && self.rules.supply.iter().all(has_supply);
        is_ready.then_some(())?;
        let stands_in = |name: &&String| self.def(name).counts_as.iter().any(|class| def.maker.contains(class));
        let makers: Vec<&String> = def.maker.iter().chain(self.rules.products.keys().filter(stands_in)).collect();
        let needs_maker = !makers.is_empty() && makers.iter().all(|maker| taken(maker) == 0);
        let maker = if needs_maker { Some(makers.iter().find(|maker| self.free(maker) > 0)?.as_str()) } else { None };
        for resource in &self.rules.resources {
            *self.stock.entry(resource).or_default() -= get(&def.cost, resource) * MILLION;
        }
        each(&def.uses_up).for_each(|used| self.remove(used));
        self.making.push(Making { product, maker, finish });
        self.last_finish = self.last_finish.max(finish);
        Some(BuildStep { product: product.clone(), maker: maker.map(str::to_owned), start: self.now, finish })
    }

    /// Takes one of a product away.
    pub(crate) fn remove(&mut self, product: &str) {
        let nests = self.nests.iter_mut().filter(|nest| nest.rule.product == product && !nest.held.is_empty());
        if let Some(nest) = nests.min_by_key(|nest| nest.held[0]) {
            nest.held.remove(0);
            nest.next.get_or_insert(self.now + nest.rule.every);
        } else {
            self.units.remove(self.units.iter().position(|&unit| unit == product).unwrap());
        }
    }

    /// Starts a product as soon as it can be, unless that is after `limit`.
    pub(crate) fn start_by(&mut self, product: &str, limit: u32) -> Option<BuildStep> {
        while self.now <= limit {
            if let Some(step) = self.try_start(product) {
                return Some(step);
            }
            self.tick();
        }
        None
    }

    /// When all that was started is finished and the goal holds, unless that is after `limit`.
    pub(crate) fn finish_by(mut self, goal: &BTreeMap<String, u32>, limit: u32) -> Option<u32> {
        let holds = |game: &Self| goal.iter().all(|(name, &least)| least == 0 || game.amount(name) >= least.into());
        while self.now <= limit && (self.now < self.last_finish || !holds(&self)) {
            self.tick();
        }
        (self.now <= limit).then_some(self.now)
    }
}

/// Checks that a search's order can be played, with every time and maker as it says.
#[track_caller]
pub(crate) fn assert_replays(rules: &BuildRulesDef, search: &BuildSearch, label: &str) {
    let order = search.order().unwrap_or_else(|| panic!("{label}: there is no order"));
    let mut game = PlainGame::new(rules, &search.request().start);
    for step in &order.steps {
        assert_eq!(game.start_by(&step.product, order.finish).as_ref(), Some(step), "{label}: {order:?}");
    }
    assert_eq!(game.finish_by(&search.request().goal, order.finish), Some(order.finish), "{label}: {order:?}");
}
