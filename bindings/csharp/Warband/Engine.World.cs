using System;
using System.Numerics;

namespace Warband
{
    public sealed unsafe partial class Engine
    {
        /// <summary>Copies numbers into a column, from a row on. Rows keep their values until set again. NaN is missing.</summary>
        public void SetColumn(string column, ReadOnlySpan<float> values, int first = 0) => SetField(column, DataType.Number, values, 0, first);

        /// <summary>Copies positions into a column. <c>MemoryMarshal.Cast</c> makes these of Unity's or Godot's.</summary>
        public void SetColumn(string column, ReadOnlySpan<Vector2> values, int first = 0) => SetField(column, DataType.Position, values, 0, first);

        /// <summary>Copies entities or names into a column.</summary>
        public void SetColumn(string column, ReadOnlySpan<ulong> values, int first = 0) => SetField(column, DataType.Id, values, 0, first);

        /// <summary>Copies booleans into a column.</summary>
        public void SetColumn(string column, ReadOnlySpan<bool> values, int first = 0) => SetField(column, DataType.Bool, values, 0, first);

        /// <summary>Copies one field of each struct into a column: the one that begins <paramref name="offset"/> bytes in.</summary>
        public void SetField<T>(string column, DataType type, ReadOnlySpan<T> rows, int offset, int first = 0) where T : unmanaged
        {
            var size = type switch { DataType.Bool => 1, DataType.Number => 4, _ => 8 };
            if (offset < 0 || offset > sizeof(T) - size)
            {
                throw new ArgumentOutOfRangeException(nameof(offset), offset, "the field must lie inside the struct");
            }
            var (row, count, stride) = ((nuint)first, (nuint)rows.Length, (nuint)sizeof(T));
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

        /// <summary>Sets a global, to a value of its type or a missing one.</summary>
        public void SetGlobal(string name, Value value) => Check(Native.wb_set_global(handle, name, value.Raw));

        /// <summary>Replaces a fetcher's lists. Row r lists the targets from <c>offsets[r]</c> up to <c>offsets[r + 1]</c>.</summary>
        public void SetLists(string fetcher, ReadOnlySpan<int> offsets, ReadOnlySpan<ulong> targets)
        {
            fixed (int* starts = offsets)
            fixed (ulong* all = targets)
            {
                Check(Native.wb_set_lists(handle, fetcher, (uint*)starts, (nuint)offsets.Length, all, (nuint)targets.Length));
            }
        }

        /// <summary>Gives the engine a map: a <see cref="Terrain"/> in each byte, row by row.</summary>
        public void SetMap(int width, int height, ReadOnlySpan<byte> cells)
        {
            fixed (byte* all = cells) Check(Native.wb_set_map(handle, checked((uint)width), checked((uint)height), all, (nuint)cells.Length));
        }

        /// <summary>Gives the engine a map from the text of a Moving AI <c>.map</c> file.</summary>
        public void ParseMap(string text) => Check(Native.wb_parse_map(handle, text));

        /// <summary>Covers a box of cells, as when a door moves or a building rises. Routes follow.</summary>
        public void SetTerrain(int x, int y, int width, int height, Terrain terrain) =>
            Check(Native.wb_set_terrain(handle, x, y, checked((uint)width), checked((uint)height), (int)terrain));
    }
}
