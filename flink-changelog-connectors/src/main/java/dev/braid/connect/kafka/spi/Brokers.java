package dev.braid.connect.kafka.spi;

import dev.braid.common.Times;
import dev.braid.connect.InputException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Questions to a cluster, each answered in bounded time or failed with a sentence that a user can act on. */
public final class Brokers implements AutoCloseable {
    /** Leaves time to report the failure within half a minute. Kafka's own default is a minute. */
    private static final String PATIENCE_MILLIS = "20000";

    private static final long PAUSE_MILLIS = 50;
    private static final long TOMBSTONE_MILLIS = 86_400_000;

    private final String where;
    private final long patience;
    private final Admin admin;

    /** A job that meets this restarts, unless it is made {@link #fatal}. */
    public static final class Problem extends IOException {
        private static final long serialVersionUID = 1L;

        Problem(String message, Throwable cause) {
            super(message, cause);
        }

        /** Whether the broker has turned this user away, which no wait will mend. */
        public boolean isRefusal() {
            return getCause() instanceof AuthenticationException || getCause() instanceof AuthorizationException;
        }

        /** Whether no broker has answered in time. */
        public boolean isSilence() {
            return isTimeout(getCause());
        }

        /** For a job that has never run: its settings are the likely cause, and restarts would only hide that. */
        public InputException fatal() {
            return new InputException(String.valueOf(getMessage()), this);
        }
    }

    public Brokers(Properties properties) throws Problem {
        where = "Kafka at " + properties.getProperty(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG);
        try {
            admin = Admin.create(properties);
        } catch (KafkaException e) {
            Throwable root = e;
            while (root.getCause() != null) {
                root = root.getCause();
            }
            throw new Problem(
                    "cannot connect to " + where + ": " + root.getMessage()
                            + "; check the address and the client properties",
                    e);
        }
        patience = Long.parseLong(properties
                .getProperty(CommonClientConfigs.DEFAULT_API_TIMEOUT_MS_CONFIG, PATIENCE_MILLIS)
                .strip());
    }

    public List<TopicPartition> partitions(List<String> topics) throws Problem {
        List<TopicPartition> partitions = new ArrayList<>();
        for (TopicDescription topic : describe(topics)) {
            topic.partitions().forEach(info -> partitions.add(new TopicPartition(topic.name(), info.partition())));
        }
        return partitions;
    }

    public List<TopicDescription> describe(List<String> topics) throws Problem {
        List<TopicDescription> descriptions = new ArrayList<>();
        for (var topic : admin.describeTopics(topics).topicNameValues().entrySet()) {
            descriptions.add(answer(topic.getValue(), "the topic " + topic.getKey()));
        }
        return descriptions;
    }

    /** High watermarks, so that a reader who reaches them has also seen the transactions that are open now. */
    public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) throws Problem {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    public Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel level) throws Problem {
        Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
        partitions.forEach(partition -> wanted.put(partition, which));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        answer(admin.listOffsets(wanted, new ListOffsetsOptions(level)).all(), "one of the partitions " + partitions)
                .forEach((partition, found) -> offsets.put(partition, found.offset()));
        return offsets;
    }

    /**
     * The {@code delete.retention.ms} of those topics that are compacted. A consumer's account often may not see a
     * topic's settings, which are then taken to be those of a compacted topic with Kafka's defaults.
     */
    public Map<String, Long> tombstoneLife(Collection<String> topics) throws Problem {
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        Map<String, Long> lives = new HashMap<>();
        for (var each : admin.describeConfigs(resources).values().entrySet()) {
            String topic = each.getKey().name();
            try {
                Config config = answer(each.getValue(), "the topic " + topic);
                ConfigEntry policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG);
                ConfigEntry life = config.get(TopicConfig.DELETE_RETENTION_MS_CONFIG);
                if (policy != null && policy.value().contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
                    lives.put(topic, life == null ? TOMBSTONE_MILLIS : Long.parseLong(life.value()));
                }
            } catch (Problem problem) {
                if (!problem.isRefusal()) {
                    throw problem;
                }
                lives.put(topic, TOMBSTONE_MILLIS);
            }
        }
        return lives;
    }

    /** Any other question, with the same patience and the same explanations. */
    public <T> T ask(Function<Admin, Future<T>> question, String subject) throws Problem {
        return answer(question.apply(admin), subject);
    }

    /** Looks first, so that it needs no right to create a topic that exists. */
    public void createIfMissing(NewTopic topic) throws Problem {
        try {
            partitions(List.of(topic.name()));
        } catch (Problem problem) {
            if (!(problem.getCause() instanceof UnknownTopicOrPartitionException)) {
                throw problem;
            }
            create(topic);
        }
    }

    /** Creates the topic if it is missing, and waits until it can be described. */
    public void createAndAwait(NewTopic topic) throws Problem {
        createIfMissing(topic);
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(patience);
        while (true) {
            try {
                partitions(List.of(topic.name()));
                return;
            } catch (Problem problem) {
                // A broker may take a moment to hear of a topic that has just been created.
                if (!(problem.getCause() instanceof UnknownTopicOrPartitionException)
                        || System.nanoTime() - deadline > 0) {
                    throw problem;
                }
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PAUSE_MILLIS));
            }
        }
    }

    private void create(NewTopic topic) throws Problem {
        try {
            answer(admin.createTopics(List.of(topic)).all(), "the new topic " + topic.name());
        } catch (Problem problem) {
            if (!(problem.getCause() instanceof TopicExistsException)) {
                throw problem;
            }
        }
    }

    private <T> T answer(Future<T> future, String subject) throws Problem {
        try {
            return future.get(patience, TimeUnit.MILLISECONDS);
        } catch (ExecutionException e) {
            throw explain(e.getCause() == null ? e : e.getCause(), subject);
        } catch (TimeoutException e) {
            throw explain(e, subject);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Problem("interrupted while waiting for " + where, e);
        }
    }

    private static boolean isTimeout(@Nullable Throwable cause) {
        return cause instanceof TimeoutException || cause instanceof org.apache.kafka.common.errors.TimeoutException;
    }

    private Problem explain(Throwable cause, String subject) {
        String message;
        if (isTimeout(cause)) {
            message = where + " did not answer within " + Times.span(patience) + "; check the address, that the broker"
                    + " is running and advertises an address that can be reached from here, and security.protocol";
        } else if (cause instanceof UnknownTopicOrPartitionException) {
            message = subject + " does not exist in " + where + "; check its name, or create it";
        } else if (cause instanceof InvalidTopicException) {
            message = subject + " cannot exist: a name has only letters, digits, '.', '_' and '-'";
        } else if (cause instanceof AuthenticationException) {
            message = where + " refused the login (" + cause.getMessage() + "); check the sasl and ssl properties";
        } else if (cause instanceof AuthorizationException) {
            message = where + " denies this user access to " + subject + "; check its ACLs";
        } else {
            message = where + " refused a request about " + subject + ": " + cause.getMessage();
        }
        return new Problem(message, cause);
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
