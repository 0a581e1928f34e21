//! SmartObjects: adverts, by which things offer actions, and claims on their slots and quantities.
//!
//! Games use this through the `warband` crate.

mod adverts;
mod claim_list;
mod claims;
mod ledger;
mod saved;
mod total;

pub use adverts::{AdvertDef, AdvertRow, Advertisers, Adverts};
pub use claim_list::{ClaimDef, ClaimKey, ClaimList, Want};
pub use claims::Claims;
pub use ledger::{Holder, Purpose};
