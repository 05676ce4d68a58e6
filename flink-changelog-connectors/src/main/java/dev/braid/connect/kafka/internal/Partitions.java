package dev.braid.connect.kafka.internal;

import dev.braid.common.Times;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One reader's partitions, and what their watermarks depend on together. When a topic gains a partition, time stands in
 * every reader until that one has been read up. It runs in the task's thread alone.
 */
final class Partitions<O> {
    private static final Logger LOG = LoggerFactory.getLogger(Partitions.class);

    private final TopicInputSpec input;
    private final SourceReaderContext context;
    private final Map<TopicPartition, Partition> all = new HashMap<>();
    private Map<TopicPartition, Long> firstEnds = Map.of();
    private Set<TopicPartition> settled = Set.of();
    private Set<TopicPartition> found = Set.of();
    private Set<String> compacted = Set.of();
    private @Nullable ReaderOutput<O> output;
    private @Nullable TopicSurvey survey;
    private boolean recovering;
    private boolean idle;
    private int idlePartitions;
    private volatile int loading;

    Partitions(TopicInputSpec input, SourceReaderContext context) {
        this.input = input;
        this.context = context;
    }

    void begin(ReaderEvents.Begin begin) {
        firstEnds = begin.firstEnds();
        settled = begin.settled();
    }

    void open(ReaderOutput<O> readerOutput, boolean hasSplits) {
        output = readerOutput;
        if (!hasSplits && !input.pace().bounded()) {
            readerOutput.emitWatermark(new Watermark(Times.LOADED));
            readerOutput.markIdle();
            idle = true;
        }
    }

    Partition add(KafkaPartitionSplit split) {
        long now = System.currentTimeMillis();
        Partition partition = new Partition(split, input.pace(), now);
        if (!settled.contains(split.getTopicPartition())) {
            partition.wake(now);
        }
        all.put(split.getTopicPartition(), partition);
        countLoading();
        return partition;
    }

    void remove(TopicPartition name) {
        all.remove(name);
        countLoading();
    }

    @Nullable
    Partition get(TopicPartition name) {
        return all.get(name);
    }

    Collection<Partition> all() {
        return all.values();
    }

    /** The partitions that hold time back because they are new. */
    Set<TopicPartition> found() {
        return found;
    }

    /** Safe to call from any thread. */
    int loading() {
        return loading;
    }

    boolean isCompacted(Partition partition) {
        return compacted.contains(partition.getTopic());
    }

    /** A partition that was added after the first start has nothing to load. */
    long firstEnd(Partition partition) {
        return firstEnds.getOrDefault(partition.getTopicPartition(), 0L);
    }

    SourceOutput<O> outputOf(Partition partition) {
        return Objects.requireNonNull(output).createOutputForSplit(partition.splitId());
    }

    void onSurvey(TopicSurvey latest, boolean afterOutage) {
        survey = latest;
        recovering = afterOutage;
        if (latest.details() != null) {
            compacted = latest.details().tombstoneLife().keySet();
        }
        if (input.pace().bounded()) {
            advance();
            return;
        }
        found = latest.partitions().stream()
                .filter(name -> !settled.contains(name) && input.topics().contains(name.topic()))
                .collect(Collectors.toSet());
        advance();
        report();
    }

    void onReply(ReaderEvents.Reply reply) {
        settled = reply.settled();
        long now = System.currentTimeMillis();
        all.values().stream().filter(each -> each.isWaking(now)).forEach(each -> each.rejoin(reply.watermark()));
    }

    void advance() {
        if (survey == null) {
            return;
        }
        long now = System.currentTimeMillis();
        boolean mayMove = input.pace().bounded() || (found.isEmpty() && !recovering);
        boolean allIdle = true;
        for (Partition partition : all.values()) {
            partition.advance(firstEnd(partition), survey, mayMove, now, outputOf(partition));
            allIdle &= partition.isIdle();
        }
        // A partition that wakes does not wake its reader until it has a new watermark, which is too late.
        if (idle != allIdle && !input.pace().bounded()) {
            idle = allIdle;
            if (idle) {
                Objects.requireNonNull(output).markIdle();
            } else {
                Objects.requireNonNull(output).markActive();
            }
        }
        if (loading > 0) {
            countLoading();
            if (loading == 0) {
                LOG.info("Loaded {}", all.keySet());
            }
        }
    }

    private void report() {
        long now = System.currentTimeMillis();
        int idleBefore = idlePartitions;
        idlePartitions = (int) all.values().stream().filter(Partition::isIdle).count();
        boolean wantsReply = !found.isEmpty() || all.values().stream().anyMatch(each -> each.isWaking(now));
        if (wantsReply || idlePartitions != idleBefore) {
            Set<TopicPartition> caughtUp = all.values().stream()
                    .filter(each -> each.hasCaughtUp() && !each.isWaking(now))
                    .map(Partition::getTopicPartition)
                    .filter(found::contains)
                    .collect(Collectors.toSet());
            long watermark =
                    all.values().stream().mapToLong(Partition::sent).max().orElse(Times.START);
            context.sendSourceEventToCoordinator(new ReaderEvents.Report(found, caughtUp, watermark, wantsReply));
        }
    }

    private void countLoading() {
        loading = (int) all.values().stream().filter(Partition::isLoading).count();
    }
}
