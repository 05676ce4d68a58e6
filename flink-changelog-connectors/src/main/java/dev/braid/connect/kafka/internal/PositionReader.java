package dev.braid.connect.kafka.internal;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.kafka.spi.Brokers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Sends the consumer's positions along with each fetch. The last record's offset will not do: a partition may end in a
 * transaction marker, in aborted records, or in a gap that compaction or retention has left.
 */
final class PositionReader extends KafkaPartitionSplitReader {
    private final KafkaConsumer<?, ?> consumer;
    private final Consumer<Map<TopicPartition, Long>> whenEmitted;
    private final TopicInputSpec input;
    private final Map<TopicPartition, TimedSplit> splits = new HashMap<>();
    private final List<KafkaPartitionSplit> unstarted = new ArrayList<>();
    private Map<TopicPartition, Long> handedOver = Map.of();

    /** The one place where the stock split reader shows its consumer, which it does from its constructor. */
    static final class Metrics extends KafkaSourceReaderMetrics {
        private @Nullable KafkaConsumer<?, ?> newest;

        Metrics(SourceReaderContext context) {
            super(context.metricGroup());
        }

        @Override
        public void registerNumBytesIn(KafkaConsumer<?, ?> consumer) {
            newest = consumer;
            super.registerNumBytesIn(consumer);
        }
    }

    /** The callback runs in the task's thread, once all records before the positions have been emitted. */
    PositionReader(
            TopicInputSpec input,
            SourceReaderContext context,
            Metrics metrics,
            Consumer<Map<TopicPartition, Long>> whenEmitted) {
        super(withoutReset(input.properties()), context, metrics);
        this.input = input;
        this.consumer = Objects.requireNonNull(
                metrics.newest, "Braid does not work with this version of flink-connector-kafka; import its BOM");
        this.whenEmitted = whenEmitted;
    }

    /** A consumer that may reset its offset skips lost records without a word. */
    private static Properties withoutReset(Properties given) {
        Properties properties = new Properties();
        properties.putAll(given);
        properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        return properties;
    }

    /** Starting needs the broker, so it is left to {@link #fetch}, which can be tried again. */
    @Override
    public void handleSplitsChanges(SplitsChange<KafkaPartitionSplit> change) {
        change.splits().forEach(split -> splits.put(split.getTopicPartition(), TimedSplit.of(split)));
        unstarted.addAll(change.splits());
    }

    @Override
    public RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> fetch() throws IOException {
        try {
            // Starting positions go out without a poll, which on empty partitions would block for ten seconds.
            var records = unstarted.isEmpty() ? super.fetch() : start();
            Map<TopicPartition, Long> positions = new HashMap<>();
            for (TopicPartition partition : consumer.assignment()) {
                positions.put(partition, position(partition));
            }
            handedOver = positions;
            return new Fetch(records, () -> whenEmitted.accept(positions));
        } catch (TimeoutException | WakeupException e) {
            rewind();
        } catch (NoOffsetForPartitionException e) {
            startWithoutCommit(e);
        } catch (OffsetOutOfRangeException e) {
            rewind();
            passLoss(e);
        }
        return nothing();
    }

    /** The consumer refuses to pause a partition that it has not been given yet. */
    @Override
    public void pauseOrResumeSplits(Collection<KafkaPartitionSplit> pause, Collection<KafkaPartitionSplit> resume) {
        super.pauseOrResumeSplits(started(pause), started(resume));
    }

    private List<KafkaPartitionSplit> started(Collection<KafkaPartitionSplit> some) {
        Set<TopicPartition> assigned = consumer.assignment();
        return some.stream()
                .filter(split -> assigned.contains(split.getTopicPartition()))
                .toList();
    }

    private RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> start() {
        super.handleSplitsChanges(new SplitsAddition<>(List.copyOf(unstarted)));
        unstarted.clear();
        return nothing();
    }

    private static RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> nothing() {
        return new RecordsBySplits<>(Map.of(), Set.of());
    }

    /** The consumer may have moved past records that the failed fetch took with it. */
    private void rewind() {
        Set<TopicPartition> assigned = consumer.assignment();
        handedOver.forEach((partition, position) -> {
            if (assigned.contains(partition)) {
                consumer.seek(partition, position);
            }
        });
    }

    /** The one use of {@code auto.offset.reset}: a first start at committed offsets, where the group has none. */
    private void startWithoutCommit(NoOffsetForPartitionException e) {
        switch (input.properties().getProperty(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none")) {
            case "earliest" -> consumer.seekToBeginning(e.partitions());
            case "latest" -> consumer.seekToEnd(e.partitions());
            default -> throw e;
        }
    }

    /** Stops the job, unless the user has accepted the loss. */
    private void passLoss(OffsetOutOfRangeException e) {
        Map<TopicPartition, Long> offsets = e.offsetOutOfRangePartitions();
        TopicSurvey survey;
        try (Brokers brokers = new Brokers(input.properties())) {
            survey = TopicSurvey.take(brokers, input, offsets.keySet(), true);
        } catch (Brokers.Problem away) {
            // The next fetch meets the same loss.
            return;
        }
        List<TimedSplit> stuck = new ArrayList<>();
        offsets.forEach((partition, offset) -> {
            TimedSplit split = Objects.requireNonNull(splits.get(partition));
            stuck.add(split.resumed(offset, split.history.topicId(), survey.askedAt()));
        });
        for (TimedSplit split : Losses.admit(input, survey, stuck)) {
            TopicPartition partition = split.getTopicPartition();
            if (Objects.equals(offsets.get(partition), split.getStartingOffset())) {
                throw new JobStoppedException(
                        "Kafka has replaced records before offset " + split.getStartingOffset() + " of "
                                + Losses.place(partition) + " that the input \"" + input.uid() + "\" had read, as"
                                + " after an unclean leader election. To go on, restore the last checkpoint",
                        e);
            }
            consumer.seek(partition, split.getStartingOffset());
        }
    }

    /** A wake-up only asks {@link #fetch} to return, and the records in hand must not be lost to it. */
    private long position(TopicPartition partition) {
        try {
            return consumer.position(partition);
        } catch (WakeupException e) {
            return position(partition);
        }
    }

    private record Fetch(RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> records, Runnable whenEmitted)
            implements RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> {
        @Override
        public @Nullable String nextSplit() {
            return records.nextSplit();
        }

        @Override
        public @Nullable ConsumerRecord<byte[], byte[]> nextRecordFromSplit() {
            return records.nextRecordFromSplit();
        }

        @Override
        public Set<String> finishedSplits() {
            return records.finishedSplits();
        }

        @Override
        public void recycle() {
            records.recycle();
            whenEmitted.run();
        }
    }
}
