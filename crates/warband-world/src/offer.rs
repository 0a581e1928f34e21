use serde::{Deserialize, Serialize};
use warband_expr::Context;
use warband_utility::TemplateId;

use crate::Channel;

/// What offered an action: an object, an order, a plan, or the agent's own brain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
// Every tracker, offer and event has one, and this leaves room in them for a score.
#[repr(C, packed(4))]
pub struct Origin {
    /// The [number](crate::SystemId) of the system that offered it.
    pub source: u8,
    /// Which of that system's offers it is, such as the object's id. It must keep its meaning under new specs.
    pub key: u64,
}

impl Origin {
    /// The agent's own brain.
    pub const OWN: Self = Self { source: 0, key: 0 };
}

/// An action that an agent may choose besides its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offer {
    /// The action.
    pub template: TemplateId,
    /// Its context. If the template has fetchers, they can read this, and it fills the keys that theirs lack.
    pub context: Context,
    /// A priority in place of the template's. An action that is only a step of plans is ignored without one.
    pub priority: Option<f32>,
    /// A channel in place of the template's.
    pub channel: Option<Channel>,
    /// What offers it.
    pub origin: Origin,
}

impl Offer {
    /// An offer at the template's own priority, on its own channel.
    pub fn new(template: TemplateId, context: Context, origin: Origin) -> Self {
        Self { template, context, priority: None, channel: None, origin }
    }
}

/// What the systems add to one agent's choices, and take from them.
#[derive(Debug, Default)]
pub struct Offers {
    /// Actions on offer, in the order that breaks ties.
    pub offered: Vec<Offer>,
    /// Actions that the agent may not choose or go on with, whoever offers them.
    pub forbidden: Vec<TemplateId>,
    /// Actions that the agent may go on with but not start, with one context or with any.
    pub barred: Vec<(TemplateId, Option<Context>)>,
}

impl Offers {
    /// Empties every list.
    pub fn clear(&mut self) {
        self.offered.clear();
        self.forbidden.clear();
        self.barred.clear();
    }
}
