//! Watches a run for agents that dither, are stuck or have nothing to do, and counts why actions fail.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use warband::{Channel, Entity, Event, Failure, OrderState, Reason, Report, Stopped, Tick, Vec2};
use warband_sim::{GameCommand, Simulation};

use super::order_flips::OrderFlipDetector;
use super::repetition::RepetitionDetector;

/// An action that gives way within this many seconds was hardly begun.
pub(super) const BRIEF_SECONDS: f32 = 2.0;
/// How many times in a row an agent must go back to what it just left.
const RETURNS: u32 = 4;
/// For how many seconds in a row an agent must be idle or stuck.
pub(super) const SYMPTOM_SECONDS: u32 = 10;
/// A mover gets nowhere while it stays within what it should cover in this many seconds.
const LEEWAY_SECONDS: f32 = 0.5;
/// How many different failures are counted for one action.
const FAILURES_COUNTED: usize = 64;
/// The handlers that can take an agent somewhere.
const MOVING: [&str; 7] = ["move", "flee", "wander", "path", "maintain_distance", "choose", "pursue"];

/// An action's name and its target.
type ActionAndTarget = (Entity, Entity);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symptom {
    /// Between these actions, which are the same if it is between targets.
    Dithering([Entity; 2]),
    /// Between these orders, which are the same if it is between their contexts.
    OrdersFlipping([Entity; 2]),
    /// In this action.
    Stuck(Entity),
    Idle,
    /// An action, the leaf that keeps failing in it, and the reason.
    Retrying(String, String, String),
    /// This action keeps being done without having done anything.
    Redoing(Entity),
}

/// The agents of one kind that have shown a symptom.
pub(super) struct AffectedAgents {
    pub(super) agents: HashSet<Entity>,
    pub(super) first: (Entity, Tick),
}

/// How often an action has failed at one leaf for one reason.
#[derive(serde::Serialize)]
pub(crate) struct FailureCount {
    #[serde(skip)]
    failure: Failure,
    pub(crate) action: String,
    pub(crate) leaf: String,
    pub(crate) why: String,
    pub(crate) count: u64,
    #[serde(skip)]
    pub(super) first: (Entity, Tick),
}

/// It only reads the simulation, and looks at every agent no more than once a second.
#[derive(Default)]
pub(super) struct SymptomDetector {
    pub(super) affected: BTreeMap<(Symptom, String), AffectedAgents>,
    /// The brains that any agent has had.
    pub(super) brains: BTreeSet<String>,
    /// For each agent and channel: the last two actions that it left soon after starting them, and how many times in a
    /// row it has left the same one as the time before last.
    recently_left: HashMap<(Entity, Channel), ([ActionAndTarget; 2], u32)>,
    /// Where each mover has been, and for how many seconds.
    moving: HashMap<Entity, (Vec2, u32)>,
    idle_seconds: HashMap<Entity, u32>,
    /// The brains that can go somewhere, by their specs or because one of their agents has.
    mobile: HashSet<String>,
    order_flips: OrderFlipDetector,
    repetition: RepetitionDetector,
    /// By action.
    pub(super) failures: HashMap<Entity, Vec<FailureCount>>,
}

impl SymptomDetector {
    pub(super) fn observe(&mut self, simulation: &Simulation, report: &Report<GameCommand>) {
        let rate = simulation.scenario().config().rate;
        let tick = report.tick();
        for event in report.events() {
            if let Event::Stopped(stopped) = event {
                self.idle_seconds.remove(&stopped.agent);
                self.count_failure(stopped, report);
                self.find_dithering(stopped, rate.seconds(tick.saturating_sub(stopped.started)), simulation);
            } else if let Event::Notice(notice) = event
                && let Some(orders) = self.order_flips.observe(notice, simulation)
            {
                self.note(Symptom::OrdersFlipping(orders), notice.agent, simulation);
            }
        }
        if tick.is_multiple_of(rate.ticks(1.0)) {
            self.find_stuck(simulation, report);
            self.find_idle(simulation);
        }
        self.repetition.observe(simulation, report);
        if tick.is_multiple_of(rate.ticks(SYMPTOM_SECONDS as f32)) {
            for (agent, symptom) in self.repetition.end_window(simulation) {
                self.note(symptom, agent, simulation);
            }
        }
    }

    /// Every way in which an action has failed, the commonest first.
    pub(super) fn into_failures(self) -> Vec<FailureCount> {
        let mut all: Vec<_> = self.failures.into_values().flatten().collect();
        all.sort_by(|a, b| (b.count, &a.action).cmp(&(a.count, &b.action)));
        all
    }

    fn count_failure(&mut self, stopped: &Stopped, report: &Report<GameCommand>) {
        let Some(failure) = stopped.failure else { return };
        let counts = self.failures.entry(stopped.action).or_default();
        if let Some(known) = counts.iter_mut().find(|known| known.failure == failure) {
            known.count += 1;
        } else if counts.len() < FAILURES_COUNTED {
            let [action, leaf, why] =
                [stopped.action, failure.leaf, failure.why].map(|name| report.text(name).to_owned());
            // The explanation of the next tick is the first that has the failure.
            counts.push(FailureCount {
                failure,
                action,
                leaf,
                why,
                count: 1,
                first: (stopped.agent, report.tick() + 1),
            });
        }
    }

    fn find_dithering(&mut self, stopped: &Stopped, lasted: f32, simulation: &Simulation) {
        let key = (stopped.agent, stopped.channel);
        let left = (stopped.action, stopped.context.target);
        if lasted > BRIEF_SECONDS || !matches!(stopped.reason, Reason::Displaced | Reason::Pointless) {
            self.recently_left.remove(&key);
            return;
        }
        let (earlier, returns) = self.recently_left.entry(key).or_insert(([(Entity::NONE, Entity::NONE); 2], 0));
        let [before, last] = *earlier;
        *returns = if left == before && left != last { *returns + 1 } else { 0 };
        *earlier = [last, left];
        if *returns == RETURNS {
            self.note(Symptom::Dithering([left.0.min(last.0), left.0.max(last.0)]), stopped.agent, simulation);
        }
    }

    fn find_stuck(&mut self, simulation: &Simulation, report: &Report<GameCommand>) {
        let before = std::mem::replace(&mut self.moving, HashMap::with_capacity(report.steering().len()));
        for steer in report.steering() {
            if let Some(kind) = simulation.engine().kind(steer.agent) {
                self.mobile.get_or_insert_with(kind, str::to_owned);
            }
            let here = simulation.world().position(steer.agent);
            let leeway = steer.velocity.length() * LEEWAY_SECONDS;
            let stayed = before.get(&steer.agent).filter(|(there, _)| there.distance(here) < leeway);
            let (there, seconds) = stayed.map_or((here, 0), |&(there, seconds)| (there, seconds + 1));
            self.moving.insert(steer.agent, (there, seconds));
            if seconds == SYMPTOM_SECONDS
                && let Some(running) = simulation.engine().running(steer.agent).next()
            {
                self.note(Symptom::Stuck(Entity::named(running.action)), steer.agent, simulation);
            }
        }
    }

    fn find_idle(&mut self, simulation: &Simulation) {
        let engine = simulation.engine();
        let before = std::mem::take(&mut self.idle_seconds);
        for agent in engine.entities() {
            let kind = engine.kind(agent).unwrap_or_default();
            let Some(brain) = engine.specs().definitions().brains.get(kind) else { continue };
            if !self.brains.contains(kind) {
                self.brains.insert(kind.to_owned());
                let mut handlers = brain.actions.iter().flat_map(|action| engine.handlers_called_by(action));
                if !brain.goals.is_empty() || handlers.any(|handler| MOVING.contains(&handler)) {
                    self.mobile.insert(kind.to_owned());
                }
            }
            // A brain with no actions or goals of its own only gives or follows orders, so it is never idle.
            if !(brain.actions.is_empty() && brain.goals.is_empty())
                && engine.running(agent).next().is_none()
                && !self.is_meant_to_wait(agent, kind, simulation)
            {
                let seconds = before.get(&agent).map_or(0, |seconds| seconds + 1);
                self.idle_seconds.insert(agent, seconds);
                if seconds == SYMPTOM_SECONDS {
                    self.note(Symptom::Idle, agent, simulation);
                }
            }
        }
    }

    /// A building waits for something to happen, and so does a garrison: one that keeps to an order, or is inside
    /// something. A squad or a faction has no body, and is idle only while it has members.
    fn is_meant_to_wait(&self, agent: Entity, kind: &str, simulation: &Simulation) -> bool {
        let engine = simulation.engine();
        let world = simulation.world();
        let is_fixed = match world.position(agent).is_missing() {
            true => engine.members(agent).is_empty() && engine.specs().definitions().brains[kind].goals.is_empty(),
            false => {
                !self.mobile.contains(kind)
                    || world.attribute(agent, "solid").holds()
                    || world.attribute(agent, "speed").number() == 0.0
            }
        };
        is_fixed
            || world.attribute(agent, "holder").some().is_some()
            || engine.orders(agent).iter().any(|order| order.state == OrderState::Accepted)
    }

    fn note(&mut self, symptom: Symptom, agent: Entity, simulation: &Simulation) {
        let Some(kind) = simulation.engine().kind(agent) else { return };
        let first = (agent, simulation.now() - 1);
        let affected =
            self.affected.entry((symptom, kind.to_owned())).or_insert(AffectedAgents { agents: HashSet::new(), first });
        affected.agents.insert(agent);
    }
}
