package dev.braid.view.sql.internal.code;

import dev.braid.view.sql.internal.scalar.Patterns;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/** How each call that has been checked becomes an expression of the plan. */
public final class Convertlets {
    private static final Map<TimeUnit, ChronoUnit> COUNTED_FROM_SECONDS = Map.of(
            TimeUnit.NANOSECOND, ChronoUnit.NANOS,
            TimeUnit.MICROSECOND, ChronoUnit.MICROS,
            TimeUnit.MILLISECOND, ChronoUnit.MILLIS,
            TimeUnit.WEEK, ChronoUnit.WEEKS);

    private Convertlets() {}

    /** Null where Calcite has none. */
    public static @Nullable SqlRexConvertlet of(SqlCall call) {
        if (call.getOperator() instanceof OwnOperator own) {
            return own::convert;
        } else if (call.getOperator().equals(SqlLibraryOperators.REGEXP_SUBSTR)) {
            return Convertlets::regexpSubstr;
        }
        SqlRexConvertlet standard = StandardConvertletTable.INSTANCE.get(call);
        return standard != null && call.getKind() == SqlKind.TIMESTAMP_DIFF
                ? (context, same) -> difference(standard.convertCall(context, same), same, context)
                : standard;
    }

    /**
     * It is planned as REGEXP_EXTRACT, which had this meaning in the first release, so a renamed call keeps its state.
     */
    private static RexNode regexpSubstr(SqlRexContext context, SqlCall call) {
        RexNode planned = context.getRexBuilder()
                .makeCall(
                        call.getParserPosition(),
                        context.getValidator().getValidatedNodeType(call),
                        SqlLibraryOperators.REGEXP_EXTRACT,
                        call.getOperandList().stream()
                                .map(context::convertExpression)
                                .toList());
        return Twin.of(
                planned,
                "REGEXP_SUBSTR",
                (twin, as, code) -> code.call(
                        Patterns.class, "extract", Patterns.Syntax.JAVA, as, code.visitList(twin.getOperands())),
                context.getRexBuilder());
    }

    /** Calcite counts some units from the whole seconds, which it holds in an INT. */
    private static RexNode difference(RexNode planned, SqlCall call, SqlRexContext context) {
        TimeUnit written =
                context.getValidator().validateTimeFrame(call.operand(0)).unit();
        ChronoUnit unit = written == null ? null : COUNTED_FROM_SECONDS.get(written);
        if (unit == null) {
            return planned;
        }
        return Twin.of(
                planned,
                "TIMESTAMPDIFF " + written,
                (twin, as, code) -> {
                    RexNode inner = twin;
                    while (inner instanceof RexCall part
                            && !part.isA(SqlKind.MINUS)
                            && !part.getOperands().isEmpty()) {
                        inner = part.getOperands().get(0);
                    }
                    return inner instanceof RexCall minus && ExactTimes.isDifference(minus)
                            ? ExactTimes.difference(minus, unit, as, code)
                            : null;
                },
                context.getRexBuilder());
    }
}
