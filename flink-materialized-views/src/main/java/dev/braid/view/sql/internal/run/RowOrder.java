package dev.braid.view.sql.internal.run;

import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.NestedValues;
import dev.braid.view.sql.internal.plan.model.Op;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;

/** Compares rows as an ORDER BY does. */
@SuppressWarnings("serial") // The list is immutable.
public record RowOrder(List<Op.Sort> terms) implements Comparator<SqlRow>, Serializable {
    @Override
    public int compare(SqlRow first, SqlRow second) {
        for (Op.Sort term : terms) {
            Object a = first.get(term.column());
            Object b = second.get(term.column());
            int order;
            if (a == null || b == null) {
                order = Boolean.compare(a != null, b != null) * (term.nullsFirst() ? 1 : -1);
            } else {
                order = term.descending() ? NestedValues.compare(b, a) : NestedValues.compare(a, b);
            }
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
