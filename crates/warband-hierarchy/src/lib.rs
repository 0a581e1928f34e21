//! Squads and factions for Warband: membership, roles, orders and budgets.
