package dev.braid.connect.kafka.internal;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.connector.kafka.source.metrics.KafkaSourceReaderMetrics;
import org.apache.flink.connector.kafka.source.reader.KafkaPartitionSplitReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Sends the consumer's positions along with each fetch. The last record's offset will not do: a partition may end in a
 * transaction marker, in aborted records, or in a gap that compaction or retention has left.
 */
final class PositionReader extends KafkaPartitionSplitReader {
    private final KafkaConsumer<?, ?> consumer;
    private final Consumer<Map<TopicPartition, Long>> whenEmitted;
    private boolean hasNewSplits;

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
            Properties properties,
            SourceReaderContext context,
            Metrics metrics,
            Consumer<Map<TopicPartition, Long>> whenEmitted) {
        super(properties, context, metrics);
        this.consumer = Objects.requireNonNull(
                metrics.newest, "Braid does not work with this version of flink-connector-kafka; use 5.0.0");
        this.whenEmitted = whenEmitted;
    }

    @Override
    public void handleSplitsChanges(SplitsChange<KafkaPartitionSplit> change) {
        super.handleSplitsChanges(change);
        hasNewSplits = true;
    }

    @Override
    public RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> fetch() throws IOException {
        // Starting positions go out without a poll, which on empty partitions would block for ten seconds.
        RecordsWithSplitIds<ConsumerRecord<byte[], byte[]>> records =
                hasNewSplits ? new RecordsBySplits<>(Map.of(), Set.of()) : super.fetch();
        hasNewSplits = false;
        Map<TopicPartition, Long> positions = new HashMap<>();
        for (TopicPartition partition : consumer.assignment()) {
            positions.put(partition, position(partition));
        }
        return new Fetch(records, () -> whenEmitted.accept(positions));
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
