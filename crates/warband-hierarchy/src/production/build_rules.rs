//! Products as the build-order planner takes them.

use indexmap::{IndexMap, IndexSet};
use warband_core::{OneOrMany, Problem, TickRate};
use warband_goap::build_order::{BuildProductDef, BuildRulesDef};

use super::Recipe;

impl Recipe {
    /// Recipes as the rules of build orders whose times are in ticks of `rate`, with no income. `tags` lists those of the
    /// kind that has a product's name.
    #[doc(hidden)]
    pub fn build_rules<'a>(
        recipes: &IndexMap<&str, Self>,
        resources: impl Iterator<Item = &'a str>,
        tags: impl Fn(&str) -> Vec<String>,
        rate: TickRate,
    ) -> Result<BuildRulesDef, Problem> {
        let mut rules = BuildRulesDef::default();
        for (&name, recipe) in recipes {
            rules.products.insert(name.to_owned(), recipe.planned(name, rate)?);
            // A maker is a tag, which need not be a product. It is then one that can only be owned.
            recipe.maker.iter().for_each(|tag| _ = rules.products.entry(tag.clone()).or_default());
        }
        let names: IndexSet<String> = rules.products.keys().cloned().collect();
        for (name, product) in &mut rules.products {
            product.counts_as =
                OneOrMany(tags(name).into_iter().filter(|tag| tag != name && names.contains(tag)).collect());
        }
        let is_supply = |name: &String| recipes.values().any(|recipe| recipe.provides.contains_key(name));
        let resources: IndexSet<_> = resources.map(str::to_owned).collect();
        (rules.supply, rules.resources) = resources.into_iter().partition(is_supply);
        Ok(rules)
    }

    /// The planner counts in whole numbers, so prices and times are rounded up, and what is provided is rounded down.
    fn planned(&self, name: &str, rate: TickRate) -> Result<BuildProductDef, Problem> {
        let mut numbers = self.cost.values().chain(self.provides.values()).chain([&self.time]);
        if !numbers.all(|&number| number >= 0.0) {
            return Err(Problem::new(format!("`{name}` has an amount or a time that is not 0 or more")));
        }
        if self.uses_up && self.maker.len() > 1 {
            return Err(Problem::new(format!(
                "`{name}` uses up its maker, so a build order needs it to have only one"
            )));
        }
        let can_be_made = !self.maker.is_empty();
        Ok(BuildProductDef {
            cost: self.cost.iter().map(|(name, amount)| (name.clone(), amount.ceil() as u32)).collect(),
            time: can_be_made.then(|| rate.ticks(self.time).max(1)),
            maker: self.maker.clone(),
            requires: if can_be_made { self.requires.clone() } else { OneOrMany::default() },
            uses_up: self.maker.iter().filter(|_| self.uses_up).map(|tag| (tag.clone(), 1)).collect(),
            provides: self.provides.iter().map(|(name, &amount)| (name.clone(), amount as u32)).collect(),
            ..BuildProductDef::default()
        })
    }
}
