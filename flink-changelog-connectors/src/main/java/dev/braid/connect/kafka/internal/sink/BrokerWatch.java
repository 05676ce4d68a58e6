package dev.braid.connect.kafka.internal.sink;

import dev.braid.connect.kafka.spi.OutputTopic;
import dev.braid.connect.kafka.spi.TransactionalSink;
import dev.braid.engine.operator.Warnings;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;

/** Says when a task is stuck in a call to Kafka. It has a thread of its own, since that task runs no timers. */
final class BrokerWatch implements AutoCloseable {
    private static final long TICK_SECONDS = 5;

    private final OutputTopic target;
    private final String purpose;
    private final Warnings warnings;
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("braid-kafka-watch"));

    /** Odd during a call. Counting spares each record a look at the clock. */
    private final AtomicLong edges = new AtomicLong();

    private long edgesSeen;
    private Instant since = Instant.now();

    /** {@code purpose} is what Kafka is waited for to do, and ends before the topic's name. */
    @SuppressWarnings("FutureReturnValueIgnored") // The ticks end with the timer.
    BrokerWatch(TransactionalSink<?> sink, String purpose) {
        this.target = sink.target();
        this.purpose = purpose;
        warnings = new Warnings("Kafka output \"" + sink.uid() + "\"", System::currentTimeMillis);
        timer.scheduleWithFixedDelay(this::tick, TICK_SECONDS, TICK_SECONDS, TimeUnit.SECONDS);
    }

    void enter() {
        edges.setRelease(edges.getPlain() + 1);
    }

    void leave() {
        enter();
    }

    private void tick() {
        long now = edges.get();
        if (now != edgesSeen) {
            edgesSeen = now;
            since = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        } else if (now % 2 == 1) {
            warnings.waiting(
                    "broker",
                    () -> "has waited since " + since + " for " + target.cluster() + " to " + purpose + " the topic "
                            + target.topic() + "; check that its brokers are running and can be reached, and that"
                            + " the topic exists and has enough replicas in sync");
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
