package dev.braid.benchmarks.workload;

import java.io.Serializable;
import java.time.Duration;

/**
 * One way to time a workload, and how many times less task-thread CPU than the peer Braid should use in it, at first
 * and once tuned. Both are zero where no ratio is asked for.
 *
 * @param paced whether checkpoints follow event time, as when a job keeps up, or the clock, as in a replay
 * @param timesDelay whether the run goes on at half its rate, to time the delay from input to result
 * @param warmUp the least time for which each engine runs before it is timed
 */
public record Target(boolean paced, int parallelism, boolean timesDelay, Duration warmUp, double first, double tuned)
        implements Serializable {
    private static final Duration WARM_UP = Duration.ofSeconds(5);

    public static Target paced(double first, double tuned) {
        return new Target(true, 1, false, WARM_UP, first, tuned);
    }

    public static Target replay(double first, double tuned) {
        return new Target(false, 1, false, WARM_UP, first, tuned);
    }

    static Target replayAt(int parallelism) {
        return new Target(false, parallelism, false, WARM_UP, 0, 0);
    }

    Target withDelay() {
        return new Target(paced, parallelism, true, warmUp, first, tuned);
    }

    /** For state so large that caches take longer to fill after a restore than the JIT does to settle. */
    Target warmedLonger() {
        return new Target(paced, parallelism, timesDelay, Duration.ofSeconds(20), first, tuned);
    }

    public String mode() {
        return (paced ? "paced" : "replay") + (parallelism == 1 ? "" : ", parallelism " + parallelism);
    }
}
