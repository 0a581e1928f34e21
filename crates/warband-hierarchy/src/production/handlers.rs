//! The handlers `production.purchase` and `production.save`, by which plans and trees use production.

use warband_behavior::{ActionTracker, CallStop, HandlerCall, Handlers};
use warband_core::{Name, Problem, Type, Value, math};
use warband_expr::{Accepts, Context, Expr, Program, Signature, Vocabulary, Word};
use warband_objects::{Claims, Holder, Purpose};
use warband_world::{Status, SystemId, Ticket};

use super::Production;
use super::products::{ProductId, ResourceId};
use super::requests::{PurchaseRequest, RequestStage};
use crate::membership::MemberList;
use crate::orders::holder;
use crate::{OrderCommit, Orders};

const PURCHASE: u32 = 0;
const SAVE: u32 = 1;

/// The parameters of `production.purchase`.
const PRODUCT: usize = 0;
const ORDER: usize = 1;
const MAKER: usize = 2;
const AMONG: usize = 3;
const BY: usize = 4;
const UNTIL: usize = 5;
const KEEP: usize = 6;

/// The parameters of `production.save`.
const RESOURCE: usize = 0;
const STOCK: usize = 1;

/// The most requests of one commander that may wait for their orders.
const MAX_WAITING: usize = 64;
/// The key on the blackboard of the least that a call of `production.save` has had free.
const LEAST_FREE: &str = "production.least_free";

pub(super) fn declare(vocabulary: &mut Vocabulary) {
    let source = SystemId::Production.source();
    vocabulary.list("stage of a purchase", RequestStage::NAMES);
    vocabulary.stock(Word::Handler, "production.purchase", Signature::new(source, PURCHASE), |signature| {
        signature
            .optional("product", Accepts::name("product"), Value::Missing)
            .optional("order", Accepts::name("order"), Value::Missing)
            .optional("maker", Accepts::name("tag"), Value::Missing)
            .optional("among", Accepts::name("receiver"), Name::new("members"))
            .optional("by", Accepts::Each(Type::Number), 0.0)
            .optional("until", Accepts::name("stage of a purchase"), Name::new("ordered"))
            .optional("keep", Type::Bool, false)
            .optional("amount", Type::Number, Value::Missing);
    });
    vocabulary.stock(Word::Handler, "production.save", Signature::new(source, SAVE), |signature| {
        signature.param("resource", Accepts::name("claim")).param("stock", Type::Number);
    });
}

/// What a call of one of production's handlers declares.
pub(super) enum ProductionCall {
    /// It buys a product of the section `products`.
    Purchase,
    /// It describes what it buys, which becomes a product with its action's name.
    OwnProduct {
        order: Name,
        maker: Name,
        choice: MakerChoice,
    },
    Save {
        resource: Name,
        stock: Expr,
    },
}

/// How the maker of an action's own product is chosen.
#[derive(Clone, Copy)]
pub(super) struct MakerChoice {
    pub among: MemberList,
    pub by: Expr,
}

impl ProductionCall {
    /// Checks a call, if it is of one of production's handlers.
    pub(super) fn read(call: &HandlerCall, program: &Program) -> Option<Result<Self, Problem>> {
        let (address, args) = (call.handler.address, call.args.exprs());
        let constant = |at: usize| program.as_constant(args[at]).and_then(|value| value.name().some());
        let own_product = || {
            let choice = MakerChoice { among: MemberList::named(constant(AMONG)?)?, by: args[BY] };
            Some(Self::OwnProduct { order: constant(ORDER)?, maker: constant(MAKER)?, choice })
        };
        (address.source == SystemId::Production.source()).then(|| match address.index {
            SAVE => (constant(RESOURCE).map(|resource| Self::Save { resource, stock: args[STOCK] }))
                .ok_or_else(|| Problem::new("the `resource` of `production.save` must be a name, not an expression")),
            _ if args[PRODUCT] != Expr::MISSING && [args[ORDER], args[MAKER]] == [Expr::MISSING; 2] => {
                Ok(Self::Purchase)
            }
            _ => own_product().filter(|_| args[PRODUCT] == Expr::MISSING).ok_or_else(|| {
                Problem::new("`production.purchase` needs either a `product`, or an `order` and a `maker`")
                    .help("write those two as names, and `among` as `members`, `units`, `subordinates` or `unassigned`")
            }),
        })
    }
}

/// What runs production's handlers.
pub struct ProductionHandlers<'a> {
    /// The economies.
    pub production: &'a Production,
    /// Says how much of a stock is reserved.
    pub claims: &'a Claims,
}

/// What a call of one of production's handlers asks for.
pub struct ProductionIntent(Ticket, EconomyChange);

enum EconomyChange {
    Request { product: ProductId, context: Context, until: RequestStage, keep: bool },
    Await(ResourceId),
    CallStopped,
}

impl Handlers for ProductionHandlers<'_> {
    type Intent = ProductionIntent;

    fn handle(&self, index: u32, tracker: &mut ActionTracker<'_>, intents: &mut Vec<ProductionIntent>) -> Status {
        tracker.progress();
        let ticket = tracker.ticket();
        let mut ask = |change| intents.push(ProductionIntent(ticket, change));
        if index == SAVE { self.save(tracker, &mut ask) } else { self.purchase(tracker, &mut ask) }
    }

    fn stop(stop: &CallStop) -> Option<ProductionIntent> {
        Some(ProductionIntent(stop.ticket, EconomyChange::CallStopped))
    }
}

impl ProductionHandlers<'_> {
    /// A review ends the call.
    fn purchase(&self, tracker: &mut ActionTracker<'_>, ask: &mut impl FnMut(EconomyChange)) -> Status {
        let entities = tracker.reader().entities;
        let requests = self.production.economy(tracker.agent(), entities).map_or(&[][..], |it| &it.requests);
        if !tracker.is_pending() {
            let is_open = requests.iter().any(|request| request.is_of(tracker.ticket()));
            return if is_open { Status::Running } else { tracker.fail("what it was to buy, or buy for, is gone") };
        }
        let name = match tracker.is_given(PRODUCT) {
            true => tracker.arg_at(PRODUCT).name(),
            false => entities.rules().action(tracker.template()).name,
        };
        let Some(product) = self.production.table.products.get_index_of(&name) else {
            return tracker.fail("there is no such product");
        };
        if requests.iter().filter(|request| request.order.is_none()).count() >= MAX_WAITING {
            return tracker.fail(format_args!("{MAX_WAITING} purchases are waiting already"));
        }
        let Some(until) = RequestStage::named(tracker.arg_at(UNTIL).name()) else {
            return tracker.fail("its `until` is not a stage of a purchase");
        };
        let keep = until == RequestStage::Queued || tracker.arg_at(KEEP).holds();
        ask(EconomyChange::Request { product, context: *tracker.context(), until, keep });
        Status::Running
    }

    /// It is done once a whole unit more is free, since that is what a plan's counter shows.
    fn save(&self, tracker: &mut ActionTracker<'_>, ask: &mut impl FnMut(EconomyChange)) -> Status {
        let (production, world, agent) = (self.production, tracker.reader(), tracker.agent());
        let (name, stock) = (tracker.arg_at(RESOURCE).name(), tracker.arg_at(STOCK).number());
        let policy = world.entities.slot(agent).and_then(|slot| production.policies.of(world.entities.kind_id(slot)));
        let resource = production.table.resources.get_index_of(&name);
        let Some(resource) = resource.filter(|&id| policy.is_some_and(|policy| policy.has_stock(id))) else {
            return tracker.fail("its brain's `production` has no such resource with a `stock`");
        };
        if production.is_dry(agent, resource, stock, world) {
            return tracker.fail("none is coming in");
        }
        let free = (stock - self.claims.total(agent, name)).floor();
        let least = if tracker.is_pending() { free } else { tracker.get(LEAST_FREE).number() };
        if free > least {
            return Status::Done;
        }
        tracker.set(LEAST_FREE, math::min(free, least));
        ask(EconomyChange::Await(resource));
        Status::Running
    }
}

impl Production {
    /// Does what a handler asked for.
    pub fn apply(
        ProductionIntent(ticket, change): ProductionIntent,
        orders: &mut Orders,
        commit: &mut OrderCommit<'_>,
    ) {
        let (entities, now, agent) = (commit.entities, commit.now, ticket.agent);
        let Some(slot) = entities.slot(agent) else { return };
        if commit.production.economies[slot].is_none() && !matches!(change, EconomyChange::CallStopped) {
            commit.production.open_economy(slot, &commit.engine);
        }
        let Some(Some(economy)) = commit.production.economies.get_mut(slot) else { return };
        match change {
            EconomyChange::Request { product, context, until, keep } => {
                let claims = orders.new_id();
                economy.requests.push(PurchaseRequest {
                    product,
                    context,
                    claims,
                    order: None,
                    call: Some(ticket),
                    until,
                    keep,
                });
                let action = Holder { agent, purpose: Purpose::Action(ticket.channel) };
                commit.claims.transfer(action, holder(agent, claims), entities);
                commit.engine.refer(slot, [context.target, context.item]);
                commit.production.reviews.hasten(slot, now);
            }
            EconomyChange::Await(resource) => economy.accounts[resource].await_more(now),
            EconomyChange::CallStopped => {
                let Some(request) = economy.requests.iter_mut().find(|request| request.is_of(ticket)) else { return };
                request.call = None;
                Self::drop_requests(slot, commit, |it| it.call.is_none() && it.order.is_none() && !it.keep);
            }
        }
    }
}
