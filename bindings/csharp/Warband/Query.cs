using System;
using System.Numerics;

namespace Warband
{
    /// <summary>Computes an input from one value for each of its parameters, any of which may be missing.</summary>
    public delegate Value InputFunction(ReadOnlySpan<Value> args);

    /// <summary>Lists what an agent's action could apply to, in an order that is the same on every machine.</summary>
    public delegate void FetcherFunction(Query query, ContextList list);

    /// <summary>
    /// What a ContextFetcher is asked. The engine applies <c>within</c>, <c>where</c> and <c>nearest</c> to what it
    /// lists, so it may ignore <see cref="Centre"/> and <see cref="Within"/>, which let it do less work.
    /// </summary>
    public readonly unsafe ref struct Query
    {
        internal Query(WbQuery* raw)
        {
            Agent = raw->agent;
            Context = new Context(raw->context);
            Centre = raw->centre.ToVector();
            Within = raw->within;
            Args = new ReadOnlySpan<Value>(raw->args, (int)raw->arg_count);
        }

        /// <summary>Whose contexts are wanted.</summary>
        public ulong Agent { get; }

        /// <summary>The context that was there before: an order's, a goal's, or the outer one of <c>each</c>.</summary>
        public Context Context { get; }

        /// <summary>Where distances are measured from: <c>around</c>, or the agent's position.</summary>
        public Vector2 Centre { get; }

        /// <summary>The greatest distance wanted, or infinity.</summary>
        public float Within { get; }

        /// <summary>One value for each parameter, in their order. Any may be missing.</summary>
        public ReadOnlySpan<Value> Args { get; }
    }

    /// <summary>The list that a ContextFetcher adds to.</summary>
    public readonly unsafe ref struct ContextList
    {
        private readonly WbContexts* list;

        internal ContextList(WbContexts* list) => this.list = list;

        /// <summary>Adds a context with only a target.</summary>
        public void Add(ulong target) => Add(new Context(target));

        /// <summary>Adds a context with only a place.</summary>
        public void Add(Vector2 place) => Add(new Context(place: place));

        /// <summary>Adds a context.</summary>
        public void Add(Context context)
        {
            var raw = context.ToRaw();
            WarbandException.ThrowIfFailed(Native.wb_add_contexts(list, &raw, 1));
        }
    }
}
