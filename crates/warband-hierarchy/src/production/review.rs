//! One review of one commander's economy: what it reads, what it works with, and what it decides.

use warband_core::{Entity, Name, Tick, math};
use warband_expr::{Context, Expr, Scope};
use warband_objects::Claims;
use warband_utility::Templates;
use warband_world::{Ticket, WorldReader};

use super::Production;
use super::economy::Economy;
use super::gather::OpenSource;
use super::policy::ProductionPolicy;
use super::products::{CompiledProduct, ProductId, ProductTable};
use super::schedule::{ProductOutlook, ResourceOutlook, ScheduleLine, ScoredWant};
use super::survey::EconomyMember;
use crate::{Membership, OrderId, Orders};

/// What production reads.
#[derive(Clone, Copy)]
pub struct ProductionReader<'a> {
    /// The world.
    pub world: &'a WorldReader<'a>,
    /// Says what a commander owns.
    pub membership: &'a Membership,
    /// Says what its members are doing.
    pub orders: &'a Orders,
    /// Says how much of its stocks is reserved.
    pub claims: &'a Claims,
}

/// What a review has decided.
#[derive(Default)]
pub(super) struct EconomyUpdate {
    pub economy: Economy,
    pub decisions: Vec<EconomyDecision>,
    /// Whether it gave as many orders as one review may, so that the next should follow at once.
    pub has_more: bool,
}

#[derive(Clone, Copy)]
pub(super) enum EconomyDecision {
    /// Gives the order of the purchase at this index, and claims its price.
    Buy(usize, Context),
    Gather {
        worker: Entity,
        order: Name,
        context: Context,
    },
    Withdraw(OrderId),
    /// Releases the claims of an order.
    Release(OrderId),
    Notify(&'static str, ProductId, Context),
    /// Ends a call of `production.purchase`.
    EndCall(Ticket, Result<(), &'static str>),
    /// Has the commander think.
    Wake,
}

/// The lists that a review works with. Each review fills them anew.
#[derive(Default)]
pub(super) struct EconomyScratch {
    /// How many of each kind the commander has.
    pub kinds: Vec<u32>,
    pub members: Vec<EconomyMember>,
    pub products: Vec<ProductOutlook>,
    pub resources: Vec<ResourceOutlook>,
    pub wants: Vec<ScoredWant>,
    pub lines: Vec<ScheduleLine>,
    pub sources: Vec<OpenSource>,
}

pub(super) struct EconomyReview<'a> {
    pub commander: Entity,
    pub now: Tick,
    /// Seconds since the last review.
    pub elapsed: f32,
    pub reader: &'a ProductionReader<'a>,
    pub table: &'a ProductTable,
    pub policy: &'a ProductionPolicy,
    pub scores: &'a Templates,
    pub economy: &'a mut Economy,
    pub decisions: &'a mut Vec<EconomyDecision>,
    pub scratch: &'a mut EconomyScratch,
}

impl Production {
    /// Reviews a commander's economy, if it has one.
    pub(super) fn review(
        &self,
        commander: Entity,
        reader: &ProductionReader<'_>,
        scratch: &mut EconomyScratch,
        EconomyUpdate { economy, decisions, has_more }: &mut EconomyUpdate,
    ) -> Option<()> {
        let world = reader.world;
        let slot = world.entities.slot(commander)?;
        economy.copy_from(self.economies[slot].as_deref()?);
        decisions.clear();
        let mut review = EconomyReview {
            commander,
            now: world.now,
            elapsed: economy.reviewed.map_or(0.0, |then| world.rate.seconds(world.now.saturating_sub(then))),
            reader,
            table: &self.table,
            policy: self.policies.of(world.entities.kind_id(slot))?,
            scores: &self.policies.scores,
            economy,
            decisions,
            scratch,
        };
        review.survey();
        review.schedule();
        review.share_workers();
        *has_more = review.is_full();
        economy.reviewed = Some(world.now);
        Some(())
    }
}

impl<'a> EconomyReview<'a> {
    /// Choosing a maker or a source looks at all of them, so this keeps the first review of a huge faction short.
    const MAX_DECISIONS: usize = 128;

    pub(super) fn is_full(&self) -> bool {
        self.decisions.len() >= Self::MAX_DECISIONS
    }

    pub(super) fn product(&self, id: ProductId) -> &'a CompiledProduct {
        &self.table.products[id]
    }

    /// The value of an expression of the commander, or 0 if it is missing.
    pub(super) fn number(&self, expr: Expr) -> f32 {
        let number = self.reader.world.number(expr, &Scope::of(self.commander));
        if number.is_nan() { 0.0 } else { number }
    }

    /// Moves an average that looks back over about `window` seconds on by this review's `sum`.
    pub(super) fn average(&self, average: f32, sum: f32, window: f32) -> f32 {
        let moved = average + (sum - average * self.elapsed) / math::max(window, self.elapsed);
        if moved.is_finite() { moved } else { 0.0 }
    }
}
