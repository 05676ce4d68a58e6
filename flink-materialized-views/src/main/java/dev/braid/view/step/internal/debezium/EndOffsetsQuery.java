package dev.braid.view.step.internal.debezium;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks Kafka where some topics end, without holding up the task's thread. Later end offsets do as well as earlier ones,
 * so a broker that is away is simply asked again.
 *
 * @param onFailure is told why the broker did not answer, each time
 * @param onAnswer is called once for each {@link #ask}, in the task's thread
 */
record EndOffsetsQuery(
        SnapshotWatch.Ends broker,
        ProcessingTimeService clock,
        Consumer<String> onFailure,
        ThrowingConsumer<Map<TopicPartition, Long>, Exception> onAnswer) {
    /** A producer's writes to other partitions may land after its last record does. */
    static final long SETTLE_MILLIS = 1_000;

    private static final long POLL_MILLIS = 50;

    /** Asks for offsets that lie past all that Debezium has sent by now. */
    void ask() {
        after(SETTLE_MILLIS, () -> await(broker.now()));
    }

    private void await(CompletableFuture<Map<TopicPartition, Long>> answer) throws Exception {
        if (!answer.isDone()) {
            after(POLL_MILLIS, () -> await(answer));
            return;
        }
        Map<TopicPartition, Long> ends;
        try {
            ends = answer.join();
        } catch (CompletionException e) {
            onFailure.accept(
                    String.valueOf(ExceptionUtils.stripCompletionException(e).getMessage()));
            ask();
            return;
        }
        onAnswer.accept(ends);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if the callback throws.
    private void after(long millis, ThrowingRunnable<Exception> action) {
        clock.registerTimer(clock.getCurrentProcessingTime() + millis, time -> action.run());
    }
}
