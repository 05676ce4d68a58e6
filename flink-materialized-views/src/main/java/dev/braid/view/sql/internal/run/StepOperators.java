package dev.braid.view.sql.internal.run;

import dev.braid.connect.JsonRecord;
import dev.braid.connect.LateReports;
import dev.braid.view.ZStream;
import dev.braid.view.ZWindows;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.PlainValues;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.jspecify.annotations.Nullable;

/** Adds to a job one operator of a plan that runs in steps. */
@SuppressWarnings("serial") // javac warns of serializable lambdas that call private methods.
final class StepOperators {
    private final Sources sources;
    private final Entrances entrances;

    StepOperators(Sources sources, StreamOperators streams) {
        this.sources = sources;
        this.entrances = streams.entrances();
    }

    /**
     * Adds a node that is neither a scan nor a constant.
     *
     * @param inputs adds one of its inputs; it is not asked for those that are streams
     */
    ZStream<SqlRow> add(Relation owner, Node node, String uid, Function<Node, ZStream<SqlRow>> inputs) {
        if (node.traits().mixesClocks()) {
            throw owner.at()
                    .refuse(owner.name() + " combines rows that were looked up in a view with a table or a view that"
                            + " comes before that lookup, and the two share no steps. Look the table up as well, by its"
                            + " whole key; or, in place of the lookup, join all rows, with the view first in FROM");
        } else if (node.op() == Op.Plain.ENTER) {
            return entrances.enter(owner, node.input());
        } else if (node.op() == Op.Plain.ARRIVE) {
            return entrances.arrive(owner, node.input());
        }
        return node.op() instanceof Op.Window window
                ? windows(owner, node, window, uid, inputs.apply(node.input()))
                : stepped(node, uid, inputs);
    }

    private ZStream<SqlRow> windows(Relation owner, Node node, Op.Window op, String uid, ZStream<SqlRow> rows) {
        int time = node.input().width() - 2;
        ZWindows<SqlRow, SqlRow> windows = rows.groupBy(
                        new SqlRows.Picked(op.aggregate().groups()), SqlRow.TYPE)
                .uid(uid)
                .window(
                        op.windows(),
                        row -> (Long) row.get(time),
                        entrances.watermarks(owner, node.input().input()));
        LateArrival shown = new LateArrival(op.input());
        windows.describeRows(shown);
        ZStream<SqlRow> results =
                Aggregates.inWindows(sources.dropsLate() ? windows.dropLate() : windows, op.aggregate());
        sources.late().add(LateReports.ofWindows(windows.late(), owner.name(), uid + "-late", shown));
        return results;
    }

    private ZStream<SqlRow> stepped(Node node, String uid, Function<Node, ZStream<SqlRow>> inputs) {
        ZStream<SqlRow> input = inputs.apply(node.input());
        Op op = node.op();
        FlatMapFunction<SqlRow, SqlRow> rowWise = RowWiseOperators.of(op);
        if (rowWise != null) {
            return input.flatMap(rowWise, SqlRow.TYPE);
        } else if (op instanceof Op.Aggregate aggregate) {
            return Aggregates.aggregate(input, aggregate, node.input().op(), uid);
        } else if (op instanceof Op.Top top) {
            return Aggregates.top(input, top, uid);
        } else if (op instanceof Op.Join join) {
            return new JoinOperators(node, uid)
                    .inSteps(join, input, inputs.apply(node.inputs().get(1)));
        }
        return switch ((Op.Plain) op) {
            case UNION ->
                node.inputs().stream().map(inputs).reduce(ZStream::union).orElseThrow();
            case NEGATE -> input.negate();
            case DISTINCT -> input.distinct(uid);
            case POSITIVE -> input.mapWeights(uid, weight -> Math.max(weight, 0));
            case CONSOLIDATE -> input.consolidate(uid);
            case ENTER, ARRIVE -> throw new IllegalStateException("these rows are already in steps");
        };
    }

    /** An arrival as a message or a report has it: the values that the aggregate reads, and the event's time. */
    private record LateArrival(List<Column> columns) implements MapFunction<SqlRow, Object> {
        @Override
        public Object map(SqlRow arrival) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            for (int i = 0; i < columns.size(); i++) {
                fields.put(
                        columns.get(i).name(),
                        PlainValues.plain(arrival.get(i), columns.get(i).type()));
            }
            fields.put(Relation.ROWTIME, arrival.get(columns.size()));
            return JsonRecord.of(fields);
        }
    }
}
