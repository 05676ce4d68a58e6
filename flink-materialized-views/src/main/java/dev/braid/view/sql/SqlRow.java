package dev.braid.view.sql;

import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.SqlRowType;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * An immutable row of a stream, table or view. A value is null, or a Boolean, Byte, Short, Integer, Long, Float,
 * Double, BigDecimal, String, byte[], LocalDate, LocalTime or Instant, as the type of its column says. An
 * {@code ARRAY} is a {@code List} of such values, a {@code MAP} is a {@code Map} of them, and a {@code STRUCT} is a row
 * of its fields in order.
 */
@TypeInfo(SqlRowType.Factory.class)
public final class SqlRow {
    /** The Flink type. It is inferred wherever this class appears. */
    public static final TypeInformation<SqlRow> TYPE = new SqlRowType();

    private final @Nullable Object[] values;
    private int hash;

    private SqlRow(@Nullable Object[] values) {
        this.values = values;
    }

    /** The row keeps the array, which must not be changed afterwards. */
    public static SqlRow of(@Nullable Object... values) {
        return new SqlRow(values);
    }

    public int size() {
        return values.length;
    }

    /** Columns are counted from 0. */
    public @Nullable Object get(int column) {
        return values[column];
    }

    public List<@Nullable Object> values() {
        return Collections.unmodifiableList(Arrays.asList(values));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SqlRow that && NestedValues.equal(values, that.values);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            hash = NestedValues.hash(values);
        }
        return hash;
    }

    @Override
    public String toString() {
        return Arrays.deepToString(values);
    }
}
