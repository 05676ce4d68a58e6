package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import java.math.RoundingMode;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Braid's rules for the types of results, and the way between its types and Calcite's. */
public final class SqlTypes extends RelDataTypeSystemImpl {
    /** The digits that a quotient or an average has after those of its operands. */
    private static final int QUOTIENT_DIGITS = 10;

    private static final int MILLISECOND_DIGITS = 3;

    private static final SqlTypeFactory TYPES = new SqlTypeFactory(new SqlTypes());

    public static final JavaTypeFactory FACTORY = TYPES;

    private SqlTypes() {}

    /** Every column may hold null. */
    public static RelDataType toCalcite(ColumnType type) {
        RelDataType plain = switch (type.kind()) {
            case DECIMAL -> FACTORY.createSqlType(SqlTypeName.DECIMAL, type.precision(), type.scale());
            case BYTES -> FACTORY.createSqlType(SqlTypeName.VARBINARY);
            case ARRAY, MAP, STRUCT -> TYPES.nested(type, true);
            default -> FACTORY.createSqlType(SqlTypeName.valueOf(type.kind().name()));
        };
        return FACTORY.createTypeWithNullability(plain, true);
    }

    /** Null for a type that no column can have. */
    public static @Nullable ColumnType find(RelDataType type) {
        return switch (type.getSqlTypeName()) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, REAL, DOUBLE, DATE, TIME, TIMESTAMP ->
                ColumnType.of(Kind.valueOf(type.getSqlTypeName().name()));
            case FLOAT -> ColumnType.of(Kind.DOUBLE);
            case DECIMAL -> new ColumnType(Kind.DECIMAL, type.getPrecision(), type.getScale());
            case CHAR, VARCHAR, NULL -> ColumnType.of(Kind.VARCHAR);
            case BINARY, VARBINARY -> ColumnType.of(Kind.BYTES);
            default -> type instanceof NestedType nested ? nested.type() : null;
        };
    }

    public static boolean isNested(RelDataType type) {
        return type instanceof NestedType;
    }

    /** As a script would spell it. */
    static String describe(RelDataType type) {
        return String.valueOf(SqlTypeUtil.isNull(type) || find(type) == null ? type : find(type));
    }

    /** How a value is held between operators, where an interval is its count of months or milliseconds. */
    public static ColumnType held(RelDataType type) {
        if (SqlTypeUtil.isInterval(type)) {
            return ColumnType.of(type.getSqlTypeName().isYearMonth() ? Kind.INTEGER : Kind.BIGINT);
        }
        ColumnType found = find(type);
        if (found == null) {
            throw new Unsupported("values of type " + type + " are not supported");
        }
        return found;
    }

    @Override
    public int getMaxPrecision(SqlTypeName name) {
        return name == SqlTypeName.DECIMAL ? ColumnType.MAX_PRECISION : super.getMaxPrecision(name);
    }

    @Override
    public int getMaxScale(SqlTypeName name) {
        return name == SqlTypeName.DECIMAL ? ColumnType.MAX_SCALE : super.getMaxScale(name);
    }

    @Override
    public int getDefaultPrecision(SqlTypeName name) {
        return switch (name) {
            case TIME, TIMESTAMP -> MILLISECOND_DIGITS;
            case DECIMAL -> ColumnType.MAX_PRECISION - ColumnType.MAX_SCALE;
            default -> super.getDefaultPrecision(name);
        };
    }

    @Override
    public RoundingMode roundingMode() {
        return RoundingMode.HALF_UP;
    }

    @Override
    public boolean shouldConvertRaggedUnionTypesToVarying() {
        return true;
    }

    @Override
    public RelDataType deriveSumType(RelDataTypeFactory factory, RelDataType argument) {
        return aggregate(factory, argument, SqlTypeName.BIGINT, 0);
    }

    @Override
    public RelDataType deriveAvgAggType(RelDataTypeFactory factory, RelDataType argument) {
        return aggregate(factory, argument, SqlTypeName.DOUBLE, QUOTIENT_DIGITS);
    }

    private static RelDataType aggregate(
            RelDataTypeFactory factory, RelDataType argument, SqlTypeName ofIntegers, int moreDigits) {
        RelDataType type = SqlTypeUtil.isDecimal(argument)
                ? decimal(factory, ColumnType.MAX_PRECISION, argument.getScale() + moreDigits)
                : factory.createSqlType(SqlTypeUtil.isIntType(argument) ? ofIntegers : SqlTypeName.DOUBLE);
        return factory.createTypeWithNullability(type, argument.isNullable());
    }

    @Override
    public @Nullable RelDataType deriveDecimalMultiplyType(RelDataTypeFactory factory, RelDataType a, RelDataType b) {
        return areDecimal(a, b)
                ? decimal(factory, a.getPrecision() + b.getPrecision(), a.getScale() + b.getScale())
                : null;
    }

    @Override
    public @Nullable RelDataType deriveDecimalDivideType(RelDataTypeFactory factory, RelDataType a, RelDataType b) {
        if (!areDecimal(a, b)) {
            return null;
        }
        int scale = Math.max(a.getScale(), b.getScale()) + QUOTIENT_DIGITS;
        return decimal(factory, a.getPrecision() - a.getScale() + b.getScale() + scale, scale);
    }

    private static boolean areDecimal(RelDataType a, RelDataType b) {
        return SqlTypeUtil.isExactNumeric(a)
                && SqlTypeUtil.isExactNumeric(b)
                && (SqlTypeUtil.isDecimal(a) || SqlTypeUtil.isDecimal(b));
    }

    private static RelDataType decimal(RelDataTypeFactory factory, int precision, int scale) {
        return factory.createSqlType(
                SqlTypeName.DECIMAL,
                Math.min(precision, ColumnType.MAX_PRECISION),
                Math.min(scale, ColumnType.MAX_SCALE));
    }
}
