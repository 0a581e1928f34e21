//! SmartObjects: adverts, by which things offer actions, and claims on their slots and quantities.
//!
//! Games use this through the `warband` crate.

mod adverts;
mod claims;
mod ledger;

pub use adverts::{AdvertDef, Adverts};
pub use claims::{ClaimDef, Claims, Want};
pub use ledger::{Holder, Purpose};
