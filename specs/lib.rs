#![doc = include_str!("README.md")]

macro_rules! files {
    ($($path:literal,)*) => {
        &[$(($path, include_str!($path))),*]
    };
}

/// Each file's path and text, in the order in which a folder is read.
pub const FILES: &[(&str, &str)] = files![
    "factions/army.json",
    "factions/combat.json",
    "factions/diplomacy.json",
    "factions/economy.json",
    "factions/temperament.json",
    "factions/trade.json",
    "factions/war.json",
    "production/orders.json",
    "squads/advance.json",
    "squads/assault.json",
    "squads/bound.json",
    "squads/escort.json",
    "squads/hold.json",
    "squads/retreat.json",
    "squads/squad.json",
    "tiles/melee.json",
];
