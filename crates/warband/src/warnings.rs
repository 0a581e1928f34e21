//! Finds definitions that are valid but are surely mistakes.

use std::collections::{BTreeMap, BTreeSet};

use warband_core::{Name, Problem, Step, host};
use warband_expr::World;
use warband_utility::{FactorRange, TemplateId};
use warband_world::{Kind, Rules};

use crate::compile::{ActionDef, SpecsDef};
use crate::{Config, Specs};

/// An action is compared with at most this many rivals for each input, which keeps the work linear in the number of actions.
const SHORTLIST: usize = 32;

impl<W: World + ?Sized, C> Specs<W, C> {
    /// What is sound but cannot be meant: actions that can never win, and conditions of a brain's goals that no action
    /// it could be offered works towards.
    pub fn warnings(&self) -> Vec<Problem> {
        host::isolated(self.compiled(&Config::default()).levels, || self.find_warnings())
    }

    fn find_warnings(&self) -> Vec<Problem> {
        let compiled = self.compiled(&Config::default());
        let specs = self.definitions();
        let rules = &*compiled.rules;
        let barred = ever_barred(specs, rules);
        let bounds_of = |(id, (name, def))| ScoreBounds::new(TemplateId(id), name, def, rules, &barred);
        let all_bounds: Vec<_> =
            (0..).zip(specs.actions.iter().map(|(name, def)| (name.as_str(), def))).map(bounds_of).collect();
        let mut problems: Vec<_> = all_bounds.iter().filter_map(ScoreBounds::veto).collect();
        for kind in &rules.kinds {
            if let Some(brain) = specs.brains.get(&kind.name) {
                problems.extend(outscored(kind, brain.near_best, &all_bounds, rules));
            }
        }
        problems.extend(compiled.systems.goals.beyond_reach(rules));
        problems
    }
}

/// The actions that kit or an order can take out of the contest.
fn ever_barred(specs: &SpecsDef, rules: &Rules) -> BTreeSet<TemplateId> {
    let blocked = specs.kit.values().flat_map(|entry| entry.blocks.iter());
    let names = blocked.chain(specs.orders.values().flat_map(|order| order.forbid.iter()));
    names.filter_map(|name| rules.group(Name::new(name))).flatten().copied().collect()
}

fn outscored(kind: &Kind, near_best: f32, all_bounds: &[ScoreBounds<'_>], rules: &Rules) -> Vec<Problem> {
    let own =
        kind.actions.iter().filter(|&&id| !rules.action(id).step_only).filter_map(|id| all_bounds.get(id.index()));
    let own: Vec<_> = own.filter(|bounds_of| bounds_of.veto().is_none()).enumerate().collect();
    let shortlists = shortlists(&own);
    let find = |&(place, action): &(usize, &ScoreBounds<'_>)| {
        let inputs = action.bounds.iter().map(|bound| Some(bound.input.index())).chain([None]);
        let rivals = inputs.filter_map(|input| shortlists.get(&(action.def.channel.as_str(), input))).flatten();
        let betters = rivals.filter(|(rival_place, rival)| {
            let wins_ties = *rival_place < place && near_best == 0.0;
            let beats = |(least, most): (f32, f32)| least * (1.0 - near_best) > most || (wins_ties && least >= most);
            *rival_place != place && rival.against(action).is_some_and(beats)
        });
        let (_, rival) = betters.min_by_key(|(place, _)| place)?;
        let message = format!("`{}` can never beat `{}` in the brain `{}`", action.name, rival.name, kind.name);
        let help = format!("it runs only while `{}` backs off from a failure or lacks an input", rival.name);
        Some(action.problem([], message).help(help))
    };
    // A step of plans has the plan's priority.
    own.iter().filter(|(_, action)| action.def.effects.is_empty()).filter_map(find).collect()
}

/// An action, and its place among its brain's.
type Placed<'a> = (usize, &'a ScoreBounds<'a>);

/// The steady actions of the highest priorities, by channel and by an input that can bring their score to 0. Such an
/// action can only be sure to beat one that reads that input too.
fn shortlists<'a>(own: &[Placed<'a>]) -> BTreeMap<(&'a str, Option<usize>), Vec<Placed<'a>>> {
    let mut steady: Vec<_> = own.iter().filter(|(_, rival)| rival.is_steady).collect();
    steady.sort_by(|a, b| b.1.priority.total_cmp(&a.1.priority));
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    for &(place, rival) in steady {
        let input = rival.bounds.iter().find(|bound| bound.least == 0.0).map(|bound| bound.input.index());
        let list = lists.entry((rival.def.channel.as_str(), input)).or_default();
        list.extend((list.len() < SHORTLIST).then_some((place, rival)));
    }
    lists
}

struct ScoreBounds<'a> {
    name: &'a str,
    def: &'a ActionDef,
    priority: f32,
    bounds: Vec<FactorRange>,
    /// Whether only a failure takes it out of the contest.
    is_steady: bool,
    /// Whether its fetchers use random numbers, so that the same definition may list other contexts for another action.
    is_random: bool,
}

impl<'a> ScoreBounds<'a> {
    fn new(id: TemplateId, name: &'a str, def: &'a ActionDef, rules: &Rules, barred: &BTreeSet<TemplateId>) -> Self {
        let is_steady = def.cooldown == 0.0 && def.claims.is_empty() && !barred.contains(&id);
        let is_random = format!("{:?}", def.contexts).contains("roll");
        let bounds = rules.templates.bounds(id, &rules.program);
        Self { name, def, priority: rules.templates.priority(id), bounds, is_steady, is_random }
    }

    fn veto(&self) -> Option<Problem> {
        let index = self.bounds.iter().find(|bound| bound.most == 0.0)?.consideration?;
        let message = format!("`{}` can never win: this consideration is always 0", self.name);
        Some(self.problem(["considerations".into(), (index as usize).into()], message))
    }

    /// Its least score and the other's greatest, without the factors that they share. `None` if the other can be a
    /// candidate when this is not.
    fn against(&self, other: &Self) -> Option<(f32, f32)> {
        let is_there = self.def.contexts.is_empty() || (self.def.contexts == other.def.contexts && !self.is_random);
        if !is_there || self.def.channel != other.def.channel {
            return None;
        }
        let (mut least, mut unshared) = (self.priority, other.bounds.iter().collect::<Vec<_>>());
        for bound in &self.bounds {
            match unshared.iter().position(|its| self.shares(bound, other, its)) {
                Some(place) => _ = unshared.remove(place),
                None => least *= bound.least,
            }
        }
        Some((least, unshared.iter().fold(other.priority, |most, bound| most * bound.most)))
    }

    fn shares(&self, bound: &FactorRange, other: &Self, its: &FactorRange) -> bool {
        let (Some(mine), Some(theirs)) = (bound.consideration, its.consideration) else { return false };
        bound.input == its.input
            && !(self.def.compensate || other.def.compensate)
            && *self.def.considerations[mine as usize] == *other.def.considerations[theirs as usize]
    }

    fn problem<const N: usize>(&self, rest: [Step; N], message: String) -> Problem {
        let path = ["actions".into(), self.name.into()].into_iter().chain(rest).collect();
        Problem { path, ..Problem::new(message) }
    }
}
