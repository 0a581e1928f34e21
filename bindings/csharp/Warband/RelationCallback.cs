using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Warband
{
    /// <summary>A callback of the game's. It lives as long as any engine that may call it.</summary>
    internal sealed unsafe class RelationCallback
    {
        public static readonly Native.wb_declare_relation_read_delegate Entry = Call;

        private readonly Func<ulong, ulong, float> read;
        // The handle is weak, so that a callback which refers to its engine does not keep both from being collected.
        private GCHandle self;
        private ExceptionDispatchInfo? thrown;

        public RelationCallback(Func<ulong, ulong, float> read)
        {
            this.read = read;
            self = GCHandle.Alloc(this, GCHandleType.Weak);
        }

        ~RelationCallback() => self.Free();

        public void* User => (void*)GCHandle.ToIntPtr(self);

        public void Rethrow() => Interlocked.Exchange(ref thrown, null)?.Throw();

        [MonoPInvokeCallback(typeof(Native.wb_declare_relation_read_delegate))]
        private static float Call(void* user, ulong from, ulong to)
        {
            var relation = (RelationCallback)GCHandle.FromIntPtr((IntPtr)user).Target;
            try
            {
                return relation.read(from, to);
            }
            catch (Exception exception)
            {
                // An exception must not unwind through native frames, so keep it for Rethrow.
                Interlocked.CompareExchange(ref relation.thrown, ExceptionDispatchInfo.Capture(exception), null);
                return float.NaN;
            }
        }

        /// <summary>Ahead-of-time compilers such as IL2CPP recognise a native callback by an attribute of this name.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        private sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) => Type = type;

            public Type Type { get; }
        }
    }
}
