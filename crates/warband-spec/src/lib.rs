//! Reads Warband's JSON files, with diagnostics.
//!
//! A [`Document`] is JSON in which every value knows its place. A [`SpecSet`] merges many files into one, and
//! resolves `extends`, `use` and parameters. Whatever is wrong comes back as [`Diagnostics`], all at once.
//!
//! ```
//! use std::collections::BTreeMap;
//! use warband_spec::SpecSet;
//!
//! #[derive(serde::Deserialize)]
//! #[serde(deny_unknown_fields)]
//! struct Specs {
//!     weapons: BTreeMap<String, Weapon>,
//! }
//!
//! #[derive(serde::Deserialize)]
//! #[serde(deny_unknown_fields)]
//! struct Weapon {
//!     fires_if: String,
//! }
//!
//! let text = r#"{"weapons": {
//!     "rifle": {"params": {"range": 12}, "fires_if": "distance(target) < $range"},
//!     "sniper": {"extends": "rifle", "with": {"range": 40}}, // Comments are fine.
//! }}"#;
//! let specs: Specs = SpecSet::new().text("weapons.json", text).load().read().into_result()?;
//! assert_eq!(specs.weapons["sniper"].fires_if, "distance(target) < 40");
//! # Ok::<(), warband_spec::Diagnostics>(())
//! ```

mod advice;
mod build_orders;
mod deserializer;
mod diagnostic;
mod document;
mod expand;
mod files;
mod includes;
mod inherit;
mod limits;
mod locate;
mod node;
mod overrides;
mod params;
mod parse;
mod planning;
mod read;
mod read_error;
mod render;
mod rewrite;
mod schema;
mod set;
mod source;
mod unused;

pub use build_orders::{BuildOrderFile, BuildOrdersDef, BuildQueryDef};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use document::Document;
pub use overrides::Overrides;
pub use planning::{PlanningDef, PlanningFile, QueryDef};
pub use read::Reading;
pub use schema::{document_schema, spec_set_schema};
pub use set::SpecSet;
