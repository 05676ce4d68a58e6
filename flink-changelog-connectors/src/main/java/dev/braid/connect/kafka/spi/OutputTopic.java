package dev.braid.connect.kafka.spi;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.common.Wording;
import dev.braid.connect.kafka.internal.AcceptedLosses;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/**
 * The topic of an output.
 *
 * @param partitions of the topic to create if it is missing, -1 for the broker's default, or 0 if it must exist
 */
public record OutputTopic(Properties properties, String topic, int partitions, short replicas, boolean compacted)
        implements Serializable {

    /** A broker may take a moment to hear of a topic that has just been created. */
    private static final int LOOKS_FOR_A_NEW_TOPIC = 100;

    private static final long PAUSE_MILLIS = 100;

    public String cluster() {
        return "Kafka at " + properties.getProperty(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG);
    }

    public void prepare() throws Brokers.Problem {
        try (Brokers brokers = new Brokers(properties)) {
            prepare(brokers);
        }
    }

    private void prepare(Brokers brokers) throws Brokers.Problem {
        if (partitions == 0) {
            brokers.partitions(List.of(topic));
        } else {
            Map<String, String> config = compacted
                    ? Map.of(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT)
                    : Map.of();
            brokers.createIfMissing(new NewTopic(topic, partitions, replicas).configs(config));
        }
    }

    /**
     * Prepares the topic, and returns its settings. A job that has run before waits out an outage. One that has not
     * stops at any problem, since its own settings are the likely cause.
     */
    public Config await(boolean hasRun) throws IOException {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        int looksLeft = partitions == 0 ? 0 : LOOKS_FOR_A_NEW_TOPIC;
        while (true) {
            try (Brokers brokers = new Brokers(properties)) {
                prepare(brokers);
                return brokers.ask(
                        admin -> Objects.requireNonNull(admin.describeConfigs(List.of(resource))
                                .values()
                                .get(resource)),
                        "the settings (DescribeConfigs) of the topic " + topic);
            } catch (Brokers.Problem problem) {
                boolean isNew = problem.getCause() instanceof UnknownTopicOrPartitionException && looksLeft-- > 0;
                if (!isNew && !hasRun) {
                    throw problem.fatal();
                }
                if (!isNew && !problem.isSilence()) {
                    throw problem;
                }
            }
            try {
                Thread.sleep(PAUSE_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException("interrupted while waiting for " + cluster());
            }
        }
    }

    /** Stops the job if the topic, with these settings, would lose a table's rows or refuse events without keys. */
    public void requireFit(Config settings, boolean hasKeys, Wording wording) {
        String policy = settings.get(TopicConfig.CLEANUP_POLICY_CONFIG).value();
        if (!hasKeys && policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            throw new JobStoppedException("the topic " + topic + " is compacted, and takes no record without a key;"
                    + " write these events to a topic whose cleanup.policy is delete");
        }
        String retention = retention(settings);
        String loss = topic + ":retention";
        if (compacted
                && retention != null
                && policy.contains(TopicConfig.CLEANUP_POLICY_DELETE)
                && !AcceptedLosses.contains(properties, loss)) {
            throw new JobStoppedException("the topic " + topic + " would lose rows of the table that is written to it:"
                    + " its cleanup.policy is " + policy + ", so it deletes records " + retention
                    + ". Set its cleanup.policy to compact. If its readers need only the recent changes, "
                    + AcceptedLosses.remedy(wording, loss));
        }
    }

    private static @Nullable String retention(Config settings) {
        long millis =
                Long.parseLong(settings.get(TopicConfig.RETENTION_MS_CONFIG).value());
        long bytes =
                Long.parseLong(settings.get(TopicConfig.RETENTION_BYTES_CONFIG).value());
        if (millis >= 0 && millis < Long.MAX_VALUE) {
            return "after " + Times.span(millis);
        }
        return bytes >= 0 ? "beyond " + bytes + " bytes of a partition" : null;
    }
}
