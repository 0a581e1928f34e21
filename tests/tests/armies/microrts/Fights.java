import ai.abstraction.AbstractionLayerAI;
import ai.abstraction.pathfinding.AStarPathFinding;
import ai.core.AI;
import ai.core.ParameterSpecification;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.jdom.Element;
import rts.GameState;
import rts.PhysicalGameState;
import rts.Player;
import rts.PlayerAction;
import rts.units.Unit;
import rts.units.UnitType;
import rts.units.UnitTypeTable;

/**
 * Plays random fights in microRTS, and prints them for the test of the combat predictor. Arguments: SEED FIGHTS SPREAD.
 * Each army's cost is within the share SPREAD of one budget, and every unit attacks the nearest enemy.
 */
public final class Fights {
    /** If both moves into one cell were cancelled, two units could repeat them for ever. */
    private static final UnitTypeTable RULES = new UnitTypeTable(
            UnitTypeTable.VERSION_ORIGINAL_FINETUNED, UnitTypeTable.MOVE_CONFLICT_RESOLUTION_CANCEL_ALTERNATING);
    private static final List<String> TYPES = List.of("Worker", "Light", "Heavy", "Ranged");
    private static final int SIDE = 20;
    private static final int MOST_FRAMES = 3000;

    private Fights() {}

    public static void main(String[] args) throws Exception {
        for (String name : TYPES) {
            UnitType type = RULES.getUnitType(name);
            System.out.printf("type %d %d %d %d %d%n",
                    type.hp, type.minDamage, type.attackTime, type.attackRange, type.moveTime);
        }
        Random random = new Random(Long.parseLong(args[0]));
        for (int fight = 0; fight < Integer.parseInt(args[1]); fight++) {
            System.out.println(play(random, Double.parseDouble(args[2])));
        }
    }

    /** The count of each type in both armies, and the share of its health that the winner keeps: signed, or 0. */
    private static String play(Random random, double spread) throws Exception {
        PhysicalGameState ground = PhysicalGameState.fromXML(emptyMap(), RULES);
        StringBuilder line = new StringBuilder("fight");
        double budget = 3 + random.nextInt(28);
        int[] atFirst = new int[2];
        for (int player = 0; player < 2; player++) {
            ground.addPlayer(new Player(player, 0));
            double cost = budget * (1 - spread + 2 * spread * random.nextDouble());
            for (int count : deploy(ground, player, cost, random)) {
                line.append(' ').append(count);
            }
            atFirst[player] = health(ground, player);
        }
        GameState state = new GameState(ground, RULES);
        AI[] bots = {new Charge(), new Charge()};
        while (!state.gameover() && state.getTime() < MOST_FRAMES) {
            PlayerAction first = bots[0].getAction(0, state);
            PlayerAction second = bots[1].getAction(1, state);
            state.issueSafe(first);
            state.issueSafe(second);
            state.cycle();
        }
        int percent = 100 * health(ground, 0) / atFirst[0] - 100 * health(ground, 1) / atFirst[1];
        return line.append(' ').append(state.gameover() ? percent : 0).toString();
    }

    /** The game sets a state up fully only when it reads one. */
    private static Element emptyMap() {
        return new Element("map").setAttribute("width", "" + SIDE).setAttribute("height", "" + SIDE)
                .addContent(new Element("terrain").setText("0".repeat(SIDE * SIDE)))
                .addContent(new Element("players")).addContent(new Element("units"));
    }

    /** Buys units of one to three types, and scatters them at the player's end. */
    private static int[] deploy(PhysicalGameState ground, int player, double budget, Random random) {
        int[] chosen = random.ints(1 + random.nextInt(3), 0, TYPES.size()).toArray();
        int[] counts = new int[TYPES.size()];
        for (double left = budget; left > 0; ) {
            int index = chosen[random.nextInt(chosen.length)];
            UnitType type = RULES.getUnitType(TYPES.get(index));
            int x = player * (SIDE - 5) + random.nextInt(5);
            int y = 5 + random.nextInt(SIDE - 10);
            if (ground.getUnitAt(x, y) == null) {
                ground.addUnit(new Unit(player, type, x, y));
                counts[index]++;
                left -= type.cost;
            }
        }
        return counts;
    }

    private static int health(PhysicalGameState ground, int player) {
        return ground.getUnits().stream().filter(it -> it.getPlayer() == player).mapToInt(Unit::getHitPoints).sum();
    }

    private static final class Charge extends AbstractionLayerAI {
        Charge() {
            super(new AStarPathFinding());
        }

        @Override
        public PlayerAction getAction(int player, GameState state) {
            for (Unit unit : state.getUnits()) {
                if (unit.getPlayer() == player && state.getActionAssignment(unit) == null) {
                    state.getUnits().stream()
                            .filter(it -> it.getPlayer() != player)
                            .min(Comparator.comparingInt(
                                    it -> Math.abs(it.getX() - unit.getX()) + Math.abs(it.getY() - unit.getY())))
                            .ifPresent(enemy -> attack(unit, enemy));
                }
            }
            return translateActions(player, state);
        }

        @Override
        public AI clone() {
            return new Charge();
        }

        @Override
        public List<ParameterSpecification> getParameters() {
            return List.of();
        }
    }
}
