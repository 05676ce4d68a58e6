package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataTypeFamily;
import org.apache.calcite.sql.type.AbstractSqlType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * An array, a map or a struct, as Calcite sees it: one value without parts. Calcite would flatten a row type into its
 * fields, which loses a null struct, and would hold the times in any of them as milliseconds.
 */
@SuppressWarnings("serial") // A plan's types never leave the planner.
final class NestedType extends AbstractSqlType {
    private enum Family implements RelDataTypeFamily {
        ARRAY,
        MAP,
        STRUCT
    }

    private final ColumnType type;

    NestedType(ColumnType type, boolean nullable) {
        super(SqlTypeName.OTHER, nullable, null);
        this.type = type;
        computeDigest();
    }

    ColumnType type() {
        return type;
    }

    @Override
    public RelDataTypeFamily getFamily() {
        return Family.valueOf(type.kind().name());
    }

    @Override
    protected void generateTypeString(StringBuilder text, boolean withDetail) {
        text.append(type);
    }

    @Override
    public boolean deepEquals(@Nullable Object other) {
        return other instanceof NestedType that && isNullable == that.isNullable && type.equals(that.type);
    }

    @Override
    public int deepHashCode() {
        return Objects.hash(type, isNullable);
    }
}
