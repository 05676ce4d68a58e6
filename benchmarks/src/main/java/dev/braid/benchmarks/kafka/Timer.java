package dev.braid.benchmarks.kafka;

import dev.braid.benchmarks.job.Checksum;
import dev.braid.benchmarks.job.Pair;
import dev.braid.benchmarks.job.Usage;
import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Takes the results of this JVM's one join, on one thread, and times the span between two of them. */
final class Timer {
    private static final CompletableFuture<Timed> DONE = new CompletableFuture<>();
    private static Checksum checksum = Checksum.EMPTY;
    private static Usage start = new Usage(0, 0, 0, 0);

    private Timer() {}

    /** Counts of results. */
    record Span(long from, long to) implements Serializable {}

    record Timed(Usage usage, Checksum checksum) implements Serializable {}

    static void add(Pair result, Span span) {
        checksum = checksum.plus(result, 1);
        if (checksum.rows() == span.from) {
            start = Usage.now(List.of());
        } else if (checksum.rows() == span.to) {
            DONE.complete(new Timed(Usage.now(List.of()).since(start), checksum));
        }
    }

    static Timed await() throws InterruptedException, ExecutionException, TimeoutException {
        return DONE.get(10, TimeUnit.MINUTES);
    }
}
