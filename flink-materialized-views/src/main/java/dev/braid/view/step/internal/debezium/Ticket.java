package dev.braid.view.step.internal.debezium;

import dev.braid.connect.debezium.spi.ChangeEvent;
import dev.braid.engine.types.InferredTypes;
import dev.braid.table.Change;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link TransactionBuffer} is told: of one transaction or of loose rows, with the step as its timestamp; or of
 * the snapshot. Checkpoints hold this class by name. Older ones lack the last two components.
 *
 * @param transaction null for the snapshot, and for loose rows
 * @param rows how many rows to wait for, or {@link #UNCOUNTED}
 * @param version its rows count on from this
 * @param time the commit time; for the snapshot, the tick that follows all its rows; for loose rows, their last stamp
 * @param earliest a row older than this has lost its marker; for a later snapshot, the time of its last rows
 * @param tick the tick that follows all rows that are not counted
 * @param position of the commit, if the marker has one; for loose rows, the latest commit time before them
 */
public record Ticket(
        @Nullable String transaction, long rows, long version, long time, long earliest, long tick, long position) {
    static final TypeInformation<Ticket> TYPE = InferredTypes.of(Ticket.class);
    static final long UNCOUNTED = -1;

    /** The versions that a transaction takes whose rows are not counted. */
    static final long SPAN = 1L << 40;

    private static final long BINLOG_OFFSET = 0xFFFF_FFFFL;

    boolean isCounted() {
        return rows != UNCOUNTED;
    }

    /** Where the connector's count has started again, the log orders the transaction's rows. */
    long versionOf(ChangeEvent row) {
        if (isCounted() || row.version() == Change.NO_VERSION) {
            return version + row.order();
        }
        return version
                + (position == Change.NO_VERSION
                        ? row.version() & BINLOG_OFFSET
                        : Math.max(1, SPAN - Math.max(0, position - row.version())));
    }
}
