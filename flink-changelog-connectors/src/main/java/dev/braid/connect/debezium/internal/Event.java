package dev.braid.connect.debezium.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.ChangeEvent;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link ChangeEvent}. Checkpoints hold this class by name: never move or rename it. Older ones
 * lack the last three components, which then are null or 0.
 *
 * @param place null once the event has been put in order
 * @param pair what the two halves of a key change alone share, or 0 if that is their version
 * @param unsure see {@link NullArrays}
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
        long order,
        @Nullable Place place,
        long pair,
        @Nullable JsonRecord unsure)
        implements ChangeEvent {
    /** The low 32 bits of the {@link #pair} of a flattened key change. Its high bits are a hash of the two keys. */
    public static final int PAIRED_BY_KEYS = 1;

    /** A delete, or without a key a truncate, that no record stands for. */
    static Event removal(@Nullable JsonRecord key, long version, long time, boolean snapshot, long order) {
        return new Event(key, null, version, time, snapshot, false, false, null, order, null, 0, null);
    }

    @Override
    public Event withVersion(long newVersion) {
        return with(row, incomplete, newVersion, time, order, place, pair);
    }

    @Override
    public Event withTime(long newTime) {
        return with(row, incomplete, version, newTime, order, place, pair);
    }

    @Override
    public Event withOrder(long newOrder) {
        return with(row, incomplete, version, time, newOrder, place, pair);
    }

    @Override
    public Event withRow(JsonRecord newRow) {
        return with(newRow, Gaps.any(newRow), version, time, order, place, pair);
    }

    @Override
    public Event inTransaction(String id) {
        return new Event(key, row, version, time, snapshot, incomplete, keyChange, id, 1, place, pair, unsure);
    }

    @Override
    public Event asChange() {
        return new Event(
                key, row, version, time, false, incomplete, keyChange, transaction, order, place, pair, unsure);
    }

    @Override
    public boolean isTombstone() {
        return place != null && place.kind() == Place.Kind.TOMBSTONE;
    }

    @Override
    public boolean isRead() {
        return snapshot || (place != null && place.isRead());
    }

    /** Without what only its ordering needed. */
    Event ordered(long newVersion, long newOrder, long newPair) {
        return with(row, incomplete, newVersion, time, newOrder, null, newPair);
    }

    /** Whether it is half of a flattened key change, which a repeat or a later change of the same keys looks like. */
    boolean isPairedByKeys() {
        return keyChange && (int) pair == PAIRED_BY_KEYS;
    }

    long pairId() {
        return pair == 0 ? version : pair;
    }

    private Event with(
            @Nullable JsonRecord newRow,
            boolean gaps,
            long newVersion,
            long newTime,
            long newOrder,
            @Nullable Place newPlace,
            long newPair) {
        return new Event(
                key,
                newRow,
                newVersion,
                newTime,
                snapshot,
                gaps,
                keyChange,
                transaction,
                newOrder,
                newPlace,
                newPair,
                unsure);
    }
}
