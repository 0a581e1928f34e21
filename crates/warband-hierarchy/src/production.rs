//! Production: turns what a faction wants into orders for its makers and workers.
//!
//! A commander's economy is reviewed on a copy, in parallel with the others: [`survey`] counts what it has, [`schedule`]
//! decides what to buy and what to save for, and [`gather`] shares out the workers. Nothing of a schedule is kept but the
//! orders that it gave, so the next review starts from the world as it then is, whatever has been lost meanwhile.
//! Besides its wants, a review serves the [`requests`] of actions, and follows a [`build_order`] if a want asks for one.

mod budget;
mod build_order;
mod build_rules;
mod def;
mod economy;
mod gather;
mod handlers;
mod inputs;
mod policy;
mod products;
mod purchase;
mod report;
mod requests;
mod review;
mod schedule;
mod sites;
mod survey;
mod system;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use warband_behavior::Behaviors;
use warband_core::{BySlot, Entity, Name, Problem, Problems, Schedule};
use warband_expr::Vocabulary;
use warband_utility::{Curves, TemplateId};
use warband_world::{Entities, KindId, Rules, WorldReader};

pub use self::def::{ProductDef, ProductionDef, Recipe, ResourceDef, SharesDef, SiteDef, WantDef};
use self::economy::Economy;
use self::handlers::ProductionCall;
pub use self::handlers::{ProductionHandlers, ProductionIntent};
use self::policy::Policies;
use self::products::{CheckedRecipe, ProductId, ProductTable, ResourceId};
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
    /// Adds the names of products and resources, and the inputs and handlers `production.*`.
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
        handlers::declare(vocabulary);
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

    /// Checks an action's calls of production's handlers, and adds the product and the resources that they declare. It
    /// comes after every kind's `production`.
    pub fn compile_calls(&mut self, action: TemplateId, behaviors: &Behaviors, rules: &Rules, problems: &mut Problems) {
        let calls = behaviors.get(action).calls().iter().filter_map(|call| ProductionCall::read(call, &rules.program));
        for call in calls {
            let Some(call) = problems.take("do", call) else { continue };
            let policies = Arc::get_mut(&mut self.policies).expect("policies are compiled before they are shared");
            let table = Arc::make_mut(&mut self.table);
            policies.imply(table, rules);
            match call {
                ProductionCall::Purchase => {}
                ProductionCall::OwnProduct { order, maker, choice } => {
                    problems.take("do", table.add_own_product(rules.action(action).name, order, maker, choice, rules));
                }
                ProductionCall::Save { resource, stock } => {
                    let (id, _) = table.resources.insert_full(resource);
                    policies.add_stock(id, stock, action, rules);
                }
            }
        }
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

    /// Whether any kind has `production`, or any action calls one of its handlers.
    #[inline]
    pub fn is_active(&self) -> bool {
        !self.policies.by_kind.is_unused() || self.policies.implied.is_some()
    }

    fn economy(&self, commander: Entity, entities: &Entities) -> Option<&Economy> {
        self.economies[entities.slot(commander)?].as_deref()
    }

    /// Whether a resource has been awaited in vain. `stock` is today's, which may have risen since the last review.
    fn is_dry(&self, commander: Entity, resource: ResourceId, stock: f32, world: &WorldReader<'_>) -> bool {
        let account = self.economy(commander, world.entities).map(|economy| economy.accounts[resource]);
        account.is_some_and(|account| account.is_dry(world.now, world.rate) && stock <= account.stock)
    }
}

/// The text of a product, a resource, a want or a tag.
fn text(name: Name, rules: &Rules) -> &str {
    rules.program.text(name).unwrap_or_default()
}
