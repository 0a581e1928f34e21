//! Warband's reference game, and the scenario files that set it up. It uses the engine as any game would.
//!
//! ```
//! use warband_sim::{Options, Scenario, Simulation};
//!
//! let text = r#"{
//!     "define": {
//!         "actions": {"work": {"do": {"handler": "use", "args": {"time": 1, "self.wood": 2}}}},
//!         "brains": {"worker": {"actions": ["work"]}}
//!     },
//!     "duration": 5,
//!     "kinds": {"worker": {"attributes": {"wood": 0}}},
//!     "spawns": [{"kind": "worker", "name": "ann"}],
//!     "expect": [{"at_end": "ann.wood == 8"}]
//! }"#;
//! let mut simulation = Simulation::new(&Scenario::parse("camp.json", text, &Options::default())?)?;
//! simulation.run()?;
//! assert!(simulation.verdicts().iter().all(|verdict| verdict.standing == warband_sim::Standing::Passed));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod def;
mod fingerprint;
mod game;
mod lone_specs;
mod run;
mod scenario;
mod script;

pub use game::{Counters, GameCommand, Ground, Tallied, World};
pub use lone_specs::check_lone_specs;
pub use run::{Save, Simulation, Standing, Verdict};
pub use scenario::{Options, Scenario};

/// The engine, over the reference game.
pub type Engine = warband::Engine<World, GameCommand>;
