using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.InteropServices;

namespace Warband
{
    /// <summary>A parameter of an input, a ContextFetcher or a handler.</summary>
    public sealed class Param
    {
        /// <summary>A parameter of this type, or of any type with <see cref="DataType.None"/>. With a fallback it is optional.</summary>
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

        /// <summary>A text, such as one of the game's assets, with a name for error messages.</summary>
        public static SpecSource FromText(string name, string json) =>
            new SpecSource(name, json ?? throw new ArgumentNullException(nameof(json)));
    }

    public sealed unsafe partial class Engine
    {
        /// <summary>
        /// Declares a number of two entities, read as <c>name(target)</c>. NaN is missing. It is called on any thread,
        /// several at once. If it throws, the value is missing, and the engine call that was running rethrows
        /// the exception when it has finished.
        /// </summary>
        public void DeclareRelation(string name, Func<ulong, ulong, float> read)
        {
            var callback = new Callback(name, read ?? throw new ArgumentNullException(nameof(read)));
            Check(Native.wb_declare_relation(handle, name, Callback.RelationEntry, callback.User));
            callbacks.Add(callback);
        }

        /// <summary>
        /// Declares an input that the game computes from arguments, such as <c>height(place)</c>. It is called as a
        /// relation is, and returns a value of its type or a missing one.
        /// </summary>
        public void DeclareInput(string name, DataType type, InputFunction read, params Param[] parameters)
        {
            var callback = new Callback(name, read ?? throw new ArgumentNullException(nameof(read)));
            using var texts = new NativeTexts();
            var raw = ToRaw(parameters, texts);
            fixed (WbParam* all = raw)
            {
                Check(Native.wb_declare_input(handle, name, (int)type, all, (nuint)raw.Length, Callback.InputEntry, callback.User));
            }
            callbacks.Add(callback);
        }

        /// <summary>
        /// Declares a ContextFetcher that the game computes, with arguments if it has parameters. It is called as a
        /// relation is. If it throws, its list ends there.
        /// </summary>
        public void DeclareFetcher(string name, FetcherFunction fetch, params Param[] parameters)
        {
            var callback = new Callback(name, fetch ?? throw new ArgumentNullException(nameof(fetch)));
            using var texts = new NativeTexts();
            var raw = ToRaw(parameters, texts);
            fixed (WbParam* all = raw)
            {
                Check(Native.wb_declare_fetcher(handle, name, all, (nuint)raw.Length, Callback.FetcherEntry, callback.User));
            }
            callbacks.Add(callback);
        }

        /// <summary>Declares <c>move</c> with the stock parameters and updates, for a game that moves its units itself.</summary>
        public void DeclareMove(int code) => Check(Native.wb_declare_move(handle, unchecked((uint)code)));

        /// <summary>Declares something that the game can carry out. With no parameters it takes any arguments.</summary>
        public void DeclareHandler(string name, int code, params Param[] parameters)
        {
            using var texts = new NativeTexts();
            var raw = ToRaw(parameters, texts);
            fixed (WbParam* all = raw) Check(Native.wb_declare_handler(handle, name, unchecked((uint)code), all, (nuint)raw.Length));
        }

        /// <summary>Loads specs, or hot-reloads them while agents keep running. If they have errors, the current specs stay.</summary>
        public void Load(params SpecSource[] sources) => Load(sources, new Dictionary<string, string>());

        /// <summary>Loads specs, with values for their top-level <c>params</c>: JSON, or else bare texts.</summary>
        public void Load(IEnumerable<SpecSource> sources, IReadOnlyDictionary<string, string> settings)
        {
            using var texts = new NativeTexts();
            var rawSources = sources.Select(it => new WbSource { name = texts.Add(it.Name), json = texts.Add(it.Json) }).ToArray();
            var rawSettings = settings.Select(it => new WbSetting { name = texts.Add(it.Key), value = texts.Add(it.Value) }).ToArray();
            fixed (WbSource* firstSource = rawSources)
            fixed (WbSetting* firstSetting = rawSettings)
            {
                Check(Native.wb_load(handle, firstSource, (nuint)rawSources.Length, firstSetting, (nuint)rawSettings.Length));
            }
        }

        private static WbParam[] ToRaw(Param[] parameters, NativeTexts texts) => Array.ConvertAll(parameters, param => new WbParam
        {
            name = texts.Add(param.Name),
            data_type = (int)param.Type,
            is_optional = param.Fallback.HasValue ? 1u : 0u,
            fallback = param.Fallback.GetValueOrDefault().Raw,
        });

        /// <summary>Native UTF-8 copies of the strings that C structs point to during one call.</summary>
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
