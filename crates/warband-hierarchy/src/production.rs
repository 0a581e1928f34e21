//! Production: turns what a faction wants into orders for its makers and workers.
//!
//! A commander's economy is reviewed on a copy, in parallel with the others: [`survey`] counts what it has, [`schedule`]
//! decides what to buy and what to save for, and [`gather`] shares out the workers. Nothing of a schedule is kept but the
//! orders that it gave, so the next review starts from the world as it then is, whatever has been lost meanwhile.

mod budget;
mod def;
mod economy;
mod gather;
mod inputs;
mod policy;
mod products;
mod purchase;
mod report;
mod review;
mod schedule;
mod sites;
mod survey;
mod system;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use warband_core::{BySlot, Name, Problem, Problems, Schedule};
use warband_expr::Vocabulary;
use warband_utility::Curves;
use warband_world::{KindId, Rules};

pub use self::def::{ProductDef, ProductionDef, Recipe, ResourceDef, SharesDef, SiteDef, WantDef};
use self::economy::Economy;
use self::policy::Policies;
use self::products::{CheckedRecipe, ProductId, ProductTable};
pub use self::review::ProductionReader;
pub(crate) use self::system::OrderEnd;
pub use self::system::ProductionBuffers;

const STARTED: &str = "production_started";
const DONE: &str = "production_done";
const FAILED: &str = "production_failed";
const STALLED: &str = "production_stalled";

/// The system that runs the economy of each brain that has `production`.
#[derive(Clone, Default)]
pub struct Production {
    policies: Arc<Policies>,
    table: Arc<ProductTable>,
    /// The recipes that the game has given in place of the specs'. They are in `table` too.
    given: Arc<BTreeMap<ProductId, CheckedRecipe>>,
    reviews: Schedule,
    economies: BySlot<Option<Box<Economy>>>,
}

impl Production {
    /// Adds the names of products and resources, and the inputs `production.*`.
    pub fn declare<'a>(
        products: &IndexMap<String, ProductDef>,
        policies: impl IntoIterator<Item = &'a ProductionDef>,
        vocabulary: &mut Vocabulary,
    ) {
        vocabulary.list("notice", [STARTED, DONE, FAILED, STALLED]);
        vocabulary.list("product", products.keys().map(String::as_str));
        let resources: Vec<_> = policies.into_iter().flat_map(|def| def.resources.keys().map(String::as_str)).collect();
        ["resource", "claim"].into_iter().for_each(|category| vocabulary.list(category, resources.iter().copied()));
        inputs::declare(vocabulary);
    }

    /// Checks the products, which may use the resources of any of these policies.
    pub fn new<'a>(
        products: &IndexMap<String, ProductDef>,
        policies: impl IntoIterator<Item = &'a ProductionDef>,
        rules: &mut Rules,
        problems: &mut Problems,
    ) -> Self {
        let resources = policies.into_iter().flat_map(|def| def.resources.keys());
        Self { table: Arc::new(ProductTable::compile(products, resources, rules, problems)), ..Self::default() }
    }

    /// Checks a kind's `production`.
    pub fn compile(
        &mut self,
        kind: KindId,
        def: &ProductionDef,
        rules: &mut Rules,
        curves: &Curves,
        problems: &mut Problems,
    ) {
        let policies = Arc::get_mut(&mut self.policies).expect("policies are compiled before they are shared");
        policies.add(kind, def, &self.table, rules, curves, problems);
    }

    /// Replaces the recipe of a product of the specs.
    pub fn set_recipe(&mut self, product: &str, recipe: &Recipe, rules: &Rules) -> Result<(), Problem> {
        let id = self.table.find_product(product, rules)?;
        let mut problems = Problems::default();
        let recipe = self.table.check_recipe(recipe, rules, &mut problems);
        match problems.into_vec().into_iter().next() {
            Some(problem) => Err(problem),
            None => {
                self.give(id, recipe, rules);
                Ok(())
            }
        }
    }

    fn give(&mut self, product: ProductId, recipe: CheckedRecipe, rules: &Rules) {
        Arc::make_mut(&mut self.given).insert(product, recipe.clone());
        Arc::make_mut(&mut self.table).set_recipe(product, recipe, rules);
    }

    /// The names under which it claims prices.
    pub fn resources(&self) -> impl Iterator<Item = Name> {
        self.table.resources.iter().copied()
    }

    /// Whether any kind has `production`.
    #[inline]
    pub fn is_active(&self) -> bool {
        !self.policies.by_kind.is_unused()
    }
}

/// The text of a product, a resource, a want or a tag.
fn text(name: Name, rules: &Rules) -> &str {
    rules.program.text(name).unwrap_or_default()
}
