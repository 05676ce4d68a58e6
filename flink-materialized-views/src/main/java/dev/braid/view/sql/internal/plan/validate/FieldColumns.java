package dev.braid.view.sql.internal.plan.validate;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.code.StructOperators;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;

/** Expands each {@code a->*} of a select list, and names each {@code a->b} that has no alias as ksqlDB does. */
final class FieldColumns {
    private static final Pattern NUMBER = Pattern.compile("_\\d+$");

    private FieldColumns() {}

    /**
     * A field gives its name without a last {@code _1} or the like. That gets the first number that neither a column of
     * the sources nor an earlier field has, where none counts as 0.
     *
     * @param types gives the type of an expression
     */
    static SqlNodeList expand(SqlNodeList items, SelectScope scope, Function<SqlNode, RelDataType> types) {
        if (items.stream().allMatch(item -> StructOperators.fieldOf(item) == null)) {
            return items;
        }
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        scope.getChildren().forEach(source -> taken.addAll(source.getRowType().getFieldNames()));
        SqlNodeList columns = new SqlNodeList(items.getParserPosition());
        for (SqlNode item : items) {
            String field = StructOperators.fieldOf(item);
            if (field == null) {
                columns.add(item);
            } else if (field.equals(StructOperators.EVERY_FIELD)) {
                SqlNode struct = ((SqlCall) item).operand(0);
                SqlParserPos at = item.getParserPosition();
                for (ColumnType.Member each : StructOperators.fields(types.apply(struct), at)) {
                    columns.add(SqlValidatorUtil.addAlias(StructOperators.field(struct, each.name(), at), each.name()));
                }
            } else {
                columns.add(SqlValidatorUtil.addAlias(item, free(field, taken)));
            }
        }
        return columns;
    }

    private static String free(String field, Set<String> taken) {
        String stem = NUMBER.matcher(field).replaceFirst("");
        String name = stem.isEmpty() ? field : stem;
        for (int number = 1; !taken.add(name); number++) {
            name = stem + "_" + number;
        }
        return name;
    }
}
