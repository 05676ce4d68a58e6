package dev.braid.view.sql.internal.plan.model;

import com.google.common.math.LongMath;
import dev.braid.common.Times;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.parse.With;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Follows a stream's event time through expressions, so that conditions on it can bound a join. */
public final class EventTimes {
    private EventTimes() {}

    /** A column and the milliseconds that are added to it. */
    private record Shifted(int column, long millis) {}

    /** How much later than a left row its partner is: from {@code lower} to {@code upper}, both included. */
    public record Bounds(long lower, long upper) {}

    /** ROWTIME, and a column from which that is read as it is. */
    static Map<Integer, Long> of(Relation stream) {
        Map<Integer, Long> times = new HashMap<>();
        if (!stream.timed()) {
            return times;
        }
        Relation.Derived derived = stream.derived();
        With with = stream.with();
        if (with.has("TIMESTAMP")) {
            // A stored plan reads the stream as it was, which may be without this column.
            int column = Column.indexOf(stream.columns(), TimeClause.columnName(with));
            Kind kind = column < 0 ? null : stream.columns().get(column).type().kind();
            if (kind == Kind.TIMESTAMP || (kind == Kind.BIGINT && !with.has("TIMESTAMP_FORMAT"))) {
                times.put(column, 0L);
            }
        } else if (derived != null) {
            times.putAll(derived.plan().traits().times());
            times.keySet().removeIf(column -> column >= stream.columns().size());
        }
        times.put(stream.columns().size(), 0L);
        return times;
    }

    /** Those of the outputs that are event times, given the input's. */
    public static Map<Integer, Long> project(Map<Integer, Long> times, List<RexNode> outputs) {
        Map<Integer, Long> projected = new HashMap<>();
        for (int i = 0; i < outputs.size() && !times.isEmpty(); i++) {
            Long ahead = ahead(outputs.get(i), times, 0);
            if (ahead != null) {
                projected.put(i, ahead);
            }
        }
        return projected;
    }

    /**
     * The bounds that a join's conditions put on its sides' times, or null unless they give both. Event time is in
     * whole milliseconds and a column may be finer, so a strict bound counts as included and the join tests it again.
     */
    public static @Nullable Bounds between(List<RexNode> conditions, Node left, Node right) {
        long lower = Long.MIN_VALUE;
        long upper = Long.MAX_VALUE;
        for (RexNode condition : conditions) {
            for (int side = 0; side < 2 && condition.isA(SqlKind.BINARY_COMPARISON); side++) {
                List<RexNode> operands = ((RexCall) condition).getOperands();
                Long ofRight = ahead(operands.get(side), right.traits().times(), left.width());
                Long ofLeft = ahead(operands.get(1 - side), left.traits().times(), 0);
                if (ofLeft == null || ofRight == null) {
                    continue;
                }
                long distance = Times.minus(ofLeft, ofRight);
                switch (side == 0 ? condition.getKind() : condition.getKind().reverse()) {
                    case LESS_THAN, LESS_THAN_OR_EQUAL -> upper = Math.min(upper, distance);
                    case GREATER_THAN, GREATER_THAN_OR_EQUAL -> lower = Math.max(lower, distance);
                    default -> {}
                }
            }
        }
        return lower == Long.MIN_VALUE || upper == Long.MAX_VALUE || lower > upper ? null : new Bounds(lower, upper);
    }

    /** How far an expression is ahead of the event time of an input whose columns start at {@code first}. */
    public static @Nullable Long ahead(RexNode value, Map<Integer, Long> times, int first) {
        Shifted shifted = shifted(value);
        Long ahead = shifted == null ? null : times.get(shifted.column - first);
        return shifted == null || ahead == null ? null : Times.plus(ahead, shifted.millis);
    }

    private static @Nullable Shifted shifted(RexNode value) {
        if (value instanceof RexInputRef column) {
            return new Shifted(column.getIndex(), 0);
        }
        if (value.isA(SqlKind.PLUS) || value.isA(SqlKind.MINUS)) {
            List<RexNode> operands = ((RexCall) value).getOperands();
            for (int side = 0; side < (value.isA(SqlKind.PLUS) ? 2 : 1); side++) {
                Shifted time = shifted(operands.get(side));
                Long span = constant(operands.get(1 - side));
                if (time != null && span != null) {
                    return new Shifted(
                            time.column,
                            value.isA(SqlKind.PLUS) ? Times.plus(time.millis, span) : Times.minus(time.millis, span));
                }
            }
        }
        return null;
    }

    /** A whole number or an interval of fixed length, or a product of those such as {@code 5 * 60 * 1000}. */
    private static @Nullable Long constant(RexNode value) {
        RelDataType type = value.getType();
        if (!SqlTypeUtil.isIntType(type) && !SqlTypeName.DAY_INTERVAL_TYPES.contains(type.getSqlTypeName())) {
            return null;
        } else if (value instanceof RexLiteral literal) {
            return literal.getValueAs(Long.class);
        } else if (!value.isA(SqlKind.TIMES)) {
            return null;
        }
        Long a = constant(((RexCall) value).getOperands().get(0));
        Long b = constant(((RexCall) value).getOperands().get(1));
        return a == null || b == null ? null : LongMath.saturatedMultiply(a, b);
    }
}
