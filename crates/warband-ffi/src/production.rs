//! Products whose data comes from the game.

use std::ffi::c_char;

use warband::Recipe;

use crate::handles::{WbEngine, with_engine};
use crate::pointers::text;
use crate::result::{CallError, WbResult};

/// Replaces what a product of the specs costs, takes, requires and provides, for every faction. The recipe is a JSON
/// object with any of a product's keys `cost`, `time`, `maker`, `uses_up`, `requires`, `provides` and `income`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_set_product(
    engine: *mut WbEngine,
    product: *const c_char,
    recipe: *const c_char,
) -> WbResult {
    with_engine(engine, |instance| {
        let product = text(product, "product")?;
        let recipe: Recipe = serde_json::from_str(text(recipe, "recipe")?)
            .map_err(|error| CallError::invalid(format!("the recipe of `{product}`: {error}")))?;
        Ok(instance.engine()?.set_product(product, &recipe)?)
    })
}
