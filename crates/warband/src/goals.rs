//! Setting an agent's goal, and reading its plans.

use warband_brain::{GoalReport, Imposition, PlanningStats};
use warband_core::{Entity, Name, Problem};
use warband_expr::{Context, World};
use warband_world::Origin;

use crate::recording::Call;
use crate::{Engine, Error};

/// Who imposes the game's goals.
const GAME: Origin = Origin::OWN;

/// Goals and plans.
impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Gives a brain a goal, in place of the last that was set, until it is reached or its target is despawned.
    ///
    /// With an empty context, a goal that has fetchers takes the one that it scores best. `priority` is its score
    /// against the brain's own goals and the priority of its steps: by default its `step_priority`.
    pub fn set_goal(
        &mut self,
        agent: Entity,
        goal: &str,
        context: impl Into<Context>,
        priority: Option<f32>,
    ) -> Result<(), Error> {
        let context = context.into();
        self.log(|| Call::SetGoal(agent, goal, context, priority));
        let kind = self.state.entities.kind(self.state.slot(agent)?);
        let goals = &self.specs.definitions().goals;
        if !goals.contains_key(goal) {
            return Err(Problem::unknown("goal", goal, goals.keys().map(String::as_str)).into());
        }
        if !self.specs.definitions().brains.contains_key(&kind.name) {
            return Err(Error::invalid(format!("`{}` is an object, which has no goals", kind.name)));
        }
        if let Some(priority) = priority.filter(|priority| !(priority.is_finite() && *priority > 0.0)) {
            return Err(Error::invalid(format!("a priority must be above 0, not {priority}")));
        }
        let imposition = Imposition { by: GAME, goal: Name::new(goal), context, priority, persists: true };
        self.state.announce_despawns_to(self.state.slot(agent)?);
        self.state.commit(|all, commit| all.goals.impose(agent, imposition, commit));
        Ok(())
    }

    /// Takes back the goal that was [set](Self::set_goal). Gives whether it was still in force.
    pub fn clear_goal(&mut self, agent: Entity) -> Result<bool, Error> {
        self.log(|| Call::ClearGoal(agent));
        self.state.slot(agent)?;
        Ok(self.state.commit(|all, commit| all.goals.withdraw(agent, GAME, commit)))
    }

    /// Each task of an agent's goals: its score and standing, its plan, or why it has none.
    pub fn goals(&self, world: &W::View<'_>, agent: Entity) -> Result<Vec<GoalReport>, Error> {
        let slot = self.state.slot(agent)?;
        Ok(self
            .read(world, |_, reader| self.state.systems.goals.report(slot, &self.state.systems.step_sources(), reader)))
    }

    /// How many plans were asked for, how they were answered, and how long that took.
    pub fn planning(&self) -> &PlanningStats {
        self.state.systems.goals.stats()
    }
}
