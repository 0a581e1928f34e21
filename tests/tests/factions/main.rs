//! Production, purchases, trade, diplomacy and thinking on demand, through the public API.

mod build_orders;
mod diplomacy;
mod economy;
mod gathering;
mod production;
mod purchases;
mod realm;
mod requests;
mod trade;
mod turns;
mod upheaval;
mod works;
