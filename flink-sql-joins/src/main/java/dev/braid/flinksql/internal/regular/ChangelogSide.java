package dev.braid.flinksql.internal.regular;

import java.io.Serializable;
import java.util.Objects;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.operators.join.stream.utils.JoinInputSideSpec;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * What Flink's planner knows of one input of a regular join.
 *
 * @param ttl for how many milliseconds by the clock a row lives after it was last written, or zero for ever
 */
public record ChangelogSide(JoinInputSideSpec spec, long ttl) implements Serializable {
    /** What tells a row from the others of its join key. */
    enum Identity {
        /** Nothing, as a join key has at most one row. */
        JOIN_KEY,
        UNIQUE_KEY,
        /** All its fields, and it may be there more than once. */
        WHOLE_ROW
    }

    Identity identity() {
        if (!spec.hasUniqueKey()) {
            return Identity.WHOLE_ROW;
        }
        return spec.joinKeyContainsUniqueKey() ? Identity.JOIN_KEY : Identity.UNIQUE_KEY;
    }

    BinaryRowData uniqueKeyOf(RowData row) throws Exception {
        return (BinaryRowData)
                Objects.requireNonNull(spec.getUniqueKeySelector()).getKey(row);
    }

    InternalTypeInfo<RowData> uniqueKeyType() {
        return Objects.requireNonNull(spec.getUniqueKeyType());
    }

    /** Savepoints hold this text, so its wording is fixed. */
    String describe() {
        return switch (identity()) {
            case JOIN_KEY -> "unique by the join key";
            case WHOLE_ROW -> "not unique";
            case UNIQUE_KEY ->
                "unique by "
                        + uniqueKeyType().toRowType().getChildren().stream()
                                .map(field -> field.getTypeRoot().name())
                                .toList();
        };
    }
}
