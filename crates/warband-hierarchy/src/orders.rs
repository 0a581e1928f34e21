//! Orders going down the chain of command, and reports coming up.

mod batch;
mod check;
mod def;
mod goal;
mod handler;
mod inputs;
mod life;
mod part;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use warband_behavior::{Census, Numbered, Origin, Private, Rules};
use warband_core::{BySlot, Entity, Problems, Random, Schedule, Scratch, Tick};
use warband_expr::{Context, Vocabulary};

use self::batch::Batch;
pub use self::def::OrderDef;
use self::def::Terms;

/// The part that carries orders to their receivers, offers what they offer, and reports back.
#[derive(Clone, Default)]
pub struct Orders {
    terms: Arc<Vec<Terms>>,
    desks: BySlot<Desk>,
    book: Book,
    index: Index,
    checks: Scratch<Private<check::Checks>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Book {
    checks: Schedule,
    batches: BTreeMap<OrderId, Box<Batch>>,
    issued: u64,
    /// The orders on their way, by when they arrive.
    dispatches: BTreeMap<Tick, VecDeque<(Entity, OrderId)>>,
    /// The reports on their way, by when they arrive.
    reports: BTreeMap<Tick, Vec<Report>>,
}

/// Ways into the book's batches, which a restore builds again.
#[derive(Clone, Default)]
struct Index {
    by_issuer: BTreeSet<(Entity, OrderId)>,
    /// By the agent and serial of the call that waits.
    by_call: HashMap<(Entity, u32), OrderId>,
    /// How many orders of each issuer and name have yet to be reported over.
    open: HashMap<(Entity, Entity), u32>,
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
    #[serde(skip)]
    terms: u32,
    /// The goal that its receiver is pursuing for it.
    goal: Entity,
    deadline: Tick,
    refresh: Tick,
    failures: u32,
    has_arrived: bool,
    queue: bool,
    /// Whether its target was in the census when it was accepted, so that the target's leaving means something.
    watches: bool,
}

impl HeldOrder {
    /// The same for an order that is given again, so that the action which carries it out goes on undisturbed.
    fn origin(&self) -> Origin {
        Origin { source: Orders::SOURCE, key: self.context.keyed(Random::new(self.name.0)).bits() }
    }

    fn has_lost_its_target(&self, census: &Census) -> bool {
        self.watches && census.slot(self.context.target).is_none()
    }
}

/// One receiver's orders.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Desk {
    /// In the order that they were given. Only the first can be in force.
    orders: ThinVec<HeldOrder>,
    /// The latest report from it to arrive. Its parts lie apart, since they then pack better.
    reported: Option<OrderState>,
    reported_order: Entity,
    reported_at: Tick,
    /// How many of its running actions an order offered.
    working: u16,
}

impl Desk {
    #[inline]
    fn in_force(&self) -> Option<&HeldOrder> {
        self.orders.first().filter(|order| order.state == OrderState::Accepted)
    }

    fn find(&self, id: OrderId) -> Option<usize> {
        self.orders.iter().position(|order| order.id == id)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Report {
    from: Entity,
    id: OrderId,
    name: Entity,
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
        let terms = Arc::get_mut(&mut self.terms).expect("orders are compiled before they are shared");
        let new = Terms::compile(name, def, rules, problems);
        terms.insert(terms.partition_point(|known| known.name < new.name), new);
    }

    /// Whether the specs have an order of this [name](Entity::named).
    pub fn is_defined(&self, name: Entity) -> bool {
        self.terms_named(name).is_some()
    }

    /// The orders that a receiver holds. Only the first can be in force.
    pub fn held(&self, receiver: Entity, census: &Census) -> &[HeldOrder] {
        self.desk(receiver, census).map_or(&[], |desk| &desk.orders)
    }

    fn terms_named(&self, name: Entity) -> Option<u32> {
        self.terms.binary_search_by_key(&name, |terms| terms.name).ok().map(|index| index as u32)
    }

    #[inline]
    fn terms(&self, order: &HeldOrder) -> &Terms {
        &self.terms[order.terms as usize]
    }

    #[inline]
    fn desk(&self, receiver: Entity, census: &Census) -> Option<&Desk> {
        Some(&self.desks[census.slot(receiver)?])
    }
}
