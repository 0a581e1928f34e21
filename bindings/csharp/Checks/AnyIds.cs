// One small game makes the same decisions with dense, negative, generational and pointer-like ids.

using System.Numerics;
using Warband;
using static Expectations;

internal static class AnyIds
{
    private const int Medics = 12;

    private const string Specs = """
        {"expressions": {"health": "self.health"}, "brains": {"medic": {"think": 0, "actions": ["heal"]}},
         "actions": {"heal": {"contexts": {"fetch": "within", "range": 2.5}, "margin": 0, "do": "heal",
                              "considerations": [{"input": "target.health", "hi_mark": 100, "curve": "antilinear"}]}}}
        """;

    public static void AGameIsTheSameWithAnyKindOfId(Engine withoutRowIds)
    {
        Expect(Thrown(() => withoutRowIds.Spawn(Ids.FromSigned(-2), "medic")) is WarbandException { Code: Result.Invalid });
        var dense = Play((unit, _) => (ulong)unit, movesRows: false);
        // Units 0 to 4 begin with 0, 37, 74, 14 and 51 health.
        Expect(dense.Contains((0, 2, 0)) && dense.Contains((0, 4, 3)));
        Expect(dense.SequenceEqual(Play((unit, life) => Ids.FromSigned(-2 - 2 * (life * Medics + unit)), movesRows: true)));
        Expect(dense.SequenceEqual(Play((unit, life) => (ulong)life << 32 | (uint)unit, movesRows: false)));
        Expect(dense.SequenceEqual(Play((unit, life) => 0x7F3A00000040 + ((ulong)(life * Medics + unit) << 32), movesRows: true)));
    }

    // Medics in a line heal their worst hurt neighbour, and one is replaced in each round.
    private static List<(int Round, int Medic, int Patient)> Play(Func<int, int, ulong> idOf, bool movesRows)
    {
        using var engine = new Engine();
        engine.DeclareColumn("row_id", DataType.Id);
        engine.DeclareColumn("position", DataType.Position);
        engine.DeclareColumn("health", DataType.Number);
        engine.DeclareHandler("heal", 0);
        engine.Load(SpecSource.FromText("medics", Specs));
        var units = Enumerable.Range(0, Medics).Select(unit => idOf(unit, 0)).ToArray();
        engine.Spawn(units, "medic");
        var healed = new List<(int, int, int)>();
        for (var round = 0; round < 30; round++)
        {
            var replaced = round * 5 % Medics;
            var dead = units[replaced];
            engine.Despawn(dead);
            engine.Spawn(units[replaced] = idOf(replaced, round + 1), "medic");
            var rows = Enumerable.Range(movesRows ? round : 0, Medics).Select(unit => unit % Medics).ToArray();
            engine.SetColumn("row_id", rows.Select(unit => units[unit]).ToArray());
            engine.SetColumn("position", rows.Select(unit => new Vector2(unit, 0)).ToArray());
            engine.SetColumn("health", rows.Select(unit => (float)((unit * 37 + round / 3 * 53) % 97)).ToArray());
            Expect(engine.Evaluate("health", dead).Type == DataType.None == (dead != units[replaced]));
            foreach (var command in engine.Tick().Commands)
            {
                if (command.Kind != CommandKind.Start) continue;
                healed.Add((round, Array.IndexOf(units, command.Agent), Array.IndexOf(units, command.Target)));
            }
        }
        return healed;
    }
}
