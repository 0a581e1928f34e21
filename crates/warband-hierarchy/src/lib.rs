//! Squads and factions: who owns whom, recruiting, roles, orders and reports.
//!
//! It has three systems. [`Membership`] is the tree of owners, [`Orders`] carries orders down it and reports up, and
//! [`Squads`] makes every change to the tree, so that the other two always agree. Games use all of this through the
//! `warband` crate.

mod access;
mod assignment;
mod command;
mod membership;
mod orders;
mod squads;

pub use access::{HierarchyReader, OrderCommit, SquadCommit};
pub use command::{CommandDef, LeaderDef, PostDef, RaiseDef, ShareDef, SquadRoleDef, TargetsDef};
pub use membership::{Membership, SquadCentres};
pub use orders::{HeldOrder, Issue, OrderChecks, OrderDef, OrderHandlers, OrderId, OrderIntent, OrderState, Orders};
pub use squads::{Recruitment, SquadChanges, SquadHandlers, SquadIntent, Squads};
