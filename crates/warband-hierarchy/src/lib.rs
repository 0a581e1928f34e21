//! Squads and factions: who owns whom, recruiting, roles, orders and reports.
//!
//! It has three parts of the engine. [`Membership`] is the tree of owners, [`Orders`] carries orders down it and
//! reports up, and [`Staff`] makes every change to the tree, so that the two always agree. Games use all of this
//! through the `warband` crate.

mod assignment;
mod diplomacy;
mod doctrine;
mod hungarian;
mod membership;
mod orders;
mod staff;

pub use diplomacy::{Accord, Diplomacy, DiplomacyDef, Stance};
pub use doctrine::{CommandDef, LeaderDef, PostDef, RaiseDef, ShareDef, SquadRoleDef, TargetsDef};
pub use membership::Membership;
pub use orders::{HeldOrder, Issue, OrderDef, OrderId, OrderState, Orders};
pub use staff::{Muster, Staff};
