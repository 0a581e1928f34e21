//! Finds agents whose orders flip back and forth, as when an army is turned round again and again.

use hashbrown::HashMap;
use warband::{Context, Entity, Notice, OrderState, Tick};
use warband_sim::Simulation;

/// An order that gives way to another within this many seconds was hardly begun.
pub(super) const BRIEF_ORDER_SECONDS: f32 = 15.0;
/// How many times in a row an agent must be sent back to the order before its last.
const RETURNS: u32 = 4;

/// A stretch of time under one order.
#[derive(Clone, Copy)]
struct Stint {
    order: Entity,
    /// Without its amount, which does not make it another errand.
    context: Context,
    began: Tick,
    is_done: bool,
}

impl Stint {
    fn is_like(&self, other: &Self) -> bool {
        self.order == other.order && self.context == other.context
    }
}

struct OrderHistory {
    latest: Stint,
    /// The stint before that, if it was brief.
    previous: Option<Stint>,
    returns: u32,
}

#[derive(Default)]
pub(super) struct OrderFlipDetector(HashMap<Entity, OrderHistory>);

impl OrderFlipDetector {
    /// The two orders between which the notice's agent has now flipped too often, if it has.
    pub(super) fn observe(&mut self, notice: &Notice, simulation: &Simulation) -> Option<[Entity; 2]> {
        if notice.what == OrderState::Done.notice() {
            let latest = &mut self.0.get_mut(&notice.agent)?.latest;
            latest.is_done |= latest.order == notice.subject;
        }
        if notice.what != OrderState::Accepted.notice() {
            return None;
        }
        let context = Context { amount: f32::NAN, ..notice.context };
        let new = Stint { order: notice.subject, context, began: simulation.now(), is_done: false };
        let history = self.0.entry(notice.agent).or_insert(OrderHistory { latest: new, previous: None, returns: 0 });
        let left = history.latest;
        if left.is_like(&new) {
            history.latest.is_done = false;
            return None;
        }
        let was_brief = simulation.scenario().config().rate.seconds(new.began - left.began) <= BRIEF_ORDER_SECONDS;
        let is_flip = |previous: Stint| previous.is_like(&new) && wastes_work([previous, left], simulation);
        let returns = if was_brief && history.previous.is_some_and(is_flip) { history.returns + 1 } else { 0 };
        *history = OrderHistory { latest: new, previous: was_brief.then_some(left), returns };
        (returns == RETURNS).then(|| [new.order.min(left.order), new.order.max(left.order)])
    }
}

/// It is normal to go back to a standing order after each finished task, and to finish two tasks in turn.
fn wastes_work(stints: [Stint; 2], simulation: &Simulation) -> bool {
    let engine = simulation.engine();
    let is_standing = |stint: &Stint| {
        let order = engine.specs().definitions().orders.get(engine.text(stint.order));
        order.and_then(|order| order.done.as_ref()).is_some_and(|done| done.0 == "false")
    };
    stints.iter().all(|it| !it.is_done) || stints.iter().any(|it| !it.is_done && !is_standing(it))
}
