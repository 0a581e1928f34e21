//! The purchases that actions have asked for. A review serves them before the wants, the oldest first.

use serde::{Deserialize, Serialize};
use warband_core::{Name, Slot};
use warband_expr::Context;
use warband_world::{Commit, ReferenceScan, Ticket};

use super::Production;
use super::products::ProductId;
use super::review::{EconomyDecision, EconomyReview};
use super::schedule::{Buyer, Motive, PurchaseObstacle};
use crate::orders::holder;
use crate::{OrderCommit, OrderId};

/// One call of `production.purchase`, until what it asked for is made or given up.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct PurchaseRequest {
    pub product: ProductId,
    pub context: Context,
    /// The action's claims are held under this id, which no order has.
    pub claims: OrderId,
    /// Its maker's order, once that is given.
    pub order: Option<OrderId>,
    /// The call, while it runs.
    pub call: Option<Ticket>,
    /// The stage at which the call is done.
    pub until: RequestStage,
    /// Whether it goes on waiting for its order after the call has stopped.
    pub keep: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum RequestStage {
    Queued,
    Ordered,
    Made,
}

impl RequestStage {
    pub(super) const NAMES: [&str; 3] = ["queued", "ordered", "made"];

    pub(super) fn named(name: Name) -> Option<Self> {
        [Self::Queued, Self::Ordered, Self::Made].into_iter().find(|&it| Name::new(Self::NAMES[it as usize]) == name)
    }
}

impl PurchaseRequest {
    pub(super) fn is_of(&self, ticket: Ticket) -> bool {
        self.call.is_some_and(|call| call.serial == ticket.serial)
    }

    /// Notes that it is being ordered, and gives the id that stands for its order until that is given. The order then
    /// holds the ids of its context.
    pub(super) fn note_order(&mut self) -> OrderId {
        self.context = Context::EMPTY;
        *self.order.insert(self.claims)
    }

    /// Whether its action has reason not to ask again: it waits in the queue, or its result is needed and not yet there.
    pub(super) fn is_awaited(&self) -> bool {
        self.until == RequestStage::Made || self.order.is_none() && self.call.is_none()
    }
}

impl EconomyReview<'_> {
    pub(super) fn serve_requests(&mut self) {
        let mut at = 0;
        while let Some(&request) = self.economy.requests.get(at).filter(|_| !self.is_full()) {
            if request.order.is_some() {
                at += 1;
                continue;
            }
            match self.serve_request(at, request.product) {
                Ok(stage) => {
                    let call = self.economy.requests[at].call.take_if(|_| stage >= request.until);
                    self.decisions.extend(call.map(|call| EconomyDecision::EndCall(call, Ok(()))));
                    at += 1;
                }
                Err(why) => self.close_request(at, Err(why)),
            }
        }
    }

    /// The stage that a request reaches in this review, or why it is given up.
    fn serve_request(&mut self, at: usize, id: ProductId) -> Result<RequestStage, &'static str> {
        if let Some(choice) = self.product(id).choice {
            let members = &mut self.scratch.members;
            members.iter_mut().for_each(|member| member.is_listed = false);
            self.reader.membership.list(
                choice.among,
                Name::NONE,
                self.commander,
                self.reader.world.entities,
                |listed| {
                    for entity in listed {
                        let found = members.binary_search_by_key(entity, |member| member.entity);
                        found.into_iter().for_each(|at| members[at].is_listed = true);
                    }
                },
            );
            self.scratch.products[id].is_possible = self.has_maker(id);
        }
        let motive = Motive { buyer: Buyer::Request(at), weight: 1.0, needed_by: None };
        let is_possible = self.scratch.products[id].is_possible;
        self.schedule_purchase(id, motive);
        let obstacle =
            if is_possible { self.scratch.lines.last().and_then(|line| line.obstacle) } else { self.bar(id) };
        match obstacle {
            None if self.economy.requests[at].order.is_some() => Ok(RequestStage::Ordered),
            Some(obstacle) if self.scratch.products[id].is_stalled => Err(why_stalled(obstacle)),
            _ => Ok(RequestStage::Queued),
        }
    }

    pub(super) fn close_request(&mut self, at: usize, result: Result<(), &'static str>) {
        let request = self.economy.requests.remove(at);
        self.decisions.push(EconomyDecision::Release(request.claims));
        self.decisions.extend(request.call.map(|call| EconomyDecision::EndCall(call, result)));
        self.decisions.push(EconomyDecision::Wake);
    }
}

fn why_stalled(obstacle: PurchaseObstacle) -> &'static str {
    match obstacle {
        PurchaseObstacle::Condition => "the product's `when` does not hold",
        PurchaseObstacle::UnknownResource(_) => "it costs what is not among this brain's resources",
        PurchaseObstacle::Requires(_) => "a product that it requires cannot be had",
        PurchaseObstacle::NoSite => "no site is free and within a maker's reach",
        PurchaseObstacle::Failing => "its orders keep failing",
        PurchaseObstacle::Saving(..) | PurchaseObstacle::Supply(_) | PurchaseObstacle::Dry(_) => {
            "it lacks a resource of which none is coming in"
        }
        PurchaseObstacle::MakerToCome(_)
        | PurchaseObstacle::NoMaker
        | PurchaseObstacle::MakersBusy
        | PurchaseObstacle::MakersUnavailable => "there is no maker, and none can be bought",
    }
}

impl Production {
    /// Gives up the requests that have no order yet and are about a despawned entity.
    pub fn drop_references(slot: Slot, scan: &mut ReferenceScan<'_>, commit: &mut OrderCommit<'_>) {
        Self::drop_requests(slot, commit, |request| request.order.is_none() && scan.is_about_gone(&request.context));
    }

    /// Removes some of a commander's requests, and releases their claims.
    pub(super) fn drop_requests(
        slot: Slot,
        commit: &mut OrderCommit<'_>,
        is_dropped: impl FnMut(&mut PurchaseRequest) -> bool,
    ) {
        let OrderCommit { engine: Commit { entities, .. }, production, claims, .. } = commit;
        if production.economies[slot].as_ref().is_none_or(|economy| economy.requests.is_empty()) {
            return;
        }
        for request in production.economies[slot].get_or_insert_default().requests.extract_if(.., is_dropped) {
            claims.release(holder(entities.entity(slot), request.claims), entities);
        }
    }
}
