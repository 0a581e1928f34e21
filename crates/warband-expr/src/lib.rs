#![doc = include_str!("../README.md")]

mod aggregate;
mod args;
mod batch;
mod check;
mod context;
mod counterexamples;
mod fetch;
mod formula;
mod inputs;
mod memo;
mod operator;
mod parse;
mod program;
mod reader;
mod row_owners;
mod source;
mod unknowns;
mod vocabulary;
mod world;

pub use aggregate::Aggregate;
pub use args::{Args, ArgsDef, Arguments};
pub use batch::{Batch, Evaluation, Rows};
pub use check::NamedExpression;
pub use context::{Binding, BindingDef, Context, Contexts, Key};
pub use fetch::{ContextsDef, Fetch, OversizeLists, Queries, Query};
pub use formula::Formula;
pub use inputs::{ColumnItem, Datum, Inputs};
pub use memo::Memo;
pub use operator::{Binary, Builtin, Unary};
pub use program::{Expr, Names, Node, Program, Reads, typed};
pub use reader::{Locals, Reader, Scope};
pub use row_owners::RowOwners;
pub use source::{Column, Filtered, Lane, Source};
pub use unknowns::{Unknown, Unknowns};
pub use vocabulary::{Accepts, Address, Param, Signature, Vocabulary, Word};
pub use world::{Borrowed, Lend, World};
