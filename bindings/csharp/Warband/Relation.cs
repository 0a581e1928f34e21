using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Warband
{
    /// <summary>A callback of the game's. It lives as long as any engine that may call it.</summary>
    internal sealed unsafe class Relation
    {
        public static readonly Native.wb_declare_relation_read_delegate Callback = Call;

        private readonly Func<ulong, ulong, float> read;
        // Weak, so that a callback which holds its engine does not keep both alive for good.
        private GCHandle self;
        private ExceptionDispatchInfo? thrown;

        public Relation(Func<ulong, ulong, float> read)
        {
            this.read = read;
            self = GCHandle.Alloc(this, GCHandleType.Weak);
        }

        ~Relation() => self.Free();

        public void* User => (void*)GCHandle.ToIntPtr(self);

        public void Rethrow() => Interlocked.Exchange(ref thrown, null)?.Throw();

        [MonoPInvokeCallback(typeof(Native.wb_declare_relation_read_delegate))]
        private static float Call(void* user, ulong from, ulong to)
        {
            var relation = (Relation)GCHandle.FromIntPtr((IntPtr)user).Target;
            try
            {
                return relation.read(from, to);
            }
            catch (Exception exception)
            {
                // It must not pass through native frames.
                Interlocked.CompareExchange(ref relation.thrown, ExceptionDispatchInfo.Capture(exception), null);
                return float.NaN;
            }
        }

        /// <summary>Ahead-of-time compilers know a callback by an attribute of this name.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => Type = type;

            public Type Type { get; }
        }
    }
}
