using System.Numerics;

namespace Warband
{
    /// <summary>Special ids. Those from 0xFFFE000000000000 to 0xFFFF7FFFFFFFFFFF are the engine's, and all others the game's.</summary>
    public static class Ids
    {
        /// <summary>No entity.</summary>
        public const ulong None = ulong.MaxValue;

        /// <summary>The id for a signed number, such as a Unity instance id. -1 is <see cref="None"/>.</summary>
        public static ulong FromSigned(long number) => unchecked((ulong)number);

        /// <summary>The id that stands for a name: an action's in a command, or <c>'wood'</c> in a spec.</summary>
        public static ulong Named(string name) => Native.wb_name(name);
    }

    /// <summary>A value of the expression language. The default is missing.</summary>
    public readonly struct Value
    {
        internal readonly WbValue Raw;

        internal Value(WbValue raw) => Raw = raw;

        private Value(DataType type, float number = 0, Vector2 position = default, ulong id = 0) =>
            Raw = new WbValue { data_type = (int)type, number = number, position = position.ToRaw(), id = id };

        /// <summary>Its type, or <see cref="DataType.None"/> if it is missing.</summary>
        public DataType Type => (DataType)Raw.data_type;

        /// <summary>The number, 1 or 0 for a boolean, and otherwise NaN.</summary>
        public float Number => Type is DataType.Number or DataType.Bool ? Raw.number : float.NaN;

        /// <summary>Whether it is true.</summary>
        public bool Holds => Type == DataType.Bool && Raw.number != 0;

        /// <summary>The entity or name, and otherwise <see cref="Ids.None"/>.</summary>
        public ulong Id => Type == DataType.Id ? Raw.id : Ids.None;

        /// <summary>The position, and otherwise NaN.</summary>
        public Vector2 Position => Type == DataType.Position ? Raw.position.ToVector() : new Vector2(float.NaN);

        /// <summary>A number.</summary>
        public static Value OfNumber(float number) => new Value(DataType.Number, number);

        /// <summary>True or false.</summary>
        public static Value OfBool(bool holds) => new Value(DataType.Bool, holds ? 1 : 0);

        /// <summary>An entity or a name.</summary>
        public static Value OfId(ulong id) => new Value(DataType.Id, id: id);

        /// <summary>A position or direction.</summary>
        public static Value OfPosition(Vector2 position) => new Value(DataType.Position, position: position);
    }

    /// <summary>What an action applies to. Any key may be missing, and in the default all are.</summary>
    public readonly struct Context
    {
        /// <summary>A context with the keys that are given.</summary>
        public Context(ulong? target = null, ulong? item = null, Vector2? place = null, float? amount = null) =>
            (Target, Item, Place, Amount) = (target, item, place, amount);

        internal Context(in WbContext raw)
        {
            Target = raw.target.UnlessNone();
            Item = raw.item.UnlessNone();
            Place = float.IsNaN(raw.place.x) ? null : raw.place.ToVector();
            Amount = float.IsNaN(raw.amount) ? null : raw.amount;
        }

        /// <summary>Whom or what it is aimed at.</summary>
        public ulong? Target { get; }

        /// <summary>What it is done with.</summary>
        public ulong? Item { get; }

        /// <summary>Where.</summary>
        public Vector2? Place { get; }

        /// <summary>How much.</summary>
        public float? Amount { get; }

        internal WbContext ToRaw() => new WbContext
        {
            target = Target ?? Ids.None,
            item = Item ?? Ids.None,
            place = (Place ?? new Vector2(float.NaN)).ToRaw(),
            amount = Amount ?? float.NaN,
        };
    }

    internal static class Conversions
    {
        public static WbVec2 ToRaw(this Vector2 vector) => new WbVec2 { x = vector.X, y = vector.Y };

        public static Vector2 ToVector(this WbVec2 raw) => new Vector2(raw.x, raw.y);

        public static ulong? UnlessNone(this ulong id) => id == Ids.None ? null : id;
    }
}
