package dev.braid.view.sql.internal.plan;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.code.SqlTypes;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.util.Util;

/** Small questions about Calcite's relational operators. */
final class Rels {
    private Rels() {}

    static int width(RelNode rel) {
        return rel.getRowType().getFieldCount();
    }

    static ColumnType type(RelNode rel, int column) {
        return SqlTypes.held(rel.getRowType().getFieldList().get(column).getType());
    }

    /** The stream, table or view that a scan reads. */
    static Relation scanned(TableScan scan, Catalog catalog) {
        return catalog.get(Util.last(scan.getTable().getQualifiedName()));
    }
}
