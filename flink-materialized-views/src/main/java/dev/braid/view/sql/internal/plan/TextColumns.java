package dev.braid.view.sql.internal.plan;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.Column;
import java.util.List;

/**
 * Finds the declarations whose stored state has JSON text in the columns that a schema registry gives as nested. Uids
 * digest a relation's types, so the savepoint's tell which it was written with.
 */
final class TextColumns {
    private TextColumns() {}

    static List<Column> of(List<Column> columns) {
        ColumnType text = ColumnType.of(ColumnType.Kind.VARCHAR);
        return columns.stream()
                .map(column -> column.type().kind().isNested() ? new Column(column.name(), text) : column)
                .toList();
    }
}
