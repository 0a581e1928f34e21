//! What one commander's production keeps from one review to the next.

use serde::{Deserialize, Serialize};
use warband_core::{Backoff, Entity, Name, Tick, TickRate, Vec2};

use super::build_order::PlannedOrder;
use super::products::{ProductId, ResourceId};
use super::requests::PurchaseRequest;
use crate::OrderId;

/// It starts from one second.
const AFTER_FAILURE: Backoff = Backoff::doubling(6);
/// Seconds for which a site or a source is avoided after a failure there, and a maker's failures are remembered.
const AVOID: f32 = 60.0;
/// A resource is dry once it has been awaited for this many seconds and this many times the longest recent wait.
const PATIENCE: (f32, Tick) = (30.0, 3);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Economy {
    pub reviewed: Option<Tick>,
    /// By resource.
    pub accounts: Vec<ResourceAccount>,
    /// By product.
    pub records: Vec<ProductRecord>,
    /// What has been ordered and has not yet appeared, oldest first.
    pub purchases: Vec<Purchase>,
    pub bans: Vec<Ban>,
    /// Oldest first.
    pub requests: Vec<PurchaseRequest>,
    pub planned: PlannedOrder,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ResourceAccount {
    pub stock: f32,
    /// The part of the stock that no claim holds.
    pub free: f32,
    /// A moving average of what comes in each second.
    pub income: f32,
    /// When the stock last rose, or was last enough.
    pub gained: Tick,
    /// The longest recent wait for it to rise.
    pub longest_gap: Tick,
    /// How much the purchases that are waiting lack.
    pub short: f32,
    /// A moving average of how much of it the coming purchases need, by which workers are shared.
    pub demand: f32,
    /// Whether it has no source, or too few for the idle workers.
    pub lacks_sources: bool,
    /// Whether an action has been saving it since it last rose.
    pub is_saved: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ProductRecord {
    pub owned: u32,
    /// How many have appeared before their makers reported the end.
    pub early: u32,
    /// In a row.
    pub failures: u8,
    pub retry: Tick,
    pub lacks_a_site: bool,
    pub is_stalled: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Purchase {
    pub product: ProductId,
    pub maker: Entity,
    pub order: OrderId,
    pub site: Option<Vec2>,
    /// When it reached its stage.
    pub since: Tick,
    pub stage: PurchaseStage,
    /// Whether its price is still claimed.
    pub is_reserved: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum PurchaseStage {
    Ordered,
    /// Its order is done, or its maker is used up. It counts as on its way until it appears.
    Finished,
    /// Its maker was despawned.
    Lost,
    /// Its order failed, expired or was refused.
    Failed,
    /// Its order was taken back or replaced, or its maker now serves another. That says nothing of the product.
    Withdrawn,
}

/// Something that is not tried again for a while.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Ban {
    pub of: Banned,
    pub until: Tick,
    pub failures: u8,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Banned {
    Maker { maker: Entity, product: Name },
    Site(Vec2),
    Source { worker: Entity, source: Entity },
}

impl Banned {
    pub(super) fn member(self) -> Option<Entity> {
        match self {
            Self::Maker { maker: member, .. } | Self::Source { worker: member, .. } => Some(member),
            Self::Site(_) => None,
        }
    }
}

impl ResourceAccount {
    pub(super) fn is_awaited(&self) -> bool {
        self.short > 0.0 || self.is_saved
    }

    /// Notes that an action waits for it to rise.
    pub(super) fn await_more(&mut self, now: Tick) {
        if !self.is_awaited() {
            self.gained = now;
        }
        self.is_saved = true;
    }

    pub(super) fn is_dry(&self, now: Tick, rate: TickRate) -> bool {
        now.saturating_sub(self.gained) > rate.ticks(PATIENCE.0).max(self.longest_gap.saturating_mul(PATIENCE.1))
    }
}

impl ProductRecord {
    /// After this many failures in a row the product itself is suspected, and not only its makers and sites.
    const ATTEMPTS: u8 = 3;

    pub(super) fn note_failure(&mut self, now: Tick, rate: TickRate) {
        self.failures = self.failures.saturating_add(1);
        if let Some(repeats) = self.failures.checked_sub(Self::ATTEMPTS) {
            self.retry = now.saturating_add(AFTER_FAILURE.wait(rate.0, repeats));
        }
    }

    pub(super) fn note_lack_of_site(&mut self, now: Tick, rate: TickRate) {
        self.failures = self.failures.max(Self::ATTEMPTS);
        self.lacks_a_site = true;
        self.note_failure(now, rate);
    }
}

impl Economy {
    pub(super) fn new(products: usize, resources: usize) -> Self {
        let accounts = vec![ResourceAccount::default(); resources];
        Self { accounts, records: vec![ProductRecord::default(); products], ..Self::default() }
    }

    /// Like `clone_from`, and it keeps the room that this has.
    pub(super) fn copy_from(
        &mut self,
        Self { reviewed, accounts, records, purchases, bans, requests, planned }: &Self,
    ) {
        self.reviewed = *reviewed;
        self.accounts.clone_from(accounts);
        self.records.clone_from(records);
        self.purchases.clone_from(purchases);
        self.bans.clone_from(bans);
        self.requests.clone_from(requests);
        if self.planned != *planned {
            self.planned = planned.clone();
        }
    }

    pub(super) fn pending(&self, product: ProductId) -> u32 {
        self.purchases.iter().filter(|purchase| purchase.product == product).count() as u32
    }

    /// How many of a product are finished or ordered.
    pub(super) fn started(&self, product: ProductId) -> u32 {
        self.records[product].owned.saturating_add(self.pending(product))
    }

    /// The steps of its build order that have yet to be ordered.
    pub(super) fn steps_left(&self) -> impl Iterator<Item = ProductId> {
        self.planned.steps.iter().filter(|&&(id, count)| self.started(id) < count).map(|&(id, _)| id)
    }

    pub(super) fn ban(&mut self, of: Banned, now: Tick, rate: TickRate) {
        let failures = self.bans.iter().position(|ban| ban.of == of).map_or(0, |at| self.bans.remove(at).failures);
        let wait = match of {
            Banned::Maker { .. } => AFTER_FAILURE.wait(rate.0, failures),
            Banned::Site(_) | Banned::Source { .. } => rate.ticks(AVOID),
        };
        self.bans.push(Ban { of, until: now.saturating_add(wait), failures: failures.saturating_add(1) });
    }

    pub(super) fn banned(&self, now: Tick) -> impl Iterator<Item = Banned> {
        self.bans.iter().filter(move |ban| now < ban.until).map(|ban| ban.of)
    }

    pub(super) fn forget_old_bans(&mut self, now: Tick, rate: TickRate) {
        self.bans.retain(|ban| now < ban.until.saturating_add(rate.ticks(AVOID)));
    }

    /// The same economy under other specs. `products` and `resources` give each new id's old one. The purchases and
    /// requests of products that have gone are removed, and the ids that hold their claims are added to `dropped`.
    pub(super) fn renumber(
        &mut self,
        products: &[Option<ProductId>],
        resources: &[Option<ResourceId>],
        dropped: &mut Vec<OrderId>,
    ) {
        fn pick<T: Copy + Default>(old: &[T], ids: &[Option<usize>]) -> Vec<T> {
            ids.iter().map(|&id| id.and_then(|id| old.get(id)).copied().unwrap_or_default()).collect()
        }
        self.accounts = pick(&self.accounts, resources);
        self.records = pick(&self.records, products);
        let new_id = |old: ProductId| products.iter().position(|&it| it == Some(old));
        let mut keep = |product: &mut ProductId, holder: OrderId| {
            let new = new_id(*product);
            dropped.extend(new.is_none().then_some(holder));
            new.map(|new| *product = new).is_some()
        };
        self.purchases.retain_mut(|purchase| keep(&mut purchase.product, purchase.order));
        self.requests.retain_mut(|request| keep(&mut request.product, request.claims));
        self.planned.steps.retain_mut(|(product, _)| new_id(*product).map(|new| *product = new).is_some());
    }
}
