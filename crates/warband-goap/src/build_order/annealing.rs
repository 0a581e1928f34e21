//! Improves an order by simulated annealing, in rounds that each start from the best order and cool to nothing.
//!
//! It sweeps along the order and tries changes at each place, so that the steps before that place are run only once.

use warband_core::Random;

use super::completion::OrderCompleter;
use super::dispatch::dispatch;
use super::relaxation::EarliestTimes;
use super::rules::{MAX_STEPS, ProductIndex};
use super::search::Incumbent;
use super::state::BuildState;
use super::task::BuildTask;

/// Tolerances count time in this many parts.
const TIME_PARTS: i64 = 1024;
/// The temperatures at which rounds start, in turn, as parts of the best finishing time.
const TEMPERATURES: [i64; 3] = [12, 3, 6];
/// The length of the first round. Each further one is twice as long, up to `MAX_DOUBLINGS` times.
const FIRST_TRIALS_FOR_EACH_STEP: i64 = 6;
const MAX_DOUBLINGS: u32 = 8;
const TRIALS_AT_EACH_PLACE: i64 = 2;
/// Supply that a trial lacks is placed up to this many steps ahead of need.
const MAX_SUPPLY_LEAD: usize = 3;
/// How many products can overtake a step that waits, in a trial that allows it.
const REACH: usize = 2;

/// The chance in percent that a trial allows overtaking.
const OVERTAKING: usize = 50;
/// The chance in percent that a change is followed by another, later in the order.
const FURTHER_CHANGE: usize = 30;
/// The chance in percent that a change brings a new step.
const NEW_STEP: usize = 35;
/// The chance in percent that a new step replaces an old one.
const REPLACEMENT: usize = 25;
/// The chance in percent that a new step is any provider of what is needed, and not the soonest.
const ANY_PROVIDER: usize = 15;
/// The chance in percent that a change with no new step removes one, and does not move one.
const REMOVAL: usize = 20;
/// The chance in percent that a move is by at most three places.
const NEAR_MOVE: usize = 45;

#[derive(Clone, Debug, Default)]
pub(super) struct Annealer {
    completer: OrderCompleter,
    order: Vec<ProductIndex>,
    /// When `order` finishes.
    finish: i64,
    /// How many steps of `order` the state `prefix` has started.
    place: usize,
    prefix: BuildState,
    prefix_eventual: Vec<i64>,
    /// The steps that are being tried after the prefix.
    trial: Vec<ProductIndex>,
    state: BuildState,
    round: u32,
    round_length: i64,
    trials_left: i64,
    /// A round begins by trying to do without each step. This many are still to be tried, last first.
    steps_to_trim: usize,
    draws: u64,
    work: u64,
}

impl Annealer {
    pub(super) fn new(completer: OrderCompleter) -> Self {
        Self { completer, ..Self::default() }
    }

    /// Tries one more order, and gives the work that it took. There must be a best order already.
    pub(super) fn step(&mut self, task: &BuildTask, times: &EarliestTimes, best: &mut Incumbent) -> u64 {
        if self.trials_left == 0 {
            self.begin_round(task, best);
        }
        if self.steps_to_trim > 0 {
            self.steps_to_trim -= 1;
            self.trial.clone_from(&self.order);
            self.trial.remove(self.steps_to_trim);
            self.run_trial(task, 0, self.finish, best);
        } else {
            self.try_change(task, times, best);
            self.trials_left -= 1;
            if self.trials_left % TRIALS_AT_EACH_PLACE == 0 {
                self.move_on(task);
            }
        }
        std::mem::take(&mut self.work) + self.completer.take_work() + 10
    }

    fn begin_round(&mut self, task: &BuildTask, best: &Incumbent) {
        self.order.clone_from(&best.order);
        self.finish = best.finish;
        self.steps_to_trim = self.order.len();
        self.round_length =
            (FIRST_TRIALS_FOR_EACH_STEP * (self.order.len() as i64 + 1)) << self.round.min(MAX_DOUBLINGS);
        self.trials_left = self.round_length;
        self.round = self.round.saturating_add(1);
        self.rewind(task);
    }

    fn rewind(&mut self, task: &BuildTask) {
        self.place = 0;
        self.work += 2 * self.prefix.copy_from(&task.start);
        self.prefix.eventual_counters(task.rules(), &mut self.prefix_eventual);
    }

    fn move_on(&mut self, task: &BuildTask) {
        if self.place + 1 >= self.order.len() {
            return self.rewind(task);
        }
        self.prefix.take_step(task.rules(), self.order[self.place]);
        self.prefix.eventual_counters(task.rules(), &mut self.prefix_eventual);
        self.place += 1;
        self.work += 10;
    }

    fn try_change(&mut self, task: &BuildTask, times: &EarliestTimes, best: &mut Incumbent) {
        self.trial.clear();
        self.trial.extend(&self.order[self.place..]);
        self.change_at(0, task, times, best);
        while self.chance(FURTHER_CHANGE) {
            let place = self.below(self.trial.len());
            self.change_at(place, task, times, best);
        }
        let lead = self.below(MAX_SUPPLY_LEAD + 1);
        let is_complete = self.completer.complete(task, &self.prefix_eventual, &mut self.trial, lead);
        if !is_complete || self.trial == self.order[self.place..] || self.place + self.trial.len() > MAX_STEPS {
            return;
        }
        let reach = if self.chance(OVERTAKING) { REACH } else { 0 };
        // A step is worth about a thousandth of the finishing time, which keeps useless ones from piling up.
        let added = (self.place + self.trial.len()) as i64 - self.order.len() as i64;
        let allowed = self.tolerance(best) - added * best.finish;
        self.run_trial(task, reach, self.finish + allowed.div_euclid(TIME_PARTS), best);
    }

    /// How much worse a trial may be. It is about exponentially distributed, around a temperature that falls to 0.
    fn tolerance(&mut self, best: &Incumbent) -> i64 {
        let hottest = best.finish * TEMPERATURES[self.round as usize % TEMPERATURES.len()];
        let temperature = hottest * self.trials_left / self.round_length;
        let sixteenths = (self.below(1 << 16) | 1 << 16).trailing_zeros() as usize * 16 + self.below(16);
        temperature * sixteenths as i64 / 16
    }

    /// Makes the trial the present order if it reaches the goal by `latest`.
    fn run_trial(&mut self, task: &BuildTask, reach: usize, latest: i64, best: &mut Incumbent) {
        if let Some(finish) =
            dispatch(task, &self.prefix, &mut self.state, &mut self.trial, reach, latest, &mut self.work)
        {
            self.finish = finish;
            self.order.truncate(self.place);
            self.order.extend(&self.trial);
            best.offer(finish, &self.order);
        }
    }

    /// Adds, replaces, removes or moves a step of the trial.
    fn change_at(&mut self, place: usize, task: &BuildTask, times: &EarliestTimes, best: &Incumbent) {
        if place >= self.trial.len() {
            return;
        }
        if self.chance(NEW_STEP) {
            match self.pick_provider(place, task).filter(|&product| times.finish(product) < best.finish) {
                Some(product) if self.chance(REPLACEMENT) => self.trial[place] = product,
                Some(product) => self.trial.insert(place, product),
                None => {}
            }
            return;
        }
        let Some(other) = self.pick_other_step(place).filter(|_| !self.chance(REMOVAL)) else {
            self.trial.remove(place);
            return;
        };
        match self.below(5) {
            0 | 1 => self.trial[place..=other].rotate_right(1),
            2 | 3 => self.trial[place..=other].rotate_left(1),
            _ => self.trial.swap(place, other),
        }
    }

    /// A later step of another product, often a near one.
    fn pick_other_step(&mut self, place: usize) -> Option<usize> {
        let later = self.trial.len() - place - 1;
        let span = if self.chance(NEAR_MOVE) { later.min(3) } else { later };
        let first = place + 1 + self.below(span);
        (first..self.trial.len()).find(|&other| self.trial[other] != self.trial[place])
    }

    /// A product that provides something which a step from `place` on takes: a maker, supply or income.
    fn pick_provider(&mut self, place: usize, task: &BuildTask) -> Option<ProductIndex> {
        let rules = task.rules();
        let step = place + self.below(self.trial.len() - place + usize::from(!task.goal.price.is_empty()));
        let needs = self.trial.get(step).map_or(&task.goal, |&product| &rules.recipes[product].needs);
        let taken = self.trial.get(step).map_or(&task.goal.price, |&product| &rules.recipes[product].at_start);
        let pick = self.below(taken.len() + needs.makers.len().min(1));
        let mut counter = match taken.get(pick) {
            Some(&(counter, _)) => counter,
            None => *needs.makers.get(self.below(needs.makers.len()))?,
        };
        let sources = rules.sources_of(counter).count() + self.completer.providers(counter).len().min(1);
        if let Some(source) = rules.sources_of(counter).nth(self.below(sources)) {
            let pick = self.below(source.places.len() + usize::from(source.worker.is_some()));
            counter = source.places.get(pick).map(|place| place.0).or(source.worker)?;
        }
        let providers = self.completer.providers(counter).len();
        let rank = if self.chance(ANY_PROVIDER) { self.below(providers) } else { 0 };
        self.completer.providers(counter).get(rank).copied()
    }

    /// A random number below `count`, or 0 if that is 0.
    fn below(&mut self, count: usize) -> usize {
        self.draws += 1;
        Random::new(0).with(self.draws).below(count as u32) as usize
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }
}
