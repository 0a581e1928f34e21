//! Kinds of ground, and what they cost each class of mover.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What covers a cell. Each [`Mobility`] says what crossing it costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Terrain {
    /// Open ground: `.` or `G`.
    #[default]
    Ground,
    /// A road: `=`.
    Road,
    /// Broken ground: `^`.
    Rough,
    /// Swamp: `S`.
    Swamp,
    /// Water: `W` or `~`.
    Water,
    /// Trees, which block sight: `T`.
    Trees,
    /// Rock, a building or a shut door, which blocks sight and every mover: `@`, `O` or `#`.
    Wall,
}

impl Terrain {
    /// The terrain that a character of a map stands for, in either letter case.
    pub(crate) fn from_symbol(symbol: char) -> Option<Self> {
        Some(match symbol.to_ascii_uppercase() {
            '.' | 'G' => Self::Ground,
            '=' => Self::Road,
            '^' => Self::Rough,
            'S' => Self::Swamp,
            'W' | '~' => Self::Water,
            'T' => Self::Trees,
            '@' | 'O' | '#' => Self::Wall,
            _ => return None,
        })
    }

    /// The character that stands for this terrain in a map.
    pub fn symbol(self) -> char {
        char::from(b".=^SWT@"[self as usize])
    }

    /// Whether nobody can see through it.
    #[inline]
    pub fn blocks_sight(self) -> bool {
        matches!(self, Self::Trees | Self::Wall)
    }
}

/// How a class of mover gets about. Each cost is per cell crossed, 1 to 255, or 0 where it cannot go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Mobility {
    /// The side of the square that the mover needs, in cells, 1 to 16. An even square reaches further right and down.
    pub size: u8,
    /// The cost of open ground. Default 1.
    pub ground: u8,
    /// The cost of roads. Default 1.
    pub road: u8,
    /// The cost of broken ground. Default 1.
    pub rough: u8,
    /// The cost of swamp. Default 1.
    pub swamp: u8,
    /// The cost of water. Default 0.
    pub water: u8,
    /// The cost of trees. Default 0.
    pub trees: u8,
}

impl Default for Mobility {
    fn default() -> Self {
        Self { size: 1, ground: 1, road: 1, rough: 1, swamp: 1, water: 0, trees: 0 }
    }
}

impl Mobility {
    /// What a cell of this terrain costs, or 0 if it cannot be entered.
    #[inline]
    pub fn cost(&self, terrain: Terrain) -> u8 {
        [self.ground, self.road, self.rough, self.swamp, self.water, self.trees, 0][terrain as usize]
    }
}

/// A class of mover on one grid, from [`Grid::add_class`](crate::Grid::add_class).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Class(pub(crate) u8);

impl Class {
    /// The class that every grid has, with the default [`Mobility`].
    pub const FOOT: Self = Self(0);
}
