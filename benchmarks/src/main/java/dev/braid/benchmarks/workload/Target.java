package dev.braid.benchmarks.workload;

/**
 * How many times less task-thread CPU than the peer Braid should use, at first and once tuned.
 *
 * @param paced whether checkpoints follow event time, as when a job keeps up, or the clock, as in a replay
 */
public record Target(boolean paced, double first, double tuned) {
    static Target paced(double first, double tuned) {
        return new Target(true, first, tuned);
    }

    static Target replay(double first, double tuned) {
        return new Target(false, first, tuned);
    }

    public String mode() {
        return paced ? "paced" : "replay";
    }
}
