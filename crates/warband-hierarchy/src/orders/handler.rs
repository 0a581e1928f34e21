//! The handler `order`.

use hashbrown::HashSet;
use warband_behavior::{ActionTracker, CallStop, Handlers};
use warband_core::{Entity, Name, Schedule, Type, Value};
use warband_expr::{Accepts, Context, Signature, Vocabulary, Word};
use warband_objects::{Holder, Purpose};
use warband_world::{Entities, Status, SystemId, Ticket};

use super::batch::{IssuingCall, OrderBatch, OrderWait, holder};
use super::{Issue, OrderId, OrderStage, Orders};
use crate::membership::{MemberList, is_tagged};
use crate::{Membership, OrderCommit};

const ORDER: usize = 0;
const TO: usize = 1;
const ROLE: usize = 2;
const TAG: usize = 3;
const WHERE: usize = 4;
const BEST: usize = 5;
const BY: usize = 6;
const ABOUT: usize = 7;
const PRIORITY: usize = 8;
const QUEUE: usize = 9;
const WAIT: usize = 10;
const QUORUM: usize = 11;
const KEEP: usize = 12;
const WITH_CLAIMS: usize = 13;

const LEADER: Name = Name::new("leader");
const SELF: Name = Name::new("self");
const TARGET: Name = Name::new("target");
const ITEM: Name = Name::new("item");
const ALL: Name = Name::new("all");
const ANY: Name = Name::new("any");
const SETTLED: Name = Name::new("settled");

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    vocabulary.list("receiver", MemberList::NAMES.into_iter().chain(["leader", "self", "target", "item"]));
    vocabulary.list("way to wait", ["all", "any", "settled", "none"]);
    vocabulary.stock(Word::Handler, "order", Signature::new(SystemId::Orders.source(), 0), |signature| {
        signature
            .param("order", Accepts::name("order"))
            .optional("to", Accepts::name("receiver"), Name::new("members"))
            .optional("role", Accepts::name("squad role"), Value::Missing)
            .optional("tag", Accepts::name("tag"), Value::Missing)
            .optional("where", Accepts::Each(Type::Bool), true)
            .optional("best", Type::Number, f32::INFINITY)
            .optional("by", Accepts::Each(Type::Number), 0.0)
            .optional("about", Type::Id, Value::Missing)
            .optional("priority", Type::Number, Value::Missing)
            .optional("queue", Type::Bool, false)
            .optional("wait", Accepts::name("way to wait"), ALL)
            .optional("quorum", Type::Number, Value::Missing)
            .optional("keep", Type::Bool, false)
            .optional("with_claims", Type::Bool, false)
            .optional("target", Type::Id, Value::Missing)
            .optional("item", Type::Id, Value::Missing)
            .optional("place", Type::Position, Value::Missing)
            .optional("amount", Type::Number, Value::Missing);
    });
}

/// What runs the handler `order`.
pub struct OrderHandlers<'a> {
    /// The orders.
    pub orders: &'a Orders,
    /// Says who the receivers are.
    pub membership: &'a Membership,
}

/// What a call of `order` asks for.
pub struct OrderIntent(OrderChange);

enum OrderChange {
    Issue {
        name: Name,
        issue: Issue,
        receivers: Vec<Entity>,
        call: Option<IssuingCall>,
        with_claims: bool,
    },
    /// The issuer's members have changed since the order was given.
    Amend {
        id: OrderId,
        version: u32,
        kept: Vec<Entity>,
        dropped: Vec<Entity>,
        added: Vec<Entity>,
    },
    CallStopped(Ticket),
}

impl Handlers for OrderHandlers<'_> {
    type Intent = OrderIntent;

    fn handle(&self, _: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<OrderIntent>) -> Status {
        if tracker.is_pending() {
            return self.orders.start(tracker, self.membership, intents);
        }
        let id = self.orders.index.by_call.get(&(tracker.agent(), tracker.ticket().serial));
        let Some((&id, batch)) = id.and_then(|id| self.orders.issued.batches.get_key_value(id)) else {
            return tracker.fail("its order has been withdrawn");
        };
        if batch.call.is_some_and(|call| call.version != version(tracker, self.membership)) {
            intents.push(OrderIntent(amend(id, batch, tracker, self.membership)));
        }
        if self.orders.is_being_carried_out(id, batch, tracker.reader().entities) {
            tracker.progress();
        }
        Status::Running
    }

    fn stop(stop: &CallStop) -> Option<OrderIntent> {
        Some(OrderIntent(OrderChange::CallStopped(stop.ticket)))
    }
}

impl Orders {
    fn start(
        &self,
        tracker: &mut ActionTracker<'_>,
        membership: &Membership,
        intents: &mut Vec<OrderIntent>,
    ) -> Status {
        let name = tracker.arg_at(ORDER).name();
        let about = tracker.is_given(ABOUT).then(|| tracker.arg_at(ABOUT).id());
        let receivers = choose(candidates(tracker, membership), 0, tracker);
        if !self.is_defined(name) {
            return tracker.fail("there is no such order");
        }
        if receivers.is_empty() {
            return tracker.fail("there is nobody to give the order to");
        }
        if about == Some(Entity::NONE) {
            return tracker.fail("its `about` is missing");
        }
        let issue = Issue {
            context: Context { target: about.unwrap_or(tracker.target()), ..*tracker.context() },
            issuer: Some(tracker.agent()),
            priority: Some(tracker.arg_at(PRIORITY).number())
                .filter(|priority| priority.is_finite() && *priority > 0.0),
            queue: tracker.arg_at(QUEUE).holds(),
        };
        let wait = wait(tracker);
        let with_claims = tracker.arg_at(WITH_CLAIMS).holds();
        let keep = wait == OrderWait::Quorum(0) || tracker.arg_at(KEEP).holds();
        // An action's claims are released as it stops, so it must outlive the tick in which it hands them over.
        let goes_on = wait != OrderWait::Quorum(0) || with_claims;
        let call = goes_on.then(|| IssuingCall {
            ticket: tracker.ticket(),
            wait,
            keep,
            version: version(tracker, membership),
        });
        intents.push(OrderIntent(OrderChange::Issue { name, issue, receivers, call, with_claims }));
        if goes_on { Status::Running } else { Status::Done }
    }

    /// Whether waiting for an order is progress: a receiver is working on it or keeping to a standing one, or it is
    /// only a matter of time, since the order or a report is on its way or the order offers nothing and expires.
    fn is_being_carried_out(&self, id: OrderId, batch: &OrderBatch, entities: &Entities) -> bool {
        let mut holders = 0;
        for queue in batch.receivers.iter().filter_map(|&receiver| self.order_queue(receiver, entities)) {
            let Some(order) = queue.find(id).map(|at| &queue.orders[at]) else { continue };
            let definition = self.definition(order);
            let is_timer =
                definition.actions.is_empty() && definition.goal == Name::NONE && order.deadline != Schedule::NEVER;
            let is_kept = queue.working > 0 || definition.is_standing || is_timer;
            if order.stage == OrderStage::Sent || (order.stage == OrderStage::InForce && is_kept) {
                return true;
            }
            holders += 1;
        }
        holders < batch.open
    }

    /// Does what a handler asked for.
    pub fn apply(&mut self, OrderIntent(intent): OrderIntent, commit: &mut OrderCommit<'_>) {
        match intent {
            OrderChange::Issue { name, issue, receivers, call, with_claims } => {
                let id = self.open_batch(name, issue, call);
                if let Some(IssuingCall { ticket: Ticket { agent, channel, .. }, .. }) = call.filter(|_| with_claims) {
                    let action = Holder { agent, purpose: Purpose::Action(channel) };
                    commit.claims.transfer(action, holder(agent, id), commit.engine.entities);
                    self.issued.batches.entry(id).and_modify(|batch| batch.has_claims = true);
                }
                self.dispatch(id, &receivers, commit);
                self.update_batch(id, commit);
            }
            OrderChange::Amend { id, version, kept, dropped, added } => {
                let batch = self.issued.batches.get_mut(&id).map(Box::as_mut);
                let Some(OrderBatch { receivers, call: Some(call), .. }) = batch else { return };
                (*receivers, call.version) = (kept, version);
                self.dispatch(id, &added, commit);
                dropped.into_iter().for_each(|receiver| self.withdraw_from(receiver, id, commit));
            }
            OrderChange::CallStopped(ticket) => self.call_stopped(ticket, commit),
        }
    }
}

fn wait(tracker: &ActionTracker<'_>) -> OrderWait {
    match (tracker.arg_at(QUORUM), tracker.arg_at(WAIT).name()) {
        (Value::Number(quorum), _) => OrderWait::Quorum(quorum.ceil() as u32),
        (_, ALL) => OrderWait::All,
        (_, ANY) => OrderWait::Quorum(1),
        (_, SETTLED) => OrderWait::Settled,
        _ => OrderWait::Quorum(0),
    }
}

fn version(tracker: &ActionTracker<'_>, membership: &Membership) -> u32 {
    membership.group(tracker.agent(), tracker.reader().entities).map_or(0, |group| group.version)
}

/// The brains that `to`, `role` and `tag` name.
fn candidates(tracker: &ActionTracker<'_>, membership: &Membership) -> Vec<Entity> {
    let entities = tracker.reader().entities;
    let me = tracker.agent();
    let to = tracker.arg_at(TO).name();
    let role = tracker.arg_at(ROLE).name();
    let tag = tracker.arg_at(TAG).name();
    let mut found = Vec::new();
    match (MemberList::named(to), to) {
        (Some(list), _) => membership.list(list, tag, me, entities, |some| found.extend_from_slice(some)),
        (_, LEADER) => found.extend(membership.leader(me, entities)),
        (_, SELF) => found.push(me),
        (_, TARGET) => found.push(tracker.target()),
        (_, ITEM) => found.push(tracker.context().item),
        (_, one) => found.push(one.id()),
    }
    let has_role = |it| membership.role(it, entities).unwrap_or(const { Name::new("none") }) == role;
    let thinks = |it| entities.slot(it).is_some_and(|slot| entities.kind(slot).think.is_some());
    found.retain(|&it| thinks(it) && is_tagged(it, tag, entities) && (role == Name::NONE || has_role(it)));
    found
}

/// The candidates that `where`, `best` and `by` leave, beside `chosen` others.
fn choose(mut candidates: Vec<Entity>, chosen: usize, tracker: &ActionTracker<'_>) -> Vec<Entity> {
    candidates.retain(|&it| tracker.arg_for(WHERE, it).holds());
    let wanted = (tracker.arg_at(BEST).number() as usize).saturating_sub(chosen);
    if wanted >= candidates.len() {
        return candidates;
    }
    let merit = |it| if let Value::Number(merit) = tracker.arg_for(BY, it) { merit } else { f32::NEG_INFINITY };
    let mut ranked: Vec<_> = candidates.into_iter().map(|it| (merit(it), it)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked[..wanted].iter().map(|&(_, it)| it).collect()
}

/// Takes the order from those who have left its list or role, and gives it to those who have joined.
fn amend(id: OrderId, batch: &OrderBatch, tracker: &ActionTracker<'_>, membership: &Membership) -> OrderChange {
    let to = tracker.arg_at(TO).name();
    let version = version(tracker, membership);
    if MemberList::named(to).is_none() && to != LEADER {
        return OrderChange::Amend {
            id,
            version,
            kept: batch.receivers.clone(),
            dropped: Vec::new(),
            added: Vec::new(),
        };
    }
    let mut newcomers = candidates(tracker, membership);
    let mut eligible: HashSet<Entity> = newcomers.iter().copied().collect();
    let (kept, dropped): (Vec<_>, _) = batch.receivers.iter().partition(|&receiver| eligible.remove(receiver));
    newcomers.retain(|it| eligible.contains(it));
    OrderChange::Amend { id, version, added: choose(newcomers, kept.len(), tracker), kept, dropped }
}
