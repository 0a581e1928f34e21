//! What a commander is making and saving for, in words.

use serde_json::{Value as Json, json};
use warband_core::{Entity, Name};
use warband_world::Rules;

use super::economy::Purchase;
use super::review::{EconomyDecision, EconomyScratch, EconomyUpdate};
use super::schedule::{Buyer, PurchaseObstacle, ScheduleLine};
use super::{Production, ProductionReader, text};

impl Production {
    /// What a review of a commander's economy would find now, with names as text. It is null if it has none.
    pub fn report(&self, commander: Entity, reader: &ProductionReader<'_>) -> Json {
        let (mut scratch, mut update) = (EconomyScratch::default(), EconomyUpdate::default());
        let entities = reader.world.entities;
        let policy = entities.slot(commander).and_then(|slot| self.policies.of(entities.kind_id(slot)));
        let Some((policy, ())) = policy.zip(self.review(commander, reader, &mut scratch, &mut update)) else {
            return Json::Null;
        };
        let rules = entities.rules();
        let product = |id: usize| text(self.table.products[id].name, rules);
        let making = |it: &Purchase| json!({"product": product(it.product), "by": it.maker, "since": it.since});
        let waiting = |line: &ScheduleLine| {
            let want = match line.motive.buyer {
                Buyer::Want(at) | Buyer::BuildOrder(at) => Some(text(policy.wants[at].name, rules)),
                Buyer::Request(_) => None,
            };
            Some(json!({
                "product": product(line.product),
                "want": want,
                "for": line.motive.needed_by.map(product),
                "waits_on": self.describe(line.product, line.obstacle?, rules),
            }))
        };
        let mut waiting: Vec<_> = scratch.lines.iter().filter_map(waiting).collect();
        waiting.dedup();
        let is_saving = |line: &&ScheduleLine| matches!(line.obstacle, Some(PurchaseObstacle::Saving(..)));
        let resource = |(id, &name): (usize, &Name)| {
            let account = &update.economy.accounts[id];
            let is_sent = |it: &&EconomyDecision| matches!(it, EconomyDecision::Gather { context, .. } if context.item == name.id());
            let members = scratch.members.iter().filter(|member| member.makes.is_none());
            let staying = members.filter(|member| member.gathers.is_some_and(|it| it.resource == id)).count();
            json!({
                "resource": text(name, rules),
                "stock": account.stock,
                "free": account.free,
                "short": account.short,
                "income": policy.has_stock(id).then_some(account.income),
                "workers": policy.gathering(id).map(|_| staying + update.decisions.iter().filter(is_sent).count()),
            })
        };
        let resources = self.table.resources.iter().enumerate().filter(|&(id, _)| policy.resources[id].is_some());
        json!({
            "saving_for": scratch.lines.iter().find(is_saving).map(|line| product(line.product)),
            "making": update.economy.purchases.iter().map(making).collect::<Json>(),
            "waiting": waiting,
            "build_order": Some(update.economy.steps_left().map(product).collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            "no_build_order": update.economy.planned.why_not,
            "resources": resources.map(resource).collect::<Json>(),
        })
    }

    fn describe(&self, id: usize, obstacle: PurchaseObstacle, rules: &Rules) -> String {
        let product = |id: usize| text(self.table.products[id].name, rules);
        let resource = |id: usize| text(self.table.resources[id], rules);
        let makers: Vec<_> = self.table.products[id].recipe.makers.iter().map(|&tag| text(tag, rules)).collect();
        let maker = makers.join("` or `");
        match obstacle {
            PurchaseObstacle::Condition => "its `when`, which does not hold".to_owned(),
            PurchaseObstacle::UnknownResource(it) => {
                format!("`{}`, which is not among this brain's resources", resource(it))
            }
            PurchaseObstacle::Requires(it) => format!("`{}`, which it requires", product(it)),
            PurchaseObstacle::MakerToCome(it) => format!("`{}`, which makes it", product(it)),
            PurchaseObstacle::NoMaker if makers.is_empty() => "a `maker`: none is named".to_owned(),
            PurchaseObstacle::NoMaker => format!("a maker: there is no `{maker}`, and none can be bought"),
            PurchaseObstacle::MakersBusy => format!("a maker: every `{maker}` is busy, or kept for what matters more"),
            PurchaseObstacle::MakersUnavailable => {
                format!("a maker: every `{maker}` has a more urgent order, or has just failed to make it")
            }
            PurchaseObstacle::Saving(it, lacking) => format!("{} more `{}`", lacking.ceil(), resource(it)),
            PurchaseObstacle::Supply(it) => format!("more `{}`, which is being provided", resource(it)),
            PurchaseObstacle::Dry(it) => format!("`{}`, of which none is coming in", resource(it)),
            PurchaseObstacle::NoSite => "a site: none is free and within a maker's reach".to_owned(),
            PurchaseObstacle::Failing => "a pause: its orders keep failing, or its `count` does not rise".to_owned(),
        }
    }
}
