//! Questions about agents.

use godot::prelude::*;
use warband::Entity;

use crate::Fault;
use crate::host::Host;
use crate::node::Warband;

#[godot_api(secondary)]
impl Warband {
    /// The names of the actions that an agent is carrying out.
    #[func]
    fn doing(&self, agent: Variant) -> PackedStringArray {
        self.ask(&agent, |host, agent| Ok(host.engine.running(agent).map(|it| GString::from(it.action)).collect()))
    }

    /// Why an agent chooses as it does, as text.
    #[func]
    fn explain(&self, agent: Variant) -> String {
        self.ask(&agent, |host, agent| {
            host.gather()?;
            Ok(host.engine.explain(&host.scene, agent)?.to_string())
        })
    }

    /// Why an agent is not doing an action, as text.
    #[func]
    fn why_not(&self, agent: Variant, action: String) -> String {
        self.ask(&agent, |host, agent| {
            host.gather()?;
            Ok(host.engine.why_not(&host.scene, agent, &action)?.to_string())
        })
    }

    /// The value of one of the specs' named expressions for an entity.
    #[func]
    fn evaluate(&self, entity: Variant, expression: String) -> Variant {
        self.ask(&entity, |host, entity| {
            host.gather()?;
            Ok(host.variant(host.engine.evaluate(&host.scene, &expression, entity)?))
        })
    }

    /// The value of a blackboard variable.
    #[func]
    fn get_variable(&self, entity: Variant, name: String) -> Variant {
        self.ask(&entity, |host, entity| Ok(host.variant(host.engine.variable(entity, &name)?)))
    }

    /// An entity's owner in the chain of command, or null.
    #[func]
    fn commander_of(&self, entity: Variant) -> Variant {
        self.ask(&entity, |host, entity| Ok(host.variant(host.engine.owner(entity))))
    }

    /// The members of a squad or a faction.
    #[func]
    fn members_of(&self, commander: Variant) -> VarArray {
        self.ask(&commander, |host, id| Ok(host.engine.members(id).iter().map(|&it| host.variant(it)).collect()))
    }

    /// A hash of all that the engine holds. Peers in lockstep compare it.
    #[func]
    fn checksum(&self) -> i64 {
        self.with_specs(|host| Ok(host.engine.checksum() as i64)).unwrap_or(-1)
    }
}

impl Warband {
    fn ask<T: Default>(&self, entity: &Variant, ask: impl FnOnce(&mut Host, Entity) -> Result<T, Fault>) -> T {
        self.with_specs(|host| host.convert().id(entity).and_then(|id| ask(host, id))).unwrap_or_default()
    }
}
