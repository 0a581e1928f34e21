using System;
using System.Runtime.InteropServices;

namespace Warband
{
    /// <summary>The engine refused a call.</summary>
    public sealed class WarbandException : Exception
    {
        private WarbandException(Result code, string? message) : base(message) => Code = code;

        /// <summary>The kind of failure.</summary>
        public Result Code { get; }

        internal static unsafe void ThrowIfFailed(Result result)
        {
            if (result != Result.Ok)
            {
                throw new WarbandException(result, Marshal.PtrToStringUTF8((IntPtr)Native.wb_last_error())!);
            }
        }
    }
}
