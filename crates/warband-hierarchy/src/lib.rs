//! Squads and factions: who owns whom, recruiting, roles, orders, reports and production.
//!
//! It has four systems. [`Membership`] is the tree of owners, [`Orders`] carries orders down it and reports up, and
//! [`Squads`] makes every change to the tree, so that those two always agree. [`Production`] runs a faction's economy
//! by giving orders. Games use all of this through the `warband` crate.

mod access;
mod assignment;
mod command;
mod membership;
mod orders;
mod production;
mod squads;

pub use access::{HierarchyReader, OrderCommit, SquadCommit};
pub use command::{CommandDef, LeaderDef, PostDef, RaiseDef, ShareDef, SquadRoleDef, TargetsDef};
pub use membership::{Membership, SquadCentres};
pub use orders::{HeldOrder, Issue, OrderChecks, OrderDef, OrderHandlers, OrderId, OrderIntent, OrderState, Orders};
pub use production::{
    ProductDef, Production, ProductionBuffers, ProductionDef, ProductionHandlers, ProductionIntent, ProductionReader,
    Recipe, ResourceDef, SharesDef, SiteDef, WantDef,
};
pub use squads::{Recruitment, SquadChanges, SquadHandlers, SquadIntent, Squads};
