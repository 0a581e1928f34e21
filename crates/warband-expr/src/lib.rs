//! Registered inputs, and the small typed expression language over them.
//!
//! A game names what it can tell in [`Inputs`]. A [`Program`] checks expressions against those names, and a
//! [`Reader`] evaluates them over the game's world.
//!
//! ```
//! use warband_core::{Entity, Type};
//! use warband_expr::{Inputs, Program, Reader, Scope};
//!
//! struct Game {
//!     health: Vec<f32>,
//! }
//!
//! let mut inputs = Inputs::<Game>::new();
//! inputs.column("health", |game| &game.health);
//! let mut program = Program::new(inputs.vocabulary().clone());
//! let hurt = program.parse("self.health < 50", Type::Bool)?;
//!
//! let game = Game { health: vec![100.0, 20.0] };
//! let source = inputs.over(&game);
//! let sources = [&source as _];
//! assert!(Reader::new(&program, &sources).holds(hurt, &Scope::of(Entity(1))));
//! # Ok::<(), warband_core::Problem>(())
//! ```

mod aggregate;
mod args;
mod batch;
mod check;
mod context;
mod fetch;
mod formula;
mod inputs;
mod memo;
mod operator;
mod outline;
mod parse;
mod program;
mod reader;
mod source;
mod vocabulary;
mod world;

pub use aggregate::Aggregate;
pub use args::{Args, ArgsDef, Arguments};
pub use batch::{Batch, Evaluation, Rows};
pub use context::{Binding, BindingDef, Context, Contexts, Key};
pub use fetch::{ContextsDef, Fetch, Queries, Query};
pub use formula::Formula;
pub use inputs::{ColumnItem, Datum, Inputs};
pub use memo::Memo;
pub use operator::{Binary, Builtin, Unary};
pub use program::{Expr, Names, Node, Program, Reads};
pub use reader::{Locals, Reader, Scope};
pub use source::{Column, Filtered, Lane, Source};
pub use vocabulary::{Accepts, Address, Param, Signature, Vocabulary, Word};
pub use world::{Borrowed, Lend, World};
