using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Warband
{
    /// <summary>
    /// Decides for a game's agents. Declare what the game offers, load specs, spawn entities, and tick at a fixed rate.
    /// Use it from one thread at a time. A call that takes many does all that it can before it throws.
    /// </summary>
    public sealed unsafe partial class Engine : IDisposable
    {
        private readonly EngineHandle handle;
        private readonly List<Relation> relations = new List<Relation>();

        // The game only ever sees copies of the engine's arrays, so no span of its own can outlive its memory.
        private Command[] commands = Array.Empty<Command>();
        private Arg[] args = Array.Empty<Arg>();
        private Steer[] steering = Array.Empty<Steer>();
        private EngineEvent[] events = Array.Empty<EngineEvent>();
        private WbReport report;

        /// <summary>An engine with no specs and nobody in it.</summary>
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
            relations.AddRange(original.relations);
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

        /// <summary>Runs one tick over the columns as they were last set. Once warm, it makes no garbage.</summary>
        public Report Tick()
        {
            WbReport raw;
            WarbandException.ThrowIfFailed(Native.wb_tick(handle, &raw));
            return Keep(raw);
        }

        /// <summary>Runs one tick in which only these agents decide and act: a turn of a turn-based game.</summary>
        public Report Think(ReadOnlySpan<ulong> agents)
        {
            WbReport raw;
            fixed (ulong* all = agents) WarbandException.ThrowIfFailed(Native.wb_think(handle, all, (nuint)agents.Length, &raw));
            return Keep(raw);
        }

        /// <summary>What happened in the last tick, in order. The next call writes over it.</summary>
        public ReadOnlySpan<EngineEvent> Events()
        {
            WbEvent* all;
            nuint count;
            Check(Native.wb_events(handle, &all, &count));
            return Copy(all, count, ref events);
        }

        /// <summary>Ends calls, or with <see cref="Status.Running"/> reports their progress.</summary>
        public void Finish(ReadOnlySpan<Ticket> tickets, Status status)
        {
            fixed (Ticket* all = tickets) Check(Native.wb_finish(handle, (WbTicket*)all, (nuint)tickets.Length, (int)status));
        }

        /// <summary>Ends a call or reports its progress. Gives false, and does not throw, if it had ended.</summary>
        public bool TryFinish(Ticket ticket, Status status)
        {
            var result = Native.wb_finish(handle, (WbTicket*)&ticket, 1, (int)status);
            Check(result == Result.StaleTicket ? Result.Ok : result);
            return result == Result.Ok;
        }

        /// <summary>Refuses commands, which fails their actions.</summary>
        public void Reject(ReadOnlySpan<Ticket> tickets)
        {
            fixed (Ticket* all = tickets) Check(Native.wb_reject(handle, (WbTicket*)all, (nuint)tickets.Length));
        }

        /// <summary>The whole state, in bytes that are the same on every target. Columns are not in it.</summary>
        public byte[] Save()
        {
            byte* bytes;
            nuint count;
            Check(Native.wb_save(handle, &bytes, &count));
            return ToArray(bytes, count);
        }

        /// <summary>Takes on a saved state, under the specs in force. If it throws, the engine is as it was.</summary>
        public void Restore(ReadOnlySpan<byte> saved)
        {
            fixed (byte* bytes = saved) Check(Native.wb_restore(handle, bytes, (nuint)saved.Length));
        }

        /// <summary>A hash of the whole state, which peers in lockstep can compare.</summary>
        public ulong Checksum()
        {
            ulong checksum;
            Check(Native.wb_checksum(handle, &checksum));
            return checksum;
        }

        /// <summary>An engine with the same future, columns included, which is all that rollback needs.</summary>
        public Engine Clone() => new Engine(this);

        /// <summary>Frees the engine.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>Throws for a failed call, or what a callback threw during it.</summary>
        private void Check(Result result)
        {
            WarbandException.ThrowIfFailed(result);
            foreach (var relation in relations)
            {
                relation.Rethrow();
            }
        }

        private Report Keep(WbReport raw)
        {
            Copy(raw.commands, raw.command_count, ref commands);
            Copy(raw.args, raw.arg_count, ref args);
            Copy(raw.steering, raw.steering_count, ref steering);
            report = raw;
            Check(Result.Ok);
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

        /// <summary>The text that a call has put in <paramref name="text"/>.</summary>
        private string Read(Result result, byte** text)
        {
            Check(result);
            var read = Marshal.PtrToStringUTF8((IntPtr)(*text));
            GC.KeepAlive(handle);
            return read;
        }
    }
}
