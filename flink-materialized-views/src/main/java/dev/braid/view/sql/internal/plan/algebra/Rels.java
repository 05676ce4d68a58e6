package dev.braid.view.sql.internal.plan.algebra;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.ScriptCatalog;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.util.Util;

/** Small questions about Calcite's relational operators. */
public final class Rels {
    private Rels() {}

    public static int width(RelNode rel) {
        return rel.getRowType().getFieldCount();
    }

    public static ColumnType type(RelNode rel, int column) {
        return SqlTypes.held(rel.getRowType().getFieldList().get(column).getType());
    }

    /** The stream, table or view that a scan reads. */
    public static Relation scanned(TableScan scan, ScriptCatalog catalog) {
        return catalog.get(Util.last(scan.getTable().getQualifiedName()));
    }
}
