using System.Numerics;
using Warband;

namespace Forage;

/// <summary>The game. An entity's id is its row: foragers have the first, and bushes the rest.</summary>
internal sealed class Meadow : IDisposable
{
    private const int Eat = 0;

    private readonly Engine engine = new();
    private readonly Vector2[] positions;
    private readonly float[] hunger, berries;
    private readonly Ticket[] eaten;
    private readonly ulong[] bare;
    private ulong meals, digest;

    public Meadow(string specs, int agents)
    {
        engine.DeclareColumn("position", DataType.Position);
        engine.DeclareColumn("hunger", DataType.Number);
        engine.DeclareColumn("berries", DataType.Number);
        engine.DeclareHandler("eat", Eat, new Param("berries", DataType.Number));
        engine.Load(SpecSource.FromPath(specs));

        var entities = agents + agents / 4;
        var side = (int)Math.Sqrt(agents) | 1;
        positions = new Vector2[entities];
        hunger = new float[agents];
        berries = new float[entities];
        eaten = new Ticket[agents];
        bare = new ulong[agents];
        for (var id = 0; id < entities; id++)
        {
            var isBush = id >= agents;
            var plot = isBush ? (id - agents) * 4 : id;
            positions[id] = new Vector2(plot % side * 4 + (isBush ? 2 : 0), plot / side * 4);
            berries[id] = isBush ? 6 : float.NaN;
            if (!isBush) hunger[id] = id * 37 % 100 / 128f;
            engine.Spawn((ulong)id, isBush ? "bush" : "forager");
        }
    }

    public Report Decide()
    {
        engine.SetColumn("position", positions);
        engine.SetColumn("hunger", hunger);
        engine.SetColumn("berries", berries);
        return engine.Tick();
    }

    public void Play(Report report)
    {
        int eatenCount = 0, bareCount = 0;
        foreach (ref var level in hunger.AsSpan()) level += 1 / 256f;
        foreach (ref readonly var command in report.Commands)
        {
            if (command.Kind != CommandKind.Start || command.Handler != Eat) continue;
            var bush = command.Target;
            hunger[command.Agent] = 0;
            berries[bush] -= report.ArgsOf(command)[0].Value.Number;
            if (berries[bush] <= 0)
            {
                bare[bareCount++] = bush;
                positions[bush] = new Vector2(float.NaN);
                berries[bush] = float.NaN;
            }
            eaten[eatenCount++] = command.Ticket;
            digest = Mix(Mix(Mix(digest, report.Tick), command.Agent), bush);
        }
        foreach (ref readonly var steer in report.Steering)
        {
            positions[steer.Agent] += steer.Velocity / new Vector2(30);
        }
        meals += (ulong)eatenCount;
        engine.Finish(eaten.AsSpan(0, eatenCount), Status.Done);
        engine.Despawn(bare.AsSpan(0, bareCount));
    }

    /// <summary>The outcome, which must equal that of the same game in the other bindings.</summary>
    public string Conclude()
    {
        foreach (var at in positions.AsSpan(0, hunger.Length))
        {
            digest = Mix(Mix(digest, BitConverter.SingleToUInt32Bits(at.X)), BitConverter.SingleToUInt32Bits(at.Y));
        }
        Decide();
        return $"meals {meals} digest {digest:x16} checksum {engine.Checksum():x16}";
    }

    public void Dispose() => engine.Dispose();

    private static ulong Mix(ulong digest, ulong word) => unchecked((digest ^ word) * 0x100000001b3);
}
