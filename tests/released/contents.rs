//! What a simulation holds, as its public methods report it, in lines that can be compared between releases.

use std::collections::BTreeSet;

use warband::Entity;
use warband::explain::GoalStanding;
use warband_sim::Simulation;

/// The first word of each sort of line.
pub(crate) const SORTS: [&str; 19] = [
    "kind",
    "attribute",
    "action",
    "node",
    "state",
    "route",
    "claim",
    "plan",
    "search",
    "order",
    "owner",
    "role",
    "leader",
    "accord",
    "memory",
    "need",
    "message",
    "variable",
    "kit",
];

/// A line for each fact: its sort, its entity and its value. Lines may be added, and none may be reworded.
pub(crate) fn lines(simulation: &Simulation) -> BTreeSet<String> {
    let mut lines = BTreeSet::from([format!("tick {}", simulation.now())]);
    for entity in simulation.engine().entities() {
        let mut add = |sort: &str, value: String| {
            assert!(SORTS.contains(&sort));
            lines.insert(format!("{sort} {entity} {value}"));
        };
        of_entity(simulation, entity, &mut add);
        of_behaviour(simulation, entity, &mut add);
        of_hierarchy(simulation, entity, &mut add);
        of_brain(simulation, entity, &mut add);
    }
    lines
}

type Add<'a> = &'a mut dyn FnMut(&str, String);

fn of_entity(simulation: &Simulation, entity: Entity, add: Add<'_>) {
    let engine = simulation.engine();
    let specs = engine.specs().definitions();
    add("kind", engine.kind(entity).unwrap().to_owned());
    let position = simulation.world().position(entity);
    let health = simulation.world().attribute(entity, "health").number();
    add("attribute", format!("{} {} {health}", position.x, position.y));
    for name in specs.variables.keys() {
        if let Some(value) = engine.variable(entity, name).ok().and_then(|value| value.some()) {
            add("variable", format!("{name} {value}"));
        }
    }
    for name in specs.kit.keys() {
        if let Ok(count @ 1..) = engine.count_of(entity, name) {
            add("kit", format!("{name} {count}"));
        }
    }
}

fn of_behaviour(simulation: &Simulation, agent: Entity, add: Add<'_>) {
    let engine = simulation.engine();
    for it in engine.running(agent) {
        add("action", format!("{} on {} since {}", it.action, it.context.target, it.started));
    }
    for active in engine.active(agent).into_iter().filter(|active| active.path.len() > 1) {
        add("node", format!("{} {}", active.action, active.path[active.path.len() - 1]));
    }
    engine.states(agent).for_each(|state| add("state", state.to_owned()));
    // Its points are not compared, since a later release may find a better way.
    if !engine.route(agent, simulation.world().position(agent)).unwrap().is_empty() {
        add("route", "under way".to_owned());
    }
    for claim in engine.claims().filter(|claim| claim.holder == agent) {
        add("claim", format!("{} of {} {:.2}", claim.name, claim.owner, claim.amount));
    }
    for report in engine.goals(simulation.world(), agent).unwrap() {
        match report.standing {
            GoalStanding::Pursued => add("plan", format!("{} {}", report.goal, report.plan.join(" "))),
            GoalStanding::Searching => add("search", report.goal),
            _ => {}
        }
    }
}

fn of_hierarchy(simulation: &Simulation, entity: Entity, add: Add<'_>) {
    let engine = simulation.engine();
    for order in engine.orders(entity) {
        add("order", format!("{} from {} since {}", engine.text(order.name), order.issuer, order.since));
    }
    engine.owner(entity).inspect(|owner| add("owner", owner.to_string()));
    engine.role(entity).inspect(|role| add("role", role.to_string()));
    engine.leader(entity).inspect(|leader| add("leader", leader.to_string()));
    for other in engine.entities() {
        if let Some(accord) = engine.accord(entity, other) {
            add("accord", format!("{other} {} {:.3}", serde_json::json!(accord.stance), accord.goodwill));
        }
    }
}

fn of_brain(simulation: &Simulation, agent: Entity, add: Add<'_>) {
    let engine = simulation.engine();
    for memory in engine.memories(agent).unwrap() {
        add("memory", format!("{} noticed {}", memory.entity, memory.noticed));
    }
    for name in engine.specs().definitions().needs.keys() {
        if let Some(level) = engine.need(agent, name).ok().filter(|level| !level.is_nan()) {
            add("need", format!("{name} {level:.3}"));
        }
    }
    for message in engine.inbox(agent) {
        add("message", format!("{} from {}", engine.text(message.topic), message.context.target));
    }
}
