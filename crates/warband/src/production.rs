//! Products whose data comes from the game, and the same products for the build-order planner.

use indexmap::IndexMap;
use warband_core::{Problem, TickRate};
use warband_expr::World;
use warband_goap::build_order::BuildRulesDef;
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
        let recipe = |name: &String, def: &ProductDef| given.get(name).cloned().unwrap_or_else(|| def.recipe());
        let recipes = self.products.iter().map(|(name, def)| (name.as_str(), recipe(name, def))).collect();
        let resources = self.brains.values().flat_map(|kind| &kind.production).flat_map(|it| it.resources.keys());
        let kind = |name: &str| self.brains.get(name).or(self.objects.get(name));
        let tags = |name: &str| kind(name).into_iter().flat_map(|kind| &kind.tags).cloned().collect();
        Recipe::build_rules(&recipes, resources.map(String::as_str), tags, rate)
    }
}
