package dev.braid.connect.kafka.internal;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.TopicConfig;

/**
 * The topic of an output.
 *
 * @param partitions of the topic to create if it is missing, -1 for the broker's default, or 0 if it must exist
 */
public record Target(Properties properties, String topic, int partitions, short replicas, boolean compacted)
        implements Serializable {

    public void prepare() throws Brokers.Problem {
        try (Brokers brokers = new Brokers(properties)) {
            if (partitions == 0) {
                brokers.partitions(List.of(topic));
            } else {
                Map<String, String> config = compacted
                        ? Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT)
                        : Map.of();
                brokers.createIfMissing(new NewTopic(topic, partitions, replicas).configs(config));
            }
        }
    }
}
