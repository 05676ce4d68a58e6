package dev.braid.view.sql.internal.plan.model;

import dev.braid.connect.JsonRecord;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.PlainValues;
import dev.braid.view.sql.internal.parse.Position;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code INSERT INTO … VALUES}.
 *
 * @param time its ROWTIME, or null if it takes the time of writing
 */
public record InsertedRow(Position at, SqlRow row, @Nullable Long time) {

    /** Says what it holds, and not where it stands. Columns that are null are left out, so that one can be added. */
    public String identity(Relation target) {
        Map<String, @Nullable Object> fields = new TreeMap<>();
        for (int i = 0; i < row.size(); i++) {
            Column column = target.columns().get(i);
            if (row.get(i) != null) {
                fields.put(column.name().toLowerCase(Locale.ROOT), PlainValues.plain(row.get(i), column.type()));
            }
        }
        return JsonRecord.of(fields) + (time == null ? "" : " at " + time);
    }
}
