// A game is recorded to memory and to a file at once.

using System.Text;
using Warband;
using static Expectations;

internal static class Recordings
{
    public static void HoldNamesNotesAndMarks(Engine engine)
    {
        Expect(Thrown(() => engine.Recording()) is WarbandException { Code: Result.BadRecording });
        var folder = Directory.CreateTempSubdirectory().FullName;
        var streamed = Path.Combine(folder, "streamed.wbr");
        var kept = Path.Combine(folder, "kept.wbr");
        engine.RecordLast(30);
        engine.RecordToFile(streamed, thorough: true);
        engine.Spawn(0, "medic");
        engine.SetName(0, "Flörence");
        engine.Tick();
        engine.Note("she is stuck", about: 0);
        engine.Mark(new(1, 2), "the ford");
        engine.CheckRecording();
        engine.StopRecording();
        engine.SaveRecording(kept);

        var bytes = engine.Recording();
        Expect(bytes.SequenceEqual(File.ReadAllBytes(kept)) && bytes.SequenceEqual(File.ReadAllBytes(streamed)));
        var text = Encoding.UTF8.GetString(bytes);
        Expect(text.Contains("Flörence") && text.Contains("she is stuck") && text.Contains("the ford"));
        Directory.Delete(folder, recursive: true);
    }

    public static void AreServedOnlyByALibraryWithTheViewer(Engine engine)
    {
        Expect(Thrown(() => engine.View(port: 0)) is WarbandException error && error.Message.Contains("--features view"));
        Expect(!engine.SwapSpecs());
        engine.StopViewing();
    }
}
