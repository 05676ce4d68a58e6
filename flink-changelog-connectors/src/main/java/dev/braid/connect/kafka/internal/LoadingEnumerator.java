package dev.braid.connect.kafka.internal;

import dev.braid.common.Times;
import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.engine.operator.Warnings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Checks an input's topics, notes their end offsets, and hands each reader its first partitions. From then on it needs
 * no broker: readers report the partitions that are added.
 */
final class LoadingEnumerator implements SplitEnumerator<KafkaPartitionSplit, LoadingEnumerator.State> {
    /** The end offsets are null in a checkpoint that came before the broker's first answer. */
    record State(Assignments assignments, @Nullable Map<TopicPartition, Long> firstEnds) {}

    private final Assignments assignments;
    private final OffsetsInitializer start;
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
            SplitEnumeratorContext<KafkaPartitionSplit> context,
            TopicInputSpec input,
            OffsetsInitializer start,
            State state) {
        this.context = context;
        this.input = input;
        this.start = start;
        this.warnings = input.warnings();
        this.assignments = state.assignments();
        this.firstEnds = state.firstEnds();
    }

    @Override
    public void start() {
        Set<String> topics =
                assignments.known().stream().map(TopicPartition::topic).collect(Collectors.toSet());
        if (firstEnds != null && assignments.hasAllFirstPartitions() && topics.containsAll(input.topics())) {
            begin();
        } else {
            discover();
        }
    }

    private void discover() {
        Assignments before = assignments.copy();
        context.callAsync(() -> Discovery.run(input, start, before), (found, failure) -> {
            if (failure == null) {
                firstEnds = firstEnds == null ? found.ends() : firstEnds;
                assignments.addDiscovered(found.added());
                begin();
                return;
            }
            Brokers.Problem problem = ExceptionUtils.findThrowable(failure, Brokers.Problem.class)
                    .orElseThrow(() -> new FlinkRuntimeException(failure));
            boolean hasRun = firstEnds != null || !before.known().isEmpty();
            if (!hasRun) {
                throw problem.fatal();
            } else if (!problem.isSilence()) {
                throw new FlinkRuntimeException(problem);
            }
            warnings.waiting("broker", () -> PartitionWaitMonitor.forBroker(startedAt, problem));
            discover();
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
            assign(subtask);
            if (input.pace().bounded()) {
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
            added.removeAll(assignments.known());
            if (!added.isEmpty()) {
                unsettled.addAll(added);
                // From 0 and not the earliest offset, so that the reader sees if retention has been there first.
                assignments.offer(added.stream()
                        .map(name -> new KafkaPartitionSplit(name, 0))
                        .toList());
                List.copyOf(context.registeredReaders().keySet()).forEach(this::assign);
            }
            unsettled.removeAll(report.caughtUp());
            watermark = Math.max(watermark, report.watermark());
            if (report.wantsReply() && context.registeredReaders().containsKey(subtask)) {
                context.sendEventToSourceReader(subtask, new ReaderEvents.Reply(settled(), watermark));
            }
        }
    }

    private void assign(int subtask) {
        List<KafkaPartitionSplit> splits = assignments.take(subtask, context.currentParallelism());
        if (!splits.isEmpty()) {
            context.assignSplits(new SplitsAssignment<>(Map.of(subtask, new ArrayList<>(splits))));
        }
    }

    private Set<TopicPartition> settled() {
        Set<TopicPartition> settled = assignments.known();
        settled.removeAll(unsettled);
        return settled;
    }

    /** Readers do not ask: they are given their splits. */
    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {}

    @Override
    public void addSplitsBack(List<KafkaPartitionSplit> splits, int subtask) {
        assignments.offer(splits);
        if (begun && context.registeredReaders().containsKey(subtask)) {
            assign(subtask);
        }
    }

    @Override
    public State snapshotState(long checkpointId) {
        return new State(assignments.copy(), firstEnds);
    }

    @Override
    public void close() {}
}
