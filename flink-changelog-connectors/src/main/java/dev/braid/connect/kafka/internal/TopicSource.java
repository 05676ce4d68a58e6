package dev.braid.connect.kafka.internal;

import dev.braid.engine.operator.CatchUp;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A Kafka source whose enumerator notes where loading ends, and whose reader, on Flink's, makes the watermarks. */
public final class TopicSource<O>
        implements Source<O, KafkaPartitionSplit, LoadingEnumerator.State>, CatchUp.Announcer {
    private static final long serialVersionUID = 1L;

    private final TopicInputSpec input;
    private final Intake<?, O> intake;

    private final OffsetsInitializer start;

    /** An input that must be {@linkplain TopicInputSpec#whole whole} ignores {@code start}. */
    public TopicSource(TopicInputSpec given, OffsetsInitializer start, Intake<?, O> intake) {
        this.input = given.with(withDefaults(given.properties(), start));
        this.intake = intake;
        this.start = input.whole() ? new FromZero() : start;
        ConnectorVersion.requireItFitsFlink();
        // Flink's builder checks the properties, and that the starting offsets have what they need.
        KafkaSource.<String>builder()
                .setProperties(without(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, input.properties()))
                .setTopics(input.topics())
                .setStartingOffsets(this.start)
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .build();
    }

    /** Unlike the earliest offset, this shows the reader that a partition's first records are gone. */
    private static final class FromZero implements OffsetsInitializer {
        private static final long serialVersionUID = 1L;

        @Override
        public Map<TopicPartition, Long> getPartitionOffsets(
                Collection<TopicPartition> partitions, PartitionOffsetsRetriever broker) {
            return partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> 0L));
        }

        @Override
        @SuppressWarnings("deprecation") // The connector's API still names Kafka's old enum.
        public org.apache.kafka.clients.consumer.OffsetResetStrategy getAutoOffsetResetStrategy() {
            return org.apache.kafka.clients.consumer.OffsetResetStrategy.NONE;
        }
    }

    @SuppressWarnings("deprecation") // The connector's API still names Kafka's old enum.
    private static Properties withDefaults(Properties given, OffsetsInitializer start) {
        Properties all = new Properties();
        String group = given.getProperty(ConsumerConfig.GROUP_ID_CONFIG);
        all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");
        all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false");
        all.put(
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                start.getAutoOffsetResetStrategy().name().toLowerCase(Locale.ROOT));
        all.put(KafkaSourceOptions.COMMIT_OFFSETS_ON_CHECKPOINT.key(), String.valueOf(group != null));
        all.put(
                KafkaSourceOptions.CLIENT_ID_PREFIX.key(),
                given.getProperty(ConsumerConfig.CLIENT_ID_CONFIG, "braid") + "-" + UUID.randomUUID());
        all.putAll(given);
        all.put(ConsumerConfig.KEY_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class.getName());
        all.put(ConsumerConfig.VALUE_DESERIALIZER_CLASS_CONFIG, ByteArrayDeserializer.class.getName());
        return all;
    }

    private static Properties without(String name, Properties properties) {
        Properties rest = new Properties();
        rest.putAll(properties);
        rest.remove(name);
        return rest;
    }

    @Override
    public boolean announcesCatchUp() {
        return input.pace().announcesCatchUp();
    }

    @Override
    public Boundedness getBoundedness() {
        return input.pace().bounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<O, KafkaPartitionSplit> createReader(SourceReaderContext context) throws Exception {
        return TopicSourceReader.create(input, intake, context);
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, LoadingEnumerator.State> createEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context) {
        return restoreEnumerator(context, new LoadingEnumerator.State(new Assignments(), null));
    }

    @Override
    public SplitEnumerator<KafkaPartitionSplit, LoadingEnumerator.State> restoreEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context, LoadingEnumerator.State state) {
        return new LoadingEnumerator(context, input, start, state);
    }

    @Override
    public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
        return new SourceFormats.Splits(new KafkaPartitionSplitSerializer());
    }

    @Override
    public SimpleVersionedSerializer<LoadingEnumerator.State> getEnumeratorCheckpointSerializer() {
        return new SourceFormats.Enumerator(input.uid());
    }
}
