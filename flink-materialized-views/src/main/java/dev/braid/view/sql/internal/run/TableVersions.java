package dev.braid.view.sql.internal.run;

import dev.braid.table.ChangelogTable;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.sql.internal.plan.model.SourceClause;

/** Reads a declared table as a temporal join needs it: each change with the time from which it holds. */
final class TableVersions {
    private TableVersions() {}

    static ChangelogTable<SqlRow, SqlRow> of(Sources sources, Relation table, String uid) {
        SourceClause source = table.source();
        boolean debezium = source != null && source.format() == SourceClause.Format.DEBEZIUM;
        if (source == null || (source.path() != null && !debezium && source.timeColumn() < 0)) {
            throw table.at()
                    .refuse("FOR SYSTEM_TIME AS OF needs the time of each row of " + table.name() + "; declare it on a"
                            + " topic, or on a file WITH (TIMESTAMP='column')");
        } else if (!debezium) {
            return ChangelogTable.fromChanges(sources.inputs().changes(table, uid, true))
                    .keepForever()
                    .uid(uid);
        }
        DebeziumSources changes = new DebeziumSources(sources);
        if (source.timeColumn() < 0) {
            return changes.table(table, uid);
        }
        JsonRows json = JsonRows.of(table);
        return changes.read(table, DebeziumSources.debezium(table).time(json::time), uid);
    }
}
