package dev.braid.connect.debezium.internal;

import dev.braid.connect.JsonRecord;
import java.util.Objects;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * One change to one table, with its columns decoded. Checkpoints hold this class by name: it must never move.
 *
 * @param key null for a truncate
 * @param row null unless it is an upsert. Columns that Debezium left out are null, and named in {@link Gaps#FIELD}
 * @param version the position in the database's log, or {@link dev.braid.table.Change#NO_VERSION}
 * @param time the commit time, or {@code Long.MIN_VALUE}
 * @param incomplete whether the row has such gaps, known without parsing it
 * @param keyChange whether this is the delete or the create of a change of primary key. The two, and no others, share
 *     their version
 * @param transaction the part of the transaction's id that all its records share
 * @param order its place in that transaction, from 1. Outside steps it may be {@link #AFTER_GAP} instead
 */
public record Event(
        @Nullable JsonRecord key,
        @Nullable JsonRecord row,
        long version,
        long time,
        boolean snapshot,
        boolean incomplete,
        boolean keyChange,
        @Nullable String transaction,
        long order) {
    public static final TypeInformation<Event> TYPE = TypeInformation.of(Event.class);

    /** The key had an earlier row, whose record may be gone. A field of its own would change the stored form. */
    static final long AFTER_GAP = -1;

    public boolean truncates() {
        return key == null;
    }

    /** Throws for a truncate. */
    public String keyText() {
        return Objects.requireNonNull(key).toString();
    }

    public Event withVersion(long newVersion) {
        return new Event(key, row, newVersion, time, snapshot, incomplete, keyChange, transaction, order);
    }

    Event withTime(long newTime) {
        return new Event(key, row, version, newTime, snapshot, incomplete, keyChange, transaction, order);
    }

    Event withOrder(long newOrder) {
        return new Event(key, row, version, time, snapshot, incomplete, keyChange, transaction, newOrder);
    }

    Event withRow(JsonRecord newRow) {
        return new Event(key, newRow, version, time, snapshot, Gaps.any(newRow), keyChange, transaction, order);
    }
}
