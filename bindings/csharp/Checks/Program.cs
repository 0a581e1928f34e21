// Checks the wrapper as a game sees it: Checks SPECS

using System.Numerics;
using System.Runtime.InteropServices;
using Warband;
using static Expectations;

const int Heal = -7, Work = 9;
Func<ulong, ulong, float> trusts = (_, to) => to == 3 ? 0 : 1;

Action<Engine>[] checks =
[
    ACommandCarriesItsContextAndArguments,
    AWarmTickMakesNoGarbage,
    GoalsOrdersAndSquadsAreReachable,
    WhatIsSetOnAnAgentReadsBack,
    ARestoredOrClonedEngineHasTheSameFuture,
    MisuseThrows,
    AnyIds.AGameIsTheSameWithAnyKindOfId,
    .. Calls.All,
    .. Callbacks.All,
    Recordings.HoldNamesNotesAndMarks,
    Recordings.AreServedOnlyByALibraryWithTheViewer,
    ACallbacksExceptionComesOutOfTheTick,
];
foreach (var check in checks)
{
    using var engine = NewEngine();
    check(engine);
}
ReleasedApi.ExpectStillPresent();
Console.WriteLine($"{checks.Length + 1} checks passed");

Engine NewEngine()
{
    var engine = new Engine(new Config { Seed = 3 });
    engine.DeclareColumn("armed", DataType.Bool);
    engine.DeclareColumn("position", DataType.Position);
    engine.DeclareColumn("health", DataType.Number);
    engine.DeclareColumn("rival", DataType.Id);
    engine.DeclareGlobal("night", DataType.Bool);
    engine.DeclareLists("patients");
    engine.DeclareRelation("trusts", (from, to) => trusts(from, to));
    engine.DeclareHandler("heal", Heal, new("care", DataType.Number, Value.OfNumber(2)), new("dose", DataType.Number));
    engine.DeclareHandler("work", Work);
    engine.Load([SpecSource.FromPath(args[0])], new Dictionary<string, string> { ["dose"] = "8" });
    SetWorld(engine);
    return engine;
}

static void SetWorld(Engine engine)
{
    ReadOnlySpan<Unit> units = [new(new(0, 0), 100), new(new(1, 0), 90), new(new(0, 1), 40), new(new(0, 2), 10)];
    engine.SetField("position", DataType.Position, units, 0);
    engine.SetField("health", DataType.Number, units, 8);
    engine.SetColumn("armed", World.Armed);
    engine.SetColumn("rival", World.Rivals);
    engine.SetGlobal("night", Value.OfBool(false));
    engine.SetLists("patients", World.Offsets, World.Patients);
}

static void ACommandCarriesItsContextAndArguments(Engine engine)
{
    engine.Spawn(0, "medic");
    Expect(engine.Explain(0).Contains("heal") && engine.Evaluate("calm", 1).Holds && engine.Evaluate("rival", 0).Id == 2);
    var report = engine.Tick();
    var start = report.Commands[0];
    Expect(start is { Handler: Heal, Agent: 0, Context: { Target: 2, Item: null, Place: null, Amount: null } });
    Expect(report.ArgsOf(start) is [{ Value.Number: 2 }, { Value.Number: 8 } dose] && engine.Text(dose.Name) == "dose");
    Expect(engine.Events() is [{ Kind: EventKind.Started, Score: > 0.59f and < 0.61f } it] && it.Name == Ids.Named("heal"));
    Expect(engine.TryFinish(start.Ticket, Status.Done));
    Expect(engine.Tick().Commands[0] is { Kind: CommandKind.Stop, Outcome: Outcome.Done } stop && stop.Ticket == start.Ticket);
    Expect(!engine.TryFinish(start.Ticket, Status.Done));
}

static void AWarmTickMakesNoGarbage(Engine engine)
{
    engine.Spawn(0, "medic");
    long before = 0, starts = 0;
    for (var tick = 0; tick < 200; tick++)
    {
        if (tick == 100) before = GC.GetAllocatedBytesForCurrentThread();
        SetWorld(engine);
        foreach (ref readonly var command in engine.Tick().Commands)
        {
            if (command.Kind == CommandKind.Start && engine.TryFinish(command.Ticket, Status.Done)) starts++;
        }
        engine.Events();
    }
    Expect(GC.GetAllocatedBytesForCurrentThread() == before);
    Expect(starts >= 100);
}

static void GoalsOrdersAndSquadsAreReachable(Engine engine)
{
    engine.Spawn([0, 1, 2], "soldier");
    var squad = engine.FormSquad("squad", [0, 1, 2]);
    var second = engine.Split(squad, [2]);
    Expect(engine.Members(squad) is [0, 1] && engine.Membership(2).Owner == second && engine.Entities().Length == 5);
    engine.Merge(second, squad);
    engine.SetLeader(squad, 1);
    Expect(engine.Membership(2).Owner == squad && engine.Membership(squad).Leader == 1);
    engine.SetGoal([0], "victory");
    engine.Order([1], "advance", new Context(place: new Vector2(9, 0)), issuer: squad);
    for (var tick = 0; tick < 5; tick++) engine.Tick();
    Expect(engine.LastReport.Steering is [{ Agent: 1, Velocity: { X: > 2.9f, Y: 0 } }]);
    Expect(engine.Goals(0).Contains("\"win\"") && engine.Inspect(1).Contains("advance"));
}

static void WhatIsSetOnAnAgentReadsBack(Engine engine)
{
    engine.Spawn([0, 1], "soldier");
    engine.SetVariable(0, "score", Value.OfNumber(4));
    engine.Grant(0, "arrows", 5);
    engine.Revoke(0, "arrows", 2);
    engine.SetNeed(0, "rest", 0.75f);
    engine.SetTrait(0, "nerve", 2);
    engine.SetAttitude(0, 1, -0.5f);
    Expect(engine.Variable(0, "score").Number == 4 && engine.CountOf(0, "arrows") == 3 && engine.Attitude(0, 1) == -0.5f);
    Expect((engine.Need(0, "rest"), engine.Need(1, "rest"), engine.TraitOf(0, "nerve")) == (0.75f, 0.25f, 2));
}

static void ARestoredOrClonedEngineHasTheSameFuture(Engine engine)
{
    engine.Spawn(0, "medic");
    var saved = engine.Save();
    engine.Tick();
    var unbroken = engine.Checksum();
    engine.Restore(saved);
    using var clone = engine.Clone();
    engine.Dispose();
    GC.Collect();
    Expect(clone.Now == 0 && clone.Tick().Commands.Length == 1 && clone.Checksum() == unbroken);
}

static void MisuseThrows(Engine engine)
{
    Expect(Thrown(() => engine.Spawn(0, "médic")) is WarbandException { Code: Result.Invalid } it && it.Message.Contains("médic"));
    Expect(Thrown(() => engine.Spawn(0, null!)) is WarbandException { Code: Result.NullArgument });
    Expect(Thrown(() => engine.SetColumn("health", [1f], first: -1)) is WarbandException { Code: Result.Invalid });
    Expect(Thrown(() => engine.SetField<Unit>("position", DataType.Position, [default], 8)) is ArgumentOutOfRangeException);
    Expect(Thrown(() => engine.Load(SpecSource.FromText("new", "{"))) is WarbandException { Code: Result.BadSpecs });
    Expect(engine.Diagnostics().Contains("\"file\":\"new\""));
    engine.Dispose();
    Expect(Thrown(() => engine.Tick()) is ObjectDisposedException);
}

void ACallbacksExceptionComesOutOfTheTick(Engine engine)
{
    trusts = (_, _) => throw new TimeoutException();
    engine.Spawn(0, "medic");
    Expect(Thrown(() => engine.Tick()) is TimeoutException && engine.LastReport.Decisions == 1 && engine.Now == 1);
}

internal static class World
{
    public static readonly bool[] Armed = [false, true];
    public static readonly ulong[] Rivals = [2], Patients = [1, 2, 3];
    public static readonly int[] Offsets = [0, 3];
}

[StructLayout(LayoutKind.Sequential)]
internal readonly record struct Unit(Vector2 Position, float Health);
