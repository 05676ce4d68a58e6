package dev.braid.view.server.internal.topic;

import dev.braid.connect.InputException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates a view's topic, and checks the settings that its readers rely on. */
final class TopicAdmin implements AutoCloseable {
    private static final String LAG = "min.compaction.lag.ms";
    private static final long USUAL_LAG_MILLIS = 3_600_000;
    private static final long LEAST_LAG_MILLIS = 60_000;
    private static final int TIMEOUT_MILLIS = 15_000;

    /** How long a record is safe from compaction, and how long a tombstone outlives it. */
    record Guarantees(long lagMillis, long tombstoneMillis) {}

    private final Address address;
    private final Admin admin;

    TopicAdmin(Address address) {
        this.address = address;
        Properties settings = address.properties();
        settings.putIfAbsent("request.timeout.ms", TIMEOUT_MILLIS);
        settings.putIfAbsent("default.api.timeout.ms", settings.get("request.timeout.ms"));
        admin = Admin.create(settings);
    }

    /** Returns the topic's count of partitions. */
    int createIfMissing(Optional<Integer> partitions, Optional<Short> replicas) {
        try {
            guarantees();
            return describe().partitions().size();
        } catch (UnknownTopicOrPartitionException missing) {
            NewTopic topic = new NewTopic(address.topic(), partitions, replicas)
                    .configs(Map.of("cleanup.policy", "compact", LAG, String.valueOf(USUAL_LAG_MILLIS)));
            try {
                return await(admin.createTopics(List.of(topic)).numPartitions(address.topic()));
            } catch (TopicExistsException meanwhile) {
                return createIfMissing(partitions, replicas);
            }
        }
    }

    TopicDescription describe() {
        return Objects.requireNonNull(
                await(admin.describeTopics(List.of(address.topic())).allTopicNames())
                        .get(address.topic()));
    }

    Guarantees guarantees() {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, address.topic());
        Config config = Objects.requireNonNull(
                await(admin.describeConfigs(List.of(topic)).all()).get(topic));
        long lag = Long.parseLong(config.get(LAG).value());
        if (!config.get("cleanup.policy").value().equals("compact") || lag < LEAST_LAG_MILLIS) {
            throw new InputException(address + " could lose rows that a view server has yet to read; set its"
                    + " cleanup.policy to compact and its " + LAG + " to " + USUAL_LAG_MILLIS
                    + ", or let Braid create it");
        }
        return new Guarantees(
                lag, Long.parseLong(config.get("delete.retention.ms").value()));
    }

    private static <T> T await(KafkaFuture<T> answer) {
        try {
            return answer.get();
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
