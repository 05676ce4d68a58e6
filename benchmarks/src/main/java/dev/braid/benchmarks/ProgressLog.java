package dev.braid.benchmarks;

import java.time.Duration;

/** Notes on standard error, each with the time since the start. */
final class ProgressLog {
    private final long start = System.nanoTime();

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }

    void say(String message) {
        Duration elapsed = elapsed();
        System.err.printf("[%d:%02d] %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), message);
    }
}
