//! Production's turn in the tick, and its saved state.

use std::collections::BTreeMap;

use smallvec::SmallVec;
use warband_core::{BySlot, Entity, Name, Schedule, Slot, parallel};
use warband_expr::Context;
use warband_objects::Want;
use warband_world::{Commit, Entities, Renumbering, Request, System, SystemId, decode, encode};

use super::economy::{Banned, Economy, PurchaseStage};
use super::products::{CheckedRecipe, ProductId};
use super::review::{EconomyDecision, EconomyScratch, EconomyUpdate};
use super::{Production, ProductionReader};
use crate::orders::holder;
use crate::{Issue, Membership, OrderCommit, OrderId, OrderState, Orders};

/// The fewest reviews that are worth a thread.
const LEAST_REVIEWS: usize = 4;

/// The names of the products and of the resources, the game's recipes, the reviews, and the economies.
type SavedProduction =
    (Vec<Name>, Vec<Name>, BTreeMap<ProductId, CheckedRecipe>, Schedule, Vec<(Slot, Option<Box<Economy>>)>);

/// What this tick's reviews of economies have decided.
#[derive(Default)]
pub struct ProductionBuffers {
    due: Vec<Slot>,
    shares: Vec<ProductionShare>,
}

#[derive(Default)]
struct ProductionShare {
    scratch: EconomyScratch,
    reviewed: Vec<Slot>,
    /// One for each of `reviewed`. Any more are kept for their room.
    updates: Vec<EconomyUpdate>,
}

impl Production {
    /// Reviews the economies that are due.
    pub fn review_all(&self, reader: &ProductionReader<'_>, ProductionBuffers { due, shares }: &mut ProductionBuffers) {
        self.reviews.due(reader.world.now, due);
        parallel::map(due, LEAST_REVIEWS, shares, |due, ProductionShare { scratch, reviewed, updates }| {
            updates.resize_with(updates.len().max(due.len()), EconomyUpdate::default);
            for &slot in due {
                let update = &mut updates[reviewed.len()];
                reviewed
                    .extend(self.review(reader.world.entities.entity(slot), reader, scratch, update).map(|()| slot));
            }
        });
    }

    /// Gives the orders that the reviews have decided on.
    pub fn apply_reviews(buffers: &mut ProductionBuffers, orders: &mut Orders, commit: &mut OrderCommit<'_>) {
        for ProductionShare { reviewed, updates, .. } in &mut buffers.shares {
            for (slot, update) in reviewed.drain(..).zip(updates) {
                let (now, kind) = (commit.now, commit.entities.kind_id(slot));
                let production = &mut *commit.production;
                let period = production.policies.of(kind).map_or(Schedule::NEVER, |it| it.period);
                production.reviews.set(slot, Schedule::staggered(slot, now, if update.has_more { 1 } else { period }));
                production.economies[slot].get_or_insert_default().copy_from(&update.economy);
                update.decisions.iter().for_each(|&decision| carry_out(decision, slot, orders, commit));
            }
        }
    }

    /// Releases the claims of an action that asked for an order which has ended, unless it waits for the result to show.
    pub(crate) fn release_request(id: OrderId, issuer: Entity, commit: &mut OrderCommit<'_>) {
        let requests = commit.production.economy(issuer, commit.entities).map_or(&[][..], |it| &it.requests);
        if let Some(request) = requests.iter().find(|request| request.order == Some(id) && !request.is_awaited()) {
            commit.claims.release(holder(issuer, request.claims), commit.engine.entities);
        }
    }

    /// Learns that an order has ended.
    pub(crate) fn hear(&mut self, id: OrderId, issue: &Issue, receiver: Entity, end: OrderEnd, commit: &Commit<'_>) {
        let Some(slot) = issue.issuer.and_then(|issuer| commit.entities.slot(issuer)) else { return };
        let Some(Some(economy)) = self.economies.get_mut(slot) else { return };
        let is_gone = end.state == OrderState::Failed && end.is_excused;
        if let Some(purchase) = economy.purchases.iter_mut().find(|purchase| purchase.order == id) {
            let is_used_up = is_gone && self.table.products[purchase.product].recipe.uses_up;
            purchase.since = commit.now;
            purchase.stage = match end.state {
                _ if is_used_up => PurchaseStage::Finished,
                _ if is_gone => PurchaseStage::Lost,
                OrderState::Done => PurchaseStage::Finished,
                OrderState::Withdrawn => PurchaseStage::Withdrawn,
                _ => PurchaseStage::Failed,
            };
            self.reviews.hasten(slot, commit.now);
        } else if end.state != OrderState::Done
            && !end.is_excused
            && self.table.resources.contains(&Name::from_id(issue.context.item))
            && commit.entities.slot(issue.context.target).is_some()
        {
            let banned = Banned::Source { worker: receiver, source: issue.context.target };
            economy.ban(banned, commit.now, commit.rules().config.rate);
        }
    }

    /// Starts the economy of a new commander.
    pub fn spawned(&mut self, slot: Slot, commit: &Commit<'_>) {
        if self.policies.by_kind[commit.entities.kind_id(slot)].is_some() {
            self.open_economy(slot, commit);
        }
    }

    pub(super) fn open_economy(&mut self, slot: Slot, commit: &Commit<'_>) {
        if let Some(policy) = self.policies.of(commit.entities.kind_id(slot)) {
            self.economies[slot] = Some(Box::new(Economy::new(self.table.products.len(), self.table.resources.len())));
            // The game may spawn hundreds of factions at once, which must not all be reviewed in one tick.
            self.reviews.set(slot, Schedule::staggered(slot, commit.now, policy.period));
        }
    }

    /// Drops the economy of an entity that is leaving, whose orders and claims end with it, and tells its commanders.
    pub fn despawned(&mut self, slot: Slot, entity: Entity, membership: &Membership, entities: &Entities) {
        if !self.is_active() {
            return;
        }
        if self.economies.take(slot).is_some() {
            self.reviews.set(slot, Schedule::NEVER);
        }
        for commander in membership.superiors(entity, entities).filter_map(|it| entities.slot(it)) {
            let Some(Some(economy)) = self.economies.get_mut(commander) else { continue };
            economy.bans.retain(|ban| ban.of.member() != Some(entity));
            // Otherwise this loss would hide the arrival of another of its kind before the next review.
            for (product, record) in self.table.products.values().zip(&mut economy.records) {
                let is_counted = product.count.is_none() && product.kinds.contains(&entities.kind_id(slot));
                record.owned = record.owned.saturating_sub(is_counted.into());
            }
        }
    }

    /// Takes on what [`System::save`] wrote. The purchases of products that the specs no longer have are withdrawn, and
    /// a recipe of the game's that names one gives way to the specs'.
    pub fn restore(
        saved: &[u8],
        renumbering: &Renumbering,
        orders: &mut Orders,
        commit: &mut OrderCommit<'_>,
    ) -> Result<(), String> {
        let (old_products, old_resources, given, reviews, economies): SavedProduction = decode(saved)?;
        let entities = commit.entities;
        let mut economies = BySlot::restore(economies, entities.roster())?;
        if !given.values().all(CheckedRecipe::is_sound) {
            return Err("a recipe is out of range".to_owned());
        }
        let table = commit.production.table.clone();
        let product = |old: usize| table.products.get_index_of(old_products.get(old)?);
        let resource = |old: usize| table.resources.get_index_of(old_resources.get(old)?);
        for (id, recipe) in given.iter().filter_map(|(&id, it)| product(id).zip(it.renumbered(product, resource))) {
            commit.production.give(id, recipe, entities.rules());
        }
        let products: Vec<_> = table.products.keys().map(|it| old_products.iter().position(|old| old == it)).collect();
        let resources: Vec<_> =
            table.resources.iter().map(|it| old_resources.iter().position(|old| old == it)).collect();
        for (slot, commander) in entities.roster().iter() {
            commit.production.spawned(slot, &commit.engine);
            let Some(mut economy) = economies.take(slot) else { continue };
            commit.production.open_economy(slot, &commit.engine);
            for call in economy.requests.iter_mut().flat_map(|request| &mut request.call) {
                call.channel = renumbering.channel(call.channel).unwrap_or(call.channel);
            }
            let mut dropped = Vec::new();
            economy.renumber(&products, &resources, &mut dropped);
            if commit.production.economies[slot].is_some() {
                commit.production.economies[slot] = Some(economy);
                commit.production.reviews.hasten(slot, reviews.get(slot));
            } else {
                dropped.extend(economy.purchases.iter().map(|purchase| purchase.order));
                dropped.extend(economy.requests.iter().map(|request| request.claims));
            }
            for id in dropped {
                orders.withdraw(id, commit);
                commit.claims.release(holder(commander, id), entities);
            }
        }
        Ok(())
    }
}

/// How an order ended.
#[derive(Clone, Copy)]
pub(crate) struct OrderEnd {
    pub(crate) state: OrderState,
    /// Whether that is no fault of the receiver's.
    pub(crate) is_excused: bool,
}

fn carry_out(decision: EconomyDecision, slot: Slot, orders: &mut Orders, commit: &mut OrderCommit<'_>) {
    let commander = commit.entities.entity(slot);
    match decision {
        EconomyDecision::Buy(index, context) => buy(index, context, slot, orders, commit),
        EconomyDecision::Gather { worker, order, context } => {
            orders.issue(order, &[worker], Issue { context, issuer: Some(commander), ..Issue::default() }, commit);
        }
        EconomyDecision::Withdraw(id) => orders.withdraw(id, commit),
        EconomyDecision::Release(id) => commit.claims.release(holder(commander, id), commit.engine.entities),
        EconomyDecision::EndCall(ticket, result) => commit.request(Request::end(ticket, result)),
        EconomyDecision::Wake => commit.wake(commander),
        EconomyDecision::Notify(what, product, context) => {
            let name = commit.production.table.products[product].name;
            commit.notify(commander, what, name, context);
        }
    }
}

fn buy(index: usize, context: Context, slot: Slot, orders: &mut Orders, commit: &mut OrderCommit<'_>) {
    let (entities, production) = (commit.entities, &*commit.production);
    let commander = entities.entity(slot);
    let (Some(economy), Some(policy)) = (&production.economies[slot], production.policies.of(entities.kind_id(slot)))
    else {
        return;
    };
    let purchase = economy.purchases[index];
    let product = &production.table.products[purchase.product];
    let price = product.recipe.cost.iter().filter(|&&(resource, _)| policy.has_stock(resource));
    // The review has found that the price fits beside all other claims.
    let claim = |&(resource, amount): &(usize, f32)| Want {
        owner: commander,
        name: production.table.resources[resource],
        amount,
        capacity: f32::INFINITY,
    };
    let claims: SmallVec<[_; 4]> = price.map(claim).collect();
    let issue = Issue { context, issuer: Some(commander), ..Issue::default() };
    let id = orders.issue(product.order, &[purchase.maker], issue, commit);
    commit.claims.grant(holder(commander, id), &claims, commit.engine.now, entities);
    let economy = commit.production.economies[slot].get_or_insert_default();
    economy.purchases[index].order = id;
    if let Some(request) = economy.requests.iter_mut().find(|request| request.claims == purchase.order) {
        request.order = Some(id);
    }
}

impl System for Production {
    fn id(&self) -> SystemId {
        SystemId::Production
    }

    fn save(&self) -> Vec<u8> {
        let products: Vec<_> = self.table.products.keys().collect();
        let resources: Vec<_> = self.table.resources.iter().collect();
        encode(&(products, resources, &*self.given, &self.reviews, &self.economies))
    }

    fn save_entity(&self, slot: Slot, _: Entity) -> Vec<u8> {
        encode(&(&self.economies[slot], self.reviews.get(slot)))
    }
}
