//! Checks a request, and turns it into a start and a goal in counters.

use warband_core::{Problem, Problems};

use super::compile::{check_size, convert_entries, convert_items};
use super::rules::{
    CompiledBuildRules, Counter, MAX_AMOUNT, MAX_COUNT, MAX_STEPS, PARTS, Prerequisites, ProductIndex, add_to,
    amount_of, parts_within, within,
};
use super::state::BuildState;
use super::{BuildRequest, BuildRules, BuildSpawner, BuildStart, BuildUnderway};
use crate::DefinitionError;
use crate::compile::checked;

/// The most entries in each list of a request, and the most spawners in a start.
const MAX_LISTED: usize = MAX_STEPS;

/// A checked request.
#[derive(Clone, Debug)]
pub(super) struct BuildTask {
    pub(super) rules: BuildRules,
    pub(super) start: BuildState,
    pub(super) goal: Prerequisites,
    /// The order to repair.
    pub(super) given: Vec<ProductIndex>,
}

impl BuildTask {
    pub(super) fn new(shared: &BuildRules, request: &BuildRequest) -> Result<Self, DefinitionError> {
        checked((), check_sizes(request))?;
        let rules = &*shared.0;
        let mut problems = Problems::default();
        let start = problems.at("start", |problems| rules.start_state(&request.start, problems));
        let mut eventual = Vec::new();
        start.eventual_counters(rules, &mut eventual);
        let wanted = convert_entries(&mut problems, "goal", &request.goal, |name, amount| {
            rules.check_steps(rules.amount(name, amount)?, &eventual)
        });
        let wanted = wanted.into_iter().filter(|&(_, amount)| amount > 0);
        let (price, counts) = wanted.partition(|&(counter, _)| counter < rules.resources);
        let given = convert_items(&mut problems, "order", &request.order, |name| rules.orderable_product(name));
        let goal = Prerequisites { price, counts, makers: Vec::new() };
        checked(Self { rules: shared.clone(), start, goal, given }, problems)
    }

    pub(super) fn rules(&self) -> &CompiledBuildRules {
        &self.rules.0
    }
}

impl BuildRules {
    /// Reports all that is wrong with a request, without searching.
    pub fn check(&self, request: &BuildRequest) -> Result<(), DefinitionError> {
        BuildTask::new(self, request).map(drop)
    }
}

fn check_sizes(request: &BuildRequest) -> Problems {
    let mut problems = Problems::default();
    check_size(&mut problems, "goal", request.goal.len(), MAX_LISTED);
    check_size(&mut problems, "order", request.order.len(), MAX_LISTED);
    problems.at("start", |problems| {
        check_size(problems, "stock", request.start.stock.len(), MAX_LISTED);
        check_size(problems, "has", request.start.has.len(), MAX_LISTED);
        check_size(problems, "underway", request.start.underway.len(), MAX_LISTED);
        check_size(problems, "spawners", request.start.spawners.len(), MAX_LISTED);
    });
    problems
}

impl CompiledBuildRules {
    /// Refuses a count in a goal that would alone take more steps than an order can have.
    fn check_steps(&self, (counter, wanted): (Counter, i64), eventual: &[i64]) -> Result<(Counter, i64), Problem> {
        let gain = self.providers[counter].iter().map(|&product| amount_of(&self.recipes[product].net, counter)).max();
        if counter >= self.resources
            && gain.is_some_and(|gain| (wanted - eventual[counter] - 1) / gain >= MAX_STEPS as i64)
        {
            return Err(Problem::new(format!(
                "this takes more than {MAX_STEPS} steps, which is the limit of an order"
            )));
        }
        Ok((counter, wanted))
    }

    fn start_state(&self, start: &BuildStart, problems: &mut Problems) -> BuildState {
        let mut counters = vec![0; self.counters()];
        convert_entries(problems, "stock", &start.stock, |name, amount| {
            let counter = self.resource_or_supply(name)?;
            let parts = parts_within(amount, 0.0, MAX_AMOUNT.into())?;
            if counter >= self.resources && parts % PARTS != 0 {
                return Err(Problem::new(format!("supply is a whole number, not {amount}")));
            }
            counters[counter] = if counter < self.resources { parts } else { parts / PARTS };
            Ok(())
        });
        convert_entries(problems, "has", &start.has, |name, count| {
            add_to(&mut counters, &self.recipes[self.lasting_product(name)?].when_owned, within(count, 0, MAX_COUNT)?);
            Ok(())
        });
        let mut state = BuildState::new(self, counters);
        convert_items(problems, "underway", &start.underway, |underway| self.add_underway(&mut state, underway));
        self.add_start_spawners(&mut state, &start.spawners, problems);
        self.income_rates(&state.counters, &mut state.rates);
        while state.next_event() == 0 {
            state.pass_events(self);
        }
        state
    }

    fn add_underway(&self, state: &mut BuildState, underway: &BuildUnderway) -> Result<(), Problem> {
        let name = &underway.product;
        let product = self.orderable_product(name)?;
        let recipe = &self.recipes[product];
        let mut maker = recipe.needs.free_maker(&state.counters).or(recipe.needs.makers.first().copied());
        if let Some(named) = &underway.maker {
            maker = Some(self.free(self.product(named)?)).filter(|maker| recipe.needs.makers.contains(maker));
            maker.ok_or_else(|| Problem::new(format!("`{named}` is not a maker that `{name}` keeps busy")))?;
        }
        let mut counters = state.counters.clone();
        for &(used, count) in &recipe.uses_up {
            add_to(&mut counters, &self.recipes[used].when_owned, count);
        }
        add_to(&mut counters, &recipe.at_start, 1);
        add_to(&mut counters, &recipe.needs.price, 1);
        add_to(&mut counters, &recipe.uses_spawned, 1);
        let overdrawn = (self.first_product..counters.len()).find(|&counter| counters[counter] < 0);
        if let Some(lacking) = overdrawn.or(maker.filter(|&maker| counters[maker] == 0)) {
            return Err(Problem::new(format!("`has` leaves no `{}` free for this", self.counter_name(lacking))));
        }
        state.counters = counters;
        state.set_underway(self, product, maker, underway.left.into());
        Ok(())
    }

    fn add_start_spawners(&self, state: &mut BuildState, listed: &[BuildSpawner], problems: &mut Problems) {
        let mut unlisted: Vec<i64> = self.spawns.iter().map(|rule| state.counters[self.owned(rule.spawner)]).collect();
        if unlisted.iter().sum::<i64>() > MAX_LISTED as i64 {
            return problems.report_at("has", Problem::new(format!("a start can have up to {MAX_LISTED} spawners")));
        }
        let mut spawners = convert_items(problems, "spawners", listed, |BuildSpawner { product, holds, next_in }| {
            let spawner = self.product(product)?;
            let rule = self.spawns.iter().position(|rule| rule.spawner == spawner);
            let rule = rule.ok_or_else(|| Problem::new(format!("`{product}` has no `spawns`")))?;
            if unlisted[rule] == 0 {
                return Err(Problem::new(format!("`has` leaves no other `{product}`")));
            }
            unlisted[rule] -= 1;
            Ok((rule, within(*holds, 0, self.spawns[rule].up_to as u32)?, i64::from(*next_in)))
        });
        for (rule, &count) in unlisted.iter().enumerate() {
            spawners.splice(0..0, (0..count).map(|_| (rule, self.spawns[rule].up_to, 0)));
        }
        for (rule, holds, next_in) in spawners {
            state.add_spawner(self, rule, holds, next_in);
        }
    }
}
