package dev.braid.connect.kafka.internal.sink;

import dev.braid.connect.kafka.spi.Brokers;
import dev.braid.connect.kafka.spi.TransactionalSink;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.connector.kafka.sink.KafkaWriterState;
import org.apache.flink.connector.kafka.sink.internal.TransactionOwnership;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;

/** Migrates the state of a writer whose ids were {@code PREFIX-SUBTASK-CHECKPOINT}, a new one for each checkpoint. */
final class UnpooledIds {
    private UnpooledIds() {}

    static long checkpoint(String id) {
        return Long.parseLong(id.substring(id.lastIndexOf('-') + 1));
    }

    /**
     * Aborts what such a writer began after the restored checkpoint, and returns the states under the pool's prefix.
     * Given the old prefix, Flink's writer would also abort the transactions of any output whose prefix extends it.
     */
    static List<Object> migrate(TransactionalSink<?> sink, Collection<Object> states, long restoredCheckpoint)
            throws Brokers.Problem {
        List<Object> migrated = new ArrayList<>();
        for (Object each : states) {
            KafkaWriterState state = (KafkaWriterState) each;
            if (state.getTransactionOwnership() != TransactionOwnership.IMPLICIT_BY_SUBTASK_ID) {
                migrated.add(state);
                continue;
            }
            // Version 3 of the connector stored no subtask, so there each writer aborts, and then starts a new pool.
            boolean hasSubtask = state.getOwnedSubtaskId() != KafkaWriterState.UNKNOWN;
            if (!hasSubtask || state.getOwnedSubtaskId() == 0) {
                abortAfter(restoredCheckpoint, state.getTransactionalIdPrefix(), sink);
            }
            if (hasSubtask) {
                migrated.add(new KafkaWriterState(
                        StockSink.poolPrefix(sink),
                        state.getOwnedSubtaskId(),
                        state.getTotalNumberOfOwnedSubtasks(),
                        TransactionOwnership.EXPLICIT_BY_WRITER_STATE,
                        state.getPrecommittedTransactionalIds()));
            }
        }
        return migrated;
    }

    private static void abortAfter(long checkpoint, String prefix, TransactionalSink<?> sink) throws Brokers.Problem {
        Pattern own = Pattern.compile(Pattern.quote(prefix) + "-\\d+-\\d{1,18}");
        ListTransactionsOptions open = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
        String subject = "the transactions of " + prefix;
        try (Brokers brokers = new Brokers(sink.target().properties())) {
            List<String> lingering = brokers
                    .ask(admin -> admin.listTransactions(open).all(), subject)
                    .stream()
                    .map(TransactionListing::transactionalId)
                    .filter(id -> own.matcher(id).matches() && checkpoint(id) > checkpoint)
                    .toList();
            brokers.ask(admin -> admin.fenceProducers(lingering).all(), subject);
        }
    }
}
