//! The two axes of a 3D game along which things move.

use crate::Vec2;

/// The plane that a 3D game's ground lies in. The engine's positions are points of that plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroundPlane {
    /// Z is up, as in Unreal.
    XY,
    /// Y is up, as in Unity, Godot and Bevy. The engine's `y` is the game's `z`.
    XZ,
}

impl GroundPlane {
    /// One of the game's vectors without its height.
    #[inline(always)]
    pub fn project(self, vector: impl Into<[f32; 3]>) -> Vec2 {
        let [x, y, z] = vector.into();
        Vec2::new(x, if self == Self::XY { y } else { z })
    }

    /// A place, velocity or facing as one of the game's vectors, with a height of 0.
    #[inline(always)]
    pub fn lift<V: From<[f32; 3]>>(self, vector: impl Into<Vec2>) -> V {
        let Vec2 { x, y } = vector.into();
        V::from(if self == Self::XY { [x, y, 0.0] } else { [x, 0.0, y] })
    }
}
