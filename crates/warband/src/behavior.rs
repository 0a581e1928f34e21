//! What a game can ask and change of running bodies, variables and kit.

use serde::Serialize;
use warband_core::{Entity, Name, Problem, Slot, Value};
use warband_expr::World;
use warband_world::{Grant, Kit, Rules, VariableWrite};

use crate::recording::Call;
use crate::state::EngineState;
use crate::{Engine, Error};

/// One thing that an agent's tree, machine or role is running.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Active<'a> {
    /// The action's name.
    pub action: &'a str,
    /// The nodes and states on the way from the root of its body. A node goes by its `name`, or else its kind.
    pub path: Vec<&'a str>,
}

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// The value of an entity's variable.
    pub fn variable(&self, entity: Entity, name: &str) -> Result<Value, Error> {
        let variables = &self.state.systems.variables;
        Ok(variables.get(self.state.slot(entity)?, variables.find(name)?.0, &self.state.entities))
    }

    /// Writes an entity's variable. The value must be of its type, or missing.
    pub fn set_variable(&mut self, entity: Entity, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let value = value.into();
        self.log(|| Call::SetVariable(entity, name, value));
        let slot = self.state.slot(entity)?;
        let (variable, ty) = self.state.systems.variables.find(name)?;
        if let Some(given) = value.type_of().filter(|&given| given != ty) {
            return Err(Error::invalid(format!("`{name}` holds {ty}, not {given}")));
        }
        self.state.announce_despawns_to(slot);
        self.state.commit(|all, commit| all.variables.write(VariableWrite { of: entity, variable, value }, commit));
        Ok(())
    }

    /// Gives an entity an action, a set, a sense, or `count` of a kit entry, for `seconds` or as long as is usual.
    pub fn grant(&mut self, entity: Entity, name: &str, count: u32, seconds: Option<f32>) -> Result<(), Error> {
        self.log(|| Call::Grant(entity, name, count, seconds));
        let grant = warband_core::host::isolated(0, || self.checked(entity, name, count, seconds))?;
        self.state.commit(|all, commit| all.kit.grant(grant, commit));
        Ok(())
    }

    /// Takes away an action, a set, a sense, or `count` of a kit entry. With `seconds`, it takes all for that long.
    pub fn revoke(&mut self, entity: Entity, name: &str, count: u32, seconds: Option<f32>) -> Result<(), Error> {
        self.log(|| Call::Revoke(entity, name, count, seconds));
        let grant = warband_core::host::isolated(0, || self.checked(entity, name, count, seconds))?;
        self.state.commit(|all, commit| all.kit.revoke(grant, commit));
        Ok(())
    }

    /// How many an entity has of a kit entry, or 1 if it has this action, set or sense.
    pub fn count_of(&self, entity: Entity, name: &str) -> Result<u32, Error> {
        let entities = &self.state.entities;
        Ok(self.state.systems.kit.count_of(self.state.slot(entity)?, Kit::find(name, entities.rules())?, entities))
    }

    /// Sends an agent to a state in the next tick, by its name or dotted path. The state must be one of a machine that
    /// is running, or of its kind's `do` if that is yet to start.
    pub fn set_state(&mut self, agent: Entity, state: &str) -> Result<(), Error> {
        self.log(|| Call::SetState(agent, state));
        let known = self.state.settable_states(self.state.slot(agent)?);
        let name = Name::new(state);
        if !known.contains(&name) {
            let mut names: Vec<_> = known.iter().map(|&known| self.text(known.id())).collect();
            names.dedup();
            let mut problem = Problem::unknown("state", state, names);
            problem.help.get_or_insert_with(|| format!("entity {agent} is running no machine that has it"));
            return Err(problem.into());
        }
        self.state.commit(|all, commit| all.states.set_state(agent, name, commit));
        Ok(())
    }

    /// The states that an agent is in, from the outside in.
    pub fn states(&self, agent: Entity) -> impl Iterator<Item = &str> {
        let slot = self.state.entities.slot(agent);
        slot.into_iter().flat_map(|slot| self.state.systems.states.states(slot)).map(|name| self.text(name.id()))
    }

    /// The debug colour of an agent's innermost state that has one.
    pub fn colour(&self, agent: Entity) -> Option<&str> {
        self.state.systems.states.colour(self.state.entities.slot(agent)?).map(|colour| self.text(colour.id()))
    }

    /// Everything that an agent's bodies are running, in order of channel.
    pub fn active(&self, agent: Entity) -> Vec<Active<'_>> {
        self.state.entities.slot(agent).map(|slot| self.state.active(slot)).unwrap_or_default()
    }

    /// The names of the handlers that an action, or the actions of a set, call. `wait` and `store` are nodes, not calls.
    pub fn handlers_called_by(&self, action: &str) -> impl Iterator<Item = &str> {
        let templates = self.state.entities.rules().group(Name::new(action)).unwrap_or_default().iter();
        let calls = templates.flat_map(|&template| self.state.compiled.behaviors.get(template).calls());
        calls.map(|call| self.text(call.handler.name.id()))
    }

    fn checked(&self, of: Entity, name: &str, count: u32, seconds: Option<f32>) -> Result<Grant, Error> {
        self.state.slot(of)?;
        if let Some(seconds) = seconds.filter(|&seconds| !(seconds > 0.0 && seconds <= Rules::MAX_SECONDS)) {
            return Err(Error::invalid(format!(
                "seconds must be above 0 and at most {}, not {seconds}",
                Rules::MAX_SECONDS
            )));
        }
        let lasts = seconds.map(|seconds| self.config().rate.ticks(seconds));
        Ok(Grant { of, name: Kit::find(name, self.state.entities.rules())?, count, lasts })
    }
}

impl EngineState {
    pub(crate) fn active(&self, slot: Slot) -> Vec<Active<'_>> {
        let rules = self.entities.rules();
        let trackers = self.trackers.agents[slot].trackers().iter();
        let paths = trackers.filter(|tracker| tracker.is_live()).flat_map(|tracker| {
            let action = rules.templates.name(tracker.template());
            let body = self.compiled.behaviors.get(tracker.template());
            body.paths(tracker, &rules.program).into_iter().map(move |path| Active { action, path })
        });
        paths.collect()
    }

    fn settable_states(&self, slot: Slot) -> Vec<Name> {
        let rules = self.entities.rules();
        let kind = self.entities.kind(slot);
        let trackers = self.trackers.agents[slot].trackers();
        let running =
            trackers.iter().flat_map(|tracker| self.compiled.behaviors.get(tracker.template()).states(Some(tracker)));
        let own = kind.actions.iter().filter(|&&own| rules.action(own).name == Name::new(&kind.name));
        running
            .chain(own.filter(|_| trackers.is_empty()).flat_map(|&own| self.compiled.behaviors.get(own).states(None)))
            .collect()
    }
}
