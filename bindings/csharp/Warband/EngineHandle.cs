using System;
using System.Runtime.InteropServices;

namespace Warband
{
    /// <summary>Destroys its engine when it is disposed or collected.</summary>
    internal sealed class EngineHandle : SafeHandle
    {
        public EngineHandle() : base(IntPtr.Zero, ownsHandle: true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override unsafe bool ReleaseHandle() => Native.wb_destroy((WbEngine*)handle) == Result.Ok;
    }
}
