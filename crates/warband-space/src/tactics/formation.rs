//! Where the members of a squad stand.

use std::f32::consts::{PI, TAU};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use warband_core::{Vec2, math};

use crate::steering::{EAST, direction_or, rotated};
use crate::{Cell, Surface};

/// The pattern of a [`Formation`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FormationShape {
    /// Side by side, slot 0 in the middle.
    #[default]
    Line,
    /// One behind the other, slot 0 in front.
    Column,
    /// A V, slot 0 at its tip.
    Wedge,
    /// A ring around the anchor, slot 0 in front.
    Circle,
    /// Ranks about as deep as they are wide, slot 0 in the middle of the first. It suits large squads.
    Block,
}

/// Slots around an anchor.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Formation {
    /// The pattern. Default: a line.
    pub shape: FormationShape,
    /// The distance between neighbouring slots, in units, above 0. Default 1.5.
    pub spacing: f32,
}

impl Default for Formation {
    fn default() -> Self {
        Self { shape: FormationShape::Line, spacing: 1.5 }
    }
}

impl Formation {
    /// Where slot `index` of `count` lies, for a formation at `anchor` that faces `facing`.
    pub fn slot(&self, index: u32, count: u32, anchor: Vec2, facing: Vec2) -> Vec2 {
        let outwards = |n: u32| n.div_ceil(2) as f32 * if n.is_multiple_of(2) { -1.0 } else { 1.0 };
        let offset = match self.shape {
            FormationShape::Line => Vec2::new(0.0, outwards(index)),
            FormationShape::Column => Vec2::new(-(index as f32), 0.0),
            FormationShape::Wedge => Vec2::new(-outwards(index).abs(), outwards(index)) * 0.5_f32.sqrt(),
            FormationShape::Circle if count < 2 => Vec2::ZERO,
            FormationShape::Circle => {
                Vec2::from_angle(TAU * index as f32 / count as f32) * (0.5 / math::sin(PI / count as f32))
            }
            FormationShape::Block => {
                let files = count.saturating_sub(1).isqrt() + 1;
                Vec2::new(-((index / files) as f32), outwards(index % files))
            }
        };
        anchor + rotated(offset * self.spacing, direction_or(facing, EAST))
    }

    /// The same slot, kept on the anchor's side of any wall. Around an anchor that is in a wall, such as a building, it
    /// is the nearest open ground.
    pub fn slot_on(&self, surface: &Surface, index: u32, count: u32, anchor: Vec2, facing: Vec2) -> Vec2 {
        let slot = self.slot(index, count, anchor, facing);
        if !surface.is_open(Cell::at(anchor)) {
            return surface.nearest_open(slot, slot.distance(anchor) + self.spacing, None).unwrap_or(anchor);
        }
        if surface.is_clear(anchor, slot) { slot } else { Cell::at(surface.slide(anchor, slot - anchor)).centre() }
    }
}
