package dev.braid.connect.kafka.internal.sink;

import dev.braid.connect.kafka.internal.Consumers;
import dev.braid.connect.kafka.internal.sink.PendingTransaction.Written;
import dev.braid.connect.kafka.spi.Brokers;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Finds what became of a transaction. Its coordinator knows only the last use of an id, so the topic has the last word:
 * a record that only a reader of uncommitted records can see was aborted.
 */
final class TransactionOutcomes {
    private static final Duration POLL = Duration.ofMillis(100);

    /** Other writers that are starting abort their open transactions within this time. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(20);

    enum Outcome {
        COMMITTED,
        ABORTED,
        OPEN,
        /** The coordinator cannot say, and retention or compaction has removed the records. */
        UNKNOWN
    }

    private final Properties cluster;
    private final PendingTransaction pending;

    /** Whether an open transaction kept the last look at the topic from a record that is there. */
    private boolean hidden;

    TransactionOutcomes(Properties cluster, PendingTransaction pending) {
        this.cluster = cluster;
        this.pending = pending;
    }

    /** Waits out an outage. */
    Outcome find() throws Brokers.Problem, InterruptedException {
        while (true) {
            try {
                return decide();
            } catch (Brokers.Problem | TimeoutException e) {
                if (e instanceof Brokers.Problem problem && !problem.isSilence()) {
                    throw e;
                }
            }
        }
    }

    private Outcome decide() throws Brokers.Problem, InterruptedException {
        TransactionDescription last = lastUse();
        if (last == null) {
            return Objects.requireNonNullElse(inTopic(true), Outcome.UNKNOWN);
        }
        // Ending a transaction raises its epoch by at most one, and so does each later use of its id.
        int epochsLater = last.producerEpoch() - pending.kafka().epoch();
        if (last.producerId() != pending.kafka().producerId() || epochsLater > 1) {
            // A writer uses an id again only when its transaction has been committed, or its loss accepted.
            return Objects.requireNonNullElse(inTopic(false), Outcome.COMMITTED);
        }
        return switch (last.state()) {
            case PREPARE_ABORT, COMPLETE_ABORT, PREPARE_EPOCH_FENCE ->
                // Before Kafka 4, an abort of the id's next use looks the same. Ids without offsets had no next use.
                pending.written().isEmpty()
                        ? Outcome.ABORTED
                        : Objects.requireNonNullElse(inTopic(true), Outcome.UNKNOWN);
            case ONGOING -> epochsLater == 1 ? Outcome.COMMITTED : Outcome.OPEN;
            case PREPARE_COMMIT, COMPLETE_COMMIT, EMPTY -> Outcome.COMMITTED;
            case UNKNOWN -> Objects.requireNonNullElse(inTopic(true), Outcome.UNKNOWN);
        };
    }

    private @Nullable TransactionDescription lastUse() throws Brokers.Problem {
        String id = pending.kafka().id();
        try (Brokers brokers = new Brokers(cluster)) {
            return brokers.ask(
                    admin -> admin.describeTransactions(List.of(id)).description(id), "the transaction " + id);
        } catch (Brokers.Problem problem) {
            if (problem.getCause() instanceof TransactionalIdNotFoundException) {
                return null;
            }
            throw problem;
        }
    }

    /**
     * Null if the topic no longer has the records. An earlier transaction that is still open hides them until it ends,
     * which may take its whole timeout.
     */
    private @Nullable Outcome inTopic(boolean waitsToTheEnd) throws InterruptedException {
        KafkaConsumer<byte[], byte[]> all = consumer("read_uncommitted");
        try {
            KafkaConsumer<byte[], byte[]> committed = consumer("read_committed");
            try {
                long deadline = System.nanoTime() + SHORT_WAIT.toNanos();
                Outcome outcome = look(all, committed);
                while (outcome == null && hidden && (waitsToTheEnd || System.nanoTime() - deadline < 0)) {
                    Thread.sleep(POLL.toMillis());
                    outcome = look(all, committed);
                }
                return outcome;
            } finally {
                Consumers.closeAtOnce(committed);
            }
        } finally {
            Consumers.closeAtOnce(all);
        }
    }

    private @Nullable Outcome look(KafkaConsumer<byte[], byte[]> all, KafkaConsumer<byte[], byte[]> committed) {
        hidden = false;
        int partitions = all.partitionsFor(pending.topic()).size();
        for (Written written : pending.written()) {
            if (written.partition() >= partitions) {
                continue;
            }
            TopicPartition partition = new TopicPartition(pending.topic(), written.partition());
            for (long offset : new long[] {written.first(), written.last()}) {
                // In this order, so that a record which is compacted away meanwhile is not taken for an aborted one.
                boolean decided = offset < end(committed, partition);
                if (decided && has(committed, partition, offset)) {
                    return Outcome.COMMITTED;
                }
                if (offset < end(all, partition) && has(all, partition, offset)) {
                    if (decided) {
                        return Outcome.ABORTED;
                    }
                    hidden = true;
                }
            }
        }
        return null;
    }

    private static long end(KafkaConsumer<?, ?> consumer, TopicPartition partition) {
        return Objects.requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }

    private static boolean has(KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long offset) {
        consumer.assign(List.of(partition));
        consumer.seek(partition, offset);
        try {
            while (consumer.position(partition) <= offset) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    if (record.offset() == offset) {
                        return true;
                    }
                }
            }
            return false;
        } catch (OffsetOutOfRangeException deleted) {
            return false;
        }
    }

    private KafkaConsumer<byte[], byte[]> consumer(String isolation) {
        return Consumers.outsideAnyGroup(cluster, isolation, "none");
    }
}
