// Foragers wander until they are hungry, and then eat from a bush: Forage SPECS AGENTS TICKS

using System.Diagnostics;
using Warband;

// Ticks that are not timed, in which buffers grow.
const int WarmUp = 30;

if (args.Length != 3 || !int.TryParse(args[1], out var agents) || !int.TryParse(args[2], out var ticks) || agents < 1)
{
    Console.Error.WriteLine("usage: Forage SPECS AGENTS TICKS");
    return 2;
}
try
{
    using var meadow = new Forage.Meadow(args[0], agents);
    TimeSpan inEngine = default, inFrame = default;
    for (var tick = 0; tick < ticks; tick++)
    {
        var began = Stopwatch.GetTimestamp();
        var report = meadow.Decide();
        var decided = Stopwatch.GetElapsedTime(began);
        meadow.Play(report);
        if (tick >= WarmUp)
        {
            inEngine += decided;
            inFrame += Stopwatch.GetElapsedTime(began);
        }
    }
    var timed = Math.Max(ticks - WarmUp, 1);
    Console.WriteLine(meadow.Conclude());
    Console.WriteLine($"engine_us {inEngine.TotalMicroseconds / timed:F1} frame_us {inFrame.TotalMicroseconds / timed:F1}");
    return 0;
}
catch (WarbandException error)
{
    Console.Error.WriteLine(error.Message);
    return 2;
}
