package dev.braid.view.sql.internal.plan;

import dev.braid.view.sql.internal.code.Unsupported;
import java.time.DateTimeException;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Reads text that is compared with ROWTIME or a window's bound as a time, as ksqlDB does. */
final class QuotedTimes extends SqlShuttle {
    /** Everything after the year may be left out, and the zone is UTC unless an offset follows. */
    private static final DateTimeFormatter PARTIAL = new DateTimeFormatterBuilder()
            .appendPattern("uuuu[-MM[-dd[['T'][ ]HH[:mm[:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 3, true)
            .appendPattern("]][XXX][XX][X]]]]")
            .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
            .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    @Override
    public @Nullable SqlNode visit(SqlCall original) {
        SqlNode visited = super.visit(original);
        if (visited instanceof SqlBasicCall call
                && (call.isA(SqlKind.BINARY_COMPARISON) || call.getKind() == SqlKind.BETWEEN)
                && call.getOperandList().stream().anyMatch(QuotedTimes::isTime)) {
            for (int i = 0; i < call.operandCount(); i++) {
                if (call.operand(i) instanceof SqlCharStringLiteral text
                        && !text.getValueAs(String.class).matches("\\d{5,}")) {
                    call.setOperand(
                            i, SqlLiteral.createExactNumeric(Long.toString(millis(text)), text.getParserPosition()));
                }
            }
        }
        return visited;
    }

    private static boolean isTime(SqlNode operand) {
        return operand instanceof SqlIdentifier name
                && Util.last(name.names).matches("(?i)ROWTIME|WINDOWSTART|WINDOWEND");
    }

    private static long millis(SqlCharStringLiteral text) {
        try {
            return OffsetDateTime.parse(text.getValueAs(String.class), PARTIAL)
                    .toInstant()
                    .toEpochMilli();
        } catch (DateTimeException e) {
            throw (Unsupported) new Unsupported(
                            text.getParserPosition(), "write a time such as '2026-03-01T09:30:00', or milliseconds")
                    .initCause(e);
        }
    }
}
