//! Planning over time: what to make, and in which order, to reach a goal soonest.
//!
//! [`BuildRules`] hold a game's products and income. A [`BuildSearch`] has an order as soon as it is made, and finds
//! sooner ones as it is given work. All arithmetic is in whole numbers, so every target finds the same order.
//!
//! ```
//! use warband_goap::build_order::*;
//!
//! let unit = |gold, time, maker: &str| BuildProductDef {
//!     cost: [("gold".into(), gold)].into(),
//!     time: Some(time),
//!     maker: [maker].into(),
//!     ..Default::default()
//! };
//! let rules = BuildRules::new(&BuildRulesDef {
//!     resources: vec!["gold".into()],
//!     products: [
//!         ("hall".into(), BuildProductDef::default()),
//!         ("peasant".into(), unit(50, 15, "hall")),
//!         ("barracks".into(), unit(150, 40, "peasant")),
//!         ("knight".into(), unit(120, 25, "barracks")),
//!     ]
//!     .into(),
//!     income: vec![BuildIncomeDef {
//!         yields: [("gold".into(), 1.0)].into(),
//!         worker: Some("peasant".into()),
//!         ..Default::default()
//!     }],
//!     ..Default::default()
//! })?;
//!
//! let start = BuildStart { has: [("hall".into(), 1), ("peasant".into(), 2)].into(), ..Default::default() };
//! let request = BuildRequest { start, goal: [("knight".into(), 4)].into(), order: Vec::new() };
//! let mut search = BuildSearch::new(&rules, request)?;
//! let first = search.finish().expect("knights can be had");
//!
//! search.advance(50_000); // Once a tick, for as long as a better order is of use.
//! let order = search.order().expect("an order is never lost");
//! assert!(order.finish <= first);
//! assert_eq!(order.steps[0].product, "peasant");
//! # Ok::<(), warband_goap::DefinitionError>(())
//! ```

mod annealing;
mod compile;
mod completion;
mod definition;
mod dispatch;
mod draft;
mod exhaustive;
mod relaxation;
mod rules;
mod search;
mod state;
mod task;

pub use definition::{
    BuildIncomeDef, BuildProductDef, BuildRequest, BuildRulesDef, BuildSpawnDef, BuildSpawner, BuildStart,
    BuildUnderway,
};
pub use rules::BuildRules;
pub use search::{BuildOrder, BuildSearch, BuildStatus, BuildStep};
