//! What a game or a player tells agents between ticks: orders, goals, squads, variables and stimuli.

use godot::prelude::*;
use warband::{Engine, Entity, Issue, OrderId};

use crate::node::Warband;
use crate::scene::Scene;
use crate::values::position;

#[godot_api(secondary)]
impl Warband {
    /// Gives an order of the specs to one entity or an array of them, and returns its id. `about` is null, a target, a
    /// place, or a dictionary with any of `target`, `item`, `place` and `amount`. A `priority` of 0 is the order's own.
    #[func]
    fn order(
        &self,
        receivers: Variant,
        order: String,
        about: Variant,
        #[opt(default = 0.0)] priority: f32,
        #[opt(default = false)] queue: bool,
    ) -> i64 {
        let id = self.with_specs(|host| {
            let receivers = host.convert().ids(&receivers)?;
            let issue =
                Issue { context: host.convert().context(&about)?, issuer: None, priority: given(priority), queue };
            Ok(host.engine.order(&receivers, &order, issue)?)
        });
        id.map_or(-1, |id| id.0 as i64)
    }

    /// Takes an order back from all who still hold it.
    #[func]
    fn withdraw(&self, order_id: i64) {
        self.with_specs(|host| {
            host.engine.withdraw(OrderId(order_id as u64));
            Ok(())
        });
    }

    /// Takes back every order that these entities hold.
    #[func]
    fn withdraw_all(&self, receivers: Variant) -> bool {
        self.for_each(&receivers, Engine::withdraw_all)
    }

    /// Gives agents a goal to plan for. `about` is as for `order`.
    #[func]
    fn set_goal(&self, agents: Variant, goal: String, about: Variant, #[opt(default = 0.0)] priority: f32) -> bool {
        self.with_specs(|host| host.convert().context(&about)).is_some_and(|context| {
            self.for_each(&agents, |engine, agent| engine.set_goal(agent, &goal, context, given(priority)))
        })
    }

    /// Takes back the goals that were set.
    #[func]
    fn clear_goal(&self, agents: Variant) -> bool {
        self.for_each(&agents, |engine, agent| engine.clear_goal(agent).map(drop))
    }

    /// Forms a squad of a kind, under `commander` or null, and returns its id.
    #[func]
    fn form_squad(&self, kind: String, members: Variant, commander: Variant) -> i64 {
        let squad = self.with_specs(|host| {
            let members = host.convert().ids(&members)?;
            let commander = host.convert().id_or_null(&commander)?;
            Ok(host.engine.form_squad(&kind, commander, &members)?)
        });
        squad.map_or(-1, |id| id.0 as i64)
    }

    /// Returns a squad's members to its commander.
    #[func]
    fn disband(&self, squads: Variant) -> bool {
        self.for_each(&squads, Engine::disband)
    }

    /// Makes `commander`, which may be null, the owner of these entities in the chain of command.
    #[func]
    fn set_commander(&self, members: Variant, commander: Variant) -> bool {
        self.with_specs(|host| host.convert().id_or_null(&commander))
            .is_some_and(|commander| self.for_each(&members, |engine, member| engine.set_owner(member, commander)))
    }

    /// Has agents think in the next tick.
    #[func]
    fn interrupt(&self, agents: Variant) -> bool {
        self.for_each(&agents, Engine::interrupt)
    }

    /// Stops all that these agents are doing. They then choose afresh.
    #[func]
    fn cancel(&self, agents: Variant) -> bool {
        self.for_each(&agents, Engine::cancel)
    }

    /// Multiplies the time between these agents' thoughts, as a level of detail.
    #[func]
    fn set_detail(&self, agents: Variant, period_factor: f32) -> bool {
        self.for_each(&agents, |engine, agent| engine.set_detail(agent, period_factor))
    }

    /// Sets a blackboard variable.
    #[func]
    fn set_variable(&self, entities: Variant, name: String, value: Variant) -> bool {
        self.with_specs(|host| host.convert().value(&value))
            .is_some_and(|value| self.for_each(&entities, |engine, entity| engine.set_variable(entity, &name, value)))
    }

    /// Adds to an inventory, or takes from it if `count` is negative.
    #[func]
    fn grant(&self, entities: Variant, name: String, count: i32) -> bool {
        let change = if count < 0 { Engine::revoke } else { Engine::grant };
        self.for_each(&entities, |engine, entity| change(engine, entity, &name, count.unsigned_abs(), None))
    }

    /// Sets how two sides regard each other, from -1 (hostile) to 1 (friendly).
    #[func]
    fn set_sides(&self, side: Variant, other: Variant, attitude: f32) -> bool {
        let set = self.with_specs(|host| {
            let sides = [host.convert().id(&side)?, host.convert().id(&other)?];
            Ok(host.engine.set_sides(sides[0], sides[1], attitude)?)
        });
        set.is_some()
    }

    /// Reports damage to the victims' senses. `attacker` may be null.
    #[func]
    fn hurt(&self, victims: Variant, attacker: Variant, amount: f32) -> bool {
        self.with_specs(|host| host.convert().optional_id(&attacker)).is_some_and(|attacker| {
            self.for_each(&victims, |engine, victim| engine.hurt(victim, attacker.unwrap_or(Entity::NONE), amount))
        })
    }

    /// Reports a noise that carries as far as `range`. `source` may be null.
    #[func]
    fn noise(&self, name: String, source: Variant, place: Variant, range: f32) -> bool {
        let made = self.with_specs(|host| {
            let source = host.convert().optional_id(&source)?.unwrap_or(Entity::NONE);
            Ok(host.engine.noise(&name, source, position(&place)?, range)?)
        });
        made.is_some()
    }
}

impl Warband {
    fn for_each(
        &self,
        entities: &Variant,
        mut change: impl FnMut(&mut Engine<Scene>, Entity) -> Result<(), warband::Error>,
    ) -> bool {
        self.with_specs(|host| {
            Ok(host.convert().ids(entities)?.into_iter().try_for_each(|id| change(&mut host.engine, id))?)
        })
        .is_some()
    }
}

/// A priority is left out by passing 0.
fn given(priority: f32) -> Option<f32> {
    (priority != 0.0).then_some(priority)
}
