package dev.braid.view.step.internal.debezium;

import dev.braid.common.JobStoppedException;
import dev.braid.connect.InputException;
import dev.braid.engine.operator.Warnings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;

/** Makes sure that a bounded input has not ended inside a transaction, before a {@link TransactionBuffer} ends. */
public final class EndOfInputCheck {
    /** What the end of the input means for rows that have no marker. */
    public enum Ending {
        /** The input is endless, and the job was drained. */
        NONE,
        STOP,
        DROP
    }

    private final String name;
    private final Ending ending;
    private final Transactions transactions;

    /** For an input that ends, whether the transaction has passed. Then its rows that still wait are repeats. */
    private final ValueState<Boolean> passed;

    EndOfInputCheck(String name, Ending ending, KeyedStateStore store, Transactions transactions) {
        this.name = name;
        this.ending = ending;
        this.transactions = transactions;
        passed = store.getState(new ValueStateDescriptor<>("braid.steps.passed.v1", Types.BOOLEAN));
    }

    /** Remembers that the current key's transaction has passed, if it is whole. */
    void notePassed(boolean whole) throws IOException {
        if (whole && ending != Ending.NONE) {
            passed.update(true);
        }
    }

    /**
     * Throws if a transaction lacks rows. Rows of later steps have gone on, so the final watermark would show a state
     * that the database never had. Rows without their marker throw too, unless the job may leave them out.
     */
    void requireWholeTransactions() throws IOException {
        transactions.forEach((id, transaction) -> {
            Ticket ticket = transaction.ticket();
            if (ticket != null) {
                throw new InputException(name + ": the input ends with " + transaction.arrived() + " of the "
                        + ticket.rows() + " rows of transaction " + id + "; read the tables' topics whole, and at least"
                        + " as far as the transaction topic");
            }
        });
        List<String> unfinished = new ArrayList<>();
        transactions.forEach((id, transaction) -> {
            if (passed.value() == null) {
                unfinished.add(id);
            }
        });
        if (!unfinished.isEmpty() && ending == Ending.STOP) {
            throw new InputException(name + ": the input ends before the END marker of transaction "
                    + JobStoppedException.quote(unfinished.get(0))
                    + (unfinished.size() > 1 ? " and of " + (unfinished.size() - 1) + " more" : "")
                    + ", whose rows it has. Read the transaction topic as far as the tables' topics; or, for the"
                    + " database as it was before, use dropUnfinished() or in SQL UNFINISHED_TRANSACTIONS='DROP'");
        }
        if (!unfinished.isEmpty()) {
            Warnings.RESULTS.warn(
                    "{}: the rows of {} transactions are left out, as the input ends before their markers",
                    name,
                    unfinished.size());
        }
    }
}
