using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Warband
{
    /// <summary>A callback of the game's. It lives as long as any engine that may call it.</summary>
    internal sealed unsafe class Callback
    {
        public static readonly Native.wb_declare_relation_read_delegate RelationEntry = CallRelation;
        public static readonly Native.wb_declare_input_read_delegate InputEntry = CallInput;
        public static readonly Native.wb_declare_fetcher_fetch_delegate FetcherEntry = CallFetcher;

        private readonly string name;
        private readonly Delegate function;
        // The handle is weak, so that a callback which refers to its engine does not keep both from being collected.
        private GCHandle self;
        private ExceptionDispatchInfo? thrown;

        public Callback(string name, Delegate function)
        {
            this.name = name;
            this.function = function;
            self = GCHandle.Alloc(this, GCHandleType.Weak);
        }

        ~Callback() => self.Free();

        public void* User => (void*)GCHandle.ToIntPtr(self);

        public void Rethrow() => Interlocked.Exchange(ref thrown, null)?.Throw();

        private static Callback Of(void* user) => (Callback)GCHandle.FromIntPtr((IntPtr)user).Target!;

        [MonoPInvokeCallback(typeof(Native.wb_declare_relation_read_delegate))]
        private static float CallRelation(void* user, ulong from, ulong to)
        {
            var callback = Of(user);
            try
            {
                return ((Func<ulong, ulong, float>)callback.function)(from, to);
            }
            catch (Exception exception)
            {
                callback.Keep(exception);
                return float.NaN;
            }
        }

        [MonoPInvokeCallback(typeof(Native.wb_declare_input_read_delegate))]
        private static void CallInput(void* user, WbValue* args, nuint count, WbValue* value)
        {
            var callback = Of(user);
            try
            {
                var result = ((InputFunction)callback.function)(new ReadOnlySpan<Value>(args, (int)count));
                var declared = (DataType)value->data_type;
                if (result.Type != declared && result.Type != DataType.None)
                {
                    throw new InvalidCastException($"the input `{callback.name}` is declared as {declared}, and returned {result.Type}");
                }
                *value = result.Raw;
            }
            catch (Exception exception)
            {
                callback.Keep(exception);
            }
        }

        [MonoPInvokeCallback(typeof(Native.wb_declare_fetcher_fetch_delegate))]
        private static void CallFetcher(void* user, WbQuery* query, WbContexts* list)
        {
            var callback = Of(user);
            try
            {
                ((FetcherFunction)callback.function)(new Query(query), new ContextList(list));
            }
            catch (Exception exception)
            {
                callback.Keep(exception);
            }
        }

        /// <summary>An exception must not unwind through native frames, so the first is kept for <see cref="Rethrow"/>.</summary>
        private void Keep(Exception exception) => Interlocked.CompareExchange(ref thrown, ExceptionDispatchInfo.Capture(exception), null);

        /// <summary>Ahead-of-time compilers such as IL2CPP recognise a native callback by an attribute of this name.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => Type = type;

            public Type Type { get; }
        }
    }
}
