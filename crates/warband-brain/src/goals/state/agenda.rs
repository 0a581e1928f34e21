//! What one agent is pursuing, and what it is leaving alone. Lists that are mostly empty take eight bytes.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use warband_core::{BySlot, Entity, Slot, Tick};
use warband_utility::TemplateId;
use warband_world::{Channel, Entities, ReferenceScan};

use super::exhaustion::Exhaustion;
use super::failed_steps::FailedSteps;
use super::pursuit::Pursuit;
use super::task::{ImposedTask, Task};
use super::unreachable::UnreachableGoals;
use crate::goals::definitions::GoalId;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GoalAgenda {
    /// Each channel has at most one pursuit that holds it, and one rival.
    pub pursuits: SmallVec<[Pursuit; 1]>,
    pub imposed_tasks: ThinVec<ImposedTask>,
    pub unreachable: UnreachableGoals,
    pub failed_steps: FailedSteps,
    pub exhaustion: ThinVec<Exhaustion>,
}

/// The agenda of each agent that has ever had a task.
#[derive(Clone, Default)]
pub(crate) struct Agendas(BySlot<Option<Box<GoalAgenda>>>);

impl GoalAgenda {
    #[inline]
    pub(crate) fn find(&self, key: u64) -> Option<usize> {
        self.pursuits.iter().position(|pursuit| pursuit.task.key == key)
    }

    /// The index of the pursuit that holds a channel, or of its rival.
    #[inline]
    pub(crate) fn on(&self, channel: Channel, is_rival: bool) -> Option<usize> {
        self.pursuits.iter().position(|pursuit| pursuit.task.channel == channel && pursuit.is_rival == is_rival)
    }

    /// Whether a task was opened from inside this same step with the same context, so that taking the step would recurse.
    pub(crate) fn would_recurse(&self, task: &Task, step: TemplateId) -> bool {
        let mut outer = self.pursuits.iter().filter(|outer| outer.task.channel.depth < task.channel.depth);
        outer.any(|outer| outer.running == Some(step) && outer.task.context == task.context)
    }

    /// Ends a pursuit. Its rival, if it has one, takes its channel.
    pub(crate) fn remove(&mut self, index: usize) -> Task {
        let task = self.pursuits.remove(index).task;
        if let Some(rival) = self.on(task.channel, true) {
            self.pursuits[rival].is_rival = false;
        }
        self.pursuits.shrink_to_fit();
        task
    }

    /// Removes the imposed task with this key, with its pursuit and its record of being unreachable.
    pub(crate) fn end_imposed(&mut self, key: u64) -> Option<ImposedTask> {
        let imposed = self.imposed_tasks.remove(self.imposed_tasks.iter().position(|imposed| imposed.task.key == key)?);
        self.find(key).map(|index| self.remove(index));
        self.unreachable.remove(key);
        Some(imposed)
    }

    /// The ids that [`drop_references`](Self::drop_references) goes through.
    pub(crate) fn references(&self) -> impl Iterator<Item = Entity> {
        let tasks = self.pursuits.iter().map(|it| &it.task).chain(self.imposed_tasks.iter().map(|it| &it.task));
        let contexts = tasks.map(|task| &task.context).chain(self.failed_steps.contexts());
        contexts.map(|it| [it.target, it.item]).chain(self.unreachable.subjects()).flatten()
    }

    /// Marks the tasks that are about despawned entities, which end when the agent next thinks. Gives whether there are any.
    pub(crate) fn drop_references(&mut self, scan: &mut ReferenceScan<'_>) -> bool {
        self.failed_steps.drop_references(scan);
        self.unreachable.drop_references(scan);
        let pursued = self.pursuits.iter_mut().map(|it| &mut it.task);
        let tasks = pursued.chain(self.imposed_tasks.iter_mut().map(|it| &mut it.task));
        tasks.fold(false, |any, task| {
            any | scan.update(&mut task.target_status, &[task.context.target, task.context.item])
        })
    }

    /// Ticks of exhaustion.
    pub(crate) fn exhaustion(&self, goal: GoalId, now: Tick) -> f32 {
        self.exhaustion_of(goal).map_or(0.0, |exhaustion| exhaustion.level(now))
    }

    pub(crate) fn exhaustion_of(&self, goal: GoalId) -> Option<&Exhaustion> {
        self.exhaustion.iter().find(|exhaustion| exhaustion.goal == goal)
    }
}

impl Agendas {
    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Option<&GoalAgenda> {
        self.0[slot].as_deref()
    }

    /// The agenda of an agent that is present and has one.
    pub(crate) fn of_mut(&mut self, agent: Entity, entities: &Entities) -> Option<&mut GoalAgenda> {
        self.0.get_mut(entities.slot(agent)?)?.as_deref_mut()
    }

    pub(crate) fn get_or_insert(&mut self, slot: Slot) -> &mut GoalAgenda {
        self.0[slot].get_or_insert_default()
    }

    pub(crate) fn remove(&mut self, slot: Slot) {
        self.0.take(slot);
    }

    /// Every agenda, in order of slot.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Slot, &GoalAgenda)> {
        self.0.iter().filter_map(|(slot, agenda)| Some((slot, agenda.as_deref()?)))
    }
}
