using System;
using System.Numerics;

namespace Warband
{
    public sealed unsafe partial class Engine
    {
        /// <summary>Copies numbers into a column, from a row on. Rows keep their values until set again. NaN is missing.</summary>
        public void SetColumn(string column, ReadOnlySpan<float> values, int first = 0) => SetField(column, DataType.Number, values, 0, first);

        /// <summary>Copies positions into a column. <c>MemoryMarshal.Cast</c> converts a span of Unity's or Godot's 2D vectors.</summary>
        public void SetColumn(string column, ReadOnlySpan<Vector2> values, int first = 0) => SetField(column, DataType.Position, values, 0, first);

        /// <summary>Copies a 3D game's vectors into a position column. <c>MemoryMarshal.Cast</c> converts a span of Unity's or Godot's.</summary>
        public void SetColumn(string column, ReadOnlySpan<Vector3> values, GroundPlane plane, int first = 0) => SetField(column, plane, values, 0, first);

        /// <summary>Copies the 3D vector that begins <paramref name="offset"/> bytes into each struct to a position column.</summary>
        public void SetField<T>(string column, GroundPlane plane, ReadOnlySpan<T> rows, int offset, int first = 0) where T : unmanaged
        {
            CheckField<T>(offset, sizeof(WbVec3));
            fixed (T* all = rows)
            {
                var field = (WbVec3*)((byte*)all + offset);
                Check(Native.wb_set_vectors(handle, column, (nuint)first, field, (nuint)rows.Length, (nuint)sizeof(T), (int)plane));
            }
        }

        /// <summary>Copies entities or names into a column.</summary>
        public void SetColumn(string column, ReadOnlySpan<ulong> values, int first = 0) => SetField(column, DataType.Id, values, 0, first);

        /// <summary>Copies booleans into a column.</summary>
        public void SetColumn(string column, ReadOnlySpan<bool> values, int first = 0) => SetField(column, DataType.Bool, values, 0, first);

        /// <summary>Copies one field of each struct into a column: the one that begins <paramref name="offset"/> bytes in.</summary>
        public void SetField<T>(string column, DataType type, ReadOnlySpan<T> rows, int offset, int first = 0) where T : unmanaged
        {
            CheckField<T>(offset, type switch { DataType.Bool => 1, DataType.Number => 4, _ => 8 });
            var row = (nuint)first;
            var count = (nuint)rows.Length;
            var stride = (nuint)sizeof(T);
            fixed (T* all = rows)
            {
                var field = (byte*)all + offset;
                Check(type switch
                {
                    DataType.Number => Native.wb_set_numbers(handle, column, row, (float*)field, count, stride),
                    DataType.Bool => Native.wb_set_bools(handle, column, row, (bool*)field, count, stride),
                    DataType.Id => Native.wb_set_ids(handle, column, row, (ulong*)field, count, stride),
                    DataType.Position => Native.wb_set_positions(handle, column, row, (WbVec2*)field, count, stride),
                    _ => throw new ArgumentOutOfRangeException(nameof(type), type, "a column has one of the four types"),
                });
            }
        }

        private static void CheckField<T>(int offset, int size) where T : unmanaged
        {
            if (offset < 0 || offset > sizeof(T) - size)
            {
                throw new ArgumentOutOfRangeException(nameof(offset), offset, "the field must lie inside the struct");
            }
        }
    }
}
