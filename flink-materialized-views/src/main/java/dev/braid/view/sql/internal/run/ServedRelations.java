package dev.braid.view.sql.internal.run;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.ZStream;
import dev.braid.view.server.Columns;
import dev.braid.view.server.Served;
import dev.braid.view.spi.Fills;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.PlainValues;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives streams and views the form that both a view server and a view's topic take. */
@SuppressWarnings("serial") // javac warns of serializable lambdas that call private methods.
public final class ServedRelations {
    private final Assembly assembly;
    private final Map<List<Object>, Served> served = new HashMap<>();

    public ServedRelations(Assembly assembly) {
        this.assembly = assembly;
    }

    /** The stream, table or view for a server. */
    public Served of(Relation relation) {
        return shaped(relation, relation.stream() ? null : assembly.read(relation, Fills.SERVED, "the served copy"));
    }

    /** Readers of the same rows get the same result. A stream has no {@code rows}. */
    Served shaped(Relation relation, @Nullable ZStream<SqlRow> rows) {
        String name = relation.name();
        return served.computeIfAbsent(List.of(relation.id(), rows == null ? "" : rows.stream()), id -> {
            ColumnType[] types = relation.columns().stream().map(Column::type).toArray(ColumnType[]::new);
            Columns<SqlRow> columns = Columns.of(row -> servedValues(row, types));
            for (Column column : relation.columns()) {
                columns = columns.column(column.name(), column.type().toString());
            }
            if (rows == null) {
                return Served.stream(name, assembly.stream(relation), columns);
            }
            String[] key = relation.key().stream()
                    .map(column -> relation.columns().get(column).name())
                    .toArray(String[]::new);
            return Served.view(name, rows, columns.key(key));
        });
    }

    /** A server takes scalars as they are, and nested values as they are written in JSON. */
    private static List<@Nullable Object> servedValues(SqlRow row, ColumnType[] types) {
        List<@Nullable Object> values = new ArrayList<>(types.length);
        for (int i = 0; i < types.length; i++) {
            values.add(types[i].kind().isNested() ? PlainValues.plain(row.get(i), types[i]) : row.get(i));
        }
        return values;
    }
}
