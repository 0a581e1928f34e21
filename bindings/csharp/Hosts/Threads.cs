// Checks which threads run callbacks, and that none is left behind. It runs on .NET, and on Mono in a domain that is then
// unloaded, as Unity's editor does. It reads /proc, so it is for Linux.

using System;
using System.Collections.Concurrent;
using System.IO;
using System.Linq;
using System.Threading;
using Warband;

internal static class Threads
{
    private const string Specs = @"{
        ""actions"": {""rest"": {""considerations"": [""mood(self)""], ""do"": ""rest""}},
        ""brains"": {""villager"": {""actions"": [""rest""], ""think"": 0}}
    }";

    public static void Main()
    {
#if NET
        Check();
#else
        var domain = AppDomain.CreateDomain("game");
        domain.DoCallBack(Check);
        AppDomain.Unload(domain);
#endif
        Console.WriteLine("no thread is left");
    }

    private static void Check()
    {
        var caller = Environment.CurrentManagedThreadId;
        foreach (var config in new[] { null, new Config { Threads = 1 }, new Config { Threads = 3 }, new Config { Threads = 0 } })
        {
            var used = new ConcurrentDictionary<int, bool>();
            var before = NativeThreads();
            var hasPool = config != null && config.Threads != 1;
            using (var engine = Play(config, () => used[Environment.CurrentManagedThreadId] = true))
            {
                engine.Clone().Dispose();
                Expect(hasPool ? !used.ContainsKey(caller) : used.Keys.SequenceEqual(new[] { caller }), "callbacks ran on the wrong threads");
                Expect(NativeThreads() > before == hasPool, "the engine has the wrong number of threads");
            }
            // Linux lists a thread for a moment after it has been joined.
            Expect(SpinWait.SpinUntil(() => NativeThreads() == before, 5000), "a thread outlived its engine");
        }
    }

    private static Engine Play(Config? config, Action called)
    {
        var engine = new Engine(config);
        engine.DeclareColumn("position", DataType.Position);
        engine.DeclareInput("mood", DataType.Number, _ => { called(); return Value.OfNumber(1); }, new Param("of", DataType.Id));
        engine.DeclareHandler("rest", 0);
        engine.Load(SpecSource.FromText("village", Specs));
        engine.Spawn(Enumerable.Range(0, 20_000).Select(id => (ulong)id).ToArray(), "villager");
        for (var tick = 0; tick < 3; tick++) engine.Tick();
        engine.Restore(engine.Save());
        return engine;
    }

    /// <summary>The runtime gives its own threads other names. One that is given no name has that of the thread that made it.</summary>
    private static int NativeThreads()
    {
        var process = File.ReadAllText("/proc/self/comm");
        return Directory.GetDirectories("/proc/self/task").Select(NameOf).Count(name => name == "warband\n" || name == process);
    }

    private static string? NameOf(string thread)
    {
        try
        {
            return File.ReadAllText(Path.Combine(thread, "comm"));
        }
        catch (IOException)
        {
            return null;
        }
    }

    private static void Expect(bool holds, string otherwise)
    {
        if (!holds) throw new InvalidOperationException(otherwise);
    }
}
