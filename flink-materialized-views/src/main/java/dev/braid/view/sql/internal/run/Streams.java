package dev.braid.view.sql.internal.run;

import dev.braid.common.JobStoppedException;
import dev.braid.common.OperatorIds;
import dev.braid.connect.InputException;
import dev.braid.engine.operator.Unions;
import dev.braid.table.InOrder;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.plan.Insertion;
import dev.braid.view.sql.internal.plan.Script;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Adds a script's streams to a job, each once, with the hidden columns that queries read. */
@SuppressWarnings("serial") // javac warns of serializable lambdas that call private methods.
final class Streams {
    private static final int POSITION_COLUMNS = 2;

    private final Script script;
    private final Sources sources;
    private final StreamOperators operators;
    private final Once<DataStream<SqlRow>> whole = new Once<>();
    private final Once<DataStream<SqlRow>> shown = new Once<>();

    Streams(Script script, Sources sources, StreamOperators operators) {
        this.script = script;
        this.sources = sources;
        this.operators = operators;
    }

    /** The rows that a plan's scan reads. Scans that read the same rows get the same stream. */
    DataStream<SqlRow> scan(Node scan) {
        Relation relation = script.get(((Op.Scan) scan.op()).name());
        int further = ((Op.Scan) scan.op()).version().endsWith(Relation.WITH_POSITIONS) ? POSITION_COLUMNS : 0;
        // A stored plan may read fewer columns than the stream has by now.
        int width = scan.width() - further - (relation.timed() ? 1 : 0);
        return further == 0 && width == relation.columns().size() ? stream(relation) : show(relation, width, further);
    }

    /** A stream on event time. If it has times, ROWTIME follows its columns. */
    DataStream<SqlRow> stream(Relation relation) {
        return relation.timed() || !relation.unselectedKey().isEmpty()
                ? show(relation, relation.columns().size(), 0)
                : whole(relation);
    }

    /** Rows of a stream that this relation is or reads, as values alone, whose bytes are equal if they are. */
    DataStream<SqlRow> plain(Relation reader, DataStream<SqlRow> rows) {
        return script.withUpstream(reader).noneMatch(script::needsReadOrder)
                ? rows
                : OperatorIds.stateless(rows.map(ReadOrders::without, SqlRow.TYPE))
                        .name("without the order of reading")
                        .setParallelism(rows.getParallelism());
    }

    /** Rows that start with a created stream's {@linkplain Relation#writtenColumns written columns}. */
    DataStream<SqlRow> written(Relation relation) {
        return relation.timed() ? show(relation, relation.writtenColumns().size(), 0) : whole(relation);
    }

    /** The rows of an INSERT, with the written columns of its target. */
    DataStream<SqlRow> inserted(Insertion insertion) {
        return InOrder.flatMap(
                whole(insertion.query()),
                insertion.query().uid("inserted"),
                SqlRow.TYPE,
                new Fitted(insertion.target().name(), insertion.target().writtenColumns(), insertion.places()));
    }

    private DataStream<SqlRow> show(Relation relation, int width, int further) {
        return shown.get(relation.id() + " " + width + " " + further, () -> {
            DataStream<SqlRow> rows = whole(relation);
            return OperatorIds.stateless(rows.process(
                            new Shown(
                                    width, relation.timed(), relation.columns().size(), further),
                            SqlRow.TYPE))
                    .name(relation.id() + "-rowtime")
                    .setParallelism(rows.getParallelism());
        });
    }

    /** After its columns come a created stream's unselected key, or the partition and offset of a topic's record. */
    private DataStream<SqlRow> whole(Relation relation) {
        return whole.get(relation.id(), () -> {
            if (relation.derived() == null) {
                DataStream<SqlRow> read = sources.stream(relation);
                return script.needsReadOrder(relation) ? ReadOrders.add(read, relation.uid("order")) : read;
            }
            DataStream<SqlRow> rows = withInserted(
                    relation, operators.stream(relation, relation.derived().plan()));
            return relation.with().has("TIMESTAMP") ? Restamped.apply(script, relation, rows) : rows;
        });
    }

    @SuppressWarnings("unchecked") // The varargs of union.
    private DataStream<SqlRow> withInserted(Relation target, DataStream<SqlRow> own) {
        List<Insertion> insertions = script.insertionsInto(target);
        DataStream<SqlRow> all = insertions.stream().map(this::inserted).reduce(own, (some, more) -> some.union(more));
        return insertions.isEmpty() ? own : Unions.keepingTime(all, target.uid("inserts"));
    }

    /** Cuts a row to its first columns, and adds ROWTIME if it has one, and then some that follow all its columns. */
    private static final class Shown extends ProcessFunction<SqlRow, SqlRow> {
        private static final long serialVersionUID = 1L;

        private final int width;
        private final boolean timed;
        private final int columns;
        private final int further;

        Shown(int width, boolean timed, int columns, int further) {
            this.columns = columns;
            this.width = width;
            this.timed = timed;
            this.further = further;
        }

        @Override
        public void processElement(SqlRow row, Context context, Collector<SqlRow> out) {
            @Nullable Object[] values = new Object[width + (timed ? 1 : 0) + further];
            for (int i = 0; i < width; i++) {
                values[i] = row.get(i);
            }
            if (timed) {
                values[width] = context.timestamp();
            }
            for (int i = 0; i < further; i++) {
                values[width + 1 + i] = row.get(columns + i);
            }
            out.collect(ReadOrders.with(SqlRow.of(values), ReadOrders.of(row)));
        }
    }

    @SuppressWarnings("serial") // The lists are immutable.
    private record Fitted(String target, List<Column> columns, List<Integer> places)
            implements FlatMapFunction<SqlRow, SqlRow> {
        @Override
        public void flatMap(SqlRow row, Collector<SqlRow> out) {
            @Nullable Object[] values = new Object[places.size()];
            try {
                for (int i = 0; i < values.length; i++) {
                    Column column = columns.get(i);
                    Object value = places.get(i) < 0 ? null : row.get(places.get(i));
                    values[i] = value instanceof Number ? Values.cast(value, column.type()) : value;
                    column.check(values[i]);
                }
            } catch (InputException e) {
                throw new JobStoppedException(
                        "the row " + JobStoppedException.quote(row) + " cannot be inserted into " + target + ": "
                                + e.getMessage() + ". Leave it out with WHERE, or change the query",
                        e);
            }
            out.collect(ReadOrders.with(SqlRow.of(values), ReadOrders.of(row)));
        }
    }
}
