package dev.braid.view.sql.internal.run;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.view.Aggregate;
import dev.braid.view.Order;
import dev.braid.view.ZGroups;
import dev.braid.view.ZStream;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Values;
import dev.braid.view.sql.internal.code.ComputeErrors;
import dev.braid.view.sql.internal.plan.Op;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Adds a plan's aggregates and top-Ns to the job. */
@SuppressWarnings("serial") // Its lambdas call helpers that hold no secrets.
final class Aggregates {
    private Aggregates() {}

    static ZStream<SqlRow> aggregate(ZStream<SqlRow> rows, Op.Aggregate op, String uid) {
        List<Op.Call> calls = op.calls();
        ComputeErrors errors = op.errors();
        List<Aggregate<SqlRow, ?>> parts =
                calls.stream().<Aggregate<SqlRow, ?>>map(Aggregates::of).toList();
        if (op.groups().isEmpty()) {
            return rows.groupAll()
                    .uid(uid)
                    .aggregate(parts, (all, results) -> row(SqlRow.of(), calls, results, errors), SqlRow.TYPE);
        }
        return rows.groupBy(new SqlRows.Picked(op.groups()), SqlRow.TYPE)
                .uid(uid)
                .aggregate(parts, (key, results) -> row(key, calls, results, errors), SqlRow.TYPE);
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
        Order<SqlRow> by = Order.by(row -> row.get(sort.column()));
        by = sort.descending() ? by.descending() : by;
        return sort.nullsFirst() ? by.nullsFirst() : by.nullsLast();
    }

    private static SqlRow row(SqlRow key, List<Op.Call> calls, Aggregate.Results results, ComputeErrors errors) {
        @Nullable Object[] values = Arrays.copyOf(key.values().toArray(), key.size() + calls.size());
        for (int i = 0; i < calls.size(); i++) {
            Object result = results.get(i);
            try {
                values[key.size() + i] =
                        result == null ? null : Values.cast(result, calls.get(i).type());
            } catch (InputException e) {
                errors.report(calls.get(i).function().name(), "group", key, e);
            }
        }
        return SqlRow.of(values);
    }

    private static Aggregate<SqlRow, ?> of(Op.Call call) {
        if (call.arguments().isEmpty() && call.filter() < 0) {
            return Aggregate.count();
        }
        Argument argument = new Argument(call);
        boolean extreme = call.function() == Op.Function.MIN || call.function() == Op.Function.MAX;
        return call.distinct() && !extreme
                ? Aggregate.distinct(argument, Aggregates.<Object>of(call, value -> value))
                : of(call, argument);
    }

    private static <T> Aggregate<T, ?> of(Op.Call call, KeySelector<T, Object> value) {
        KeySelector<T, Number> number = row -> (Number) value.getKey(row);
        KeySelector<T, BigDecimal> decimal = row -> (BigDecimal) value.getKey(row);
        ColumnType.Kind kind = call.input().kind();
        return switch (call.function()) {
            case COUNT -> Aggregate.count(value);
            case MIN -> Aggregate.min(value, typeOf(kind));
            case MAX -> Aggregate.max(value, typeOf(kind));
            case AVG ->
                kind == ColumnType.Kind.DECIMAL
                        ? Aggregate.avgDecimal(decimal, call.type().scale())
                        : Aggregate.avg(number);
            case SUM ->
                switch (kind) {
                    case DECIMAL -> Aggregate.sumDecimal(decimal);
                    case REAL, DOUBLE -> Aggregate.sumDouble(number);
                    default -> Aggregate.sumWhole(number);
                };
        };
    }

    @SuppressWarnings("unchecked") // A column's values are all of its kind's class.
    private static TypeInformation<Object> typeOf(ColumnType.Kind kind) {
        return (TypeInformation<Object>)
                switch (kind) {
                    case BOOLEAN -> Types.BOOLEAN;
                    case TINYINT -> Types.BYTE;
                    case SMALLINT -> Types.SHORT;
                    case INTEGER -> Types.INT;
                    case BIGINT -> Types.LONG;
                    case REAL -> Types.FLOAT;
                    case DOUBLE -> Types.DOUBLE;
                    case DECIMAL -> Types.BIG_DEC;
                    case VARCHAR -> Types.STRING;
                    case BYTES -> Types.PRIMITIVE_ARRAY(Types.BYTE);
                    case DATE -> Types.LOCAL_DATE;
                    case TIME -> Types.LOCAL_TIME;
                    case TIMESTAMP -> Types.INSTANT;
                    case ARRAY, MAP, STRUCT -> throw new IllegalArgumentException(kind + " has no order");
                };
    }

    /** Null for a row that the call leaves out. */
    private record Argument(Op.Call call) implements KeySelector<SqlRow, Object> {
        @Override
        public @Nullable Object getKey(SqlRow row) {
            if (call.filter() >= 0 && !Boolean.TRUE.equals(row.get(call.filter()))) {
                return null;
            }
            if (call.arguments().size() == 1) {
                return row.get(call.arguments().get(0));
            }
            List<@Nullable Object> values =
                    new SqlRows.Picked(call.arguments()).getKey(row).values();
            return values.contains(null) ? null : values;
        }
    }
}
