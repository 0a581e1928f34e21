//! The first order: what the goal needs, longest chain first, with as many workers and producers as pay for themselves.

use super::completion::OrderCompleter;
use super::dispatch::dispatch;
use super::relaxation::EarliestTimes;
use super::rules::{CompiledBuildRules, Counter, NEVER, ProductIndex};
use super::search::Incumbent;
use super::state::BuildState;
use super::task::BuildTask;

/// No further draft is begun after this much work.
const MAX_WORK: u64 = 100_000;
/// Up to this many more workers are tried while no draft reaches the goal, as when its buildings use them all up.
const MAX_BLIND_WORKERS: usize = 32;
/// How many products can overtake a step that waits.
const REACH: usize = 4;
/// How many steps ahead of need supply is placed.
const SUPPLY_LEAD: usize = 1;

struct OrderDrafter<'a> {
    task: &'a BuildTask,
    completer: &'a mut OrderCompleter,
    best: &'a mut Incumbent,
    eventual: Vec<i64>,
    /// For each product, how early it is wanted: the length of the longest chain from its start to the goal.
    /// That of workers is `NEVER`, which puts them before all else.
    urgency: Vec<i64>,
    /// The same for each but the first of a product. A second producer is wanted only in time for what it makes.
    later_urgency: Vec<i64>,
    /// Products that the goal can do without, each with how many of it the best draft has.
    extras: Vec<(ProductIndex, usize)>,
    /// When the best draft finishes. The order to repair is not one of the drafts.
    finish: i64,
    steps: Vec<ProductIndex>,
    state: BuildState,
    work: u64,
}

/// Offers the order to repair and a few new ones, and gives the work that it took.
pub(super) fn draft(
    task: &BuildTask,
    times: &EarliestTimes,
    completer: &mut OrderCompleter,
    best: &mut Incumbent,
) -> u64 {
    let rules = task.rules();
    let mut eventual = Vec::new();
    task.start.eventual_counters(rules, &mut eventual);
    let mut drafter = OrderDrafter {
        task,
        completer,
        best,
        eventual,
        urgency: Vec::new(),
        later_urgency: Vec::new(),
        extras: Vec::new(),
        finish: NEVER,
        steps: Vec::new(),
        state: BuildState::default(),
        work: 0,
    };
    drafter.offer_given();
    if drafter.find_needed() {
        drafter.rank_products(times);
        drafter.choose_extras();
    }
    drafter.work
}

impl OrderDrafter<'_> {
    fn complete(&mut self) -> bool {
        let is_complete = self.completer.complete(self.task, &self.eventual, &mut self.steps, SUPPLY_LEAD);
        self.work += self.completer.take_work();
        is_complete
    }

    fn run(&mut self, reach: usize, latest: i64) -> Option<i64> {
        let Self { task, state, steps, work, .. } = self;
        let finish = dispatch(task, &task.start, state, steps, reach, latest, work)?;
        self.best.offer(finish, &self.steps);
        Some(finish)
    }

    /// Offers the order to repair as it is, and with what it lacks.
    fn offer_given(&mut self) {
        self.steps.clone_from(&self.task.given);
        self.run(0, NEVER);
        if !self.steps.is_empty() && self.complete() {
            self.run(0, NEVER);
            self.run(REACH, NEVER);
        }
    }

    /// Puts the steps that the goal needs in `steps`, and offers them as they come.
    fn find_needed(&mut self) -> bool {
        let workers = self.task.rules().income.iter().filter(|source| source.is_first_choice);
        let workers = workers.filter_map(|source| self.completer.providers(source.worker?).first());
        self.extras = workers.map(|&worker| (worker, 0)).collect();
        let mut count = 0;
        while !self.complete_extras() {
            count = (count * 2).max(1);
            if self.extras.is_empty() || count > MAX_BLIND_WORKERS {
                return false;
            }
            self.extras.iter_mut().for_each(|extra| extra.1 = count);
        }
        self.run(0, NEVER);
        true
    }

    fn complete_extras(&mut self) -> bool {
        self.steps.clear();
        self.steps.extend(self.extras.iter().flat_map(|&(product, count)| std::iter::repeat_n(product, count)));
        self.complete()
    }

    /// Finds the urgency of each product, and adds the producers that several steps would share to the extras.
    fn rank_products(&mut self, times: &EarliestTimes) {
        let rules = self.task.rules();
        self.urgency = critical_paths(rules, times, &self.steps);
        for &(worker, _) in &self.extras {
            self.urgency[worker] = NEVER;
        }
        self.later_urgency.clone_from(&self.urgency);
        let mut users = vec![0; rules.counters()];
        for &product in &self.steps {
            let recipe = &rules.recipes[product];
            let taken =
                recipe.at_start.iter().filter(|&&(counter, change)| change < 0 && counter >= rules.first_product);
            for counter in taken.map(|change| change.0).chain(self.completer.soonest_maker(&recipe.needs)) {
                users[counter] += 1;
                let Some(&producer) = self.completer.providers(counter).first() else { continue };
                if users[counter] == 2 && self.extras.iter().all(|extra| extra.0 != producer) {
                    let path = rules.recipes[producer].duration() + self.urgency[product];
                    self.urgency[producer] = self.urgency[producer].max(path).min(NEVER - 1);
                    self.later_urgency[producer] = path.min(NEVER) - 1;
                    self.extras.push((producer, self.steps.iter().filter(|&&step| step == producer).count()));
                }
            }
        }
    }

    /// Changes the count of one extra at a time, by doubling strides, for as long as that helps.
    fn choose_extras(&mut self) {
        self.try_extras();
        for first_stride in [2_isize, 1, -1] {
            for extra in 0..self.extras.len() {
                let is_worker = self.urgency[self.extras[extra].0] == NEVER;
                let mut stride = if is_worker { first_stride } else { first_stride.signum() };
                // Another producer often pays only with more income.
                let more_workers: &[usize] = if is_worker || stride < 0 { &[0] } else { &[0, 2, 5] };
                while self.work < MAX_WORK && more_workers.iter().any(|&workers| self.try_count(extra, stride, workers))
                {
                    stride *= 2;
                }
            }
        }
    }

    fn try_count(&mut self, extra: usize, change: isize, more_workers: usize) -> bool {
        let Some(count) = self.extras[extra].1.checked_add_signed(change) else { return false };
        let before = self.extras.clone();
        self.extras[extra].1 = count;
        let workers = self.extras.iter_mut().filter(|extra| self.urgency[extra.0] == NEVER);
        workers.for_each(|worker| worker.1 += more_workers);
        let is_better = self.try_extras();
        if !is_better {
            self.extras = before;
        }
        is_better
    }

    /// Whether the draft with the present extras is the best so far.
    fn try_extras(&mut self) -> bool {
        if !self.complete_extras() {
            return false;
        }
        let mut urgency = self.urgency.clone();
        let rank =
            |&product: &ProductIndex| (-std::mem::replace(&mut urgency[product], self.later_urgency[product]), product);
        let mut ranked: Vec<_> = self.steps.iter().map(rank).collect();
        ranked.sort_by_key(|&(rank, _)| rank);
        self.steps = ranked.into_iter().map(|(_, product)| product).collect();
        let finish = if self.complete() { self.run(REACH, self.finish - 1) } else { None };
        self.finish = finish.unwrap_or(self.finish);
        finish.is_some()
    }
}

/// For each product, the time from the start of the first one to the goal, along the longest chain of prerequisites in
/// a complete order.
fn critical_paths(rules: &CompiledBuildRules, times: &EarliestTimes, order: &[ProductIndex]) -> Vec<i64> {
    let mut paths: Vec<i64> = rules.recipes.iter().map(|recipe| recipe.duration()).collect();
    // For each counter, the longest path of a later step that cannot start until the counter is raised.
    let mut awaited = vec![0; rules.counters()];
    for &product in order.iter().rev() {
        let recipe = &rules.recipes[product];
        let raised = recipe.net.iter().filter(|change| change.1 > 0);
        let path = recipe.duration() + raised.map(|change| awaited[change.0]).max().unwrap_or(0);
        paths[product] = path.min(NEVER - 1);
        let lacks = |&(counter, least): &(Counter, i64)| times.lacks(rules, counter, least);
        let makers = recipe.needs.makers.iter().map(|&maker| (maker, 1));
        let has_maker = !makers.clone().all(|maker| lacks(&maker));
        for (counter, _) in recipe.needs.amounts().filter(lacks).chain(makers.filter(|_| !has_maker)) {
            let places = rules.sources_of(counter).flat_map(|source| &source.places).map(|place| place.0);
            places.chain([counter]).for_each(|counter| awaited[counter] = awaited[counter].max(path));
        }
    }
    paths
}
