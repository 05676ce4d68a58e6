package dev.braid.connect.kafka.internal;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Checks the topics and notes their end offsets before the stock enumerator starts. Once that has handed out the first
 * partitions, it tells each reader so.
 */
public final class LoadingEnumerator implements SplitEnumerator<KafkaPartitionSplit, LoadingEnumerator.State> {
    /** The end offsets are null in a checkpoint that came before the broker's first answer. */
    public record State(
            KafkaSourceEnumState stock, @Nullable Map<TopicPartition, Long> firstEnds) {}

    /** Follows a reader's first splits, if it has any. It is sent once to each attempt of a reader. */
    record Begin(Map<TopicPartition, Long> firstEnds) implements SourceEvent {}

    private final SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> stock;
    private final SplitEnumeratorContext<KafkaPartitionSplit> context;
    private final Properties properties;
    private final List<String> topics;
    private final Pace pace;
    private @Nullable Map<TopicPartition, Long> firstEnds;
    private boolean begun;

    LoadingEnumerator(
            SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> stock,
            SplitEnumeratorContext<KafkaPartitionSplit> context,
            Properties properties,
            List<String> topics,
            Pace pace,
            @Nullable Map<TopicPartition, Long> firstEnds) {
        this.stock = stock;
        this.context = context;
        this.properties = properties;
        this.topics = topics;
        this.pace = pace;
        this.firstEnds = firstEnds;
    }

    @Override
    public void start() {
        context.callAsync(this::endOffsets, (ends, failure) -> {
            if (failure != null) {
                // A job that has run before restarts until the broker is back.
                Brokers.Problem problem = ExceptionUtils.findThrowable(failure, Brokers.Problem.class)
                        .orElse(null);
                throw problem != null && firstEnds == null ? problem.fatal() : new FlinkRuntimeException(failure);
            }
            if (firstEnds == null) {
                firstEnds = ends;
            }
            stock.start();
            beginOnceDiscovered();
        });
    }

    private Map<TopicPartition, Long> endOffsets() throws Brokers.Problem {
        try (Brokers brokers = new Brokers(properties)) {
            return brokers.endOffsets(brokers.partitions(topics));
        }
    }

    /** Each empty call queues behind the stock enumerator's calls to the broker, so this takes a few rounds. */
    private void beginOnceDiscovered() {
        context.callAsync(() -> true, (done, failure) -> {
            if (isDiscovered()) {
                begun = true;
                List.copyOf(context.registeredReaders().keySet()).forEach(this::addReader);
            } else {
                beginOnceDiscovered();
            }
        });
    }

    private boolean isDiscovered() {
        try {
            return stock.snapshotState(-1).initialDiscoveryFinished();
        } catch (Exception e) {
            throw new FlinkRuntimeException(e);
        }
    }

    @Override
    public void addReader(int subtask) {
        if (begun) {
            stock.addReader(subtask);
            if (pace.bounded()) {
                // After a restore the stock enumerator finds no new partition, and would never say this.
                context.signalNoMoreSplits(subtask);
            }
            // Last, because a bounded reader may end as soon as it has this, and an event to an ended task fails.
            context.sendEventToSourceReader(subtask, new Begin(Objects.requireNonNull(firstEnds)));
        }
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {
        stock.handleSplitRequest(subtask, host);
    }

    @Override
    public void addSplitsBack(List<KafkaPartitionSplit> splits, int subtask) {
        stock.addSplitsBack(splits, subtask);
    }

    @Override
    public State snapshotState(long checkpointId) throws Exception {
        return new State(stock.snapshotState(checkpointId), firstEnds);
    }

    @Override
    public void close() throws IOException {
        stock.close();
    }
}
