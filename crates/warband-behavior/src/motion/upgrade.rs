//! Reads the motions of snapshots from earlier releases.

use warband_core::{Slot, Tick, Vec2};
use warband_space::{Navigator, Traffic, Trip};
use warband_world::{decode, encode};

use super::movement::Movement;
use super::mover::{LookBehavior, MoverTicket};
use super::progress::Detour;
use super::route::PlannedApproach;

/// A mover's fields in layout 1, up to where and when it last made progress.
type MoverLayout1 = (Option<(MoverTicket, Movement)>, Option<(MoverTicket, LookBehavior)>, Trip, [Vec2; 5], Tick);

/// Layout 2 adds a detour and a planned approach to each mover, and the traffic.
pub(super) fn from_layout_1(saved: &[u8]) -> Result<Vec<u8>, String> {
    let (movers, navigator): (Vec<(Slot, MoverLayout1)>, Navigator) = decode(saved)?;
    let extend = |(slot, mover)| (slot, mover, Detour::default(), None::<PlannedApproach>);
    Ok(encode(&(movers.into_iter().map(extend).collect::<Vec<_>>(), navigator, Traffic::default())))
}
