package dev.braid.view.sql.internal.run;

import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import dev.braid.view.step.StepClock;
import java.util.Objects;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Where a script's streams enter the steps. */
@SuppressWarnings("serial") // javac warns of serializable lambdas that call private methods.
final class Entrances {
    private final Sources sources;
    private final StreamOperators streams;
    private final Once<StepClock> laterClocks = new Once<>();
    private final Once<ZStream<SqlRow>> entered = new Once<>();

    Entrances(Sources sources, StreamOperators streams) {
        this.sources = sources;
        this.streams = streams;
    }

    /** The clock of a view's steps. */
    StepClock clock(Relation view) {
        int number = view.derived() == null ? 0 : view.derived().plan().traits().clock();
        String uid = "sql-clock-" + (number + 1);
        return number == 0
                ? sources.clock()
                : laterClocks.get(uid, () -> sources.clock().another(uid));
    }

    /** A stream enters the clock once, before any view's filters, so that its rows have one step in all of them. */
    ZStream<SqlRow> enter(Relation owner, Node node) {
        FlatMapFunction<SqlRow, SqlRow> rowWise = RowWiseOperators.of(node.op());
        if (rowWise != null) {
            return enter(owner, node.input()).flatMap(rowWise, SqlRow.TYPE);
        }
        if (node.op() == Op.Plain.UNION) {
            return node.inputs().stream()
                    .map(input -> enter(owner, input))
                    .reduce(ZStream::union)
                    .orElseThrow();
        }
        DataStream<SqlRow> stream = streams.stream(owner, node);
        return entered.get(
                name("rows", owner, stream),
                () -> ZStream.inserts(
                        streams.relations().plain(owner, clock(owner).stamp(stream))));
    }

    /** The same rows, each followed by its event time and its place in the order of arrival. */
    ZStream<SqlRow> arrive(Relation owner, Node node) {
        if (RowWiseOperators.of(node.op()) != null) {
            return arrive(owner, node.input()).flatMap(RowWiseOperators.ofArrivals(node.op()), SqlRow.TYPE);
        }
        DataStream<SqlRow> stream = streams.stream(owner, node);
        return entered.get(
                name("arrivals", owner, stream),
                () -> ZStream.inserts(clock(owner).stampArrivals(stream, Entrances::arrival, SqlRow.TYPE)));
    }

    /** The watermarks that belong to the rows of {@link #arrive}. */
    DataStream<Long> watermarks(Relation owner, Node node) {
        return RowWiseOperators.of(node.op()) != null
                ? watermarks(owner, node.input())
                : clock(owner).stampWatermarks(streams.stream(owner, node));
    }

    /** The order of reading counts where a row has one, and the clock's own settles ties. */
    private static SqlRow arrival(SqlRow row, long time, long sequence) {
        SqlRow values = ReadOrders.without(row);
        return SqlRows.concat(values, values.size(), SqlRow.of(time, SqlRow.of(ReadOrders.of(row), sequence)), 2);
    }

    private static String name(String form, Relation owner, DataStream<SqlRow> stream) {
        return form + " of " + stream.getId() + " on "
                + Objects.requireNonNull(owner.derived()).plan().traits().clock();
    }
}
