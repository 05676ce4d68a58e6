package dev.braid.view.step.internal.debezium;

import dev.braid.common.Times;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Tells when the source has read all that Debezium had sent at some moment. A partition is that far at an end offset
 * which was taken a little later, or at a change that committed well after it. Without a broker it never tells.
 */
final class ReadBarrier {
    private final SnapshotWatch.@Nullable Ends broker;
    private final ProcessingTimeService clock;
    private final Consumer<String> sayWaiting;
    private final ThrowingRunnable<Exception> onPassed;
    private final Map<TopicPartition, Long> positions = new HashMap<>();
    private final Map<TopicPartition, Long> commits = new HashMap<>();
    private @Nullable Map<TopicPartition, Long> unread;
    private long lateEnough;
    private long tick = Times.START;

    ReadBarrier(
            SnapshotWatch.@Nullable Ends broker,
            ProcessingTimeService clock,
            Consumer<String> sayWaiting,
            ThrowingRunnable<Exception> onPassed) {
        this.broker = broker;
        this.clock = clock;
        this.sayWaiting = sayWaiting;
        this.onPassed = onPassed;
    }

    /**
     * Starts to wait for what has been sent by now. The wait before it must be over.
     *
     * @param commit the last commit time that matters, or the end of time
     */
    void raise(long commit) {
        lateEnough = Times.plus(commit, Sequencer.SKEW_MILLIS);
        if (broker != null) {
            new EndOffsetsQuery(broker, clock, this::sayUnanswered, this::readTo).ask();
        }
    }

    void report(Item.Progress news) throws Exception {
        TopicPartition partition = new TopicPartition(news.topic(), news.partition());
        (news.kind() == Item.Progress.Kind.OFFSET ? positions : commits).merge(partition, news.value(), Math::max);
        tick = Math.max(tick, news.tick());
        check();
    }

    /** Every row that was read before a report is ahead of this watermark. */
    long tick() {
        return tick;
    }

    private void sayUnanswered(String why) {
        sayWaiting.accept("for Kafka to say where its topics end, and go on when it answers: " + why);
    }

    private void readTo(Map<TopicPartition, Long> ends) throws Exception {
        unread = new HashMap<>(ends);
        check();
    }

    private void check() throws Exception {
        if (unread == null) {
            return;
        }
        unread.entrySet()
                .removeIf(end -> positions.getOrDefault(end.getKey(), 0L) >= end.getValue()
                        || commits.getOrDefault(end.getKey(), Times.START) > lateEnough);
        if (unread.isEmpty()) {
            unread = null;
            onPassed.run();
        }
    }
}
