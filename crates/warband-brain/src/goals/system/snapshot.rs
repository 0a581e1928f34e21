//! Goals in a snapshot, and how they find their definitions again.

use serde::{Deserialize, Serialize};
use warband_core::{Entity, Name, Slot, Tick};
use warband_goap::{FactId, Outcome};
use warband_objects::{ClaimKey, Claims};
use warband_world::{Commit, Renumbering, System, SystemId, decode, encode};

use super::goals::Goals;
use crate::goals::deciding::{GoalOutbox, PlanRequestQueue, SavedSearches};
use crate::goals::definitions::{GoalDefs, GoalId};
use crate::goals::state::{GoalAgenda, GoalVerdict, PlanReview, Pursuit, PursuitStage, ReviewStage, SharedPlans, Task};

#[derive(Serialize, Deserialize)]
struct SavedGoals<A> {
    fingerprint: u64,
    goals: Vec<Name>,
    facts: Vec<Name>,
    agendas: Vec<(Slot, A)>,
    verdicts: Vec<GoalVerdict>,
    queue: PlanRequestQueue,
    searches: SavedSearches,
}

/// What layout 2 holds after a [`SavedGoals`], which is all of layout 1.
#[derive(Default, Serialize, Deserialize)]
struct SavedAdditions {
    /// What each goal claimed.
    claims: Vec<Vec<ClaimKey>>,
    /// For each pursuit of each agenda, the fields that it does not save itself.
    pursuits: Vec<(Option<Tick>, PlanReview)>,
    /// The outcome of each cached request.
    outcomes: Vec<Outcome>,
    /// For each unreachable task of each agenda, its target and item.
    unreachable: Vec<[Entity; 2]>,
}

/// More than an agent can have, at one pursuit and one rival for each channel and depth.
const MAX_PURSUITS: usize = 8192;

/// Fits saved agendas to the specs in force.
struct AgendaRestorer<'a> {
    defs: &'a GoalDefs,
    renumbering: &'a Renumbering,
    /// By saved number, the name and the new number.
    goals: Vec<(Name, Option<GoalId>)>,
    facts: Vec<Option<FactId>>,
    /// What each goal claimed, by saved number.
    claims: Vec<Vec<ClaimKey>>,
    /// Whether facts, steps and domains are as they were, so that plans and searches can go on.
    is_same: bool,
    plans: &'a mut SharedPlans,
    out: GoalOutbox,
}

impl Goals {
    /// Restores what [`System::save`](warband_world::System::save) wrote.
    pub fn restore(
        &mut self,
        bytes: &[u8],
        renumbering: &Renumbering,
        claims: &mut Claims,
        commit: &mut Commit<'_>,
    ) -> Result<(), String> {
        let (mut saved, additions) = decode::<(SavedGoals<GoalAgenda>, SavedAdditions)>(bytes)?;
        let pursuits = saved.agendas.iter_mut().flat_map(|(_, agenda)| &mut agenda.pursuits);
        for (pursuit, (finishing_since, review)) in pursuits.zip(additions.pursuits) {
            pursuit.finishing_since = finishing_since;
            pursuit.review = review;
        }
        let subjects = saved.agendas.iter_mut().flat_map(|(_, agenda)| agenda.unreachable.subjects_mut());
        subjects.zip(additions.unreachable).for_each(|(subject, saved)| *subject = saved);
        let defs = self.defs.clone();
        let facts: hashbrown::HashMap<_, _> = defs.facts.iter().map(|fact| fact.name).zip((0..).map(FactId)).collect();
        let mut plans = SharedPlans::default();
        let mut restorer = AgendaRestorer {
            defs: &defs,
            renumbering,
            goals: saved.goals.iter().map(|&name| (name, defs.goal_ids.get(&name).copied())).collect(),
            facts: saved.facts.iter().map(|name| facts.get(name).copied()).collect(),
            claims: additions.claims,
            is_same: saved.fingerprint == defs.fingerprint,
            plans: &mut plans,
            out: GoalOutbox { verdicts: saved.verdicts, ..GoalOutbox::default() },
        };
        if restorer.is_same {
            self.searches.restore(&defs, saved.searches, additions.outcomes)?;
        }
        let shortened = defs.goals.iter().filter(|goal| {
            renumbering.former_time(goal.name, "retry").is_some_and(|former| former > goal.retry.into())
        });
        let shortened_retry = shortened.map(|goal| goal.retry).min();
        for (slot, mut agenda) in saved.agendas {
            let agent = commit.entities.roster().entities().get(slot.index()).and_then(|agent| agent.some());
            if agenda.pursuits.len() > MAX_PURSUITS {
                return Err("an agent has more pursuits than channels".to_owned());
            }
            if agenda.pursuits.iter().enumerate().any(|(index, pursuit)| agenda.find(pursuit.task.key) != Some(index)) {
                return Err("an agent pursues one task twice".to_owned());
            }
            restorer.agenda(agent.ok_or("an agenda is nobody's")?, commit.entities.kind_id(slot), &mut agenda);
            retime(&mut agenda, &defs, shortened_retry, commit.now);
            *self.agendas.get_or_insert(slot) = agenda;
            self.release_claims(slot, claims, commit);
        }
        self.send(&mut restorer.out, commit);
        *self.plans = plans;
        self.queue = saved.queue;
        Ok(())
    }
}

/// Cuts short the waits that the specs have shortened. A failed step does not know which goal it was for, so each
/// follows the least `retry` that has been shortened.
fn retime(agenda: &mut GoalAgenda, defs: &GoalDefs, shortened_retry: Option<Tick>, now: Tick) {
    agenda.unreachable.retime(defs);
    if let Some(retry) = shortened_retry {
        agenda.failed_steps.retime(retry, now);
    }
    for pursuit in &mut *agenda.pursuits {
        let until = now.saturating_add(defs.goal(pursuit.task.goal).grace);
        pursuit.pending.iter_mut().for_each(|pending| pending.until = pending.until.min(until));
    }
}

impl AgendaRestorer<'_> {
    fn agenda(&mut self, agent: Entity, kind: warband_world::KindId, agenda: &mut GoalAgenda) {
        agenda.imposed_tasks.retain_mut(|imposed| {
            imposed
                .ticket
                .iter_mut()
                .for_each(|t| t.channel = self.renumbering.channel(t.channel).unwrap_or(t.channel));
            let name = self.name(imposed.task.goal);
            self.task(&mut imposed.task) || {
                self.out.report_verdict(agent, imposed, name, Err("its goal is no longer in the specs"));
                false
            }
        });
        agenda.pursuits.retain(|pursuit| {
            let name = self.name(pursuit.task.goal);
            let context = pursuit.task.context;
            let is_its_own = |goal| self.defs.kind(kind).goals.contains(&goal);
            let claimed = self.claims.get(pursuit.task.goal.0 as usize).map_or(&[][..], Vec::as_slice);
            let is_kept = self.task(&mut pursuit.task)
                && (pursuit.task.is_imposed || is_its_own(pursuit.task.goal))
                && self.defs.goal(pursuit.task.goal).claims.keys() == claimed;
            if !is_kept || !self.pursuit(pursuit) {
                self.out.notify(agent, "plan_dropped", name, context);
                self.out.requests.push(warband_world::Request::Wake(agent));
            }
            is_kept
        });
        for index in 0..agenda.pursuits.len() {
            let has_holder = agenda.on(agenda.pursuits[index].task.channel, false).is_some();
            agenda.pursuits[index].is_rival &= has_holder;
        }
        agenda.unreachable.renumber(|goal| self.goal(goal));
        agenda.failed_steps.renumber(self.renumbering);
        agenda.exhaustion.retain_mut(|tired| self.goal(tired.goal).map(|goal| tired.goal = goal).is_some());
    }

    /// Gives whether the task's goal is still there, on the same channel.
    fn task(&self, task: &mut Task) -> bool {
        let Some((goal, channel)) = self.goal(task.goal).zip(self.renumbering.channel(task.channel)) else {
            return false;
        };
        task.goal = goal;
        task.channel = channel;
        if !task.is_imposed || task.priority == 0.0 {
            task.priority = self.defs.goal(goal).step_priority;
        }
        (channel.depth > 0 || channel == self.defs.goal(goal).channel)
            && task.priority.is_finite()
            && task.priority >= 0.0
    }

    /// Gives false if it had a plan that cannot be kept.
    fn pursuit(&mut self, pursuit: &mut Pursuit) -> bool {
        let defs = self.defs;
        let template = |step| self.renumbering.template(step);
        let fact = |(id, _): &mut (FactId, i64)| {
            self.facts.get(id.0 as usize).and_then(|new| new.map(|new| *id = new)).is_some()
        };
        if !self.is_same {
            pursuit.review.stage = ReviewStage::Idle;
            pursuit.review.forecast = 0;
        }
        pursuit.before.retain_mut(fact);
        pursuit.plan_only_facts.retain_mut(fact);
        pursuit.running = pursuit.running.and_then(template);
        pursuit.pending.retain_mut(|pending| {
            pending.facts.retain(fact);
            template(pending.step).map(|step| pending.step = step).is_some()
        });
        let Some(plan) = pursuit.plan.take() else {
            let is_kept =
                matches!(pursuit.stage, PursuitStage::Fallback | PursuitStage::Queued | PursuitStage::Dequeued)
                    || self.is_same && pursuit.stage == PursuitStage::Searching;
            if !is_kept {
                pursuit.start_over();
            }
            return true;
        };
        let steps: Vec<_> = plan.steps.iter().filter_map(|&step| template(step)).collect();
        let is_whole = steps.len() == plan.steps.len() && pursuit.at as usize <= steps.len();
        if is_whole {
            pursuit.plan = Some(self.plans.get(defs, pursuit.task.goal, steps.into_iter()));
        } else {
            pursuit.start_over();
        }
        is_whole
    }

    fn goal(&self, saved: GoalId) -> Option<GoalId> {
        self.goals.get(saved.0 as usize)?.1
    }

    fn name(&self, saved: GoalId) -> Name {
        self.goals.get(saved.0 as usize).map_or(Name::NONE, |goal| goal.0)
    }
}

impl System for Goals {
    fn id(&self) -> SystemId {
        SystemId::Goals
    }

    fn save(&self) -> Vec<u8> {
        let additions = SavedAdditions {
            claims: self.defs.goals.iter().map(|goal| goal.claims.keys()).collect(),
            pursuits: self.agendas.iter().flat_map(|(_, agenda)| unsaved_fields(agenda)).collect(),
            outcomes: self.searches.cached_outcomes(),
            unreachable: self.agendas.iter().flat_map(|(_, agenda)| agenda.unreachable.subjects()).collect(),
        };
        let goals = SavedGoals {
            fingerprint: self.defs.fingerprint,
            goals: self.defs.goals.iter().map(|goal| goal.name).collect(),
            facts: self.defs.facts.iter().map(|fact| fact.name).collect(),
            agendas: self.agendas.iter().collect(),
            verdicts: self.verdicts.clone(),
            queue: self.queue.clone(),
            searches: self.searches.save(),
        };
        encode(&(goals, additions))
    }

    fn layout(&self) -> u32 {
        2
    }

    fn upgrade(&self, layout: u32, saved: &[u8]) -> Result<Vec<u8>, String> {
        match layout {
            1 => Ok([saved, &encode(&SavedAdditions::default())].concat()),
            _ => Err(format!("there never was a layout {layout}")),
        }
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        self.agendas
            .get(slot)
            .map(|agenda| encode(&(agenda, unsaved_fields(agenda).collect::<Vec<_>>())))
            .unwrap_or_default()
    }
}

fn unsaved_fields(agenda: &GoalAgenda) -> impl Iterator<Item = (Option<Tick>, PlanReview)> {
    agenda.pursuits.iter().map(|pursuit| (pursuit.finishing_since, pursuit.review))
}
