//! The receiver's side of an order. Most of an army holds one, so it keeps only what its batch and definition cannot tell.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_core::Tick;
use warband_expr::Context;
use warband_world::TargetStatus;

use super::{OrderId, OrderState};

/// An order's place among the definitions.
pub(super) type OrderDefId = u16;

/// One receiver's orders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct OrderQueue {
    /// In the order that they were given. Only the first can be in force.
    pub(super) orders: ThinVec<QueuedOrder>,
    /// The latest report from it to arrive. These three fields are not a struct, since they take less room apart.
    pub(super) reported: Option<OrderState>,
    pub(super) reported_order: OrderDefId,
    pub(super) reported_at: Tick,
    /// How many of its running actions an order offered.
    pub(super) working: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct QueuedOrder {
    pub(super) id: OrderId,
    /// As given, and once it is accepted as computed for this receiver.
    pub(super) context: Context,
    pub(super) priority: f32,
    /// When it was sent, and then when it was accepted.
    pub(super) since: Tick,
    pub(super) deadline: Tick,
    pub(super) refresh: Tick,
    pub(super) definition: OrderDefId,
    pub(super) failures: u16,
    pub(super) stage: OrderStage,
    pub(super) queue: bool,
    /// Whether its receiver is pursuing its goal.
    pub(super) pursues: bool,
    pub(super) target_status: TargetStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum OrderStage {
    Sent,
    Arrived,
    InForce,
}

impl OrderQueue {
    #[inline]
    pub(super) fn in_force(&self) -> Option<&QueuedOrder> {
        self.orders.first().filter(|order| order.stage == OrderStage::InForce)
    }

    pub(super) fn find(&self, id: OrderId) -> Option<usize> {
        self.orders.iter().position(|order| order.id == id)
    }
}
