//! Products whose data comes from the game, and the same products for the build-order planner.

use indexmap::{IndexMap, IndexSet};
use warband_core::{OneOrMany, Problem, TickRate};
use warband_expr::World;
use warband_goap::build_order::{BuildProductDef, BuildRulesDef};
use warband_hierarchy::{ProductDef, Recipe};

use crate::def::SpecsDef;
use crate::recording::Call;
use crate::{Engine, Error};

impl<W: World + ?Sized, C: Send + Sync + 'static> Engine<W, C> {
    /// Replaces what a product of the specs costs, takes, requires and provides, for every faction. It is kept in
    /// snapshots and across reloads. A purchase that is under way keeps the reservation that it has.
    pub fn set_product(&mut self, product: &str, recipe: &Recipe) -> Result<(), Error> {
        self.log(|| Call::SetProduct(product, recipe.clone().into()));
        Ok(self.state.systems.production.set_recipe(product, recipe, self.state.entities.rules())?)
    }
}

impl SpecsDef {
    /// The products and resources of these specs, as rules for [build orders](crate::build_order) whose times are in
    /// ticks of `rate`. `given` has the recipes that replace the specs'. The rules' `income` is left to the caller.
    pub fn build_rules(&self, rate: TickRate, given: &IndexMap<String, Recipe>) -> Result<BuildRulesDef, Problem> {
        let known = || self.products.keys().map(String::as_str);
        if let Some(unknown) = given.keys().find(|name| !self.products.contains_key(*name)) {
            return Err(Problem::unknown("product", unknown, known()));
        }
        let recipe = |(name, def): (_, &ProductDef)| (name, given.get(name).cloned().unwrap_or_else(|| def.recipe()));
        let recipes: IndexMap<&String, Recipe> = self.products.iter().map(recipe).collect();
        let mut rules = BuildRulesDef::default();
        for (&name, recipe) in &recipes {
            rules.products.insert(name.clone(), planned(name, recipe, rate)?);
            // A maker is a tag, which need not be a product. It is then one that can only be owned.
            recipe.maker.iter().for_each(|tag| _ = rules.products.entry(tag.clone()).or_default());
        }
        let names: IndexSet<String> = rules.products.keys().cloned().collect();
        for (name, product) in &mut rules.products {
            let tags = self.brains.get(name).or(self.objects.get(name)).into_iter().flat_map(|kind| &kind.tags);
            product.counts_as = OneOrMany(tags.filter(|&tag| names.contains(tag)).cloned().collect());
        }
        let resources = self.brains.values().flat_map(|kind| &kind.production).flat_map(|it| it.resources.keys());
        let is_supply = |name: &String| recipes.values().any(|recipe| recipe.provides.contains_key(name));
        (rules.supply, rules.resources) = resources.cloned().collect::<IndexSet<_>>().into_iter().partition(is_supply);
        Ok(rules)
    }
}

/// The planner counts in whole numbers, so prices and times are rounded up, and what is provided is rounded down.
fn planned(name: &str, recipe: &Recipe, rate: TickRate) -> Result<BuildProductDef, Problem> {
    let mut numbers = recipe.cost.values().chain(recipe.provides.values()).chain([&recipe.time]);
    if !numbers.all(|&number| number >= 0.0) {
        return Err(Problem::new(format!("`{name}` has an amount or a time that is not 0 or more")));
    }
    if recipe.uses_up && recipe.maker.len() > 1 {
        return Err(Problem::new(format!("`{name}` uses up its maker, so a build order needs it to have only one")));
    }
    let can_be_made = !recipe.maker.is_empty();
    Ok(BuildProductDef {
        cost: recipe.cost.iter().map(|(name, amount)| (name.clone(), amount.ceil() as u32)).collect(),
        time: can_be_made.then(|| rate.ticks(recipe.time).max(1)),
        maker: recipe.maker.clone(),
        requires: if can_be_made { recipe.requires.clone() } else { OneOrMany::default() },
        uses_up: recipe.maker.iter().filter(|_| recipe.uses_up).map(|tag| (tag.clone(), 1)).collect(),
        provides: recipe.provides.iter().map(|(name, &amount)| (name.clone(), amount as u32)).collect(),
        ..BuildProductDef::default()
    })
}
