package dev.braid.connect.cdc.internal;

import java.util.Properties;

/** Refuses, by name, those of Flink CDC's settings under which a table would differ from its database. */
final class RefusedSettings {
    private RefusedSettings() {}

    static void refuseIf(boolean set, String setting, String reason) {
        if (set) {
            throw new IllegalArgumentException("remove " + setting + " from the source's settings: " + reason);
        }
    }

    static void checkCommon(
            Properties debezium, String tableList, boolean initial, boolean skipsBackfill, boolean addsTables) {
        refuseIf(
                !tableList.equals(debezium.getProperty("table.include.list")),
                "tableList(..)",
                "it reads the one table that its DebeziumTable names");
        refuseIf(addsTables, "scanNewlyAddedTableEnabled(true)", "it reads one table");
        refuseIf(!initial, "startupOptions(..)", "a table is whole only with both its snapshot and its log");
        refuseIf(
                !skipsBackfill,
                "skipSnapshotBackfill(false)",
                "the backfill loses changes that are made during the snapshot");
        refuseIf(
                debezium.containsKey("skipped.operations"),
                "the property skipped.operations",
                "the table needs every change");
    }
}
