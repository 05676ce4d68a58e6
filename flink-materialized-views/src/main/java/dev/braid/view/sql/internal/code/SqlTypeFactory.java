package dev.braid.view.sql.internal.code;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.scalar.TypeRules;
import java.lang.reflect.Type;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Calcite's types, with text in UTF-8 and with {@link NestedType}. */
final class SqlTypeFactory extends JavaTypeFactoryImpl {
    SqlTypeFactory(RelDataTypeSystem rules) {
        super(rules);
    }

    @Override
    public Charset getDefaultCharset() {
        return StandardCharsets.UTF_8;
    }

    RelDataType nested(ColumnType type, boolean nullable) {
        return canonize(new NestedType(type, nullable));
    }

    @Override
    public RelDataType createTypeWithNullability(RelDataType type, boolean nullable) {
        return type instanceof NestedType nested
                ? nested(nested.type(), nullable)
                : super.createTypeWithNullability(type, nullable);
    }

    @Override
    public RelDataType enforceTypeWithNullability(RelDataType type, boolean nullable) {
        return type instanceof NestedType nested
                ? nested(nested.type(), nullable)
                : super.enforceTypeWithNullability(type, nullable);
    }

    @Override
    public Type getJavaClass(RelDataType type) {
        return type instanceof NestedType ? Object.class : super.getJavaClass(type);
    }

    @Override
    public @Nullable RelDataType leastRestrictive(List<RelDataType> types, SqlTypeMappingRule rule) {
        ColumnType common = types.stream()
                .filter(SqlTypes::isNested)
                .findFirst()
                .map(SqlTypes::held)
                .orElse(null);
        if (common == null) {
            return super.leastRestrictive(types, rule);
        }
        for (RelDataType type : types) {
            if (!SqlTypeUtil.isNull(type)) {
                common = type instanceof NestedType nested ? TypeRules.common(common, nested.type()) : null;
            }
            if (common == null) {
                return null;
            }
        }
        return nested(common, types.stream().anyMatch(RelDataType::isNullable));
    }
}
