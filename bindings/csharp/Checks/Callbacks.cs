// Inputs and ContextFetchers that the game computes.

using System.Numerics;
using Warband;
using static Expectations;

internal static class Callbacks
{
    public static readonly Action<Engine>[] All =
    [
        AnInputAndAFetcherGetTheirArguments,
        CallbacksMakeNoGarbage,
        AnInputOfTheWrongTypeThrows,
        AFetchersExceptionComesOutOfTheTick,
    ];

    private const string Specs = """
        {
          "expressions": {"own": "height(self)", "far": "count(ridge(1000))"},
          "actions": {"climb": {
            "contexts": {"fetch": "ridge", "steps": 9, "within": 4},
            "considerations": [{"input": "height(place, 2)", "hi_mark": 100}],
            "do": "work"
          }},
          "brains": {"goat": {"actions": ["climb"], "think": 0}}
        }
        """;

    private static void AnInputAndAFetcherGetTheirArguments(Engine engine)
    {
        Declare(engine, Height, Ridge);
        Expect(engine.Evaluate("own", 1).Number == 10 && engine.Evaluate("own", 7).Type == DataType.None);
        Expect(engine.Evaluate("far", 1).Number == 1000);
        Expect(engine.Tick().Commands is [{ Context: { Place: { X: 5, Y: 0 }, Target: null } }]);
        Expect(engine.Events().ToArray().Single(it => it.Kind == EventKind.Started).Score is > 0.09f and < 0.11f);
    }

    private static void CallbacksMakeNoGarbage(Engine engine)
    {
        Declare(engine, Height, Ridge);
        engine.Tick();
        var before = GC.GetAllocatedBytesForCurrentThread();
        for (var tick = 0; tick < 1000; tick++) engine.Tick();
        Expect(GC.GetAllocatedBytesForCurrentThread() - before < 12_000);
    }

    private static void AnInputOfTheWrongTypeThrows(Engine engine)
    {
        Declare(engine, _ => Value.OfId(3), Ridge);
        Expect(Thrown(() => engine.Evaluate("own", 1)) is InvalidCastException it && it.Message.Contains("`height`"));
    }

    private static void AFetchersExceptionComesOutOfTheTick(Engine engine)
    {
        Declare(engine, Height, (_, _) => throw new TimeoutException());
        Expect(Thrown(() => engine.Tick()) is TimeoutException && engine.LastReport.Commands.IsEmpty && engine.Now == 1);
    }

    private static void Declare(Engine engine, InputFunction height, FetcherFunction ridge)
    {
        engine.DeclareInput("height", DataType.Number, height, new("at", DataType.Position), new("slope", DataType.Number, Value.OfNumber(10)));
        engine.DeclareFetcher("ridge", ridge, new Param("steps", DataType.Number));
        engine.Load(SpecSource.FromText("hills", Specs));
        engine.Spawn(1, "goat");
    }

    private static Value Height(ReadOnlySpan<Value> args) => Value.OfNumber(args[0].Position.X * args[1].Number);

    private static void Ridge(Query query, ContextList list)
    {
        for (var step = 1; step <= query.Args[0].Number; step++) list.Add(query.Centre + new Vector2(step, 0));
    }
}
