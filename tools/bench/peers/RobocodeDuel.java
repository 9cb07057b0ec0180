import java.io.File;
import java.lang.management.ManagementFactory;
import robocode.control.BattleSpecification;
import robocode.control.BattlefieldSpecification;
import robocode.control.RobocodeEngine;
import robocode.control.RobotSpecification;
import robocode.control.events.BattleAdaptor;
import robocode.control.events.BattleErrorEvent;
import robocode.control.events.RoundEndedEvent;

/**
 * Plays a battle to warm Java up, then times another, and prints one line of JSON.
 *
 * <p>Arguments: Robocode's working folder, the rounds of warm-up and the rounds to time.
 */
public final class RobocodeDuel extends BattleAdaptor {
    private static final String ROBOTS = "sample.SpinBot,sample.Crazy";

    private volatile long turns;
    private volatile boolean failed;

    @Override
    public void onRoundEnded(RoundEndedEvent event) {
        turns += event.getTurns();
    }

    @Override
    public void onBattleError(BattleErrorEvent event) {
        System.err.println(event.getError());
        failed = true;
    }

    /** Plays one battle, and returns how many turns it had. */
    private long play(RobocodeEngine engine, int rounds) {
        turns = 0;
        failed = false;
        RobotSpecification[] robots = engine.getLocalRepository(ROBOTS);
        if (robots.length == 2) {
            BattlefieldSpecification field = new BattlefieldSpecification(800, 600);
            engine.runBattle(new BattleSpecification(rounds, field, robots), true);
        }
        if (failed || turns == 0) {
            System.err.println("error: Robocode could not play " + ROBOTS);
            System.exit(1);
        }
        return turns;
    }

    public static void main(String[] args) {
        var system =
                (com.sun.management.OperatingSystemMXBean)
                        ManagementFactory.getOperatingSystemMXBean();
        var engine = new RobocodeEngine(new File(args[0]));
        var duel = new RobocodeDuel();
        engine.addBattleListener(duel);
        duel.play(engine, Integer.parseInt(args[1]));

        long before = system.getProcessCpuTime();
        long turns = duel.play(engine, Integer.parseInt(args[2]));
        double seconds = (system.getProcessCpuTime() - before) / 1e9;

        engine.close();
        System.out.println("{\"turns\": " + turns + ", \"cpu_seconds\": " + seconds + "}");
        // Robocode leaves threads running.
        System.exit(0);
    }
}
