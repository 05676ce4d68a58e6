package dev.braid.connect.kafka.spi;

import java.util.Locale;
import java.util.Properties;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.AbstractRecords;
import org.apache.kafka.common.record.CompressionType;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.RecordBatch;
import org.apache.kafka.common.record.SimpleRecord;
import org.jspecify.annotations.Nullable;

/**
 * Tells which records Kafka would refuse for their size. That must be known before one is sent, since a refusal ruins
 * its whole transaction. The producer measures a record as it is, and the broker after compression.
 */
public final class SizeLimit {
    /** The size of a producer's buffer by default. Requests may be as large, so that the topic's limit decides. */
    static final int PRODUCER_BYTES = 32 << 20;

    private final int topicBytes;
    private final int producerBytes;
    private final String producerSetting;
    private final CompressionType compression;

    public SizeLimit(OutputTopic target, Config topic) {
        Properties producer = target.properties();
        int request = setting(producer, ProducerConfig.MAX_REQUEST_SIZE_CONFIG, PRODUCER_BYTES);
        int buffer = setting(producer, ProducerConfig.BUFFER_MEMORY_CONFIG, PRODUCER_BYTES);
        topicBytes = ofTopic(topic);
        producerBytes = Math.min(request, buffer);
        producerSetting =
                request <= buffer ? ProducerConfig.MAX_REQUEST_SIZE_CONFIG : ProducerConfig.BUFFER_MEMORY_CONFIG;
        String codec = producer.getProperty(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none");
        compression = CompressionType.forName(codec.strip());
    }

    public static int ofTopic(Config topic) {
        return Integer.parseInt(topic.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value());
    }

    public static int setting(Properties producer, String name, int otherwise) {
        String text = producer.getProperty(name, String.valueOf(otherwise));
        return (int) Math.min(Long.parseLong(text.strip()), Integer.MAX_VALUE);
    }

    /** By how much the record is too large, and for which setting; or null if it fits. */
    public @Nullable String excess(byte @Nullable [] key, byte @Nullable [] value, Header... headers) {
        int most = AbstractRecords.estimateSizeInBytesUpperBound(
                RecordBatch.CURRENT_MAGIC_VALUE, CompressionType.NONE, key, value, headers);
        if (most > producerBytes) {
            return describe(most, "the producer's " + producerSetting, producerBytes);
        }
        // Compression adds a little to a record that it cannot shrink.
        if (most <= topicBytes - topicBytes / 8) {
            return null;
        }
        int sent = compressed(new SimpleRecord(0, key, value, headers)).sizeInBytes();
        return sent > topicBytes
                ? describe(sent, "the topic's " + TopicConfig.MAX_MESSAGE_BYTES_CONFIG, topicBytes)
                : null;
    }

    /** Kafka's clients take a {@link CompressionType} here before version 3.8, and a {@link Compression} since. */
    private MemoryRecords compressed(SimpleRecord... records) {
        try {
            return (MemoryRecords) MemoryRecords.class
                    .getMethod("withRecords", CompressionType.class, SimpleRecord[].class)
                    .invoke(null, compression, records);
        } catch (NoSuchMethodException newer) {
            return MemoryRecords.withRecords(Compression.of(compression).build(), records);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Kafka's client cannot compress with " + compression, e);
        }
    }

    private static String describe(int bytes, String setting, int limit) {
        return String.format(Locale.ROOT, "its record has %,d bytes, and %s is %,d", bytes, setting, limit);
    }
}
