package dev.braid.connect.kafka.internal.sink;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.kafka.internal.AcceptedLosses;
import dev.braid.connect.kafka.internal.sink.PendingTransaction.Written;
import dev.braid.connect.kafka.internal.sink.TransactionOutcomes.Outcome;
import dev.braid.connect.kafka.spi.TransactionalSink;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.sink2.Committer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Flink's Kafka committer, looking into each commit that the broker refuses. A broker refuses a transaction that was
 * aborted, but also one that an earlier attempt committed, once its id has been used again or has expired.
 */
public final class TransactionCommitter implements Committer<PendingTransaction> {
    private static final Logger LOG = LoggerFactory.getLogger("dev.braid");

    private final TransactionalSink<?> sink;
    private final Committer<Object> committer;
    private final long restoredCheckpoint;
    private final BrokerWatch watch;

    public TransactionCommitter(TransactionalSink<?> sink, Committer<Object> committer, long restoredCheckpoint) {
        this.sink = sink;
        this.committer = committer;
        this.restoredCheckpoint = restoredCheckpoint;
        watch = new BrokerWatch(sink, "end a transaction in");
    }

    @Override
    public void commit(Collection<CommitRequest<PendingTransaction>> requests)
            throws IOException, InterruptedException {
        List<Attempt> attempts = requests.stream().map(Attempt::new).toList();
        watch.enter();
        committer.commit(List.copyOf(attempts));
        for (Attempt attempt : attempts) {
            if (attempt.refusal != null) {
                settle(attempt.request, attempt.refusal);
            }
        }
        watch.leave();
    }

    private void settle(CommitRequest<PendingTransaction> request, Throwable refusal)
            throws IOException, InterruptedException {
        PendingTransaction pending = request.getCommittable();
        if (sink.rewritten()) {
            if (pending.after() >= restoredCheckpoint && !pending.written().isEmpty()) {
                throw new IOException(
                        sink.target().cluster() + " refused to commit a transaction in the topic " + pending.topic()
                                + "; its rows are written again when the job restarts",
                        refusal);
            }
            request.signalFailedWithKnownReason(refusal);
            return;
        }
        Outcome outcome = new TransactionOutcomes(sink.target().properties(), pending).find();
        switch (outcome) {
            case COMMITTED -> request.signalAlreadyCommitted();
            case OPEN -> request.signalFailedWithUnknownReason(refusal);
            case ABORTED, UNKNOWN -> {
                String loss = describe(pending, outcome);
                String name = pending.topic() + ":after-checkpoint-" + pending.after();
                if (!AcceptedLosses.contains(sink.target().properties(), name)) {
                    throw new JobStoppedException(loss + " " + remedy(pending, name), refusal);
                }
                LOG.warn("{} The loss was accepted as {}.", loss, name);
                request.signalFailedWithKnownReason(refusal);
            }
        }
    }

    private String describe(PendingTransaction pending, Outcome outcome) {
        String transaction = "the transaction " + pending.kafka().id();
        String records = pending.written().isEmpty()
                ? "records (at offsets that the checkpoint does not hold)"
                : pending.written().stream().mapToLong(Written::records).sum() + " of its records ("
                        + pending.written().stream()
                                .map(each -> "partition " + each.partition() + ", offsets " + each.first() + " to "
                                        + each.last())
                                .collect(Collectors.joining("; "))
                        + ")";
        return outcome == Outcome.ABORTED
                ? "the topic " + pending.topic() + " has lost " + records + ": " + transaction + " timed out, or was"
                        + " aborted, before the output " + sink.uid() + " could commit it."
                : "the topic " + pending.topic() + " may have lost " + records + ": "
                        + sink.target().cluster() + " can no longer tell whether the output " + sink.uid()
                        + " committed " + transaction + ".";
    }

    private String remedy(PendingTransaction pending, String name) {
        String replay = pending.after() == 0
                ? "start the job without its state"
                : "restore checkpoint " + pending.after() + " or an earlier one";
        return "Other subtasks may have lost theirs of the same checkpoint. To write the records again, "
                + sink.wording().pick(replay, "run the command with a new --checkpoints folder")
                + ", which also repeats what has been committed since. To go on without them, "
                + AcceptedLosses.remedy(sink.wording(), name);
    }

    @Override
    public void close() throws Exception {
        watch.close();
        committer.close();
    }

    /** Keeps a refusal back from Flink, which would log it and go on. */
    private static final class Attempt implements CommitRequest<Object> {
        private final CommitRequest<PendingTransaction> request;
        private @Nullable Throwable refusal;

        Attempt(CommitRequest<PendingTransaction> request) {
            this.request = request;
        }

        /** Flink's committer quotes it in a warning. */
        @Override
        public String toString() {
            return request.getCommittable().kafka().id();
        }

        @Override
        public Object getCommittable() {
            return request.getCommittable().kafka().committable();
        }

        @Override
        public int getNumberOfRetries() {
            return request.getNumberOfRetries();
        }

        @Override
        public void signalFailedWithKnownReason(Throwable reason) {
            refusal = reason;
        }

        @Override
        public void signalFailedWithUnknownReason(Throwable reason) {
            refusal = reason;
        }

        @Override
        public void retryLater() {
            request.retryLater();
        }

        @Override
        public void updateAndRetryLater(Object committable) {
            PendingTransaction old = request.getCommittable();
            KafkaTransaction same = old.kafka();
            var kafka = new KafkaTransaction(committable, same.id(), same.producerId(), same.epoch());
            request.updateAndRetryLater(new PendingTransaction(kafka, old.topic(), old.after(), old.written()));
        }

        @Override
        public void signalAlreadyCommitted() {
            request.signalAlreadyCommitted();
        }
    }
}
