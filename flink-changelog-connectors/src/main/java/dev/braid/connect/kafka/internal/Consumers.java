package dev.braid.connect.kafka.internal;

import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Consumers for a look at a topic, which leave no trace on the broker. */
public final class Consumers {
    private Consumers() {}

    /** {@code isolation} and {@code reset} are the values of {@code isolation.level} and {@code auto.offset.reset}. */
    public static KafkaConsumer<byte[], byte[]> outsideAnyGroup(Properties cluster, String isolation, String reset) {
        Properties settings = new Properties();
        settings.putAll(cluster);
        settings.remove(ConsumerConfig.GROUP_ID_CONFIG);
        settings.putAll(Map.of(
                ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation,
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, reset,
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false",
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, "10"));
        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    @SuppressWarnings("deprecation") // Its successor is not in the Kafka client of Flink 1.20's connector.
    public static void closeAtOnce(KafkaConsumer<?, ?> consumer) {
        consumer.close(Duration.ZERO);
    }
}
