package dev.braid.e2e.recovery;

import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a test and its job, which run in one process, share. */
final class Controls {
    /** The inputs send the rows whose ids are below this, and end if that is all of them. */
    static volatile int released;

    /** For each input, the id that it has come to. */
    static final AtomicIntegerArray SENT = new AtomicIntegerArray(4);

    /** Makes the next joiner throw. */
    static final AtomicBoolean FAULT = new AtomicBoolean();

    /** Holds results back, so that rows pile up between the operators. */
    static volatile boolean congested;

    /** What the last job to finish had put out, over all its runs. */
    static volatile Map<String, String> transcript = Map.of();

    private Controls() {}

    static void reset() {
        released = 0;
        congested = false;
        transcript = Map.of();
        FAULT.set(false);
        IntStream.range(0, SENT.length()).forEach(input -> SENT.set(input, 0));
    }

    static boolean allSent() {
        return IntStream.range(0, SENT.length()).allMatch(input -> SENT.get(input) >= Math.min(released, end(input)));
    }

    static int end(int input) {
        return input == Entry.RIGHT ? Entry.END_OF_RIGHT : Entry.ALL.size();
    }

    static String join(@Nullable Entry left, @Nullable Entry right) {
        if (FAULT.getAndSet(false)) {
            throw new IllegalStateException("the joiner was told to fail");
        }
        return Entry.pair(left, right);
    }
}
