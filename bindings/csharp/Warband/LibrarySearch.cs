// Mono and Unity find native libraries by rules of their own, and have no hook for this.
#if NET
using System;
using System.IO;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Warband
{
    internal static partial class Native
    {
        static Native() => NativeLibrary.SetDllImportResolver(typeof(Native).Assembly, Find);

        /// <summary>
        /// .NET looks beside the assembly's file, and an assembly that was loaded from memory, as Godot loads them, has
        /// none. Zero leaves the search to the host.
        /// </summary>
        private static IntPtr Find(string name, Assembly assembly, DllImportSearchPath? searchPath)
        {
            if (Environment.GetEnvironmentVariable("WARBAND_LIBRARY") is { Length: > 0 } chosen) return NativeLibrary.Load(chosen);
            var (system, file) = OperatingSystem.IsWindows() ? ("win", $"{name}.dll")
                : OperatingSystem.IsMacOS() ? ("osx", $"lib{name}.dylib")
                : ("linux", $"lib{name}.so");
            var packaged = Path.Join("runtimes", $"{system}-{RuntimeInformation.ProcessArchitecture}".ToLowerInvariant(), "native");
            foreach (var folder in HostFolders())
            {
                foreach (var path in new[] { Path.Join(folder, file), Path.Join(folder, packaged, file) })
                {
                    if (Path.IsPathRooted(folder) && File.Exists(path)) return NativeLibrary.Load(path);
                }
            }
            return IntPtr.Zero;
        }

        /// <summary>Godot sets the base directory to the folder of the game's assemblies.</summary>
        private static string?[] HostFolders() => new[] { AppContext.BaseDirectory, Path.GetDirectoryName(Environment.ProcessPath) };
    }
}
#endif
