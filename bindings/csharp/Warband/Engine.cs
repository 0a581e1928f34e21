using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Warband
{
    /// <summary>
    /// Decides for a game's agents. Declare what the game offers, load specs, spawn entities, and tick at a fixed rate.
    /// Use it from one thread at a time. A method that takes many entities or tickets processes all of them, and then
    /// throws if any failed.
    /// </summary>
    public sealed unsafe partial class Engine : IDisposable
    {
        private readonly EngineHandle handle;
        private readonly List<Callback> callbacks = new List<Callback>();

        // The game sees only managed copies of the native arrays, so a span that it keeps can never point to freed memory.
        private Command[] commands = Array.Empty<Command>();
        private Arg[] args = Array.Empty<Arg>();
        private Steer[] steering = Array.Empty<Steer>();
        private EngineEvent[] events = Array.Empty<EngineEvent>();
        private WbReport report;

        /// <summary>An engine with no specs and no entities.</summary>
        public Engine(Config? config = null)
        {
            var version = Native.wb_abi_version();
            if (version != Native.WB_ABI_VERSION)
            {
                throw new InvalidOperationException($"warband_ffi has version {version}, and this wrapper needs {Native.WB_ABI_VERSION}");
            }
            var raw = (config ?? new Config()).Raw;
            Check(Native.wb_create(&raw, out handle));
        }

        private Engine(Engine original)
        {
            callbacks.AddRange(original.callbacks);
            Check(Native.wb_clone(original.handle, out handle));
        }

        /// <summary>What the last tick produced, even if a callback threw in it.</summary>
        public Report LastReport => new Report(report, commands, args, steering);

        /// <summary>The next tick to run.</summary>
        public uint Now
        {
            get
            {
                uint tick;
                Check(Native.wb_now(handle, &tick));
                return tick;
            }
        }

        /// <summary>Adds one entity.</summary>
        public void Spawn(ulong entity, string kind) => Spawn(new ReadOnlySpan<ulong>(&entity, 1), kind);

        /// <summary>Removes one entity.</summary>
        public void Despawn(ulong entity) => Despawn(new ReadOnlySpan<ulong>(&entity, 1));

        /// <summary>Runs one tick over the columns as they were last set. Once its buffers have grown, it allocates nothing.</summary>
        public Report Tick()
        {
            WbReport raw;
            WarbandException.ThrowIfFailed(Native.wb_tick(handle, &raw));
            return StoreReport(raw);
        }

        /// <summary>The same as <see cref="Tick"/>, and adds the time that it took to what <see cref="TakeProfile"/> returns.</summary>
        public Report TickProfiled()
        {
            WbReport raw;
            WarbandException.ThrowIfFailed(Native.wb_tick_profiled(handle, &raw));
            return StoreReport(raw);
        }

        /// <summary>Runs one tick in which only these agents decide and act: a turn of a turn-based game.</summary>
        public Report Think(ReadOnlySpan<ulong> agents)
        {
            WbReport raw;
            fixed (ulong* all = agents) WarbandException.ThrowIfFailed(Native.wb_think(handle, all, (nuint)agents.Length, &raw));
            return StoreReport(raw);
        }

        /// <summary>What happened in the last tick, in order. The next call writes over it.</summary>
        public ReadOnlySpan<EngineEvent> Events()
        {
            WbEvent* all;
            nuint count;
            Check(Native.wb_events(handle, &all, &count));
            return Copy(all, count, ref events);
        }

        /// <summary>Ends a call or reports its progress. Returns false, and does not throw, if it had ended.</summary>
        public bool TryFinish(Ticket ticket, Status status)
        {
            var result = Native.wb_finish(handle, (WbTicket*)&ticket, 1, (int)status);
            Check(result == Result.StaleTicket ? Result.Ok : result);
            return result == Result.Ok;
        }

        /// <summary>Copies the engine, columns included. The copy makes the same decisions, which is all that rollback needs.</summary>
        public Engine Clone() => new Engine(this);

        /// <summary>Frees the engine.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>Throws for a failed call, or what a callback threw during it.</summary>
        private void Check(Result result)
        {
            WarbandException.ThrowIfFailed(result);
            RethrowFromCallbacks();
        }

        private void RethrowFromCallbacks()
        {
            foreach (var callback in callbacks)
            {
                callback.Rethrow();
            }
        }

        private Report StoreReport(WbReport raw)
        {
            Copy(raw.commands, raw.command_count, ref commands);
            Copy(raw.args, raw.arg_count, ref args);
            Copy(raw.steering, raw.steering_count, ref steering);
            report = raw;
            RethrowFromCallbacks();
            return LastReport;
        }

        private ReadOnlySpan<T> Copy<T>(void* items, nuint count, ref T[] buffer) where T : unmanaged
        {
            var source = new ReadOnlySpan<T>(items, checked((int)count));
            if (buffer.Length < source.Length)
            {
                buffer = new T[Math.Max(source.Length, 2 * buffer.Length)];
            }
            source.CopyTo(buffer);
            GC.KeepAlive(handle);
            return buffer.AsSpan(0, source.Length);
        }

        private T[] ToArray<T>(T* items, nuint count) where T : unmanaged
        {
            var array = Array.Empty<T>();
            Copy(items, count, ref array);
            return array;
        }

        private string ToText(byte* utf8)
        {
            var text = Marshal.PtrToStringUTF8((IntPtr)utf8)!;
            GC.KeepAlive(handle);
            return text;
        }
    }
}
