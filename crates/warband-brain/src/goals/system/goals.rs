//! The system's state, and what it offers to the rest of the engine.

use std::sync::Arc;

use indexmap::IndexMap;
use warband_behavior::Tracker;
use warband_core::{Entity, Problem, Problems, Scratch, Slot, Value};
use warband_expr::Vocabulary;
use warband_utility::Curves;
use warband_world::{Commit, Offers, ReferenceScan, Rules, SystemInputs, WorldReader};

use crate::goals::deciding::{GoalOutbox, PlanRequestQueue, PlanSearches, PlanningStats};
use crate::goals::definitions::{GoalDef, GoalDefs, Planning};
use crate::goals::reading::{GoalInputs, GoalView, StepSources, declare_words};
use crate::goals::state::{Agendas, GoalVerdict, PursuitStage, SharedPlans};

/// The system that chooses each agent's goals, has plans made for them, and offers the next steps.
#[derive(Clone)]
pub struct Goals {
    pub(super) defs: Arc<GoalDefs>,
    pub(super) agendas: Agendas,
    pub(super) queue: PlanRequestQueue,
    pub(super) searches: PlanSearches,
    pub(super) verdicts: Vec<GoalVerdict>,
    pub(super) stats: PlanningStats,
    /// True only inside a tick.
    pub(super) is_unhurried: bool,
    pub(super) plans: Scratch<SharedPlans>,
}

impl Planning<'_> {
    /// Checks everything, and makes the system. `rules` has its kinds and actions already.
    pub fn compile(&self, rules: &mut Rules, curves: &Curves, problems: &mut Problems) -> Goals {
        let defs = self.check(rules, curves, problems);
        Goals {
            searches: PlanSearches::new(&defs, rules.config.planning.cache),
            defs: Arc::new(defs),
            agendas: Agendas::default(),
            queue: PlanRequestQueue::default(),
            verdicts: Vec::new(),
            stats: PlanningStats::default(),
            is_unhurried: false,
            plans: Scratch::default(),
        }
    }
}

impl Goals {
    /// Adds the inputs `goal.*`, one for each name that a goal gives its target, and the handler `pursue`.
    pub fn declare(goals: &IndexMap<String, GoalDef>, vocabulary: &mut Vocabulary, problems: &mut Problems) {
        declare_words(goals, vocabulary, problems);
    }

    #[inline]
    pub(super) fn inputs(&self) -> GoalInputs<'_> {
        GoalInputs { defs: &self.defs, agendas: &self.agendas }
    }

    /// A problem for each condition of a brain's goals that none of the actions it could be offered works towards.
    pub fn beyond_reach(&self, rules: &Rules) -> Vec<Problem> {
        self.defs.beyond_reach(rules)
    }

    /// What planning has cost.
    pub fn stats(&self) -> &PlanningStats {
        &self.stats
    }

    /// While this is set, the searches of the agents that deliberate run to their end, and all other searches wait.
    pub fn set_unhurried(&mut self, is_unhurried: bool) {
        self.is_unhurried = is_unhurried;
        if is_unhurried {
            self.verdicts.clear();
        }
    }

    pub(super) fn send(&mut self, out: &mut GoalOutbox, commit: &mut Commit<'_>) {
        commit.buffer.events.append(&mut out.events);
        commit.buffer.requests.append(&mut out.requests);
        self.verdicts.append(&mut out.verdicts);
    }

    /// Whether it has any work in a tick.
    pub fn is_active(&self) -> bool {
        !self.defs.goals.is_empty() || !self.verdicts.is_empty()
    }

    /// Has an agent that has a task about a despawned entity think, which ends the task.
    pub fn drop_references(&mut self, agent: Entity, scan: &mut ReferenceScan<'_>, commit: &mut Commit<'_>) {
        if self.agendas.of_mut(agent, commit.entities).is_some_and(|agenda| agenda.drop_references(scan)) {
            commit.wake(agent);
        }
    }

    /// Drops what it holds for an entity that is leaving.
    pub fn despawned(&mut self, slot: Slot) {
        self.agendas.remove(slot);
    }

    /// Frees its buffers.
    pub fn shed(&mut self) {
        self.queue.0.shrink_to_fit();
        self.searches.shed();
    }

    /// Offers the next step of each of an agent's plans.
    #[inline]
    pub fn offer(&self, slot: Slot, sources: &StepSources<'_>, reader: &WorldReader<'_>, offers: &mut Offers) {
        let Some(agenda) = self.agendas.get(slot) else { return };
        for pursuit in &agenda.pursuits {
            GoalView::new(self.inputs(), sources, reader, slot).offer(pursuit, &agenda.failed_steps, offers);
        }
    }

    /// The priority of a running step now, if its goal's `step_priority` is an expression.
    pub fn present_priority(
        &self,
        agent: Entity,
        tracker: &Tracker,
        sources: &StepSources<'_>,
        reader: &WorldReader<'_>,
    ) -> Option<f32> {
        let slot = reader.entities.slot(agent)?;
        let agenda = self.agendas.get(slot)?;
        let task = &agenda.pursuits[agenda.find(tracker.origin().key)?].task;
        (task.priority == 0.0).then(|| GoalView::new(self.inputs(), sources, reader, slot).step_priority(task))
    }

    /// Whether a step that is running, and was not offered this time, may go on.
    pub fn upholds(
        &self,
        agent: Entity,
        tracker: &Tracker,
        sources: &StepSources<'_>,
        reader: &WorldReader<'_>,
    ) -> bool {
        let Some(slot) = reader.entities.slot(agent) else { return false };
        let pursuit =
            self.agendas.get(slot).and_then(|agenda| Some(&agenda.pursuits[agenda.find(tracker.origin().key)?]));
        pursuit
            .is_some_and(|pursuit| pursuit.stage == PursuitStage::Ready && pursuit.step() == Some(tracker.template()))
            && GoalView::new(self.inputs(), sources, reader, slot).can_keep(tracker.template())
    }
}

impl SystemInputs for Goals {
    fn attribute(&self, index: u32, of: Entity, reader: &WorldReader<'_>) -> Value {
        self.inputs().attribute(index, of, reader)
    }

    fn input(&self, index: u32, args: &[Value], reader: &WorldReader<'_>) -> Value {
        self.inputs().input(index, args, reader)
    }
}
