package dev.braid.flinksql.internal.regular;

import java.io.Serializable;
import java.util.Objects;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * What Flink's planner knows of one input of a regular join.
 *
 * @param uniqueKey null if the input has none
 * @param ttl for how many milliseconds by the clock a row lives after it was last written, or zero for ever
 */
public record ChangelogSide(@Nullable UniqueKey uniqueKey, long ttl) implements Serializable {
    /**
     * Columns that no two rows of the input share.
     *
     * @param isInJoinKey whether they are all among the columns of the join key
     */
    public record UniqueKey(KeySelector<RowData, RowData> selector, InternalTypeInfo<RowData> type, boolean isInJoinKey)
            implements Serializable {}

    /** What tells a row from the others of its join key. */
    enum Identity {
        /** Nothing, as a join key has at most one row. */
        JOIN_KEY,
        UNIQUE_KEY,
        /** All its fields, and it may be there more than once. */
        WHOLE_ROW
    }

    Identity identity() {
        if (uniqueKey == null) {
            return Identity.WHOLE_ROW;
        }
        return uniqueKey.isInJoinKey() ? Identity.JOIN_KEY : Identity.UNIQUE_KEY;
    }

    BinaryRowData uniqueKeyOf(RowData row) throws Exception {
        return (BinaryRowData) Objects.requireNonNull(uniqueKey).selector().getKey(row);
    }

    /** Savepoints hold this text, so its wording is fixed. */
    String describe() {
        return switch (identity()) {
            case JOIN_KEY -> "unique by the join key";
            case WHOLE_ROW -> "not unique";
            case UNIQUE_KEY ->
                "unique by "
                        + Objects.requireNonNull(uniqueKey).type().toRowType().getChildren().stream()
                                .map(field -> field.getTypeRoot().name())
                                .toList();
        };
    }
}
