using System.Numerics;

namespace Warband
{
    /// <summary>Converts between a 3D game's vectors and the engine's, which lie on the ground.</summary>
    public static class GroundPlanes
    {
        /// <summary>One of the game's vectors without its height.</summary>
        public static Vector2 Project(this GroundPlane plane, Vector3 vector) => new(vector.X, plane == GroundPlane.Xy ? vector.Y : vector.Z);

        /// <summary>A place, velocity or facing as one of the game's vectors, with a height of 0.</summary>
        public static Vector3 Lift(this GroundPlane plane, Vector2 vector) => plane == GroundPlane.Xy ? new(vector, 0) : new(vector.X, 0, vector.Y);
    }
}
