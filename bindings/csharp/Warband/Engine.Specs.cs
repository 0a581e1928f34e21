using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Warband
{
    /// <summary>A parameter of a handler.</summary>
    public sealed class Param
    {
        /// <summary>One that takes a type, or any with <see cref="DataType.None"/>. With a fallback it is optional.</summary>
        public Param(string name, DataType type, Value? fallback = null) => (Name, Type, Fallback) = (name, type, fallback);

        internal string Name { get; }

        internal DataType Type { get; }

        internal Value? Fallback { get; }
    }

    /// <summary>Where specs come from.</summary>
    public sealed class SpecSource
    {
        private SpecSource(string name, string? json) => (Name, Json) = (name, json);

        internal string Name { get; }

        internal string? Json { get; }

        /// <summary>A file, or the files in and under a folder.</summary>
        public static SpecSource FromPath(string path) => new SpecSource(path, null);

        /// <summary>A text, such as one of the game's assets, and what messages call it.</summary>
        public static SpecSource FromText(string name, string json) =>
            new SpecSource(name, json ?? throw new ArgumentNullException(nameof(json)));
    }

    public sealed unsafe partial class Engine
    {
        /// <summary>Declares an attribute, read as <c>target.name</c>. <c>position</c> gives distances and neighbours.</summary>
        public void DeclareColumn(string name, DataType type) => Check(Native.wb_declare_column(handle, name, (int)type));

        /// <summary>Declares a value of the whole world, such as the time of day.</summary>
        public void DeclareGlobal(string name, DataType type) => Check(Native.wb_declare_global(handle, name, (int)type));

        /// <summary>Declares a ContextFetcher whose targets the game lists for each agent.</summary>
        public void DeclareLists(string name) => Check(Native.wb_declare_lists(handle, name));

        /// <summary>
        /// Declares a number of two entities, read as <c>name(target)</c>. NaN is missing. It is called on any thread,
        /// several at once. If it throws, the value is missing and the call that asked throws when it is over.
        /// </summary>
        public void DeclareRelation(string name, Func<ulong, ulong, float> read)
        {
            var relation = new Relation(read ?? throw new ArgumentNullException(nameof(read)));
            Check(Native.wb_declare_relation(handle, name, Relation.Callback, relation.User));
            relations.Add(relation);
        }

        /// <summary>Declares something that the game can carry out. With no parameters it takes any arguments.</summary>
        public void DeclareHandler(string name, int code, params Param[] parameters)
        {
            using var texts = new NativeTexts();
            var raw = Array.ConvertAll(parameters, param => new WbParam
            {
                name = texts.Add(param.Name),
                data_type = (int)param.Type,
                is_optional = param.Fallback.HasValue ? 1u : 0u,
                fallback = param.Fallback.GetValueOrDefault().Raw,
            });
            fixed (WbParam* all = raw) Check(Native.wb_declare_handler(handle, name, unchecked((uint)code), all, (nuint)raw.Length));
        }

        /// <summary>Loads specs, or swaps them in while agents carry on. If they have errors, those in force stay.</summary>
        public void Load(params SpecSource[] sources) => Load(sources, new Dictionary<string, string>());

        /// <summary>Likewise, with values for their top-level <c>params</c>: JSON, or else bare texts.</summary>
        public void Load(IEnumerable<SpecSource> sources, IReadOnlyDictionary<string, string> settings)
        {
            using var texts = new NativeTexts();
            var from = sources.Select(it => new WbSource { name = texts.Add(it.Name), json = texts.Add(it.Json) }).ToArray();
            var with = settings.Select(it => new WbSetting { name = texts.Add(it.Key), value = texts.Add(it.Value) }).ToArray();
            fixed (WbSource* allFrom = from)
            fixed (WbSetting* allWith = with)
            {
                Check(Native.wb_load(handle, allFrom, (nuint)from.Length, allWith, (nuint)with.Length));
            }
        }

        /// <summary>The texts that structs point to during one call.</summary>
        private sealed class NativeTexts : IDisposable
        {
            private readonly List<IntPtr> texts = new List<IntPtr>();

            public byte* Add(string? text)
            {
                texts.Add(text is null ? IntPtr.Zero : Marshal.StringToCoTaskMemUTF8(text));
                return (byte*)texts[texts.Count - 1];
            }

            public void Dispose() => texts.ForEach(Marshal.FreeCoTaskMem);
        }
    }
}
