package dev.braid.view.sql.internal.run;

import dev.braid.connect.kafka.KafkaCluster;
import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.view.sql.internal.parse.With;
import dev.braid.view.sql.internal.plan.model.RecordLayout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Creates a topic with the PARTITIONS, REPLICAS and RETENTION_MS of a clause, or checks that it has them. */
record TopicSetup(KafkaCluster kafka, String topic, With with) {
    static final long FOREVER = -1;

    /** The retention of a new topic whose clause states none, or null for the broker's. */
    interface UsualRetention {
        @Nullable
        Long of(Brokers brokers) throws Brokers.Problem;
    }

    void create(boolean compacted, UsualRetention usual) {
        try (Brokers brokers = new Brokers(kafka.properties())) {
            if (exists(brokers)) {
                return;
            }
            Map<String, String> config = new HashMap<>();
            if (compacted) {
                config.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
            } else {
                Long retention = with.has("RETENTION_MS") ? RecordLayout.retention(with) : usual.of(brokers);
                if (retention != null) {
                    config.put(TopicConfig.RETENTION_MS_CONFIG, retention.toString());
                }
            }
            brokers.createAndAwait(
                    new NewTopic(topic, stated("PARTITIONS"), stated("REPLICAS").map(Integer::shortValue))
                            .configs(config));
        } catch (Brokers.Problem problem) {
            throw problem.fatal();
        }
    }

    /** For a topic that its writer creates. */
    void check() {
        if (with.has("PARTITIONS", "REPLICAS")) {
            try (Brokers brokers = new Brokers(kafka.properties())) {
                exists(brokers);
            } catch (Brokers.Problem problem) {
                throw problem.fatal();
            }
        }
    }

    /** Null if the topic is missing, or if this user may not see its settings. */
    static @Nullable Long retention(Brokers brokers, String topic) throws Brokers.Problem {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            Config settings = brokers.ask(
                    admin -> Objects.requireNonNull(
                            admin.describeConfigs(List.of(resource)).values().get(resource)),
                    "the settings (DescribeConfigs) of the topic " + topic);
            return Long.valueOf(settings.get(TopicConfig.RETENTION_MS_CONFIG).value());
        } catch (Brokers.Problem problem) {
            if (isMissing(problem) || problem.isRefusal()) {
                return null;
            }
            throw problem;
        }
    }

    static boolean isMissing(Exception problem) {
        return problem.getCause() instanceof UnknownTopicOrPartitionException;
    }

    /** Refuses a topic that exists and is not as stated. */
    private boolean exists(Brokers brokers) throws Brokers.Problem {
        TopicDescription found;
        try {
            found = brokers.describe(List.of(topic)).get(0);
        } catch (Brokers.Problem problem) {
            if (isMissing(problem)) {
                return false;
            }
            throw problem;
        }
        require("PARTITIONS", found.partitions().size());
        require("REPLICAS", found.partitions().get(0).replicas().size());
        Long retention = with.has("RETENTION_MS") ? retention(brokers, topic) : null;
        if (retention != null) {
            require("RETENTION_MS", retention);
        }
        return true;
    }

    private void require(String property, long actual) {
        if (with.has(property) && Long.parseLong(with.text(property, "")) != actual) {
            throw with.refuse(
                    property,
                    "the topic " + topic + " exists, with " + property + "=" + actual + "; state that, or leave "
                            + property + " out");
        }
    }

    private Optional<Integer> stated(String property) {
        return with.has(property) ? Optional.of(with.count(property)) : Optional.empty();
    }
}
