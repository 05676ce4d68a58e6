package dev.braid.view.sql.internal.run;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.Aggregate;
import dev.braid.view.Order;
import dev.braid.view.ZGroups;
import dev.braid.view.ZStream;
import dev.braid.view.ZWindows;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.code.ComputeErrors;
import dev.braid.view.sql.internal.plan.model.Op;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds a plan's aggregates and top-Ns to the job. */
@SuppressWarnings("serial") // javac warns of serializable lambdas that call private methods.
final class Aggregates {
    private Aggregates() {}

    /** {@code source} is the operator that gives the rows. */
    static ZStream<SqlRow> aggregate(ZStream<SqlRow> rows, Op.Aggregate op, Op source, String uid) {
        List<Op.Call> calls = op.calls();
        ComputeErrors errors = op.errors();
        List<Aggregate<SqlRow, ?>> parts = parts(op, source);
        if (op.groups().isEmpty()) {
            return rows.groupAll()
                    .uid(uid)
                    .aggregate(parts, (all, results) -> row(SqlRow.of(), 0, 0, calls, results, errors), SqlRow.TYPE);
        }
        return rows.groupBy(new SqlRows.Picked(op.groups()), SqlRow.TYPE)
                .uid(uid)
                .aggregate(parts, (key, results) -> row(key, 0, 0, calls, results, errors), SqlRow.TYPE);
    }

    static ZStream<SqlRow> inWindows(ZWindows<SqlRow, SqlRow> windows, Op.Aggregate op) {
        List<Op.Call> calls = op.calls();
        ComputeErrors errors = op.errors();
        return windows.aggregate(
                parts(op, Op.Plain.ARRIVE),
                (key, start, end, results) -> row(key, start, end, calls, results, errors),
                SqlRow.TYPE);
    }

    static ZStream<SqlRow> top(ZStream<SqlRow> rows, Op.Top op, String uid) {
        Order<SqlRow> order =
                op.order().stream().map(Aggregates::order).reduce(Order::then).orElse(Order.by(row -> true));
        ZGroups<SqlRow, SqlRow> groups =
                rows.groupBy(new SqlRows.Picked(op.groups()), SqlRow.TYPE).uid(uid);
        return op.numbered()
                ? groups.ranked(
                        op.limit(),
                        order,
                        (row, rank) -> SqlRows.concat(row, row.size(), SqlRow.of(rank), 1),
                        SqlRow.TYPE)
                : groups.top(op.limit(), order);
    }

    private static Order<SqlRow> order(Op.Sort sort) {
        Order<SqlRow> by = Order.by(row -> SqlRows.comparable(row.get(sort.column())));
        by = sort.descending() ? by.descending() : by;
        return sort.nullsFirst() ? by.nullsFirst() : by.nullsLast();
    }

    private static List<Aggregate<SqlRow, ?>> parts(Op.Aggregate op, Op source) {
        return op.calls().stream()
                .filter(call -> !call.function().isWindowBound())
                .<Aggregate<SqlRow, ?>>map(call -> AggregateCalls.of(call, source))
                .toList();
    }

    private static SqlRow row(
            SqlRow key, long start, long end, List<Op.Call> calls, Aggregate.Results results, ComputeErrors errors) {
        @Nullable Object[] values = Arrays.copyOf(key.values().toArray(), key.size() + calls.size());
        int part = 0;
        for (int i = 0; i < calls.size(); i++) {
            Op.Call call = calls.get(i);
            if (call.function().isWindowBound()) {
                values[key.size() + i] = call.function() == Op.Function.WINDOWSTART ? start : end;
                continue;
            }
            Object result = results.get(part++);
            try {
                values[key.size() + i] = result == null ? null : typed(result, call.type());
            } catch (InputException e) {
                errors.report(call.function().name(), "group", key, e);
            }
        }
        return SqlRow.of(values);
    }

    private static Object typed(Object result, ColumnType type) {
        if (result instanceof InputException refusal) {
            throw refusal;
        }
        return type.kind().isNested() ? result : Values.cast(result, type);
    }
}
