package dev.braid.view.sql.internal.plan.model;

import dev.braid.connect.spi.ColumnType;
import dev.braid.join.JoinType;
import dev.braid.view.Windows;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.code.ComputeErrors;
import dev.braid.view.sql.internal.code.Program;
import dev.braid.view.sql.internal.parse.Query;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** What one node of a plan does. Its {@code toString} goes into the node's id, so it must say all that matters. */
public sealed interface Op {
    /** The rows of a stream, table or view. {@code version} changes with its columns, key or query. */
    record Scan(String name, String version) implements Op {}

    record Constant(List<SqlRow> rows) implements Op {

        /** As stored, which tells 1 from '1' and NULL from 'null'. */
        @Override
        public String toString() {
            DataOutputSerializer bytes = new DataOutputSerializer(64);
            TypeSerializer<SqlRow> serializer = SqlRow.TYPE.createSerializer(new SerializerConfigImpl());
            try {
                for (SqlRow row : rows) {
                    serializer.serialize(row, bytes);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return "Constant[" + HexFormat.of().formatHex(bytes.getCopyOfBuffer()) + "]";
        }
    }

    record Compute(Program program) implements Op {}

    /** A row for each place in the longest of the last {@code arrays} columns, with their elements in their stead. */
    record Explode(int arrays) implements Op {}

    /** What takes no arguments. */
    enum Plain implements Op {
        UNION,
        NEGATE,
        DISTINCT,
        /** Drops the rows whose total weight is negative. */
        POSITIVE,
        CONSOLIDATE,
        /** Its input runs on event time, and enters the steps here. */
        ENTER,
        /** As {@link #ENTER}, and each row is followed by its event time and its place in the order of arrival. */
        ARRIVE
    }

    /** One side's key. A null in a part matches nothing, unless {@code nullMatches} says so for that part. */
    @SuppressWarnings("serial") // The list is immutable.
    record Key(Program parts, List<Boolean> nullMatches) implements Serializable {}

    /** {@code rest} tests the left row followed by the right. */
    record Join(
            JoinType type, Key left, Key right, @Nullable Program rest) implements Op {}

    /** A join of two streams on event time. */
    record Interval(Join join, long before, long after, long grace) implements Op {}

    /** A join of a stream to a table by its primary key. {@code row} makes the right side of the table's row. */
    record Lookup(boolean outer, Program key, Scan table, Program row, Program rest) implements Op {}

    /** The same join to the row that the table had at each event's time. */
    record Temporal(Lookup lookup) implements Op {
        public Scan table() {
            return lookup.table;
        }
    }

    enum Function {
        COUNT,
        SUM,
        AVG,
        MIN,
        MAX,
        EARLIEST_BY_OFFSET,
        LATEST_BY_OFFSET,
        COLLECT_LIST,
        COLLECT_SET,
        TOPK,
        TOPKDISTINCT,
        HISTOGRAM,
        VAR_POP,
        VAR_SAMP,
        STDDEV_POP,
        STDDEV_SAMP,
        STDDEV_SAMPLE,
        COVAR_POP,
        COVAR_SAMP,
        CORR,
        CORRELATION,
        WINDOWSTART,
        WINDOWEND;

        public boolean needsArrival() {
            return this == EARLIEST_BY_OFFSET || this == LATEST_BY_OFFSET;
        }

        /** Whether its result holds every value, or every distinct one. */
        public boolean collects() {
            return this == COLLECT_LIST || this == COLLECT_SET || this == HISTOGRAM;
        }

        public boolean isWindowBound() {
            return this == WINDOWSTART || this == WINDOWEND;
        }
    }

    /**
     * The constant arguments of an aggregate.
     *
     * @param count how many values its array is to have, or zero if it states none
     */
    record Options(int count, boolean keepsNulls) implements Serializable {
        public static final Options NONE = new Options(0, false);
    }

    /** Over the rows in which no argument is null, and the {@code filter} column, unless it is -1, is true. */
    @SuppressWarnings("serial") // The list is immutable.
    record Call(
            Function function,
            boolean distinct,
            List<Integer> arguments,
            int filter,
            ColumnType input,
            ColumnType type,
            Options options)
            implements Serializable {
        /** Whether its result depends on the order of its rows, if they are a stream's. */
        public boolean followsOrder() {
            return function.needsArrival() || function == Function.COLLECT_LIST || function == Function.COLLECT_SET;
        }

        @Override
        public String toString() {
            return "Call[function=" + function + ", distinct=" + distinct + ", arguments=" + arguments + ", filter="
                    + filter + ", input=" + input + ", type=" + type
                    + (options.equals(Options.NONE) ? "" : ", " + options) + "]";
        }
    }

    record Aggregate(List<Integer> groups, List<Call> calls, ComputeErrors errors) implements Op {
        /** Without {@code errors}, which may change across a restore. */
        @Override
        public String toString() {
            return "Aggregate[groups=" + groups + ", calls=" + calls + "]";
        }
    }

    /** An aggregate for each window of the rows that {@linkplain Plain#ARRIVE arrive}. */
    record Window(Aggregate aggregate, Query.Window clause, Windows windows, List<Column> input) implements Op {
        /** Without the grace and the retention, which may change across a restore. */
        @Override
        public String toString() {
            return "Window[" + aggregate + ", size=" + clause.size() + ", advance=" + clause.advance() + ", final="
                    + clause.emitsFinal() + "]";
        }
    }

    record Sort(int column, boolean descending, boolean nullsFirst) implements Serializable {}

    /** The first rows of each group. If {@code numbered}, each is followed by its rank. */
    record Top(List<Integer> groups, List<Sort> order, long limit, boolean numbered) implements Op {}
}
