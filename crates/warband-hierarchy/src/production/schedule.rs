//! The second part of a review: which purchases the wants ask for, in the order in which they matter.

use smallvec::SmallVec;
use warband_core::math;
use warband_expr::{Context, Scope};

use super::STALLED;
use super::budget::ResourceBudget;
use super::products::{ProductId, ResourceId};
use super::review::{EconomyDecision, EconomyReview};

/// The seconds over which the demand for a resource is averaged, so that workers are not sent to and fro.
const DEMAND_WINDOW: f32 = 6.0;
/// What is needed and already in stock still counts for this share, so that workers have a ratio to keep to.
const STOCKED_DEMAND: f32 = 0.05;

/// What a review knows of a product.
#[derive(Clone, Copy, Default)]
pub(super) struct ProductOutlook {
    /// How many were on their way as the review began.
    pub pending: u32,
    /// How many there will be, with those on their way and those that wait their turn.
    pub expected: u32,
    /// How many of those are still to be finished, and are not stalled.
    pub coming: u32,
    pub waiting: u32,
    /// Seconds until the first that is on its way or waiting will be finished. It is infinite if that one is stalled.
    pub arrives: Option<f32>,
    /// Whether it can be bought, if need be after other products.
    pub is_possible: bool,
    /// The product to buy first if it has no maker.
    pub maker_product: Option<ProductId>,
    /// Whether no more of it is scheduled in this review.
    pub is_closed: bool,
    /// Whether its prerequisites are being scheduled.
    pub is_open: bool,
    pub is_stalled: bool,
}

/// What a review knows of a resource.
#[derive(Clone, Copy, Default)]
pub(super) struct ResourceOutlook {
    pub budget: ResourceBudget,
    /// How much the claims hold that this review releases.
    pub released: f32,
    /// Whether it has been awaited for so long that nothing is saved for the purchases that lack it.
    pub is_dry: bool,
    /// Seconds until the first product that provides it is finished, of those on their way and those that wait.
    pub arrives: Option<f32>,
    /// How much the makers that are at work use in a second.
    pub use_rate: f32,
    /// The most that all that is wanted and not yet scheduled could cost.
    pub wanted: f32,
    /// What the purchases that wait cost.
    pub awaited: f32,
    /// The same by the weights of their wants, with what is being made, which is likely to be bought again.
    pub needed: f32,
}

#[derive(Clone, Copy)]
pub(super) struct ScoredWant {
    pub index: usize,
    pub score: f32,
    pub count: f32,
}

/// Why a product is to be bought.
#[derive(Clone, Copy)]
pub(super) struct Motive {
    pub buyer: Buyer,
    /// The want's score, as a share of the best.
    pub weight: f32,
    /// The product that needs it, unless the want asks for it by name.
    pub needed_by: Option<ProductId>,
}

#[derive(Clone, Copy)]
pub(super) enum Buyer {
    /// By its place in the policy.
    Want(usize),
    /// The same, for a step of its build order.
    BuildOrder(usize),
    /// By its place in the economy.
    Request(usize),
}

/// A purchase that a review has considered, for explanations.
#[derive(Clone, Copy)]
pub(super) struct ScheduleLine {
    pub product: ProductId,
    pub motive: Motive,
    /// What it waits on, unless it is ordered now.
    pub obstacle: Option<PurchaseObstacle>,
}

#[derive(Clone, Copy)]
pub(super) enum PurchaseObstacle {
    /// Its `when` does not hold.
    Condition,
    /// It costs a resource that the commander's kind does not have.
    UnknownResource(ResourceId),
    Requires(ProductId),
    /// There is no maker, and this product will be one.
    MakerToCome(ProductId),
    NoMaker,
    MakersBusy,
    /// Every maker has a more urgent order, or has failed to make it.
    MakersUnavailable,
    /// This much of a resource is still to be saved.
    Saving(ResourceId, f32),
    Supply(ResourceId),
    Dry(ResourceId),
    NoSite,
    Failing,
}

impl EconomyReview<'_> {
    pub(super) fn schedule(&mut self) {
        self.scratch.lines.clear();
        self.find_what_is_possible();
        self.score_wants();
        self.serve_requests();
        // One build order serves all the wants that ask for one, in the turn of the best of them.
        let mut is_planned = None;
        for at in 0..self.scratch.wants.len() {
            let ScoredWant { index, score, count } = self.scratch.wants[at];
            let motive =
                Motive { buyer: Buyer::Want(index), weight: score / self.scratch.wants[0].score, needed_by: None };
            let planned = Motive { buyer: Buyer::BuildOrder(index), ..motive };
            if !(self.policy.wants[index].is_soonest
                && *is_planned.get_or_insert_with(|| self.follow_build_order(planned)))
            {
                self.serve(index, count, motive);
            }
        }
        if is_planned.is_none() {
            self.economy.planned = Default::default();
        }
        self.note_shortfalls();
        self.report_stalls();
    }

    /// Whether there is one of a product, or one can be had.
    pub(super) fn is_obtainable(&self, product: ProductId) -> bool {
        let outlook = &self.scratch.products[product];
        self.economy.records[product].owned > 0 || outlook.pending > 0 || outlook.is_possible
    }

    /// What rules a product out whatever is bought first, as far as that is known yet.
    pub(super) fn bar(&self, id: ProductId) -> Option<PurchaseObstacle> {
        let product = self.product(id);
        let unknown = product.recipe.cost.iter().find(|&&(resource, _)| self.policy.resources[resource].is_none());
        let missing = product.recipe.requires.iter().find(|&&required| !self.is_obtainable(required));
        match (unknown, missing) {
            (Some(&(resource, _)), _) => Some(PurchaseObstacle::UnknownResource(resource)),
            (_, Some(&required)) => Some(PurchaseObstacle::Requires(required)),
            _ if !self.has_maker(id) && self.maker_product(id).is_none() => Some(PurchaseObstacle::NoMaker),
            _ => (product.when)
                .filter(|&when| !self.reader.world.holds(when, &Scope::of(self.commander)))
                .map(|_| PurchaseObstacle::Condition),
        }
    }

    fn maker_product(&self, id: ProductId) -> Option<ProductId> {
        let makers = || self.product(id).maker_products.iter().copied();
        let coming = makers().find(|&maker| self.scratch.products[maker].pending > 0);
        coming.or_else(|| makers().find(|&maker| self.scratch.products[maker].is_possible))
    }

    /// A product becomes possible only after all that it depends on, so following prerequisites never leads in a circle.
    fn find_what_is_possible(&mut self) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for id in 0..self.table.products.len() {
                if !self.scratch.products[id].is_possible && self.bar(id).is_none() {
                    self.scratch.products[id].maker_product = self.maker_product(id);
                    self.scratch.products[id].is_possible = true;
                    has_grown = true;
                }
            }
        }
    }

    fn score_wants(&mut self) {
        self.scratch.wants.clear();
        for (index, want) in self.policy.wants.iter().enumerate() {
            let priority = self.scores.priority(want.score);
            let score = self.scores.score(want.score, priority, self.reader.world, &Scope::of(self.commander), &[]);
            if score > 0.0 {
                let count = self.number(want.count).floor();
                self.scratch.wants.push(ScoredWant { index, score, count });
                let products = || want.shares.iter().map(|&(id, _)| id);
                let lacking = count - products().map(|id| self.scratch.products[id].expected as f32).sum::<f32>();
                for (resource, outlook) in self.scratch.resources.iter_mut().enumerate() {
                    let prices = products().map(|id| self.table.products[id].recipe.price(resource));
                    outlook.wanted += math::max(lacking * prices.fold(0.0, math::max), 0.0);
                }
            }
        }
        self.scratch.wants.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.index.cmp(&b.index)));
    }

    /// The product for which this is least comes next. It is the Sainte-Laguë method, which keeps every prefix closest to
    /// the shares.
    pub(super) fn turn(count: u32, share: f32) -> f32 {
        (count as f32 + 0.5) / share
    }

    /// Schedules a want's products in their turns. A product that must wait keeps its places, so the others never take
    /// more than their part of `count`.
    fn serve(&mut self, want: usize, count: f32, motive: Motive) {
        let want = &self.policy.wants[want];
        let shares: SmallVec<[_; 8]> = want.shares.iter().map(|&(id, share)| (id, self.number(share))).collect();
        while !self.is_full() {
            let outlooks = &self.scratch.products;
            let turn = |&(id, share): &(ProductId, f32)| Self::turn(outlooks[id].expected, share);
            let open = shares.iter().filter(|&&(id, share)| share > 0.0 && !outlooks[id].is_closed);
            let Some(next) = open.min_by(|a, b| turn(a).total_cmp(&turn(b))) else { return };
            let places = |&(id, share): &(ProductId, f32)| {
                let is_held = outlooks[id].is_closed && outlooks[id].is_possible;
                let held = if is_held { (turn(next) * share - 0.5).ceil() } else { 0.0 };
                math::max(held, outlooks[id].expected as f32)
            };
            if shares.iter().map(places).sum::<f32>() >= count {
                return;
            }
            self.schedule_purchase(next.0, motive);
        }
    }

    /// Counts one more of a product among what the commander will have in this many seconds.
    pub(super) fn note_coming(&mut self, id: ProductId, seconds: f32) {
        let soonest = |known: Option<f32>| Some(known.map_or(seconds, |known| math::min(known, seconds)));
        let outlook = &mut self.scratch.products[id];
        outlook.expected = outlook.expected.saturating_add(1);
        outlook.coming += u32::from(seconds.is_finite());
        outlook.arrives = soonest(outlook.arrives);
        for &(resource, _) in self.product(id).recipe.provides.iter().filter(|_| seconds.is_finite()) {
            let outlook = &mut self.scratch.resources[resource];
            outlook.arrives = soonest(outlook.arrives);
        }
    }

    fn note_shortfalls(&mut self) {
        for resource in 0..self.table.resources.len() {
            let (outlook, account) = (self.scratch.resources[resource], self.economy.accounts[resource]);
            let free = math::max(account.free, 0.0);
            let demand = math::max(outlook.needed - free, 0.0) + STOCKED_DEMAND * outlook.needed;
            self.economy.accounts[resource].short = math::max(outlook.awaited - free, 0.0);
            self.economy.accounts[resource].demand = match self.economy.reviewed {
                Some(_) => self.average(account.demand, demand * self.elapsed, DEMAND_WINDOW),
                None => demand,
            };
        }
    }

    fn report_stalls(&mut self) {
        for (id, (record, outlook)) in self.economy.records.iter_mut().zip(&self.scratch.products).enumerate() {
            if outlook.is_stalled && !record.is_stalled {
                self.decisions.push(EconomyDecision::Notify(STALLED, id, Context::EMPTY));
            }
            record.is_stalled = outlook.is_stalled;
        }
    }
}
