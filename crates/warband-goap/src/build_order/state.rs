//! A player's counters over time: the one place that says what waiting and starting a step do.

use super::rules::{CompiledBuildRules, Counter, NEVER, Prerequisites, ProductIndex, add_to, amount_of};

/// More of a resource than any order can spend. Stocks stop here, so that they cannot overflow.
const PLENTY: i64 = 1 << 62;

/// Something that will happen by itself.
#[derive(Clone, Copy, Debug)]
enum BuildEvent {
    /// A product is finished, and gives back its maker.
    Finish { product: u16, maker: Option<u16> },
    /// This spawner gains one.
    Spawn(u32),
}

#[derive(Clone, Copy, Debug)]
struct SpawnTimer {
    rule: usize,
    /// When it is full, or will be.
    full_at: i64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BuildState {
    pub(super) now: i64,
    /// When the last of the steps so far is finished.
    pub(super) last_finish: i64,
    pub(super) counters: Vec<i64>,
    /// The income of each resource.
    pub(super) rates: Vec<i64>,
    /// The soonest is last.
    events: Vec<(i64, BuildEvent)>,
    spawners: Vec<SpawnTimer>,
    /// The spawner of each spawned product that is free, oldest first.
    spawned: Vec<u32>,
}

impl BuildState {
    pub(super) fn new(rules: &CompiledBuildRules, counters: Vec<i64>) -> Self {
        let mut rates = vec![0; rules.resources];
        rules.income_rates(&counters, &mut rates);
        Self { counters, rates, ..Self::default() }
    }

    /// Becomes a copy of another state without allocating, and gives the work that it took.
    pub(super) fn copy_from(&mut self, other: &Self) -> u64 {
        self.now = other.now;
        self.last_finish = other.last_finish;
        self.counters.clone_from(&other.counters);
        self.rates.clone_from(&other.rates);
        self.events.clone_from(&other.events);
        self.spawners.clone_from(&other.spawners);
        self.spawned.clone_from(&other.spawned);
        3 + (self.counters.len() + self.spawned.len()) as u64 / 64 + self.events.len() as u64 / 8
    }

    /// When the next event happens.
    pub(super) fn next_event(&self) -> i64 {
        self.events.last().map_or(NEVER, |event| event.0)
    }

    /// When the needs are met if no event happens.
    #[inline]
    pub(super) fn ready_at(&self, needs: &Prerequisites) -> i64 {
        let lacks = |&(counter, least): &(Counter, i64)| self.counters[counter] < least;
        if needs.counts.iter().any(lacks) || needs.lacks_maker(&self.counters) {
            return NEVER;
        }
        needs.price.iter().fold(self.now, |time, &(resource, price)| time.max(self.affordable_at(resource, price)))
    }

    /// When there is so much of a resource at the present income.
    #[inline]
    pub(super) fn affordable_at(&self, resource: Counter, price: i64) -> i64 {
        match (price - self.counters[resource], self.rates[resource]) {
            (..=0, _) => self.now,
            (_, 0) => NEVER,
            (lacking, rate) => self.now + (lacking - 1) / rate + 1,
        }
    }

    /// The times at which events raise a counter, with the amounts, soonest first.
    pub(super) fn gains(&self, rules: &CompiledBuildRules, counter: Counter) -> impl Iterator<Item = (i64, i64)> {
        self.events.iter().rev().map(move |&(time, event)| match event {
            BuildEvent::Finish { product, maker } => {
                let made = amount_of(&rules.recipes[usize::from(product)].at_finish, counter);
                (time, made + i64::from(maker == Some(counter as u16)))
            }
            BuildEvent::Spawn(spawner) => (time, (self.spawned_by(rules, spawner) == counter).into()),
        })
    }

    /// Sets `counters` to what they are once every event has happened, income apart.
    pub(super) fn eventual_counters(&self, rules: &CompiledBuildRules, counters: &mut Vec<i64>) {
        counters.clone_from(&self.counters);
        for &(_, event) in &self.events {
            match event {
                BuildEvent::Finish { product, maker } => {
                    let recipe = &rules.recipes[usize::from(product)];
                    add_to(counters, &recipe.at_finish, 1);
                    maker.into_iter().for_each(|maker| counters[usize::from(maker)] += 1);
                    for rule in recipe.spawners.iter().map(|&rule| &rules.spawns[rule]) {
                        counters[rule.spawned] += rule.up_to;
                    }
                }
                BuildEvent::Spawn(spawner) => counters[self.spawned_by(rules, spawner)] += 1,
            }
        }
    }

    fn spawned_by(&self, rules: &CompiledBuildRules, spawner: u32) -> Counter {
        rules.spawns[self.spawners[spawner as usize].rule].spawned
    }

    /// Gathers income up to a time, which must not be after the next event.
    #[inline]
    pub(super) fn gather_until(&mut self, time: i64) {
        for (stock, rate) in self.counters.iter_mut().zip(&self.rates) {
            *stock = stock.saturating_add(rate.saturating_mul(time - self.now)).min(PLENTY);
        }
        self.now = time;
    }

    /// Moves on to the next time at which events happen. Returns false if there is none.
    pub(super) fn pass_events(&mut self, rules: &CompiledBuildRules) -> bool {
        let time = self.next_event();
        if time >= NEVER {
            return false;
        }
        self.gather_until(time);
        while let Some((_, event)) = self.events.pop_if(|event| event.0 == time) {
            match event {
                BuildEvent::Finish { product, maker } => self.finish(rules, product.into(), maker),
                BuildEvent::Spawn(spawner) => self.spawn(rules, spawner),
            }
        }
        true
    }

    fn finish(&mut self, rules: &CompiledBuildRules, product: ProductIndex, maker: Option<u16>) {
        let recipe = &rules.recipes[product];
        add_to(&mut self.counters, &recipe.at_finish, 1);
        if let Some(maker) = maker {
            self.counters[usize::from(maker)] += 1;
        }
        if recipe.finish_changes_income {
            rules.income_rates(&self.counters, &mut self.rates);
        }
        for &rule in &recipe.spawners {
            self.add_spawner(rules, rule, 0, rules.spawns[rule].first_after);
        }
    }

    fn spawn(&mut self, rules: &CompiledBuildRules, spawner: u32) {
        let spawned = self.spawned_by(rules, spawner);
        self.counters[spawned] += 1;
        self.spawned.push(spawner);
    }

    /// Adds a spawner that holds so many, and gains its next after so long.
    pub(super) fn add_spawner(&mut self, rules: &CompiledBuildRules, rule: usize, holds: i64, next_in: i64) {
        let spawner = self.spawners.len() as u32;
        self.spawners.push(SpawnTimer { rule, full_at: self.now });
        (0..holds).for_each(|_| self.spawn(rules, spawner));
        for coming in 0..rules.spawns[rule].up_to - holds {
            self.schedule_spawn(spawner, self.now + next_in + coming * rules.spawns[rule].every);
        }
    }

    fn schedule_spawn(&mut self, spawner: u32, time: i64) {
        self.spawners[spawner as usize].full_at = time;
        self.schedule(time, BuildEvent::Spawn(spawner));
    }

    /// Of spawns at one time, that of the oldest spawner happens first.
    #[inline]
    fn schedule(&mut self, time: i64, event: BuildEvent) {
        let key = |(time, event)| (time, if let BuildEvent::Spawn(spawner) = event { spawner } else { 0 });
        let mut place = self.events.len();
        self.events.push((time, event));
        while place > 0 && key(self.events[place - 1]) <= key((time, event)) {
            self.events[place] = self.events[place - 1];
            place -= 1;
        }
        self.events[place] = (time, event);
    }

    /// Waits until the needs are met. Returns false if they never are.
    pub(super) fn wait_for(&mut self, rules: &CompiledBuildRules, needs: &Prerequisites) -> bool {
        loop {
            let ready = self.ready_at(needs);
            if ready < self.next_event().min(NEVER) {
                self.gather_until(ready);
                return true;
            }
            if !self.pass_events(rules) {
                return false;
            }
        }
    }

    /// Starts a product whose needs are met.
    #[inline]
    pub(super) fn start(&mut self, rules: &CompiledBuildRules, product: ProductIndex) {
        let recipe = &rules.recipes[product];
        let maker = recipe.needs.free_maker(&self.counters);
        add_to(&mut self.counters, &recipe.at_start, 1);
        for &(counter, count) in &recipe.uses_spawned {
            (0..count).for_each(|_| self.replace_spawned(rules, counter));
        }
        let finish = self.now + recipe.duration();
        self.last_finish = self.last_finish.max(finish);
        self.set_underway(rules, product, maker, finish);
    }

    /// Takes the maker of a product whose other changes at the start have been made, and schedules its finish.
    #[inline]
    pub(super) fn set_underway(
        &mut self,
        rules: &CompiledBuildRules,
        product: ProductIndex,
        maker: Option<Counter>,
        finish: i64,
    ) {
        if let Some(maker) = maker {
            self.counters[maker] -= 1;
        }
        if rules.recipes[product].start_changes_income {
            rules.income_rates(&self.counters, &mut self.rates);
        }
        self.schedule(finish, BuildEvent::Finish { product: product as u16, maker: maker.map(|maker| maker as u16) });
    }

    /// Has the spawner of the oldest spawned product of a kind make another.
    fn replace_spawned(&mut self, rules: &CompiledBuildRules, counter: Counter) {
        let oldest = self.spawned.iter().position(|&spawner| self.spawned_by(rules, spawner) == counter);
        let spawner = self.spawned.remove(oldest.expect("each free spawned product has a spawner"));
        let SpawnTimer { rule, full_at } = self.spawners[spawner as usize];
        self.schedule_spawn(spawner, full_at.max(self.now) + rules.spawns[rule].every);
    }

    /// Waits for a product's needs and starts it. Returns false if they are never met.
    pub(super) fn take_step(&mut self, rules: &CompiledBuildRules, product: ProductIndex) -> bool {
        let is_ready = self.wait_for(rules, &rules.recipes[product].needs);
        if is_ready {
            self.start(rules, product);
        }
        is_ready
    }

    /// Waits until every step is finished and the goal holds, and gives that time.
    pub(super) fn finish_goal(&mut self, rules: &CompiledBuildRules, goal: &Prerequisites) -> Option<i64> {
        // With no more steps the counters only rise, so a goal that holds once holds from then on.
        let finish = self.wait_for(rules, goal).then(|| self.now.max(self.last_finish));
        finish.filter(|&finish| finish < NEVER)
    }
}
