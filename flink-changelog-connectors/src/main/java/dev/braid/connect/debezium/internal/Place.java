package dev.braid.connect.debezium.internal;

import dev.braid.common.Times;

/**
 * Where a record stands in its database's history, by three measures: the log, the database's clock and the
 * connector's clock. None is enough alone. Positions go back after a failover, MySQL dates a change by the start of its
 * statement, and a redelivered record is sent anew. Checkpoints hold this class by name: never move or rename it.
 *
 * @param table a hash of the table's name, since one topic may carry several shards
 * @param server a hash of the log's name. Positions in different logs cannot be compared
 * @param commit where its transaction stands, or {@link #UNKNOWN}. For PostgreSQL it is the commit before its own
 * @param offset where the change itself stands
 * @param time the database's, in microseconds, or {@link #UNKNOWN}
 * @param sent when the connector made the record, in microseconds, or {@link #UNKNOWN}
 */
public record Place(
        Kind kind,
        Log log,
        int table,
        int server,
        long commit,
        long commitPart,
        long offset,
        long offsetPart,
        long time,
        long sent) {
    public static final long UNKNOWN = Times.START;

    private static final long MINUTE_MICROS = 60_000_000;

    /** What a record tells. The names are stored. */
    public enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        TRUNCATE,
        /** A delete of which only the key is known. */
        TOMBSTONE,
        /** A row that was read from the table, and says nothing of the others, as in an incremental snapshot. */
        READ,
        SNAPSHOT_FIRST,
        SNAPSHOT,
        SNAPSHOT_LAST
    }

    /** How positions are compared. The names are stored. */
    public enum Log {
        NONE,
        POSTGRES,
        BINLOG,
        SQL_SERVER,
        ORACLE,
        MONGO
    }

    /** Whether the row was read from the table, and not from the log. */
    public boolean isRead() {
        return kind == Kind.READ || isSnapshot();
    }

    /** Whether it is a row of a snapshot of the whole table. */
    boolean isSnapshot() {
        return kind == Kind.SNAPSHOT_FIRST || kind == Kind.SNAPSHOT || kind == Kind.SNAPSHOT_LAST;
    }

    /** Whether no other change of the same key can have this position. */
    boolean isExact() {
        return log == Log.POSTGRES || log == Log.BINLOG || log == Log.SQL_SERVER;
    }

    /**
     * Whether this change, which arrived after {@code last} of the same key, was made before it. In doubt it was not:
     * a repeat that is applied is put right by those that follow it, while a change that is dropped is lost.
     */
    boolean repeatsBefore(Place last) {
        if (time == UNKNOWN || last.time == UNKNOWN || time > last.time) {
            return false;
        }
        if (log == Log.POSTGRES && last.log == log && time < last.time && compare(commit, last.commit) < 0) {
            return true;
        }
        return byLog(last) < 0 && !mayHaveWaitedFor(last);
    }

    /** An insert that waits for another transaction's delete is logged before it, and commits after it. */
    private boolean mayHaveWaitedFor(Place last) {
        if (kind != Kind.INSERT || last.kind != Kind.DELETE) {
            return false;
        }
        boolean commitUnknown = commit == UNKNOWN || last.commit == UNKNOWN;
        return log == Log.POSTGRES
                ? time == last.time && (commitUnknown || commit > last.commit)
                : log == Log.ORACLE && commitUnknown;
    }

    /** Whether this row, which was read from the table, is a copy of a record that was sent before {@code last}. */
    boolean wasReadBefore(Place last) {
        int bySending = bySending(last);
        if (bySending != 0) {
            return bySending < 0 && byTime(last) <= 0;
        }
        return isSnapshot() && byTime(last) < 0 && byLog(last) <= 0;
    }

    boolean isSameChange(Place other) {
        return kind == other.kind && table == other.table && time == other.time && hasPositionOf(other);
    }

    /** A truncate locks its table, so the log and the clock agree on it unless one of them has gone wrong. */
    boolean precedesTruncate(Place truncate) {
        int byLog = byLog(truncate);
        int byTime = byTime(truncate);
        int bySending = bySending(truncate);
        if (!isRead() && byLog != 0 && byTime != -byLog) {
            return byLog < 0;
        }
        return bySending != 0 ? bySending < 0 : byTime != 0 ? byTime < 0 : byLog <= 0;
    }

    /** Whether this change was sent before the snapshot of that row. A connector sends none during a snapshot. */
    boolean precedesSnapshot(Place row) {
        int bySending = bySending(row);
        if (bySending != 0) {
            return bySending < 0 && (byTime(row) <= 0 || byLog(row) < 0);
        }
        return byTime(row) < 0 && (byLog(row) < 0 || isLongBefore(row));
    }

    /** Negative if this row of a snapshot was sent before that one, and zero if that cannot be told. */
    int amongSnapshots(Place row) {
        int bySending = bySending(row);
        return bySending != 0 ? bySending : byTime(row) != 0 ? byTime(row) : byLog(row);
    }

    /** All rows of one snapshot have the position at which it was taken. */
    boolean hasPositionOf(Place other) {
        return log != Log.NONE
                && log == other.log
                && server == other.server
                && offset == other.offset
                && offsetPart == other.offsetPart
                && (log == Log.POSTGRES || (commit == other.commit && commitPart == other.commitPart));
    }

    boolean isLongBefore(Place other) {
        return byTime(other) < 0 && Times.plus(time, MINUTE_MICROS) < other.time;
    }

    int bySending(Place other) {
        return compare(sent, other.sent);
    }

    private int byTime(Place other) {
        return compare(time, other.time);
    }

    /** Zero if the positions are equal or cannot be compared. */
    int byLog(Place other) {
        if (log == Log.NONE || log != other.log || server != other.server) {
            return 0;
        }
        if (log != Log.POSTGRES && commit != UNKNOWN && other.commit != UNKNOWN) {
            if (commit != other.commit || commitPart != other.commitPart) {
                return commit != other.commit ? compare(commit, other.commit) : compare(commitPart, other.commitPart);
            }
            // A transaction lies in one file, so these are the binlogs of two servers.
            if (log == Log.BINLOG && offset >>> Integer.SIZE != other.offset >>> Integer.SIZE) {
                return 0;
            }
        }
        return offset != other.offset ? compare(offset, other.offset) : compare(offsetPart, other.offsetPart);
    }

    private static int compare(long one, long other) {
        return one == UNKNOWN || other == UNKNOWN ? 0 : Long.compare(one, other);
    }
}
