//! Strategy-game AI from JSON: utility scoring, GOAP, SmartObjects, squads and factions.
