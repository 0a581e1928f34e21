import ai.core.AI;
import ai.socket.SocketAI;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Locale;
import rts.GameState;
import rts.PartiallyObservableGameState;
import rts.PhysicalGameState;
import rts.PlayerAction;
import rts.units.UnitTypeTable;

/**
 * Plays games by the competition's rules, and prints a line of JSON for each.
 * Arguments: PORT GAMES fog|clear, and then an opponent's class and a map for each cell of the table.
 */
public final class Referee {
    private static final PrintStream ERRORS = System.err;
    private static final UnitTypeTable RULES =
            new UnitTypeTable(UnitTypeTable.VERSION_ORIGINAL_FINETUNED, UnitTypeTable.MOVE_CONFLICT_RESOLUTION_CANCEL_BOTH);

    private Referee() {}

    public static void main(String[] args) throws Exception {
        PrintStream results = System.out;
        // The game's bots print as they play.
        PrintStream silence = new PrintStream(OutputStream.nullOutputStream());
        System.setOut(silence);
        System.setErr(silence);
        Thread.setDefaultUncaughtExceptionHandler((thread, fault) -> fault.printStackTrace(ERRORS));
        int games = Integer.parseInt(args[1]);
        for (int game = 0; game < games * (args.length - 3) / 2; game++) {
            int cell = 3 + 2 * (game / games);
            try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]))) {
                socket.setTcpNoDelay(true);
                socket.setSoTimeout(10_000);
                int side = game % games % 2;
                AI[] bots = new AI[2];
                bots[side] = SocketAI.createFromExistingSocket(100, -1, RULES, SocketAI.LANGUAGE_JSON, socket);
                bots[1 - side] = (AI) Class.forName(args[cell]).getConstructor(UnitTypeTable.class).newInstance(RULES);
                GameState state = new GameState(PhysicalGameState.load(args[cell + 1], RULES), RULES);
                results.println(play(bots, side, state, args[2].equals("fog")));
            }
        }
        // Some bots leave threads behind.
        System.exit(0);
    }

    /** Plays one game, in which Warband is the player `side`. A bot that throws an exception loses. */
    private static String play(AI[] bots, int side, GameState state, boolean fog) throws Exception {
        int limit = frameLimit(state.getPhysicalGameState());
        long slowest = 0;
        int crashed = -1;
        for (int player = 0; player < 2; player++) bots[player].preGameAnalysis(view(state, player, fog), 100);
        while (!state.gameover() && state.getTime() < limit) {
            PlayerAction[] actions = new PlayerAction[2];
            for (int player = 0; player < 2 && crashed < 0; player++) {
                long start = System.nanoTime();
                try {
                    actions[player] = bots[player].getAction(player, view(state, player, fog));
                } catch (Exception fault) {
                    fault.printStackTrace(ERRORS);
                    crashed = player;
                }
                if (player == side) slowest = Math.max(slowest, System.nanoTime() - start);
            }
            if (crashed >= 0) break;
            state.issueSafe(actions[0]);
            state.issueSafe(actions[1]);
            state.cycle();
        }
        int winner = crashed >= 0 ? 1 - crashed : state.winner();
        if (crashed != side) bots[side].gameOver(winner);
        int score = winner < 0 ? 0 : winner == side ? 1 : -1;
        return String.format(Locale.ROOT, "{\"score\": %d, \"crashed\": %b, \"frames\": %d, \"slowest_ms\": %.1f}",
                score, crashed >= 0, Math.max(1, state.getTime()), slowest / 1e6);
    }

    private static GameState view(GameState state, int player, boolean fog) {
        return fog ? new PartiallyObservableGameState(state, player) : state;
    }

    /** The competition's length of a game, by the size of the map. */
    private static int frameLimit(PhysicalGameState map) {
        int size = Math.max(map.getWidth(), map.getHeight());
        return size <= 9 ? 3000 : size <= 16 ? 4000 : size <= 24 ? 5000 : size <= 32 ? 6000 : size <= 64 ? 8000 : 12000;
    }
}
