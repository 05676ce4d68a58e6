package dev.braid.e2e;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a condition. The limit only keeps a broken test from hanging. */
public final class Await {
    static final Duration LIMIT = Duration.ofMinutes(2);

    private Await() {}

    public static void until(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        for (long pause = 10; !condition.call(); pause = Math.min(200, pause + 5)) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("Gave up waiting for " + what);
            }
            Thread.sleep(pause);
        }
    }
}
