package dev.braid.connect.kafka.internal;

import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps asking the broker where a reader's partitions end. Only an answer can show that a partition is caught up:
 * silence alone also comes from back pressure, a slow fetch or a broker that is down.
 */
final class EndWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EndWatch.class);

    /** Every record that Kafka had at the clock time {@code askedAt} is before these offsets. */
    record Ends(long askedAt, Map<TopicPartition, Long> offsets) {}

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("braid-kafka-ends"));
    private final Brokers brokers;
    private final Runnable onAnswer;
    private volatile Set<TopicPartition> partitions = Set.of();
    private volatile @Nullable Ends latest;
    private boolean failing;

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until close(), and handles its own failures.
    EndWatch(Properties properties, long everyMillis, Runnable onAnswer) throws Brokers.Problem {
        this.brokers = new Brokers(properties);
        this.onAnswer = onAnswer;
        thread.scheduleWithFixedDelay(this::ask, everyMillis, everyMillis, TimeUnit.MILLISECONDS);
    }

    void watch(Set<TopicPartition> all) {
        partitions = Set.copyOf(all);
    }

    @Nullable
    Ends latest() {
        return latest;
    }

    private void ask() {
        Set<TopicPartition> asked = partitions;
        if (asked.isEmpty()) {
            return;
        }
        try {
            long now = System.currentTimeMillis();
            latest = new Ends(now, brokers.endOffsets(asked));
            failing = false;
            onAnswer.run();
        } catch (Brokers.Problem | RuntimeException e) {
            if (!failing && !thread.isShutdown()) {
                LOG.warn("Silent partitions among {} hold time back for now: {}", asked, e.getMessage());
            }
            failing = true;
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
        brokers.close();
    }
}
