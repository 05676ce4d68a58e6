package dev.braid.view.step.internal.debezium;

import dev.braid.common.JobStoppedException;
import dev.braid.common.Times;
import dev.braid.engine.operator.Warnings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Says what a {@link TransactionBuffer} waits for, when a minute has brought it no further. */
final class StalledSteps {
    private static final long MINUTE_MILLIS = 60_000;

    private final Warnings warnings;
    private final Transactions transactions;
    private final SortedSet<String> topics;

    /** The first step that lacked rows at the last report, and since when it has been the first. */
    private long stuckAt = Times.END;

    private long stuckSince;
    private long ticketAt;

    /** How many transactions lacked their marker at the last report. */
    private long unmarked;

    StalledSteps(Warnings warnings, Transactions transactions, Set<String> topics, long now) {
        this.warnings = warnings;
        this.transactions = transactions;
        this.topics = new TreeSet<>(topics);
        ticketAt = now;
    }

    void onTicket(long now) {
        ticketAt = now;
    }

    /** To be called each minute. Until the snapshot has passed, the {@link SnapshotWatch} says what step 1 lacks. */
    void report(long now, boolean snapshotPassed) throws IOException {
        long first = transactions.firstUnfinished();
        if (first != stuckAt) {
            stuckAt = first;
            stuckSince = now;
        } else if (snapshotPassed && first != Times.END) {
            String lacking = lacking(first);
            warnings.waiting(
                    "rows",
                    () -> "step " + first + " has waited since " + Times.instant(stuckSince) + " for " + lacking
                            + " in the topics " + topics + ". If the job has caught up,"
                            + " compaction has taken them or the connector filters them out: mend that, and start"
                            + " afresh from a new snapshot");
        }
        // Repeats wait for a marker too, but they do not keep coming.
        if (transactions.waiting() > unmarked && unmarked > 0 && now - ticketAt >= MINUTE_MILLIS) {
            warnings.waiting(
                    "markers",
                    () -> "the rows of " + transactions.waiting() + " transactions wait for their END markers, and none"
                            + " has come since " + Times.instant(ticketAt) + ". Check that the connector writes to the"
                            + " transaction topic that the job reads");
        }
        unmarked = transactions.waiting();
    }

    private String lacking(long step) throws IOException {
        List<String> found = new ArrayList<>();
        transactions.forEach((id, transaction) -> {
            Ticket ticket = transaction.ticket();
            if (ticket != null && ticket.isCounted() && transaction.step() == step && found.isEmpty()) {
                found.add((ticket.rows() - transaction.arrived()) + " of the " + ticket.rows() + " rows of transaction "
                        + JobStoppedException.quote(id) + ", committed at " + Times.instant(ticket.time()) + ",");
            }
        });
        return found.isEmpty() ? "rows" : found.get(0);
    }
}
