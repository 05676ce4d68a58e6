package dev.braid.view.step.internal.debezium;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link TransactionBuffer} is told: of one transaction, with the step as its timestamp; or of the snapshot.
 *
 * @param transaction null for the snapshot
 * @param rows how many rows to wait for
 * @param version a transaction's rows count on from this; for the snapshot, its rows' greatest
 * @param time the commit time; for the snapshot, the tick that follows all its rows
 * @param earliest a row older than this has lost its marker
 */
public record Ticket(@Nullable String transaction, long rows, long version, long time, long earliest) {
    static final TypeInformation<Ticket> TYPE = TypeInformation.of(Ticket.class);
}
