//! Orders going down the chain of command, and reports coming up.

mod batch;
mod check;
mod def;
mod goal;
mod handler;
mod inputs;
mod lifecycle;
mod queue;
mod references;
mod retime;
mod system;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use warband_core::{BySlot, Entity, Name, Problem, Problems, Random, Schedule, Tick};
use warband_expr::{Context, Vocabulary};
use warband_utility::TemplateId;
use warband_world::{Entities, Origin, Rules, SystemId};

use self::batch::OrderBatch;
pub(crate) use self::batch::holder;
pub use self::check::OrderChecks;
use self::def::CompiledOrder;
pub use self::def::OrderDef;
pub use self::handler::{OrderHandlers, OrderIntent};
use self::queue::{OrderDefId, OrderQueue, OrderStage, QueuedOrder};

/// The system that carries orders to their receivers, offers what they offer, and reports back.
#[derive(Clone, Default)]
pub struct Orders {
    definitions: Arc<Vec<CompiledOrder>>,
    queues: BySlot<OrderQueue>,
    issued: IssuedOrders,
    index: BatchIndex,
}

#[derive(Clone, Serialize, Deserialize)]
struct IssuedOrders<R = ReasonedReport> {
    checks: Schedule,
    batches: BTreeMap<OrderId, Box<OrderBatch>>,
    /// How many batches there have been, which is the next one's id.
    count: u64,
    /// The orders on their way, by when they arrive.
    in_transit: BTreeMap<Tick, VecDeque<(Entity, OrderId)>>,
    /// The reports on their way, by when they arrive.
    reports: BTreeMap<Tick, Vec<R>>,
}

impl Default for IssuedOrders {
    fn default() -> Self {
        let (checks, batches, count, in_transit, reports) = Default::default();
        Self { checks, batches, count, in_transit, reports }
    }
}

/// Indexes of the batches. They are not saved: a restore builds them again.
#[derive(Clone, Default)]
struct BatchIndex {
    by_issuer: BTreeSet<(Entity, OrderId)>,
    /// By the agent and serial of the call that waits.
    by_call: HashMap<(Entity, u32), OrderId>,
    /// How many orders of each issuer and name have yet to be reported over.
    open: HashMap<(Entity, Name), u32>,
}

/// One issue of an order, to one receiver or to many. An id is never used for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct OrderId(pub u64);

/// Where an order is in its life. The last five are its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OrderState {
    /// On its way, or waiting behind another.
    Issued,
    /// In force.
    Accepted,
    /// Carried out.
    Done,
    /// It could not be carried out, or its receiver was despawned.
    Failed,
    /// Its receiver would not take it.
    Refused,
    /// Taken back, replaced, or cut off from its issuer.
    Withdrawn,
    /// Its time ran out.
    Expired,
}

impl OrderState {
    const ALL: [Self; 7] =
        [Self::Issued, Self::Accepted, Self::Done, Self::Failed, Self::Refused, Self::Withdrawn, Self::Expired];

    /// The `what` of the notice that an order has reached this state.
    pub const fn notice(self) -> &'static str {
        [
            "order_issued",
            "order_accepted",
            "order_done",
            "order_failed",
            "order_refused",
            "order_withdrawn",
            "order_expired",
        ][self as usize]
    }

    /// Its name in expressions.
    pub const fn name(self) -> &'static str {
        self.notice().split_at("order_".len()).1
    }
}

/// How an order is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Issue {
    /// What it applies to.
    pub context: Context,
    /// The commander that gives it and hears the reports. With none, it is the game's or a player's.
    pub issuer: Option<Entity>,
    /// A priority in place of the order's own, above 0.
    pub priority: Option<f32>,
    /// Whether it waits for the receiver's other orders to end, instead of replacing them.
    pub queue: bool,
}

/// An order that a receiver holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldOrder {
    /// Which issue it belongs to.
    pub id: OrderId,
    /// Its [name](Entity::named).
    pub name: Entity,
    /// Who gave it, or [`Entity::NONE`] for the game.
    pub issuer: Entity,
    /// What it applies to: as given, and once it is accepted as computed for this receiver.
    pub context: Context,
    /// The priority of what it offers.
    pub priority: f32,
    /// `Issued` or `Accepted`.
    pub state: OrderState,
    /// The tick in which it reached that state.
    pub since: Tick,
}

/// A report, and the name of the reason if it is of a failure.
type ReasonedReport = (OrderStateReport, Name);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct OrderStateReport {
    from: Entity,
    id: OrderId,
    name: Name,
    state: OrderState,
    /// Whether an end other than `Done` is no fault of the receiver's, so that a waiting issuer goes on without it.
    is_excused: bool,
}

impl Orders {
    /// The most orders that one receiver holds. It refuses more.
    pub(crate) const MAX_HELD: usize = 256;

    /// Adds the handler `order`, and the inputs `order`, `orders`, `ordered` and `report` with their fields.
    pub fn declare<'a>(names: impl IntoIterator<Item = &'a str>, vocabulary: &mut Vocabulary) {
        vocabulary.list("notice", OrderState::ALL.map(OrderState::notice));
        vocabulary.list("order", names.into_iter().chain(["none"]));
        vocabulary.list("report", OrderState::ALL[1..].iter().map(|state| state.name()).chain(["none"]));
        inputs::declare(vocabulary);
        handler::declare(vocabulary);
    }

    /// Checks an order and adds it.
    pub fn compile(&mut self, name: &str, def: &OrderDef, rules: &mut Rules, problems: &mut Problems) {
        let definitions = Arc::get_mut(&mut self.definitions).expect("orders are compiled before they are shared");
        if definitions.len() == usize::from(OrderDefId::MAX) {
            return problems.report(Problem::new(format!("there are more than {} orders", OrderDefId::MAX)));
        }
        let new = CompiledOrder::compile(name, def, rules, problems);
        definitions.insert(definitions.partition_point(|known| known.name < new.name), new);
    }

    /// Whether the specs have an order of this name.
    pub fn is_defined(&self, name: Name) -> bool {
        self.definition_named(name).is_some()
    }

    /// The orders that a receiver holds. Only the first can be in force.
    pub fn held(&self, receiver: Entity, entities: &Entities) -> Vec<HeldOrder> {
        self.each_held(receiver, entities).collect()
    }

    /// The actions whose failures an order's reason for failing stands for.
    pub fn attempted(&self, order: Name, why: Name) -> &[TemplateId] {
        let definition = self.definition_named(order).map(|id| &self.definitions[usize::from(id)]);
        definition.filter(|it| it.reasons.attempts == why).map_or(&[], |it| &it.actions)
    }

    /// Whether the end of an order has yet to be reported.
    pub(crate) fn is_open(&self, id: OrderId) -> bool {
        self.issued.batches.contains_key(&id)
    }

    /// The priority of the order of this name, or 0 if there is none.
    pub(crate) fn priority(&self, name: Name) -> f32 {
        self.definition_named(name).map_or(0.0, |definition| self.definitions[usize::from(definition)].priority)
    }

    pub(crate) fn each_held(&self, receiver: Entity, entities: &Entities) -> impl Iterator<Item = HeldOrder> {
        let describe = |order @ &QueuedOrder { id, context, priority, since, stage, .. }: &QueuedOrder| {
            let state = if stage == OrderStage::InForce { OrderState::Accepted } else { OrderState::Issued };
            HeldOrder {
                id,
                name: self.name_of(order).id(),
                issuer: self.issuer(order),
                context,
                priority,
                state,
                since,
            }
        };
        self.order_queue(receiver, entities).into_iter().flat_map(|queue| &queue.orders).map(describe)
    }

    fn definition_named(&self, name: Name) -> Option<OrderDefId> {
        self.definitions.binary_search_by_key(&name, |definition| definition.name).ok().map(|index| index as OrderDefId)
    }

    #[inline]
    fn definition(&self, order: &QueuedOrder) -> &CompiledOrder {
        &self.definitions[usize::from(order.definition)]
    }

    /// An order that new specs lack has no definition while it is being withdrawn, so its batch gives the name.
    fn name_of(&self, order: &QueuedOrder) -> Name {
        let as_issued = || self.issued.batches.get(&order.id).map_or(Name::NONE, |batch| batch.name);
        self.definitions.get(usize::from(order.definition)).map_or_else(as_issued, |definition| definition.name)
    }

    fn issuer(&self, order: &QueuedOrder) -> Entity {
        self.issued.batches.get(&order.id).map_or(Entity::NONE, |batch| batch.issuer())
    }

    /// The same for an order that is given again, so that the action which carries it out goes on undisturbed.
    fn origin(&self, order: &QueuedOrder) -> Origin {
        Origin {
            source: SystemId::Orders.source(),
            key: order.context.keyed(Random::new(self.definition(order).name.key())).bits(),
        }
    }

    #[inline]
    fn order_queue(&self, receiver: Entity, entities: &Entities) -> Option<&OrderQueue> {
        Some(&self.queues[entities.slot(receiver)?])
    }
}
