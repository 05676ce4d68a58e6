package dev.braid.view.sql.internal.run;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.Aggregate;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.plan.model.Op;
import java.math.BigDecimal;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.jspecify.annotations.Nullable;

/** Makes a view's aggregate of each call in a plan. */
@SuppressWarnings("serial") // javac warns of serializable lambdas that call private methods.
final class AggregateCalls {
    private AggregateCalls() {}

    /** {@code source} is the operator that gives the rows. */
    static Aggregate<SqlRow, ?> of(Op.Call call, Op source) {
        Aggregate<SqlRow, ?> own = folded(call, source);
        if (own != null) {
            int filter = call.filter();
            return filter < 0 ? own : own.filter(row -> Boolean.TRUE.equals(row.get(filter)));
        }
        if (call.arguments().isEmpty() && call.filter() < 0) {
            return Aggregate.count();
        }
        Argument argument = new Argument(call);
        boolean extreme = call.function() == Op.Function.MIN || call.function() == Op.Function.MAX;
        if (!call.distinct() || extreme) {
            return standard(call, argument);
        }
        return call.function() == Op.Function.COUNT
                ? Aggregate.distinct(argument, Aggregate.count())
                : Aggregate.distinct(argument, AggregateCalls.<Object>standard(call, value -> value));
    }

    /** Null for the aggregates that views have of their own. */
    private static @Nullable Aggregate<SqlRow, ?> folded(Op.Call call, Op source) {
        boolean ordered = source == Op.Plain.ARRIVE;
        return switch (call.function()) {
            case COUNT, SUM, AVG, MIN, MAX, WINDOWSTART, WINDOWEND -> null;
            case EARLIEST_BY_OFFSET, LATEST_BY_OFFSET -> Aggregate.fold(new ArrivalFold(call), SqlRow.TYPE);
            case COLLECT_LIST, COLLECT_SET, TOPK, TOPKDISTINCT, HISTOGRAM ->
                Aggregate.fold(
                        ordered && call.followsOrder()
                                ? new ArrivalFold(call)
                                : new CountingFold(call, ordered || source == Op.Plain.ENTER),
                        SqlRow.TYPE);
            default -> Aggregate.fold(new MomentsFold(call), Types.OBJECT_ARRAY(Types.BIG_DEC));
        };
    }

    private static <T> Aggregate<T, ?> standard(Op.Call call, KeySelector<T, Object> value) {
        KeySelector<T, Number> number = row -> (Number) value.getKey(row);
        KeySelector<T, BigDecimal> decimal = row -> (BigDecimal) value.getKey(row);
        ColumnType.Kind kind = call.input().kind();
        return switch (call.function()) {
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
            default -> Aggregate.count(value);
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
                return call.distinct()
                        ? SqlRows.comparable(row.get(call.arguments().get(0)))
                        : row.get(call.arguments().get(0));
            }
            List<@Nullable Object> values =
                    new SqlRows.Picked(call.arguments()).getKey(row).values();
            return values.contains(null) ? null : SqlRows.comparable(values);
        }
    }
}
