package dev.braid.connect.kafka.internal;

import dev.braid.connect.InputException;
import dev.braid.ttl.internal.Times;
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
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Questions to a cluster, each answered in bounded time or failed with a sentence that a user can act on. */
public final class Brokers implements AutoCloseable {
    /** Leaves time to report the failure within half a minute. Kafka's own default is a minute. */
    private static final String PATIENCE_MILLIS = "20000";

    private final String where;
    private final long patience;
    private final Admin admin;

    /** A job that meets this restarts, unless it is made {@link #fatal}. */
    public static final class Problem extends IOException {
        private static final long serialVersionUID = 1L;

        Problem(String message, Throwable cause) {
            super(message, cause);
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
        var descriptions = admin.describeTopics(topics).topicNameValues();
        List<TopicPartition> partitions = new ArrayList<>();
        for (var topic : descriptions.entrySet()) {
            answer(topic.getValue(), "the topic " + topic.getKey())
                    .partitions()
                    .forEach(info -> partitions.add(new TopicPartition(topic.getKey(), info.partition())));
        }
        return partitions;
    }

    /** High watermarks, so that a reader who reaches them has also seen the transactions that are open now. */
    public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) throws Problem {
        Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
        partitions.forEach(partition -> wanted.put(partition, OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        answer(admin.listOffsets(wanted).all(), "one of the partitions " + partitions)
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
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

    private Problem explain(Throwable cause, String subject) {
        String message;
        if (cause instanceof TimeoutException || cause instanceof org.apache.kafka.common.errors.TimeoutException) {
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
