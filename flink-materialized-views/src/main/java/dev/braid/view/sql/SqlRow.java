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
 * An immutable row of a script's stream, table or view, with one value for each column. Two rows are equal if their
 * values are, and bytes are compared by their content.
 *
 * <p>A value is null, or of the class for its column's type:
 *
 * <ul>
 * <li>{@code BOOLEAN} is a {@code Boolean}, {@code VARCHAR} a {@code String}, and {@code BYTES} a {@code byte[]}.
 * <li>{@code TINYINT} is a {@code Byte}, {@code SMALLINT} a {@code Short}, {@code INT} an {@code Integer}, and {@code
 * BIGINT} a {@code Long}.
 * <li>{@code REAL} is a {@code Float}, {@code DOUBLE} a {@code Double}, and {@code DECIMAL} a {@code BigDecimal} with
 * the column's scale.
 * <li>{@code DATE} is a {@code LocalDate}, {@code TIME} a {@code LocalTime}, and {@code TIMESTAMP} an {@code Instant}.
 * <li>{@code ARRAY} is a {@code List} of such values, {@code MAP} a {@code Map} of them, and {@code STRUCT} a {@code
 * SqlRow} of its fields in order.
 * </ul>
 */
@TypeInfo(SqlRowType.Factory.class)
public final class SqlRow {
    /** Flink's type information for rows. Flink infers it wherever this class appears, so few calls need it. */
    public static final TypeInformation<SqlRow> TYPE = new SqlRowType();

    private final @Nullable Object[] values;
    private int hash;

    private SqlRow(@Nullable Object[] values) {
        this.values = values;
    }

    /**
     * Makes a row of values. The row keeps the array and does not copy it, so do not change the array afterwards. The
     * values are not checked here, and one of a class that no column has fails when the row is serialized.
     *
     * @param values one for each column in order, each null or of the class for that column's type
     * @return the row
     */
    public static SqlRow of(@Nullable Object... values) {
        return new SqlRow(values);
    }

    /** {@return the number of values in the row} */
    public int size() {
        return values.length;
    }

    /**
     * Returns the value of one column.
     *
     * @param column the column's place, counted from 0
     * @return the value, or null for SQL's {@code NULL}
     * @throws ArrayIndexOutOfBoundsException if the row has no such column
     */
    public @Nullable Object get(int column) {
        return values[column];
    }

    /** {@return all values in the order of their columns, as an unmodifiable list that may hold nulls} */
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
