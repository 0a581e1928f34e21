//! Says why there is no plan.

use hashbrown::HashSet;

use crate::domain::CompiledDomain;
use crate::reach::Reachability;
use crate::{ActionId, Budget, Domain, FactBound, Goal, Outcome, Planner, Request};

/// Why a goal is unreachable: a chain from one of its conditions down to the root cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// Conditions that cannot be reached, from the goal's own down, each with an action that would provide it.
    /// That action needs the next condition, and the last needs `root`.
    pub chain: Vec<Link>,
    /// The conditions at the end of the chain: one, unless the cause is [`Cause::Conflict`].
    pub root: Vec<FactBound>,
    /// What is wrong with them.
    pub cause: Cause,
}

/// A condition that cannot be reached, because the action that would provide it cannot be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link {
    /// What is needed.
    pub condition: FactBound,
    /// What would provide it. Any other provider is out of reach too.
    pub action: ActionId,
}

/// The root cause of an unreachable goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// No action provides the condition.
    NothingProvides,
    /// This action would provide it, but the request switched it off.
    SwitchedOff(ActionId),
    /// Whatever provides it needs something further up the chain first.
    Circular,
    /// Actions work towards it, but no sequence of them gets there: something runs out, or steps overshoot.
    Exhausted,
    /// The conditions never hold together.
    Conflict,
}

impl Explanation {
    /// The explanation in words, a line for each link.
    pub fn describe(&self, domain: &Domain) -> Vec<String> {
        let root = self.root.iter().map(|bound| format!("`{}`", domain.describe(bound))).collect::<Vec<_>>();
        let root = root.join(" and ");
        let mut lines = Vec::new();
        for (place, link) in self.chain.iter().enumerate() {
            let condition = domain.describe(&link.condition);
            let action = domain.action_name(link.action);
            let next = self.chain.get(place + 1).map(|next| format!("`{}`", domain.describe(&next.condition)));
            lines.push(format!("`{condition}` comes from `{action}`, which needs {}", next.as_ref().unwrap_or(&root)));
        }
        lines.push(match self.cause {
            Cause::NothingProvides => format!("nothing provides {root}"),
            Cause::SwitchedOff(action) => {
                format!("{root} comes from `{}`, which is switched off", domain.action_name(action))
            }
            Cause::Circular => format!("whatever provides {root} depends on it in a circle"),
            Cause::Exhausted => {
                format!("no sequence of actions reaches {root}: something runs out, or steps overshoot")
            }
            Cause::Conflict => format!("{root} never hold together"),
        });
        lines
    }
}

impl Domain {
    /// Why the request has no plan, or `None` if it has one or its budget does not suffice to tell.
    ///
    /// Where a missing fact is the cause, this needs no search. Otherwise it searches for the whole goal, and then
    /// for parts of it, which share one more such budget.
    pub fn explain(&self, request: &Request) -> Option<Explanation> {
        let mut reach = Reachability::default();
        let offered: Vec<u32> = self.actions().map(|action| action.0).filter(|&action| request.is_on(action)).collect();
        reach.find(&self.0, request, &offered);
        if let Some(&missing) = request.goal.0.iter().find(|bound| !reach.admits(&self.0, request, bound)) {
            return Some(trace_missing(&self.0, request, &reach, missing));
        }
        let mut planner = Planner::new(self);
        (planner.plan(request) == Outcome::Unreachable)
            .then(|| ConflictSearch { domain: self, request, planner, work: request.budget.work }.trace_conflict())
    }
}

/// The actions that work towards a condition from the start, switched off or not.
fn providers<'a>(
    model: &'a CompiledDomain,
    request: &Request,
    bound: &FactBound,
) -> impl Iterator<Item = u32> + Clone + use<'a> {
    let mut atoms = model.atoms.of(model, bound);
    let atom = if model.fact(bound.fact).get(&request.start) < bound.min { atoms.next() } else { atoms.next_back() };
    atom.into_iter().flat_map(|atom| model.atoms.achievers[atom].iter().copied())
}

/// Walks back from a condition out of reach, breadth first, to the nearest one that has no provider left to try.
fn trace_missing(model: &CompiledDomain, request: &Request, reach: &Reachability, missing: FactBound) -> Explanation {
    let mut found: Vec<(FactBound, Option<(usize, ActionId)>)> = vec![(missing, None)];
    let mut seen = HashSet::<FactBound>::from_iter([missing]);
    let mut place = 0;
    let cause = loop {
        let all = providers(model, request, &found[place].0);
        let mut blocked = all.clone().filter(|&a| request.is_on(a) && !reach.can_take[a as usize]).peekable();
        if blocked.peek().is_none() {
            let otherwise = if all.clone().next().is_some() { Cause::Exhausted } else { Cause::NothingProvides };
            break all.clone().find(|&a| !request.is_on(a)).map_or(otherwise, |a| Cause::SwitchedOff(ActionId(a)));
        }
        for action in blocked {
            let lacking = model.preconditions[action].iter().filter(|bound| !reach.admits(model, request, bound));
            found.extend(lacking.filter(|&&b| seen.insert(b)).map(|&bound| (bound, Some((place, ActionId(action))))));
        }
        if place + 1 == found.len() {
            break Cause::Circular;
        }
        place += 1;
    };
    let parents = std::iter::successors(found[place].1, |&(parent, _)| found[parent].1);
    let mut chain: Vec<Link> = parents.map(|(parent, action)| Link { condition: found[parent].0, action }).collect();
    chain.reverse();
    Explanation { chain, root: vec![found[place].0], cause }
}

/// Finds the cause of a failure that relaxed reachability misses, by searching for parts of the goal.
struct ConflictSearch<'a> {
    domain: &'a Domain,
    request: &'a Request,
    planner: Planner,
    work: u64,
}

impl ConflictSearch<'_> {
    fn trace_conflict(mut self) -> Explanation {
        let model = &*self.domain.0;
        let request = self.request;
        let mut chain = Vec::<Link>::new();
        let mut root = self.minimal_conflict(&request.goal.0);
        while let [condition] = root[..] {
            let offered: Vec<u32> = providers(model, request, &condition).filter(|&a| request.is_on(a)).collect();
            let all_blocked = offered.iter().all(|&action| self.is_unreachable(&model.preconditions[action]));
            let Some(&action) = offered.first().filter(|_| all_blocked) else { break };
            if chain.iter().any(|link| link.condition == condition) {
                return Explanation { chain, root, cause: Cause::Circular };
            }
            chain.push(Link { condition, action: ActionId(action) });
            root = self.minimal_conflict(&model.preconditions[action]);
        }
        let cause = match root[..] {
            [only] if providers(model, request, &only).next().is_none() => Cause::NothingProvides,
            [_] => Cause::Exhausted,
            _ => Cause::Conflict,
        };
        Explanation { chain, root, cause }
    }

    /// Shrinks a set of conditions that are unreachable together to a minimal subset that is still unreachable.
    fn minimal_conflict(&mut self, conditions: &[FactBound]) -> Vec<FactBound> {
        let mut kept = conditions.to_vec();
        for place in (0..kept.len()).rev() {
            let dropped = kept.remove(place);
            if !self.is_unreachable(&kept) {
                kept.insert(place, dropped);
            }
        }
        kept
    }

    fn is_unreachable(&mut self, conditions: &[FactBound]) -> bool {
        let budget = Budget { work: self.work / 2, ..self.request.budget };
        let part = Request { goal: Goal(conditions.into()), budget, ..self.request.clone() }.with_factor(f64::MAX);
        let outcome = self.planner.plan(&part);
        self.work = self.work.saturating_sub(self.planner.work());
        outcome == Outcome::Unreachable
    }
}
