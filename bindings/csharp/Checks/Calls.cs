// The generated methods have the effect that they should, through the wrapper and the C library.

using System.Numerics;
using Warband;
using static Expectations;

internal static class Calls
{
    public static readonly Action<Engine>[] All =
    [
        OnlyTheOneWhoseTurnItIsThinks,
        LostGoodwillStartsAWar,
        TheGameSetsAPrice,
        AttitudesAreSetAndReset,
        ActionsAreRejectedAndCancelled,
        AFailureHasTheGamesReason,
        DetailSlowsThinkingUntilAnInterrupt,
        StimuliReachTheirAgents,
        MemoriesAreSharedAndForgotten,
        SquadsAreRecruitedReinforcedAndDisbanded,
        OrdersAndGoalsAreTakenBack,
        TheMapShapesRoutesAndInfluence,
        A3DGamesOwnMoveIsUpdated,
        ToolsAreToldWhatIsThere,
        ChecksumsNameThePartAndTheEntityThatDiffer,
        AProfileCountsCallsAndChangesNothing,
    ];

    private static void OnlyTheOneWhoseTurnItIsThinks(Engine engine)
    {
        engine.Spawn([0, 1], "soldier");
        engine.SetGoal([0, 1], "victory");
        Expect(engine.Think([1]) is { Decisions: 1, Commands: [{ Agent: 1 }] });
        Expect(Thrown(() => engine.Think([2])) is WarbandException { Code: Result.NotSpawned } && engine.Now == 1);
    }

    private static void A3DGamesOwnMoveIsUpdated(Engine engine)
    {
        const int Move = -3;
        engine.DeclareMove(Move);
        engine.RequestUpdates("work");
        engine.Load(SpecSource.FromText("chase", """
            {"actions": {"chase": {"period": 0, "do": {"handler": "move", "args": {"to": "rival.position", "stop_distance": "map.cell_size"}}}},
             "brains": {"hound": {"actions": ["chase"]}}}
            """));
        engine.SetMapTransform(new(-50, -50), 100);
        engine.Spawn([0], "hound");
        engine.SetColumn("rival", new ulong[] { 1 });
        foreach (var (kind, z) in new[] { (CommandKind.Start, 3f), (CommandKind.Update, 4f) })
        {
            engine.SetColumn("position", [Vector3.Zero, new Vector3(1, 2, z)], GroundPlane.Xz);
            var report = engine.Tick();
            Expect(report.Commands is [{ Handler: Move } command] && command.Kind == kind);
            var args = report.ArgsOf(report.Commands[0]);
            Expect(GroundPlane.Xz.Lift(args[0].Value.Position) == new Vector3(1, 0, z) && args[2].Value.Number == 100);
        }
        Expect(engine.Tick().Commands.IsEmpty);
    }

    private static void LostGoodwillStartsAWar(Engine engine)
    {
        engine.Spawn([0, 1], "realm");
        Run(engine, 1);
        Expect(engine.Accord(0, 1).Stance == Stance.Peace);
        engine.Sway(0, 1, -0.75f);
        Run(engine, 1);
        Expect(engine.Accord(1, 0) == (Stance.War, 1, -0.75f));
    }

    private static void TheGameSetsAPrice(Engine engine)
    {
        engine.Spawn(0, "nation");
        engine.SetProduct("medic", """{"cost": {"gold": 7}, "maker": "soldier"}""");
        Expect(engine.Evaluate("price", 0).Number == 7);
        Expect(Thrown(() => engine.SetProduct("medic", """{"cots": {}}""")) is WarbandException { Code: Result.Invalid });
    }

    private static void AttitudesAreSetAndReset(Engine engine)
    {
        (float, float) Both() => (engine.Attitude(0, 1), engine.Attitude(1, 0));
        engine.Spawn([0, 1], "guest");
        engine.SetSides(0, 1, 0.5f);
        Expect(Both() == (0.5f, 0.5f));
        engine.SetSidesOneWay(1, 0, -1);
        engine.SetAttitude(0, 1, 0.25f);
        Expect(Both() == (0.25f, -1));
        engine.ResetAttitude(0, 1);
        Expect(Both() == (0.5f, -1));
        engine.ResetSides(0, 1);
        Expect(Both() == (0, 0));
    }

    private static void ActionsAreRejectedAndCancelled(Engine engine)
    {
        engine.Spawn(0, "medic");
        engine.Reject([Await(engine, "heal").Ticket]);
        Expect(engine.Tick().Commands[0].Outcome == Outcome.Failed);
        Run(engine, 30);
        engine.Cancel([0]);
        Expect(engine.Tick().Commands[0].Outcome == Outcome.Cancelled);
    }

    private static void AFailureHasTheGamesReason(Engine engine)
    {
        engine.Spawn(0, "medic");
        engine.Fail([Await(engine, "heal").Ticket], "no bandages");
        engine.Tick();
        EngineEvent stop = engine.Events()[0];
        Expect(stop.Reason == Reason.Failed && stop.Leaf is not null);
        Expect(stop.Why is ulong why && engine.Text(why) == "no bandages");
    }

    private static void DetailSlowsThinkingUntilAnInterrupt(Engine engine)
    {
        engine.Spawn(0, "guest");
        Expect(Run(engine, 60) >= 4);
        engine.SetDetail([0], 1000);
        Expect(Run(engine, 60) <= 2);
        engine.Interrupt([0]);
        Expect(Run(engine, 1) == 1);
    }

    private static void StimuliReachTheirAgents(Engine engine)
    {
        engine.Spawn([0, 1, 2], "soldier");
        engine.Spawn(3, "sentry");
        engine.Noise("shot", new Vector2(1, 0), 0.25f, source: 2);
        Expect(Await(engine, "look") is { Agent: 1, Context.Target: 2 });
        engine.Send([0], "hello", new Context(amount: 7), sender: 2);
        Expect(Await(engine, "answer") is { Agent: 0, Context: { Target: 2, Amount: 7 } });
        engine.Hurt(2, 5, attacker: 1);
        Expect(Await(engine, "avenge") is { Agent: 2, Context: { Target: 1, Amount: 5 } });
        engine.Startle(3, 0.5f);
        Expect(engine.Evaluate("stress", 3).Number is > 0.45f and < 0.55f);
        engine.SetState(3, "alert");
        Run(engine, 2);
        Expect(engine.Evaluate("alert", 3).Holds);
    }

    private static void MemoriesAreSharedAndForgotten(Engine engine)
    {
        engine.Spawn([0, 2], "guest");
        engine.Spawn(3, "sentry");
        Run(engine, 1);
        engine.ShareMemories(3, 0);
        engine.Forget(3, 2);
        Expect((engine.Evaluate("known", 0).Number, engine.Evaluate("known", 3).Number) == (1, 0));
    }

    private static void SquadsAreRecruitedReinforcedAndDisbanded(Engine engine)
    {
        engine.Spawn([0, 2, 3], "soldier");
        engine.Spawn(1, "realm");
        engine.SetOwner([0, 2, 3], 1);
        var squad = engine.Recruit("squad", 1, new Vector2(0, 2)) ?? Ids.None;
        Expect(engine.Members(squad).Order().ToArray() is [2, 3] && engine.Recruit("squad", 1) is null);
        engine.Despawn(3);
        Expect(engine.Reinforce(squad) is [0]);
        engine.Disband(squad);
        Expect(engine.Members(1).Order().ToArray() is [0, 2]);
    }

    private static void OrdersAndGoalsAreTakenBack(Engine engine)
    {
        (bool, bool) Ordered() => (engine.Evaluate("ordered", 0).Holds, engine.Evaluate("ordered", 1).Holds);
        engine.Spawn([0, 1, 2], "soldier");
        var order = engine.Order([0, 1], "advance", new Context(place: new Vector2(9, 0)));
        engine.SetGoal([2], "victory");
        Run(engine, 2);
        Expect(Ordered() == (true, true) && engine.Goals(2).Contains("pursued"));
        engine.WithdrawAll([1]);
        Expect(Ordered() == (true, false));
        engine.Withdraw(order);
        engine.ClearGoal([2]);
        Expect(Ordered() == (false, false) && !engine.Goals(2).Contains("pursued"));
    }

    private static void TheMapShapesRoutesAndInfluence(Engine engine)
    {
        var start = new Vector2(0.5f, 0.5f);
        engine.SetColumn("position", [start]);
        engine.Spawn(0, "soldier");
        engine.ParseMap("type octile\nheight 1\nwidth 4\nmap\n..@.\n");
        engine.Order([0], "advance", new Context(place: new Vector2(1.5f, 0.5f)));
        Run(engine, 3);
        Expect(engine.Route(0, start).EndsWith("[1.5,0.5]]", StringComparison.Ordinal));
        engine.SetMap(8, 8, new byte[64]);
        engine.SetTerrain(3, 0, 1, 6, Terrain.Wall);
        engine.Order([0], "advance", new Context(place: new Vector2(6.5f, 0.5f)));
        Run(engine, 10);
        Expect(engine.LastReport.Steering is [{ Velocity.Y: > 1 }] && engine.Influence("threat", start).Contains("3.0]"));
    }

    private static void ToolsAreToldWhatIsThere(Engine engine)
    {
        engine.Spawn(0, "medic");
        engine.Spawn(1, "guest");
        engine.Spawn(2, "bed");
        engine.SetColumn("health", [float.NaN], first: 1);
        Run(engine, 1);
        Expect(engine.Claims().Contains("\"holder\":1") && engine.TakeMissingInputs().Contains("\"heal\""));
        Expect(engine.WhyNot(0, "sleep").StartsWith("not offered", StringComparison.Ordinal));
        Expect(engine.Export().Contains("\"vocabulary\"") && engine.Export().Contains("\"trusts\""));
    }

    private static void ChecksumsNameThePartAndTheEntityThatDiffer(Engine engine)
    {
        engine.Spawn([0, 1, 2], "soldier");
        using var peer = engine.Clone();
        peer.SetNeed(1, "rest", 1);
        var part = engine.Checksums().Except(peer.Checksums()).Single().Key;
        Expect(part == "needs" && engine.EntityChecksums(part).Except(peer.EntityChecksums(part)).Single().Key == 1);
        Expect(Thrown(() => engine.EntityChecksums("neds")) is WarbandException { Code: Result.Invalid });
    }

    private static void AProfileCountsCallsAndChangesNothing(Engine engine)
    {
        engine.Spawn(0, "medic");
        using var plain = engine.Clone();
        Run(plain, 600);
        for (var tick = 0; tick < 600; tick++) engine.TickProfiled();
        Expect(engine.Checksum() == plain.Checksum());
        Expect(engine.TakeProfile().Contains("\"patients\"") && !engine.TakeProfile().Contains("\"patients\""));
    }

    /// <summary>Returns how many decisions were made.</summary>
    private static long Run(Engine engine, int ticks) => Enumerable.Range(0, ticks).Sum(_ => (long)engine.Tick().Decisions);

    private static Command Await(Engine engine, string action)
    {
        for (var tick = 0; tick < 40; tick++)
        {
            foreach (var command in engine.Tick().Commands)
            {
                if (command.Action == Ids.Named(action)) return command;
            }
        }
        throw new InvalidOperationException($"expected `{action}` to start");
    }
}
