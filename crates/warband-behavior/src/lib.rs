//! ActionTrackers, behaviour trees, state machines and roles for Warband.
