package dev.braid.flinksql.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The tables that the jobs read. No row is late, so the net result of a join does not depend on which input is ahead.
 * Stored savepoints have read a part of these changes, so they must stay as they are.
 */
enum SeededTable {
    ORDERS(", p AS PROCTIME(), WATERMARK FOR t AS t - INTERVAL '5' SECOND"),
    PAYMENTS(", p AS PROCTIME(), WATERMARK FOR t AS t - INTERVAL '5' SECOND"),
    /** Versions and deletes, each with a time of its own. */
    RATES(", PRIMARY KEY (k) NOT ENFORCED, WATERMARK FOR t AS t - INTERVAL '5' SECOND"),
    /** Changelogs without a key, which have duplicates. */
    VISITS(""),
    CLICKS(""),
    /** Upserts, and deletes that have only their key. */
    USERS(", PRIMARY KEY (id) NOT ENFORCED"),
    /** A changelog with a key, in which an update retracts the old row first. */
    DEVICES(", PRIMARY KEY (id) NOT ENFORCED");

    static final int CHANGES = 90;

    private static final long FIRST_TIME = 1_700_000_000_000L;
    private static final int KEYS = 6;

    private final String constraints;

    SeededTable(String constraints) {
        this.constraints = constraints;
    }

    String ddl() {
        return "CREATE TABLE " + name().toLowerCase(Locale.ROOT) + " (id INT, k INT, j INT, t TIMESTAMP(3)"
                + constraints + ")";
    }

    ChangelogMode mode() {
        return switch (this) {
            case ORDERS, PAYMENTS -> ChangelogMode.insertOnly();
            case USERS -> ChangelogMode.upsert();
            default -> ChangelogMode.all();
        };
    }

    RowData change(long position) {
        Random random = new Random(name().hashCode());
        List<Change> changes = new ArrayList<>();
        List<Change> present = new ArrayList<>();
        while (changes.size() <= position) {
            addNext(random, changes, present);
        }
        return changes.get((int) position).row();
    }

    private void addNext(Random random, List<Change> changes, List<Change> present) {
        int number = changes.size();
        Integer k = this != RATES && random.nextInt(6) == 0 ? null : Integer.valueOf(random.nextInt(KEYS));
        long time = FIRST_TIME + 1000L * number;
        boolean deletes = random.nextInt(4) == 0;
        switch (this) {
            case ORDERS, PAYMENTS -> changes.add(new Change(RowKind.INSERT, number, k, time - random.nextInt(4000)));
            case RATES -> changes.add(new Change(deletes ? RowKind.DELETE : RowKind.UPDATE_AFTER, number, k, time));
            case USERS -> {
                int id = random.nextInt(KEYS + 2);
                changes.add(new Change(deletes ? RowKind.DELETE : RowKind.UPDATE_AFTER, id, deletes ? null : k, 0));
            }
            case DEVICES -> {
                var next = new Change(RowKind.INSERT, random.nextInt(12), k, 0);
                Change old = present.stream()
                        .filter(row -> row.id() == next.id())
                        .findAny()
                        .orElse(null);
                if (old != null) {
                    present.remove(old);
                    changes.add(old.as(deletes ? RowKind.DELETE : RowKind.UPDATE_BEFORE));
                }
                if (old == null || !deletes) {
                    present.add(next);
                    changes.add(old == null ? next : next.as(RowKind.UPDATE_AFTER));
                }
            }
            default -> {
                if (!present.isEmpty() && random.nextInt(5) < 2) {
                    changes.add(present.remove(random.nextInt(present.size())).as(RowKind.DELETE));
                } else {
                    var next = new Change(RowKind.INSERT, random.nextInt(2), k, 0);
                    present.add(next);
                    changes.add(next);
                }
            }
        }
    }

    private record Change(RowKind kind, int id, @Nullable Integer k, long time) {
        Change as(RowKind other) {
            return new Change(other, id, k, time);
        }

        /** The column j is another key of the same type. */
        RowData row() {
            return GenericRowData.ofKind(
                    kind, id, k, k == null ? null : (k + 1) % KEYS, TimestampData.fromEpochMillis(time));
        }
    }
}
