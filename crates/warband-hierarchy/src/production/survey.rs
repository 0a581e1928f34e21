//! The first part of a review: what the commander has, what became of its purchases, and what it can spend.

use warband_core::{Entity, Name, Tick, math};
use warband_expr::{Context, Key, Scope};
use warband_world::KindId;

use super::budget::ResourceBudget;
use super::economy::{Banned, Purchase, PurchaseStage};
use super::products::{ProductId, ResourceId};
use super::review::{EconomyDecision, EconomyReview};
use super::schedule::{ProductOutlook, ResourceOutlook};
use super::{DONE, FAILED};
use crate::OrderId;
use crate::orders::holder;

/// Seconds for which a finished product may take to appear, as when it has yet to join its faction.
const GRACE: f32 = 3.0;
/// The same for an action's own product, whose appearance nothing tells. A plan allows a step as long by default.
const OWN_GRACE: f32 = 1.0;
/// A purchase is given up once it has taken this many seconds and this many times its product's `time`.
const OVERDUE: (f32, f32) = (120.0, 4.0);
/// The seconds over which income is averaged.
const INCOME_WINDOW: f32 = 20.0;
/// Income comes in loads and can stop, so only this share of its average is relied on.
const TRUST: f32 = 0.5;

/// A member that can make or gather something.
#[derive(Clone, Copy)]
pub(super) struct EconomyMember {
    pub entity: Entity,
    pub kind: KindId,
    /// The highest priority of its orders, apart from the commander's to gather. It is 0 if it has none.
    pub priority: f32,
    pub gathers: Option<Gathering>,
    /// The product that it is making, and the seconds that this will still take.
    pub makes: Option<(ProductId, f32)>,
    /// The seconds from and until which a purchase that is waiting will need it.
    pub booked: Option<(f32, f32)>,
    /// Whether it is among those from whom the request that is being served takes its maker.
    pub is_listed: bool,
}

/// A worker's order to gather.
#[derive(Clone, Copy)]
pub(super) struct Gathering {
    pub order: OrderId,
    pub resource: ResourceId,
    pub source: Entity,
    pub since: Tick,
}

impl EconomyReview<'_> {
    pub(super) fn survey(&mut self) {
        self.scratch.resources.clear();
        self.scratch.resources.resize(self.table.resources.len(), ResourceOutlook::default());
        self.economy.forget_old_bans(self.now, self.reader.world.rate);
        self.list_members();
        self.count_products();
        (0..self.table.resources.len()).for_each(|resource| self.read_stock(resource));
    }

    fn list_members(&mut self) {
        let entities = self.reader.world.entities;
        self.scratch.kinds.clear();
        self.scratch.kinds.resize(entities.rules().kinds.len(), 0);
        self.scratch.members.clear();
        let everyone = self.reader.membership.below(self.commander, entities).chain([self.commander]);
        for (entity, slot) in everyone.filter_map(|it| Some((it, entities.slot(it)?))) {
            let kind = entities.kind_id(slot);
            self.scratch.kinds[kind.index()] += 1;
            if self.table.may_make[kind] || self.policy.is_worker[kind] {
                let member = self.describe(entity, kind);
                self.scratch.members.push(member);
            }
        }
        self.scratch.members.sort_unstable_by_key(|member| member.entity);
    }

    fn describe(&self, entity: Entity, kind: KindId) -> EconomyMember {
        let mut member =
            EconomyMember { entity, kind, priority: 0.0, gathers: None, makes: None, booked: None, is_listed: false };
        for held in self.reader.orders.each_held(entity, self.reader.world.entities) {
            let resource = self.table.resources.get_index_of(&Name::from_id(held.context.item));
            match resource.filter(|_| held.issuer == self.commander) {
                Some(resource) => {
                    let source = held.context.target;
                    member.gathers = Some(Gathering { order: held.id, resource, source, since: held.since });
                }
                None => member.priority = math::max(member.priority, held.priority),
            }
        }
        member
    }

    /// Counts what is finished, and closes the purchases that have appeared or failed.
    fn count_products(&mut self) {
        self.scratch.products.clear();
        for (id, product) in self.table.products.values().enumerate() {
            let tagged = || product.kinds.iter().map(|kind| self.scratch.kinds[kind.index()]).sum();
            let owned = product.count.map_or_else(tagged, |count| self.number(count) as u32);
            let record = &mut self.economy.records[id];
            record.early = record.early.saturating_add(owned.saturating_sub(record.owned));
            record.owned = owned;
            self.scratch.products.push(ProductOutlook { expected: owned, ..ProductOutlook::default() });
        }
        let mut purchases = std::mem::take(&mut self.economy.purchases);
        purchases.retain_mut(|purchase| self.follow(purchase));
        for purchase in &purchases {
            self.expect(purchase);
        }
        for (record, outlook) in self.economy.records.iter_mut().zip(&self.scratch.products) {
            record.early = record.early.min(outlook.pending);
        }
        self.economy.purchases = purchases;
    }

    /// Gives whether a purchase is still on its way.
    fn follow(&mut self, purchase: &mut Purchase) -> bool {
        let (world, product) = (self.reader.world, self.product(purchase.product));
        let age = world.rate.seconds(self.now.saturating_sub(purchase.since));
        let is_overdue = product.recipe.time > 0.0 && age > OVERDUE.0 + OVERDUE.1 * product.recipe.time;
        if purchase.stage == PurchaseStage::Ordered && (is_overdue || !self.reader.orders.is_open(purchase.order)) {
            self.decisions.push(EconomyDecision::Withdraw(purchase.order));
            purchase.stage = PurchaseStage::Failed;
        }
        let context = Context::from(purchase.maker).with(Key::Place, purchase.site);
        let is_paid = |paid| world.holds(paid, &Scope::new(self.commander, context));
        if purchase.is_reserved && (purchase.stage != PurchaseStage::Ordered || self.policy.paid.is_some_and(is_paid)) {
            self.release(purchase);
        }
        let maker = Banned::Maker { maker: purchase.maker, product: product.name };
        let request = self.economy.requests.iter().position(|request| request.order == Some(purchase.order));
        let is_awaited = request.is_some_and(|at| self.economy.requests[at].is_awaited());
        let record = &mut self.economy.records[purchase.product];
        let has_appeared = if product.choice.is_some() { !is_awaited || age >= OWN_GRACE } else { record.early > 0 };
        let notice = match purchase.stage {
            PurchaseStage::Ordered => return true,
            PurchaseStage::Finished if has_appeared => {
                record.early = record.early.saturating_sub(1);
                record.failures = 0;
                self.economy.bans.retain(|ban| ban.of != maker);
                DONE
            }
            PurchaseStage::Finished if age < GRACE => return true,
            PurchaseStage::Lost => FAILED,
            PurchaseStage::Finished if product.recipe.uses_up && world.entities.slot(purchase.maker).is_none() => {
                FAILED
            }
            // What is finished and never appears was refused by the game after its order had ended.
            PurchaseStage::Finished | PurchaseStage::Failed | PurchaseStage::Withdrawn => {
                if purchase.stage != PurchaseStage::Withdrawn {
                    record.note_failure(self.now, world.rate);
                }
                for banned in [maker].into_iter().chain(purchase.site.map(Banned::Site)) {
                    self.economy.ban(banned, self.now, world.rate);
                }
                FAILED
            }
        };
        self.decisions.push(EconomyDecision::Notify(notice, purchase.product, context));
        if let Some(at) = request {
            self.close_request(at, if notice == DONE { Ok(()) } else { Err("its maker failed, or is gone") });
        }
        false
    }

    fn release(&mut self, purchase: &mut Purchase) {
        purchase.is_reserved = false;
        self.decisions.push(EconomyDecision::Release(purchase.order));
        let is_refunded =
            matches!(purchase.stage, PurchaseStage::Lost | PurchaseStage::Failed | PurchaseStage::Withdrawn);
        let holder = holder(self.commander, purchase.order);
        for (name, amount) in self.reader.claims.held_by(holder, self.reader.world.entities) {
            let Some(resource) = self.table.resources.get_index_of(&name) else { continue };
            self.scratch.resources[resource].released += amount;
            // What comes back unspent is not income.
            self.economy.accounts[resource].free += if is_refunded { amount } else { 0.0 };
        }
    }

    /// Counts a purchase that is on its way among what the commander will have.
    fn expect(&mut self, purchase: &Purchase) {
        let recipe = &self.product(purchase.product).recipe;
        let age = self.reader.world.rate.seconds(self.now.saturating_sub(purchase.since));
        let is_ordered = purchase.stage == PurchaseStage::Ordered;
        let left = math::max(if is_ordered { recipe.time - age } else { 0.0 }, self.one_tick());
        self.scratch.products[purchase.product].pending += 1;
        self.note_coming(purchase.product, left);
        let maker = self.scratch.members.binary_search_by_key(&purchase.maker, |member| member.entity);
        if let (true, Ok(maker)) = (is_ordered, maker) {
            self.occupy(maker, purchase.product, left);
        }
    }

    fn read_stock(&mut self, resource: ResourceId) {
        let Some(rule) = &self.policy.resources[resource] else { return };
        let (stock, free) = match rule.stock {
            Some(stock) => {
                let (stock, name) = (self.number(stock), self.table.resources[resource]);
                let claimed = self.reader.claims.total(self.commander, name);
                (stock, stock - (claimed - self.scratch.resources[resource].released))
            }
            None => (self.supply(resource), self.supply(resource)),
        };
        let mut account = self.economy.accounts[resource];
        if self.economy.reviewed.is_some() {
            account.income = self.average(account.income, free - account.free, INCOME_WINDOW);
        }
        let waited = self.now.saturating_sub(account.gained);
        if stock > account.stock && self.economy.reviewed.is_some() {
            account.longest_gap = waited.max(account.longest_gap - account.longest_gap / 4);
        }
        if stock > account.stock || !account.is_awaited() {
            (account.gained, account.is_saved) = (self.now, false);
        }
        (account.stock, account.free) = (stock, free);
        self.economy.accounts[resource] = account;

        let is_supply = self.table.products.values().any(|product| product.recipe.provided(resource) > 0.0);
        let outlook = &mut self.scratch.resources[resource];
        outlook.is_dry = account.is_dry(self.now, self.reader.world.rate);
        outlook.budget = ResourceBudget::new(free, if is_supply { 0.0 } else { account.income * TRUST });
    }

    /// What the finished products provide of a resource, less what they and those on their way take of it.
    fn supply(&self, resource: ResourceId) -> f32 {
        let products = self.table.products.values().zip(&self.economy.records).zip(&self.scratch.products);
        products.fold(0.0, |sum, ((product, record), outlook)| {
            let takers = record.owned as f32 + outlook.pending as f32;
            sum + record.owned as f32 * product.recipe.provided(resource) - takers * product.recipe.price(resource)
        })
    }

    pub(super) fn one_tick(&self) -> f32 {
        self.reader.world.rate.seconds(1)
    }
}
