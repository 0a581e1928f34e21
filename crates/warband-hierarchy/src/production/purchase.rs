//! Scheduling one purchase: it is ordered now, or else what it will need is bought or reserved.

use warband_core::{host, math};
use warband_expr::{Context, Expr, Key, Scope};

use super::STARTED;
use super::economy::{Banned, Purchase, PurchaseStage};
use super::products::{ProductId, ResourceId};
use super::review::{EconomyDecision, EconomyReview};
use super::schedule::{Buyer, Motive, PurchaseObstacle, ScheduleLine};
use super::survey::EconomyMember;
use crate::OrderId;

/// The wait of a purchase that cannot be expected ever to start. Nothing is reserved for it.
const NEVER: f32 = f32::INFINITY;
/// The most purchases of one product that wait in one review.
const LOOK_AHEAD: u32 = 4;
/// Supply is ordered this many times its `time` ahead of need, since its price must be saved and its site reached.
const SUPPLY_LEAD: f32 = 2.0;

/// When a purchase can start, and the obstacle that explanations name.
#[derive(Clone, Copy, Default)]
struct PurchaseStart {
    seconds: f32,
    obstacle: Option<PurchaseObstacle>,
}

impl PurchaseStart {
    /// The first obstacle is the one named, unless a later one stalls the purchase.
    fn delay(&mut self, seconds: f32, obstacle: PurchaseObstacle) {
        if seconds > self.seconds {
            self.obstacle = self.obstacle.filter(|_| seconds < NEVER).or(Some(obstacle));
            self.seconds = seconds;
        }
    }
}

impl EconomyReview<'_> {
    /// Schedules one more of a product, after its prerequisites.
    pub(super) fn schedule_purchase(&mut self, id: ProductId, motive: Motive) {
        if !self.scratch.products[id].is_possible {
            return self.rule_out(id, motive);
        }
        self.scratch.products[id].is_open = true;
        let mut start = host::deeper(|| self.schedule_prerequisites(id, Motive { needed_by: Some(id), ..motive }));
        self.scratch.products[id].is_open = false;
        let lacks_prerequisites = start.obstacle.is_some();
        self.wait_for_resources(id, &mut start);
        let maker = self.soonest_maker(id, start.seconds);
        match maker {
            Some((_, seconds)) => start.delay(seconds, PurchaseObstacle::MakersBusy),
            None if self.has_maker(id) => start.delay(self.one_tick(), PurchaseObstacle::MakersUnavailable),
            None => {}
        }
        if start.obstacle.is_none() && !self.is_full() && !self.buy(id, motive) {
            self.economy.records[id].note_lack_of_site(self.now, self.reader.world.rate);
            start.delay(NEVER, PurchaseObstacle::NoSite);
        }
        self.scratch.lines.push(ScheduleLine { product: id, motive, obstacle: start.obstacle });
        let recipe = &self.product(id).recipe;
        let end = start.seconds + math::max(recipe.time, self.one_tick());
        self.note_coming(id, end);
        for &(resource, amount) in &recipe.cost {
            let outlook = &mut self.scratch.resources[resource];
            outlook.wanted = math::max(outlook.wanted - amount, 0.0);
            if start.seconds < NEVER {
                outlook.budget.reserve(amount, start.seconds);
            }
            if start.obstacle.is_some() && (start.seconds < NEVER || outlook.is_dry) {
                outlook.awaited += amount;
                outlook.needed += amount * motive.weight;
            }
        }
        if start.obstacle.is_some() {
            let maker = maker.filter(|_| start.seconds < NEVER).map(|(at, _)| &mut self.scratch.members[at]);
            let has_own_maker = maker.is_some_and(|maker| maker.book(start.seconds, end));
            let outlook = &mut self.scratch.products[id];
            outlook.waiting += 1;
            outlook.is_stalled = start.seconds == NEVER;
            outlook.is_closed = lacks_prerequisites || !has_own_maker || outlook.waiting >= LOOK_AHEAD;
        }
    }

    /// Notes why a product cannot be had, and why the product that it lacks cannot.
    fn rule_out(&mut self, id: ProductId, motive: Motive) {
        let mut next = Some((id, motive));
        while let Some((id, motive)) = next.filter(|&(id, _)| !self.scratch.products[id].is_closed) {
            let obstacle = self.bar(id);
            self.scratch.lines.push(ScheduleLine { product: id, motive, obstacle });
            self.scratch.products[id].is_closed = true;
            self.scratch.products[id].is_stalled = true;
            let lacking = match obstacle {
                Some(PurchaseObstacle::Requires(required)) => Some(required),
                Some(PurchaseObstacle::NoMaker) => self.product(id).maker_products.first().copied(),
                _ => None,
            };
            next = lacking.map(|lacking| (lacking, Motive { needed_by: Some(id), ..motive }));
        }
    }

    fn schedule_prerequisites(&mut self, id: ProductId, motive: Motive) -> PurchaseStart {
        let (recipe, record) = (&self.product(id).recipe, self.economy.records[id]);
        let mut start = PurchaseStart::default();
        if self.now < record.retry {
            start.delay(NEVER, if record.lacks_a_site { PurchaseObstacle::NoSite } else { PurchaseObstacle::Failing });
            return start;
        }
        if !self.has_maker(id) {
            match self.scratch.products[id].maker_product {
                Some(maker) => start.delay(self.arrival(maker, motive), PurchaseObstacle::MakerToCome(maker)),
                None => start.delay(NEVER, PurchaseObstacle::NoMaker),
            }
        }
        for &required in &recipe.requires {
            if self.economy.records[required].owned == 0 {
                start.delay(self.arrival(required, motive), PurchaseObstacle::Requires(required));
            }
        }
        if start.seconds < NEVER {
            // Supply comes first, since running out of it stops the makers at once.
            recipe.cost.iter().for_each(|&(resource, amount)| self.schedule_supply(resource, amount, motive));
            recipe.cost.iter().for_each(|&(resource, _)| self.schedule_income(resource, motive));
        }
        start
    }

    /// Seconds until one more of a product is finished. It is scheduled if none is coming.
    fn arrival(&mut self, id: ProductId, motive: Motive) -> f32 {
        let outlook = self.scratch.products[id];
        if outlook.arrives.is_none() && !outlook.is_open {
            self.schedule_purchase(id, motive);
        }
        self.scratch.products[id].arrives.unwrap_or(NEVER)
    }

    /// The products that could be scheduled now, as the means to another.
    fn means(&self) -> impl Iterator<Item = ProductId> {
        (0..self.table.products.len()).filter(|&id| {
            let outlook = &self.scratch.products[id];
            outlook.is_possible && !outlook.is_open && !outlook.is_stalled
        })
    }

    /// Schedules the cheapest provider of a resource, until there will be enough for this purchase and for those that
    /// the busy makers will start before another could be finished.
    fn schedule_supply(&mut self, resource: ResourceId, amount: f32, motive: Motive) {
        let table = self.table;
        let unit_price = |&id: &ProductId| {
            let recipe = &table.products[id].recipe;
            recipe.cost.iter().map(|&(_, price)| price).sum::<f32>() / recipe.provided(resource)
        };
        let provides = |&id: &ProductId| {
            let recipe = &table.products[id].recipe;
            recipe.provided(resource) > recipe.price(resource)
        };
        while let Some(provider) = self.means().filter(provides).min_by(|a, b| unit_price(a).total_cmp(&unit_price(b)))
        {
            let outlook = &self.scratch.resources[resource];
            let time = self.product(provider).recipe.time;
            // A slower provider that is on its way, such as a new base, may come too late.
            let all = table.products.values().zip(&self.scratch.products).filter(|(it, _)| it.recipe.time <= time);
            let coming: f32 = all.map(|(it, outlook)| it.recipe.provided(resource) * outlook.coming as f32).sum();
            // A build order has its own steps for supply, and a request is for one purchase alone.
            let lead = if matches!(motive.buyer, Buyer::Want(_)) { SUPPLY_LEAD } else { 0.0 };
            let ahead = outlook.use_rate * lead * time;
            let needed = math::max(math::min(amount + ahead, outlook.wanted), amount);
            let is_enough = outlook.budget.free + coming >= needed;
            if is_enough || self.scratch.products[provider].is_closed || self.is_full() {
                return;
            }
            self.schedule_purchase(provider, motive);
        }
    }

    /// Schedules a product that brings a resource in, if that has run dry or out of sources and none is coming.
    fn schedule_income(&mut self, resource: ResourceId, motive: Motive) {
        let brings = |&id: &ProductId| self.product(id).recipe.income.contains(&resource);
        let all = || (0..self.table.products.len()).filter(brings);
        let is_needed = match self.policy.gathering(resource) {
            Some(_) => self.economy.accounts[resource].lacks_sources,
            None => {
                let account = &self.economy.accounts[resource];
                let never_began = account.short > 0.0 && all().all(|id| self.economy.records[id].owned == 0);
                self.scratch.resources[resource].is_dry || never_began && account.longest_gap == 0
            }
        };
        let is_in_hand =
            |id: ProductId| self.scratch.products[id].arrives.is_some() || self.scratch.products[id].is_open;
        if is_needed
            && !all().any(is_in_hand)
            && let Some(product) = { self.means().find(brings) }
        {
            self.schedule_purchase(product, motive);
        }
    }

    fn wait_for_resources(&self, id: ProductId, start: &mut PurchaseStart) {
        for &(resource, amount) in &self.product(id).recipe.cost {
            let outlook = &self.scratch.resources[resource];
            match (outlook.budget.wait(amount), outlook.arrives) {
                (0.0, _) => {}
                (_, Some(seconds)) => start.delay(seconds, PurchaseObstacle::Supply(resource)),
                _ if outlook.is_dry => start.delay(NEVER, PurchaseObstacle::Dry(resource)),
                (seconds, _) => {
                    let lacking = amount - math::max(outlook.budget.free, 0.0);
                    start.delay(seconds, PurchaseObstacle::Saving(resource, lacking));
                }
            }
        }
    }

    /// The members of the kinds that make a product, apart from those that are being used up.
    fn makers(&self, id: ProductId) -> impl Iterator<Item = (usize, &EconomyMember)> {
        let product = self.product(id);
        let makes =
            |it: &EconomyMember| product.maker_kinds.contains(&it.kind) && (it.is_listed || product.choice.is_none());
        let stays = |member: &EconomyMember| member.makes.is_none_or(|(it, _)| !self.product(it).recipe.uses_up);
        self.scratch.members.iter().enumerate().filter(move |(_, member)| makes(member) && stays(member))
    }

    pub(super) fn has_maker(&self, id: ProductId) -> bool {
        self.makers(id).next().is_some()
    }

    /// Each maker that could be given a product's order, and the seconds until it could, from `earliest` on.
    pub(super) fn available_makers(&self, id: ProductId, earliest: f32) -> impl Iterator<Item = (usize, f32)> {
        let product = self.product(id);
        let priority = self.reader.orders.priority(product.order);
        self.makers(id).filter_map(move |(at, member)| {
            let ban = Banned::Maker { maker: member.entity, product: product.name };
            let is_free = member.makes.is_some() || member.priority < priority;
            let start = math::max(member.makes.map_or(0.0, |(_, seconds)| seconds), earliest);
            let clashes = |&(from, _): &(f32, f32)| product.recipe.uses_up || start + product.recipe.time > from;
            let start = member.booked.filter(clashes).map_or(start, |(_, until)| math::max(start, until));
            (is_free && self.economy.banned(self.now).all(|it| it != ban)).then_some((at, start))
        })
    }

    fn soonest_maker(&self, id: ProductId, earliest: f32) -> Option<(usize, f32)> {
        let is_booked = |at: usize| self.scratch.members[at].booked.is_some();
        (self.available_makers(id, earliest))
            .min_by(|a, b| a.1.total_cmp(&b.1).then(is_booked(a.0).cmp(&is_booked(b.0))))
    }

    /// Of the makers that can start now, the first for which `by` is greatest.
    fn best_maker(&self, id: ProductId, by: Expr, context: Context) -> Option<usize> {
        let merit = |at: usize| {
            let scope = Scope { it: self.scratch.members[at].entity, ..Scope::new(self.commander, context) };
            Some(self.reader.world.number(by, &scope)).filter(|merit| !merit.is_nan()).unwrap_or(f32::NEG_INFINITY)
        };
        let ready = self.available_makers(id, 0.0).filter(|&(_, seconds)| seconds == 0.0);
        ready.map(|(at, _)| (merit(at), at)).min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, at)| at)
    }

    /// Orders a product that can start now. Gives `false` if there is no site for it.
    fn buy(&mut self, id: ProductId, motive: Motive) -> bool {
        let product = self.product(id);
        let request = if let (Buyer::Request(at), None) = (motive.buyer, motive.needed_by) { Some(at) } else { None };
        let asked = request.map_or(Context::EMPTY, |at| self.economy.requests[at].context);
        let chosen = match product.choice {
            Some(choice) => self.best_maker(id, choice.by, asked).map(|maker| (maker, asked)),
            None => (self.choose_maker_and_site(id))
                .map(|(maker, site)| (maker, Context { item: product.name.id(), amount: product.recipe.time, ..site })),
        };
        let Some((maker, context)) = chosen else { return false };
        let site = Some(context.place).filter(|place| !place.is_missing());
        let entity = self.scratch.members[maker].entity;
        // The order gets its id when it is given. Until then a request's stands in, by which that is found again.
        let order = request.map_or(OrderId(u64::MAX), |at| self.economy.requests[at].note_order());
        self.decisions.push(EconomyDecision::Buy(self.economy.purchases.len(), context));
        self.decisions.push(EconomyDecision::Notify(STARTED, id, Context::from(entity).with(Key::Place, site)));
        self.economy.purchases.push(Purchase {
            product: id,
            maker: entity,
            order,
            site,
            since: self.now,
            stage: PurchaseStage::Ordered,
            is_reserved: true,
        });
        self.economy.records[id].lacks_a_site = false;
        product.recipe.cost.iter().for_each(|&(resource, amount)| self.economy.accounts[resource].free -= amount);
        for &resource in &product.recipe.income {
            // The new income has as long to show as the old had, once this is finished.
            let end = self.now.saturating_add(self.reader.world.rate.ticks(product.recipe.time));
            self.economy.accounts[resource].gained = end;
        }
        self.occupy(maker, id, math::max(product.recipe.time, self.one_tick()));
        true
    }

    /// Notes that the member at this index is making a product for this many seconds.
    pub(super) fn occupy(&mut self, maker: usize, id: ProductId, seconds: f32) {
        let product = self.product(id);
        let member = &mut self.scratch.members[maker];
        member.makes = Some((id, seconds));
        let kind = member.kind;
        for &(resource, amount) in &product.recipe.cost {
            let outlook = &mut self.scratch.resources[resource];
            outlook.use_rate += amount / math::max(product.recipe.time, 1.0);
            outlook.needed += amount;
        }
        if product.recipe.uses_up {
            // An upgrade that keeps a tag of its maker still counts as that product.
            let rules = self.reader.world.entities.rules();
            let result = rules.kind_named(product.name);
            for (other, outlook) in self.table.products.values().zip(&mut self.scratch.products) {
                if other.kinds.contains(&kind) && !result.is_some_and(|result| other.kinds.contains(&result)) {
                    outlook.expected = outlook.expected.saturating_sub(1);
                }
            }
        }
    }
}

impl EconomyMember {
    /// Keeps it free between two times. Gives whether no other purchase had booked it.
    fn book(&mut self, from: f32, until: f32) -> bool {
        let earlier = self.booked;
        self.booked = Some(earlier.map_or((from, until), |it| (math::min(it.0, from), math::max(it.1, until))));
        earlier.is_none()
    }
}
