package dev.braid.connect.kafka.internal;

import dev.braid.common.Times;
import dev.braid.connect.kafka.spi.Brokers;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Keeps asking the broker where a reader's partitions end. Only an answer can show that a partition is caught up:
 * silence alone also comes from back pressure, a slow fetch or a broker that is down. It is the reader's timer too.
 */
final class EndWatch implements AutoCloseable {
    private static final long DETAILS_EVERY_MILLIS = 10_000;

    /** An answer that takes this long means that producers have been kept waiting as well. */
    private static final long OUTAGE_MILLIS = 4_000;

    /** How long producers get after an outage to deliver what they held. */
    private static final long RECOVERY_MILLIS = 10_000;

    /**
     * The outcome of one attempt.
     *
     * @param survey the latest answer, which is an earlier attempt's if this one failed
     * @param recovering whether producers may still be delivering rows that an outage delayed
     */
    record Look(
            @Nullable TopicSurvey survey,
            boolean recovering,
            @Nullable Exception failure) {}

    private final ScheduledExecutorService thread =
            Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("braid-kafka-ends"));
    private final TopicInputSpec input;
    private final Brokers brokers;
    private final Runnable onLook;
    private volatile Set<TopicPartition> partitions = Set.of();
    private volatile boolean detailsWanted;
    private volatile Look latest = new Look(null, false, null);
    private long detailedAt = Times.START;
    private long recoveredAt = Times.START;
    private boolean wasPrompt;

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until close(), and handles its own failures.
    EndWatch(TopicInputSpec input, Runnable onLook) throws Brokers.Problem {
        this.input = input;
        this.brokers = new Brokers(input.properties());
        this.onLook = onLook;
        long every = input.pace().lookEvery();
        thread.scheduleWithFixedDelay(this::ask, every, every, TimeUnit.MILLISECONDS);
    }

    /** Asks about these partitions at once, and in detail until {@link #detailsSeen}. */
    void watch(Set<TopicPartition> all) {
        detailsWanted = true;
        partitions = Set.copyOf(all);
        thread.execute(this::ask);
    }

    void detailsSeen() {
        detailsWanted = false;
    }

    /** A new object for each attempt. */
    Look latest() {
        return latest;
    }

    private void ask() {
        Set<TopicPartition> asked = partitions;
        if (asked.isEmpty()) {
            return;
        }
        long began = System.currentTimeMillis();
        boolean detailed = detailsWanted || began >= Times.plus(detailedAt, DETAILS_EVERY_MILLIS);
        try {
            TopicSurvey survey = TopicSurvey.take(brokers, input, asked, detailed);
            long now = System.currentTimeMillis();
            // A broker that is always slow must not stop time for good.
            boolean slow = now - began >= OUTAGE_MILLIS;
            if ((slow && wasPrompt) || latest.failure != null) {
                recoveredAt = now + RECOVERY_MILLIS;
            }
            wasPrompt = !slow;
            detailedAt = detailed ? began : detailedAt;
            latest = new Look(survey, began < recoveredAt, null);
        } catch (Brokers.Problem | RuntimeException e) {
            latest = new Look(latest.survey, latest.recovering, e);
        }
        onLook.run();
    }

    @Override
    public void close() {
        thread.shutdownNow();
        brokers.close();
    }
}
