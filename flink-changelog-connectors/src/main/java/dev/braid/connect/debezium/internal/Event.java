package dev.braid.connect.debezium.internal;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.debezium.spi.ChangeEvent;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link ChangeEvent}. Checkpoints hold this class by name: never move or rename it. */
public record Event(
        @Nullable JsonRecord key,
        @Nullable JsonRecord row,
        long version,
        long time,
        boolean snapshot,
        boolean incomplete,
        boolean keyChange,
        @Nullable String transaction,
        long order)
        implements ChangeEvent {
    @Override
    public ChangeEvent withVersion(long newVersion) {
        return new Event(key, row, newVersion, time, snapshot, incomplete, keyChange, transaction, order);
    }

    @Override
    public ChangeEvent withTime(long newTime) {
        return new Event(key, row, version, newTime, snapshot, incomplete, keyChange, transaction, order);
    }

    @Override
    public ChangeEvent withOrder(long newOrder) {
        return new Event(key, row, version, time, snapshot, incomplete, keyChange, transaction, newOrder);
    }

    @Override
    public ChangeEvent withRow(JsonRecord newRow) {
        return new Event(key, newRow, version, time, snapshot, Gaps.any(newRow), keyChange, transaction, order);
    }
}
