//! Runs a list of products as priorities: while a step waits, a later one that would not delay it goes first.
//!
//! A small change to a list then keeps the producers busy, where a fixed order would stall behind each wait.

use super::rules::{CompiledBuildRules, Counter, NEVER, ProductIndex, amount_of};
use super::state::BuildState;
use super::task::BuildTask;

/// Runs `steps` on from `from`, with `state` as scratch, and leaves them in the order in which they started. Gives the
/// time at which that order reaches the goal, unless it is after `latest`.
///
/// A step can be overtaken by those of the next `reach` products. With a reach of 0 the steps keep their order.
pub(super) fn dispatch(
    task: &BuildTask,
    from: &BuildState,
    state: &mut BuildState,
    steps: &mut [ProductIndex],
    reach: usize,
    latest: i64,
    work: &mut u64,
) -> Option<i64> {
    let rules = task.rules();
    *work += state.copy_from(from) + 5;
    for place in 0..steps.len() {
        if !start_next(rules, state, &mut steps[place..], reach, work) || state.last_finish > latest {
            return None;
        }
    }
    let finish = state.finish_goal(rules, &task.goal).filter(|&finish| finish <= latest)?;
    // A step that overtook may have been held back at first, whereas in an order it starts as soon as it can.
    if reach > 0 { dispatch(task, from, state, steps, 0, latest, work) } else { Some(finish) }
}

/// Starts the first of `steps`, or one of the `reach` after it, which it moves to the front.
/// Returns false if none of them can ever start.
#[inline]
fn start_next(
    rules: &CompiledBuildRules,
    state: &mut BuildState,
    steps: &mut [ProductIndex],
    reach: usize,
    work: &mut u64,
) -> bool {
    loop {
        *work += 3;
        let next_event = state.next_event().min(NEVER);
        let mut start = state.ready_at(&rules.recipes[steps[0]].needs);
        if start > state.now
            && reach > 0
            && let Some((place, sooner)) = overtaker(rules, state, steps, reach, start.min(next_event), work)
        {
            steps[..=place].rotate_right(1);
            start = sooner;
        }
        if start < next_event {
            state.gather_until(start);
            state.start(rules, steps[0]);
            return true;
        }
        if !state.pass_events(rules) {
            return false;
        }
    }
}

/// The first later step that can start before `limit` and delays none of those that it passes, with its start.
fn overtaker(
    rules: &CompiledBuildRules,
    state: &BuildState,
    steps: &[ProductIndex],
    reach: usize,
    limit: i64,
    work: &mut u64,
) -> Option<(usize, i64)> {
    let is_new = |&place: &usize| place == 0 || steps[place] != steps[place - 1];
    for place in (1..steps.len()).filter(is_new).take(reach) {
        *work += 1;
        let start = state.ready_at(&rules.recipes[steps[place]].needs);
        if start < limit {
            *work += 6;
            if !(0..place).filter(is_new).any(|passed| delays(rules, state, steps[place], steps[passed])) {
                return Some((place, start));
            }
        }
    }
    None
}

/// Whether starting `first` is likely to make `waiting` start later.
fn delays(rules: &CompiledBuildRules, state: &BuildState, first: ProductIndex, waiting: ProductIndex) -> bool {
    let first = &rules.recipes[first];
    let needs = &rules.recipes[waiting].needs;
    let maker = first.needs.free_maker(&state.counters);
    let counts = needs.counts.iter().copied().chain(needs.makers.first().map(|&maker| (maker, 1)));
    // The start of `waiting` as things are, and if `first` takes its share.
    let [mut alone, mut behind] = [state.now; 2];
    for (counter, least) in counts {
        let taken = i64::from(maker == Some(counter)) - amount_of(&first.at_start, counter);
        alone = alone.max(counted_at(rules, state, counter, least));
        if alone >= NEVER {
            return false;
        }
        if taken > 0 {
            behind = behind.max(counted_at(rules, state, counter, least + taken));
        }
    }
    for &(resource, price) in &needs.price {
        alone = alone.max(state.affordable_at(resource, price));
        behind = behind.max(state.affordable_at(resource, price + amount_of(&first.needs.price, resource)));
    }
    behind > alone
}

/// When the events to come bring a counter up to `least`.
#[inline]
fn counted_at(rules: &CompiledBuildRules, state: &BuildState, counter: Counter, least: i64) -> i64 {
    let mut count = state.counters[counter];
    if count >= least {
        return state.now;
    }
    let enough = state.gains(rules, counter).find(|&(_, gain)| {
        count += gain;
        count >= least
    });
    enough.map_or(NEVER, |(time, _)| time)
}
