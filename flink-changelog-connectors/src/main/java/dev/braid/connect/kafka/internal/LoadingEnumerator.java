package dev.braid.connect.kafka.internal;

import dev.braid.common.Times;
import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.engine.operator.Warnings;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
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
 * partitions, it tells each reader so. From then on it needs no broker: readers report the partitions that are added.
 */
public final class LoadingEnumerator implements SplitEnumerator<KafkaPartitionSplit, LoadingEnumerator.State> {
    /** The end offsets are null in a checkpoint that came before the broker's first answer. */
    public record State(
            KafkaSourceEnumState stock, @Nullable Map<TopicPartition, Long> firstEnds) {}

    private final SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> stock;
    private final SplitEnumeratorContext<KafkaPartitionSplit> context;
    private final TopicInputSpec input;
    private final Warnings warnings;
    private final long startedAt = System.currentTimeMillis();
    private @Nullable Map<TopicPartition, Long> firstEnds;
    private boolean begun;

    /** New partitions that have not been read up yet. After a restore they hold time back as any other does. */
    private final Set<TopicPartition> unsettled = new HashSet<>();

    private long watermark = Times.START;

    LoadingEnumerator(
            SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> stock,
            SplitEnumeratorContext<KafkaPartitionSplit> context,
            TopicInputSpec input,
            @Nullable Map<TopicPartition, Long> firstEnds) {
        this.stock = stock;
        this.context = context;
        this.input = input;
        this.warnings = input.warnings();
        this.firstEnds = firstEnds;
    }

    @Override
    public void start() {
        KafkaSourceEnumState state = stockState();
        Set<String> topics = known().stream().map(TopicPartition::topic).collect(Collectors.toSet());
        if (firstEnds != null
                && state.initialDiscoveryFinished()
                && topics.containsAll(input.topics())
                && state.unassignedSplits().stream().noneMatch(KafkaPartitionSplit::isMigrated)) {
            offer(List.copyOf(state.unassignedSplits()));
            begin();
        } else {
            discover();
        }
    }

    private void discover() {
        context.callAsync(this::endOffsets, (ends, failure) -> {
            if (failure == null) {
                firstEnds = firstEnds == null ? ends : firstEnds;
                stock.start();
                beginOnceDiscovered(ends.keySet());
                return;
            }
            Brokers.Problem problem = ExceptionUtils.findThrowable(failure, Brokers.Problem.class)
                    .orElseThrow(() -> new FlinkRuntimeException(failure));
            boolean hasRun = firstEnds != null || !known().isEmpty();
            if (!hasRun) {
                throw problem.fatal();
            } else if (!problem.isSilence()) {
                throw new FlinkRuntimeException(problem);
            }
            warnings.waiting("broker", () -> PartitionWaitMonitor.forBroker(startedAt, problem));
            discover();
        });
    }

    private Map<TopicPartition, Long> endOffsets() throws Brokers.Problem {
        try (Brokers brokers = new Brokers(input.properties())) {
            return brokers.endOffsets(brokers.partitions(input.topics()));
        }
    }

    /** Each empty call queues behind the stock enumerator's calls to the broker, so this takes a few rounds. */
    private void beginOnceDiscovered(Set<TopicPartition> partitions) {
        context.callAsync(() -> true, (done, failure) -> {
            if (stockState().initialDiscoveryFinished() && known().containsAll(partitions)) {
                begin();
            } else {
                beginOnceDiscovered(partitions);
            }
        });
    }

    private void begin() {
        begun = true;
        List.copyOf(context.registeredReaders().keySet()).forEach(this::addReader);
    }

    @Override
    public void addReader(int subtask) {
        // The reader may have gone back to a checkpoint, and the others with it.
        watermark = Times.START;
        if (begun) {
            stock.addReader(subtask);
            if (input.pace().bounded()) {
                // After a restore the stock enumerator finds no new partition, and would never say this.
                context.signalNoMoreSplits(subtask);
            }
            // Last, because a bounded reader may end as soon as it has this, and an event to an ended task fails.
            context.sendEventToSourceReader(
                    subtask, new ReaderEvents.Begin(Objects.requireNonNull(firstEnds), settled()));
        }
    }

    @Override
    public void handleSourceEvent(int subtask, SourceEvent event) {
        if (event instanceof ReaderEvents.Report report) {
            Set<TopicPartition> added = new HashSet<>(report.found());
            added.removeAll(known());
            if (!added.isEmpty()) {
                unsettled.addAll(added);
                // From 0 and not the earliest offset, so that the reader sees if retention has been there first.
                offer(added.stream()
                        .map(name -> new KafkaPartitionSplit(name, 0))
                        .toList());
                List.copyOf(context.registeredReaders().keySet()).forEach(stock::addReader);
            }
            unsettled.removeAll(report.caughtUp());
            watermark = Math.max(watermark, report.watermark());
            if (report.wantsReply() && context.registeredReaders().containsKey(subtask)) {
                context.sendEventToSourceReader(subtask, new ReaderEvents.Reply(settled(), watermark));
            }
        }
    }

    /** The stock enumerator keeps splits that are given back, from no reader here, for the readers that own them. */
    private void offer(List<KafkaPartitionSplit> splits) {
        stock.addSplitsBack(splits, -1);
    }

    private Set<TopicPartition> settled() {
        Set<TopicPartition> settled = known();
        settled.removeAll(unsettled);
        return settled;
    }

    private Set<TopicPartition> known() {
        return stockState().splits().stream()
                .map(each -> each.split().getTopicPartition())
                .collect(Collectors.toCollection(HashSet::new));
    }

    private KafkaSourceEnumState stockState() {
        try {
            return stock.snapshotState(-1);
        } catch (Exception e) {
            throw new FlinkRuntimeException(e);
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
