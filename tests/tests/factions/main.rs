//! Economy, trade, diplomacy and thinking on demand, through the public API.

mod diplomacy;
mod economy;
mod mirror_match;
mod realm;
mod trade;
mod turns;
mod upheaval;
